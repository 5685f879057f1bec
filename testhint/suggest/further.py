"""Checks of what a run shows at a test's end, chosen by the faults that they catch and the test does not."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, takewhile, zip_longest
from math import sqrt
from random import Random

from testhint.flags.fixes import Fix
from testhint.index.members import Callee, is_primitive
from testhint.index.routines import Tokens
from testhint.index.scope import Scope, arguments_of, scope_of, scopes_in
from testhint.index.testcases import id_of
from testhint.index.tokens import is_string, lex
from testhint.suggest.adaptation import declared_name
from testhint.suggest.assertions import argument_spans, read_value_check
from testhint.suggest.candidates import Candidate
from testhint.suggest.checks import reads_as_check
from testhint.suggest.confirmation import Bench, Step
from testhint.suggest.draft import Draft
from testhint.suggest.faults import faults_of, is_plain
from testhint.suggest.rendering import render
from testhint.suggest.worth import only_asks_for_null
from testhint.untested.constants import Constants
from testhint.untested.expectations import Check, Expectations
from testhint.untested.harm import Harm
from testhint.untested.homes import Home
from testhint.untested.housing import Housing
from testhint.untested.lab import BLANKS, INTERACTION, Lab, Part, Reading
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

    def steps(self, candidates: Sequence[Tokens], most: int) -> list[Step]:
        """Each passes after those before it. `candidates` say what else might be asked."""
        home = Housing(self._members).of_test(id_of(self._test))
        if not home or not (start := self._start(home, candidates)):
            return []
        (scenario, now), budget = start, self._bench.budget
        faults = () if budget.is_short else self._faults(now)
        faulty = [self._read(scenario, each) for each in faults if budget.remaining > _SECONDS_KEPT]
        missed = [each for each in faulty if each.status == "returned"]
        options = Expectations(scenario, now, likeness_to(scenario.tokens)).against(missed)
        steps: list[Step] = []
        for check in islice(self._telling(options, missed, scenario), most):
            forms = (
                _step(home, steps[-1].draft if steps else self._draft, each)
                for each in check.forms(lex(check.part.root + check.part.path))
            )
            steps += islice(
                (each for each in forms if self._bench.run([each.draft])[0].status == "passes"), 1
            )
        outcomes = self._bench.run([each.draft for each in steps], perturbed=True)
        return steps[: sum(1 for _ in takewhile(lambda each: each.status == "passes", outcomes))]

    def _start(self, home: Home, candidates: Sequence[Tokens]) -> tuple[Scenario, Reading] | None:
        wanted = (_asked_by(each) for each in candidates)
        queries = [render(each) for each in wanted if each and self._is_on_subject(each, candidates[0])][
            :_MOST_QUERIES
        ]
        for asked in ([*queries, *self._other_inputs()], queries[:3], []):
            lookups = tuple(("", each) for each in dict.fromkeys(asked) if each not in self._checked)
            scenario = Scenario(home, (), "", self._test, lookups, self._draft)
            [now] = self._lab.read([scenario], cover=self._main_files(asked))
            if now.status == "returned":
                steady = now.shared_with(self._lab.read([scenario], perturbed=True)[0])
                return (scenario, steady) if steady else None
        return None

    def _is_on_subject(self, query: Tokens, likeliest: Tokens) -> bool:
        """It asks one of the test's objects, or calls only what the test or its likeliest check does."""
        called = {name for name, after in pairwise(query) if after == "("}
        return query[0] in self._draft.variables or called.issubset(
            lex(self._draft.before) + likeliest * (not self._checked)
        )

    def _other_inputs(self) -> Iterator[str]:
        """Where the last check is of a call with constants, that call with others that its code names."""
        check = next(filter(None, map(read_value_check, self._draft.routine.statements[-1:])), None)
        text = render(check.actual) if check else ""
        scope = self._draft.scope_of(f"{text};")
        for call in reversed(scope.calls_in(scope.node)):
            callee = scope.callee(call)
            literals = {
                node: at for at, node in enumerate(arguments_of(call)) if node.type.endswith("_literal")
            }
            body = scope_of(self._members, callee) if callee and callee.owner.is_main and literals else None
            if body and callee and not Harm(self._members).may_come_of([scope]):
                chance, constants = self._constants_of(body)
                for _ in range(_MOST_OTHER_INPUTS):
                    varied = text
                    for node in sorted(
                        set(chance.choices(list(literals), k=2)), key=literals.__getitem__, reverse=True
                    ):
                        old, (name, of) = scope.source.of(node), callee.parameter(literals[node])
                        new = (
                            constants.altered(old)
                            if is_string(old) and chance.random() < 0.3
                            else constants.value(of, name)
                        )
                        is_null = constants.tests_for_null and not is_primitive(of) and chance.random() < 0.1
                        varied = (
                            varied[: node.start_byte]
                            + ("null" if is_null else new or old)
                            + varied[node.end_byte :]
                        )
                    yield varied
                return

    def _constants_of(self, method: Scope) -> tuple[Random, Constants]:
        chance, lines = Random(self._test.name), frozenset(method.source.lines_of(method.node))
        constants = Constants(Subject(method, lines, (), is_new_logic=True), (), chance)
        routines = self._members.classes.index.routines(self._draft.path)
        constants.learn_from((statement for each in routines for statement in each.statements), {method.name})
        return chance, constants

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
            return (sum(map(check.fails_in, missed)) + is_echo * bool(check.part.getters)) * sqrt(
                min(check.worth, 1)
            )

        options = [
            each
            for each in options
            if each.is_of_value
            and self._is_of_main(each.part)
            and render(lex(each.part.root + each.part.path)) not in self._checked
        ]
        needs_one = not any(map(reads_as_check, self._draft.routine.statements))
        while options and (
            gain(best := max(options, key=lambda each: gain(each) + each.worth / 10)) > 0.4 or needs_one
        ):
            needs_one = False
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

    def _is_of_main(self, part: Part) -> bool:
        """Not what the test itself put in a constant or a collection of its own."""
        values = (
            each[each.index("=") :]
            for each in self._draft.routine.statements
            if declared_name(each) == part.root and "=" in each
        )
        scope = self._draft.scope_of(f"Object value {render(next(values, ('=', 'null', ';')))}")
        callees = map(scope.callee, scope.calls_in(scope.node))
        is_local_input = part.root in self._draft.locals and not any(
            each and each.owner.path for each in callees
        )
        return not is_local_input or part.path.startswith(INTERACTION) or part.path == ".toString()"

    @property
    def _checked(self) -> set[str]:
        checks = filter(None, map(read_value_check, self._draft.routine.statements))
        return {render(each.actual) for each in checks}


def _asked_by(check: Tokens) -> Tokens:
    """The expression that a check is about."""
    if found := read_value_check(check):
        return found.actual
    spans = argument_spans(check, check.index("(")) if only_asks_for_null(check) else []
    return next((check[each] for each in spans if not is_string(check[each.start])), ())


def _step(home: Home, draft: Draft, statement: Tokens) -> Step:
    code = render(statement)
    return Step(Candidate(statement), statement, draft.extended(code, home.imports_for(code)), "passes")
