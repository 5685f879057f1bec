"""Runs the tests related to a change, and reports each that fails."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from testhint.findings import Edit, Finding
from testhint.flags.failure_findings import FailureFindings
from testhint.flags.fixes import Fix
from testhint.flags.related import RelatedFile, test_classes
from testhint.flags.testrun import TestRun, name_of
from testhint.flags.tracing import History, Trace, Tracer, is_hang
from testhint.flags.updating import first_that_passes, likelier_names, new_expectations
from testhint.index.index import stem
from testhint.index.testcases import id_of, is_disabled, may_hold_tests, tests_in
from testhint.judge.trials import NOT_A_UNIT_TEST, Failure, Outcome, TestId, TestResult, Trial
from testhint.project import Project
from testhint.suggest.confirmation import Bench
from testhint.targets import Target

_MOST_TRACED = 5
"""Failures that no token explains. Past these, the others are only counted."""
_MOST_TRIED_ON_A_HANG = 3
_QUICK_SECONDS = 0.1


class _Mend(NamedTuple):
    finding: Finding
    sources: dict[str, str]
    passing: frozenset[TestId]


class FailureHunt:
    def __init__(
        self,
        project: Project,
        run: TestRun,
        targets: Sequence[Target],
        fixes: Sequence[Fix],
    ) -> None:
        self._project = project
        self._ledger = project.ledger
        self._run = run
        self._fixes = fixes
        self._findings = FailureFindings(project, targets)
        self._tracer = Tracer(project, run, targets, fixes)
        self._mends: list[_Mend] = []
        self._unexplained = 0
        self._shown: dict[Failure | None, TestId] = {}
        """By cause, the tests that are reported as `failing-test`."""
        self._hang = ""
        self._outcomes: dict[TestId, Outcome] = {}
        self.unfinished: set[TestId] = set()
        """Tests whose failure another rule reports."""

    @property
    def mended(self) -> list[dict[str, str]]:
        """The main code with each fix that mends a failure."""
        return [each.sources for each in self._mends]

    def run_methods(self, tests: Sequence[TestId]) -> list[TestResult]:
        """After a failure, its whole class runs instead: each failing run may cost a JVM of its own."""
        self._project.progress("Running the nearest tests")
        waiting = list(tests)
        while waiting and not self._obstacle:
            test = waiting.pop(0)
            (outcome, failures), whole = self._run_one(test), replace(test, method=None)
            if failures and test not in self.unfinished:
                return failures + self._run_one(whole)[1]
            others = [each for each in waiting if replace(each, method=None) != whole]
            # The class is due anyway, and is set up once where its methods would each be.
            if (count := len(waiting) - len(others)) > 1 and self._is_better_whole(whole, count, outcome):
                waiting, failures = others, self._run_one(whole)[1]
                if failures := [each for each in failures if each.test not in self.unfinished]:
                    return failures
        return []

    def run_files(self, files: Sequence[RelatedFile]) -> list[TestResult]:
        failures = []
        for done, related in enumerate(files):
            if self._obstacle:
                self._skip_rest(files[done:])
                break
            for test in test_classes(self._project.members, related.path):
                self._project.progress(f"Running {name_of(test)}")
                outcome, failed = self._run_one(test)
                failures += failed
                self._note_what_did_not_run(related, test, outcome)
        return failures

    def explain(self, failures: Sequence[TestResult]) -> None:
        for failed in sorted(failures, key=lambda each: each.seconds):
            if failed.test in self.unfinished or self._is_mended_already(failed):
                continue
            if first := self._shown.get(_cause_of(failed)):
                reason = f"failed in the same way as {name_of(first)}"
                self._ledger.skip(self._findings.home_of(failed), reason, name_of(failed.test))
                continue
            if self._unexplained == _MOST_TRACED or (self._unexplained and self._project.budget.spent):
                self._ledger.skip(self._findings.home_of(failed), "more tests fail, and were not examined")
                continue
            self._project.progress(f"Tracing the failure of {name_of(failed.test)}")
            self._explain(failed)

    @property
    def _obstacle(self) -> str:
        """Why no more tests are run on the code as it is."""
        return self._project.budget.reason if self._project.budget.spent else self._hang

    def _is_better_whole(self, whole: TestId, waiting: int, sample: Outcome) -> bool:
        """Than the `waiting` ones of its methods, after one other has run."""
        is_quick = sum(each.seconds for each in sample.results) < _QUICK_SECONDS
        return is_quick or 3 * waiting > len(self._project.index.routines(whole.path))

    def _run_one(self, test: TestId) -> tuple[Outcome, list[TestResult]]:
        """A hang is traced at once, since each further test that met it would take as long."""
        if test in self._outcomes:
            return self._outcomes[test], []
        known = set(self._run.results)
        outcome, failures = self._run.run([test])
        self._outcomes[test] = outcome
        for hung in outcome.results:
            if is_hang(hung) and hung.status == "skipped" and hung.test not in known:
                self._project.progress(f"Tracing the hang of {name_of(hung.test)}")
                self._explain_hang(hung)
        return outcome, failures

    def _explain(self, failed: TestResult) -> None:
        name, home = name_of(failed.test), self._findings.home_of(failed)
        again = self._tracer.run_again(failed)
        if not again:
            self._ledger.skip(home, "failed once, and could not be run again", name)
            return
        if again.status == "passes":
            self._ledger.skip(home, "may be flaky: a failure did not recur", name)
            return
        is_changed = self._is_changed(failed)
        history = self._tracer.history(failed, is_changed)
        # An old failure that the change has altered may be test-first work with one slip left in it.
        trace = self._tracer.trace(again, self._suite(failed)) if is_changed or history != "failed" else None
        if trace and (trace.fix or is_changed or history != "failed otherwise"):
            self._report(failed, history, trace)
        else:
            self._ledger.skip(home, "failed without this change too", name)

    def _explain_hang(self, hung: TestResult) -> None:
        """It may only be slow, unless it is quick without the change or with a fix."""
        if self._is_mended_already(hung):
            self._hang = f"{name_of(hung.test)} hung"
            return
        history = self._tracer.history(hung, self._is_changed(hung))
        if history == "failed" or (history == "passed" and not self._tracer.hangs_again(hung)):
            return
        trace = self._tracer.trace(hung, self._suite(hung), _MOST_TRIED_ON_A_HANG)
        if history == "passed" or (trace.fix and self._tracer.hangs_again(hung)):
            self._hang = f"{name_of(hung.test)} hung"
            self._report(hung, history, trace)

    def _suite(self, failed: TestResult) -> list[TestId]:
        """All that has run, and this test. Whole classes where it can be, as each run has its price."""
        classes = {
            test: {each.test for each in outcome.results}
            for test, outcome in self._outcomes.items()
            if not test.method and all(each.test == failed.test for each in filter(is_hang, outcome.results))
        }
        singles = (*self._run.passing, failed.test)
        return [*classes, *(test for test in singles if not any(test in own for own in classes.values()))]

    def _is_changed(self, failed: TestResult) -> bool:
        return self._findings.changed_test(failed.test) is not None

    def _report(self, failed: TestResult, history: History, trace: Trace) -> None:
        fix = trace.fix
        if fix and not self._tracer.may_be_deliberate(fix, failed, history, self._is_changed(failed)):
            finding = self._findings.breaking_token(failed, fix, len(self._run.passing))
        else:
            self._unexplained += 1
            if failed.frames and not is_hang(failed):
                self._shown[_cause_of(failed)] = failed.test
            update = None if is_hang(failed) else self._update(failed, history)
            finding = self._findings.failing_test(failed, history, trace, update)
        self._ledger.add(finding)
        if fix:
            self._keep(_Mend(finding, self._tracer.sources_with(fix), trace.passing))
        if not trace.finished:
            reason = f"{self._project.budget.reason} while tracing {name_of(failed.test)}"
            self._ledger.skip(self._findings.home_of(failed), reason)

    def _keep(self, mend: _Mend) -> None:
        """A remoter test can show that an earlier fix only happened to suit the nearest ones."""
        for earlier in [each for each in self._mends if each.passing <= mend.passing]:
            self._ledger.withdraw(earlier.finding)
            self._mends.remove(earlier)
        self._mends.append(mend)

    def _update(self, failed: TestResult, history: History) -> tuple[Edit, str] | None:
        """An old test may need a new expectation. A new one that fails says what the code should do."""
        project = self._project
        tests = tests_in(project.members, project.index.readable_source(failed.test.path))
        if not (test := next((each for each in tests if id_of(each) == failed.test), None)):
            return None
        bench = Bench(self._run.judge, project.budget, test)
        updates = (
            new_expectations(bench, test, failed)
            if history == "passed"
            else likelier_names(test, self._fixes)
        )
        return first_that_passes(bench, test, updates)

    def _is_mended_already(self, failed: TestResult) -> bool:
        if any(failed.test in each.passing for each in self._mends):
            return True
        trials = (Trial(sources, (failed.test,)) for sources in self.mended)
        return any(self._run.judge.run(trial).status in ("passes", "skipped") for trial in trials)

    def _note_what_did_not_run(self, related: RelatedFile, test: TestId, outcome: Outcome) -> None:
        """A test that its authors have disabled is not missed, nor is a remote integration test."""
        classes, name = self._project.members.classes, name_of(test)
        skipped = [each for each in outcome.results if each.status == "skipped"]
        meant = {each.reason for each in skipped if is_disabled(classes, each.test)}
        meant |= {NOT_A_UNIT_TEST} if related.distance else set()
        reasons = (outcome.reason, *(each.reason for each in skipped))
        reason = next((each for each in reasons if each not in meant), "")
        if outcome.status == "does-not-compile":
            self._ledger.skip(related.about, "did not compile, and so did not run", name)
        elif reason and related.distance < 2 and not self._hang:
            extent = " in full" * (len(skipped) < len(outcome.results))
            self._ledger.skip(related.about, f"did not run{extent}: {reason}", name)
        if reason or outcome.status == "does-not-compile":
            self._run.left_out.add(related.path)

    def _skip_rest(self, files: Sequence[RelatedFile]) -> None:
        for each in (each for each in files if may_hold_tests(self._project.index, each.path)):
            self._run.left_out.add(each.path)
            self._ledger.skip(each.about, f"did not run: {self._obstacle}", stem(each.path))


def _cause_of(failed: TestResult) -> Failure | None:
    """The same for tests that meet one exception at one line."""
    return failed.failure and replace(failed.failure, frames=failed.frames[:1])
