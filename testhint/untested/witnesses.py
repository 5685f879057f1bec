"""Keeps the few scenarios from which the best tests of a gap could be made."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.readings import BLANKS
from testhint.turns import in_turns
from testhint.untested.comparison import Comparison, Witness
from testhint.untested.gaps import Gap

_MOST_ALIKE = 7


class Witnesses:
    def __init__(
        self, gap: Gap, comparison: Comparison, home: Home | None, boundaries: Collection[str]
    ) -> None:
        """`home` is where tests belong best, and `boundaries` are the numbers that the conditions turn on."""
        self._gap, self._home, self._boundaries = gap, home, boundaries
        self.comparison = comparison
        self._kept: list[Witness] = []

    @property
    def best(self) -> list[Witness]:
        """The simplest of each way through the changed method, then the next simplest."""
        return list(self._kept)

    def consider(self, claims: Sequence[Witness]) -> list[Witness]:
        """Gives those that it keeps."""
        promising = [each for each in self._varied([*self._kept, *claims]) if each in claims]
        upheld = self.comparison.upheld(
            promising + [each for each in claims if each not in promising and not self._kept]
        )
        self._kept = self._varied([*self._kept, *upheld])
        return [each for each in upheld if each in self._kept]

    def clear(self) -> None:
        self._kept = []

    def cost(self, witness: Witness) -> float:
        scenario = witness.scenario
        is_elsewhere = scenario.home is not self._home and not scenario.extends
        return scenario.cost + 8 * is_elsewhere + 3 * witness.now.has_blank_result + 4 * scenario.home.is_new

    def _varied(self, witnesses: Iterable[Witness]) -> list[Witness]:
        ways = defaultdict[object, dict[frozenset[object], Witness]](dict)
        for each in sorted(witnesses, key=self.cost):
            now, scenario = each.now, each.scenario
            way = scenario.home, bool(scenario.extends), now.exception, now.lines_of(self._gap.subject)
            blanks = frozenset(part.path for part, seen in now.values.items() if seen.literal in BLANKS)
            numbers = frozenset(token.rstrip("Lf") for token in scenario.tokens).intersection(
                self._boundaries
            )
            ways[way].setdefault(frozenset((*now.coverage.probes, blanks, *numbers)), each)
        groups = (_unlike_first(each)[:_MOST_ALIKE] for each in ways.values())
        return in_turns(groups)


def _unlike_first(by_traits: Mapping[frozenset[object], Witness]) -> list[Witness]:
    """One that brings no trait of its own can wait."""
    seen, firsts, others = set[object](), list[Witness](), list[Witness]()
    for traits, witness in by_traits.items():
        (others if traits <= seen else firsts).append(witness)
        seen |= traits
    return firsts + others
