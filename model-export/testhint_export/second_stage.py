"""Trains the second stage of flags to tell planted slips from the LSTM-AM's false alarms on unseen code."""

import random
from collections.abc import Iterator, Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from testhint.flags.elsewhere import Elsewhere
from testhint.flags.habits import Habits
from testhint.flags.lstm import Batch, Lstm
from testhint.flags.scoring import SECOND_STAGE, sites_by_member
from testhint.flags.traits import repair_worth_a_look, traits
from testhint.index.members import Members
from testhint.index.source import Source
from testhint.problem import Problem
from testhint.runtime.folders import CONFIG, FlagsConfig, write_part
from testhint_export.calibration import calibrate, lines_of_code
from testhint_export.slips import slip_rates

_SHARE_PLANTED = 0.3
_HIDDEN = 128
_EPOCHS = 30
_ROWS_IN_BATCH = 256
_WEIGHT_OF_A_SLIP = 0.1
"""False alarms weigh more, since only the strongest doubts are ever shown."""


class Doubt(NamedTuple):
    traits: NDArray[np.float32]
    is_slip: bool
    line: tuple[str, int]


class Sample(NamedTuple):
    """Of one project."""

    doubts: list[Doubt]
    lines: int


class SecondStage(nn.Module):
    """The mean of several networks, each of which learned without one of the projects."""

    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        self.networks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, _HIDDEN), nn.GELU(), nn.Dropout(0.2), nn.Linear(_HIDDEN, 1))
            for _ in range(count)
        )

    def forward(self, rows: Tensor) -> Tensor:
        return torch.stack([_logits(network, rows) for network in self.networks]).mean(0)


def _logits(network: nn.Module, rows: Tensor) -> Tensor:
    correction: Tensor = network(rows)[:, 0]
    return 4 * rows[:, 0] + correction


def sample_doubts(lstm: Lstm, project: Members, sources: Iterator[Source]) -> Sample:
    doubts, lines, chance = list[Doubt](), 0, random.Random(0)
    for source in sources:
        lines += lines_of_code(source)
        habits, elsewhere = Habits(source), Elsewhere(project.classes.index, source.path)
        for group in sites_by_member(project, source, None):
            for batch in lstm.batches(habits, group):
                doubts += _doubts_in(lstm, batch, elsewhere, chance)
    return Sample(doubts, lines)


def _doubts_in(lstm: Lstm, batch: Batch, elsewhere: Elsewhere, chance: random.Random) -> Iterator[Doubt]:
    planted = []
    for place in batch.places:
        rates = [_SHARE_PLANTED * rate for rate in slip_rates(place)]
        planted += chance.choices(range(len(rates) + 1), [1 - sum(rates), *rates])
    for place, wrong, as_released, as_planted in zip(
        batch.places, planted, lstm.odds(batch), lstm.odds(batch, planted), strict=True
    ):
        line = place.scope.source.path, place.scope.source.line_of(place.site.start)
        if repair := repair_worth_a_look(place, as_released):
            yield Doubt(traits(place, elsewhere, as_released, repair), False, line)
        # Even with the wrong repair, a flag on a slip is worth having.
        if wrong and (repair := repair_worth_a_look(place, as_planted, wrong)) is not None:
            yield Doubt(traits(place, elsewhere, as_planted, repair, wrong), True, line)


def train_second_stage(samples: Sequence[Sample]) -> SecondStage:
    torch.manual_seed(0)
    model = SecondStage(len(samples[0].doubts[0].traits), len(samples))
    for network, left_out in zip(model.networks, samples, strict=True):
        others = [doubt for each in samples if each is not left_out for doubt in each.doubts]
        _fit(network, others or left_out.doubts)
    return model.eval()


def _fit(network: nn.Module, doubts: Sequence[Doubt]) -> None:
    rows, labels = _rows(doubts), torch.tensor([float(each.is_slip) for each in doubts])
    loss = nn.BCEWithLogitsLoss(pos_weight=torch.tensor(_WEIGHT_OF_A_SLIP))
    steps = [part for _ in range(_EPOCHS) for part in torch.split(torch.randperm(len(rows)), _ROWS_IN_BATCH)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=len(steps))
    for part in steps:
        optimizer.zero_grad()
        loss(_logits(network, rows[part]), labels[part]).backward()
        optimizer.step()
        schedule.step()


def unseen_noise(model: SecondStage, samples: Sequence[Sample]) -> Iterator[float]:
    """The strongest doubt on each line of released code, from the network that never saw its project."""
    for network, sample in zip(model.networks, samples, strict=True):
        strongest: dict[tuple[str, int], float] = {}
        for doubt, score in zip(sample.doubts, _logits(network, _rows(sample.doubts)).tolist(), strict=True):
            if not doubt.is_slip:
                strongest[doubt.line] = max(score, strongest.get(doubt.line, -inf))
        yield from strongest.values()


def write_second_stage(samples: Sequence[Sample], folder: Path) -> None:
    if not all(each.doubts for each in samples):
        raise Problem("the LSTM-AM doubts nothing in one of the projects", "Train it for longer")
    model, rows = train_second_stage(samples), (_rows(samples[0].doubts[:1]),)
    torch.onnx.export(model, rows, folder / SECOND_STAGE, input_names=["traits"], dynamo=False)
    thresholds = calibrate(list(unseen_noise(model, samples)), sum(each.lines for each in samples))
    write_part(folder, CONFIG, FlagsConfig(thresholds))


def _rows(doubts: Sequence[Doubt]) -> Tensor:
    return torch.from_numpy(np.stack([each.traits for each in doubts]))
