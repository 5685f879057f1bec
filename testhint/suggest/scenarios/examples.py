"""Pieces of the project's tests that need nothing around them, and so can go in any test."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

from testhint.index.index import is_test_path, nearest_first
from testhint.index.routines import Routine, Tokens
from testhint.index.symbols import Type
from testhint.index.tokens import is_name
from testhint.suggest.assertions import argument_spans
from testhint.suggest.rendering import render
from testhint.suggest.scenarios.homes import Home

_MOST_TESTS_SEARCHED = 4
_MOST_EXAMPLES = 8
_LONGEST = 90
_REFLECTION = frozenset(
    ("getFields", "getMethods", "getDeclaredFields", "getDeclaredMethods", "forName", "newInstance")
)
_Finder = Callable[[Routine, Tokens, str], Iterator[Tokens]]


class Examples:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._find = cache(self._search)

    def making(self, of: Type) -> list[str]:
        """Expressions of the type."""
        return self._find(_making, of.simple_name)

    def changing(self, of: Type) -> list[str]:
        """Calls on a value of the type, from the dot on, whose results were not used."""
        return self._find(_changing, of.simple_name)

    def _search(self, finder: _Finder, name: str) -> list[str]:
        index, found = self._home.members.classes.index, dict[str, None]()
        paths = nearest_first(filter(is_test_path, index.mentioning(name)), self._home.source.path)
        for path in paths[:_MOST_TESTS_SEARCHED]:
            pieces = (
                each
                for routine in index.routines(path)
                for statement in routine.statements
                for each in finder(routine, statement, name)
            )
            if usable := [
                code for code in map(render, filter(_stands_alone, pieces)) if len(code) <= _LONGEST
            ]:
                self._home.learn_from(index.symbols(path))
                found |= dict.fromkeys(usable)
        return list(islice(found, _MOST_EXAMPLES))


def _making(_routine: Routine, statement: Tokens, name: str) -> Iterator[Tokens]:
    start = statement[0] == "final"
    if statement[start] == name and statement[start + 2 : start + 3] == ("=",):
        yield statement[start + 3 : -1]
    for at in range(len(statement) - 3 if name in statement else 0):
        if statement[at : at + 3] == ("new", name, "("):
            spans = argument_spans(statement, at + 2)
            yield statement[at : spans[-1].stop + 1 if spans else at + 4]


def _changing(routine: Routine, statement: Tokens, name: str) -> Iterator[Tokens]:
    if routine.variables.get(statement[0]) == name and statement[1:2] == (".",) and "=" not in statement:
        yield statement[1:-1]


def _stands_alone(code: Tokens) -> bool:
    names = (
        token for before, token in zip(("", *code), code, strict=False) if is_name(token) and before != "."
    )
    is_free = all(each[0].isupper() and (not each.isupper() or len(each) < 5) for each in names)
    return is_free and "(" in code and "{" not in code and _REFLECTION.isdisjoint(code)
