"""Makes a search's witnesses into tests that the build has confirmed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt

from testhint.budget import Budget
from testhint.flags.fixes import Fix
from testhint.suggest.draft import Draft
from testhint.suggest.scenarios.homes import PROBE_NAME, Home
from testhint.suggest.scenarios.lab import Lab
from testhint.suggest.scenarios.subject import UNDO
from testhint.turns import in_turns
from testhint.untested.comparison import Witness
from testhint.untested.effort import Effort
from testhint.untested.gaps import Gap, GapFinder
from testhint.untested.naming import name_for
from testhint.untested.plans import Plan, Planner
from testhint.untested.search import Search
from testhint.untested.trimming import Trimmer
from testhint.untested.writing import Writer

_MOST_TESTS = 3
_MOST_FAILURES = 4
_SECONDS_FOR_A_TEST = 2.0
"""Short of this, one test has to do."""


@dataclass(frozen=True)
class NewTest:
    gap: Gap
    plan: Plan
    draft: Draft
    fault: Fix
    """One that it was seen to catch, and that the project's tests let through."""
    compiles_on_old_code: bool

    @property
    def home(self) -> Home:
        return self.plan.witness.scenario.home

    @property
    def body(self) -> str:
        return self.draft.before.partition("{")[2]


class Closer:
    def __init__(
        self, lab: Lab, finder: GapFinder, old: Mapping[str, str] | None, budget: Budget, effort: Effort
    ) -> None:
        self._lab, self._finder, self._old, self._budget, self._effort = lab, finder, old, budget, effort

    def close(self, search: Search) -> list[NewTest]:
        """All for one test class. An old test that is extended stands alone."""
        witnesses = search.witnesses.best[: self._effort.witnesses]
        wanted, tests, failures = self._match(search, witnesses), list[NewTest](), 0
        trimmer = Trimmer(search.gap.subject, search.relevance, self._lab, self._old)
        planner, left = Planner(search.relevance), list(witnesses)
        while (
            len(tests) < _MOST_TESTS
            and failures < _MOST_FAILURES
            and self._budget.remaining > _SECONDS_FOR_A_TEST * bool(tests)
        ):
            wanted = self._finder.still_open(wanted)
            plans = list(filter(None, (planner.plan(each, wanted) for each in left)))
            if not plans:
                break
            plan = max(
                plans,
                key=lambda each: (
                    (len(each.caught) + 1) * _quality(each) / (12 + search.witnesses.cost(each.witness))
                ),
            )
            left.remove(plan.witness)
            if not (
                test := self._confirmed(
                    search.gap, trimmer.trimmed(plan, self._effort.trimming_rounds), is_first=not tests
                )
            ):
                failures += 1
                continue
            tests.append(test)
            wanted = [each for each in wanted if each not in plan.caught]
            left = [each for each in left if each.scenario.home is test.home and not each.scenario.extends]
        search.witnesses.clear()
        return tests

    def _match(self, search: Search, witnesses: Sequence[Witness]) -> list[Fix]:
        """Runs the witnesses with each fault that they reach, and gives those faults."""
        subject, by_line = search.gap.subject, dict[int, list[Fix]]()
        reaching = {
            fault: [each for each in witnesses if each.now.lines_of(subject) & subject.lines_of(fault)]
            for fault in search.gap.faults
        }
        for fault in filter(reaching.get, search.gap.faults):
            by_line.setdefault(subject.source.line_of(fault.start), []).append(fault)
        faults, caught = in_turns(by_line.values()), 0
        for tried, fault in enumerate(faults):
            has_enough = (
                tried >= self._effort.faults_matched or self._budget.remaining < _SECONDS_FOR_A_TEST * 1.5
            )
            if (caught and has_enough) or tried >= 2 * self._effort.faults_matched:
                break
            readings = self._lab.read([each.scenario for each in reaching[fault]], subject.with_fault(fault))
            for witness, reading in zip(reaching[fault], readings, strict=True):
                witness.faulty[fault] = reading
                caught += witness.now.disagrees(reading)
        return faults

    def _confirmed(self, gap: Gap, plan: Plan, *, is_first: bool) -> NewTest | None:
        subject = gap.subject
        scenario = plan.witness.scenario
        if not (written := Writer(plan, self._lab, subject.source.path).passing_draft()):
            return None
        draft, coverage = written

        def status(main: Mapping[str, str], *, perturbed: bool = False) -> str:
            return self._lab.run(scenario, [draft], main, perturbed=perturbed)[0].status

        on_old = "fails" if self._old is None else status(self._old)
        # A check may name a getter that is only new or renamed, and that shows no change of behaviour.
        is_new = subject.is_new_logic and all(each.kind != UNDO for each in subject.faults)
        is_telling = on_old == "fails" or (on_old == "does-not-compile" and (is_new or plan.witness.undone))
        if not is_telling or status({}, perturbed=True) != "passes":
            return None
        caught = (
            each
            for each in _clearest_first(gap, plan.caught)[:3]
            if status(subject.with_fault(each)) == "fails"
        )
        fault = next(
            (
                each
                for each in caught
                if not is_first or self._finder.survives(subject, each, scenario.home.test_id(None))
            ),
            None,
        )
        if not fault:
            return None
        # The probe ran more than the test does, which must not get into its name.
        plan = replace(plan, witness=replace(plan.witness, now=replace(plan.witness.now, coverage=coverage)))
        if not scenario.extends:
            draft = replace(draft, before=draft.before.replace(PROBE_NAME, name_for(plan, subject), 1))
        return NewTest(gap, plan, draft, fault, on_old == "fails")


def _quality(plan: Plan) -> float:
    """A check of a natural value beats one of a remote value, or of there being one."""
    worth = max((each.worth for each in plan.checks), default=1.0 if plan.witness.now.failure else 0.3)
    return sqrt(min(1.0, worth))


def _clearest_first(gap: Gap, faults: Sequence[Fix]) -> list[Fix]:
    return sorted(faults, key=lambda each: (not gap.is_unreached(each), each.kind == UNDO, each.start))
