"""The part of a check that needs the build, the most promising work first."""

from collections.abc import Sequence

from testhint.diff.changes import Changes
from testhint.flags.compile_errors import check_compilation
from testhint.flags.failures import FailureHunt
from testhint.flags.related import RelatedFile, nearest_methods
from testhint.flags.testrun import TestRun
from testhint.index.testcases import id_of
from testhint.inspection import Inspection
from testhint.judge.judge import Judge
from testhint.project import Project
from testhint.suggest.confirmation import Bench
from testhint.suggest.incomplete import finish_test
from testhint.suggest.unfinished import NOT_IMPLEMENTED
from testhint.targets import Target, old_sources
from testhint.untested.memory import CoverageMemory
from testhint.untested.rule import UntestedChanges

_SHARE_FOR_NEW_TESTS = 0.6
"""Of the budget. Remoter tests wait, if they would eat into it."""


class Verification:
    def __init__(self, project: Project, changes: Changes, inspection: Inspection, judge: Judge) -> None:
        self._project, self._ledger = project, project.ledger
        self._changes, self._inspection, self._judge = changes, inspection, judge

    def run(self, memory: CoverageMemory, related: Sequence[RelatedFile]) -> list[Target]:
        """Gives the targets that the build could judge."""
        buildable = list(filter(self._is_available, self._inspection.targets))
        fixes = self._inspection.fixes_in(buildable)
        sound = check_compilation(self._project, self._judge, buildable, fixes) if buildable else []
        paths = {each.path for each in sound}
        self._test(memory, sound, [each for each in related if each.about in paths])
        return sound

    def _is_available(self, target: Target) -> bool:
        if reason := self._judge.unavailable(target.path):
            self._ledger.skip(target.path, reason)
        return not reason

    def _test(
        self, memory: CoverageMemory, targets: Sequence[Target], related: Sequence[RelatedFile]
    ) -> None:
        project, judge, inspection, earlier = self._project, self._judge, self._inspection, self._earlier()
        untested = UntestedChanges(project, targets, earlier)
        run = TestRun(judge, earlier, untested.paths)
        hunt = FailureHunt(project, run, targets, inspection.fixes_in(targets))
        unfinished = inspection.unfinished_in(targets)
        hunt.unfinished = {id_of(ways[0].test) for ways in unfinished if ways[0].sign == NOT_IMPLEMENTED}
        nearest = [each for each in related if each.distance == 0]
        altered = [each for each in targets if each.has_new_code]
        failures = hunt.run_methods(nearest_methods(project.members, altered, related))
        # A fix must break no other test, so those of its own class run before it is sought.
        hunt.explain(failures + hunt.run_files(nearest) if failures else [])
        for ways in unfinished:
            bench = Bench(judge, project.budget, ways[0].test, hunt.mended)
            finish_test(project, ways, bench, passes=bench.test_id in run.passing)
        hunt.explain([] if failures else hunt.run_files(nearest))
        if project.is_hook and project.settings.fail_on != "never" and self._ledger.has_error:
            self._ledger.skip(".", "remoter tests and untested changes were left for the mended commit")
            inspection.flag(targets, run)
            return
        further, kept = list(related[len(nearest) :]), _SHARE_FOR_NEW_TESTS * project.budget.seconds
        while further and (not untested.paths or project.budget.remaining > kept):
            hunt.explain(hunt.run_files([further.pop(0)]))
        doubts = {
            (fix.path, each.source.line_of(fix.start))
            for each in targets
            for fix in inspection.doubts(each, run)
        }
        untested.search(run, doubts, [ways[0].test for ways in unfinished])
        hunt.explain(hunt.run_files(further))
        untested.report(run, [each.path for each in related if memory.may_run(each)])
        memory.learn(run, untested.paths)
        inspection.flag(targets, run)

    def _earlier(self) -> dict[str, str] | None:
        """The changed files that the build compiles, as they were. A new one was empty."""
        if not self._changes.is_diff:
            return None
        files = [*self._changes.files, *self._changes.deleted]
        olds = [each.old for each in self._inspection.targets if each.old]
        known = {each.path for each in self._inspection.targets}
        olds += old_sources(self._project.index, (each for each in files if each.path not in known)).values()
        texts = {each.path: "" for each in files} | {old.path: old.text for old in olds}
        return {path: text for path, text in texts.items() if not self._judge.unavailable(path)}
