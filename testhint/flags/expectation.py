"""What the code around an expression asks of it."""

from typing import NamedTuple

from tree_sitter import Node

from testhint.index.members import is_numeric, is_primitive
from testhint.index.scope import COMPARISONS, Scope
from testhint.index.source import enclosing, parts
from testhint.index.symbols import OBJECT, STRING, UNKNOWN, Type


class Expectation(NamedTuple):
    type: Type = UNKNOWN
    member: str = ""
    """A field or method that the value must have."""
    parameter: str = ""
    """The name of the parameter that receives it."""
    partner: str = ""
    """The name that it is assigned to, assigned from, compared with or returned by."""
    callee: str = ""
    alternatives: tuple[Type, ...] = ()
    """What the project's other overloads of the callee take in this place."""

    def allows(self, scope: Scope, other: Type, written: Type) -> bool:
        """Whether a value of the other type may stand where one of the written type does."""
        if other.erased == written.erased or UNKNOWN in (other, written):
            return True
        if self.member:
            api = scope.members.of(other)
            return self.member in api.methods or self.member in api.fields
        if self.type != UNKNOWN:
            return any(scope.members.fits(other, each) for each in (self.type, *self.alternatives))
        if is_numeric(written) or is_primitive(other):
            return is_numeric(written) and is_numeric(other)
        return scope.members.fits(other, written)


def expectation(scope: Scope, node: Node, parent: Node) -> Expectation:
    source, part = scope.source, parent.child_by_field_name
    match parent.type:
        case "argument_list" if call := parent.parent:
            return _argument(scope, call, parts(parent).index(node))
        case "method_invocation" | "field_access":
            member = source.field(parent, "name") or source.field(parent, "field")
            return Expectation(member=member, callee=member)
        case "variable_declarator" if declaration := parent.parent:
            declared = source.field(declaration, "type")
            wanted = (
                UNKNOWN if declared == "var" else scope.written_type(declaration.child_by_field_name("type"))
            )
            return Expectation(wanted, partner=source.field(parent, "name"))
        case "assignment_expression" if node == part("left"):
            return Expectation(partner=last_name(scope, part("right")))
        case "assignment_expression":
            return Expectation(scope.type_of(part("left")), partner=last_name(scope, part("left")))
        case "binary_expression":
            other = part("right") if node == part("left") else part("left")
            operator = source.field(parent, "operator")
            takes_anything = scope.type_of(other) == STRING if operator not in COMPARISONS else False
            return Expectation(OBJECT if takes_anything else UNKNOWN, partner=last_name(scope, other))
        case "return_statement" if (
            enclosing(parent, ("lambda_expression", "method_declaration")) == scope.node
        ):
            return Expectation(scope.written_type(scope.node.child_by_field_name("type")), partner=scope.name)
    return Expectation()


def _argument(scope: Scope, call: Node, position: int) -> Expectation:
    name = scope.source.field(call, "name") or scope.source.field(call, "type")
    callee = scope.callee(call) if call.type != "enum_constant" else None
    if not callee:
        return Expectation(callee=name)
    parameter, wanted = callee.parameter(position)
    overloads = scope.api_for(call).methods[callee.symbol.name] if callee.owner.path else ()
    arguments = scope.argument_types(call) if len(overloads) > 1 else []
    arguments[position : position + 1] = [UNKNOWN]
    alternatives = tuple(
        each.parameter(position)[1]
        for each in overloads
        if each is not callee and scope.members.accepts(each, arguments)
    )
    return Expectation(wanted, parameter=parameter, callee=name, alternatives=alternatives)


def last_name(scope: Scope, node: Node | None) -> str:
    if node is None:
        return ""
    if node.type in ("identifier", "string_literal"):
        return scope.source.of(node)
    return scope.source.field(node, "name") or scope.source.field(node, "field")
