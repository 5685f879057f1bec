"""The composer's examples: the choices that lead to the statement which a test's author wrote."""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from testhint.index.members import Members
from testhint.index.routines import Tokens
from testhint.index.tokens import mask_strings
from testhint.suggest.composer.clues import Described, Lexicon
from testhint.suggest.composer.grammar import MORE, Choice, Next
from testhint.suggest.composer.options import ENDINGS, Option
from testhint.suggest.composer.search import Composition
from testhint.suggest.shelves import Library, Sight
from testhint.suggest.style import style_of
from testhint_export.gaps import spread_cases

_MOST_TOKENS = 50
_HIDDEN_SHARE = 0.75


class Derivation(NamedTuple):
    described: Described
    is_right: NDArray[np.bool_]
    """For each option. The last choice has no right one if the grammar cannot make the statement."""


class _Path(NamedTuple):
    reach: int
    steps: list[tuple[Choice, list[Option]]]


def derivations(project: Members, lexicon: Lexicon, count: int) -> Iterator[Derivation]:
    library, chance = Library(project.classes.index), random.Random(0)
    for case in spread_cases(project, count):
        if "->" in case.rest[0]:
            continue
        draft = case.draft
        sight: Sight = "none" if chance.random() < _HIDDEN_SHARE else "earlier"
        visible = library.visible(draft, sight)
        composition = Composition(draft, style_of(draft, visible), visible, library, lexicon)
        wanted = mask_strings(composition.wording.outline(case.rest[0]))[:_MOST_TOKENS]
        steps = _follow(composition.grammar.first(), wanted, {}).steps
        described = composition.clues.of([choice for choice, _ in steps])
        yield Derivation(
            described._replace(option_clues=described.option_clues.astype(np.float16)),
            np.array([option in right for choice, right in steps for option in choice.options]),
        )


def _follow(state: Next, wanted: Tokens, tried: dict[Tokens, int]) -> _Path:
    """The path that gets farthest. Overloads that get equally far are all right."""
    outline = mask_strings(state.outline if isinstance(state, Choice) else state)
    tried[outline] = tried.get(outline, 0) + 1
    if outline != wanted[: len(outline)] or tried[outline] > 30:
        return _Path(0, [])
    if not isinstance(state, Choice) or not state.options or outline == wanted:
        return _Path(len(outline), [])
    rest = wanted[len(outline) :]
    paths = {
        each: _follow(state.take(each), wanted, tried) for each in state.options if _leads(state, each, rest)
    }
    if not paths:
        return _Path(len(outline), [(state, [])])
    best = max(paths.values(), key=lambda path: path.reach)
    right = [option for option, path in paths.items() if path.reach == best.reach]
    return _Path(max(best.reach, len(outline)), [(state, right), *best.steps])


def _leads(choice: Choice, option: Option, rest: Tokens) -> bool:
    if choice.options is MORE:
        return (option.kind == "stop") == (rest[0] == ")")
    return rest[0] in ENDINGS if option.kind == "stop" else rest[: len(option.tokens)] == option.tokens
