"""Makes the commits that are timed out of a project's own code."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from testhint.flags.related import test_classes
from testhint.index.index import is_test_path, stem
from testhint.index.scope import Scope, scopes_in
from testhint.index.source import Source
from testhint.index.testcases import tests_in
from testhint.judge.judge import Judge
from testhint.judge.trials import TestId, Trial
from testhint.project import Project
from testhint_export.evaluation.endings import without_assertions
from testhint_export.evaluation.hiding import without_tests
from testhint_export.evaluation.planting import planted_bugs
from testhint_export.gaps import passes_teco_filters

_STUB = "{ throw new UnsupportedOperationException(); }"


@dataclass(frozen=True)
class Change:
    """The files that differ from the project's, in the last commit and as they are staged."""

    before: dict[str, str] = field(default_factory=dict)
    after: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Subject:
    """A class, the test file that is named after it, and the methods that this covers in full."""

    source: Source
    tests: tuple[TestId, ...]
    covered: list[Scope]


def methods_of(project: Project, prefix: str) -> Iterator[Scope]:
    for path in _main_files(project, prefix):
        yield from _methods(project, project.index.readable_source(path))


def subjects(project: Project, prefix: str, judge: Judge) -> Iterator[Subject]:
    for path in _main_files(project, prefix):
        files = [each for each in project.index.files_named(f"{stem(path)}Test") if each.startswith(prefix)]
        tests = tuple(test for file in files[:1] for test in test_classes(project.members, file))
        if not tests or (outcome := judge.run(Trial(tests=tests, cover=(path,)))).status != "passes":
            continue
        probes = {probe for result in outcome.results for probe in result.coverage.probes}
        if runs := judge.lines_run([path], probes):
            gaps = {
                line for (_, line), run in runs.items() if not run.ran or run.branches_taken < run.branches
            }
            source = project.index.source(path)
            covered = [
                each for each in _methods(project, source) if gaps.isdisjoint(source.lines_of(each.node))
            ]
            yield Subject(source, tests, covered)


def size_of(methods: Iterable[Scope]) -> int:
    """In lines."""
    return sum(len(each.source.lines_of(_body(each))) for each in methods)


def first_lines(methods: Iterable[Scope], lines: int) -> list[Scope]:
    """As many as come to that size, give or take a tenth."""
    chosen, size = [], 0
    for method in methods:
        if size < lines and size + size_of([method]) <= lines * 1.1:
            chosen.append(method)
            size += size_of([method])
    return chosen


def writing(methods: Iterable[Scope]) -> Change:
    """A commit that fills in these methods."""
    change = Change()
    for method in sorted(methods, key=lambda each: -each.node.start_byte):
        source, body = method.source, _body(method)
        text = change.before.get(source.path, source.text)
        change.before[source.path] = text[: body.start_byte] + _STUB + text[body.end_byte :]
        change.after[source.path] = source.text
    return change


def with_a_slip(project: Project, judge: Judge, subject: Subject, methods: list[Scope]) -> Iterator[Change]:
    """That commit with one wrong token, and with the few tests that this breaks as its new tests."""
    source, spans = subject.source, {each.node.byte_range for each in methods}
    tests = project.index.source(subject.tests[0].path)
    for bug in (
        bug for _, span, bugs in planted_bugs(project, source.path, 0) if span in spans for bug in bugs
    ):
        after = {source.path: bug.planted_in(source)}
        results = judge.run(Trial(after, subject.tests)).results
        failing = {each.test.method for each in results if each.status == "fails"}
        if 0 < len(failing) <= 3:
            new = [test for test in tests_in(project.members, tests) if test.name in failing]
            before = writing(methods).before | {tests.path: without_tests(tests, new)}
            yield Change(before, after | {tests.path: tests.text})


def unfinished_tests(project: Project, subject: Subject) -> Iterator[tuple[Scope, Change]]:
    source = project.index.source(subject.tests[0].path)
    for test in filter(passes_teco_filters, tests_in(project.members, source)):
        if (text := without_assertions(test)) != source.text:
            yield test, Change(after={source.path: text})


def filler(prefix: str, count: int) -> dict[str, str]:
    """Classes of 60 lines that use each other, in the same module as the project's."""
    files = {}
    for number in range(count):
        package, name, other = f"filler{number // 50}", f"Part{number}", f"Part{number - number % 50}"
        methods = "".join(
            f"  int step{step}(int value) {{\n    if (value > {step}) {{\n"
            f"      return new {other}().step{step}(value - 1);\n    }}\n    return value;\n  }}\n\n"
            for step in range(8)
        )
        path = f"{prefix}src/{'test' if number // 50 % 2 else 'main'}/java/{package}/{name}.java"
        files[path] = f"package {package};\n\nclass {name} {{\n{methods}}}\n"
    return files


def _main_files(project: Project, prefix: str) -> list[str]:
    paths = [path for path in project.index.paths if path.startswith(prefix) and not is_test_path(path)]
    return random.Random(0).sample(paths, len(paths))


def _methods(project: Project, source: Source) -> list[Scope]:
    """Not those of one statement, which are mostly getters."""
    scopes = scopes_in(project.members, source)
    return [
        each
        for each in scopes
        if each.node.type == "method_declaration" and _body(each) and size_of([each]) > 3
    ]


def _body(method: Scope):
    return method.node.child_by_field_name("body")
