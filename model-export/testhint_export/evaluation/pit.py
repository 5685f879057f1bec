"""Has PIT say how many faults the suggested tests catch, beside those that people wrote."""

import os
import re
import tempfile
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from testhint.diff.git import git
from testhint.index.index import is_test_path
from testhint.index.scope import Scope
from testhint.index.source import Source
from testhint.judge.trials import TestId
from testhint.project import Project
from testhint.suggest.draft import Draft
from testhint.suggest.layout import with_imports
from testhint_export.maven import class_path_of, run_java, test_class_path

_PIT = "org.pitest:pitest-command-line:1.22.1"
_JUNIT_5_PLUGIN = "org.pitest:pitest-junit5-plugin:1.2.3"
_SECONDS_FOR_ONE_COMMIT = 180
_VERSIONS = ("written", "bare", "ended")
_TEST_NAME = re.compile(r"case\d+(?:written|bare|ended)")


class Versions(NamedTuple):
    original: Scope
    bare: str
    ended: Draft | None
    is_found_as_new: bool
    """Whether it is reported with no earlier version to show that it once had checks."""
    still_checks: bool
    """Whether it is complete without its assertions, such as by an expected exception."""


def count_faults(project: Project, prefix: str, cases: Sequence[Versions]) -> dict[str, int]:
    """Each test is put in its class three times, so that one run of PIT tells what each version catches."""
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name, "copy")
        git(project.tree.root, "clone", "--quiet", "--shared", ".", str(copy))
        for path in {case.original.source.path for case in cases}:
            (copy / path).write_bytes(
                _with_versions(project.index.source(path), cases).encode(project.index.encoding_of(path))
            )
        killers = _killers(project, copy / prefix, cases)
    caught = [
        (f"case{number}ended" in each, cases[number].still_checks)
        for each in killers
        for number in range(len(cases))
        if f"case{number}written" in each and f"case{number}bare" not in each
    ]
    return {
        "Faults that the assertions caught": len(caught),
        "Of tests left with no check": sum(not still_checks for _, still_checks in caught),
        "Still caught": sum(is_caught for is_caught, _ in caught),
    }


def _with_versions(source: Source, cases: Sequence[Versions]) -> str:
    own = [(number, case) for number, case in enumerate(cases) if case.original.source.path == source.path]
    text = source.text
    for number, case in sorted(own, key=lambda each: -each[1].original.node.start_byte):
        test = case.original
        methods = (source.of(test.node), case.bare, case.ended.declaration if case.ended else case.bare)
        renamed = (
            re.sub(rf"\b{re.escape(test.name)}(?=\s*\()", f"case{number}{version}", method, count=1)
            for version, method in zip(_VERSIONS, methods, strict=True)
        )
        text = text[: test.node.end_byte] + "\n" + "\n".join(renamed) + text[test.node.end_byte :]
    return with_imports(
        Source(source.path, text),
        sorted({name for _, case in own if case.ended for name in case.ended.imports}),
    )


def _killers(project: Project, module: Path, cases: Sequence[Versions]) -> list[set[str]]:
    """For each fault, the tests that catch it."""
    packages = {project.index.symbols(path).package for path in project.index.paths if not is_test_path(path)}
    faults = _run_pit(
        project,
        module,
        targetClasses=",".join(f"{package}.*" for package in packages if package),
        targetTests=",".join({case.original.owner.symbol.binary_name for case in cases}),
        includedTestMethods=",".join(
            f"case{number}{version}" for number in range(len(cases)) for version in _VERSIONS
        ),
        fullMutationMatrix="true",
    )
    return [set(_TEST_NAME.findall(each.findtext("killingTests", ""))) for each in faults]


def faults_on_lines(
    project: Project, module: Path, lines: Mapping[str, Collection[int]], tests: Sequence[TestId]
) -> int:
    """How many of PIT's faults on these lines the tests catch, in a module that is checked out."""
    paths = {
        declared.symbol.binary_name.partition("$")[0]: path
        for path in lines
        for declared in project.members.classes.in_file(path).values()
    }
    faults = _run_pit(
        project,
        module,
        _SECONDS_FOR_ONE_COMMIT,
        targetClasses=",".join(f"{name},{name}$*" for name in paths),
        targetTests=",".join({test.class_name for test in tests}),
        includedTestMethods=",".join({test.method for test in tests if test.method}),
    )
    return sum(
        int(each.findtext("lineNumber", "0"))
        in lines[paths[each.findtext("mutatedClass", "").partition("$")[0]]]
        for each in faults
        if each.get("detected") == "true"
    )


def _run_pit(
    project: Project, module: Path, seconds: float | None = None, **choice: str
) -> list[ElementTree.Element]:
    libraries = test_class_path(module, "test-compile", *project.settings.maven_arguments)
    platform = re.search(r"junit-platform-commons-([\d.]+)\.jar", libraries)
    own = [str(module / "target" / folder) for folder in ("classes", "test-classes")]
    tools = _pit_class_path(platform and platform[1])
    report = module / "target" / "pit" / "mutations.xml"
    options = choice | {
        # PIT itself must not get the project's versions of its libraries.
        "classPath": os.pathsep.join([*own, libraries, tools]).replace(os.pathsep, ","),
        "includeLaunchClasspath": "false",
        "reportDir": str(report.parent),
        "sourceDirs": "src/main/java",
        "mutableCodePaths": own[0],
        "outputFormats": "XML",
        "skipFailingTests": "true",
        "failWhenNoMutations": "false",
        "timeoutConst": "1000",
        # Old mocking libraries define classes through java.lang.
        "jvmArgs": "--add-opens=java.base/java.lang=ALL-UNNAMED,-XX:TieredStopAtLevel=1",
    }
    main = "org.pitest.mutationtest.commandline.MutationCoverageReport"
    arguments = (f"--{key}={value}" for key, value in options.items())
    run_java(module, tools, main, *arguments, seconds=seconds)
    return list(ElementTree.parse(report).getroot()) if report.exists() else []


@cache
def _pit_class_path(platform: str | None) -> str:
    """`platform` is the version of JUnit's, if the project uses it."""
    for_junit_5 = (
        [_JUNIT_5_PLUGIN, f"org.junit.platform:junit-platform-launcher:{platform}"] if platform else []
    )
    with tempfile.TemporaryDirectory() as folder:
        return class_path_of(Path(folder), _PIT, *for_junit_5)
