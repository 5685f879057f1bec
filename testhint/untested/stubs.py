"""Tells a scenario's mocks what to answer to the calls that a changed method makes."""

from collections.abc import Iterator

from tree_sitter import Node

from testhint.index.members import is_primitive
from testhint.index.scope import CALLS, Scope, arguments_of
from testhint.index.source import parts
from testhint.index.symbols import BOOLEAN, STRING, UNKNOWN, VOID, Type
from testhint.index.tokens import words
from testhint.suggest.scenarios.scenario import Scenario
from testhint.untested.sketch import Kit, Sketch

_CONDITIONS = ("if_statement", "while_statement", "unary_expression")


def with_stub(kit: Kit, scenario: Scenario, body: Scope) -> Scenario | None:
    """For one call in the body."""
    sketch = Sketch(kit, scenario, len(scenario.steps))
    options = [
        (name, call)
        for name in scenario.mocks
        for call in body.calls_in(body.node)
        if (receiver := call.child_by_field_name("object"))
        and body.type_of(receiver).name == sketch.variables[name].name
        if _answer_type(body, call) != VOID
        and f"when({name}.{body.source.field(call, 'name')}(" not in "".join(scenario.steps)
    ]
    if not options:
        return None
    name, call = kit.chance.choice(options)
    method = body.source.field(call, "name")
    is_literal = all(each.type.endswith("_literal") for each in arguments_of(call))
    given = (
        map(body.source.of, arguments_of(call)) if is_literal else map(_any_value, body.argument_types(call))
    )
    answer = sketch.value(_answer_type(body, call), method.removeprefix("get"))
    sketch.add(f"when({name}.{method}({', '.join(given)})).thenReturn({answer})")
    return sketch.into(scenario)


def _answer_type(body: Scope, call: Node) -> Type:
    """A library's method is not in the index, but what is done with its result shows the type."""
    return next((each for each in _clues(body, call) if each != UNKNOWN), STRING)


def _clues(body: Scope, call: Node) -> Iterator[Type]:
    around = call.parent or call
    outer = around.parent or around
    yield VOID if around.type == "expression_statement" else body.type_of(call)
    if around.type in ("variable_declarator", "resource"):
        yield body.written_type(
            (outer if around.type == "variable_declarator" else around).child_by_field_name("type")
        )
    elif around.type == "return_statement":
        yield body.written_type(body.node.child_by_field_name("type"))
    elif around.type in ("assignment_expression", "binary_expression"):
        is_logic = body.source.field(around, "operator") in ("&&", "||")
        yield from (
            BOOLEAN if is_logic else body.type_of(each)
            for each in parts(around)
            if each != call and each.type != "null_literal"
        )
    elif outer.type in CALLS and (callee := body.callee(outer)) and call in arguments_of(outer):
        yield callee.parameter(arguments_of(outer).index(call))[1]
    if (
        around.type in _CONDITIONS
        or outer.type in _CONDITIONS
        or words(body.source.field(call, "name"))[0] in ("is", "has")
    ):
        yield BOOLEAN


def _any_value(of: Type) -> str:
    return f"any{of.simple_name.title()}()" if of == STRING or is_primitive(of) else "any()"
