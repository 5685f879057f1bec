"""The imports that a statement needs and its file lacks."""

from collections.abc import Iterable
from functools import cache

from testhint.index.index import nearest_first
from testhint.index.jdk import jdk_classes
from testhint.index.symbols import FileSymbols
from testhint.suggest.draft import Draft

_ASSERTION_CLASSES = {
    "org.junit.jupiter": "org.junit.jupiter.api.Assertions",
    "org.testng": "org.testng.Assert",
    "org.junit": "org.junit.Assert",
}
_ASSERTJ = (
    "assertThat",
    "assertThatThrownBy",
    "assertThatExceptionOfType",
    "assertThatCode",
    "within",
    "entry",
    "tuple",
)
_MATCHERS = (
    "is",
    "equalTo",
    "not",
    "nullValue",
    "notNullValue",
    "instanceOf",
    "sameInstance",
    "containsString",
)
_MOCKITO = (
    "mock",
    "spy",
    "when",
    "verify",
    "times",
    "never",
    "any",
    *(f"any{name}" for name in ("String", "Int", "Long", "Boolean", "Double")),
    "eq",
    "doThrow",
    "doReturn",
    "verifyNoMoreInteractions",
)
_JUNIT = (
    "Equals",
    "NotEquals",
    "True",
    "False",
    "Null",
    "NotNull",
    "Same",
    "NotSame",
    "ArrayEquals",
    "Throws",
    "DoesNotThrow",
    "InstanceOf",
)
_HOMES = (
    ("org.assertj", "org.assertj.core.api.Assertions", _ASSERTJ),
    ("com.google.common.truth", "com.google.common.truth.Truth", ("assertThat",)),
    ("org.hamcrest", "org.hamcrest.MatcherAssert", ("assertThat",)),
    ("org.hamcrest", "org.hamcrest.CoreMatchers", _MATCHERS),
    ("org.mockito", "org.mockito.Mockito", _MOCKITO),
    *(
        (prefix, home, ("fail", *(f"assert{name}" for name in _JUNIT)))
        for prefix, home in _ASSERTION_CLASSES.items()
    ),
)


class ImportFinder:
    """Each answer is "" when nothing is needed, what to import, or None for a name that is not known."""

    def __init__(self, draft: Draft, neighbours: Iterable[FileSymbols]) -> None:
        self._draft = draft
        self._own = draft.owner.file
        self._files = [self._own, *neighbours]

    def for_class(self, name: str) -> str | None:
        classes = self._draft.members.classes
        if classes.resolve(name, self._draft.owner) != name or classes.find(name):
            return ""
        found = [each for file in self._files for each in file.imports if each.endswith(f".{name}")]
        for path in nearest_first(classes.index.files_named(name), self._draft.path)[:1]:
            found += list(classes.in_file(path))[:1]
        if self._draft.subject and classes.find(nested := classes.resolve(name, self._draft.subject)):
            found.append(nested)
        found += filter(None, [_jdk_by_simple_name().get(name)])
        found += [home for home in self._homes("fail") if home.endswith(f".{name}")]
        return found[0] if found else "" if any(each.endswith("*") for each in self._own.imports) else None

    def for_static(self, name: str) -> str | None:
        """For a method or constant that the index does not find in scope."""
        own = self._own.static_imports
        if any(each.endswith(f".{name}") for each in own):
            return ""
        homes = [
            each.rpartition(".")[0]
            for file in self._files
            for each in file.static_imports
            if each.endswith(f".{name}")
        ]
        homes += self._homes(name)
        inherits = not self._draft.members.of(self._draft.owner.type).complete and name.startswith(
            ("assert", "fail")
        )
        if any(f"{home}.*" in own for home in homes) or (inherits and name != "assertThat"):
            return ""
        if homes:
            return f"static {homes[0]}.{name}"
        return None if self._draft.scope.unqualified.complete else ""

    def _homes(self, name: str) -> list[str]:
        """The usual classes of a static method, in the libraries of this file or else its neighbours."""
        return [
            home
            for file in self._files
            for prefix, home, names in _HOMES
            if name in names
            and any(each.startswith(prefix) for each in (*file.imports, *file.static_imports))
        ]


@cache
def _jdk_by_simple_name() -> dict[str, str]:
    return {name.rpartition(".")[2]: name for name in sorted(jdk_classes())}
