"""Takes a statement apart into what it does and the parts that it does it with, in any library's wording."""

from functools import lru_cache
from typing import Literal, NamedTuple

from testhint.index.routines import Tokens
from testhint.index.tokens import is_string
from testhint.suggest.adaptation import declared_name
from testhint.suggest.assertions import argument_spans, is_constant

Form = Literal[
    "call", "declare", "assign", "verify", "stub",
    "equals", "same", "differs", "close", "array", "true", "false", "null", "not null",
]  # fmt: skip
_COMPARISONS: dict[str, Form] = {
    **dict.fromkeys(("assertEquals", "isEqualTo", "is", "equalTo"), "equals"),
    **dict.fromkeys(("assertSame", "isSameAs", "isSameInstanceAs", "sameInstance"), "same"),
    **dict.fromkeys(("assertNotEquals", "isNotEqualTo", "not"), "differs"),
    "assertArrayEquals": "array",
}
_CLAIMS: dict[str, Form] = {
    **dict.fromkeys(("assertTrue", "isTrue", "true"), "true"),
    **dict.fromkeys(("assertFalse", "isFalse", "false"), "false"),
    **dict.fromkeys(("assertNull", "isNull", "nullValue"), "null"),
    **dict.fromkeys(("assertNotNull", "isNotNull", "notNullValue"), "not null"),
}
CHECKS = frozenset((*_COMPARISONS.values(), *_CLAIMS.values(), "close", "verify"))


class Parsed(NamedTuple):
    statement: Tokens
    form: Form
    spans: tuple[slice, ...]
    """What the other parts depend on comes first: a value before its type, or before what is expected."""

    @property
    def parts(self) -> list[Tokens]:
        return [self.statement[span] for span in self.spans]

    def refilled(self, parts: list[Tokens]) -> Tokens:
        """The same wording around other parts."""
        statement = list(self.statement)
        for span, part in sorted(zip(self.spans, parts, strict=True), key=lambda each: -each[0].start):
            statement[span] = part
        return tuple(statement)


@lru_cache(maxsize=1 << 13)
def parse(statement: Tokens) -> Parsed:
    """What has no other form counts as a call."""
    whole, opening = slice(0, len(statement) - 1), statement.index("(") if "(" in statement else 0
    if "=" in statement[: opening or None]:
        at = statement.index("=")
        value = slice(at + 1, whole.stop)
        if declared_name(statement):
            spans = value, slice(int(statement[0] == "final"), at - 1), slice(at - 1, at)
            return Parsed(statement, "declare", spans)
        return Parsed(statement, "assign", (slice(0, at), value))
    arguments = argument_spans(statement, opening) if opening in (1, 3) else []
    found = arguments and _library_call(statement, statement[opening - 1], arguments)
    return found or Parsed(statement, "call", (whole,))


def _library_call(statement: Tokens, name: str, arguments: list[slice]) -> Parsed | None:
    after = arguments[-1].stop + 1
    if name == "verify" and statement[after] == ".":
        return Parsed(statement, "verify", (arguments[0], slice(after, len(statement) - 1)))
    if name in ("when", "given", "expect") and "".join(statement[after + 1 : after + 2]).endswith("Return"):
        returned = argument_spans(statement, after + 2)
        return Parsed(statement, "stub", (arguments[0], returned[0])) if returned else None
    if name == "assertThat":
        return _fluent(statement, arguments)
    if not name.startswith("assert"):
        return None
    if len(arguments) > 1 + (name in _COMPARISONS):
        is_last = is_string(statement[arguments[-1].start])
        arguments = arguments[:-1] if is_last else arguments[is_string(statement[arguments[0].start]) :]
    if name in _CLAIMS:
        return Parsed(statement, _CLAIMS[name], (arguments[0],))
    if name not in _COMPARISONS or len(arguments) < 2:
        return None
    expected, actual, *tolerance = arguments
    spans = (expected, actual) if is_constant(statement[actual]) else (actual, expected)
    return Parsed(statement, "close" if tolerance and name == "assertEquals" else _COMPARISONS[name], spans)


def _fluent(statement: Tokens, arguments: list[slice]) -> Parsed | None:
    is_matcher = len(arguments) > 1
    actual = arguments[-2] if is_matcher else arguments[0]
    at = arguments[-1].start if is_matcher else actual.stop + 2
    while statement[at : at + 1] == ("is",) and "".join(statement[at + 2 : at + 3]) in _COMPARISONS | _CLAIMS:
        at += 2
    name = "".join(statement[at : at + 1])
    if name in _CLAIMS:
        return Parsed(statement, _CLAIMS[name], (actual,))
    expected = argument_spans(statement, at + 1) if name in _COMPARISONS else []
    return Parsed(statement, _COMPARISONS[name], (actual, *expected)) if len(expected) == 1 else None
