"""A test method with a gap in it, where a statement is wanted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from tree_sitter import Node

from testhint.index.classes import Declared
from testhint.index.members import Callee, Members
from testhint.index.routines import Routine, Tokens, read_routine, simple_statements
from testhint.index.scope import Scope
from testhint.index.source import Source, parts
from testhint.index.symbols import BOOLEAN, UNKNOWN, Type, Variable
from testhint.index.testcases import subject_of
from testhint.index.tokens import count_variable, lex, split_line_end, words
from testhint.suggest.layout import block_around, indent_inside

_FILLER_WORDS = frozenset(("test", "should", "when", "given", "then", "with", "and", "the", "a", "an"))


@dataclass(frozen=True)
class Draft:
    """It is parsed from its own text, so nothing that the text leaves out can inform a proposal."""

    members: Members
    owner: Declared
    path: str
    start: int
    """Where the method starts in its file."""
    before: str
    """The method's text up to the gap."""
    after: str
    lead: str
    """The line end and indentation that come before a new statement."""
    imports: tuple[str, ...] = ()
    """What the statements added so far need imported."""

    @classmethod
    def at(cls, test: Scope, start: int, end: int | None = None) -> "Draft":
        """The gap follows the code before `start`, and any text from there to `end` is taken out."""
        source, node = test.source, test.node
        gap = node.start_byte + len(source.text[node.start_byte : start].rstrip())
        # The line above keeps its trailing spaces and its own line end, and blank lines stay.
        line = source.line_of(start) - 1 if end else source.line_of(gap)
        text, line_end = split_line_end(source.lines[line - 1])
        if (place := source.line_starts[line - 1] + len(text)) >= gap and not source.text[gap:place].strip():
            gap = place
        before, after = source.text[node.start_byte : gap], source.text[end or gap : node.end_byte]
        block = block_around(test, start)
        lead = (line_end or source.line_end) + indent_inside(source, block)
        if after.lstrip(" \t")[0] not in "\r\n":
            closes = after.lstrip().startswith("}")
            after = (
                source.line_end + source.indent_at(block.start_byte) if closes else lead
            ) + after.lstrip()
        return cls(test.members, test.owner, source.path, node.start_byte, before, after, lead)

    @property
    def declaration(self) -> str:
        return self.before + self.after

    def extended(self, code: str, imports: Iterable[str] = ()) -> "Draft":
        return replace(
            self, before=self.before + self.lead + code, imports=tuple(sorted({*self.imports, *imports}))
        )

    def throwing(self) -> "Draft":
        """With `throws Exception` in place of any narrower clause."""
        pieces = parts(self.scope.node)
        head = next(each for each in pieces if each.type == "formal_parameters").end_byte
        tail = next((each.end_byte for each in pieces if each.type == "throws"), head)
        return replace(self, before=f"{self.before[:head]} throws Exception{self.before[tail:]}")

    @cached_property
    def scope(self) -> Scope:
        source = Source(self.path, self.declaration)
        return Scope(self.members, source, self.owner, parts(source.root)[0])

    @cached_property
    def routine(self) -> Routine:
        fields = {name: field.symbol.type.erased for name, field in self.scope.unqualified.fields.items()}
        return read_routine(self.scope.source, self.scope.node, fields, len(self.before))

    @cached_property
    def statement_nodes(self) -> list[Node]:
        return simple_statements(self.scope.node)[: len(self.routine.statements)]

    @cached_property
    def locals(self) -> dict[str, Type]:
        """Those in scope at the gap, oldest first."""
        visible = self.scope.locals_at(len(self.before))
        return {name: self.scope.type_of_variable(local) for name, local in visible.items()}

    @cached_property
    def unused(self) -> set[str]:
        """The locals that nothing has read yet."""
        tokens = tuple(token for statement in self.routine.statements for token in statement)
        return {name for name in self.locals if count_variable(tokens, name) <= 1}

    @cached_property
    def variables(self) -> dict[str, Type]:
        """The fields that test code declares, then the locals."""
        fields = self.scope.unqualified.fields.items()
        own = {name: field.type for name, field in fields if field.owner.path and not field.owner.is_main}
        return {name: of for name, of in own.items() if name not in self.locals} | self.locals

    @cached_property
    def calls(self) -> list[list[Callee]]:
        """What each statement before the gap calls, where the index knows it."""
        found = (map(self.scope.callee, self.scope.calls_in(node)) for node in self.statement_nodes)
        return [list(filter(None, callees)) for callees in found]

    @cached_property
    def subject(self) -> Declared | None:
        return subject_of(self.members.classes, self.owner)

    @cached_property
    def name_words(self) -> tuple[str, ...]:
        return telling_words(self.scope.name)

    @cached_property
    def signature(self) -> Tokens:
        body = self.scope.node.child_by_field_name("body") or self.scope.node
        return lex(self.before[: body.start_byte])

    def scope_of(self, code: str) -> Scope:
        """For a statement, as it would stand in the gap."""
        source = Source(self.path, code)
        return Scope(self.members, source, self.owner, source.root, self._outer)

    def type_of(self, expression: str) -> Type:
        """As it would stand in the gap. A library's isValid() or hasNext() is taken at its word."""
        scope = self.scope_of(f"Object value = {expression};")
        value = parts(parts(scope.node)[0])[-1].child_by_field_name("value")
        of, name = scope.type_of(value), scope.source.field(value, "name") if value else ""
        return BOOLEAN if of == UNKNOWN and words(name)[:1] in (("is",), ("has",)) else of

    @cached_property
    def _outer(self) -> list[Variable]:
        return [Variable(name, of) for name, of in self.locals.items()]


@lru_cache(maxsize=1 << 14)
def telling_words(test_name: str) -> tuple[str, ...]:
    return tuple(word for word in words(test_name) if word not in _FILLER_WORDS)
