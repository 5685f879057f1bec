"""Takes out of a planned test whatever it can do without, and makes its values plain where they may be."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from testhint.suggest.scenarios.expectations import Expectations
from testhint.suggest.scenarios.lab import Lab
from testhint.suggest.scenarios.readings import Reading
from testhint.suggest.scenarios.relevance import Relevance
from testhint.suggest.scenarios.scenario import Scenario
from testhint.suggest.scenarios.subject import Subject
from testhint.untested.comparison import Witness
from testhint.untested.plans import Plan
from testhint.untested.simplifications import Simplification, applied, compatible, simplifications_of

_MOST_AT_ONCE = 24


class Trimmer:
    def __init__(
        self, subject: Subject, relevance: Relevance, lab: Lab, old: Mapping[str, str] | None
    ) -> None:
        self._subject, self._relevance, self._lab, self._old = subject, relevance, lab, old

    def trimmed(self, plan: Plan, rounds: int) -> Plan:
        """It still takes the same way, and fails where it did. Each round keeps one more fault in view."""
        faults = plan.caught[:: max(1, len(plan.caught) // rounds)][:rounds]
        versions = [self._subject.with_fault(each) for each in faults]
        refused = set[tuple[str, str]]()
        for _ in range(rounds):
            scenario = plan.witness.scenario
            options = [
                each for each in simplifications_of(scenario, self._subject) if each.key not in refused
            ][:_MOST_AT_ONCE]
            working = self._working(plan, {applied(scenario, [each]): each for each in options}, versions)
            refused |= {each.key for each in options if each not in working}
            if not working:
                break
            # Edits that work alone may not work together, so each longer run of them is tried.
            edits = compatible(list(working))
            runs = {applied(scenario, edits[: at + 1]): each for at, each in enumerate(edits) if at}
            plan = list(({edits[0]: working[edits[0]]} | self._working(plan, runs, versions)).values())[-1]
        return plan

    def _working(
        self, plan: Plan, options: Mapping[Scenario, Simplification], versions: Sequence[Mapping[str, str]]
    ) -> dict[Simplification, Plan]:
        scenarios = [each for each in options if each.is_sound]
        readings = self._lab.read(scenarios, cover=[self._subject.source.path])
        plans = list(
            filter(None, (self._same_plan(plan, *each) for each in zip(scenarios, readings, strict=True)))
        )
        for main in (*versions, *([] if self._old is None else [self._old])):
            others = zip(plans, self._lab.read([each.witness.scenario for each in plans], main), strict=True)
            plans = [
                each
                for each, other in others
                if each.fails_in(other) or (main is self._old and other.status == "does-not-compile")
            ]
        return {options[each.witness.scenario]: each for each in plans}

    def _same_plan(self, plan: Plan, scenario: Scenario, now: Reading) -> Plan | None:
        """With the same things checked, though their values may differ."""
        was, subject = plan.witness.now, self._subject
        ends = {(each.status, each.exception, each.line_of_throw(subject)) for each in (was, now)}
        if len(ends) > 1 or not all(subject.lines_of(each) & now.lines_of(subject) for each in plan.caught):
            return None
        expectations = Expectations(scenario, now, self._relevance.of_name)
        checks = [expectations.like(each) for each in plan.checks]
        witness = Witness(scenario, now, plan.witness.old)
        return replace(plan, witness=witness, checks=tuple(filter(None, checks))) if all(checks) else None
