"""Checks of what a run shows at a test's end, chosen by the faults that they catch and the test does not."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from math import sqrt
from random import Random

from testhint.flags.fixes import Fix
from testhint.index.members import Callee
from testhint.index.routines import Tokens
from testhint.index.scope import Scope, scope_of
from testhint.index.source import parts
from testhint.index.testcases import id_of
from testhint.index.tokens import is_literal, lex
from testhint.suggest.candidates import Candidate
from testhint.suggest.checks import reads_as_check
from testhint.suggest.confirmation import Bench, Step
from testhint.suggest.draft import Draft
from testhint.suggest.faults import faults_of, is_plain
from testhint.suggest.queries import asked_by, constants_of, likely_queries, other_inputs
from testhint.suggest.rendering import render
from testhint.suggest.scenarios.expectations import Check, Expectations
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.housing import Housing
from testhint.suggest.scenarios.lab import Lab
from testhint.suggest.scenarios.lookups import with_lookups
from testhint.suggest.scenarios.readings import BLANKS, INTERACTION, Part, Reading
from testhint.suggest.scenarios.relevance import Relevance, likeness_to
from testhint.suggest.scenarios.scenario import Scenario
from testhint.suggest.scenarios.subject import Subject
from testhint.suggest.worth import only_asks_for_null
from testhint.turns import in_turns

_MOST_METHODS = 60
_MOST_FILES = 8
_MOST_FAULTS = 36
_SECONDS_KEPT = 10
_LEAST_GAIN = 0.4


class FurtherChecks:
    def __init__(self, bench: Bench, test: Scope, draft: Draft) -> None:
        """`draft` is the test as far as it goes."""
        self._bench, self._test, self._draft = bench, test, draft
        self._members = draft.members
        self._lab = Lab(draft.members, bench.judge)
        statements = draft.routine.statements
        self._checked = {render(asked_by(each)) for each in statements if not only_asks_for_null(each)}

    def steps(self, candidates: Sequence[Tokens], most: int) -> list[Step]:
        """Each passes after those before it. `candidates` say what else might be asked."""
        home, budget = Housing(self._members).of_test(id_of(self._test)), self._bench.budget
        queries = likely_queries(self._draft, candidates)
        methods = self._methods_under_test(queries)
        if not home or not (start := self._start(home, queries, methods)):
            return []
        scenario, now = start
        faults = () if budget.is_short else _faults_on_lines_run(methods, now)
        faulty = [self._read(scenario, each) for each in faults if budget.remaining > _SECONDS_KEPT]
        missed = [each for each in faulty if each.status == "returned"]
        options = Expectations(scenario, now, likeness_to(scenario.tokens)).against(missed)
        steps: list[Step] = []
        for check in islice(self._telling(list(filter(self._is_new_value, options)), missed), most):
            draft = steps[-1].draft if steps else self._draft
            forms = (_step(home, draft, each) for each in check.forms(lex("".join(check.part))))
            steps += islice(
                (each for each in forms if self._bench.run([each.draft])[0].status == "passes"), 1
            )
        outcomes = self._bench.run([each.draft for each in steps], perturbed=True)
        return steps[: sum(1 for _ in takewhile(lambda each: each.status == "passes", outcomes))]

    def _methods_under_test(self, queries: Sequence[str]) -> list[Scope]:
        """What the last action and the checks call, and what those call. The set-up is not under test."""
        calls = list(zip(self._draft.routine.statements, self._draft.calls, strict=True))
        actions = [
            at
            for at, (code, own) in enumerate(calls)
            if not reads_as_check(code) and any(each.owner.path for each in own)
        ]
        pending = [callee for _, own in calls[max(actions, default=0) :] for callee in reversed(own)]
        pending += (callee for each in queries for callee in _callees(self._draft.scope_of(f"{each};")))
        found: dict[object, Scope] = {}
        for callee in pending:
            key = callee.owner.path, callee.symbol.span
            if key not in found and len(found) < _MOST_METHODS and (body := scope_of(self._members, callee)):
                found[key] = body
                pending += _callees(body)
        return [each for each in found.values() if each.owner.is_main]

    def _start(
        self, home: Home, queries: Sequence[str], methods: Sequence[Scope]
    ) -> tuple[Scenario, Reading] | None:
        """With fewer queries, where one does not compile."""
        bare = Scenario(home, (), "", self._test, opening=self._draft)
        for method in methods[:1]:
            keys = constants_of(method, self._draft, Random(0)).keys(home)
            bare = with_lookups(bare, keys, Relevance(Subject.whole(method), ()))
        cover = list(dict.fromkeys(each.source.path for each in methods))[:_MOST_FILES]
        for asked in ([*queries, *other_inputs(self._draft)], queries[:3], []):
            lookups = (("", each) for each in dict.fromkeys(asked) if each not in self._checked)
            scenario = replace(bare, lookups=(*bare.lookups, *lookups))
            [now] = self._lab.read([scenario], cover=cover)
            if now.status == "returned":
                steady = now.shared_with(self._lab.read([scenario], perturbed=True)[0])
                return (scenario, steady) if steady else None
        return None

    def _read(self, scenario: Scenario, fault: Fix) -> Reading:
        source = self._members.classes.index.source(fault.path)
        return self._lab.read([scenario], {fault.path: fault.applied_to(source)})[0]

    def _telling(self, options: list[Check], missed: list[Reading]) -> Iterator[Check]:
        def gain(check: Check) -> float:
            return (sum(map(check.fails_in, missed)) + self._is_echo(check)) * sqrt(min(check.worth, 1))

        needs_one = not any(map(reads_as_check, self._draft.routine.statements))
        while options:
            best = max(options, key=lambda each: gain(each) + each.worth / 10)
            if gain(best) <= _LEAST_GAIN and not needs_one:
                return
            yield best
            missed, needs_one = [each for each in missed if not best.fails_in(each)], False
            options = [each for each in options if not _says_the_same(each, best)]

    def _is_echo(self, check: Check) -> bool:
        """A value that the test put in is worth a check, though no fault was planted in its getter."""
        literal, of = check.seen.literal or "", self._draft.variables.get(check.part.root)
        declared = self._members.classes.find(of.name) if of else None
        is_new_object = check.part.root in self._draft.locals or not parts(
            self._test.node.child_by_field_name("body")
        )
        given = " ".join(
            filter(is_literal, lex(self._test.source.text if is_new_object else self._draft.before))
        )
        is_telling = literal not in (*BLANKS, "true") and len(literal) > 2 and literal.strip('"') in given
        return is_telling and bool(check.part.getters and declared and declared.is_main)

    def _is_new_value(self, check: Check) -> bool:
        is_checked = render(lex("".join(check.part))) in self._checked
        return check.is_of_value and not is_checked and not self._is_own_input(check.part)

    def _is_own_input(self, part: Part) -> bool:
        """Whether it is in a constant or a collection that the test made for itself."""
        scope = self._draft.scope
        local = scope.locals_at(len(self._draft.before)).get(part.root)
        if not local or part.path.startswith(INTERACTION) or part.path == ".toString()":
            return False
        callees = map(scope.callee, scope.calls_in(local.value)) if local.value else ()
        return not any(each and each.owner.path for each in callees)


def _callees(scope: Scope) -> list[Callee]:
    return list(filter(None, map(scope.callee, scope.calls_in(scope.node))))


def _faults_on_lines_run(methods: Sequence[Scope], now: Reading) -> list[Fix]:
    """Spread over the methods."""
    groups = (
        [
            fault
            for fault in faults_of(each)
            if (fault.path, each.source.line_of(fault.start)) in now.coverage.lines
        ]
        for each in methods
        if not is_plain(each) and each.name not in ("toString", "hashCode")
    )
    faults = in_turns(groups)
    return faults[:: max(1, len(faults) // _MOST_FAULTS)][:_MOST_FAULTS]


def _says_the_same(check: Check, other: Check) -> bool:
    """One value may be read along two paths."""
    is_same_getter = bool(check.part.path) and check.part.names[-1:] == other.part.names[-1:]
    return check.part == other.part or (is_same_getter and check.seen.literal == other.seen.literal)


def _step(home: Home, draft: Draft, statement: Tokens) -> Step:
    code = render(statement)
    return Step(Candidate(statement), statement, draft.extended(code, home.imports_for(code)), "passes")
