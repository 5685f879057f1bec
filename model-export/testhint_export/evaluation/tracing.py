"""Planted bugs that break a test, each traced by a whole check in the hook's budget."""

import random
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from unittest.mock import patch

from testhint.check import check
from testhint.diff.changes import Changes
from testhint.diff.patches import ChangedFile
from testhint.flags.related import test_classes
from testhint.flags.scoring import FixRanker
from testhint.index.index import is_test_path, nearest_first
from testhint.index.source import Source
from testhint.index.testcases import among_tests
from testhint.judge.judge import Judge
from testhint.judge.trials import TestId, Trial
from testhint.problem import Problem
from testhint.project import Project
from testhint_export.evaluation.common import open_each, print_table, project_of, with_flags_alone
from testhint_export.evaluation.endings import with_files
from testhint_export.evaluation.planting import Bug, planted_bugs

_LEAST_ADDED_LINES = 20
_MOST_SECONDS_OF_TEST_CLASS = 1.0
_TRIES_TO_COMPILE = 8
_COLUMNS = (
    "Bugs",
    "Right token and fix",
    "Another token",
    "Out of time",
    "Doubted",
    "Candidates run",
    "In source order",
)


class _Case(NamedTuple):
    source: Source
    added: frozenset[int]
    bug: Bug


def evaluate_tracing(options: Namespace) -> None:
    counts = defaultdict[str, Counter[str]](Counter)
    for title, project, prefix in open_each(options.projects):
        for case in list(islice(_cases(project, prefix, options.seed), options.count)):
            scores = _trace(project, case, options.show)
            for row in (title, f"kind: {case.bug.kind}", "all"):
                counts[row].update(scores)
    rows = sorted(counts, key=lambda row: (row == "all", " " in row))
    print_table([{"": row, **{column: counts[row][column] for column in _COLUMNS}} for row in rows])


def _trace(project: Project, case: _Case, show: bool) -> dict[str, int]:
    """`Doubted`: the model prefers the right fix to the bug. Both counts of candidates include that fix."""
    source, added, bug = case
    faulty, settings = Source(source.path, bug.planted_in(source)), with_flags_alone(project.settings)
    hook = project_of(with_files(project, {source.path: faulty.text}), settings, settings.hook_budget)
    with patch.object(Judge, "run", autospec=True, side_effect=Judge.run) as spy:
        report = check(hook, Changes(hook.tree, [ChangedFile(source.path, added)]))
    line = source.line_of(bug.start)
    edits = [edit for each in report.findings if each.rule == "breaking-token" for edit in each.edits]
    is_right = [(each.start_line, each.text) for each in edits] == [(line, source.lines[line - 1])]
    scores = {"Bugs": 1, "Right token and fix": is_right, "Another token": bool(edits) and not is_right}

    fixes = [fix for batch in FixRanker(hook.runtime).fixes(hook.members, faulty, added) for fix in batch]
    odds = {fix.applied_to(faulty): fix.odds for fix in sorted(fixes, key=lambda fix: (fix.start, fix.new))}
    texts = (call.args[1].sources.get(source.path) for call in spy.call_args_list)
    tried = [text for text in dict.fromkeys(texts) if text in odds]
    scores["Out of time"] = not edits and report.seconds >= settings.hook_budget
    scores["Doubted"] = odds.get(source.text, -1) >= 0
    if source.text in tried:
        scores["Candidates run"] = tried.index(source.text) + 1
        scores["In source order"] = list(odds).index(source.text) + 1
    if show:
        print(f"{source.path}:{line}", bug, scores, f"{report.seconds} s", flush=True)
        for each in () if is_right else (faulty.lines[line - 1].strip(), *report.findings, *report.skipped):
            print("   ", each)
    return {name: int(score) for name, score in scores.items()}


def _cases(project: Project, prefix: str, seed: int) -> Iterator[_Case]:
    """At most one to a method. Any quick test of the project may be the one that it breaks."""
    paths, chance = [path for path in project.index.paths if path.startswith(prefix)], random.Random(seed)
    with project.new_judge(paths) as judge:
        if (built := judge.run(Trial())).status != "compiles":
            raise Problem(
                f"{project.tree.root} does not compile. {built.reason}", "Try another JDK or project"
            )
        suite = {path: list(_quick_and_passing(project, judge, path)) for path in filter(is_test_path, paths)}
        for source, span, bugs in planted_bugs(project, prefix, seed):
            if not (bug := _one_that_compiles(judge, source, bugs, chance)):
                continue
            order = nearest_first(suite, among_tests(source.path))
            tests = tuple(test for path in order for test in suite[path])
            trial = Trial({source.path: bug.planted_in(source)}, tests, stop_at_failure=True)
            if judge.run(trial).status == "fails":
                yield _Case(source, _added_lines(source, span), bug)


def _quick_and_passing(project: Project, judge: Judge, path: str) -> Iterator[TestId]:
    for test in test_classes(project.members, path):
        outcome = judge.run(Trial(tests=(test,)))
        seconds = sum(each.seconds for each in outcome.results)
        if outcome.status == "passes" and seconds < _MOST_SECONDS_OF_TEST_CLASS:
            yield test


def _one_that_compiles(
    judge: Judge, source: Source, bugs: Sequence[Bug], chance: random.Random
) -> Bug | None:
    """Each kind that the method allows is as likely."""
    kind = chance.choice(sorted({each.kind for each in bugs})) if bugs else None
    for bug in [each for each in bugs if each.kind == kind][:_TRIES_TO_COMPILE]:
        if judge.run(Trial({source.path: bug.planted_in(source)})).status == "compiles":
            return bug
    return None


def _added_lines(source: Source, span: tuple[int, int]) -> frozenset[int]:
    """The method, and around it enough lines of code to hide in."""
    first, last = source.line_of(span[0]), source.line_of(span[1])
    code = [
        number
        for number, line in enumerate(source.lines, 1)
        if line.strip() and not line.lstrip().startswith(("*", "/", "import "))
    ]
    nearest = sorted(code, key=lambda number: max(first - number, number - last, 0))
    return frozenset([*range(first, last + 1), *nearest[:_LEAST_ADDED_LINES]])
