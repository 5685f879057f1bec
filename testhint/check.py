"""`testhint check`: from changes to a report, the most promising work first."""

import time
import zlib
from collections.abc import Sequence
from functools import cached_property

from testhint.diff.changes import Changes
from testhint.findings import Report
from testhint.flags.compile_errors import check_compilation, check_syntax
from testhint.flags.failures import FailureHunt
from testhint.flags.fixes import Fix
from testhint.flags.related import RelatedFile, nearest_methods, related_files
from testhint.flags.scoring import FixRanker
from testhint.flags.suspicion import flag_doubts, strongest_per_line
from testhint.flags.testrun import TestRun
from testhint.index.index import stem
from testhint.index.silence import is_generated
from testhint.index.testcases import id_of, subject_name, tests_in
from testhint.judge.judge import Judge
from testhint.problem import Problem
from testhint.project import Project
from testhint.suggest.confirmation import Bench
from testhint.suggest.incomplete import finish_test
from testhint.suggest.unfinished import NOT_IMPLEMENTED, Unfinished, find_unfinished
from testhint.targets import Target, old_sources, open_target
from testhint.untested.memory import CoverageMemory
from testhint.untested.rule import UntestedChanges

_SHARE_FOR_RANKING = 0.4
"""Of the budget, where a build has to confirm what was ranked."""
_SHARE_FOR_NEW_TESTS = 0.6
"""Of the budget. Remoter tests wait, if they would eat into it."""


def check(project: Project, changes: Changes, shard: tuple[int, int] = (1, 1)) -> Report:
    started, ledger = time.monotonic(), project.ledger
    targets, paths = _open_targets(project, changes, shard)
    if targets:
        _Check(project, changes, targets).run()
    return Report(
        findings=ledger.findings,
        files=ledger.verdicts(paths),
        skipped=ledger.skipped,
        notes=tuple(ledger.notes),
        commit=changes.commit,
        shard=shard,
        provider=project.runtime.provider,
        seconds=round(time.monotonic() - started, 2),
    )


def _open_targets(
    project: Project, changes: Changes, shard: tuple[int, int]
) -> tuple[list[Target], list[str]]:
    """Also gives every path that gets a verdict."""

    def is_ours(path: str) -> bool:
        # A class and its test go to the same shard, since a failure needs both.
        key = subject_name(stem(path)).encode(errors="surrogateescape")
        is_wanted = (changes.chosen is None or path in changes.chosen) and not project.settings.excludes(path)
        return is_wanted and zlib.crc32(key) % shard[1] == shard[0] - 1

    files, targets = [each for each in changes.files if is_ours(each.path)], []
    unreadable = {path: reason for path, reason in changes.unreadable.items() if is_ours(path)}
    project.index.prefetch(each.path for each in files)
    olds = old_sources(project.index, files)
    for file in files:
        try:
            target = open_target(project.index, file, olds.get(file.path), is_whole=not changes.is_diff)
        except Problem as problem:
            unreadable[file.path] = str(problem)
            continue
        if not is_generated(target.source):
            targets.append(target)
    for path, reason in unreadable.items():
        project.ledger.skip(path, reason)
    return targets, [*unreadable, *(target.path for target in targets)]


class _Check:
    def __init__(self, project: Project, changes: Changes, targets: Sequence[Target]) -> None:
        self._project = project
        self._changes = changes
        self._ledger = project.ledger
        self._targets = targets
        self._ranker = FixRanker(project.runtime, is_audit=project.settings.sensitivity == "high")
        self._fixes: dict[str, list[Fix]] = {}

    def run(self) -> None:
        if not self._project.settings.build:
            self._ledger.skip(".", "nothing was compiled or run (--no-build)")
            self._rank_fixes(share=1)
            self._prepare_suggestions()
            self._from_source_alone(self._targets)
            return
        altered = [each for each in self._targets if each.has_new_code]
        memory = CoverageMemory(self._project.index, (each.path for each in altered if not each.is_test))
        related = memory.ordered(related_files(self._project.members, altered))
        with self._project.new_judge(
            [each.path for each in self._targets], [each.path for each in related]
        ) as judge:
            self._rank_fixes(_SHARE_FOR_RANKING)
            self._prepare_suggestions()
            buildable = [each for each in self._targets if self._is_available(judge, each)]
            fixes = [fix for each in buildable for fix in self._fixes[each.path]]
            sound = check_compilation(self._project, judge, buildable, fixes) if buildable else []
            self._with_build(
                judge,
                memory,
                sound,
                [each for each in related if any(each.about == target.path for target in sound)],
            )
        self._from_source_alone([each for each in self._targets if each not in sound])

    def _is_available(self, judge: Judge, target: Target) -> bool:
        if reason := judge.unavailable(target.path):
            self._ledger.skip(target.path, reason)
        return not reason

    def _rank_fixes(self, share: float) -> None:
        project = self._project
        for target in sorted(self._targets, key=lambda each: (each.is_test, len(each.lines))):
            project.progress(f"Reading {target.path}")
            self._fixes[target.path] = []
            batches = self._ranker.fixes(project.members, target.source, target.lines)
            while project.budget.remaining > (1 - share) * project.budget.seconds:
                if (batch := next(batches, None)) is None:
                    break
                self._fixes[target.path] += batch
            else:
                self._ledger.skip(target.path, f"{project.budget.reason} before all its tokens were read")

    @cached_property
    def _unfinished(self) -> list[list[Unfinished]]:
        """Those that are surely unfinished come first."""
        found = [
            ways
            for target in self._targets
            if "incomplete-test" in self._ledger.enabled
            for test in tests_in(self._project.members, target.source, target.touched)
            if (ways := find_unfinished(test, target.old))
        ]
        return sorted(found, key=lambda ways: ways[0].needs_proof)

    def _unfinished_in(self, targets: Sequence[Target]) -> list[list[Unfinished]]:
        paths = {each.path for each in targets}
        return [ways for ways in self._unfinished if ways[0].test.source.path in paths]

    def _prepare_suggestions(self) -> None:
        """Loads the models while the JVM starts. A GPU also reads all the tests at once."""
        if self._unfinished:
            self._project.proposer.load()
            if guest := self._project.guest:
                guest.read_ahead(way.draft for ways in self._unfinished for way in ways)

    def _with_build(
        self, judge: Judge, memory: CoverageMemory, targets: Sequence[Target], related: Sequence[RelatedFile]
    ) -> None:
        project, earlier = self._project, self._earlier(judge)
        untested = UntestedChanges(project, targets, earlier)
        run = TestRun(judge, earlier, untested.paths)
        fixes = [fix for each in targets for fix in self._fixes[each.path]]
        hunt = FailureHunt(project, run, targets, fixes)
        unfinished = self._unfinished_in(targets)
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
            self._flag_doubts(targets, run)
            return
        further, kept = list(related[len(nearest) :]), _SHARE_FOR_NEW_TESTS * project.budget.seconds
        while further and (not untested.paths or project.budget.remaining > kept):
            hunt.explain(hunt.run_files([further.pop(0)]))
        doubts = {
            (fix.path, each.source.line_of(fix.start)) for each in targets for fix in self._doubts(each, run)
        }
        untested.search(run, doubts, [ways[0].test for ways in unfinished])
        hunt.explain(hunt.run_files(further))
        untested.report(run, [each.path for each in related if memory.may_run(each)])
        memory.learn(run, untested.paths)
        self._flag_doubts(targets, run)

    def _from_source_alone(self, targets: Sequence[Target]) -> None:
        for target in targets:
            check_syntax(self._ledger, target, is_compiled=False)
        self._flag_doubts(targets, None)
        for ways in self._unfinished_in(targets):
            finish_test(self._project, ways, None)

    def _flag_doubts(self, targets: Sequence[Target], run: TestRun | None) -> None:
        for target in targets:
            if run:
                check_syntax(self._ledger, target, is_compiled=True)
            flag_doubts(self._project, target.source, self._doubts(target, run), run)

    def _doubts(self, target: Target, run: TestRun | None) -> list[Fix]:
        limits, is_audit = self._ranker.thresholds, self._project.settings.sensitivity == "high"
        threshold = limits.high if is_audit else limits.low if run else limits.low_without_build
        fixes = self._fixes[target.path] if "suspicious-token" in self._ledger.enabled else []
        return list(strongest_per_line(target.source, fixes, threshold))

    def _earlier(self, judge: Judge) -> dict[str, str] | None:
        """The changed files that the build compiles, as they were. A new one was empty."""
        if not self._changes.is_diff:
            return None
        files = [*self._changes.files, *self._changes.deleted]
        olds = [each.old for each in self._targets if each.old]
        known = {each.path for each in self._targets}
        olds += old_sources(self._project.index, (each for each in files if each.path not in known)).values()
        texts = {each.path: "" for each in files} | {old.path: old.text for old in olds}
        return {path: text for path, text in texts.items() if not judge.unavailable(path)}
