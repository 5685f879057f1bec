"""Which planted faults of a changed method the related tests let through."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from testhint.budget import Budget
from testhint.flags.fixes import Fix
from testhint.flags.testrun import TestRun
from testhint.judge.trials import TestId, TestResult, Trial
from testhint.suggest.scenarios.subject import UNDO, Subject

_MOST_TESTS_FOR_FAULT = 30
_SHARE_KEPT_FOR_SEARCH = 0.85
"""Of the time left, once a fault has survived."""


@dataclass(frozen=True, eq=False)
class Gap:
    subject: Subject
    faults: tuple[Fix, ...]
    """Those that no test has caught, first the ones on lines that no test runs."""
    run_lines: frozenset[int]
    """Of the subject's file, by any related test."""
    probes: frozenset[tuple[str, int]]

    @cached_property
    def lines(self) -> frozenset[int]:
        """Where a new test has to get to."""
        precise = [each for each in self.faults if each.kind != UNDO]
        return frozenset(line for each in precise or self.faults for line in self.subject.lines_of(each))

    def is_unreached(self, fault: Fix) -> bool:
        return self.run_lines.isdisjoint(self.subject.lines_of(fault))


class GapFinder:
    def __init__(self, run: TestRun, budget: Budget) -> None:
        self._run = run
        self._budget = budget
        self._covered = cache(self._find_covered)
        self._lines: dict[str, dict[TestId, frozenset[int]]] = {}

    def lines_by_test(self, path: str) -> dict[TestId, frozenset[int]]:
        """For each passing test that runs some of the file, the quickest first."""
        if path not in self._lines:
            passing = sorted(
                map(self._run.results.__getitem__, self._run.passing), key=lambda each: each.seconds
            )
            self._lines[path] = {each.test: lines for each in passing if (lines := _lines_in(each, path))}
        return self._lines[path]

    def tests_running(self, path: str, lines: Collection[int]) -> list[TestId]:
        return [test for test, own in self.lines_by_test(path).items() if not own.isdisjoint(lines)]

    def unreached_lines(self, subject: Subject) -> int:
        gap = self._gap(subject, subject.faults)
        return len({subject.source.line_of(each.start) for each in gap.faults if gap.is_unreached(each)})

    def find(self, subject: Subject, most_tried: int, enough: int) -> Gap | None:
        """Faults on lines that tests do run cost a run each, so only so many are tried."""
        whole = self._gap(subject, subject.faults)
        survivors = list(filter(whole.is_unreached, subject.faults))
        kept = self._budget.remaining * _SHARE_KEPT_FOR_SEARCH
        for fault in self._likeliest_to_survive(whole)[:most_tried]:
            if len(survivors) >= enough or self._budget.remaining <= (kept if survivors else 0):
                break
            tests = self.tests_running(fault.path, subject.lines_of(fault))
            survivors += [fault] * self._pass_with(subject, fault, tests[:_MOST_TESTS_FOR_FAULT])
        return self._gap(subject, survivors) if survivors else None

    def really_survives(self, subject: Subject, fault: Fix, home: TestId) -> bool:
        """Against more tests, since coverage misses a line whose call throws."""
        tests = dict.fromkeys(
            [
                *self.tests_running(fault.path, subject.lines),
                *(each for each in self._run.passing if each.path == home.path),
            ]
        )
        return not tests or self._pass_with(subject, fault, self._run.briefly(tests))

    def _pass_with(self, subject: Subject, fault: Fix, tests: Sequence[TestId]) -> bool:
        trial = Trial(subject.with_fault(fault), tuple(tests), stop_at_failure=True)
        return self._run.judge.run(trial).status == "passes"

    def _gap(self, subject: Subject, faults: Sequence[Fix]) -> Gap:
        return Gap(subject, tuple(faults), *self._covered(subject.source.path))

    def _find_covered(self, path: str) -> tuple[frozenset[int], frozenset[tuple[str, int]]]:
        lines = self.lines_by_test(path)
        probes = (self._run.results[test].coverage.probes for test in lines)
        return frozenset[int]().union(*lines.values()), frozenset[tuple[str, int]]().union(*probes)

    def _likeliest_to_survive(self, gap: Gap) -> list[Fix]:
        """The whole change undone, then conditions that only ever went one way, then one from each line."""
        source = gap.subject.source
        states = self._run.judge.lines_run([source.path], gap.probes) or {}
        one_sided = {line for (_, line), state in states.items() if state.branches_taken < state.branches}
        ranked, on_line = [], dict[int, int]()
        for fault in reversed([each for each in gap.faults if not gap.is_unreached(each)]):
            line = source.line_of(fault.start)
            is_open = fault.kind == "condition" and line in one_sided
            on_line[line] = on_line.get(line, 0) + 1
            ranked.append(
                ((fault.kind != UNDO, not is_open, fault.kind == "condition", on_line[line]), fault)
            )
        return [fault for _, fault in sorted(ranked, key=lambda each: each[0])]


def _lines_in(result: TestResult, path: str) -> frozenset[int]:
    return frozenset(line for where, line in result.coverage.lines if where == path)
