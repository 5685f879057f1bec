"""Finds the changed methods that no test notices, and closes each gap, the most valuable first."""

from collections.abc import Sequence
from dataclasses import replace

from testhint.flags.fixes import Fix
from testhint.flags.testrun import TestRun
from testhint.index.declarations import read_modifiers
from testhint.judge.trials import Trial
from testhint.listing import listing
from testhint.project import Project
from testhint.suggest.scenarios.housing import Housing
from testhint.suggest.scenarios.lab import Lab
from testhint.suggest.scenarios.subject import Subject
from testhint.untested.before import Before
from testhint.untested.callers import callers_of
from testhint.untested.closing import Closer, NewTest
from testhint.untested.effort import effort_for
from testhint.untested.gaps import GapFinder
from testhint.untested.reporting import text_with
from testhint.untested.search import Search
from testhint.untested.starts import starts_for

_MOST_IN_HOOK = 3
_MOST_NAMED = 5
_MOST_TRIED_AGAIN = 3
_MOST_TESTS_IN_NEW_FILE = 12
_SECONDS_TO_CLOSE = 2.5
_LOOKS_REFACTORED = "seemed only refactored, so no test was sought. A larger --budget searches further."


class GapHunt:
    def __init__(self, project: Project, run: TestRun, before: Before | None) -> None:
        self._project, self._ledger, self._run, self._before = project, project.ledger, run, before
        self._budget, self._effort = project.budget, effort_for(project.budget)
        self._finder, self._housing = GapFinder(run, project.budget), Housing(project.members)
        self._lab = Lab(project.members, run.judge)
        self._closer = Closer(
            self._lab, self._finder, before.sources if before else None, project.budget, self._effort
        )
        self._time_for_refactorings = self._effort.share_for_refactorings * project.budget.seconds
        self._interrupted: Search | None = None
        """In a round, by the end of the budget."""
        self._found: dict[object, list[NewTest]] = {}
        """By finding. All the tests of a new file make one."""

    def run(self, subjects: Sequence[Subject]) -> list[list[NewTest]]:
        """The tests of each finding."""
        waiting = sorted(filter(self._is_measured, subjects), key=self._promise, reverse=True)
        effort, searches = self._effort, list[Search]()
        tries = max(2, effort.faults_tried // max(1, len(waiting)))
        while waiting and not self._is_over:
            subject, at_start = waiting[0], self._budget.remaining
            if subject.is_reshaped and self._time_for_refactorings <= 0:
                self._ledger.skip(subject.source.path, _LOOKS_REFACTORED, waiting.pop(0).title)
                continue
            self._project.progress(f"Looking for what no test notices in {subject.title}")
            search = self._search_for(subject, tries)
            if search and not self._pursue(search, effort.first_rounds, len(waiting) - 1):
                searches.append(search)
                self._time_for_refactorings -= (at_start - self._budget.remaining) * search.looks_refactored
            del waiting[: bool(search) or not self._budget.spent]
        for rounds in range(effort.first_rounds * 2, effort.rounds + 1, effort.first_rounds):
            searches = [each for each in searches if self._is_over or not self._pursue(each, rounds, 0)]
        cut_short = [
            each.gap.subject
            for each in searches
            if each is self._interrupted or (self._is_over and not self._is_exhausted(each, effort.rounds))
        ]
        unclosed = [each.gap.subject for each in searches if self._is_worth_a_note(each)]
        self._say_what_is_left(waiting + cut_short, unclosed)
        return list(self._found.values())

    @property
    def _is_over(self) -> bool:
        return self._budget.spent or (self._project.is_hook and len(self._found) >= _MOST_IN_HOOK)

    def _is_worth_a_note(self, search: Search) -> bool:
        gap, fault = search.gap, search.gap.faults[0]
        if not search.is_real_gap or search.looks_refactored:
            return False
        # Only some of the tests have met the fault so far.
        return gap.is_unreached(fault) or self._finder.survives(gap.subject, fault)

    def _promise(self, subject: Subject) -> tuple[bool, float, int]:
        """A private method is the harder to get to."""
        is_private = "private" in read_modifiers(subject.source, subject.scope.node)
        unreached = self._finder.unreached_lines(subject) / (3 if is_private else 1)
        return not subject.is_reshaped, unreached, len(subject.changed)

    def _is_measured(self, subject: Subject) -> bool:
        judge, path = self._run.judge, subject.source.path
        if judge.lines_run([path], ()) is None:
            self._ledger.skip(path, f"untested changes were not sought: {judge.why_no_coverage}")
            return False
        return True

    def _search_for(self, subject: Subject, tries: int) -> Search | None:
        if not (gap := self._finder.find(subject, tries, self._effort.survivors)):
            return None
        gap = replace(
            gap, faults=tuple(each for each in gap.faults if not self._is_caught_already(subject, each))
        )
        if not gap.faults:
            return None
        callers = callers_of(subject)
        starts = starts_for(gap, callers, self._finder, self._housing, self._effort.seeds)
        return Search(self._project, gap, callers, starts, self._lab, self._before)

    def _is_caught_already(self, subject: Subject, fault: Fix) -> bool:
        """By a test that another method of the change has got."""
        found = (each for tests in self._found.values() for each in tests)
        reaching = [
            each for each in found if each.plan.witness.now.lines_of(subject) & subject.lines_of(fault)
        ]
        outcomes = (
            self._lab.run(each.plan.witness.scenario, [each.draft], subject.with_fault(fault))[0]
            for each in reaching[:_MOST_TRIED_AGAIN]
        )
        return any(each.status == "fails" for each in outcomes)

    def _pursue(self, search: Search, rounds: int, waiting: int) -> bool:
        """Whether the gap is closed. `waiting` methods have yet to get their turn."""
        enough = max(_SECONDS_TO_CLOSE, self._budget.remaining * waiting / (waiting + 2))
        while not self._budget.spent and not self._has_searched_enough(search, rounds, enough):
            search.run_round()
            self._interrupted = search if self._budget.spent else None
        is_closed = bool(search.witnesses.best) and self._keep(self._closer.close(search))
        return is_closed or not self._finder.still_open(search.gap.faults)

    def _has_searched_enough(self, search: Search, rounds: int, seconds_kept: float) -> bool:
        if not search.witnesses.best:
            return self._is_exhausted(search, rounds) or (
                search.rounds > 0 and seconds_kept > max(self._budget.remaining, _SECONDS_TO_CLOSE)
            )
        further = self._effort.rounds_to_improve
        is_due = self._budget.remaining < seconds_kept or search.rounds >= rounds + 2 * further
        return is_due or search.idle_rounds >= (min(1, further) if search.has_reached_all else further)

    def _is_exhausted(self, search: Search, rounds: int) -> bool:
        """A line that never ran deserves more patience than a fault that may change nothing."""
        patience = self._effort.patience * (3 if search.is_real_gap else 1)
        most = rounds if search.is_real_gap else min(rounds, self._effort.rounds_on_suspicion)
        if search.looks_refactored and self._budget.is_short:
            most = min(most, 1 + search.is_real_gap)
        return search.rounds >= most or search.idle_rounds >= patience

    def _keep(self, tests: list[NewTest]) -> bool:
        """The last run is of the whole class, exactly as the edits leave it."""
        if not tests:
            return False
        home = tests[0].home
        key = home if home.is_new else tests[0].gap.subject
        known = {each.body for found in self._found.values() for each in found}
        if not (tests := list({each.body: each for each in tests if each.body not in known}.values())):
            return True
        tests = [*self._found.get(key, ()), *tests][:_MOST_TESTS_IN_NEW_FILE]
        outcome = self._run.judge.run(Trial({home.source.path: text_with(tests)}, (home.test_id(None),)))
        passed = {each.test.method for each in outcome.results if each.status == "passes"}
        is_harmless = all(
            each.test in self._run.failing for each in outcome.results if each.status == "fails"
        )
        if (
            holds := is_harmless
            and not self._budget.spent
            and passed.issuperset(each.draft.scope.name for each in tests)
        ):
            self._found[key] = tests
        return holds

    def _say_what_is_left(self, unexamined: Sequence[Subject], unclosed: Sequence[Subject]) -> None:
        for path in dict.fromkeys(each.source.path for each in unexamined):
            why = self._budget.reason if self._budget.spent else f"the hook stops at {_MOST_IN_HOOK} tests"
            self._ledger.skip(path, f"not all of it was searched for untested changes: {why}")
        if unclosed:
            names = listing(dict.fromkeys(each.title for each in unclosed), _MOST_NAMED)
            self._ledger.note(f"No test was found for what the related tests leave unchecked in {names}.")
