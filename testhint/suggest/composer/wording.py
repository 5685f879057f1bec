"""Translates between a file's statements and outlines, which are alike whatever the file's habits.

An outline is a form, then its parts with BREAK after each. A class comes before what is done with it:
`Cart . new (`, `Cart . <mock>`, and `Carts . empty (` even where that is imported.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import cast

from testhint.index.routines import Tokens
from testhint.index.tokens import is_string, lex
from testhint.suggest import style
from testhint.suggest.adaptation import declared_name
from testhint.suggest.composer.forms import CHECKS, Form, Parsed, parse
from testhint.suggest.draft import Draft

BREAK = "<break>"
MOCK = "<mock>"
NEW_GENERIC = "new<>"
_MOST_MAIN_METHODS = 30
_OWN_FORMS = (("true",), ("false",), ("null",))
"""Expected values that have a check of their own, which most files prefer."""
_RENAMED = {
    "same": {"assertEquals": "assertSame", "isEqualTo": "isSameAs", "is": "sameInstance"},
    "differs": {"assertEquals": "assertNotEquals", "isEqualTo": "isNotEqualTo", "is": "not"},
}
_TEMPLATES = {
    "call": "a;",
    "declare": "A b = c;",
    "assign": "a = b;",
    "verify": "verify(a).b;",
    "stub": "when(a).thenReturn(b);",
}
_IDIOMS = {
    lex(".size()).isEqualTo(0)"): lex(").isEmpty()"),
    lex(".size()).isEqualTo("): lex(").hasSize("),
    lex(".isEmpty()).isTrue()"): lex(").isEmpty()"),
    lex(".isEmpty()).isFalse()"): lex(").isNotEmpty()"),
    lex(".isPresent()).isTrue()"): lex(").isPresent()"),
}


class Wording:
    def __init__(self, draft: Draft, file_style: style.Style, visible: Sequence[Tokens]) -> None:
        self._style = file_style
        models = [each for each in map(parse, visible) if not any(map(is_string, _frame(each)))]
        models += map(parse, draft.routine.statements)
        self._last = {each.form: each for each in models if _is_reusable(each)}
        self._equates_own_forms = any(
            each.form == "equals" and each.parts[1] in _OWN_FORMS for each in models
        )
        file, classes, names = draft.owner.file, draft.members.classes, draft.scope.unqualified
        own = {each for outer in classes.outward(draft.owner) for each, _ in classes.ancestors(outer.type)}
        members = names.fields | {name: overloads[0] for name, overloads in names.methods.items()}
        self._homes = {
            name: each.owner.symbol.simple_name
            for name, each in members.items()
            if each.owner not in own and name not in draft.locals
        }
        is_static = any("mockito" in each for each in file.static_imports)
        self.has_mocks = is_static or any("mockito" in each for each in file.imports)
        self._mockito = () if is_static or "org.mockito.Mockito" not in file.imports else ("Mockito", ".")
        examples = (draft.routine.statements, visible, _main_statements(draft))
        self._is_final = _is_habit(examples, declared_name, lambda each: each[0] == "final")
        self._repeats_arguments = _is_habit(examples, _creates_generic, lambda each: not _has_diamond(each))

    def outline(self, statement: Tokens) -> Tokens:
        tokens = _outline(statement)
        if self._homes.keys().isdisjoint(tokens):
            return tokens
        return tuple(
            each
            for before, token in zip(("", *tokens), tokens, strict=False)
            for each in (
                (self._homes[token], ".", token) if token in self._homes and before != "." else (token,)
            )
        )

    def statement(self, outline: Tokens) -> Tokens:
        form, pieces = cast(Form, outline[0]), groupby(outline[1:], BREAK.__eq__)
        parts = [self._written(tuple(part)) for is_break, part in pieces if not is_break]
        if form == "equals" and parts[1] in _OWN_FORMS and not self._equates_own_forms:
            form = cast(Form, parts.pop()[0])
        if form == "declare" and self._repeats_arguments and "<" in parts[1]:
            parts[0] = _replaced(parts[0], ("<", ">"), parts[1][parts[1].index("<") :])
        if form in (*CHECKS, "stub") and form in self._last:
            return self._last[form].refilled(parts)
        statement = self._template(form).refilled(parts)
        for plain, idiom in _IDIOMS.items() if "assertThat" in statement[:3] else ():
            statement = _replaced(statement, plain, idiom)
        return statement

    def _template(self, form: Form) -> Parsed:
        if form in _TEMPLATES:
            starts = {"declare": ("final",) * self._is_final, "verify": self._mockito, "stub": self._mockito}
            return parse(starts.get(form, ()) + lex(_TEMPLATES[form]))
        plain = cast(style.Form, "equals" if form in _RENAMED else form)
        names = _RENAMED.get(form, {})
        statement = tuple(names.get(token, token) for token in self._style.write(plain, ("a",), ("e",)))
        spans = tuple(slice(at := statement.index(name), at + 1) for name in "ae" if name in statement)
        return Parsed(statement, form, spans)

    def _written(self, part: Tokens) -> Tokens:
        written: list[str] = []
        for token in part:
            if token in ("new", NEW_GENERIC, MOCK):
                start = len(written) - 2
                while start and written[start - 1] == ".":
                    start -= 2
                name = written[start:-1]
                written[start:] = (
                    [*self._mockito, "mock", "(", *name, ".", "class", ")"]
                    if token == MOCK
                    else ["new", *name, *token.removeprefix("new")]
                )
            elif token in self._homes and written[-2:] == [self._homes[token], "."]:
                written[-2:] = [token]
            else:
                written.append(token)
        return tuple(written)


def _frame(parsed: Parsed) -> Tokens:
    return parsed.refilled([() for _ in parsed.spans])


def _is_reusable(parsed: Parsed) -> bool:
    """Not with a message that is computed."""
    frame = _frame(parsed)
    return "+" not in frame and (frame.count("(") == 1 or "assertThat" in frame or parsed.form not in CHECKS)


def _main_statements(draft: Draft) -> list[Tokens]:
    path = draft.subject and draft.subject.path
    routines = draft.members.classes.index.routines(path)[:_MOST_MAIN_METHODS] if path else ()
    return [statement for each in routines for statement in each.statements]


def _is_habit(
    groups: Iterable[Sequence[Tokens]], applies: Callable[[Tokens], object], holds: Callable[[Tokens], bool]
) -> bool:
    """The first group of statements that has any to tell by decides."""
    for statements in groups:
        if votes := [holds(each) for each in statements if applies(each)]:
            return 2 * sum(votes) >= len(votes)
    return False


def _creates_generic(statement: Tokens) -> bool:
    return "new" in statement and statement[statement.index("new") + 2 :][:1] == ("<",)


def _has_diamond(statement: Tokens) -> bool:
    return statement[statement.index("new") + 3] == ">"


@lru_cache(maxsize=1 << 13)
def _outline(statement: Tokens) -> Tokens:
    for plain, idiom in reversed(_IDIOMS.items()) if "assertThat" in statement[:3] else ():
        statement = _replaced(statement, idiom, plain)
    parsed = parse(statement)
    return (parsed.form, *(token for part in parsed.parts for token in (*_class_first(part), BREAK)))


def _class_first(part: Tokens) -> Iterator[str]:
    part, at = _replaced(part, ("Mockito", "."), ()), 0
    while at < len(part):
        token, rest = part[at], part[at + 1 :]
        if token == "new" and "(" in rest and "[" not in (name := rest[: rest.index("(")]):
            yield from (*name[: name.index("<")], ".", NEW_GENERIC) if "<" in name else (*name, ".", "new")
            at += len(name)
        elif token == "mock" and rest[:1] == ("(",) and "class" in rest:
            yield from (*rest[1 : rest.index("class")], MOCK)
            at += rest.index("class") + 2
        else:
            yield token
        at += 1


def _replaced(tokens: Tokens, old: Tokens, new: Tokens) -> Tokens:
    places = (at for at, token in enumerate(tokens) if token == old[0] and tokens[at : at + len(old)] == old)
    at = next(places, None)
    return tokens if at is None else tokens[:at] + new + tokens[at + len(old) :]
