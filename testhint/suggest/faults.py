"""Small faults to plant in the code under test, to see what a check is worth."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from testhint.flags.fixes import Fix
from testhint.flags.sites import find_sites
from testhint.index.declarations import METHODS
from testhint.index.members import Callee, Members, is_numeric, unboxed
from testhint.index.scope import Scope, scope_of
from testhint.index.source import Source, parts, walk
from testhint.index.symbols import BOOLEAN
from testhint.turns import in_turns

_MOST_METHODS = 8
_LONGEST_QUOTED = 40
_LOGGING = re.compile(
    r"(?:this\.)?(?:_?log(?:ger)?|getLog(?:ger)?\(\)|System\.(?:out|err))\.|\w+\.printStackTrace", re.I
)
_LOG_LEVEL = re.compile(r"\bis(?:(?:Trace|Debug|Info|Warn|Error)Enabled|Loggable)\(")
_PLAIN_STATEMENT = re.compile(
    r"(?:return |(?:this \. )?\w+ = )(?:this \. )?\w+(?: \. class)? ;"
    r"|(?:super|this|return new \w+(?: < >)?) \( [\w ,]*\) ;"
)
_HAVE_OTHER_FAULTS = ("this", "null_literal", "true", "false")
_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_NEUTRAL = {"&&": "true", "||": "false"}
_OPPOSITES = {
    "==": "!=",
    "!=": "==",
    "<": ">=",
    ">=": "<",
    ">": "<=",
    "<=": ">",
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "+=": "-=",
    "-=": "+=",
    "&&": "||",
    "||": "&&",
    "++": "--",
    "--": "++",
}


def faults_in(members: Members, callees: Iterable[Callee]) -> list[Fix]:
    """One from each method in turn: the given ones first, then those that they call."""
    scopes: dict[tuple[str | None, object], Scope] = {}
    pending = list(callees)
    for callee in pending:
        key = (callee.owner.path, callee.symbol.span)
        if (
            callee.owner.is_main
            and key not in scopes
            and len(scopes) < _MOST_METHODS
            and (scope := scope_of(members, callee))
        ):
            scopes[key] = scope
            pending += filter(None, map(scope.callee, scope.calls_in(scope.node)))
    return in_turns(map(faults_of, scopes.values()))


def faults_of(scope: Scope) -> list[Fix]:
    """The coarse ones first. None is in logging, or in the making of an exception."""
    dull = [node.byte_range for node in walk(scope.node) if is_dull(scope.source, node)]
    faults = (*_turned_tokens(scope), *_lost_work(scope), *_subtle(scope))
    return [each for each in faults if not any(start <= each.start < end for start, end in dull)]


def is_dull(source: Source, node: Node) -> bool:
    if node.type == "if_statement":
        return bool(_LOG_LEVEL.search(source.field(node, "condition")))
    if node.type == "expression_statement":
        return bool(_LOGGING.match(source.of(node)))
    return node.type in ("throw_statement", "assert_statement")


def is_plain(scope: Scope) -> bool:
    """A getter, a setter, or a constructor or factory that only hands on its arguments."""
    statements = parts(scope.node.child_by_field_name("body"))
    return scope.node.type in METHODS and all(
        _PLAIN_STATEMENT.fullmatch(" ".join(scope.source.tokens(each))) for each in statements
    )


def describe_fault(fault: Fix, source: Source | None = None) -> str:
    """As it follows "fails" or "passes". With its source, it says where the fault is."""
    place = f" at {fault.path.rpartition('/')[2]}:{source.line_of(fault.start)}" if source else ""
    if fault.kind == "statement":
        return f"without the statement{place}"
    if fault.kind == "negation":
        return f"if the condition{place} is inverted"
    is_short = len(fault.old) < _LONGEST_QUOTED and "\n" not in fault.old
    return f"if {f'`{fault.old}`' if is_short else f'the {fault.kind}'} becomes `{fault.new}`{place}"


def _turned_tokens(scope: Scope) -> Iterator[Fix]:
    for site in reversed(find_sites(scope)):
        others = [choice.text for choice in site.choices[1:]]
        if site.kind in ("boolean", "number", "negation"):
            yield Fix(scope.source.path, site.start, site.written, others[0], site.kind)
        elif _OPPOSITES.get(site.written) in others:
            yield Fix(scope.source.path, site.start, site.written, _OPPOSITES[site.written], site.kind)


def _lost_work(scope: Scope) -> Iterator[Fix]:
    source = scope.source
    statements = [
        node for node in walk(scope.node) if node.type in ("expression_statement", "return_statement")
    ]
    for statement in reversed(statements):
        value = next(iter(parts(statement)), None)
        is_arm = statement.parent is not None and statement.parent.type == "switch_rule"
        if value and value.type == "assignment_expression":
            value = value.child_by_field_name("right")
        elif statement.type == "expression_statement" and not is_arm:
            yield Fix(source.path, statement.start_byte, source.of(statement), ";", "statement")
            continue
        if value and value.type not in _HAVE_OTHER_FAULTS and (text := source.of(value)) != "0":
            of = scope.type_of(value)
            blank = "false" if unboxed(of) == "boolean" else "0" if is_numeric(of) else "null"
            yield Fix(source.path, value.start_byte, text, blank, "value")


def _subtle(scope: Scope) -> Iterator[Fix]:
    """Only a test at a boundary, or on each side of a condition, catches these."""
    source = scope.source
    for node in walk(scope.node):
        operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
        if operator and operator.type in _BOUNDARIES:
            yield Fix(source.path, operator.start_byte, operator.type, _BOUNDARIES[operator.type], "operator")
        if node.type in ("if_statement", "ternary_expression"):
            yield from _forced(source, node.child_by_field_name("condition"), ("false", "true"))
        elif node.type == "return_statement" and any(scope.type_of(each) == BOOLEAN for each in parts(node)):
            yield from _forced(source, parts(node)[0], ("true",))


def _forced(source: Source, condition: Node | None, values: Iterable[str]) -> Iterator[Fix]:
    while condition and condition.type == "parenthesized_expression":
        condition = parts(condition)[0]
    if not condition or condition.type in _HAVE_OTHER_FAULTS:
        return
    yield from (
        Fix(source.path, condition.start_byte, source.of(condition), each, "condition") for each in values
    )
    pending = [condition]
    for node in pending:
        if neutral := _NEUTRAL.get(source.field(node, "operator")):
            sides = [
                parts(each)[0] if each.type == "parenthesized_expression" else each for each in parts(node)
            ]
            pending += sides
            yield from (
                Fix(source.path, each.start_byte, source.of(each), neutral, "condition")
                for each in sides
                if source.field(each, "operator") not in _NEUTRAL
            )
