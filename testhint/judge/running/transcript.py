"""Sums up the events of one run as one result for each test method."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from testhint.judge.running.observations import observation
from testhint.judge.trials import Coverage, Failure, Observation, TestId, TestResult
from testhint.judge.worker.client import Event

_WEIGHT = {"skipped": 0, "passes": 1, "fails": 2}
NOT_FOUND = (
    "the test framework found no such test, or the build's groups leave it out. Check its annotations."
)


@dataclass
class Run:
    results: dict[TestId, TestResult] = field(default_factory=dict)
    observations: list[Observation] = field(default_factory=list)
    causes: dict[TestId, str] = field(default_factory=dict)
    """For each failure, the types and messages of all that led to it."""
    unfinished: str = ""
    """Why tests may be missing."""
    longest_silence: float = 0.0
    longest_work: float = 0.0
    """The most processor time between two signs of progress. 0 for a test of some milliseconds."""

    @property
    def failed(self) -> set[TestId]:
        return {test for test, result in self.results.items() if result.status == "fails"}

    @property
    def passing(self) -> set[TestId]:
        return {test for test, result in self.results.items() if result.status == "passes"}

    @property
    def all_causes(self) -> str:
        return "\n".join(self.causes.values())

    @property
    def passed(self) -> bool:
        return bool(self.passing) and not self.failed and not self.unfinished

    @property
    def timed_out(self) -> bool:
        return any(each.failure and each.failure.exception == "timeout" for each in self.results.values())

    def skip(self, test: TestId, reason: str) -> None:
        self.results[test] = replace(
            self.results.get(test, TestResult(test, "skipped")), status="skipped", reason=reason
        )


def skipped_run(test: TestId, reason: str) -> Run:
    return Run({test: TestResult(test, "skipped", reason=reason)})


def _probes(numbers: dict[str, list[int]]) -> set[tuple[str, int]]:
    return {(name, number) for name, hit in numbers.items() for number in hit}


class Transcript:
    def __init__(self, asked: TestId, encoding: str, is_project_class: Callable[[str], bool]) -> None:
        self.run = Run()
        self._asked, self._encoding, self._is_project_class = asked, encoding, is_project_class
        self._current: TestId | None = asked
        self._since = time.monotonic()
        self._latest: TestId | None = None
        self._unclaimed: set[tuple[str, int]] = set()
        self._probes: dict[TestId | None, set[tuple[str, int]]] = defaultdict(set)
        """Under None, those that count for every test."""

    def hear(self, event: Event) -> None:
        match event["event"]:
            case "hits":
                self._unclaimed |= _probes(event["own"])
                self._probes[None] |= _probes(event["shared"])
            case "started":
                self._current, self._since = self._test(event), time.monotonic()
                self._claim(self._current if self._current == self._latest else None)
                self._latest = self._current
            case "saw" if self._current:
                self.run.observations.append(observation(event["value"], self._encoding))
            case "passed" if test := self._test(event):
                self._add(TestResult(test, "passes"))
            case "skipped" if test := self._test(event):
                self._add(
                    TestResult(test, "skipped", reason=event.get("reason") or "the test skipped itself")
                )
            case "failed" if test := self._test(event):
                chain = event["thrown"] or [{"type": "java.lang.Throwable", "message": "", "frames": []}]
                self.run.causes.setdefault(
                    test, "\n".join(f"{each['type']}: {each['message']}" for each in chain)
                )
                self._add(TestResult(test, "fails", failure=self._failure(chain)))

    def abort(self, kind: str, message: str) -> None:
        """The JVM is lost, which the test at work is blamed for."""
        self._add(TestResult(self._current or self._asked, "fails", failure=Failure(kind, message)))

    def finish(self) -> Run:
        if not self.run.results and not self.run.unfinished:
            self.run.skip(self._asked, NOT_FOUND)
        self._claim(None)
        for test, result in self.run.results.items():
            probes = frozenset(self._probes[test] | self._probes[None])
            self.run.results[test] = replace(result, coverage=Coverage(probes=probes))
        return self.run

    def _claim(self, test: TestId | None) -> None:
        self._probes[test] |= self._unclaimed
        self._unclaimed = set()

    def _test(self, event: Event) -> TestId | None:
        """None for a test that ran only because the one asked for needs it."""
        method = event.get("method")
        if self._asked.method is None:
            return TestId(self._asked.path, event["class_name"], method)
        return self._asked if method in (None, self._asked.method) else None

    def _add(self, result: TestResult) -> None:
        self._claim(result.test if result.test == self._latest else None)
        now = time.monotonic()
        seconds, self._since, self._current = now - self._since, now, self._asked
        if earlier := self.run.results.get(result.test):
            seconds += earlier.seconds
            result = max(earlier, result, key=lambda each: _WEIGHT[each.status])
        self.run.results[result.test] = replace(result, seconds=seconds)

    def _failure(self, chain: list[Event]) -> Failure:
        """The frames are those of the outermost exception that passed through the project."""
        stacks = (
            [(name, line) for name, line in each["frames"] if self._is_project_class(name)] for each in chain
        )
        causes = (f"caused by {each['type']}: {each['message']}" for each in chain[1:])
        message = chain[0]["message"] or next(causes, "")
        return Failure(chain[0]["type"], message, tuple(next(filter(None, stacks), ())))
