"""Builds a check of each value and getter in scope, so that a test has many endings to choose from."""

from collections.abc import Iterator
from typing import NamedTuple

from testhint.index.analogy import likeness
from testhint.index.members import Callee, is_numeric, unboxed
from testhint.index.routines import Tokens
from testhint.index.scope import arguments_of
from testhint.index.symbols import STRING, UNKNOWN, Type
from testhint.index.tokens import words
from testhint.suggest.draft import Draft
from testhint.suggest.slot_format import OPEN_STRING
from testhint.suggest.style import Form, Style
from testhint.suggest.under_test import main_methods, name_fit, passed_values

KINDS = (
    "value",
    "getter",
    "echo",
    "pair",
    "not null",
    "other method",
    "other variable",
    "mended",
)
"""`echo` expects of a getter what the test passed in under that name."""
_MOST_RECEIVERS = 3
_MOST_GETTERS = 7
_DULL = frozenset(("hashCode", "clone", "iterator", "stream", "spliterator", "new", "equals", "compareTo"))
_SUMMARIES = {
    "java.util.Collection": ("size", "isEmpty"),
    "java.util.Map": ("size", "isEmpty"),
    "java.util.Optional": ("isPresent", "get"),
    "java.util.Iterator": ("hasNext", "next"),
    "java.lang.Throwable": ("getMessage",),
    "java.lang.AbstractStringBuilder": ("toString",),
    "java.io.StringWriter": ("toString",),
    "java.io.ByteArrayOutputStream": ("toString",),
}


class Built(NamedTuple):
    statement: Tokens
    kind: str
    promise: float


class TypedProposer:
    def __init__(self, draft: Draft, style: Style) -> None:
        self._draft = draft
        self._style = style
        self._passed = list(passed_values(draft))
        self._used = [token for statement in draft.routine.statements for token in statement]

    def propose(self) -> Iterator[Built]:
        draft = self._draft
        for age, name in enumerate(self._receivers()):
            of, freshness = draft.variables[name], 1 / (1 + age)
            if name in draft.locals:
                yield from self.checks((name,), of, "value", freshness)
                yield from self._pairs(name, of, freshness)
            yield from self._through_methods((name,), of, freshness, is_static=False)
        for receiver, of in self._inner_receivers():
            yield from self._through_methods(receiver, of, 0.8, is_static=False)
        if draft.subject:
            name, of = draft.subject.symbol.simple_name, draft.subject.type
            yield from self._through_methods((name,), of, 0.5, is_static=True)

    def checks(self, value: Tokens, of: Type, kind: str, promise: float) -> Iterator[Built]:
        write, name = self._style.write, unboxed(of)
        declared = self._draft.members.classes.find(of.name)
        if name == "boolean":
            statements = [write("true", value), write("false", value)]
        elif name in ("double", "float"):
            statements = [write("close", value, ("0.0",))]
        elif is_numeric(of):
            statements = [
                write("equals", value, ("'a'" if name == "char" else number,)) for number in ("1", "0")
            ]
        elif of == STRING or of.name in (UNKNOWN.name, "java.lang.Object"):
            statements = [write("equals", value, (OPEN_STRING,))]
        elif of.dimensions:
            statements = [write("equals", (*value, ".", "length"), ("1",))]
        elif declared and declared.symbol.kind == "enum" and declared.symbol.fields:
            statements = [write("equals", value, (of.simple_name, ".", declared.symbol.fields[0].name))]
        else:
            statements = [write("size", value, ("1",))] * ("size" in self._summaries(of))
            yield Built(write("not null", value), "not null", promise)
            yield Built(write("null", value), "not null", promise / 2)
        yield from (Built(statement, kind, promise) for statement in statements)
        for other in sorted(self._draft.unused.difference(value)) if len(value) > 1 else ():
            if unboxed(self._draft.locals[other]) == name != UNKNOWN.name:
                form: Form = (
                    "array" if of.dimensions else "close" if name in ("double", "float") else "equals"
                )
                yield Built(write(form, value, (other,)), "pair", promise + other.startswith("exp"))

    def _receivers(self) -> list[str]:
        """The variables that the test touched last, then a field that holds the class under test."""
        draft = self._draft
        latest = [
            name
            for name in dict.fromkeys(reversed(self._used))
            if name in draft.variables and not name.isupper()
        ]
        declared_last = list(draft.locals)[-1:]
        held = [
            name
            for name, of in draft.variables.items()
            if draft.subject and of.name == draft.subject.symbol.name
        ]
        return list(dict.fromkeys([*declared_last, *latest[:_MOST_RECEIVERS], *held[-1:]]))

    def _inner_receivers(self) -> Iterator[tuple[Tokens, Type]]:
        """After a check of `order.getAddress().getCity()`, the address may have more to check."""
        scope = self._draft.scope
        calls = [call for node in self._draft.statement_nodes[-1:] for call in scope.calls_in(node)]
        for call in [each for each in calls if not arguments_of(each) and scope.callee(each)][-1:]:
            receiver = call.child_by_field_name("object")
            if receiver and receiver.type in ("method_invocation", "field_access", "array_access"):
                yield scope.source.tokens(receiver), scope.type_of(receiver)

    def _summaries(self, of: Type) -> list[str]:
        return [
            name
            for _, each in self._draft.members.classes.ancestors(of)
            for name in _SUMMARIES.get(each.name, ())
        ]

    def _pairs(self, name: str, of: Type, promise: float) -> Iterator[Built]:
        others = [
            other
            for other, each in self._draft.variables.items()
            if other != name and each.erased == of.erased
        ]
        for other in [each for each in others if each in self._used][-2:]:
            expected, actual = (name, other) if name.startswith("exp") else (other, name)
            yield Built(
                self._style.write("array" if of.dimensions else "equals", (actual,), (expected,)),
                "pair",
                promise,
            )

    def _through_methods(
        self, receiver: Tokens, of: Type, freshness: float, *, is_static: bool
    ) -> Iterator[Built]:
        draft, api = self._draft, self._draft.members.of(of)
        methods = [
            each
            for each in main_methods(draft, of)
            if each.symbol.name not in _DULL and ("static" in each.symbol.modifiers) == is_static
        ]
        methods += [
            each
            for name in self._summaries(of) * (not is_static)
            for each in api.methods.get(name, ())
            if not each.symbol.parameters
        ]
        promises = {each: self._promise(each) for each in methods}
        ranked = sorted(promises, key=lambda each: -promises[each])
        getters = [
            each for each in ranked if not each.symbol.parameters and each.symbol.returns.name != "void"
        ]
        for callee in getters[: _MOST_GETTERS if freshness > 0.4 else 2]:
            value, promise = (*receiver, ".", callee.symbol.name, "(", ")"), freshness * promises[callee]
            yield from self.checks(value, callee.returns(), "getter", promise)
            if (passed := self._passed_as(callee)) and unboxed(callee.returns()) != "boolean":
                yield Built(self._style.write("equals", value, passed), "echo", promise)

    def _promise(self, callee: Callee) -> float:
        is_new = callee.symbol.name not in self._used
        is_query = words(callee.symbol.name)[:1] in (("get",), ("is",), ("has",), ("size",), ("to",))
        return (
            0.2
            + name_fit(self._draft, callee)
            + 0.7 * bool(self._passed_as(callee))
            + 0.2 * is_new
            + 0.1 * is_query
        )

    def _passed_as(self, getter: Callee) -> Tokens:
        wanted = tuple(word for word in words(getter.symbol.name) if word not in ("get", "is", "has"))
        return next((value for name, value in reversed(self._passed) if likeness(name, wanted) > 0.6), ())
