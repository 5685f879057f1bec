"""Real commits, none of which may be blocked or crash testhint."""

from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from testhint.applying import TEST_SUGGESTIONS
from testhint.diff.changes import Changes, range_changes
from testhint.diff.git import git_line
from testhint.diff.tree import Tree, committed_tree
from testhint.index.index import is_test_path
from testhint.project import Project
from testhint_export.evaluation.common import open_each, print_table, with_flags_alone
from testhint_export.evaluation.journal import Journal
from testhint_export.evaluation.replay import Replay, replay

_COLUMNS = (
    "Checked",
    "Built",
    "Crashes",
    "breaking-token",
    "failing-test",
    "compile-error",
    "suspicious-token",
)


def evaluate_history(options: Namespace) -> None:
    counts = defaultdict[str, Counter[str]](Counter)
    replays, columns = Journal(options.results, Replay), (*_COLUMNS, *TEST_SUGGESTIONS * options.all_rules)
    for title, project, prefix in open_each(options.projects):
        for commit in _commits(project, prefix, options.count):
            for part, changes in islice(_parts(project, commit), 1 if options.all_rules else None):
                settings = project.settings if options.all_rules else with_flags_alone(project.settings)
                done = replays.get(
                    f"{title} {commit:.9} {part}", partial(replay, changes, settings, options.budget)
                )
                report = done.report
                seen = {"Checked", *(each.rule for each in report.findings)}
                seen |= {name for name, holds in (("Built", done.builds), ("Crashes", done.crash)) if holds}
                for row in (part, title) if part == "Whole commits" else (part,):
                    counts[row].update(seen)
                if done.crash or (options.show and (report.findings or report.skipped)):
                    print(f"{title} {commit:.9}, {part.lower()}", *done.lines(), "", sep="\n", flush=True)
    rows = sorted(counts, key=lambda row: " " in row)
    print_table([{"": row, **{column: counts[row][column] for column in columns}} for row in rows])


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
