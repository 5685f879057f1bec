"""The rule `untested-change`: which methods it concerns, and what it reports."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from testhint.flags.related import RelatedFile
from testhint.flags.testrun import TestRun
from testhint.judge.trials import TestId
from testhint.ledger import Ledger
from testhint.project import Project
from testhint.targets import Target
from testhint.untested.before import Before
from testhint.untested.idle_tests import note_idle_tests
from testhint.untested.subjects import Subject, subjects_of


class UntestedChanges:
    def __init__(
        self, project: Project, ledger: Ledger, targets: Sequence[Target], earlier: Mapping[str, str] | None
    ) -> None:
        """`earlier` is the changed files as they were, or None where whole files are checked."""
        self._project, self._ledger, self._targets = project, ledger, targets
        main = [each for each in targets if not each.is_test and "untested-change" in ledger.enabled]
        self._before = Before(project.index, earlier) if earlier is not None and main else None
        self._subjects = [
            subject for each in main for subject in subjects_of(project.members, each, self._before)
        ]
        self.paths = list(dict.fromkeys(each.source.path for each in self._subjects))
        """The files that need coverage."""

    def hunt(
        self,
        run: TestRun,
        doubts: Collection[tuple[str, int]],
        unfinished: Collection[TestId],
        not_run: Iterable[RelatedFile],
    ) -> None:
        """After the related tests. Code that may be wrong, or whose test is being written, is left alone."""
        pending = {
            line
            for test in (*run.failing, *unfinished)
            if test in run.results
            for line in run.results[test].coverage.lines
        }
        subjects = [each for each in self._subjects if self._is_settled(each, {*pending, *doubts})]
        if not subjects:
            return
        from testhint.untested.hunt import GapHunt
        from testhint.untested.reporting import finding_for

        if self._before:
            note_idle_tests(self._project.members, self._ledger, run, self._targets, subjects, self._before)
        left_out = Counter(each.about for each in not_run)
        for tests in GapHunt(self._project, self._ledger, run, self._before).run(subjects):
            count = left_out[tests[0].gap.subject.source.path]
            self._ledger.add(finding_for(tests, is_change=bool(self._before), left_out=count))

    def _is_settled(self, subject: Subject, in_question: Collection[tuple[str, int]]) -> bool:
        path = subject.source.path
        return not any(
            (path, line) in in_question or self._ledger.has_finding_on(path, line) for line in subject.lines
        )
