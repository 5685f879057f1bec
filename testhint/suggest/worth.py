"""Which candidates are worth adding to a test that has to end in a check."""

import re

from testhint.index.routines import Tokens
from testhint.index.scope import COMPARISONS
from testhint.index.symbols import BOOLEAN
from testhint.index.tokens import is_literal
from testhint.suggest.adaptation import declared_name
from testhint.suggest.assertions import argument_spans, is_constant, read_value_check
from testhint.suggest.candidates import Candidate
from testhint.suggest.checks import is_left_hanging, reads_as_check
from testhint.suggest.draft import Draft
from testhint.suggest.rendering import render
from testhint.suggest.stability import Origin
from testhint.suggest.under_test import method_under_test, name_fit

_CONTAINERS = ("java.util.Collection", "java.util.Map", "java.util.Optional")
_SELF_COMPARISON = re.compile(r"\( (\w+) (?:\) )?\. (?:equals|is(?:Not)?(?:EqualTo|SameAs)) \( \1 \)")


def uncalled_target(draft: Draft) -> str | None:
    """The method that the test is clearly named after, while the test has yet to call it."""
    target = method_under_test(draft)
    if not target or name_fit(draft, target) < 0.9 or target.symbol.name == "new":
        return None
    return (
        None if any(target.symbol.name in each for each in draft.routine.statements) else target.symbol.name
    )


def is_new_action(draft: Draft, candidate: Candidate) -> bool:
    statement = candidate.statement
    return (
        not reads_as_check(statement)
        and _value_of(statement) not in map(_value_of, draft.routine.statements)
        and candidate.vetting.is_sound
        and "println" not in statement
    )


def _value_of(statement: Tokens) -> Tokens:
    """A second object may be made in the same way, but a call is not worth making again."""
    value = statement[statement.index("=") + 1 :] if "=" in statement else statement
    return statement if value[0] == "new" else value


def is_worthwhile_check(draft: Draft, candidate: Candidate) -> bool:
    """It could fail through a fault of the main code, and would not through one of the machine."""
    statement, callees = candidate.statement, candidate.vetting.callees
    if (
        not reads_as_check(statement)
        or is_left_hanging(statement)
        or "fail" in statement
        or candidate.vetting.unknown_names
    ):
        return False
    values = {
        name: each[each.index("=") + 1 : -1]
        for each in draft.routine.statements
        if "=" in each and (name := declared_name(each))
    }
    constants = {
        name for name, value in values.items() if all(is_literal(token) or token == "-" for token in value)
    }
    variables = {token for token in statement if token in draft.variables} - constants
    calls_main = any(each.owner.is_main for each in callees)
    # It must be about what the test has done so far.
    earlier = {token for each in draft.routine.statements for token in each}
    classes = {each.owner.symbol.simple_name for each in callees if each.owner.is_main}
    if earlier and not (classes & earlier or any(token in draft.variables for token in statement)):
        return False
    if not _reaches_main(draft, candidate) or _compares_with_itself(statement):
        return False
    if only_asks_for_null(statement) and not calls_main:
        return any(name in values and values[name][0] != "new" for name in variables)
    return (calls_main or bool(variables)) and not _may_hold_by_chance(draft, candidate)


def expects_wrong_kind(draft: Draft, statement: Tokens) -> bool:
    """A number of a collection, or a string of a question. Both compile, so only a run would refuse them."""
    check = read_value_check(statement)
    if not check or check.is_boolean or (expected := statement[check.expected][-1]) == "null":
        return False
    of = draft.type_of(render(check.actual))
    is_container = any(each.name in _CONTAINERS for _, each in draft.members.classes.ancestors(of))
    return is_container or (of == BOOLEAN and expected not in ("true", "false"))


def _may_hold_by_chance(draft: Draft, candidate: Candidate) -> bool:
    """Where the clock or chance plays a part, only a bare question such as isValid() is safe."""
    check = read_value_check(candidate.statement)
    if not check or not Origin(draft, candidate.statement, candidate.vetting.callees).may_vary:
        return False
    return not check.is_boolean or any(is_literal(each) or each in COMPARISONS for each in check.actual)


def _compares_with_itself(statement: Tokens) -> bool:
    spans = argument_spans(statement, statement.index("(")) if "(" in statement else []
    arguments = [statement[each] for each in spans if not is_constant(statement[each])]
    return len(set(arguments)) < len(arguments) or bool(_SELF_COMPARISON.search(" ".join(statement)))


def only_asks_for_null(statement: Tokens) -> bool:
    return not {"assertNotNull", "isNotNull", "notNullValue"}.isdisjoint(statement)


def _reaches_main(draft: Draft, candidate: Candidate) -> bool:
    """Whether the test would touch anything but the JDK. A field or a helper may lead to main code."""
    callees = [*candidate.vetting.callees, *(callee for calls in draft.calls for callee in calls)]
    tokens = {*candidate.statement, *(token for each in draft.routine.statements for token in each)}
    has_field = any(token in draft.variables and token not in draft.locals for token in tokens)
    is_library = any(not each.name.startswith("java.") and "." in each.name for each in draft.locals.values())
    return has_field or is_library or any(each.owner.path for each in callees)


def stays_on_subject(draft: Draft, statement: Tokens) -> bool:
    """For a check beyond the first, which is added only where it plainly belongs."""
    names = {*draft.variables, draft.subject.symbol.simple_name if draft.subject else ""}
    return not declared_name(statement) and not names.isdisjoint(statement)
