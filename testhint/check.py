"""`testhint check`: from changes to a report."""

import time
import zlib

from testhint.diff.changes import Changes
from testhint.findings import Report
from testhint.flags.related import related_files
from testhint.index.index import stem
from testhint.index.silence import is_generated
from testhint.index.testcases import subject_name
from testhint.problem import Problem
from testhint.project import Project
from testhint.targets import Target, old_sources, open_target
from testhint.untested.memory import CoverageMemory

_SHARE_FOR_RANKING = 0.4
"""Of the budget, where a build has to confirm what was ranked."""


def check(project: Project, changes: Changes, shard: tuple[int, int] = (1, 1)) -> Report:
    started, ledger = time.monotonic(), project.ledger
    targets, paths = _open_targets(project, changes, shard)
    if targets and project.settings.build:
        _check_with_build(project, changes, targets)
    elif targets:
        _check_without_build(project, targets)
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


def _check_without_build(project: Project, targets: list[Target]) -> None:
    from testhint.inspection import Inspection

    project.ledger.skip(".", "nothing was compiled or run (--no-build)")
    inspection = Inspection(project, targets)
    inspection.read(share=1)
    inspection.report_unchecked(targets)


def _check_with_build(project: Project, changes: Changes, targets: list[Target]) -> None:
    altered = [each for each in targets if each.has_new_code]
    memory = CoverageMemory(project.index, (each.path for each in altered if not each.is_test))
    related = memory.ordered(related_files(project.members, altered))
    with project.new_judge([each.path for each in targets], [each.path for each in related]) as judge:
        # The JVM compiles meanwhile.
        from testhint.inspection import Inspection
        from testhint.verification import Verification

        inspection = Inspection(project, targets)
        inspection.read(_SHARE_FOR_RANKING)
        judged = Verification(project, changes, inspection, judge).run(memory, related)
    inspection.report_unchecked([each for each in targets if each not in judged])
