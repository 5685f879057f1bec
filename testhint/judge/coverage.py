"""Puts JaCoCo's probes in the tree's classes, and turns the probes that were hit into lines and branches."""

import posixpath
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec
from msgspec import Struct

from testhint.judge.compiling.builder import Build
from testhint.judge.compiling.classfile import read_class
from testhint.judge.compiling.compiler import Compiler, NotCompiled
from testhint.judge.compiling.units import Unit
from testhint.judge.copy import Copy, Layer
from testhint.judge.maven.model import Module
from testhint.judge.trials import Coverage, LineRun, Outcome
from testhint.judge.worker.jdk import Jdk

Probes = Collection[tuple[str, int]]

_NO_JACOCO = (
    "Maven could not fetch JaCoCo's library (org.jacoco:org.jacoco.core). "
    "Delete testhint's cache, and run again when Maven can download."
)


class NotMeasured(Exception):
    """The message says why."""


class _Method(Struct, frozen=True):
    content: str
    """A class with this method alone, in Base64."""
    first: int
    count: int


@dataclass(frozen=True)
class _Class:
    source: str
    file: str
    jdk: Jdk
    instrumented: bytes
    methods: Sequence[_Method]


@dataclass(frozen=True)
class _Passage:
    """One method with some of its probes hit. Most tests take the same few ways through a method."""

    source: str
    jdk: Jdk
    content: str
    hits: str


class Meter:
    def __init__(self, copy: Copy, compiler: Compiler, tree: Build, modules: Iterable[Module]) -> None:
        self._copy, self._compiler, self._tree, self._modules = copy, compiler, tree, list(modules)
        self._classes: dict[str, _Class] = {}
        self._obstacles: dict[str, str] = {}
        self._lines: dict[_Passage, list[tuple[int, bool, int, int]]] = {}

    def instrumented(self, paths: Collection[str], build: Build) -> Layer:
        """The classes of those files that can be measured, and that this build has not changed."""
        self._prepare(paths)
        return {
            each.file: each.instrumented
            for each in self._classes.values()
            if each.source in paths and self._is_unchanged(each.file, build)
        }

    def with_lines(self, outcome: Outcome) -> Outcome:
        """Adds the lines to each result's probes."""
        passages = [self._passages(result.coverage.probes) for result in outcome.results]
        try:
            self._analyse(each for own in passages for each in own)
        except NotCompiled as why:
            return replace(outcome, reason=outcome.reason or str(why))
        results = (
            replace(result, coverage=Coverage(self._lines_of(own), result.coverage.probes))
            for result, own in zip(outcome.results, passages, strict=True)
        )
        return replace(outcome, results=tuple(results))

    def lines_run(self, paths: Collection[str], probes: Probes) -> dict[tuple[str, int], LineRun]:
        if reason := self._prepare(paths):
            raise NotMeasured(reason)
        passages = self._passages(probes, all_of=paths)
        self._analyse(passages)
        lines: dict[tuple[str, int], LineRun] = defaultdict(lambda: LineRun(False, 0, 0))
        for passage in passages:
            for number, ran, taken, branches in self._lines[passage]:
                # A lambda shares its line with the method around it.
                other = lines[passage.source, number]
                lines[passage.source, number] = LineRun(
                    ran or other.ran, taken + other.branches_taken, branches + other.branches
                )
        return dict(sorted(lines.items()))

    def _is_unchanged(self, file: str, build: Build) -> bool:
        return file not in build.layer or build.layer[file] == self._copy.content(self._copy.tree_blob(file))

    def _prepare(self, paths: Collection[str]) -> str:
        """Why one of them cannot be measured."""
        for path in paths:
            if path not in self._obstacles:
                self._obstacles[path] = self._instrument(path)
        return next(filter(None, map(self._obstacles.get, paths)), "")

    def _instrument(self, path: str) -> str:
        """Why it cannot be done."""
        owner = next(filter(None, (module.owner(path) for module in self._modules)), None)
        if not owner or self._tree.errors_of(owner, path):
            return f"{path} is not compiled. See whether `mvn compile` works."
        if any(path in module.rewritten for module in self._modules):
            return f"the build rewrites the classes of {path} after compiling. Measure it with Maven."
        if not self._compiler.coverage_tools[owner.jdk]:
            return _NO_JACOCO
        unit = self._tree.compiled[owner.name].units.get(path)
        return self._instrument_unit(path, owner.jdk, unit) if unit else ""

    def _instrument_unit(self, path: str, jdk: Jdk, unit: Unit) -> str:
        own = {}
        for file, blob in unit.files.items():
            parsed = read_class(content := self._copy.content(blob))
            if parsed and not parsed.source_file:
                return "the build compiles without debugging information. Remove `-g:none` from its options."
            # What a processor made from the source has the lines of another file.
            if parsed and parsed.source_file == posixpath.basename(path):
                own[f"{parsed.name}@{unit.blob[:12]}"] = file, content
        questions = [f"{name} {b64encode(content).decode()}" for name, (_file, content) in own.items()]
        answers = self._compiler.ask_tool(jdk, "Instrumenter", questions)
        if error := next((each["error"] for each in answers if "error" in each), None):
            return f"JaCoCo cannot read the classes of {path} ({error}). A newer testhint may."
        for (name, (file, _content)), answer in zip(own.items(), answers, strict=True):
            methods = msgspec.convert(answer["value"]["methods"], list[_Method])
            self._classes[name] = _Class(path, file, jdk, b64decode(answer["value"]["content"]), methods)
        return ""

    def _passages(self, probes: Probes, all_of: Collection[str] | None = None) -> list[_Passage]:
        """The methods that were entered, or every method of these files."""
        hit = defaultdict(set)
        for name, number in probes:
            hit[name].add(number)
        passages = []
        for name, each in self._classes.items():
            if name in hit if all_of is None else each.source in all_of:
                flags = ["0"] * sum(method.count for method in each.methods)
                for number in hit[name].intersection(range(len(flags))):
                    flags[number] = "1"
                for method in each.methods:
                    hits = "".join(flags[method.first : method.first + method.count])
                    if "1" in hits or (hits and all_of):
                        passages.append(_Passage(each.source, each.jdk, method.content, hits))
        return passages

    def _analyse(self, passages: Iterable[_Passage]) -> None:
        by_jdk = defaultdict(list)
        for each in set(passages).difference(self._lines):
            by_jdk[each.jdk].append(each)
        for jdk, new in by_jdk.items():
            answers = self._compiler.ask_tool(jdk, "LineCounter", [f"{e.content} {e.hits}" for e in new])
            self._lines |= {each: answer.get("value", []) for each, answer in zip(new, answers, strict=True)}

    def _lines_of(self, passages: Iterable[_Passage]) -> frozenset[tuple[str, int]]:
        return frozenset(
            (each.source, number) for each in passages for number, ran, *_ in self._lines[each] if ran
        )
