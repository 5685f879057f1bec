"""Which planted faults of a changed method the related tests let through."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from testhint.budget import Budget
from testhint.flags.fixes import Fix
from testhint.flags.testrun import TestRun
from testhint.judge.trials import TestId, TestResult, Trial
from testhint.suggest.scenarios.subject import UNDO, Subject
from testhint.turns import in_turns

_FIRST_TESTS = 30
"""That a fault must pass before a test is sought for it."""
_TESTS_ONE_BY_ONE = 4
"""The others run in whole classes, where that is quicker."""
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
        self._passed = defaultdict[Fix, set[TestId]](set)
        self._caught: set[Fix] = set()
        """Or that could not be tried."""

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
            survivors += [fault] * self._passes(subject, fault, self._against(subject, fault)[:_FIRST_TESTS])
        return self._gap(subject, survivors) if survivors else None

    def survives(self, subject: Subject, fault: Fix, home: TestId | None = None) -> bool:
        """Against every test that runs its method, and those of `home`. Coverage can miss a line."""
        at_home = (each for each in self._run.passing if home and each.path == home.path)
        return self._passes(subject, fault, [*self._against(subject, fault), *at_home])

    def still_open(self, faults: Iterable[Fix]) -> list[Fix]:
        """Without those that more tests have caught since the gap was found."""
        return [each for each in faults if each not in self._caught]

    def _against(self, subject: Subject, fault: Fix) -> list[TestId]:
        """The likeliest to catch it first: one for each way through the method, the rarest way first."""
        lines, ways = self.lines_by_test(fault.path), defaultdict[frozenset[int], list[TestId]](list)
        for test in self.tests_running(fault.path, subject.lines):
            ways[lines[test] & subject.lines].append(test)
        near = subject.changed if fault.kind == UNDO else subject.lines_of(fault)
        ranked = sorted(ways, key=lambda way: (way.isdisjoint(near), len(ways[way])))
        return in_turns(ways[way] for way in ranked)

    def _passes(self, subject: Subject, fault: Fix, tests: Sequence[TestId]) -> bool:
        left = [each for each in dict.fromkeys(tests) if each not in self._passed[fault]]
        if left and fault not in self._caught:
            order = dict.fromkeys([*left[:_TESTS_ONE_BY_ONE], *self._run.briefly(left[_TESTS_ONE_BY_ONE:])])
            trial = Trial(subject.with_fault(fault), tuple(order), stop_at_failure=True, lenient=True)
            if self._run.judge.run(trial).status == "passes":
                self._passed[fault].update(left)
            else:
                self._caught.add(fault)
        return fault not in self._caught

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
