"""What else could be asked at a test's end, beyond the getters of its objects."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from random import Random

from testhint.index.members import is_primitive
from testhint.index.routines import Tokens
from testhint.index.scope import Scope, arguments_of, scope_of
from testhint.index.tokens import is_string
from testhint.suggest.assertions import argument_spans, read_value_check
from testhint.suggest.checks import reads_as_check
from testhint.suggest.draft import Draft
from testhint.suggest.rendering import render
from testhint.suggest.scenarios.constants import Constants
from testhint.suggest.scenarios.harm import harm_in
from testhint.suggest.scenarios.subject import Subject
from testhint.suggest.worth import only_asks_for_null

_MOST_LIKELY = 10
_MOST_OTHER_INPUTS = 24


def asked_by(check: Tokens) -> Tokens:
    """The expression that a check is about."""
    if found := read_value_check(check):
        return found.actual
    spans = argument_spans(check, check.index("(")) if only_asks_for_null(check) else []
    return next((check[each] for each in spans if not is_string(check[each.start])), ())


def likely_queries(draft: Draft, checks: Sequence[Tokens]) -> list[str]:
    """Those of the proposed checks that ask one of the test's objects, or call only what its checks do."""
    asked = [each for each in map(asked_by, draft.routine.statements) if each]
    is_open = not any(map(reads_as_check, draft.routine.statements))
    known = {token for each in (checks[:1] if is_open else asked) for token in each}

    def is_on_subject(query: Tokens) -> bool:
        return query[0] in draft.variables or known.issuperset(
            name for name, after in pairwise(query) if after == "("
        )

    return list(map(render, islice(filter(is_on_subject, filter(None, map(asked_by, checks))), _MOST_LIKELY)))


def other_inputs(draft: Draft) -> Iterator[str]:
    """Where the last check is of a call with constants, that call with others that its code names."""
    text = render(asked_by(draft.routine.statements[-1])) if draft.routine.statements else ""
    scope, chance = draft.scope_of(f"{text};"), Random(draft.scope.name)
    for call in reversed(scope.calls_in(scope.node)):
        callee = scope.callee(call)
        literals = [each for each in enumerate(arguments_of(call)) if each[1].type.endswith("_literal")]
        body = scope_of(draft.members, callee) if callee and callee.owner.is_main and literals else None
        if not callee or not body or harm_in(draft.members).may_come_of([scope]):
            continue
        constants = constants_of(body, draft, chance)
        for _ in range(_MOST_OTHER_INPUTS):
            varied = text
            for at, node in sorted(dict(chance.choices(literals, k=2)).items(), reverse=True):
                name, of = callee.parameter(at)
                is_null = constants.tests_for_null and not is_primitive(of) and chance.random() < 0.1
                new = "null" if is_null else constants.value(of, name) or scope.source.of(node)
                varied = varied[: node.start_byte] + new + varied[node.end_byte :]
            yield varied
        return


def constants_of(method: Scope, draft: Draft, chance: Random) -> Constants:
    """They are taken as they are, since nothing trims these checks."""
    constants = Constants(Subject.whole(method), (), chance, alters_strings=False)
    routines = draft.members.classes.index.routines(draft.path)
    constants.learn_from((statement for each in routines for statement in each.statements), {method.name})
    return constants
