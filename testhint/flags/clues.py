"""What a reviewer would notice about each choice at a site.

No clue may depend on which choice is written there: the model has to work that out.
"""

from bisect import bisect_left
from collections import defaultdict
from math import log1p

from testhint.flags.habits import WINDOWS, Habits, Twin
from testhint.flags.sites import Choice, Site
from testhint.index.analogy import likeness
from testhint.index.scope import Scope
from testhint.index.tokens import words

CLUE_COUNT = 12 + 12 + 3 * len(WINDOWS) + 2 * 5
_NO_TWIN = (0.0,) * 5


class Clues:
    """For the sites of one member."""

    def __init__(self, scope: Scope, habits: Habits) -> None:
        self._scope = scope
        self._habits = habits
        self._spellings = defaultdict[str, list[int]](list)
        self._uses = defaultdict[tuple[str, bool], list[int]](list)
        """By token, and by whether it means a local: `this.x` and `x()` are no uses of the local `x`."""
        tokens, local_names = habits.tokens, {each.variable.name for each in scope.locals}
        for at in range(habits.position(scope.node.start_byte), habits.position(scope.node.end_byte)):
            is_local = tokens[at] in local_names and tokens[at - 1] not in (".", "::")
            self._uses[tokens[at], is_local and tokens[at + 1 : at + 2] != ["("]].append(at)
            self._spellings[tokens[at]].append(at)

    def of(self, site: Site) -> list[list[float]]:
        habits, wanted = self._habits, site.expectation
        position = habits.position(site.start)
        line = habits.line_around(position)
        nearby = range(max(line.start, position - 20), min(line.stop, position + 20))
        line_words = {word for each in nearby if each != position for word in words(habits.tokens[each])}
        names = [
            words(name)
            for name in (
                wanted.parameter,
                wanted.partner,
                wanted.callee,
                self._scope.name,
                self._scope.owner.symbol.simple_name,
            )
        ]
        if site.kind == "negation":
            return self._of_negation(site, position)
        totals = [habits.total(position, window) for window in range(len(WINDOWS))]
        twins = habits.twins(position)
        rows = []
        for choice in site.choices:
            own = words(choice.text)
            row = self._use(choice, position, line)
            for name in names:
                row += (likeness(own, name), own == name and bool(own))
            row += (len(line_words.intersection(own)) / (len(own) or 1), choice.type == wanted.type)
            for window, total in enumerate(totals):
                row += _frequency(habits.count(position, window, choice.text), total)
            for twin in twins:
                row += _likeness_to_twin(choice, twin)
            rows.append(row)
        return rows

    def _use(self, choice: Choice, position: int, line: range) -> list[float]:
        is_local = choice.declared_at >= 0
        others = [each for each in self._uses.get((choice.text, is_local), ()) if each != position]
        earlier = bisect_left(others, position)
        later = len(others) - earlier
        # A namesake close by is a hint whatever it means, as in `this.x = x`.
        namesakes = [each for each in self._spellings.get(choice.text, ()) if each != position]
        split = bisect_left(namesakes, position)
        behind = position - namesakes[split - 1] if split else 0
        ahead = namesakes[split] - position if split < len(namesakes) else 0
        return [
            log1p(earlier),
            log1p(later),
            not others,
            is_local and len(others) == 1,
            is_local and earlier == 1,
            not later,
            behind and 1 - log1p(behind) / 7,
            ahead and 1 - log1p(ahead) / 7,
            0 < behind <= position - line.start,
            0 < ahead < line.stop - position,
            behind == 2 or ahead == 2,
            is_local and 1 - log1p(abs(position - self._habits.position(choice.declared_at))) / 7,
        ]

    def _of_negation(self, site: Site, position: int) -> list[list[float]]:
        # Only what follows is a context, and the place is the token before the operand.
        position -= not site.written
        rows = []
        for choice in site.choices:
            row = [0.0] * 24
            for window, (before, _) in enumerate(WINDOWS):
                total, negated = (
                    self._habits.total(position, window),
                    self._habits.count(position, window, "!"),
                )
                row += (0, 0, 0) if before else _frequency(negated if choice.text else total - negated, total)
            rows.append([*row, *_NO_TWIN, *_NO_TWIN])
        return rows


def _frequency(count: int, total: int) -> tuple[float, float, float]:
    return log1p(count) / 2, count / (total + 0.5), 0 if count else log1p(total) / 4


def _likeness_to_twin(choice: Choice, twin: Twin | None) -> tuple[float, ...]:
    if not twin:
        return _NO_TWIN
    same = choice.text == twin.token
    return (
        twin.closeness,
        same * twin.closeness,
        same and twin.same_otherwise,
        same and twin.renamed is not None,
        words(choice.text) == twin.renamed,
    )
