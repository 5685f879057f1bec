"""Varies scenarios, round by round, towards the lines of a gap. Coverage says which came closer."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from testhint.judge.trials import LineRun
from testhint.project import Project
from testhint.untested.before import Before
from testhint.untested.callers import Caller
from testhint.untested.chance import pick
from testhint.untested.comparison import Comparison, Witness
from testhint.untested.constants import Constants
from testhint.untested.gaps import Gap
from testhint.untested.harm import Harm
from testhint.untested.homes import Home
from testhint.untested.lab import Lab, Reading
from testhint.untested.lookups import with_lookups
from testhint.untested.makers import Makers
from testhint.untested.proposals import proposed_for
from testhint.untested.relevance import Relevance
from testhint.untested.scenario import Scenario
from testhint.untested.sketch import Kit
from testhint.untested.steering import Steering
from testhint.untested.subjects import UNDO
from testhint.untested.witnesses import Witnesses

_ROUND = 24
"""Scenarios, which is one compile."""
_ATTEMPTS = 150
_MOST_STEPS = 16
_PROMISE_OF_WITNESS = 40
_ROUNDS_BETWEEN_PROPOSALS = 4


@dataclass(eq=False)
class _Parent:
    scenario: Scenario
    promise: float
    has_thrown: bool
    uses: int = 0


class Search:
    def __init__(
        self,
        project: Project,
        gap: Gap,
        callers: Sequence[Caller],
        starts: dict[Home, list[Scenario]],
        lab: Lab,
        before: Before | None,
    ) -> None:
        self.gap = gap
        self.rounds = 0
        self.idle_rounds = 0
        """Since anything new was seen."""
        self._project, self._lab, self._starts = project, lab, starts
        self._chance = Random(gap.subject.title)
        self._harm = Harm(project.members)
        self._may_vary = not self._harm.may_come_of(gap.subject.bodies)
        self._tried: set[Scenario] = set()
        self._parents: dict[object, _Parent] = {}
        self._seen: set[tuple[frozenset[int], int]] = set()
        self._probes: set[tuple[str, int]] = set()
        constants = Constants(gap.subject, (each.scope for each in callers if each.distance), self._chance)
        comparison = Comparison(gap.subject, lab, before)
        self.witnesses = Witnesses(gap, comparison, next(iter(starts), None), constants.boundaries)
        self.relevance = relevance = Relevance(gap.subject, before.new_names if before else ())
        names = {each.name for each in callers}
        for home in starts:
            routines = project.index.routines(home.source.path)
            constants.learn_from((statement for each in routines for statement in each.statements), names)
        self._keys = {home: constants.keys(home) for home in starts}
        self._steering = {
            home: Steering(Kit(self._chance, constants, Makers(home), relevance), callers) for home in starts
        }

    @property
    def has_reached_all(self) -> bool:
        """Every branch of the gap's lines, and with some result that a wrong computation would change."""
        if all(each.now.has_blank_result for each in self.witnesses.best):
            return False
        probes = self.gap.probes.union(*(each.now.coverage.probes for each in self.witnesses.best))
        return all(each.ran and each.branches_taken == each.branches for each in self._gap_lines(probes))

    @property
    def is_real_gap(self) -> bool:
        """Whether it is worth a mention unclosed. A fault that survives may be one that changes nothing."""
        subject = self.gap.subject
        is_never_run = (
            subject.is_new_logic
            and not subject.is_field
            and not all(each.ran for each in self._gap_lines(self.gap.probes))
        )
        is_unnoticed = self.witnesses.comparison.has_seen_difference and self.gap.faults[0].kind == UNDO
        return is_never_run or is_unnoticed

    def _gap_lines(self, probes: Collection[tuple[str, int]]) -> list[LineRun]:
        """What these probes show of the gap, and of the changed lines that no test runs."""
        subject = self.gap.subject
        wanted = self.gap.lines | (subject.changed - self.gap.run_lines - subject.dull_lines)
        states = self._lab.judge.lines_run([subject.source.path], probes) or {}
        return [each for (_, line), each in states.items() if line in wanted]

    def run_round(self) -> None:
        scenarios = self._first() if not self.rounds else self._next()
        scenarios = [with_lookups(each, self._keys[each.home], self.relevance) for each in scenarios]
        self.rounds += 1
        self.idle_rounds += 1 if scenarios else _ROUND
        readings = self._lab.read(scenarios, cover=[self.gap.subject.source.path])
        claims = list(map(Witness, scenarios, readings))
        for each in claims:
            self._learn(each.scenario, each.now)
        known = {probe for each in self.witnesses.best for probe in each.now.coverage.probes}
        for witness in self.witnesses.consider(list(filter(self._may_show_gap, claims))):
            self.idle_rounds *= known.issuperset(witness.now.coverage.probes)
            if parent := self._parents.get(_way(witness.scenario, witness.now)):
                parent.scenario, parent.promise = witness.scenario, _PROMISE_OF_WITNESS

    def _may_show_gap(self, claim: Witness) -> bool:
        is_sound = claim.now.status == "returned" or (
            claim.now.status == "threw" and self._lab.is_meant(claim.now)
        )
        return is_sound and not self.gap.lines.isdisjoint(claim.now.lines_of(self.gap.subject))

    def _learn(self, scenario: Scenario, reading: Reading) -> None:
        if scenario.extends or reading.status not in ("returned", "threw"):
            return
        if known := self._parents.get(way := _way(scenario, reading)):
            known.scenario = (
                min(known.scenario, scenario, key=lambda each: each.cost)
                if known.promise < _PROMISE_OF_WITNESS
                else known.scenario
            )
            return
        lines, probes = reading.lines_of(self.gap.subject), reading.coverage.probes
        branches = sum(each.branches_taken for each in self._gap_lines(probes)) if lines else 0
        is_progress = (lines, branches) not in self._seen or not (
            any(each for each, _ in self._seen) or self._probes >= probes
        )
        self.idle_rounds *= bool(self.witnesses.best) or not is_progress
        self._seen.add((lines, branches))
        self._probes |= probes
        nearness = (3 + 6 * len(lines) / len(self.gap.subject.lines)) * bool(lines)
        nearness += (4 + 2 * min(branches, 6) ** 1.5 + 4 * bool(probes - self.gap.probes)) * bool(
            lines & self.gap.lines
        )
        self._parents[way] = _Parent(
            scenario,
            min(0.3 + nearness, _PROMISE_OF_WITNESS - 1) / (4 if reading.failure else 1),
            bool(reading.failure),
        )

    def _first(self) -> list[Scenario]:
        found = []
        for place, (home, seeds) in enumerate(self._starts.items()):
            found += self._fresh(iter(seeds), len(seeds), is_own_work=False)
            if place == 0 or not seeds:
                made = self._fresh(
                    self._entering(home, seeds), max(_ROUND // 3, _ROUND * 2 // 3 - len(seeds))
                )
                base = min(made, key=lambda each: each.cost + 10 * ("null" in each.tokens), default=None)
                found += made + self._fresh(
                    self._steering[home].at_extremes(base) if base else iter(()), _ROUND // 3
                )
        return found

    def _entering(self, home: Home, seeds: Sequence[Scenario]) -> Iterator[Scenario | None]:
        bases = [each for each in seeds if not each.extends and each.is_sound]
        for _ in range(_ATTEMPTS):
            base = (
                self._chance.choice(bases)
                if bases and self._chance.random() < 0.4
                else Scenario(home, (), "")
            )
            yield self._steering[home].entering(base)

    def _next(self) -> list[Scenario]:
        if not self._starts:
            return []
        weights = {
            each: each.promise / (8 + each.scenario.cost) / (1 + each.uses / 10)
            for each in self._parents.values()
        }
        # One test class a round, since each costs a compile.
        home = (
            pick(self._chance, weights).scenario.home
            if weights and self._chance.random() < 0.85
            else self._chance.choice(list(self._starts))
        )
        weights = {each: weight for each, weight in weights.items() if each.scenario.home is home}
        found = self._fresh(
            self._entering(home, [each.scenario for each in weights if not each.has_thrown]),
            _ROUND // 6 if weights else _ROUND,
        )
        sound = [each for each in weights if not each.has_thrown]
        if sound:
            found += self._fresh(
                self._steering[home].at_extremes(max(sound, key=weights.__getitem__).scenario), _ROUND // 4
            )
        if (
            self.rounds % _ROUNDS_BETWEEN_PROPOSALS == _ROUNDS_BETWEEN_PROPOSALS - 1
            and not self.has_reached_all
        ):
            base = pick(self._chance, weights).scenario if weights else Scenario(home, (), "")
            found += self._fresh(
                proposed_for(self._project.proposer, base, self.gap.subject.name), _ROUND // 3
            )
        return found + self._fresh(
            (self._child(pick(self._chance, weights)) for _ in range(_ATTEMPTS if weights else 0)),
            max(0, _ROUND - len(found)),
        )

    def _child(self, parent: _Parent) -> Scenario | None:
        steering = self._steering[parent.scenario.home]
        child = steering.varied(parent.scenario, may_throw=parent.has_thrown)
        parent.uses += bool(child)
        while child and child.is_sound and self._chance.random() < 0.35:
            child = steering.varied(child, may_throw=True) or child
        return child

    def _fresh(
        self, scenarios: Iterator[Scenario | None], count: int, *, is_own_work: bool = True
    ) -> list[Scenario]:
        def is_fresh(scenario: Scenario) -> bool:
            is_new = scenario not in self._tried and len(scenario.steps) <= _MOST_STEPS
            self._tried.add(scenario)
            return (
                is_new
                and scenario.is_sound
                and not (is_own_work and self._harm.may_come_of([scenario.draft.scope]))
            )

        return list(
            islice(
                filter(is_fresh, filter(None, scenarios)), count if self._may_vary or not is_own_work else 0
            )
        )


def _way(scenario: Scenario, reading: Reading) -> object:
    """The same for scenarios that go the same way through the changed file."""
    return scenario.home, reading.exception, reading.coverage.probes, reading.has_blank_result
