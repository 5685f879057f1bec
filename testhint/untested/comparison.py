"""Picks out the scenarios that show a change: they hold steady, and go otherwise on the code before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from testhint.flags.fixes import Fix
from testhint.suggest.scenarios.lab import Lab
from testhint.suggest.scenarios.readings import Part, Reading
from testhint.suggest.scenarios.scenario import Scenario
from testhint.suggest.scenarios.subject import UNDO, Subject
from testhint.untested.before import Before

_MOST_STEADIED = 10


@dataclass(frozen=True, eq=False)
class Witness:
    scenario: Scenario
    now: Reading
    old: Reading | None = None
    """None where there is no older code that it could run on."""
    undone: Reading | None = None
    """With only the changed method as it was."""
    faulty: dict[Fix, Reading] = field(default_factory=dict)

    @property
    def earlier(self) -> list[Reading]:
        """A test has to fail in each."""
        return [each for each in (self.old, self.undone) if each]


class Comparison:
    def __init__(self, subject: Subject, lab: Lab, before: Before | None) -> None:
        self._subject, self._lab, self._before = subject, lab, before
        self._undo = next((each for each in subject.faults if each.kind == UNDO), None)
        self._unsteady: set[tuple[str, str]] = set()
        self.has_seen_difference = not before or (not self._undo and subject.is_new_logic)

    def upheld(self, claims: Sequence[Witness]) -> list[Witness]:
        """They are in order of preference."""
        differing = self._against_old(list(map(self._without_unsteady, claims)))
        # With no older behaviour to set it against, an exception from elsewhere says nothing of this method.
        differing = [
            each
            for each in differing
            if each.old
            or not each.now.failure
            or each.now.line_of_throw(self._subject) in self._subject.lines
        ][:_MOST_STEADIED]
        kept = []
        for each, again in zip(
            differing, self._lab.read([each.scenario for each in differing], perturbed=True), strict=True
        ):
            if now := each.now.shared_with(again):
                self._unsteady |= {
                    _kind(each.now, part)
                    for part in each.now.values.keys() - now.values.keys()
                    if part.getters or "toString" in part.names
                }
                kept += [replace(each, now=now)] * all(map(now.disagrees, each.earlier))
        self.has_seen_difference |= bool(kept)
        return kept

    def _without_unsteady(self, claim: Witness) -> Witness:
        values = {
            part: each
            for part, each in claim.now.values.items()
            if _kind(claim.now, part) not in self._unsteady
        }
        return replace(claim, now=replace(claim.now, values=values))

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
        if not self._undo and self._subject.is_new_logic:
            olds |= dict.fromkeys(uncompiled)
        differing = [
            replace(each, old=old)
            for each, old in olds.items()
            if not old or each.now.disagrees(old) or each in uncompiled
        ]
        return (
            self._against_undone(differing, self._undo)
            if self._undo
            else [each for each in differing if not each.old or each.old.status != "does-not-compile"]
        )

    def _against_undone(self, claims: Sequence[Witness], undo: Fix) -> list[Witness]:
        """The difference may come from another part of the change, so this method alone is put back."""
        kept = []
        for each, undone in zip(
            claims,
            self._lab.read([each.scenario for each in claims], self._subject.with_fault(undo)),
            strict=True,
        ):
            is_comparable = each.old is not None and each.old.status != "does-not-compile"
            if each.now.disagrees(undone):
                kept.append(replace(each, old=each.old if is_comparable else undone, undone=undone))
            elif undone.status == "does-not-compile" and is_comparable:
                kept.append(each)
        return kept


def _kind(reading: Reading, part: Part) -> tuple[str, str]:
    """A getter that is unsteady in one scenario is so for every object of its class."""
    root = reading.values.get(Part(part.root, ""))
    return root.type_name if root else "", part.path
