"""How readily people write one token for another. The second stage's bugs are planted at these rates."""

from testhint.flags.habits import Twin
from testhint.flags.lstm import Place
from testhint.flags.sites import Choice
from testhint.index.analogy import likeness
from testhint.index.index import is_test_path
from testhint.index.tokens import words

_ANY_NAME = 0.01
_OTHER_LOCAL = 0.2
_LIKE_NAME = 0.8
_LEFT_FROM_A_COPY = 1.5
_WRITTEN_HERE_ELSEWHERE = 0.2
_NAMED_LIKE_ITS_PARTNER = 0.4
_OF_ANOTHER_TYPE = 0.1
_SYMBOLS = {"negation": 0.1, "boolean": 0.15, "number": 0.05, "operator": 0.01}
_CONFUSED_OPERATORS = ({"==", "!="}, {"<", "<="}, {">", ">="}, {"<", ">"}, {"&&", "||"}, {"+", "-"})
_CONFUSED_OPERATOR = 0.15
_IN_A_TEST = 0.3
"""A slip in a test mostly fails that test, so fewer need a flag."""
_MOST_AT_A_SITE = 2.0
_TWO_BEFORE = 1


def slip_rates(place: Place) -> list[float]:
    """For each choice after the first, which is the right one."""
    scope, habits, site, _ = place
    right, *others = site.choices
    position = habits.position(site.start)
    twins = [twin for twin in habits.twins(position) if twin]
    rates = [
        _SYMBOLS[site.kind] + _CONFUSED_OPERATOR * ({right.text, wrong.text} in _CONFUSED_OPERATORS)
        if site.kind in _SYMBOLS
        else _for_name(right, wrong, twins, habits.count(position, _TWO_BEFORE, wrong.text))
        + _NAMED_LIKE_ITS_PARTNER * (wrong.text == site.expectation.partner)
        for wrong in others
    ]
    scale = min(1, _MOST_AT_A_SITE / sum(rates)) * (_IN_A_TEST if is_test_path(scope.source.path) else 1)
    return [rate * scale for rate in rates]


def _for_name(right: Choice, wrong: Choice, twins: list[Twin], in_like_places: int) -> float:
    is_variable = {right.role, wrong.role} <= {"local", "parameter", "element", "field"}
    rate = (
        _ANY_NAME * (right.role == wrong.role or is_variable or 0.2)
        + _OTHER_LOCAL * (min(right.declared_at, wrong.declared_at) >= 0)
        + _LIKE_NAME * likeness(words(right.text), words(wrong.text)) ** 2
        + _LEFT_FROM_A_COPY * max((twin.closeness for twin in twins if twin.token == wrong.text), default=0)
        + _WRITTEN_HERE_ELSEWHERE * (in_like_places > 0 and right.role == wrong.role)
    )
    return rate * (1 if right.type.erased == wrong.type.erased else _OF_ANOTHER_TYPE)
