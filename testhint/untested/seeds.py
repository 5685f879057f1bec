"""Cuts the project's tests into scenarios to start from."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from testhint.index.scope import CALLS, Scope, arguments_of, scope_of
from testhint.index.source import parts, walk
from testhint.index.testcases import method_of, tests_in
from testhint.index.tokens import count_variable, lex
from testhint.judge.trials import TestId
from testhint.suggest.adaptation import declared_name
from testhint.suggest.checks import reads_as_check
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.scenario import Scenario

_MOST_STEPS = 14
_ACTS_OF_A_TEST = 2
_STUBBING = ("when", "given", "doReturn", "doThrow", "doAnswer", "expect")


class _Statement(NamedTuple):
    step: str
    """Empty for a check, which a new test has no need of."""
    act: str = ""
    names: frozenset[str] = frozenset()
    """Of the main code that it calls."""


def scope_of_test(home: Home, test: TestId) -> Scope | None:
    """It may be inherited."""
    callees = home.members.of(home.owner.type).methods.get(test.method or "", ())
    return scope_of(home.members, callees[0]) if callees else None


def own_tests(home: Home) -> list[Scope]:
    lineage = (each for each, _ in home.members.classes.ancestors(home.owner.type) if each and each.path)
    index = home.members.classes.index
    return [
        test
        for each in lineage
        for test in tests_in(home.members, index.readable_source(each.path or ""))
        if test.owner is each
    ]


def seeds_from(home: Home, test: Scope, wanted: Collection[str]) -> list[Scenario]:
    """Each ends in one of the test's calls of main code, those with a wanted name first."""
    method = method_of(test)
    if not method or method.parameters or test.node.has_error:
        return []
    home.learn_from(test.owner.file)
    statements = list(_statements(test, parts(test.node.child_by_field_name("body")), may_inline=True))
    acts = sorted(
        (at for at, each in enumerate(statements) if each.act),
        key=lambda at: (statements[at].names.isdisjoint(wanted), not statements[at].step, -at),
    )
    found = (
        Scenario(
            home,
            _needed([each.step for each in statements[:at] if each.step], statements[at].act),
            statements[at].act,
        )
        for at in acts[:_ACTS_OF_A_TEST]
    )
    return [each for each in found if len(each.steps) <= _MOST_STEPS]


def may_be_extended(home: Home, test: Scope) -> bool:
    """Whether a check at its end would be reached, and run just once."""
    method, tokens = method_of(test), test.source.tokens(test.node)
    is_plain = test.owner is home.owner and method is not None and not method.parameters
    return is_plain and {"expected", "expectedExceptions", "expect", "return", "fail"}.isdisjoint(tokens)


def act_in(scope: Scope, statement: Node) -> str:
    """Its outermost call of main code, if that is more than the stubbing of a mock."""
    is_stubbing = any(each in _STUBBING for each in scope.source.tokens(statement)[:3])
    return "" if is_stubbing else scope.source.of(next(_main_calls(scope, statement), None))


def _main_calls(scope: Scope, statement: Node) -> Iterator[Node]:
    return (
        each
        for each in walk(statement)
        if each.type in CALLS and (callee := scope.callee(each)) and callee.owner.is_main
    )


def _statements(scope: Scope, nodes: Sequence[Node], *, may_inline: bool) -> Iterator[_Statement]:
    source = scope.source
    for node in nodes:
        tokens = source.tokens(node)
        names = frozenset(
            source.field(each, "name") or scope.type_of(each).simple_name for each in _main_calls(scope, node)
        )
        if node.type == "try_statement":
            yield from _statements(scope, parts(node.child_by_field_name("body")), may_inline=may_inline)
        elif may_inline and (inlined := list(_inlined(scope, node))):
            yield from inlined
        elif node.type not in ("expression_statement", "local_variable_declaration"):
            yield _Statement("" if reads_as_check(tokens) else source.of(node))
        elif not {"println", "expect", "expectMessage"}.isdisjoint(tokens) or any(
            each.startswith("verify") for each in tokens[:3]
        ):
            continue
        else:
            yield _Statement("" if reads_as_check(tokens) else source.of(node), act_in(scope, node), names)


def _inlined(scope: Scope, statement: Node) -> Iterator[_Statement]:
    """A helper that calls main code and checks the outcome, with its parameters as variables."""
    call = parts(statement)[0] if statement.type == "expression_statement" else None
    callee = scope.callee(call) if call and call.type == "method_invocation" else None
    helper = (
        scope_of(scope.members, callee)
        if callee and not callee.owner.is_main and not callee.symbol.varargs
        else None
    )
    if not call or not helper or not reads_as_check(helper.source.tokens(helper.node)):
        return
    body = list(_statements(helper, parts(helper.node.child_by_field_name("body")), may_inline=False))
    parameters = parts(helper.node.child_by_field_name("parameters"))
    if any(each.act for each in body):
        for parameter, argument in zip(parameters, arguments_of(call), strict=False):
            name, value = helper.source.field(parameter, "name"), scope.source.of(argument)
            if name != value:
                yield _Statement(f"{helper.source.field(parameter, 'type')} {name} = {value};")
        yield from body


def _needed(steps: Sequence[str], act: str) -> tuple[str, ...]:
    """Without the declarations that nothing reads."""
    kept, later = list[str](), lex(act)
    for step in reversed(steps):
        tokens = lex(step)
        name = declared_name(tokens)
        if (
            not name
            or count_variable(later, name)
            or any(
                token in later
                for token in tokens[tokens.index(name) :]
                if token[0].islower() and token != "new"
            )
        ):
            kept.insert(0, step)
            later = tokens + later
    return tuple(kept)
