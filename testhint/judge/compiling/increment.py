"""Brings the classes of one source set up to date with the sources that the copy shows."""

from collections.abc import Collection
from functools import partial

from testhint.judge.compiling.compiler import Compilation, Compiler
from testhint.judge.compiling.dependents import changes_between, dependents
from testhint.judge.compiling.units import Change, Compiled, Unit, names_in, origin_of, stem
from testhint.judge.copy import Copy
from testhint.judge.maven.model import SourceSet, below
from testhint.judge.trials import Diagnostic


class Increment:
    """Its classes go into the copy's layer. `compiled` is not changed: `result` takes its place."""

    def __init__(self, copy: Copy, compiler: Compiler, source_set: SourceSet, compiled: Compiled) -> None:
        self._copy, self._compiler, self._set = copy, compiler, source_set
        self._pending = compiled.pending
        self._contents: dict[str, bytes] = {}
        self._removed: Collection[str] = ()
        self.result = Compiled(dict(compiled.units), dict(compiled.shared))
        self.changes: tuple[Change, ...] = ()
        self.recompiled: set[str] = set()
        self.objections: list[Diagnostic] = []
        self.errors: list[Diagnostic] = []
        """Those of main code, after which `result` is not to be used."""

    def run(self, edited: Collection[str], upstream: tuple[Change, ...], *, strict: bool) -> None:
        dirty = set(edited) | self._affected_by(self._pending + upstream)
        while dirty and not self.errors:
            changes = self._replace(dirty, strict)
            self.changes += changes
            dirty = self._affected_by(changes) - dirty

    def _affected_by(self, changes: tuple[Change, ...]) -> set[str]:
        units = self.result.units
        found, inherited = dependents(
            units, changes, self._copy.read, partial(self._compiler.text, self._set)
        )
        self.changes += inherited
        return found.union(source for source, unit in units.items() if changes and unit.errors)

    def _replace(self, dirty: set[str], strict: bool) -> tuple[Change, ...]:
        units = self.result.units
        old = {path: blob for each in dirty if each in units for path, blob in units.pop(each).files.items()}
        for path in old:
            self._copy.put(path, None)
        self._removed = old
        self.recompiled |= dirty
        self._compile_what_compiles({source for source in dirty if self._copy.has(source)}, strict)
        new = {path: blob for each in dirty if each in units for path, blob in units[each].files.items()}
        return () if self.errors else changes_between(old, new, self._content)

    def _compile_what_compiles(self, sources: set[str], strict: bool) -> None:
        """A test that does not compile is left out; main code compiles whole or not at all."""
        while sources:
            compilation = self._compiler.compile(self._set, sources, strict=strict)
            errors = compilation.errors or self._duplicates(compilation)
            if not errors:
                self.objections += compilation.objections
                self._record(sources, compilation)
                return
            kept = self.result.files()
            for path in compilation.written:
                self._copy.put(path, self._content(kept[path]) if path in kept else None)
            if not self._set.is_test:
                self.errors = errors
                return
            sources -= self._record_errors(sources, errors)

    def _duplicates(self, compilation: Compilation) -> list[Diagnostic]:
        """javac misses a class that is declared twice if it is given only one of the two files."""
        new = {path: source for path, source in compilation.written.items() if path not in self._removed}
        others = self.result.units.values() if new else ()
        return [
            Diagnostic(source, 1, 1, f"duplicate class: {stem(path)}")
            for path, source in new.items()
            if source and path.endswith(".class") and any(path in unit.files for unit in others)
        ]

    def _record_errors(self, sources: set[str], errors: list[Diagnostic]) -> set[str]:
        units = self.result.units
        missing = [stem(source) for source, unit in units.items() if unit.errors]
        broken = sources.intersection(error.path for error in errors) or set(sources)
        for source in broken:
            own = tuple(error for error in errors if error.path == source) or tuple(errors)
            is_victim = any(name in error.message.split() for name in missing for error in own)
            units[source] = Unit(self._copy.blob(source), {}, own, is_victim)
        return broken

    def _record(self, sources: set[str], compilation: Compilation) -> None:
        files: dict[str | None, dict[str, str]] = {None: self.result.shared} | {each: {} for each in sources}
        for path, source in compilation.written.items():
            if source not in sources:
                is_code = path.endswith((".class", ".java"))
                source = origin_of(source or below(path, self._set.output), sources) if is_code else None
            files[source][path] = blob = self._copy.blob(path)
            self._contents[blob] = self._copy.read(path)
        for source in sources:
            names = names_in(self._compiler.text(self._set, source), map(self._copy.read, files[source]))
            self.result.units[source] = Unit(self._copy.blob(source), files[source], names=names)

    def _content(self, blob: str) -> bytes:
        return self._contents.get(blob) or self._copy.content(blob)
