"""Gathers every source's statements for one gap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import exp

from testhint.index.routines import Tokens
from testhint.index.tokens import mask_strings
from testhint.suggest.adaptation import Depth, adapt
from testhint.suggest.assertions import skeleton
from testhint.suggest.draft import Draft
from testhint.suggest.imports import ImportFinder
from testhint.suggest.neighbours import Hit
from testhint.suggest.rendering import render
from testhint.suggest.strings import with_real_strings
from testhint.suggest.style import Style, style_of
from testhint.suggest.typed import Built, TypedProposer
from testhint.suggest.variations import variations
from testhint.suggest.vetting import Vetting, vet

_MOST_VARIED = 4


@dataclass(eq=False)
class Candidate:
    statement: Tokens
    hits: list[tuple[Hit, Depth]] = field(default_factory=list)
    """The best first."""
    built: list[Built] = field(default_factory=list)
    beam_rank: int | None = None
    guest_chance: float = 0.0
    """According to a model named with --model."""
    vetting: Vetting = field(default_factory=Vetting)
    chance: float = 0.0
    """That the author would write just this."""
    skeleton_chance: float = 0.0
    """That the author would write this, perhaps with another expected value."""

    @cached_property
    def skeleton(self) -> Tokens:
        return mask_strings(skeleton(self.statement))


class Pool:
    """Statements that differ only in their strings count as one."""

    def __init__(self, draft: Draft, hits: Sequence[Hit], visible: Sequence[Tokens]) -> None:
        """`visible` is the statements of the draft's file that may be seen."""
        self.draft = draft
        self.hits = hits
        self.visible = visible
        self.style: Style = style_of(draft, [*visible, *draft.routine.statements * 10])
        files = map(draft.members.classes.index.symbols, dict.fromkeys(hit.path for hit in hits))
        self.imports = ImportFinder(draft, files)
        self._candidates: dict[Tokens, Candidate | None] = {}

    @property
    def candidates(self) -> list[Candidate]:
        return [each for each in self._candidates.values() if each]

    def add_neighbours(self) -> None:
        for hit in self.hits:
            for depth, statement in reversed(adapt(self.draft, hit).items()):
                if candidate := self._add(statement):
                    candidate.hits.append((hit, depth))

    def add_built(self, built: Iterable[Built]) -> None:
        for each in built:
            if candidate := self._add(each.statement):
                candidate.built.append(each)

    def add_from_types(self) -> None:
        """After the neighbours, whose best statements it varies."""
        best = [each for each in self.candidates if each.hits][:_MOST_VARIED]
        weights = {each.statement: exp(each.hits[0][0].score - self.hits[0].score) for each in best}
        for statement, weight in (dict.fromkeys(self.draft.routine.statements[-1:], 0.3) | weights).items():
            self.add_built(variations(self.draft, statement, weight**0.5))
        self.add_built(TypedProposer(self.draft, self.style).propose())

    def add_composed(self, statements: Iterable[Tokens]) -> None:
        for statement in statements:
            self._add(statement)

    def add_generated(self, statements: Sequence[Tokens]) -> None:
        for rank, statement in reversed(list(enumerate(statements))):
            if candidate := self._add(statement):
                candidate.beam_rank = rank

    def add_from_guest(self, chances: Iterable[tuple[Tokens, float]]) -> None:
        for statement, chance in chances:
            if candidate := self._add(statement):
                candidate.guest_chance += chance

    def _add(self, statement: Tokens) -> Candidate | None:
        statement = self.style.conformed(statement)
        if (key := mask_strings(statement)) not in self._candidates:
            filled = with_real_strings(
                statement, self.draft.routine.statements, (hit.statement for hit in self.hits[:3])
            )
            vetting = vet(self.draft, self.imports, render(filled))
            is_wanted = vetting and not any(map(self.style.is_foreign, vetting.imports))
            self._candidates[key] = Candidate(filled, vetting=vetting) if vetting and is_wanted else None
        return self._candidates[key]
