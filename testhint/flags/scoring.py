"""Ranks every one-token replacement on some lines with the LSTM-AM, and looks again at the likely ones."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from testhint.flags.elsewhere import Elsewhere
from testhint.flags.fixes import SURE, Fix, fixes_beyond_the_model
from testhint.flags.habits import Habits
from testhint.flags.lstm import Batch, Lstm
from testhint.flags.sites import Site, find_sites
from testhint.index.members import Members
from testhint.index.scope import Scope, scopes_in
from testhint.index.source import Source
from testhint.runtime.folders import CONFIG, FLAGS_MODEL, FlagsConfig, read_part
from testhint.runtime.sessions import Runtime

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

SECOND_STAGE = "second-stage.onnx"
LEAST_ODDS_BY_DEFAULT = 7.0
"""Outside audits, weaker repairs get no second look. So most commits read no other file for it."""
_MEMBERS_AT_A_TIME = 8


def sites_by_member(
    members: Members, source: Source, lines: Collection[int] | None
) -> Iterator[list[tuple[Scope, list[Site]]]]:
    """A few members at a time, so that the caller can stop when its budget ends."""
    scopes = (scope for scope in scopes_in(members, source, lines) if not scope.node.has_error)
    while group := list(islice(scopes, _MEMBERS_AT_A_TIME)):
        yield [(scope, find_sites(scope, lines)) for scope in group]


class FixRanker:
    def __init__(self, runtime: Runtime, folder: Path = FLAGS_MODEL, *, is_audit: bool = False) -> None:
        self._is_audit = is_audit
        self._runtime = runtime
        self._folder = folder
        self.thresholds = read_part(folder, CONFIG, FlagsConfig).thresholds

    @cached_property
    def _helper(self) -> ThreadPoolExecutor:
        """onnxruntime works without Python's lock, so the next members can be read meanwhile."""
        return ThreadPoolExecutor(1)

    @cached_property
    def _lstm(self) -> Lstm:
        return Lstm(self._runtime, self._folder)

    @cached_property
    def _second_stage(self) -> "InferenceSession":
        return self._runtime.open(self._folder / SECOND_STAGE)

    def fixes(
        self, members: Members, source: Source, lines: Collection[int] | None
    ) -> Iterator[Iterator[Fix]]:
        """For a few members at a time. The model works on them until their fixes are asked for."""
        habits, elsewhere = Habits(source), Elsewhere(members.classes.index, source.path)
        for group in sites_by_member(members, source, lines):
            batches = list(self._lstm.batches(habits, group))
            scored = self._score(batches, self._helper.map(self._lstm.odds, batches), elsewhere)
            others = (
                replace(fix, doubt=self.thresholds.high) if fix.odds >= SURE else fix
                for scope, sites in group
                for fix in fixes_beyond_the_model(scope, sites)
                if lines is None or source.line_of(fix.start) in lines
            )
            yield chain(scored, others)

    def _score(
        self, batches: Sequence[Batch], results: Iterable[Sequence[NDArray[np.float32]]], elsewhere: Elsewhere
    ) -> Iterator[Fix]:
        places = (place for batch in batches for place in batch.places)
        for place, odds in zip(places, chain.from_iterable(results), strict=True):
            site, path, listed, doubts = place.site, place.scope.source.path, odds.tolist(), {}
            if self._is_audit or max(listed[1:]) >= LEAST_ODDS_BY_DEFAULT:
                # Most commits never get here, and are spared this import.
                from testhint.flags.traits import repair_worth_a_look, traits

                if repair := repair_worth_a_look(place, odds):
                    row = traits(place, elsewhere, odds, repair)[np.newaxis]
                    doubts[repair] = self._second_stage.run(None, {"traits": row})[0].item()
            for number, choice in enumerate(site.choices[1:], 1):
                doubt = doubts.get(number, -inf)
                yield Fix(path, site.start, site.written, choice.text, site.kind, listed[number], site, doubt)
