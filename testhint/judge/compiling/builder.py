"""Compiles the tree, and versions of it with some files replaced, across source sets and modules."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from testhint.judge.compiling.compiler import Compiler, diagnostic_after
from testhint.judge.compiling.increment import Increment
from testhint.judge.compiling.units import Change, Compiled
from testhint.judge.copy import Copy, Layer
from testhint.judge.maven.model import Module, SourceSet
from testhint.judge.state import State
from testhint.judge.trials import Diagnostic

_OVERLAYS_KEPT = 64


@dataclass
class Build:
    """One version of the project, compiled."""

    layer: Layer = field(default_factory=dict)
    compiled: dict[str, Compiled] = field(default_factory=dict)
    """By name, the source sets that have classes."""
    fatal: dict[str, list[Diagnostic]] = field(default_factory=dict)
    """By name, those that have none, with the errors in them or upstream."""
    refused: list[Diagnostic] = field(default_factory=list)
    """What is wrong with the replaced files."""
    needs_maven: set[str] = field(default_factory=set)
    """Recompiled sources whose classes the build would go on to rewrite."""
    changes: list[Change] = field(default_factory=list)
    """Empty if only the bodies of methods, and private members, differ from what was compiled before."""
    reuse_tokens: dict[str, tuple[str, bool]] = field(default_factory=dict)
    """For each file whose variants were compiled, the compiler's token and whether it was checked."""

    def errors_of(self, source_set: SourceSet, path: str) -> Sequence[Diagnostic]:
        if source_set.name in self.fatal:
            return self.fatal[source_set.name]
        unit = self.compiled[source_set.name].units.get(path)
        return unit.errors if unit else ()

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        units = (unit for each in self.compiled.values() for unit in each.units.values())
        errors = [error for unit in units if not unit.is_victim for error in unit.errors]
        return tuple(
            dict.fromkeys([*self.refused, *(e for each in self.fatal.values() for e in each), *errors])
        )


class Unencodable(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


class Builder:
    def __init__(
        self,
        copy: Copy,
        compiler: Compiler,
        state: State,
        modules: Sequence[Module],
        behind: dict[str, set[str]],
    ) -> None:
        """`behind` holds, by source set, the sources that are not as they were last compiled."""
        self._copy, self._compiler, self._state, self._behind = copy, compiler, state, behind
        self._modules = modules
        self._sets = [each for module in modules for each in module.source_sets]
        self._downstream = {
            each.name: [other.name for other in state.downstream(each, str(copy.root / each.output))]
            for each in self._sets
        }
        self._rewritten = {source for module in modules for source in module.rewritten}
        self._old_objections: dict[str, Counter[str]] = {}
        self._recent_overlay = lru_cache(_OVERLAYS_KEPT)(self._build_overlay)

    def owner(self, path: str) -> SourceSet | None:
        return next(filter(None, (module.owner(path) for module in self._modules)), None)

    def build_tree(self) -> Build:
        """Each source set that compiles is kept, so that no later run has to compile it again."""
        build = Build()
        for source_set in self._sets:
            self._copy.show({})
            increment = self._advance(build, source_set, self._behind[source_set.name], (), strict=False)
            if increment and not build.needs_maven:
                self._copy.keep_layer()
                self._state.compiled[source_set.name] = increment.result
                self._behind[source_set.name] = set()
                for name in self._downstream[source_set.name]:
                    self._state.compiled[name].pending += increment.changes
        self._copy.show({})
        return build

    def build_overlay(self, sources: Mapping[str, str], needed: Collection[str], *, strict: bool) -> Build:
        """With `needed`, tests that neither those source sets nor the overlay depend on are left out."""
        return self._recent_overlay(tuple(sorted(sources.items())), frozenset(needed), strict)

    def _build_overlay(
        self, texts: Iterable[tuple[str, str]], needed: Collection[str], strict: bool
    ) -> Build:
        sources = dict(texts)
        owners = {path: owner for path in sources if (owner := self.owner(path))}
        try:
            self._copy.show({path: encode(path, sources[path], owner) for path, owner in owners.items()})
        except Unencodable as error:
            return Build(refused=[error.diagnostic])
        wanted = {owner.name for owner in owners.values()}.union(needed)
        build, objections = Build(), []
        upstream: dict[str, tuple[Change, ...]] = defaultdict(tuple)
        for source_set in self._sets:
            name = source_set.name
            if needed and source_set.is_test and wanted.isdisjoint([name, *self._downstream[name]]):
                continue
            replaced = {path for path, owner in owners.items() if owner is source_set}
            edited = self._behind[name] | {path for path in replaced if self._differs(source_set, path)}
            is_strict = strict and bool(replaced)
            if increment := self._advance(build, source_set, edited, upstream[name], strict=is_strict):
                objections += [each for each in increment.objections if each.path in replaced]
                for other in self._downstream[name]:
                    upstream[other] += increment.changes
            # Beside other main code, a test file that does not compile stops only the tests that need it.
            if not source_set.is_test or all(owner.is_test for owner in owners.values()):
                build.refused += [
                    error for path in sorted(replaced) for error in build.errors_of(source_set, path)
                ]
        build.layer = self._copy.layer
        build.refused += self._new_objections(objections, owners)
        return build

    def _differs(self, source_set: SourceSet, path: str) -> bool:
        unit = self._state.compiled[source_set.name].units.get(path)
        return not unit or unit.blob != self._copy.blob(path)

    def _advance(
        self,
        build: Build,
        source_set: SourceSet,
        edited: set[str],
        upstream: tuple[Change, ...],
        *,
        strict: bool,
    ) -> Increment | None:
        """None if the set, or one that it needs, does not compile."""
        if source_set.name in build.fatal:
            return None
        increment = Increment(self._copy, self._compiler, source_set, self._state.compiled[source_set.name])
        increment.run(edited, upstream, strict=strict)
        if increment.errors:
            build.fatal |= dict.fromkeys(
                [source_set.name, *self._downstream[source_set.name]], increment.errors
            )
            return None
        build.compiled[source_set.name] = increment.result
        build.changes += increment.changes
        build.needs_maven |= increment.recompiled & self._rewritten
        return increment

    def _new_objections(
        self, objections: list[Diagnostic], owners: Mapping[str, SourceSet]
    ) -> list[Diagnostic]:
        for path in {each.path for each in objections}.difference(self._old_objections):
            self._copy.show({})
            old = self._compiler.compile(owners[path], [path], strict=True) if self._copy.has(path) else None
            self._old_objections[path] = Counter(each.message for each in (old.objections if old else ()))
        return [
            new
            for path in owners
            for new in beyond(
                self._old_objections.get(path, Counter()), (o for o in objections if o.path == path)
            )
        ]


def beyond(known: Counter[str], objections: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The objections whose message is now more frequent than it was."""
    objections = list(objections)
    added = Counter(each.message for each in objections) - known
    return [each for each in objections if each.message in added]


def encode(path: str, text: str, source_set: SourceSet) -> bytes:
    try:
        return text.encode(source_set.encoding, "surrogateescape")
    except UnicodeEncodeError as error:
        message = f"unmappable character for encoding {source_set.encoding}"
        raise Unencodable(diagnostic_after(path, text[: error.start], message)) from None
