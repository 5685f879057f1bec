"""Finds the likeliest statements that the grammar can make."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log
from typing import TYPE_CHECKING

import numpy as np

from testhint.index.routines import Tokens
from testhint.index.tokens import mask_strings
from testhint.suggest.composer.clues import Clues, Lexicon
from testhint.suggest.composer.facts import Facts
from testhint.suggest.composer.grammar import Choice, Grammar
from testhint.suggest.composer.wording import BREAK, Wording
from testhint.suggest.draft import Draft
from testhint.suggest.shelves import Library
from testhint.suggest.style import Style

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

COMPOSER = "composer.onnx"
OPINIONS = 9
_BEAMS = 20
_MOST_CHOICES = 20
_MOST_STATEMENTS = 20
_MOST_WITH_ONE_STEM = 4
_TINY = 1e-4


class Composition:
    """For one gap."""

    def __init__(
        self, draft: Draft, style: Style, visible: Sequence[Tokens], library: Library, lexicon: Lexicon
    ) -> None:
        self.wording = Wording(draft, style, visible)
        facts = Facts(draft, self.wording, visible)
        self.grammar = Grammar(facts, library)
        self.clues = Clues(facts, self.grammar.values, lexicon)
        self._reached = defaultdict[Tokens, float](float)
        """The chance of each outline that the search came to, whole or not, with strings masked."""

    def search(self, network: "InferenceSession", least_chance: float) -> list[Tokens]:
        """The likeliest first."""
        finished, stems = Counter[Tokens](), Counter[Tokens]()
        for outline, chance in self._finished(network, least_chance):
            finished[outline] += chance  # type: ignore[assignment]
        varied = []
        for outline, _ in finished.most_common():
            stems[_stem(outline)] += 1
            if stems[_stem(outline)] <= _MOST_WITH_ONE_STEM:
                varied.append(outline)
        return list(map(self.wording.statement, varied[:_MOST_STATEMENTS]))

    def opinion(self, statement: Tokens) -> list[float]:
        """What the search says of a statement from any source, which it may have followed only in part."""
        outline = mask_strings(self.wording.outline(statement))
        whole, stem, form = (self._reached.get(each, 0) for each in (outline, _stem(outline), outline[:1]))
        known = next((end for end in range(len(outline), 0, -1) if outline[:end] in self._reached), 0)
        logs = (
            log(each + _TINY) / 5 + 1 for each in (whole, stem, form, self._reached.get(outline[:known], 0))
        )
        return [whole > 0, whole, stem, *logs, known / len(outline), min(len(outline) - known, 20) / 10]

    def _finished(self, network: "InferenceSession", least_chance: float) -> Iterator[tuple[Tokens, float]]:
        choices, chances = [self.grammar.first()], [1.0]
        for _ in range(_MOST_CHOICES):
            described = self.clues.of(choices)
            weights = np.exp(network.run(None, described._asdict())[0].astype(float))
            # The rest of each choice's chance is that the author wrote something which it does not offer.
            totals = 1 + np.bincount(described.choice_of, weights)
            reached = weights * (chances / totals)[described.choice_of]
            offered = [(choice, option) for choice in choices for option in choice.options]
            choices, chances = list[Choice](), []
            for at in np.argsort(-reached)[: 2 * _BEAMS]:
                if (chance := float(reached[at])) < least_chance or len(choices) == _BEAMS:
                    break
                choice, option = offered[at]
                following = choice.take(option)
                outline = following.outline if isinstance(following, Choice) else following
                if outline != choice.outline:
                    self._reached[mask_strings(outline)] += chance
                if not isinstance(following, Choice):
                    yield outline, chance
                elif following.options:
                    choices.append(following)
                    chances.append(chance)
            if not choices:
                return


def _stem(outline: Tokens) -> Tokens:
    """The form and the first part: what is called or checked, without its name or expected value."""
    return outline[: outline.index(BREAK) + 1]
