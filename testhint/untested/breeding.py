"""Makes each round's scenarios from those that have come closest so far."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from testhint.project import Project
from testhint.suggest.scenarios.chance import pick
from testhint.suggest.scenarios.harm import harm_in
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.scenario import Scenario
from testhint.suggest.scenarios.subject import Subject
from testhint.untested.proposals import proposed_for
from testhint.untested.steering import Steering

_ROUND = 24
"""Scenarios, which is one compile."""
_ATTEMPTS = 150
_MOST_STEPS = 16


@dataclass(eq=False)
class Parent:
    scenario: Scenario
    promise: float
    has_thrown: bool
    uses: int = 0

    @property
    def weight(self) -> float:
        return self.promise / (8 + self.scenario.cost) / (1 + self.uses / 10)


class Breeder:
    def __init__(
        self, project: Project, subject: Subject, steering: Mapping[Home, Steering], chance: Random
    ) -> None:
        self._project, self._subject, self._steering, self._chance = project, subject, steering, chance
        self._harm = harm_in(project.members)
        self._may_vary = not self._harm.may_come_of(subject.bodies)
        self._tried: set[Scenario] = set()

    def first_round(self, starts: Mapping[Home, Sequence[Scenario]]) -> list[Scenario]:
        found: list[Scenario] = []
        for place, (home, seeds) in enumerate(starts.items()):
            found += filter(self._is_fresh, seeds)
            if place == 0 or not seeds:
                made = self._take(self._entering(home, seeds), max(_ROUND // 3, _ROUND * 2 // 3 - len(seeds)))
                plainest = sorted(made, key=lambda each: ("null" in each.tokens, each.cost))[:1]
                found += made + self._at_extremes(plainest, _ROUND // 3)
        return found

    def next_round(self, parents: Iterable[Parent], *, asks_proposers: bool) -> list[Scenario]:
        """All in one test class, since each costs a compile."""
        if not self._steering:
            return []
        weights = {each: each.weight for each in parents}
        is_usual = weights and self._chance.random() < 0.85
        home = (
            pick(self._chance, weights).scenario.home
            if is_usual
            else self._chance.choice(list(self._steering))
        )
        weights = {each: weight for each, weight in weights.items() if each.scenario.home is home}
        sound = [
            each.scenario for each in sorted(weights, key=lambda each: -each.weight) if not each.has_thrown
        ]
        found = self._take(self._entering(home, sound), _ROUND // 6 if weights else _ROUND)
        found += self._at_extremes(sound[:1], _ROUND // 4)
        if asks_proposers:
            base = pick(self._chance, weights).scenario if weights else Scenario(home, (), "")
            found += self._take(proposed_for(self._project.proposer, base, self._subject.name), _ROUND // 3)
        children = (self._child(pick(self._chance, weights)) for _ in range(_ATTEMPTS if weights else 0))
        return found + self._take(children, max(0, _ROUND - len(found)))

    def _entering(self, home: Home, seeds: Sequence[Scenario]) -> Iterator[Scenario | None]:
        bases, blank = [each for each in seeds if not each.extends and each.is_sound], Scenario(home, (), "")
        for _ in range(_ATTEMPTS):
            base = self._chance.choice(bases) if bases and self._chance.random() < 0.4 else blank
            yield self._steering[home].entering(base)

    def _at_extremes(self, bases: Iterable[Scenario], count: int) -> list[Scenario]:
        return self._take(
            (each for base in bases for each in self._steering[base.home].at_extremes(base)), count
        )

    def _child(self, parent: Parent) -> Scenario | None:
        steering = self._steering[parent.scenario.home]
        child = steering.varied(parent.scenario, may_throw=parent.has_thrown)
        parent.uses += bool(child)
        while child and child.is_sound and self._chance.random() < 0.35:
            child = steering.varied(child, may_throw=True) or child
        return child

    def _take(self, made_up: Iterable[Scenario | None], count: int) -> list[Scenario]:
        fresh = filter(self._is_fresh, filter(None, made_up))
        harmless = (each for each in fresh if not self._harm.may_come_of([each.draft.scope]))
        return list(islice(harmless, count if self._may_vary else 0))

    def _is_fresh(self, scenario: Scenario) -> bool:
        is_new = scenario not in self._tried
        self._tried.add(scenario)
        return is_new and len(scenario.steps) <= _MOST_STEPS and scenario.is_sound
