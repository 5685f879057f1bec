"""Suggested tests, applied in a checkout and judged by Maven itself and by PIT."""

from collections.abc import Sequence
from xml.etree import ElementTree

from testhint.applying import apply, remember_check
from testhint.diff.changes import Changes, range_changes, staged_changes
from testhint.diff.git import git
from testhint.findings import Report
from testhint.index.index import is_test_path
from testhint.index.testcases import id_of
from testhint.judge.maven.poms import module_of
from testhint.judge.trials import TestId
from testhint.problem import Problem
from testhint_export.evaluation.cases import Case
from testhint_export.evaluation.common import project_of
from testhint_export.evaluation.hiding import changed_tests
from testhint_export.evaluation.pit import faults_on_lines
from testhint_export.maven import run_maven


def maven_verdicts(case: Case, report: Report) -> dict[str, str]:
    """By test: "passes", or what went wrong. Their whole classes run, with all of the build's gates."""
    tests = _apply(case, report)
    modules = sorted({_module(case, test) for test in tests})
    classes = {test.class_name.partition("$")[0].rpartition(".")[2] for test in tests}
    root = case.clone / "pom.xml"
    is_reactor = any(modules) and root.exists() and b"<module>" in root.read_bytes()
    try:
        run_maven(
            case.clone if is_reactor else case.clone / modules[0],
            *case.settings.maven_arguments,
            *("--also-make", "--projects", ",".join(f"./{each}" for each in modules)) * is_reactor,
            *("-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false"),
            f"-Dtest={','.join(sorted(classes))}",
            "test",
        )
    except Problem as problem:
        return {_name(test): str(problem) for test in tests}
    passed = {
        each.get("name", "").partition("[")[0].partition("(")[0]
        for module in modules
        for file in (case.clone / module).glob("target/surefire-reports/TEST-*.xml")
        for each in ElementTree.parse(file).iter("testcase")
        if each.find("skipped") is None
    }
    return {_name(test): "passes" if test.method in passed else "Maven did not run it" for test in tests}


def faults_caught_by_suggestions(case: Case, report: Report) -> int:
    return _faults_caught(case, _apply(case, report))


def faults_caught_by_author(case: Case) -> int:
    _check_out(case, case.original)
    return _faults_caught(case, _tests_of(case, range_changes(case.clone, case.parent, case.original)))


def _faults_caught(case: Case, tests: Sequence[TestId]) -> int:
    changes = case.changes()
    lines = {each.path: each.added for each in changes.files if not is_test_path(each.path)}
    project, modules = project_of(changes.tree, case.settings), {_module(case, test) for test in tests}
    return sum(faults_on_lines(project, case.clone / module, lines, tests) for module in modules)


def _module(case: Case, test: TestId) -> str:
    return module_of(case.changes().tree, test.path) or ""


def _apply(case: Case, report: Report) -> list[TestId]:
    """Gives the tests that were added or changed."""
    _check_out(case, case.checked)
    remember_check(project_of(case.changes().tree, case.settings).index, report)
    applied = apply(case.clone, [each.id for each in report.findings])
    for _finding, reason in applied.refused:
        raise Problem(f"{case.name}: a suggestion could not be applied ({reason})", "Mend testhint")
    git(case.clone, "add", "--all", "--", "*.java")
    return _tests_of(case, staged_changes(case.clone))


def _check_out(case: Case, commit: str) -> None:
    git(case.clone, "checkout", "--quiet", "--force", "--detach", commit)
    git(case.clone, "clean", "--quiet", "--force", "-dx")


def _tests_of(case: Case, changes: Changes) -> list[TestId]:
    return [id_of(test) for test in changed_tests(project_of(changes.tree, case.settings), changes)]


def _name(test: TestId) -> str:
    return f"{test.class_name}#{test.method}"
