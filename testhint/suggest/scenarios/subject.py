"""A method or constant of main code that a test is sought for."""

from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from testhint.flags.fixes import Fix
from testhint.index.declarations import METHODS
from testhint.index.routines import SIMPLE_STATEMENTS
from testhint.index.scope import Scope, scopes_in
from testhint.index.source import COMMENTS, Source, enclosing, walk
from testhint.suggest.faults import is_dull

UNDO = "undo"
"""The kind of fault that puts the old code back."""
FIELDS = ("field_declaration", "constant_declaration", "static_initializer")
_HEADS = ("if_statement", "while_statement", "do_statement", "for_statement")


@dataclass(frozen=True, eq=False)
class Subject:
    scope: Scope
    changed: frozenset[int]
    faults: tuple[Fix, ...]
    """On the changed lines."""
    is_new_logic: bool
    """Whether it is more than code from elsewhere under a new name."""
    is_reshaped: bool = False
    """Whether its change looks like a refactoring."""

    @classmethod
    def whole(cls, method: Scope) -> "Subject":
        """As if all of it were new."""
        return cls(method, frozenset(method.source.lines_of(method.node)), (), is_new_logic=True)

    @property
    def source(self) -> Source:
        return self.scope.source

    @property
    def is_field(self) -> bool:
        return self.scope.node.type in FIELDS

    @cached_property
    def name_node(self) -> Node:
        """A static block goes by the last field that it names."""
        node = self.scope.node.child_by_field_name("declarator") or self.scope.node
        return node.child_by_field_name("name") or next(reversed(self._fields_named), node)

    @cached_property
    def _fields_named(self) -> list[Node]:
        own = {each.name for each in self.scope.owner.symbol.fields}
        return [
            each
            for each in walk(self.scope.node)
            if each.type == "identifier" and self.source.of(each) in own
        ]

    @property
    def name(self) -> str:
        return self.source.of(self.name_node)

    @property
    def title(self) -> str:
        owner = self.scope.owner.symbol.simple_name
        return f"new {owner}" if self.name == owner else f"{owner}.{self.name}"

    @cached_property
    def bodies(self) -> list[Scope]:
        """The code that shows its behaviour: the method itself, or those that read the field."""
        if not self.is_field:
            return [self.scope]
        methods = (each for each in scopes_in(self.scope.members, self.source) if each.node.type in METHODS)
        own = [self.scope] * any(
            node.type in ("lambda_expression", "class_body") for node in walk(self.scope.node)
        )
        is_block = self.scope.node.type == "static_initializer"
        names = set(map(self.source.of, self._fields_named)) if is_block else {self.name}
        return own + [each for each in methods if not names.isdisjoint(self.source.tokens(each.node))]

    @cached_property
    def lines(self) -> frozenset[int]:
        return frozenset(line for each in self.bodies for line in self.source.lines_of(each.node))

    @cached_property
    def dull_lines(self) -> frozenset[int]:
        """Those that log."""
        nodes = (
            node
            for node in walk(self.scope.node)
            if node.type != "throw_statement" and is_dull(self.source, node)
        )
        return frozenset(line for node in nodes for line in self.source.lines_of(node))

    @property
    def changed_span(self) -> tuple[int, int]:
        """Its name, or else the first changed line that holds code."""
        code = (node for node in walk(self.scope.node) if node.type not in COMMENTS)
        first = min(self.changed & {self.source.line_of(node.start_byte) for node in code} or self.changed)
        return (
            self.name_node.byte_range
            if self.source.line_of(self.name_node.start_byte) in self.changed
            else self.span_of_line(first)
        )

    def span_of_line(self, line: int) -> tuple[int, int]:
        start, text = self.source.line_starts[line - 1], self.source.lines[line - 1]
        return start + len(text) - len(text.lstrip()) if text.strip() else start, start + len(text.rstrip())

    def with_fault(self, fault: Fix) -> dict[str, str]:
        return {fault.path: fault.applied_to(self.source)}

    def lines_of(self, fault: Fix) -> frozenset[int]:
        """A test that runs none of these cannot notice the fault."""
        if fault.kind == UNDO or self.scope not in self.bodies:
            return self.lines
        node = self.source.node_at(fault.start, fault.end)
        whole = node if node.type in SIMPLE_STATEMENTS else enclosing(node, (*SIMPLE_STATEMENTS, *_HEADS))
        if whole and whole.type in _HEADS:
            whole = whole.child_by_field_name("condition")
        return frozenset((*self.source.lines_of(whole or node), self.source.line_of(fault.start)))
