"""Learns one ranking over the statements of all sources."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from testhint.index.members import Members
from testhint.index.tokens import mask_strings
from testhint.runtime.sessions import Runtime
from testhint.suggest.assertions import skeleton
from testhint.suggest.proposer import Proposer
from testhint.suggest.shelves import Sight
from testhint_export.gaps import spread_cases

_HIDDEN = 96
_GAPS_IN_BATCH = 32
_EPOCHS = 9
_SIGHTS: dict[Sight, float] = {"earlier": 0.47, "all": 0.08, "none": 0.45}


class Contest(NamedTuple):
    traits: NDArray[np.float32]
    wins: NDArray[np.bool_]
    """For each candidate: whether the author wrote it, and whether they did but for the expected value."""


class Ranker(nn.Module):
    def __init__(self, traits: int) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.Linear(traits, _HIDDEN), nn.GELU(), nn.Dropout(0.2))
        self.score = nn.Sequential(nn.Linear(_HIDDEN, _HIDDEN // 2), nn.GELU(), nn.Linear(_HIDDEN // 2, 2))
        self.direct = nn.Linear(traits, 2)

    def forward(self, traits: Tensor) -> Tensor:
        logits: Tensor = self.score(self.read(traits)) + self.direct(traits) - 4
        return logits


def contests(project: Members, folder: Path, count: int) -> Iterator[Contest]:
    proposer, chance = Proposer(project, Runtime("cpu"), folder), random.Random(1)
    for case in spread_cases(project, count, seed=1):
        pool = proposer.open_pool(case.draft, chance.choices(list(_SIGHTS), list(_SIGHTS.values()))[0])
        traits, wanted = proposer.fill(pool), case.rest[0]
        exact, loose = mask_strings(wanted), mask_strings(skeleton(wanted))
        if pool.candidates:
            yield Contest(
                traits,
                np.array(
                    [
                        (mask_strings(each.statement) == exact, each.skeleton == loose)
                        for each in pool.candidates
                    ]
                ),
            )


def train_ranker(examples: Sequence[Contest]) -> Ranker:
    torch.manual_seed(0)
    model, chance = Ranker(examples[0].traits.shape[1]), random.Random(0)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    starts = range(0, len(examples), _GAPS_IN_BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=_EPOCHS * len(starts))
    for _ in range(_EPOCHS):
        shuffled = chance.sample(examples, len(examples))
        for start in starts:
            optimizer.zero_grad()
            _loss(model, shuffled[start : start + _GAPS_IN_BATCH]).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()
    return model.eval()


def export_ranker(model: Ranker, folder: Path) -> None:
    names = {"input_names": ["traits"], "output_names": ["logits"]}
    sample = (torch.zeros(2, model.direct.in_features),)
    axes = {"traits": {0: "candidates"}, "logits": {0: "candidates"}}
    torch.onnx.export(model, sample, folder / "ranker.onnx", dynamic_axes=axes, dynamo=False, **names)  # type: ignore[arg-type]


def _loss(model: Ranker, examples: Sequence[Contest]) -> Tensor:
    logits = model(torch.from_numpy(np.concatenate([each.traits for each in examples])))
    table = pad_sequence(
        list(logits.split([len(each.traits) for each in examples])), batch_first=True, padding_value=-1e4
    )
    wins = pad_sequence([torch.from_numpy(each.wins) for each in examples], batch_first=True)
    # One more entrant, with logit 0, wins when no candidate does.
    table = nn.functional.pad(table, (0, 0, 0, 1)).log_softmax(1)
    wins = torch.cat([wins, ~wins.any(1, keepdim=True)], 1)
    return -table.masked_fill(~wins, -1e4).logsumexp(1).mean()
