"""The bundled model and the baselines behind one face, each with its rules and what it has scored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path
from typing import NamedTuple

from testhint.flags.fixes import Fix
from testhint.flags.scoring import LEAST_ODDS_BY_DEFAULT, FixRanker
from testhint.flags.suspicion import strongest_per_line
from testhint.index.index import is_test_path
from testhint.index.source import Source
from testhint.project import Project
from testhint.runtime.sessions import Runtime
from testhint_export.corpus import MANIFEST
from testhint_export.evaluation.flag_cases import Planted, RealBug
from testhint_export.workshop import BASELINES, Workshop


class Reading(NamedTuple):
    doubts: Sequence[Fix]
    """The strongest on each line, whatever the rule."""
    flags: Mapping[str, Sequence[Fix]]
    """By rule."""


@dataclass
class Detector:
    name: str
    read: Callable[[Project, Source, Collection[int] | None], Reading]
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By rule."""
    doubts: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    """Under `noise`, `planted` and `real`, one to a line."""
    _rules_that_flag: dict[Source, set[str]] = field(default_factory=dict)

    def read_released(self, project: Project, source: Source) -> Reading:
        reading = self._read_sound(project, source)
        self.doubts["noise"] += [fix.doubt for fix in reading.doubts]
        for rule, flags in reading.flags.items():
            lines = len({source.line_of(fix.start) for fix in flags})
            self.counts[rule].update({"noise": lines, "main noise": lines * (not is_test_path(source.path))})
        return reading

    def read_planted(self, sound_project: Project, bug: Planted) -> None:
        """The whole file is read with and without the bug, for the paper's measures."""
        faulty = self.read(bug.project, bug.faulty, None)
        if bug.sound not in self._rules_that_flag:
            self._read_sound(sound_project, bug.sound)

        def repairs(fixes: Sequence[Fix]) -> list[Fix]:
            return [
                each
                for each in fixes
                if each.start == bug.start and each.applied_to(bug.faulty) == bug.sound.text
            ]

        self.doubts["planted"].append(max((fix.doubt for fix in repairs(faulty.doubts)), default=-inf))
        for rule, flags in faulty.flags.items():
            self.counts[rule].update(
                {
                    "flags": len(flags),
                    "detected": any(fix.start == bug.start for fix in flags),
                    "repaired": bool(repairs(flags)),
                    "faulty files flagged": bool(flags),
                    "sound files flagged": rule in self._rules_that_flag[bug.sound],
                }
            )

    def read_real(self, bug: RealBug) -> None:
        reading = self.read(bug.project, bug.source, {bug.line})
        self.doubts["real"].append(max((fix.doubt for fix in reading.doubts), default=-inf))
        for rule, flags in reading.flags.items():
            self.counts[rule].update({"real": bool(flags), bug.repository: bool(flags)})

    def _read_sound(self, project: Project, source: Source) -> Reading:
        reading = self.read(project, source, None)
        self._rules_that_flag[source] = {rule for rule, flags in reading.flags.items() if flags}
        return reading


def bundled_detector() -> Detector:
    ranker = FixRanker(Runtime("cpu"), is_audit=True)

    def read(project: Project, source: Source, lines: Collection[int] | None) -> Reading:
        fixes = [fix for batch in ranker.fixes(project.members, source, lines) for fix in batch]
        doubted = [fix for fix in fixes if fix.doubt > -inf]
        by_default = [fix for fix in doubted if fix.odds >= LEAST_ODDS_BY_DEFAULT]
        rules = {
            "`low`": (by_default, ranker.thresholds.low),
            "`low`, `--no-build`": (by_default, ranker.thresholds.low_without_build),
            "`high`": (doubted, ranker.thresholds.high),
        }
        flags = {rule: list(strongest_per_line(source, *choice)) for rule, choice in rules.items()}
        return Reading(list(strongest_per_line(source, doubted, -inf)), flags)

    return Detector("testhint", read)


def baseline_detectors(work: Path) -> list[Detector]:
    from testhint_export.baselines import Baseline

    def read(model: Baseline, _project: Project, source: Source, lines: Collection[int] | None) -> Reading:
        surprises = list(model.surprises(source, lines))
        flags = {
            "p < 0.1": [each.fix for each in surprises if each.is_candidate],
            "and the fix's p > 0.9": [each.fix for each in surprises if each.is_true_error],
        }
        return Reading(list(strongest_per_line(source, (each.fix for each in surprises), -inf)), flags)

    workshop = Workshop(work, MANIFEST)
    return [Detector(name, partial(read, Baseline(workshop, name))) for name in BASELINES]
