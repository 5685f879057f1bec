"""What Maven said about a module. Paths inside the copy are relative to its root."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from testhint.judge.maven.poms import is_inside
from testhint.judge.worker.jdk import Jdk


class Patterns(Struct, frozen=True):
    """Ant's patterns. No includes means everything."""

    includes: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()

    def accept(self, path: str) -> bool:
        included = not self.includes or _regex(self.includes).fullmatch(path)
        return bool(included) and not (self.excludes and _regex(self.excludes).fullmatch(path))


@cache
def _regex(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{_translate(pattern)})" for pattern in patterns), re.DOTALL)


def _translate(pattern: str) -> str:
    if pattern.startswith("%regex["):
        return pattern.removeprefix("%regex[").removesuffix("]")
    pattern = pattern.strip().replace("\\", "/")
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", pattern + "**" if pattern.endswith("/") else pattern)
    return "".join(wildcards.get(part) or re.escape(part) for part in parts)


def below(path: str, folder: str) -> str:
    return path[len(folder) :].removeprefix("/")


class SourceSet(Struct, frozen=True):
    """One run of the compiler: as a rule, the main code or the tests of a module."""

    name: str
    module: str
    is_test: bool
    roots: tuple[str, ...]
    patterns: Patterns
    output: str
    jdk: Jdk
    options: tuple[str, ...]
    """For javac, without those that make errors of warnings."""
    strict_options: tuple[str, ...]
    encoding: str
    processors: tuple[str, ...]
    class_path: tuple[str, ...]
    """Absolute, with the module and processor paths."""

    def accepts(self, path: str) -> bool:
        return path.endswith(".java") and any(
            is_inside(path, root) and self.patterns.accept(below(path, root)) for root in self.roots
        )

    def option(self, name: str) -> str | None:
        return self.options[self.options.index(name) + 1] if name in self.options else None


class Resources(Struct, frozen=True):
    folder: str
    patterns: Patterns
    output: str
    filtered: bool

    def target(self, path: str) -> str | None:
        name = below(path, self.folder)
        return posixpath.join(self.output, name) if self.patterns.accept(name) else None


class TestSettings(Struct, frozen=True):
    """One execution of Surefire."""

    __test__ = False

    framework: str
    driver: str
    obstacle: str
    """Why the worker cannot run these tests as Maven does, with the remedy."""
    patterns: Patterns
    jdk: Jdk
    class_path: tuple[str, ...]
    """Absolute. The tests' own folder comes first."""
    module_name: str
    module_path: tuple[str, ...]
    jvm_options: tuple[str, ...]
    environment: dict[str, str]
    folder: str
    local_repository: str
    request: dict[str, list[str]]
    """Groups and parameters for the driver."""


class Module(Struct):
    folder: str
    build_folder: str
    upstream: list[str]
    """The sibling modules that it depends on, directly or not."""
    source_sets: list[SourceSet]
    empty_roots: list[str]
    """Source folders for which Maven did not call the compiler."""
    resources: list[Resources]
    test_settings: list[TestSettings]
    named_inputs: list[str]
    """Files and folders that the build reads, wherever they lie."""
    outside_files: list[str]
    """The jars and compilers that it uses, absolute."""
    jacoco: tuple[str, ...]
    """The jars of JaCoCo's library, which are absent if Maven could not fetch them."""
    rewritten: set[str]
    """Sources whose classes are changed after compiling, so that only Maven can make them."""
    products: dict[str, str]
    """Blob ids by path, of what Maven made and the worker cannot."""
    fingerprint: str = ""

    def owner(self, path: str) -> SourceSet | None:
        """Of two sets that compile the same file, the later one's classes stay."""
        return next((each for each in reversed(self.source_sets) if each.accepts(path)), None)
