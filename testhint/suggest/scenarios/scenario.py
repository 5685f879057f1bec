"""A test in the making: statements that set the scene, and one call whose outcome is watched."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from tree_sitter import Node

from testhint.index.members import is_primitive, unboxed
from testhint.index.routines import Tokens
from testhint.index.scope import CALLS, Scope, arguments_of
from testhint.index.source import parts
from testhint.index.symbols import STRING, UNKNOWN, Type
from testhint.index.tokens import count_variable, is_string, lex
from testhint.suggest.adaptation import declared_name
from testhint.suggest.checks import reads_as_check
from testhint.suggest.draft import Draft
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.style import Style, style_of

_MOST_WATCHED = 5


@dataclass(frozen=True)
class Scenario:
    home: Home
    steps: tuple[str, ...]
    act: str
    """An expression. It is empty where an old test is extended."""
    extends: Scope | None = None
    """The old test whose end is watched, in place of steps."""
    lookups: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """Variables, each with a call to make on it after the act. With no variable, a whole expression."""
    opening: Draft | None = None
    """The old test as far as it goes, if that is not as its file has it."""

    @cached_property
    def set_up(self) -> Draft:
        """The test up to the act."""
        if self.extends:
            return self.opening or Draft.at(self.extends, self.extends.node.end_byte - 1)
        return self.written_into(self.home.blank(throws="Throwable"))

    def written_into(self, blank: Draft) -> Draft:
        return replace(blank, before=blank.before + "".join(blank.lead + each for each in self.steps))

    @cached_property
    def draft(self) -> Draft:
        return self.set_up.extended(f"{self.act};") if self.act else self.set_up

    @cached_property
    def nodes(self) -> list[Node]:
        """One for each step, and one for the act, if all parse."""
        return parts(self.draft.scope.node.child_by_field_name("body"))

    @cached_property
    def tokens(self) -> Tokens:
        return lex(self.set_up.before) if self.extends else lex(" ".join((*self.steps, self.act)))

    @cached_property
    def style(self) -> Style:
        """An old test's own checks go before those of its file."""
        statements = self.set_up.routine.statements if self.extends else ()
        return (
            style_of(self.set_up, statements)
            if any(each[0] != "verify" and reads_as_check(each) for each in statements)
            else self.home.style
        )

    @property
    def is_sound(self) -> bool:
        return bool(self.extends) or (
            not self.draft.scope.node.has_error and len(self.nodes) == len(self.steps) + 1
        )

    @property
    def call(self) -> Node | None:
        return parts(self.nodes[-1])[0] if self.act else None

    @cached_property
    def result(self) -> Type | None:
        """None where the act has no value, or the source cannot tell whether it has."""
        call, scope = self.call, self.draft.scope
        if not call or (call.type == "method_invocation" and not scope.callee(call)):
            return None
        return of if (of := scope.type_of(call)).name != "void" else None

    @cached_property
    def watched(self) -> list[str]:
        """The variables whose state the act may change, those that it names first."""
        variables = self.draft.variables
        named = (*lex(self.act), *reversed(self.tokens), *([] if self.extends else self.home.fixtures.mocks))
        names = dict.fromkeys(name for name in named if name in variables)
        is_whole_test = bool(self.extends)
        return [
            name for name in names if not name.isupper() and (is_whole_test or has_state(variables[name]))
        ][:_MOST_WATCHED]

    @cached_property
    def cost(self) -> float:
        """How much there is to read."""
        if self.extends:
            return 0
        odd = sum(
            each in ("null", '""', "0", "-")
            or (is_string(each) and not each[1:-1].isalpha() and each not in self.home.strings)
            for each in self.tokens
        )
        return 4 * len(self.steps) + len(self.tokens) / 4 + sum(map(len, self.tokens)) / 30 + 2 * odd

    @cached_property
    def changeable(self) -> list[str]:
        """The objects that it names and that are its own to change."""
        held = self.variables_before(len(self.steps))
        is_shared = self.home.fixtures.shared.__contains__
        return [
            name for name, of in held.items() if name in self.tokens and has_state(of) and not is_shared(name)
        ]

    @cached_property
    def mocks(self) -> list[str]:
        made = {declared_name(tokens) for tokens in map(lex, self.steps) if "mock" in tokens}
        return [
            name
            for name in self.variables_before(len(self.steps))
            if name in made or name in self.home.fixtures.mocks
        ]

    def variables_before(self, place: int) -> dict[str, Type]:
        """The oldest first."""
        scope = self.draft.scope
        offset = self.nodes[place].start_byte if place < len(self.nodes) else len(self.draft.before)
        return self.home.fixtures.types | {
            name: scope.type_of_variable(each) for name, each in scope.locals_at(offset).items()
        }

    def first_handing_on(self, name: str) -> int:
        """The place of the first step that passes the variable to something."""
        handing = (
            at for at, step in enumerate(self.steps) if re.search(rf"[(,]\s*{re.escape(name)}\s*[,)]", step)
        )
        return next(handing, len(self.steps))

    def place_of(self, node: Node) -> int:
        return next(at for at, each in enumerate(self.nodes) if node.end_byte <= each.end_byte)

    def elements_of(self, node: Node) -> list[Node]:
        """Of an array, or of a call that takes any number."""
        callee = self.draft.scope.callee(node) if node.type in CALLS else None
        if callee and callee.symbol.varargs:
            return arguments_of(node)[len(callee.parameters) - 1 :]
        return parts(node) if node.type == "array_initializer" else []

    def with_texts(self, texts: Mapping[tuple[int, int], str]) -> "Scenario":
        """With each text in place of its span of the draft."""
        pieces = []
        for node in self.nodes:
            piece, start = self.draft.scope.source.of(node), node.start_byte
            for (first, last), text in sorted(texts.items(), reverse=True):
                piece = (
                    piece[: first - start] + text + piece[last - start :]
                    if start <= first < node.end_byte
                    else piece
                )
            pieces.append(piece)
        return replace(self, steps=tuple(filter(None, pieces[:-1])), act=pieces[-1].removesuffix(";"))

    def without(self, place: int) -> "Scenario | None":
        """Without a step and those that need it. None if the act does."""
        kept, lost = list(self.steps[:place]), {declared_name(lex(self.steps[place]))}
        for step in self.steps[place + 1 :]:
            if _names_any(step, lost):
                lost.add(declared_name(lex(step)))
            else:
                kept.append(step)
        return None if _names_any(self.act, lost) else replace(self, steps=tuple(kept))


def _names_any(code: str, variables: Iterable[str | None]) -> bool:
    return any(count_variable(lex(code), name) for name in variables if name)


def has_state(of: Type) -> bool:
    return of == UNKNOWN or not (of == STRING or is_primitive(Type(unboxed(of))))
