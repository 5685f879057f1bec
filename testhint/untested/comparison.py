"""Picks out the scenarios that show a change: they hold steady, and go otherwise on the code before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from testhint.flags.fixes import Fix
from testhint.untested.before import Before
from testhint.untested.lab import Lab, Reading
from testhint.untested.scenario import Scenario
from testhint.untested.subjects import UNDO, Subject

_MOST_STEADIED = 10


@dataclass(frozen=True, eq=False)
class Witness:
    scenario: Scenario
    now: Reading
    old: Reading | None = None
    """None where there is no older code that it could run on."""
    faulty: dict[Fix, Reading] = field(default_factory=dict)


class Comparison:
    def __init__(self, subject: Subject, lab: Lab, before: Before | None) -> None:
        self._subject, self._lab, self._before = subject, lab, before
        self._undo = next((each for each in subject.faults if each.kind == UNDO), None)
        self.has_seen_difference = not before or (not self._undo and subject.is_new_logic)

    def upheld(self, claims: Sequence[Witness]) -> list[Witness]:
        """They are in order of preference."""
        differing = self._against_old(claims)[:_MOST_STEADIED]
        again = self._lab.read([each.scenario for each in differing], perturbed=True)
        steady = [
            replace(each, now=now)
            for each, other in zip(differing, again, strict=True)
            if (now := each.now.shared_with(other))
        ]
        kept = [each for each in steady if not each.old or each.now.disagrees(each.old)]
        self.has_seen_difference |= bool(kept)
        return kept

    def _against_old(self, claims: Sequence[Witness]) -> list[Witness]:
        if not self._before:
            return list(claims)
        readings = self._lab.read([each.scenario for each in claims], self._before.sources)
        olds: dict[Witness, Reading | None] = dict(zip(claims, readings, strict=True))
        uses_new_api = self._before.new_names.intersection
        uncompiled = [
            each
            for each, old in olds.items()
            if old and old.status == "does-not-compile" and uses_new_api(each.scenario.tokens)
        ]
        if self._undo:
            # That a test names something new says nothing of this method, so the method alone is put back.
            undone = self._lab.read(
                [each.scenario for each in uncompiled], self._subject.with_fault(self._undo)
            )
            olds |= zip(uncompiled, undone, strict=True)
        elif self._subject.is_new_logic:
            olds |= dict.fromkeys(uncompiled)
        return [replace(each, old=old) for each, old in olds.items() if not old or each.now.disagrees(old)]
