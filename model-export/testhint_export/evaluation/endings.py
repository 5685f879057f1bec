"""Tests with their assertions removed, and released tests, as `incomplete-test` sees them."""

import random
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from testhint.diff.tree import Entry, Tree, blob_id
from testhint.index.scope import Scope
from testhint.index.source import parts
from testhint.index.testcases import id_of, tests_in
from testhint.judge.judge import Judge
from testhint.judge.trials import Trial
from testhint.project import Project
from testhint.suggest.checks import checks_something, reads_as_check
from testhint.suggest.completion import Completer, Completion
from testhint.suggest.confirmation import Bench
from testhint.suggest.unfinished import Unfinished, find_unfinished
from testhint_export.evaluation.common import open_each, print_table, project_of, tests_under
from testhint_export.evaluation.pit import Versions, count_faults
from testhint_export.evaluation.pmd import count_missing_assertions
from testhint_export.gaps import passes_teco_filters


def without_assertions(test: Scope) -> str:
    """The text of the test's file."""
    source, text = test.source, test.source.text
    for node in reversed(parts(test.node.child_by_field_name("body"))):
        if reads_as_check(source.tokens(node)):
            text = text[: node.start_byte].rstrip() + text[node.end_byte :]
    return text


def with_files(project: Project, texts: dict[str, str]) -> Tree:
    tree = project.tree
    contents = {path: text.encode(project.index.encoding_of(path)) for path, text in texts.items()}
    entries = {path: Entry("100644", blob_id(content)) for path, content in contents.items()}
    return Tree(
        tree.root,
        {**tree.entries, **entries},
        {entries[path].blob: content for path, content in contents.items()},
    )


def first_completion(project: Project, judge: Judge, ways: Iterable[Unfinished]) -> Completion | None:
    completions = (
        Completer(project.proposer, way, Bench(judge, project.budget, way.test)).complete() for way in ways
    )
    return next(filter(None, completions), None)


def evaluate_endings(options: Namespace) -> None:
    rows, total = [], Counter[str]()
    for title, project, prefix in open_each(options.projects):
        tests = [
            test
            for test in tests_under(project, prefix)
            if passes_teco_filters(test) and without_assertions(test) != test.source.text
        ]
        shuffled = random.Random(options.seed).sample(tests, len(tests))
        cases = [
            _ending(project, test)
            for test in islice(filter(partial(_passes, project), shuffled), options.count)
        ]
        counts = {
            "Tests": len(cases),
            "Left with no check": sum(not case.still_checks for case in cases),
            "Confirmed endings": sum(case.ended is not None for case in cases),
            "Also if the test is new": sum(case.is_found_as_new for case in cases),
        }
        if options.pit:
            counts |= count_faults(project, prefix, cases)
        for case in cases * options.show:
            print(
                case.original.source.of(case.original.node),
                case.ended and case.ended.declaration,
                sep="\n=> ",
                end="\n\n",
            )
        rows.append({"": title, **counts})
        total.update(counts)
    print_table([*rows, {"": "all", **total}])


def _passes(project: Project, test: Scope) -> bool:
    with project.new_judge([test.source.path]) as judge:
        return judge.run(Trial(tests=(id_of(test),))).status == "passes"


def _ending(whole: Project, original: Scope) -> Versions:
    path = original.source.path
    project = project_of(with_files(whole, {path: without_assertions(original)}), whole.settings, seconds=60)
    (test,) = tests_in(
        project.members, project.index.source(path), {original.source.line_of(original.node.start_byte)}
    )
    with project.new_judge([path]) as judge:
        as_new = first_completion(project, judge, find_unfinished(test))
        ending = as_new or first_completion(project, judge, find_unfinished(test, original.source))
    ended = ending.draft if ending and ending.steps[-1].evidence == "passes" else None
    return Versions(
        original, test.source.of(test.node), ended, bool(ended and as_new), checks_something(test)
    )


def evaluate_released_tests(options: Namespace) -> None:
    rows, total, files = [], Counter[str](), set[Path]()
    for title, project, prefix in open_each(options.projects):
        tests = _whole_files(tests_under(project, prefix), options.count, options.seed)
        suspects = [test for test in tests if find_unfinished(test)]
        with project.new_judge({test.source.path for test in suspects}) as judge:
            reported = [test for test in suspects if first_completion(project, judge, find_unfinished(test))]
        counts = {
            "Tests": len(tests),
            "With no check": sum(not checks_something(test) for test in tests),
            "Called incomplete": len(reported),
        }
        files |= {project.tree.root / test.source.path for test in tests}
        if options.show:
            print(*(test.source.of(test.node) for test in reported), sep="\n\n")
        rows.append({"": title, **counts})
        total.update(counts)
    if options.pmd:
        total["PMD: missing assertion"] = count_missing_assertions(files)
    print_table([*rows, {"": "all", **total}])


def _whole_files(tests: list[Scope], count: int, seed: int) -> list[Scope]:
    """The tests of random files, until there are that many."""
    paths = sorted({test.source.path for test in tests})
    chosen: list[Scope] = []
    for path in random.Random(seed).sample(paths, len(paths)):
        chosen += [test for test in tests if test.source.path == path and len(chosen) < count]
    return chosen
