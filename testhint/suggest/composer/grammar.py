"""The choices that make up a statement. Each offers only what can still type-check."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, get_args

from testhint.index.analogy import likeness
from testhint.index.members import is_primitive
from testhint.index.routines import Tokens
from testhint.index.symbols import BOOLEAN, INT, NULL, STRING, UNKNOWN, VOID, Type
from testhint.index.tokens import is_string
from testhint.suggest.composer.facts import Facts
from testhint.suggest.composer.forms import Form
from testhint.suggest.composer.member_options import MemberOptions
from testhint.suggest.composer.naming import name_options, type_options
from testhint.suggest.composer.options import Option, Want, property_words
from testhint.suggest.composer.value_options import ValueOptions
from testhint.suggest.composer.wording import BREAK
from testhint.suggest.shelves import Library
from testhint.suggest.slot_format import OPEN_STRING

_STOP = Option("stop", ())
_MATCHERS = [Option("literal", (name, "(", ")"), of) for name, of in (("any", NULL), ("anyString", STRING))]
_FIRST_TYPES = {"call": VOID, "true": BOOLEAN, "false": BOOLEAN, "close": Type("double")}
_ONE_PART = ("call", "true", "false", "null", "not null")


class Value(NamedTuple):
    type: Type = UNKNOWN
    source: str = ""
    """The last name in the expression."""
    links: int = 0
    """How many members have been chosen."""


class Choice(NamedTuple):
    outline: Tokens
    """So far."""
    options: Sequence[Option]
    """One list for all choices that offer the same, so that it is described once."""
    want: Want
    after: Value
    take: Callable[[Option], "Next"]


Next = Choice | Tokens
"""Another choice, or a finished outline."""
Then = Callable[[Tokens, Value], Next]


class Grammar:
    def __init__(self, facts: Facts, library: Library) -> None:
        self._facts, self._fits = facts, facts.draft.members.fits
        self._members = MemberOptions(facts)
        self.values = ValueOptions(facts, self._members, library)
        self._helpers = self._members.helpers()
        self._starts, self._links = cache(self._start_options), cache(self._link_options)
        self._types = cache(lambda value: type_options(facts, self.values.needs, value))
        self._names = cache(lambda of, source: name_options(facts, self.values.needs, of, source))

    def first(self) -> Choice:
        forms = [each for each in get_args(Form) if self._facts.has_mocks or each not in ("verify", "stub")]
        options = [Option("form", (each,)) for each in forms]
        return Choice((), options, Want(role="form"), Value(), lambda option: self._statement(option.tokens))

    def _statement(self, outline: Tokens) -> Next:
        def second(outline: Tokens, value: Value) -> Next:
            return (*outline, BREAK) if outline[0] in _ONE_PART else self._second((*outline, BREAK), value)

        def named(option: Option) -> Next:
            return second(outline + option.tokens, Value(option.type, option.key))

        if outline[0] in ("assign", "verify"):
            variables = [
                each
                for each in self.values.variables
                if outline[0] == "assign" or not is_primitive(each.type)
            ]
            return Choice(outline, variables, Want(), Value(), named)
        return self._expression(outline, Want(_FIRST_TYPES.get(outline[0], UNKNOWN)), second)

    def _second(self, outline: Tokens, first: Value) -> Next:
        if outline[0] == "declare":
            return self._declaration(outline, first)
        if outline[0] == "verify":
            return self._chain(outline, first, Want(VOID, role="second"), _finish)
        wanted = INT if first.type.erased in ("byte", "short") else first.type
        return self._expression(outline, Want(wanted, property_words(first.source), "second"), _finish)

    def _declaration(self, outline: Tokens, value: Value) -> Choice:
        source = value.source if value.links or outline[-2] == ")" else ""

        def name(written: Option) -> Choice:
            typed, want = (
                (*outline, *written.tokens, BREAK),
                Want(written.type, property_words(source), "name"),
            )
            options = self._names(written.type, "" if source.startswith("new") else source)
            return Choice(typed, options, want, value, lambda option: (*typed, *option.tokens, BREAK))

        return Choice(outline, self._types(value.type), Want(value.type, role="type"), value, name)

    def _expression(self, outline: Tokens, want: Want, then: Then) -> Choice:
        def take(option: Option) -> Next:
            if option.kind != "class":
                return self._use(outline, option, 0, want, then)
            named, options = outline + option.tokens, self._links(option.type, want.type, True, False)
            value = Value(option.type, option.key, -1)
            return Choice(named, options, want, value, lambda member: self._use(named, member, 1, want, then))

        is_matched = want.role == "argument" and outline[0] in ("verify", "stub")
        return Choice(outline, self._starts(want.type, is_matched), want, Value(), take)

    def _use(self, outline: Tokens, option: Option, links: int, want: Want, then: Then) -> Next:
        def returned(outline: Tokens, arguments: tuple[Type, ...]) -> Next:
            is_generic = option.callee and option.callee.symbol.type_parameters and option.key != "new"
            of = option.callee.returns(arguments) if option.callee and is_generic else option.type
            return self._chain(outline, Value(of, option.key, links), want, then)

        if option.kind == "method":
            return self._arguments(outline + option.tokens, option, (), returned)
        tokens = self._string_for(want) if option.key == OPEN_STRING else option.tokens
        if option.kind == "literal" and option.key != OPEN_STRING:
            return then(outline + tokens, Value(option.type))
        return returned(outline + tokens, ())

    def _arguments(
        self,
        outline: Tokens,
        method: Option,
        given: tuple[Type, ...],
        then: Callable[[Tokens, tuple[Type, ...]], Next],
    ) -> Next:
        def add() -> Next:
            want = method.parameters[min(len(given), len(method.parameters) - 1)]
            return self._expression(
                outline + (",",) * bool(given),
                want._replace(position=len(given)),
                lambda longer, value: self._arguments(longer, method, (*given, value.type), then),
            )

        def close() -> Next:
            return then((*outline, ")"), given)

        if method.callee and method.callee.symbol.varargs and len(given) >= len(method.parameters) - 1:
            want = method.parameters[-1]._replace(position=len(given))
            return Choice(
                outline, MORE, want, Value(), lambda option: add() if option is MORE[0] else close()
            )
        return add() if len(given) < len(method.parameters) else close()

    def _chain(self, outline: Tokens, value: Value, want: Want, then: Then) -> Next:
        def take(option: Option) -> Next:
            return (
                then(outline, value)
                if option is _STOP
                else self._use(outline, option, value.links + 1, want, then)
            )

        if is_primitive(value.type):
            return then(outline, value)
        may_stop = outline[-1] == ")" if want.type == VOID else self._fits(value.type, want.type)
        return Choice(outline, self._links(value.type, want.type, False, may_stop), want, value, take)

    def _start_options(self, wanted: Type, is_matched: bool) -> list[Option]:
        literals = [
            each
            for each in (*self.values.literals, *_MATCHERS * is_matched)
            if (wanted != VOID and self._fits(each.type, wanted)) or each.key == OPEN_STRING
        ]
        leading = [each for each in (*self.values.variables, *self._helpers) if self._leads_to(each, wanted)]
        return [*leading, *literals, *self.values.classes(wanted)]

    def _link_options(self, of: Type, wanted: Type, is_static: bool, may_stop: bool) -> list[Option]:
        members = self._members.of_class(of) if is_static else self._members.of_value(of)
        return [each for each in members if self._leads_to(each, wanted)] + [_STOP] * may_stop

    def _leads_to(self, option: Option, wanted: Type) -> bool:
        if not is_primitive(option.type):
            return True
        return option.kind == "method" if wanted == VOID else self._fits(option.type, wanted)

    def _string_for(self, want: Want) -> Tokens:
        """The one that the test last passed under a like name."""
        alike = [
            (max(likeness(name, want.name) for name in names), at, value)
            for at, (value, names) in enumerate(self._facts.passed.items())
            if len(value) == 1 and is_string(value[0])
        ]
        return max(alike)[2] if alike and max(alike)[0] > 0.6 else (OPEN_STRING,)


def _finish(outline: Tokens, _: Value) -> Tokens:
    return (*outline, BREAK)


MORE = [Option("form", ("<more>",)), _STOP]
