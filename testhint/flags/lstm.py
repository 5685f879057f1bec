"""Runs the LSTM-AM, which gives the odds that each choice at a site is the repair of a bug."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from testhint.flags.encoding import Encoder, stack
from testhint.flags.habits import Habits
from testhint.flags.sites import Site
from testhint.index.scope import Scope
from testhint.runtime.folders import VOCABULARY, read_part
from testhint.runtime.sessions import Runtime

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Number = TypeVar("Number", bound=np.generic)
_PASSAGES_IN_BATCH = 8


class Place(NamedTuple):
    """A site, with the code around it and a row of clues for each choice."""

    scope: Scope
    habits: Habits
    site: Site
    clues: NDArray[np.float16]


class Batch(NamedTuple):
    places: list[Place]
    inputs: dict[str, NDArray[np.generic]]


class Lstm:
    def __init__(self, runtime: Runtime, folder: Path) -> None:
        self._encoder = Encoder(read_part(folder, VOCABULARY, list[str]))
        self._runtime, self._file = runtime, folder / "model.onnx"

    @cached_property
    def _session(self) -> "InferenceSession":
        return self._runtime.open(self._file)

    def batches(self, habits: Habits, members: Sequence[tuple[Scope, list[Site]]]) -> Iterator[Batch]:
        encoded = [
            (scope, *each)
            for scope, sites in members
            for each in self._encoder.passages(scope, habits, sites)
        ]
        for start in range(0, len(encoded), _PASSAGES_IN_BATCH):
            group = encoded[start : start + _PASSAGES_IN_BATCH]
            places = [
                Place(scope, habits, site, clues)
                for scope, passage, sites in group
                for site, clues in zip(sites, _split(passage.choice_clues, sites), strict=True)
            ]
            yield Batch(places, stack([passage for _, passage, _ in group]))

    def odds(self, batch: Batch, planted: Sequence[int] = ()) -> list[NDArray[np.float32]]:
        """For each place. `planted` says which choice to take as written at each, instead of the first."""
        inputs, sites = batch.inputs, [place.site for place in batch.places]
        if planted:
            shifts = np.repeat(planted, [len(site.choices) for site in sites])
            inputs = inputs | {"choice_written": np.add(inputs["choice_written"], shifts)}
        return _split(self._session.run(None, inputs)[0], sites)


def _split(rows: NDArray[Number], sites: Sequence[Site]) -> list[NDArray[Number]]:
    ends = list(accumulate(len(site.choices) for site in sites))
    return [rows[start:end] for start, end in pairwise([0, *ends])]
