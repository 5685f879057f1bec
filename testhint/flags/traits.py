"""What the second stage weighs: one repair against what is written, with the evidence for each."""

from collections.abc import Iterable
from math import log, log1p
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.fuzz import ratio
from tree_sitter import Node

from testhint.flags.elsewhere import Elsewhere
from testhint.flags.encoding import ROLES
from testhint.flags.lstm import Place
from testhint.flags.repeats import repeats_itself
from testhint.flags.sites import Choice, Kind
from testhint.index.analogy import likeness
from testhint.index.index import is_test_path
from testhint.index.scope import arguments_of
from testhint.index.source import Source, parts
from testhint.index.symbols import UNKNOWN
from testhint.index.tokens import words

_LEAST_ODDS = 2.0
"""The LSTM-AM's, of all a site's repairs together."""
_LEAST_ODDS_OF_REPEAT = -4.0
_CONTEXTS = ((1, 1), (3, 1), (1, 3), (4, 4))
"""Tokens before and after the site."""
_NEAR = 25
_NEARBY = 150
_STEM = 4


def repair_worth_a_look(place: Place, odds: NDArray[np.float32], written: int = 0) -> int | None:
    """The likeliest, if the site is suspect at all."""
    others = np.where(np.arange(len(odds)) == written, -np.inf, odds)
    total, site = np.logaddexp.reduce(others), place.site
    is_suspect = total >= _LEAST_ODDS or (
        total >= _LEAST_ODDS_OF_REPEAT
        and repeats_itself(place.scope.source, site, site.choices[written].text)
    )
    return int(others.argmax()) if is_suspect else None


def traits(
    place: Place, elsewhere: Elsewhere, odds: NDArray[np.float32], repair: int, written: int = 0
) -> NDArray[np.float32]:
    """The first is the LSTM-AM's odds. Only `written` says which choice stands at the site."""
    site, around = place.site, _Surroundings(place, elsewhere)
    old, new = site.choices[written], site.choices[repair]
    old_words, new_words = words(old.text), words(new.text)
    rivals = np.delete(odds, [written, repair])
    pair = [
        odds[repair] / 8,
        np.clip(odds[repair] - np.logaddexp.reduce(rivals, initial=-20), -4, 8) / 4,
        np.logaddexp.reduce(rivals, initial=odds[repair]) / 8,
        log1p((rivals > 0).sum()),
        log(len(odds)) / 2,
        is_test_path(place.scope.source.path),
        likeness(old_words, new_words),
        ratio(old.text, new.text) / 100,
        len(old_words) == len(new_words),
        old.type == new.type,
        old.role == new.role,
        old.text.rstrip("=") == new.text.rstrip("="),
        site.expectation.type == UNKNOWN,
        *(site.kind == kind for kind in get_args(Kind)),
    ]
    evidence = [
        around.evidence(old, new),
        place.clues[written],
        around.evidence(new, old),
        place.clues[repair],
    ]
    return np.concatenate([pair, *evidence], dtype=np.float32)


class _Surroundings:
    def __init__(self, place: Place, elsewhere: Elsewhere) -> None:
        scope, habits, site, _ = place
        source, tokens, wanted = scope.source, habits.tokens, site.expectation
        here = habits.position(site.start)
        after, line = here + bool(site.written), habits.line_around(here)
        first, last = map(habits.position, scope.node.byte_range)
        self._before = tokens[max(first, here - _NEARBY) : here]
        self._after = tokens[after : min(last, after + _NEARBY)]

        parent = source.node_at(site.start, site.start + len(site.written)).parent or scope.node
        receiver = parent.child_by_field_name("object") if site.kind in ("field", "method") else None
        is_own = not receiver or receiver.type == "this"
        self._texts = "".join([*self._before, "\0", *self._after]), elsewhere
        self._dereferences_null = _operator_that_dereferences_null(source, parent)
        self._source, self._site = source, site
        self._partner, self._parameter = wanted.partner, wanted.parameter
        takes_as_many = len(arguments_of(parent)) == len(parts(scope.node.child_by_field_name("parameters")))
        self._recursive = scope.name if site.kind == "method" and is_own and takes_as_many else None

        def gap_before(position: int) -> str:
            """White space and comments."""
            start = habits.offsets[position - 1] + len(tokens[position - 1])
            return source.text[start : habits.offsets[position]] if position < len(tokens) else ""

        self._stems = [
            _stems(names)
            for names in (
                tokens[line.start : here],
                tokens[after : line.stop],
                tokens[max(first, line.start - _NEAR) : line.start],
                tokens[line.stop : min(last, line.stop + _NEAR)],
                [gap_before(line.start).partition("\n")[2], gap_before(line.stop).partition("\n")[0]],
                [gap_before(first)[:400]],
                [scope.name],
                [scope.owner.symbol.simple_name],
                [wanted.parameter, wanted.partner],
                [wanted.callee],
            )
        ]

    def evidence(self, choice: Choice, other: Choice) -> list[float]:
        """Where the words that set it apart from the other occur, and how often it is written like this."""
        own = _stems([choice.text]) - _stems([other.text])
        row = [len(own & stems) / (len(own) or 1) for stems in self._stems]
        for before, after in _CONTEXTS:
            phrase = "".join([*self._before[-before:], choice.text, *self._after[:after]])
            row += [log1p(text.count(phrase)) / 2 for text in self._texts]
        return [
            *row,
            not own,
            len(own) / 3,
            choice.type == UNKNOWN,
            choice.text == self._recursive,
            repeats_itself(self._source, self._site, choice.text),
            choice.text == self._dereferences_null,
            bool(choice.text) and choice.text == self._partner,
            bool(choice.text) and choice.text == self._parameter,
            *(choice.role == role for role in ROLES),
        ]


def _operator_that_dereferences_null(source: Source, comparison: Node) -> str | None:
    """For a comparison of a name with null, going by the name's first use in the code that it guards."""
    if source.field(comparison, "right") != "null" or not (around := comparison.parent):
        return None
    name, operator, guarded = source.field(comparison, "left"), "==", None
    if around.type == "parenthesized_expression" and around.parent:
        guarded = around.parent.child_by_field_name("consequence")
    elif around.type == "binary_expression" and around.start_byte == comparison.start_byte:
        guarded = around.child_by_field_name("right")
        operator = "==" if source.field(around, "operator") == "&&" else "!="
    tokens = source.tokens(guarded) if guarded else ()
    return operator if name in tokens[:-1] and tokens[tokens.index(name) + 1] == "." else None


def _stems(names: Iterable[str]) -> set[str]:
    return {word[:_STEM] for name in names for word in words(name)}
