"""One training loop for every model: limited in time, and resumed from its checkpoint."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

Example = TypeVar("Example")
_SECONDS_BETWEEN_CHECKPOINTS = 120
_WARM_UP_SHARE = 0.02
_STEADY_SHARE = 0.5
_BUCKET = 2048


@dataclass(frozen=True)
class Plan:
    minutes: float
    checkpoint: Path
    device: str


def batches(
    examples: Sequence[Example], length: Callable[[Example], int], tokens: int
) -> Iterator[list[Example]]:
    """Endless batches of about that many tokens, each of examples with like lengths."""
    while True:
        shuffled = random.sample(examples, len(examples))
        for start in range(0, len(shuffled), _BUCKET):
            groups: list[list[Example]] = [[]]
            for example in sorted(shuffled[start : start + _BUCKET], key=length):
                if length(example) * len(groups[-1]) >= tokens:
                    groups.append([])
                groups[-1].append(example)
            yield from random.sample(groups, len(groups))


def train(
    model: nn.Module, losses: Iterator[Tensor], optimizers: Sequence[torch.optim.Optimizer], plan: Plan
) -> None:
    """The learning rate follows the clock, so that any time limit ends in a settled model."""
    model.to(plan.device).train()
    torch.set_flush_denormal(True)
    peaks = [(group, group["lr"]) for optimizer in optimizers for group in optimizer.param_groups]
    done = _resume(model, optimizers, plan)
    start, saved, recent = time.monotonic() - done, time.monotonic(), list[float]()
    while (share := (time.monotonic() - start) / (plan.minutes * 60)) < 1 or not (recent or done):
        for group, peak in peaks:
            group["lr"] = peak * max(0.01, min(share / _WARM_UP_SHARE, 1, (1 - share) / (1 - _STEADY_SHARE)))
        with torch.autocast(plan.device, torch.bfloat16, enabled=_has_bfloat16(plan.device)):
            loss = next(losses)
        model.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        if math.isfinite(nn.utils.clip_grad_norm_(model.parameters(), 1.0)):
            for optimizer in optimizers:
                optimizer.step()
        recent.append(loss.item())
        if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
            print(
                f"{share:.0%} done, {len(recent)} more steps, loss {sum(recent) / len(recent):.4f}",
                flush=True,
            )
            done, saved, recent = time.monotonic() - start, time.monotonic(), []
            _save(model, optimizers, done, plan.checkpoint)
    _save(model, optimizers, time.monotonic() - start, plan.checkpoint)
    model.cpu().eval()


def _has_bfloat16(device: str) -> bool:
    """On a processor without it, PyTorch's LSTM fails and its other layers crawl."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    return bool(has_onednn and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def _resume(model: nn.Module, optimizers: Sequence[torch.optim.Optimizer], plan: Plan) -> float:
    if not plan.checkpoint.exists():
        return 0.0
    state = torch.load(plan.checkpoint, map_location=plan.device)
    model.load_state_dict(state["weights"])
    for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(saved)
    return float(state["seconds"])


def _save(model: nn.Module, optimizers: Sequence[torch.optim.Optimizer], seconds: float, file: Path) -> None:
    states = [optimizer.state_dict() for optimizer in optimizers]
    partial = file.with_suffix(".partial")
    torch.save({"weights": model.state_dict(), "optimizers": states, "seconds": seconds}, partial)
    partial.replace(file)


def load_weights(model: nn.Module, checkpoint: Path) -> None:
    model.load_state_dict(torch.load(checkpoint, map_location="cpu")["weights"])
    model.eval()
