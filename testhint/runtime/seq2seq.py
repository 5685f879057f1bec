"""Runs a T5-family model, on the CPU or a GPU, from the graphs that `testhint_export.t5_graphs` writes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from testhint.problem import UsageProblem
from testhint.runtime.beam import Choices, Floats, Ids
from testhint.runtime.folders import Precision, graph_file
from testhint.runtime.sessions import CUDA, Binding, Runtime

HIDDEN = -1e9
"""Added to an attention score, this hides the token."""
_SEQUENCES_AT_ONCE = 16
_PROMPTS_ON_GPU = 32
_CHOICES = ("best_scores", "best_ids")


class Seq2Seq:
    def __init__(self, runtime: Runtime, folder: Path) -> None:
        self.precision = _fastest(folder, runtime.uses_cuda(folder))
        self.encoder = runtime.open(graph_file(folder, "encoder", self.precision))
        self.decoder = runtime.open(graph_file(folder, "decoder", self.precision))
        self.batch_size = _PROMPTS_ON_GPU if self.decoder.get_providers()[0] == CUDA else 1
        """A CPU gains nothing from a batch, in which every prompt waits for the slowest."""
        shapes = {each.name: each.shape for each in self.decoder.get_inputs()}
        self.vocabulary_size: int = shapes["bans"][0]
        self.prompt_caches = [name for name in shapes if name.startswith("prompt_")]
        self.past_caches = [name for name in shapes if name.startswith("past_")]
        self.present_caches = [name.replace("past_", "present_") for name in self.past_caches]
        _, self.heads, _, self.head_size = shapes[self.past_caches[0]]


def _fastest(folder: Path, is_for_gpu: bool) -> Precision:
    order: list[Precision] = ["half", "float", "int8"] if is_for_gpu else ["int8", "float", "half"]
    for precision in order:
        if graph_file(folder, "decoder", precision).exists():
            return precision
    raise UsageProblem(f"{folder} holds no decoder", "Export the model again")


class Seq2SeqBatch:
    """Decodes several prompts at once.

    A prompt's beams share one cache, which stays on the device. It holds each token once, for as long as
    a beam descends from it, and each beam is shown only its own ancestors.
    """

    _distances: Ids
    """How far back each entry of the cache is from each beam's last token, or -1 if it is no ancestor."""

    def __init__(self, model: Seq2Seq, prompts: Sequence[Sequence[int]], start_id: int) -> None:
        self._model = model
        self._start_ids = np.full((len(prompts), 1), start_id, np.int64)
        places = np.arange(max(map(len, prompts)), dtype=np.int64)
        ids = np.array([[*prompt, *[0] * (len(places) - len(prompt))] for prompt in prompts], np.int64)
        is_padding = places >= np.array([len(prompt) for prompt in prompts])[:, None, None, None]
        padding = is_padding * np.float32(HIDDEN)
        encoder, self._decoder = Binding(model.encoder), Binding(model.decoder)
        encoder.set_arrays(ids=ids, padding=padding, distances=(places[:, None] - places)[None])
        self._decoder.set_kept(model.prompt_caches, encoder.run(model.prompt_caches))
        self._decoder.set_arrays(padding=padding)
        self._rows = np.arange(len(prompts) * model.heads, dtype=np.int64).reshape(-1, model.heads, 1)

    def start(self, count: int, banned: Sequence[int]) -> Choices:
        self._reset(banned)
        return self.step(np.zeros_like(self._start_ids), self._start_ids, count)

    def step(self, parents: Ids, tokens: Ids, count: int) -> Choices:
        model, prompts = self._model, np.arange(len(parents))[:, None]
        is_dead = (self._distances[prompts, parents] < 0).all(axis=1)
        kept = is_dead.argsort(kind="stable")[:, None, : max(1, (~is_dead).sum(axis=1).max())]
        earlier = self._distances[prompts[:, None], parents[:, :, None], kept]
        own = np.eye(parents.shape[1], dtype=np.int64)[None].repeat(len(parents), axis=0) - 1
        self._distances = np.concatenate([earlier + (earlier >= 0), own], axis=2)
        self._decoder.set_arrays(
            ids=tokens,
            distances=self._distances,
            kept=self._rows * is_dead.shape[1] + kept,
            count=np.array([min(count, model.vocabulary_size)], np.int64),
        )
        *caches, scores, ids = self._decoder.run(model.present_caches, _CHOICES)
        self._decoder.set_kept(model.past_caches, caches)
        return Choices(scores.numpy().copy(), ids.numpy().copy())

    def _reset(self, banned: Sequence[int]) -> None:
        """Leaves one entry in the cache, which no beam sees. It spares the kernels an empty one."""
        model, prompts = self._model, len(self._start_ids)
        bans = np.zeros(model.vocabulary_size, np.float32)
        bans[list(banned)] = -np.inf
        blank = np.zeros((prompts, model.heads, 1, model.head_size), np.float32)
        self._decoder.set_arrays(bans=bans, **dict.fromkeys(model.past_caches, blank))
        self._distances = np.full((prompts, 1, 1), -1, np.int64)


class Seq2SeqDecoding(Seq2SeqBatch):
    """For a single prompt."""

    def __init__(self, model: Seq2Seq, prompt: Sequence[int], start_id: int) -> None:
        super().__init__(model, [prompt], start_id)

    def token_scores(self, sequences: Sequence[Sequence[int]]) -> list[Floats]:
        """The log-probability of each token of any outputs."""
        self._reset(banned=())
        distinct = sorted(set(map(tuple, sequences)))
        scores: dict[tuple[int, ...], Floats] = {}
        for start in range(0, len(distinct), _SEQUENCES_AT_ONCE):
            group = distinct[start : start + _SEQUENCES_AT_ONCE]
            scores |= zip(group, self._score_together(group), strict=True)
        return [scores[tuple(each)] for each in sequences]

    def _score_together(self, sequences: Sequence[tuple[int, ...]]) -> list[Floats]:
        """A beginning that several share is read once."""
        places: dict[tuple[int, ...], int] = {}
        paths = [
            [places.setdefault(each[:length], len(places)) for length in range(len(each))]
            for each in sequences
        ]
        distances = np.full((len(places), 1 + len(places)), -1, np.int64)
        for path in paths:
            distances[:, 1:][np.ix_(path, path)] = np.subtract.outer(range(len(path)), range(len(path)))
        ids = np.array([[each[-1] if each else self._start_ids.item() for each in places]], np.int64)
        self._decoder.set_arrays(
            ids=ids, distances=distances[None], kept=self._rows, count=np.ones(1, np.int64)
        )
        scores = self._decoder.run(fetched=["scores"])[0].numpy()[0]
        return [scores[path, each] for path, each in zip(paths, sequences, strict=True)]
