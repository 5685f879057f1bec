"""Chooses which witnesses become tests, and what each checks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from testhint.flags.fixes import Fix
from testhint.suggest.scenarios.expectations import Check, Expectations
from testhint.suggest.scenarios.readings import Reading
from testhint.suggest.scenarios.relevance import Relevance
from testhint.untested.comparison import Witness

_MOST_CHECKS = 3
_FEEBLE = 0.1
"""The worth of a check that says little more than that there is a value."""


@dataclass(frozen=True, eq=False)
class Plan:
    witness: Witness
    checks: tuple[Check, ...]
    """None where it expects an exception, or only that there is none any more."""
    caught: tuple[Fix, ...] = ()

    def fails_in(self, other: Reading) -> bool:
        if not self.checks:
            return (
                self.witness.now.disagrees(other)
                if self.witness.now.failure
                else other.status in ("threw", "broke")
            )
        return any(each.fails_in(other) for each in self.checks)


class Planner:
    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance
        self._checks: dict[Witness, list[Check]] = {}

    def plan(self, witness: Witness, wanted: Collection[Fix]) -> Plan | None:
        """It fails on the old code, and catches as many of the wanted faults as a few checks can."""
        faulty = {fault: reading for fault, reading in witness.faulty.items() if fault in wanted}
        checks = () if witness.now.failure else self._choose(witness, faulty)
        plan = Plan(witness, checks)
        has_point = (
            any(each.worth > _FEEBLE or (witness.old and each.fails_in(witness.old)) for each in checks)
            or witness.now.failure
            or (witness.old and not witness.scenario.extends)
        )
        caught = tuple(fault for fault, reading in faulty.items() if plan.fails_in(reading))
        is_sound = has_point and caught and (not witness.old or plan.fails_in(witness.old))
        return Plan(witness, checks, caught) if is_sound else None

    def _choose(self, witness: Witness, faulty: dict[Fix, Reading]) -> tuple[Check, ...]:
        if witness not in self._checks:
            others = [*witness.earlier, *witness.faulty.values()]
            checks = Expectations(witness.scenario, witness.now, self._relevance.of_name).against(others)
            self._checks[witness] = [each for each in checks if self._is_to_the_point(each, witness, others)]
        options, chosen, left = self._checks[witness], list[Check](), list(faulty.values())
        first = [each for each in options if all(map(each.fails_in, witness.earlier))]
        while len(chosen) < _MOST_CHECKS and (best := _best(options if chosen else first, left)):
            if chosen and not any(map(best.fails_in, left)):
                break
            chosen.append(best)
            left = [each for each in left if not best.fails_in(each)]
            # Once a value is checked, that it is not null goes without saying.
            options = [each for each in options if each.part != best.part]
        needed = (each for each in chosen if not any(_implies(other, each) for other in chosen))
        return tuple(sorted(needed, key=lambda each: -each.worth))

    def _is_to_the_point(self, check: Check, witness: Witness, others: Sequence[Reading]) -> bool:
        """Every check fails where the changed method throws, also one of what that never touches."""
        scenario = witness.scenario
        if any(check.fails_in(each) for each in others if each.status == "returned"):
            return True
        if check.part.root:
            getter = next(iter(check.part.names), "")
        else:
            getter = scenario.draft.scope.source.field(scenario.call, "name") if scenario.call else ""
        return not self._relevance.cannot_show(getter, scenario.tokens)


def _best(options: Sequence[Check], readings: Sequence[Reading]) -> Check | None:
    return max(options, key=lambda each: each.worth * (0.3 + sum(map(each.fails_in, readings))), default=None)


def _implies(check: Check, other: Check) -> bool:
    is_inside = (
        check.part.root == other.part.root
        and check.part.path.startswith(other.part.path)
        and check is not other
    )
    return is_inside and not other.is_of_value
