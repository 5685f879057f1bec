"""The rule `untested-change`: which methods it concerns, and what it reports."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from testhint.flags.testrun import TestRun
from testhint.index.scope import Scope
from testhint.index.testcases import id_of
from testhint.judge.trials import TestId, Trial
from testhint.project import Project
from testhint.suggest.scenarios.subject import Subject
from testhint.targets import Target
from testhint.untested.before import Before
from testhint.untested.idle_tests import note_idle_tests
from testhint.untested.subjects import subjects_of

if TYPE_CHECKING:
    from testhint.untested.closing import NewTest


class UntestedChanges:
    def __init__(
        self, project: Project, targets: Sequence[Target], earlier: Mapping[str, str] | None
    ) -> None:
        """`earlier` is the changed files as they were, or None where whole files are checked."""
        self._project, self._ledger, self._targets = project, project.ledger, targets
        main = [each for each in targets if each.has_new_code and not each.is_test]
        main = main if "untested-change" in project.ledger.enabled else []
        self._before = Before(project.index, earlier) if earlier is not None and main else None
        self._subjects = [
            subject for each in main for subject in subjects_of(project.members, each, self._before)
        ]
        self._found: list[list[NewTest]] = []
        self._known_tests: set[TestId] = set()
        self.paths = list(dict.fromkeys(each.source.path for each in self._subjects))
        """The files that need coverage."""

    def search(
        self, run: TestRun, doubts: Collection[tuple[str, int]], unfinished: Collection[Scope]
    ) -> None:
        """After the related tests. Code that may be wrong, or whose test is being written, is left alone."""
        pending = [
            run.results[test] for test in (*run.failing, *map(id_of, unfinished)) if test in run.results
        ]
        in_question = {*doubts, *(line for each in pending for line in each.coverage.lines)}
        named = {token for each in unfinished for token in each.source.tokens(each.node)}
        in_question |= {
            (each.source.path, min(each.lines))
            for each in self._subjects
            if each.name in named or any(each.name.lower() in test.name.lower() for test in unfinished)
        }
        subjects = [each for each in self._subjects if self._is_settled(each, in_question)]
        # Where no related test can be run, nothing is known of what they miss.
        if subjects and (run.passing or not run.left_out):
            from testhint.untested.hunt import GapHunt

            if self._before:
                note_idle_tests(
                    self._project.members, self._ledger, run, self._targets, subjects, self._before
                )
            self._found = GapHunt(self._project, run, self._before).run(subjects)
            self._known_tests = set(run.results)

    def report(self, run: TestRun, related: Collection[str]) -> None:
        """`related` is the test files that may run the changed code. More have run since the search."""
        for tests in self._found:
            from testhint.untested.reporting import finding_for

            subject, fault = tests[0].gap.subject, tests[0].fault
            lines = {(fault.path, line) for line in subject.lines_of(fault)}
            late = [
                each
                for each in run.passing
                if each not in self._known_tests and run.results[each].coverage.lines & lines
            ]
            trial = Trial(subject.with_fault(fault), tuple(late), stop_at_failure=True, lenient=True)
            if not late or run.judge.run(trial).status == "passes":
                left_out = len(run.left_out.intersection(related))
                self._ledger.add(finding_for(tests, is_change=bool(self._before), left_out=left_out))

    def _is_settled(self, subject: Subject, in_question: Collection[tuple[str, int]]) -> bool:
        path = subject.source.path
        return not any(
            (path, line) in in_question or self._ledger.has_finding_on(path, line) for line in subject.lines
        )
