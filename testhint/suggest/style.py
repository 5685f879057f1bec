"""How a test file writes its checks and declarations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from testhint.index.routines import Tokens
from testhint.index.tokens import lex
from testhint.suggest.adaptation import declared_name
from testhint.suggest.draft import Draft

Form = Literal[
    "equals", "same", "true", "false", "null", "not null", "instance",
    "size", "empty", "close", "array", "elements", "throws",
]  # fmt: skip

_JUNIT: dict[Form, str] = {
    "equals": "assertEquals(E, A);",
    "same": "assertSame(E, A);",
    "true": "assertTrue(A);",
    "false": "assertFalse(A);",
    "null": "assertNull(A);",
    "not null": "assertNotNull(A);",
    "instance": "assertTrue(A instanceof E);",
    "size": "assertEquals(E, A.size());",
    "empty": "assertTrue(A.isEmpty());",
    "close": "assertEquals(E, A, 1e-9);",
    "array": "assertArrayEquals(E, A);",
    "elements": "assertEquals(Arrays.asList(E), A);",
    "throws": "assertThrows(E.class, () -> A);",
}
_ASSERTJ: dict[Form, str] = {
    "equals": "assertThat(A).isEqualTo(E);",
    "same": "assertThat(A).isSameAs(E);",
    "true": "assertThat(A).isTrue();",
    "false": "assertThat(A).isFalse();",
    "null": "assertThat(A).isNull();",
    "not null": "assertThat(A).isNotNull();",
    "instance": "assertThat(A).isInstanceOf(E.class);",
    "size": "assertThat(A).hasSize(E);",
    "empty": "assertThat(A).isEmpty();",
    "close": "assertThat(A).isCloseTo(E, within(1e-9));",
    "array": "assertThat(A).isEqualTo(E);",
    "elements": "assertThat(A).containsExactly(E);",
    "throws": "assertThatThrownBy(() -> A).isInstanceOf(E.class);",
}
_FORMS: dict[str, dict[Form, str]] = {
    "junit": _JUNIT,
    "assertj": _ASSERTJ,
    "testng": _JUNIT
    | {
        "equals": "assertEquals(A, E);",
        "same": "assertSame(A, E);",
        "size": "assertEquals(A.size(), E);",
        "close": "assertEquals(A, E, 1e-9);",
        "array": "assertEquals(A, E);",
        "elements": "assertEquals(A, Arrays.asList(E));",
    },
    "truth": _ASSERTJ
    | {
        "same": "assertThat(A).isSameInstanceAs(E);",
        "close": "assertThat(A).isWithin(1e-9).of(E);",
        "elements": "assertThat(A).containsExactly(E).inOrder();",
        "throws": _JUNIT["throws"],
    },
    "hamcrest": _JUNIT
    | {
        "equals": "assertThat(A, is(E));",
        "same": "assertThat(A, sameInstance(E));",
        "true": "assertThat(A, is(true));",
        "false": "assertThat(A, is(false));",
        "null": "assertThat(A, nullValue());",
        "not null": "assertThat(A, notNullValue());",
        "instance": "assertThat(A, instanceOf(E.class));",
        "size": "assertThat(A.size(), is(E));",
        "empty": "assertThat(A.isEmpty(), is(true));",
    },
}
_LIBRARIES = {"org.assertj": "assertj", "com.google.common.truth": "truth", "org.hamcrest": "hamcrest"}
_QUALIFIERS = ("Assert", "Assertions", "Truth", "MatcherAssert")


@dataclass(frozen=True)
class Style:
    library: str
    qualifier: Tokens = ()
    """Such as `Assert .`, where the file writes it."""
    is_final: bool | None = None
    """Whether locals are declared final, if the file is of one mind."""

    def write(self, form: Form, actual: Tokens, expected: Tokens = ()) -> Tokens:
        parts = {"A": actual, "E": expected}
        return (
            *self.qualifier,
            *(each for token in lex(_FORMS[self.library][form]) for each in parts.get(token, (token,))),
        )

    def conformed(self, statement: Tokens) -> Tokens:
        """A statement from elsewhere, as this file would write it."""
        if self.is_final is not None and declared_name(statement):
            return ("final",) * self.is_final + statement[statement[0] == "final" :]
        is_own_kind = ("assertThat" in statement[:3]) == (self.library not in ("junit", "testng"))
        return self.qualifier + statement[2:] if statement[0] in _QUALIFIERS and is_own_kind else statement

    def is_foreign(self, imported: str) -> bool:
        """Whether an import would bring a second assertion library into the file."""
        name, is_plain = imported.rpartition(".")[2], self.library in ("junit", "testng")
        return (
            name == "assertThat"
            if is_plain
            else name in ("assertEquals", "assertTrue", "assertFalse", "assertNull", "assertNotNull")
        )


def style_of(draft: Draft, statements: Sequence[Tokens]) -> Style:
    """By the given statements of the same file, or else by its imports."""
    finals = [statement[0] == "final" for statement in statements if declared_name(statement)]
    share = sum(finals) / len(finals) if len(finals) > 2 else 0.5
    return replace(
        _checks_style(draft, statements), is_final=True if share > 0.95 else False if share < 0.05 else None
    )


def _checks_style(draft: Draft, statements: Sequence[Tokens]) -> Style:
    imports = (*draft.owner.file.static_imports, *draft.owner.file.imports)
    plain = (
        "testng"
        if any(each.startswith("org.testng.") and "JUnit" not in each for each in imports)
        else "junit"
    )
    fluent = next(
        (name for prefix, name in _LIBRARIES.items() for each in imports if each.startswith(prefix)), None
    )
    votes = Counter[Style]()
    for statement in statements:
        qualifier = statement[:2] if statement[0] in _QUALIFIERS else ()
        if (name := statement[len(qualifier)]).startswith("assert") and name != "assert":
            votes[Style(fluent or plain if name == "assertThat" else plain, qualifier)] += 1
    if votes:
        return votes.most_common(1)[0][0]
    imported = [
        name
        for name in ("Assert", "Assertions")
        for each in draft.owner.file.imports
        if each.endswith(f".{name}")
    ]
    is_static = any("Assert" in each for each in draft.owner.file.static_imports)
    return Style(fluent or plain, (imported[0], ".") if imported and not is_static else ())
