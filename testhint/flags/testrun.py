"""Runs the related tests, and remembers how each ended."""

from collections.abc import Collection, Mapping, Sequence

from testhint.judge.judge import Judge
from testhint.judge.trials import Outcome, TestId, TestResult, Trial

_SECONDS_TO_SET_UP = 0.01
"""About the least that a run costs beside its tests."""


def name_of(test: TestId) -> str:
    class_name = test.class_name.rpartition(".")[2].replace("$", ".")
    return f"{class_name}.{test.method}" if test.method else class_name


def describe_failure(result: TestResult) -> str:
    if not result.failure:
        return ""
    exception, message = result.failure.exception.rpartition(".")[2], result.failure.message.strip()
    text = (
        message
        if message and exception.startswith(("Assertion", "Comparison"))
        else f"{exception}: {message}".rstrip(": ")
    )
    return "\n".join(line[:200] for line in text.split("\n")[:6])


class TestRun:
    __test__ = False

    def __init__(self, judge: Judge, earlier: Mapping[str, str] | None, cover: Sequence[str] = ()) -> None:
        """`earlier` is the changed files as they were, or None where there is no earlier version."""
        self.judge = judge
        self.earlier = earlier
        self.files_run_whole: set[str] = set()
        self.left_out: set[str] = set()
        """Related test files that did not run to their end."""
        self._cover = tuple(cover)
        self.results: dict[TestId, TestResult] = {}
        self._passed_whole: dict[TestId, list[TestId]] = {}

    def run(self, tests: Sequence[TestId]) -> tuple[Outcome, list[TestResult]]:
        """Also gives the failures that were not known before."""
        outcome = self.judge.run(Trial(tests=tuple(tests), control=self.earlier or {}, cover=self._cover))
        new = [result for result in outcome.results if result.test not in self.results]
        self.results |= {result.test: result for result in new}
        if len(tests) == 1 and not tests[0].method and outcome.status == "passes":
            self.files_run_whole.add(tests[0].path)
            self._passed_whole[tests[0]] = [result.test for result in outcome.results]
        return outcome, [result for result in new if result.status == "fails"]

    @property
    def passing(self) -> list[TestId]:
        return [test for test, result in self.results.items() if result.status == "passes"]

    @property
    def failing(self) -> list[TestId]:
        return [test for test, result in self.results.items() if result.status == "fails"]

    def keeps_passing(self, sources: dict[str, str]) -> Outcome:
        """Runs every test that passed, on altered code."""
        return self.judge.run(Trial(sources, tuple(self.briefly(self.passing)), stop_at_failure=True))

    def briefly(self, tests: Collection[TestId]) -> list[TestId]:
        """A whole class is set up once, where its methods one by one would each be."""
        wanted = set(tests)
        classes = {whole: own for whole, own in self._passed_whole.items() if self._saves_time(own, wanted)}
        covered = {test for members in classes.values() for test in members}
        return [*(test for test in tests if test not in covered), *classes]

    def _saves_time(self, own: Sequence[TestId], wanted: set[TestId]) -> bool:
        """Whether a class is better run whole, for those of its tests that are wanted."""
        count = len(wanted.intersection(own))
        needless = sum(self.results[each].seconds for each in own if each not in wanted)
        return count * 3 > len(own) or needless < (count - 1) * _SECONDS_TO_SET_UP
