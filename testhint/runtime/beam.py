"""Beam search, with the results of transformers' `generate` at length penalty 1 and no early stopping."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float32]


class Choices(NamedTuple):
    """The likeliest next tokens, by prompt and beam, with their log-probabilities."""

    scores: Floats
    ids: Ids


class Decoding(Protocol):
    """A model that has read its prompts. It gives `count` choices for each beam, none of them banned."""

    def start(self, count: int, banned: Sequence[int]) -> Choices:
        """For one empty beam a prompt."""

    def step(self, parents: Ids, tokens: Ids, count: int) -> Choices:
        """Extends the given earlier beams of each prompt by a token each."""


@dataclass(frozen=True)
class Search:
    end_ids: Sequence[int]
    beams: int = 10
    most_tokens: int = 64
    banned: Sequence[int] = ()
    repetition_penalty: float = 1.0
    """At least 1."""
    history: Sequence[int] = ()
    """Ids that count as output already, such as the decoder's start."""
    is_out_of_time: Callable[[], bool] = bool

    @property
    def finalists(self) -> int:
        """How many extensions a step looks at, so that enough go on when some end."""
        return self.beams * min(4, 1 + len(self.end_ids))

    def choices_after(self, length: int) -> int:
        """For each beam. Only a token that it already holds can lose its place to the penalty."""
        enough = min(self.finalists, self.beams + len(self.end_ids))
        return enough + (len(self.history) + length) * (self.repetition_penalty != 1)


class Hypothesis(NamedTuple):
    ids: list[int]
    score: float
    """The log-probability per token."""


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return result


def beam_search(decoding: Decoding, search: Search) -> list[Hypothesis]:
    """For a single prompt."""
    (found,) = beam_searches(decoding, search)
    return found


def beam_searches(decoding: Decoding, search: Search) -> list[list[Hypothesis]]:
    """Each prompt's results, the best first."""
    choices = decoding.start(search.choices_after(0), search.banned)
    prompts = [_Beams(search) for _ in choices.ids]
    for length in range(1, search.most_tokens + 1):
        for beams, scores, ids in zip(prompts, *choices, strict=True):
            if not beams.is_done:
                beams.extend(scores, ids, length)
        if all(beams.is_done for beams in prompts) or search.is_out_of_time():
            break
        parents, tokens = np.stack([beams.moves for beams in prompts], axis=1)
        choices = decoding.step(parents, tokens, search.choices_after(length))
    return [beams.finished for beams in prompts]


class _Beams:
    """One prompt's search."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._ends = frozenset(search.end_ids)
        self._sequences = np.array([search.history], np.int64)
        self._totals = np.zeros(1, np.float32)
        self.moves = np.zeros((2, search.beams), np.int64)
        """Each beam's parent and last token. Spare places keep old ones, whose results are not read."""
        self.finished: list[Hypothesis] = []
        self.is_done = False

    def extend(self, scores: Floats, ids: Ids, length: int) -> None:
        search, alive = self._search, len(self._totals)
        totals = (self._penalised(scores[:alive], ids[:alive]) + self._totals[:, None]).ravel()
        best = np.argsort(-totals, kind="stable")[: search.finalists]
        best = best[np.isfinite(totals[best])]
        parents, tokens, totals = best // ids.shape[1], ids.ravel()[best], totals[best]
        has_ended = np.array(
            [length == search.most_tokens or each in self._ends for each in tokens.tolist()], bool
        )
        sequences = np.column_stack([self._sequences[parents], tokens])
        self.finished += [
            Hypothesis(sequences[at, len(search.history) :].tolist(), float(totals[at]) / length)
            for at in np.flatnonzero(has_ended[: search.beams])
        ]
        self.finished = sorted(self.finished, key=lambda each: -each.score)[: search.beams]
        going = np.flatnonzero(~has_ended)[: search.beams]
        self._sequences, self._totals = sequences[going], totals[going]
        self.moves[:, : len(going)] = parents[going], tokens[going]
        self.is_done = not len(going) or (
            len(self.finished) == search.beams and self._totals[0] / length <= self.finished[-1].score
        )

    def _penalised(self, scores: Floats, ids: Ids) -> Floats:
        if self._search.repetition_penalty == 1:
            return scores
        is_repeated = (ids[:, :, None] == self._sequences[:, None]).any(axis=2)
        return np.where(is_repeated, scores * self._search.repetition_penalty, scores)


def likeliest(logits: Floats, count: int, banned: Sequence[int]) -> Choices:
    """For one prompt of a model whose graph does not choose."""
    scores = log_softmax(logits)
    scores[:, banned] = -np.inf
    ids = np.argpartition(scores, -min(count, scores.shape[1]))[:, -count:]
    return Choices(np.take_along_axis(scores, ids, 1)[None], ids[None])
