"""Proposes a gap's next statement from every source, in one ranking."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from testhint.index.members import Members
from testhint.index.routines import Tokens
from testhint.runtime.beam import Floats, Search, beam_search
from testhint.runtime.folders import CONFIG, SUGGEST_MODEL, VOCABULARY, SuggestConfig, read_part
from testhint.runtime.seq2seq import Seq2Seq, Seq2SeqDecoding
from testhint.runtime.sessions import Runtime
from testhint.suggest.candidates import Candidate, Pool
from testhint.suggest.composer.clues import Lexicon
from testhint.suggest.composer.search import COMPOSER, OPINIONS, Composition
from testhint.suggest.draft import Draft
from testhint.suggest.neighbours import find_neighbours
from testhint.suggest.semantics import Semantics, SemanticsReader
from testhint.suggest.shelves import Library, Sight
from testhint.suggest.slot_format import MAIN_FILES, SlotFormat, prompt_tokens
from testhint.suggest.traits import Traits

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

    from testhint.suggest.guest import Guest

SOURCES = ("neighbours", "types", "composer", "t5", "semantics")
"""What an ablation may leave out."""
_NEIGHBOURS = 32
_MOST_OUTPUT_TOKENS = 40
_CLOSE_NEIGHBOUR = 8.0
_LEAST_CHANCE = {"close": 0.02, "far": 0.002}
"""Of what the composer follows. It has less to add where a neighbour is close, so it stops sooner."""
_GUEST_WEIGHT = 0.6
"""The ranker cannot have learned a model that the user picks, so its opinion is added."""


class Proposer:
    def __init__(
        self,
        members: Members,
        runtime: Runtime,
        folder: Path = SUGGEST_MODEL,
        without: Collection[str] = (),
        guest: "Guest | None" = None,
    ) -> None:
        self._runtime = runtime
        self._folder = folder
        self._without = without
        self._guest = guest
        self._library = Library(members.classes.index)
        self._semantics = SemanticsReader(members, MAIN_FILES)

    @cached_property
    def _t5(self) -> tuple[Seq2Seq, SlotFormat, SuggestConfig]:
        slots = SlotFormat(read_part(self._folder, VOCABULARY, list[str]))
        return Seq2Seq(self._runtime, self._folder), slots, read_part(self._folder, CONFIG, SuggestConfig)

    @cached_property
    def _composer(self) -> tuple["InferenceSession", Lexicon]:
        return self._runtime.open(self._folder / COMPOSER), Lexicon(self._t5[1].vocabulary)

    @cached_property
    def _ranker(self) -> "InferenceSession":
        return self._runtime.open(self._folder / "ranker.onnx")

    def load(self) -> None:
        """Opens the models now, while there is time to spare."""
        _ = self._t5, self._composer, self._ranker

    def propose(self, pool: Pool) -> list[Candidate]:
        """The likeliest first."""
        return self._rank(pool, self.fill(pool))

    def open_pool(self, draft: Draft, sight: Sight = "all") -> Pool:
        if "neighbours" in self._without:
            return Pool(draft, [], [])
        hits = find_neighbours(self._library, draft, sight, _NEIGHBOURS)
        return Pool(draft, hits, self._library.visible(draft, sight))

    def fill(self, pool: Pool) -> Floats:
        """Adds each source's statements, and gives the traits of all."""
        pool.add_neighbours()
        if "types" not in self._without:
            pool.add_from_types()
        composition = self._add_composed(pool) if "composer" not in self._without else None
        if self._guest:
            pool.add_from_guest(self._guest.propose(pool.draft, pool.hits))
        scores = self._add_generated(pool) if "t5" not in self._without else []
        opinions = [
            composition.opinion(each.statement) if composition else [0.0] * OPINIONS
            for each in pool.candidates
        ]
        return Traits(pool).of(pool.candidates, scores, opinions)

    def _rank(self, pool: Pool, traits: Floats) -> list[Candidate]:
        candidates = pool.candidates
        if not candidates:
            return []
        # Each column is a share of one, and the rest is the chance that no candidate is right.
        weights = np.exp(self._ranker.run(None, {"traits": traits})[0].astype(float))
        for candidate, chances in zip(
            candidates, (weights / (1 + weights.sum(axis=0))).tolist(), strict=True
        ):
            vote = _GUEST_WEIGHT * candidate.guest_chance * candidate.vetting.is_sound
            candidate.chance, candidate.skeleton_chance = (min(1.0, chance + vote) for chance in chances)
        return sorted(candidates, key=lambda each: -each.chance)

    def _add_composed(self, pool: Pool) -> Composition:
        network, lexicon = self._composer
        composition = Composition(pool.draft, pool.style, pool.visible, self._library, lexicon)
        is_close = pool.hits and pool.hits[0].score >= _CLOSE_NEIGHBOUR
        pool.add_composed(composition.search(network, _LEAST_CHANCE["close" if is_close else "far"]))
        return composition

    def _add_generated(self, pool: Pool) -> Sequence[Floats]:
        model, slots, config = self._t5
        nothing: Tokens = ()
        semantics = (
            Semantics(*[nothing] * 7) if "semantics" in self._without else self._semantics.read(pool.draft)
        )
        prompt = slots.encode(prompt_tokens(pool.draft, semantics, pool.hits))
        decoding = Seq2SeqDecoding(model, prompt.ids, config.start_id)
        found = beam_search(
            decoding, Search(config.end_ids, most_tokens=_MOST_OUTPUT_TOKENS, banned=slots.banned(prompt))
        )
        pool.add_generated([statement for each in found if (statement := slots.decode(each.ids, prompt))])
        return decoding.token_scores([slots.ids(each.statement, prompt.slots) for each in pool.candidates])
