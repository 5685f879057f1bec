"""Runs a decoder-only model as optimum exports it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from testhint.runtime.beam import Choices, Floats, Ids, likeliest
from testhint.runtime.sessions import Runtime


class Causal:
    def __init__(self, runtime: Runtime, folder: Path) -> None:
        self.session = runtime.open(folder / "model.onnx")
        self.shapes = {each.name: each.shape for each in self.session.get_inputs()}
        self.caches = [
            each.name.replace("present", "past_key_values") for each in self.session.get_outputs()[1:]
        ]


class CausalDecoding:
    def __init__(self, model: Causal, prompt: Sequence[int]) -> None:
        self._model = model
        self._prompt = np.array([prompt], np.int64)

    def start(self, count: int, banned: Sequence[int]) -> Choices:
        self._length, self._banned = 0, banned
        shapes = [self._model.shapes[name] for name in self._model.caches]
        empty = [np.zeros((1, heads, 0, size), np.float32) for _, heads, _, size in shapes]
        return likeliest(self._run(self._prompt, empty), count, banned)

    def step(self, parents: Ids, tokens: Ids, count: int) -> Choices:
        logits = self._run(tokens.T, [cache[parents[0]] for cache in self._caches])
        return likeliest(logits, count, self._banned)

    def _run(self, ids: Ids, caches: list[Floats]) -> Floats:
        start, self._length = self._length, self._length + ids.shape[1]
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones((len(ids), self._length), np.int64),
            "position_ids": np.tile(np.arange(start, self._length, dtype=np.int64), (len(ids), 1)),
            **dict(zip(self._model.caches, caches, strict=True)),
        }
        outputs: list[Floats] = self._model.session.run(
            None, {name: inputs[name] for name in self._model.shapes}
        )
        self._caches = outputs[1:]
        return outputs[0][:, -1]
