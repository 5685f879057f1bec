"""The paper's LSTM-AM and its plain LSTM: models of the next token, kept only to compare with."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import exp, log
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from testhint.flags.fixes import Fix
from testhint.index.source import Source
from testhint.index.tokens import lex, lex_with_offsets, mask_strings
from testhint_export.training import Plan, batches, load_weights, train
from testhint_export.workshop import Workshop

_WORDS = 4000
_UNKNOWN = 0
_HIDDEN = 200
_MEMORY = 50
_WINDOW = 100
_TOKENS_IN_BATCH = 1600
_PADDING = -100


class NextToken(nn.Module):
    def __init__(self, size: int, *, attends: bool) -> None:
        super().__init__()
        self.attends = attends
        self.embedding = nn.Embedding(size, _HIDDEN)
        self.lstm = nn.LSTM(_HIDDEN, _HIDDEN, batch_first=True)
        self.dropout = nn.Dropout(0.3)
        self.memory, self.query = (nn.Linear(_HIDDEN, _HIDDEN, bias=False) for _ in range(2))
        self.attend = nn.Linear(_HIDDEN, 1, bias=False)
        self.mix = nn.Linear(2 * _HIDDEN, _HIDDEN, bias=False)
        self.output = nn.Linear(_HIDDEN, size)

    def forward(self, tokens: Tensor) -> Tensor:
        states = self.lstm(self.dropout(self.embedding(tokens)))[0]
        if self.attends:
            states = torch.tanh(self.mix(torch.cat([states, self._context(states)], -1)))
        logits: Tensor = self.output(self.dropout(states))
        return logits.float()

    def _context(self, states: Tensor) -> Tensor:
        """Of the states before each. Those before the first are zero."""
        length, past = states.shape[1], functional.pad(states, (0, 0, _MEMORY, 0))
        keys, query = self.memory(past), self.query(states)
        scores = [self.attend(torch.tanh(keys[:, at : at + length] + query)) for at in range(_MEMORY)]
        weights = torch.cat(scores, -1).softmax(-1)
        places = torch.arange(length).unsqueeze(-1) + torch.arange(_MEMORY)
        spread = weights.new_zeros(*states.shape[:2], length + _MEMORY)
        return spread.scatter(2, places.to(states.device).expand_as(weights), weights) @ past


def examples(sources: Iterable[Source]) -> tuple[list[str], list[list[int]]]:
    """A vocabulary of whole tokens with strings masked, and the files cut into windows."""
    files = [mask_strings(lex(source.text)) for source in sources]
    spread = Counter(token for tokens in files for token in dict.fromkeys(tokens))
    vocabulary = ["<unknown>", *(token for token, _ in spread.most_common(_WORDS - 1))]
    ids = {token: number for number, token in enumerate(vocabulary)}
    return vocabulary, [
        [ids.get(token, _UNKNOWN) for token in tokens[start : start + _WINDOW + 1]]
        for tokens in files
        for start in range(0, len(tokens) - 1, _WINDOW)
    ]


def train_baseline(name: str, size: int, windows: Sequence[list[int]], plan: Plan) -> None:
    model = NextToken(size, attends=name == "paper-lstm-am")

    def loss(group: Sequence[list[int]]) -> Tensor:
        ids = _padded(group).to(plan.device)
        return functional.cross_entropy(model(ids[:, :-1].clamp(min=0)).flatten(0, 1), ids[:, 1:].flatten())

    optimizer = torch.optim.Adam(model.parameters(), lr=0.002, fused=True)
    train(model, map(loss, batches(windows, len, _TOKENS_IN_BATCH)), [optimizer], plan)


def _padded(windows: Sequence[list[int]]) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(map(torch.tensor, windows)), True, _PADDING)


class Surprise(NamedTuple):
    """A token that is not the likeliest. Its fix is the likeliest, and the doubt is their log-ratio."""

    fix: Fix
    chance: float

    @property
    def is_candidate(self) -> bool:
        return self.chance < 0.1

    @property
    def is_true_error(self) -> bool:
        return self.is_candidate and self.chance * exp(self.fix.doubt) > 0.9


class Baseline:
    def __init__(self, workshop: Workshop, name: str) -> None:
        self._vocabulary = workshop.load_examples(name)[0]
        self._ids = {token: number for number, token in enumerate(self._vocabulary)}
        self._model = NextToken(len(self._vocabulary), attends=name == "paper-lstm-am")
        load_weights(self._model, workshop.trained(name))

    def surprises(self, source: Source, lines: Collection[int] | None) -> Iterator[Surprise]:
        tokens, offsets = lex_with_offsets(source.text)
        ids = [self._ids.get(token, _UNKNOWN) for token in mask_strings(tuple(tokens))]
        wanted = [at for at in range(1, len(ids)) if lines is None or source.line_of(offsets[at]) in lines]
        for first in range(0, len(wanted), _WINDOW * 4):
            places = wanted[first : first + _WINDOW * 4]
            start = max(0, places[0] - _WINDOW)
            with torch.inference_mode():
                logits = self._model(torch.tensor([ids[start : places[-1]]]))[0]
                chances = logits[[at - 1 - start for at in places]].softmax(-1).clamp(min=1e-30)
                written = chances[range(len(places)), [ids[at] for at in places]].tolist()
                # A word outside the vocabulary cannot be offered.
                best, words = (each.tolist() for each in chances[:, 1:].max(-1))
            for at, chance, most, word in zip(places, written, best, words, strict=True):
                if most > chance:
                    new, doubt = self._vocabulary[word + 1], log(most / chance)
                    yield Surprise(
                        Fix(source.path, offsets[at], tokens[at], new, "token", doubt=doubt), chance
                    )
