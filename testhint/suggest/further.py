"""Adds to an ending the checks that catch faults which it still lets through."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from math import sqrt
from random import Random

from testhint.flags.fixes import Fix
from testhint.index.members import Callee
from testhint.index.routines import Tokens
from testhint.index.scope import Scope, arguments_of, scope_of, scopes_in
from testhint.index.source import parts
from testhint.index.testcases import id_of
from testhint.index.tokens import is_string, lex
from testhint.suggest.assertions import read_value_check
from testhint.suggest.confirmation import Bench
from testhint.suggest.draft import Draft
from testhint.suggest.faults import faults_of, is_plain
from testhint.suggest.rendering import render
from testhint.untested.constants import Constants
from testhint.untested.expectations import Check, Expectations
from testhint.untested.harm import Harm
from testhint.untested.homes import Home
from testhint.untested.housing import Housing
from testhint.untested.lab import BLANKS, Lab, Reading, imports_of
from testhint.untested.relevance import likeness_to
from testhint.untested.scenario import Scenario
from testhint.untested.subjects import Subject

_MOST_QUERIES = 10
_MOST_OTHER_INPUTS = 24
_MOST_FILES = 8
_MOST_FAULTS = 36
_SECONDS_KEPT = 10


class FurtherChecks:
    def __init__(self, bench: Bench, test: Scope, draft: Draft) -> None:
        """`draft` is the test with its ending so far."""
        self._bench, self._test, self._draft = bench, test, draft
        self._members = draft.members
        self._lab = Lab(draft.members, bench.judge)

    def drafts(self, candidates: Sequence[Tokens], most: int) -> list[Draft]:
        """Each has one check more than the one before. `candidates` say what else might be asked."""
        home = Housing(self._members).of_test(id_of(self._test))
        if not home or not (start := self._start(home, candidates)):
            return []
        scenario, now = start
        faulty = [
            self._read(scenario, fault)
            for fault in self._faults(now)
            if self._bench.budget.remaining > _SECONDS_KEPT
        ]
        missed = [each for each in faulty if each.status == "returned"]
        options = Expectations(scenario, now, likeness_to(scenario.tokens)).against(missed)
        drafts = [self._draft]
        for check in islice(self._telling(options, missed, scenario), most):
            forms = (
                _with_imports(home, drafts[-1].extended(render(each)))
                for each in check.forms(lex(check.part.root + check.part.path))
            )
            drafts += islice((each for each in forms if self._bench.run([each])[0].status == "passes"), 1)
        return drafts[1:]

    def _start(self, home: Home, candidates: Sequence[Tokens]) -> tuple[Scenario, Reading] | None:
        queries = [render(check.actual) for each in candidates if (check := read_value_check(each))][
            :_MOST_QUERIES
        ]
        for asked in ([*queries, *self._other_inputs()], queries[:3], []):
            lookups = tuple(("", each) for each in dict.fromkeys(asked) if each not in self._draft.before)
            scenario = Scenario(home, (), "", self._test, lookups, self._draft)
            [now] = self._lab.read([scenario], cover=self._main_files(asked))
            if now.status == "returned":
                steady = now.shared_with(self._lab.read([scenario], perturbed=True)[0])
                return (scenario, steady) if steady else None
        return None

    def _other_inputs(self) -> Iterator[str]:
        """Where the last check calls a function of constants, that function of others that its code names."""
        check = read_value_check(self._draft.routine.statements[-1])
        scope = self._draft.scope_of(f"{render(check.actual)};" if check else ";")
        for call in scope.calls_in(scope.node)[::-1]:
            callee, literals = (
                scope.callee(call),
                [each for each in arguments_of(call) if each.type.endswith("_literal")],
            )
            body = scope_of(self._members, callee) if callee and callee.owner.is_main and literals else None
            if (
                body
                and callee
                and "static" in callee.symbol.modifiers
                and not Harm(self._members).may_come_of([body])
            ):
                chance, lines = Random(self._test.name), frozenset(body.source.lines_of(body.node))
                constants, text = (
                    Constants(Subject(body, lines, (), True), (), chance),
                    scope.source.of(parts(parts(scope.node)[0])[0]),
                )
                for node in chance.choices(literals, k=_MOST_OTHER_INPUTS):
                    old, (name, of) = scope.source.of(node), callee.parameter(arguments_of(call).index(node))
                    new = (
                        constants.altered(old)
                        if is_string(old) and chance.random() < 0.4
                        else constants.value(of, name)
                    )
                    yield text[: node.start_byte] + (new or "null") + text[node.end_byte :]
                return

    def _main_files(self, queries: Sequence[str]) -> list[str]:
        """Those that the test calls into, and those that they call into."""
        scopes = [self._draft.scope, *(self._draft.scope_of(f"Object value = {each};") for each in queries)]
        callees: dict[Callee, None] = {}
        for scope in islice(scopes, 60):
            new = [
                each
                for each in map(scope.callee, scope.calls_in(scope.node))
                if each and each.owner.path and each not in callees
            ]
            callees |= dict.fromkeys(new)
            scopes += filter(None, (scope_of(self._members, each) for each in new))
        return list(dict.fromkeys(each.owner.path or "" for each in callees if each.owner.is_main))[
            :_MOST_FILES
        ]

    def _faults(self, now: Reading) -> list[Fix]:
        """On lines that ran, spread over the methods."""
        groups = []
        for path in sorted({path for path, _ in now.coverage.lines}):
            source, lines = (
                self._members.classes.index.source(path),
                {line for where, line in now.coverage.lines if where == path},
            )
            for scope in scopes_in(self._members, source, lines):
                faults = [] if is_plain(scope) or scope.name in ("toString", "hashCode") else faults_of(scope)
                groups.append([each for each in faults if source.line_of(each.start) in lines])
        faults = list(filter(None, chain.from_iterable(zip_longest(*groups))))
        return faults[:: max(1, len(faults) // _MOST_FAULTS)][:_MOST_FAULTS]

    def _read(self, scenario: Scenario, fault: Fix) -> Reading:
        source = self._members.classes.index.source(fault.path)
        return self._lab.read([scenario], {fault.path: fault.applied_to(source)})[0]

    def _telling(self, options: list[Check], missed: list[Reading], scenario: Scenario) -> Iterator[Check]:
        """A value that the test itself put in is worth a check, though no fault was planted in its getter."""
        given = " ".join(each for each in scenario.tokens if each[0] in "\"'0123456789")

        def gain(check: Check) -> float:
            literal = check.seen.literal or ""
            is_echo = literal not in (*BLANKS, "true") and len(literal) > 2 and literal.strip('"') in given
            return (sum(map(check.fails_in, missed)) + is_echo * bool(check.part.path)) * sqrt(
                min(check.worth, 1)
            )

        options = [
            each
            for each in options
            if each.is_of_value and render(lex(each.part.root + each.part.path)) not in self._checked
        ]
        while options and gain(best := max(options, key=gain)) > 0.4:
            yield best
            missed = [each for each in missed if not best.fails_in(each)]
            options = [
                each
                for each in options
                if each.part != best.part
                and not (
                    each.seen.literal == best.seen.literal
                    and each.part.names[-1:] == best.part.names[-1:]
                    and each.part.path
                )
            ]

    @property
    def _checked(self) -> set[str]:
        checks = filter(None, map(read_value_check, self._draft.routine.statements))
        return {render(each.actual) for each in checks}


def _with_imports(home: Home, draft: Draft) -> Draft:
    added = replace(draft, before=draft.before.rpartition(draft.lead)[2])
    return replace(draft, imports=tuple(sorted({*draft.imports, *imports_of(home, added)})))
