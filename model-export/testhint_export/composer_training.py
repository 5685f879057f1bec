"""Trains the network that weighs the composer's options."""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from testhint.suggest.composer.clues import TITLE_WORDS, Described
from testhint.suggest.composer.search import COMPOSER
from testhint_export.composer_data import Derivation

_WIDTH = 96
_EMBEDDING = 16
_STATEMENTS_IN_BATCH = 24
_EPOCHS = 4
_FORGOTTEN_WORDS = 0.1


class Chooser(nn.Module):
    def __init__(self, words: int, sample: Described) -> None:
        super().__init__()
        self.embed = nn.Embedding(words, _EMBEDDING)
        nn.init.normal_(self.embed.weight, std=0.1)
        sizes = [each.shape[1] for each in sample[:4]]
        self.read_option = nn.Linear(sizes[0] + sizes[1] * _EMBEDDING, _WIDTH)
        self.read_choice = nn.Sequential(
            nn.Linear(sizes[2] + (sizes[3] - TITLE_WORDS + 2) * _EMBEDDING, 2 * _WIDTH),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(2 * _WIDTH, 2 * _WIDTH),
        )
        self.mix = nn.Linear(_WIDTH, _WIDTH)

    def forward(
        self,
        option_clues: Tensor,
        option_ids: Tensor,
        choice_clues: Tensor,
        choice_ids: Tensor,
        choice_of: Tensor,
    ) -> Tensor:
        if self.training:
            choice_ids = choice_ids * (torch.rand(choice_ids.shape) > _FORGOTTEN_WORDS)
        words = self.embed(choice_ids)
        title, rest = words[:, :TITLE_WORDS].sum(1) / 2, words[:, TITLE_WORDS - 1 :].flatten(1)
        choices = self.read_choice(torch.cat([choice_clues, title, rest], 1))
        shift, query = (
            choices[:, :_WIDTH].index_select(0, choice_of),
            choices[:, _WIDTH:].index_select(0, choice_of),
        )
        options = self.read_option(torch.cat([option_clues, self.embed(option_ids).flatten(1)], 1))
        hidden = torch.relu(options + shift)
        logits: Tensor = ((hidden + torch.relu(self.mix(hidden))) * query).sum(1) / 4 - 1
        return logits


def train_chooser(examples: Sequence[Derivation], words: int) -> Chooser:
    torch.manual_seed(0)
    model, chance = Chooser(words, examples[0].described), random.Random(0)
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    starts = range(0, len(examples), _STATEMENTS_IN_BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 4e-3, total_steps=_EPOCHS * len(starts), pct_start=0.1
    )
    for _ in range(_EPOCHS):
        shuffled = chance.sample(examples, len(examples))
        for start in starts:
            optimizer.zero_grad()
            loss(model, shuffled[start : start + _STATEMENTS_IN_BATCH]).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimizer.step()
            schedule.step()
    return model.eval()


def export_chooser(model: Chooser, sample: Derivation, folder: Path) -> None:
    names = list(Described._fields)
    axes = {name: {0: "choices" if name in ("choice_clues", "choice_ids") else "options"} for name in names}
    torch.onnx.export(
        model,
        tuple(_inputs([sample])),
        folder / COMPOSER,
        input_names=names,
        output_names=["logits"],
        dynamic_axes=axes | {"logits": {0: "options"}},
        dynamo=False,
    )


def _inputs(examples: Sequence[Derivation]) -> list[Tensor]:
    starts = np.cumsum([0, *(len(each.described.choice_ids) for each in examples)])
    shifted = [
        each.described._replace(choice_of=each.described.choice_of + start)
        for each, start in zip(examples, starts, strict=False)
    ]
    clues, *others = (torch.from_numpy(np.concatenate(column)) for column in zip(*shifted, strict=True))
    return [clues.float(), *others]


def loss(model: Chooser, examples: Sequence[Derivation]) -> Tensor:
    inputs = _inputs(examples)
    weights, choice_of = model(*inputs).clamp(-30, 30).exp(), inputs[-1]
    is_right = torch.from_numpy(np.concatenate([each.is_right for each in examples]))
    nothing = torch.zeros(len(inputs[2]))
    right = nothing.index_add(0, choice_of, weights * is_right)
    # One more option, with weight 1, is right when no other is.
    totals: Tensor = 1 + nothing.index_add(0, choice_of, weights)
    return (totals.log() - (right + (right == 0)).log()).sum() / len(examples)
