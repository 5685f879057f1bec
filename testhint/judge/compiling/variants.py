"""Compiles versions of one test method, many at a time, into classes that each hold one of them."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise

from testhint.judge.compiling.batches import Candidate, Host
from testhint.judge.compiling.builder import Build, Unencodable, beyond, encode
from testhint.judge.compiling.classfile import renamed
from testhint.judge.compiling.compiler import Compilation, Compiler
from testhint.judge.compiling.units import mark_of, stem
from testhint.judge.copy import Copy, Layer
from testhint.judge.maven.model import SourceSet, below
from testhint.judge.trials import Diagnostic


@dataclass(frozen=True)
class Place:
    """Where a candidate stands in the file that it shares with others."""

    home: int
    """The line where it would start by itself."""
    lines: range
    end_of_all: int

    def line_alone(self, line: int) -> int:
        if line >= self.end_of_all:
            return line - self.end_of_all + self.home + len(self.lines)
        return line - self.lines.start + self.home if line in self.lines else line


@dataclass(frozen=True)
class CompiledVariant:
    candidate: Candidate
    place: Place
    errors: Sequence[Diagnostic] = ()
    layer: Layer = field(default_factory=dict)


class VariantCompiler:
    def __init__(
        self, copy: Copy, compiler: Compiler, source_set: SourceSet, build: Build, path: str, host: Host
    ) -> None:
        self._copy, self._compiler, self._set, self._path, self._host = copy, compiler, source_set, path, host
        self._build = build
        unit = build.compiled[source_set.name].units.get(path)
        # Its old classes go, but not those that a processor made from it.
        old = [each for each in (unit.files if unit else ()) if each.endswith(".class")]
        is_processed = unit and len(old) < len(unit.files)
        self._base = dict(build.layer) | dict.fromkeys([] if is_processed else old)

    def compile(self, batch: Sequence[Candidate]) -> Iterator[CompiledVariant]:
        while batch:
            places = self._places(batch)
            compilation = self._compile(batch)
            if not compilation.errors:
                yield from self._successes(batch, places, compilation)
                return
            own = [
                self._within(place, each, compilation.errors)
                for each, place in zip(batch, places, strict=True)
            ]
            if len(batch) == 1:
                yield CompiledVariant(batch[0], places[0], compilation.errors)
                return
            if not any(own):
                yield from self._one_by_one(batch)
                return
            yield from (CompiledVariant(*each) for each in zip(batch, places, own, strict=True) if each[2])
            batch = [each for each, errors in zip(batch, own, strict=True) if not errors]

    def _one_by_one(self, batch: Sequence[Candidate]) -> Iterator[CompiledVariant]:
        """The fault is outside them all: in the file, or in their being renamed."""
        [first] = self.compile(batch[:1])
        yield first
        is_in_file = any(error.line < first.place.home for error in first.errors)
        for each in batch[1:]:
            yield from [replace(first, candidate=each)] if is_in_file else self.compile([each])

    def _compile(self, batch: Sequence[Candidate]) -> Compilation:
        declarations = [_aliased(each) if len(batch) > 1 else each.variant.declaration for each in batch]
        text = self._host.assemble(declarations, batch[0].variant.imports, batch[0].name)
        return self._compile_text(text, strict=not all(map(_is_probe, batch)))

    def _compile_text(self, text: str, *, strict: bool) -> Compilation:
        try:
            self._copy.show(self._base | {self._path: encode(self._path, text, self._set)})
        except Unencodable as error:
            return Compilation([error.diagnostic], [], {})
        return self._compiler.compile(
            self._set, [self._path], strict=strict, process=False, reuse=self._reuse()
        )

    def _reuse(self) -> str:
        """javac may keep what it has read, unless another class refers to this file's, which it replaces."""
        known = self._build.reuse_tokens
        if self._path not in known:
            # The first time is safe. Most files are compiled only once, and need not pay for the search.
            known[self._path] = os.urandom(8).hex(), False
        elif not known[self._path][1]:
            known[self._path] = "" if self._is_used_by_others() else known[self._path][0], True
        return known[self._path][0]

    def _is_used_by_others(self) -> bool:
        units = self._build.compiled[self._set.name].units
        own = units[self._path].files if self._path in units else {}
        names = [below(path, self._set.output).removesuffix(".class") for path in own] or [stem(self._path)]
        use = re.compile(os.fsencode("|".join(rf"{re.escape(name)}\b" for name in names)))
        marks = {mark_of(name.partition("$")[0]) for name in names}
        suspects = (unit for unit in units.values() if any(unit.names & mark for mark in marks))
        others = (self._copy.read(path) for unit in suspects for path in unit.files if path not in own)
        return any(map(use.search, others))

    def _places(self, batch: Sequence[Candidate]) -> list[Place]:
        home = self._host.first_line
        starts = list(accumulate((each.variant.declaration.count("\n") + 1 for each in batch), initial=home))
        return [Place(home, range(*lines), starts[-1]) for lines in pairwise(starts)]

    def _within(self, place: Place, candidate: Candidate, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        return [
            replace(
                each,
                line=place.line_alone(each.line),
                message=each.message.replace(candidate.alias, f"{candidate.name}"),
            )
            for each in diagnostics
            if each.path == self._path and each.line in place.lines
        ]

    def _successes(
        self, batch: Sequence[Candidate], places: list[Place], compilation: Compilation
    ) -> Iterator[CompiledVariant]:
        layer = self._copy.layer
        for each, place in zip(batch, places, strict=True):
            objections = [] if _is_probe(each) else self._within(place, each, compilation.objections)
            if objections and (added := beyond(self._old_objections, objections)):
                yield CompiledVariant(each, place, added)
                continue
            # Under its own name again, which frameworks use to find its arguments and its files.
            classes = {
                path: renamed(layer[path] or b"", each.alias, each.name or "") for path in compilation.written
            }
            yield CompiledVariant(each, place, (), dict(layer) | classes)

    @cached_property
    def _old_objections(self) -> Counter[str]:
        host = self._host
        original = host.text[slice(*host.span)]
        lines = range(host.first_line, host.first_line + original.count("\n") + 1)
        objections = self._compile_text(host.assemble([original], (), None), strict=True).objections
        return Counter(each.message for each in objections if each.line in lines)


def _is_probe(candidate: Candidate) -> bool:
    """It is never shown, so it may have warnings."""
    return "testhint.Probe" in candidate.variant.declaration


def _aliased(candidate: Candidate) -> str:
    declaration, end = candidate.variant.declaration, candidate.name_end
    return declaration[: end - len(candidate.name or "")] + candidate.alias + declaration[end:]
