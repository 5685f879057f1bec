"""Describes each candidate in numbers, for the ranker."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise, takewhile
from math import exp, log, log1p

import numpy as np
from rapidfuzz.distance import Indel

from testhint.index.members import Callee
from testhint.index.routines import Tokens
from testhint.index.tokens import is_literal, is_name, is_string, mask_strings, words
from testhint.runtime.beam import Floats
from testhint.suggest.adaptation import declared_name
from testhint.suggest.assertions import read_value_check, skeleton
from testhint.suggest.candidates import Candidate, Pool
from testhint.suggest.checks import reads_as_check
from testhint.suggest.neighbours import WEIGHTS
from testhint.suggest.typed import KINDS
from testhint.suggest.under_test import method_under_test, name_fit

_DEPTHS = ("variables", "tokens", "words")


class Traits:
    def __init__(self, pool: Pool) -> None:
        self._pool, self._draft = pool, pool.draft
        self._prior = self._draft.routine.statements
        self._last = self._prior[-1] if self._prior else ()
        self._masked_prior = set(map(mask_strings, self._prior))
        self._repeats = 1 - len(self._masked_prior) / len(self._prior) if self._prior else 0
        is_checking = reads_as_check(self._last)
        run = takewhile(lambda each: reads_as_check(each) == is_checking, reversed(self._prior))
        self._same_run = set(map(mask_strings, run))
        """The latest checks with no action between them, or the latest actions with no check."""
        self._prior_skeletons = {mask_strings(skeleton(each)) for each in self._prior}
        self._uses = Counter(token for statement in self._prior for token in statement)
        self._unused = self._draft.unused
        self._prior_words = {word for token in self._uses for word in words(token)}
        self._target = method_under_test(self._draft)
        self._set_properties = {
            words(each.symbol.name)[1:]
            for calls in self._draft.calls
            for each in calls
            if each.symbol.parameters
        } - {()}
        self._called_in_file = {token for statement in pool.visible for token in statement}
        self._in_file = Counter(map(mask_strings, pool.visible))
        self._trigrams = _Trigrams([*pool.visible, *self._prior, *(hit.statement for hit in pool.hits)])
        self._top = pool.hits[0].score if pool.hits else 0.0
        self._hit_mass = sum(exp(hit.score - self._top) for hit in pool.hits) or 1.0

    def of(
        self, candidates: Sequence[Candidate], token_scores: Sequence[Floats], opinions: Sequence[list[float]]
    ) -> Floats:
        """`token_scores` is the T5's opinion of each candidate; it is empty when there is none.

        `opinions` is the composer's."""
        masses = defaultdict[Tokens, float](float)
        for candidate in candidates:
            masses[candidate.skeleton] += self._mass(candidate)
        best = max((float(each.sum()) for each in token_scores), default=0.0)
        rows = [
            [
                *self._from_neighbours(candidate),
                masses[candidate.skeleton],
                *_from_model(candidate, token_scores[at] if token_scores else None, best),
                *opinions[at],
                *_from_types(candidate),
                *self._soundness(candidate),
                *self._fit(candidate),
                *self._shape(candidate),
            ]
            for at, candidate in enumerate(candidates)
        ]
        return np.array(rows, np.float32)

    def _mass(self, candidate: Candidate, depths: Sequence[str] = _DEPTHS) -> float:
        return (
            sum(exp(hit.score - self._top) for hit, depth in candidate.hits if depth in depths)
            / self._hit_mass
            / len(depths)
        )

    def _from_neighbours(self, candidate: Candidate) -> list[float]:
        context = [self._top / 10, log(self._hit_mass)]
        if not candidate.hits:
            return context + [0.0] * (12 + len(WEIGHTS))
        best = candidate.hits[0][0]
        masked = mask_strings(candidate.statement)
        return [
            *context,
            1,
            best.score / 10,
            (best.score - self._top) / 3,
            log(self._mass(candidate)) / 5,
            log1p(len({id(hit) for hit, _ in candidate.hits})),
            Indel.normalized_distance(mask_strings(best.statement), masked),
            *(self._mass(candidate, [depth]) for depth in _DEPTHS),
            *(any(hit is best and each == depth for hit, each in candidate.hits) for depth in _DEPTHS),
            *best.signs.tolist(),
        ]

    def _soundness(self, candidate: Candidate) -> list[float]:
        vetting = candidate.vetting
        counts = (
            vetting.unknown_names,
            vetting.unknown_members,
            vetting.mismatches,
            vetting.unverified,
            len(vetting.imports),
        )
        return [*(min(count, 2) for count in counts), vetting.discards_value]

    def _fit(self, candidate: Candidate) -> list[float]:
        draft, statement = self._draft, candidate.statement
        masked, tokens = mask_strings(statement), set(statement)
        own_words = {word for token in tokens for word in words(token)}
        wanted = set(draft.name_words)
        main_calls = [each for each in candidate.vetting.callees if each.owner.is_main]
        new_calls = [each for each in main_calls if each.symbol.name not in self._uses]
        literals = [token for token in tokens if is_literal(token)]
        return [
            statement in self._prior,
            masked in self._masked_prior,
            candidate.skeleton in self._prior_skeletons,
            statement == self._last,
            masked == mask_strings(self._last),
            masked in self._same_run,
            self._repeats,
            any(map(is_string, statement)),
            log1p(len(self._pool.visible)) / 3,
            Indel.normalized_similarity(masked, mask_strings(self._last)),
            declared_name(self._last) in tokens if self._last else 0,
            len(self._unused & tokens) / (len(self._unused) or 1),
            bool(self._unused),
            any(token in draft.locals for token in tokens),
            any(token in draft.variables and token in self._last for token in tokens),
            len(wanted & own_words) / (len(wanted) or 1),
            len(wanted & own_words - self._prior_words) / (len(wanted - self._prior_words) or 1),
            max((name_fit(draft, each) for each in main_calls), default=0),
            max((name_fit(draft, each) for each in new_calls), default=0),
            bool(self._target and self._target.symbol.name in tokens),
            bool(self._target and self._target.symbol.name in self._uses),
            bool(main_calls),
            bool(new_calls),
            sum(token in self._uses for token in literals) / (len(literals) or 1),
            sum(is_name(token) and token not in self._uses for token in tokens) / 4,
            log1p(self._in_file[masked]),
            any(self._follows_last_call(each) for each in new_calls),
            any(words(each.symbol.name)[1:] in self._set_properties for each in new_calls),
            any(each.symbol.name in self._called_in_file for each in main_calls),
            any(not each.owner.is_main and bool(each.owner.path) for each in candidate.vetting.callees),
            *self._trigrams.scores(masked),
        ]

    def _follows_last_call(self, callee: Callee) -> bool:
        """Tests often go through a class's methods in the order of their declarations."""
        methods = [
            each
            for each in callee.owner.symbol.methods
            if len(each.parameters) == len(callee.symbol.parameters)
        ]
        return any(
            before.name in self._last and after == callee.symbol for before, after in pairwise(methods)
        )

    def _shape(self, candidate: Candidate) -> list[float]:
        statement, check = candidate.statement, read_value_check(candidate.statement)
        expected = "".join(statement[check.expected]) if check else ""
        declared = declared_name(statement)
        return [
            log(len(statement)) - 2,
            log1p(len(self._prior)),
            not self._prior,
            reads_as_check(statement),
            reads_as_check(self._last),
            any(map(reads_as_check, self._prior)),
            declared is not None,
            bool(self._last and declared_name(self._last)),
            bool(
                declared
                and self._draft.routine.variables
                and statement[statement.index(declared) - 1] in self._draft.routine.variables.values()
            ),
            statement[:1] == self._last[:1],
            (statement[0] == "final") == any(each[0] == "final" for each in self._prior),
            check is not None,
            expected in ("assertTrue", "isTrue", "true"),
            expected in ("assertFalse", "isFalse", "false"),
            expected == "0",
            expected.startswith('"'),
            "assertNotNull" in statement or "isNotNull" in statement,
            "assertNull" in statement or "isNull" in statement,
        ]


def _from_model(candidate: Candidate, scores: Floats | None, best: float) -> list[float]:
    if scores is None:
        return [0.0] * 8
    total, rank = float(scores.sum()), candidate.beam_rank
    return [
        1,
        total / 10,
        exp(total),
        max(total - best, -20) / 5,
        total / len(scores),
        float(scores.min()) / 5,
        rank is not None,
        0 if rank is None else 1 / (1 + rank),
    ]


def _from_types(candidate: Candidate) -> list[float]:
    kinds = {each.kind for each in candidate.built}
    promise = max((each.promise for each in candidate.built), default=0)
    return [
        promise,
        promise * any(kind.startswith(("other", "mended")) for kind in kinds),
        *(kind in kinds for kind in KINDS),
    ]


class _Trigrams:
    """How usual a statement is among those nearby."""

    def __init__(self, statements: Sequence[Tokens]) -> None:
        self._counts = Counter(gram for each in statements for gram in _grams(mask_strings(each)))
        self._contexts = Counter[Tokens]()
        for gram, count in self._counts.items():
            self._contexts[gram[:-1]] += count

    def scores(self, statement: Tokens) -> tuple[float, float]:
        padded, logs = ("", "", *statement), []
        for at in range(len(statement)):
            chance = 0.002
            for size in (1, 2, 3):
                gram = padded[at + 3 - size : at + 3]
                chance = (self._counts[gram] + 2 * chance) / (self._contexts[gram[:-1]] + 2)
            logs.append(log(chance))
        return sum(logs) / 20, min(logs) / 8


def _grams(statement: Tokens) -> list[Tokens]:
    padded = ("", "", *statement)
    return [padded[at + 3 - size : at + 3] for at in range(len(statement)) for size in (1, 2, 3)]
