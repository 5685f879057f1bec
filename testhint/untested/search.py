"""Varies scenarios, round by round, towards the lines of a gap. Coverage says which came closer."""

from collections.abc import Collection, Sequence
from random import Random

from testhint.judge.trials import LineRun
from testhint.project import Project
from testhint.suggest.scenarios.constants import Constants
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.lab import Lab
from testhint.suggest.scenarios.lookups import with_lookups
from testhint.suggest.scenarios.makers import Makers
from testhint.suggest.scenarios.readings import Reading
from testhint.suggest.scenarios.relevance import Relevance
from testhint.suggest.scenarios.scenario import Scenario
from testhint.suggest.scenarios.subject import UNDO
from testhint.untested.before import Before
from testhint.untested.breeding import Breeder, Parent
from testhint.untested.callers import Caller
from testhint.untested.comparison import Comparison, Witness
from testhint.untested.gaps import Gap
from testhint.untested.sketch import Kit
from testhint.untested.steering import Steering
from testhint.untested.witnesses import Witnesses

_PROMISE_OF_WITNESS = 40
_ROUNDS_BETWEEN_PROPOSALS = 4
_HOPELESS = 100
"""The idle rounds that a round with nothing to try counts for."""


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
        self._lab, self._starts = lab, starts
        self._parents: dict[object, Parent] = {}
        self._seen: set[tuple[frozenset[int], int]] = set()
        self._probes: set[tuple[str, int]] = set()
        chance, names = Random(gap.subject.title), {each.name for each in callers}
        constants = Constants(gap.subject, (each.scope for each in callers if each.distance), chance)
        for home in starts:
            routines = project.index.routines(home.source.path)
            constants.learn_from((statement for each in routines for statement in each.statements), names)
        comparison = Comparison(gap.subject, lab, before)
        self.witnesses = Witnesses(gap, comparison, next(iter(starts), None), constants.boundaries)
        self.relevance = Relevance(gap.subject, before.new_names if before else ())
        self._keys = {home: constants.keys(home) for home in starts}
        kits = {home: Kit(chance, constants, Makers(home), self.relevance) for home in starts}
        steering = {home: Steering(kit, callers) for home, kit in kits.items()}
        self._breeder = Breeder(project, gap.subject, steering, chance)

    @property
    def has_reached_all(self) -> bool:
        """Every branch of the gap's lines, and with some result that a wrong computation would change."""
        if all(each.now.has_blank_result for each in self.witnesses.best):
            return False
        return self._takes_all({probe for each in self.witnesses.best for probe in each.now.coverage.probes})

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
        return (is_never_run and not self._acts_as_before) or is_unnoticed

    @property
    def looks_refactored(self) -> bool:
        return self.gap.subject.is_reshaped and not self.witnesses.comparison.has_seen_difference

    @property
    def _acts_as_before(self) -> bool:
        """Scenarios have taken every branch of the gap, and each went as it does on the old code."""
        return not self.witnesses.comparison.has_seen_difference and self._takes_all(self._probes)

    def _takes_all(self, probes: Collection[tuple[str, int]]) -> bool:
        lines = self._gap_lines(self.gap.probes.union(probes))
        return all(each.ran and each.branches_taken == each.branches for each in lines)

    def _gap_lines(self, probes: Collection[tuple[str, int]]) -> list[LineRun]:
        """What these probes show of the gap, and of the changed lines that no test runs."""
        subject = self.gap.subject
        wanted = self.gap.lines | (subject.changed - self.gap.run_lines - subject.dull_lines)
        states = self._lab.judge.lines_run([subject.source.path], probes) or {}
        return [each for (_, line), each in states.items() if line in wanted]

    def run_round(self) -> None:
        scenarios = [with_lookups(each, self._keys[each.home], self.relevance) for each in self._scenarios()]
        self.rounds += 1
        self.idle_rounds += 1 if scenarios else _HOPELESS
        readings = self._lab.read(scenarios, cover=[self.gap.subject.source.path])
        claims = list(map(Witness, scenarios, readings))
        for each in claims:
            self._learn(each.scenario, each.now)
        known = {probe for each in self.witnesses.best for probe in each.now.coverage.probes}
        for witness in self.witnesses.consider(list(filter(self._may_show_gap, claims))):
            self.idle_rounds *= known.issuperset(witness.now.coverage.probes)
            if parent := self._parents.get(_way(witness.scenario, witness.now)):
                parent.scenario, parent.promise = witness.scenario, _PROMISE_OF_WITNESS

    def _scenarios(self) -> list[Scenario]:
        if not self.rounds:
            return self._breeder.first_round(self._starts)
        is_due = (self.rounds + 1) % _ROUNDS_BETWEEN_PROPOSALS == 0 and not self.has_reached_all
        return self._breeder.next_round(self._parents.values(), asks_proposers=is_due)

    def _may_show_gap(self, claim: Witness) -> bool:
        is_sound = claim.now.status == "returned" or (
            claim.now.status == "threw" and self._lab.is_meant(claim.now)
        )
        return is_sound and not self.gap.lines.isdisjoint(claim.now.lines_of(self.gap.subject))

    def _learn(self, scenario: Scenario, reading: Reading) -> None:
        if scenario.extends or reading.status not in ("returned", "threw"):
            return
        if known := self._parents.get(way := _way(scenario, reading)):
            if known.promise < _PROMISE_OF_WITNESS and scenario.cost < known.scenario.cost:
                known.scenario = scenario
            return
        lines, probes = reading.lines_of(self.gap.subject), reading.coverage.probes
        branches = sum(each.branches_taken for each in self._gap_lines(probes)) if lines else 0
        # Until the changed method is entered, anything new in its file counts.
        has_entered = any(each for each, _ in self._seen)
        if not self.witnesses.best and (
            (lines, branches) not in self._seen or not (has_entered or self._probes >= probes)
        ):
            self.idle_rounds = 0
        self._seen.add((lines, branches))
        self._probes |= probes
        self._parents[way] = Parent(scenario, self._promise(reading, lines, branches), bool(reading.failure))

    def _promise(self, reading: Reading, lines: frozenset[int], branches: int) -> float:
        promise = 0.3
        if lines:
            promise += 3 + 6 * len(lines) / len(self.gap.subject.lines)
        if lines & self.gap.lines:
            promise += 4 + 2 * min(branches, 6) ** 1.5 + 4 * bool(reading.coverage.probes - self.gap.probes)
        return min(promise, _PROMISE_OF_WITNESS - 1) / (4 if reading.failure else 1)


def _way(scenario: Scenario, reading: Reading) -> object:
    """The same for scenarios that go the same way through the changed file."""
    return scenario.home, reading.exception, reading.coverage.probes, reading.has_blank_result
