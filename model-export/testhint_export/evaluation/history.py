"""Real commits, none of which may be blocked."""

from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from testhint.check import check
from testhint.diff.changes import Changes, range_changes
from testhint.diff.git import git_line
from testhint.diff.tree import Tree, committed_tree
from testhint.findings import Report
from testhint.index.index import is_test_path
from testhint.judge.trials import Trial
from testhint.project import Project
from testhint_export.evaluation.common import open_each, print_table, project_of, with_flags_alone

_COLUMNS = ("Checked", "Built", "breaking-token", "failing-test", "compile-error", "suspicious-token")


def evaluate_history(options: Namespace) -> None:
    counts = defaultdict[str, Counter[str]](Counter)
    for title, project, prefix in open_each(options.projects):
        for commit in _commits(project, prefix, options.count):
            for part, changes in _parts(project, commit):
                checked = project_of(changes.tree, with_flags_alone(project.settings), options.budget)
                report = check(checked, changes)
                seen = {"Checked", *(each.rule for each in report.findings)}
                seen |= {"Built"} if _was_built(checked, changes, report) else set()
                for row in (part, title) if part == "Whole commits" else (part,):
                    counts[row].update(seen)
                for each in (*report.findings, *report.skipped) * options.show:
                    print(title, commit[:9], part, each, flush=True)
    rows = sorted(counts, key=lambda row: " " in row)
    print_table([{"": row, **{column: counts[row][column] for column in _COLUMNS}} for row in rows])


def _commits(project: Project, prefix: str, count: int) -> list[str]:
    """The last that change Java, oldest first."""
    choice = ("--min-parents=1", "--max-parents=1", f"--max-count={count}", "--reverse")
    return git_line(project.tree.root, "rev-list", *choice, "HEAD", "--", f"{prefix}*.java").split()


def _parts(project: Project, commit: str) -> Iterator[tuple[str, Changes]]:
    """Few commits are published with a failing test. Half of a commit often has one, and is no slip."""
    whole = range_changes(project.tree.root, f"{commit}^", commit)
    yield "Whole commits", whole
    if len({is_test_path(each.path) for each in whole.files}) == 2:
        before = committed_tree(project.tree.root, f"{commit}^")
        yield "Their main code, with the old tests", _half(whole, before, is_tests=False)
        yield "Their tests, with the old main code", _half(whole, before, is_tests=True)


def _half(whole: Changes, before: Tree, *, is_tests: bool) -> Changes:
    def is_taken(path: str) -> bool:
        return is_test_path(path) == is_tests or path.endswith("pom.xml")

    entries = {path: entry for path, entry in before.entries.items() if not is_taken(path)}
    entries |= {path: entry for path, entry in whole.tree.entries.items() if is_taken(path)}
    return replace(
        whole,
        tree=Tree(before.root, entries),
        files=[each for each in whole.files if is_taken(each.path)],
        deleted=[each for each in whole.deleted if is_taken(each.path)],
    )


def _was_built(project: Project, changes: Changes, report: Report) -> bool:
    """An old commit that no longer builds cannot be blocked, so it shows nothing."""
    paths = [each.path for each in report.files]
    with project_of(changes.tree, project.settings).new_judge(paths) as judge:
        return bool(paths) and judge.run(Trial()).status == "compiles"
