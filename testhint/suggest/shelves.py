"""The project's test statements, laid out so that thousands can be compared with a draft at once."""

from collections import defaultdict
from collections.abc import Sequence
from math import log
from typing import Literal

import numpy as np

from testhint.index.analogy import likeness
from testhint.index.classes import Declared
from testhint.index.index import Index, is_test_path, nearest_first, stem
from testhint.index.routines import Routine, Tokens
from testhint.index.symbols import Type
from testhint.index.testcases import SET_UP, TEAR_DOWN, subject_name
from testhint.index.tokens import is_name, is_number, is_string, words
from testhint.suggest.draft import Draft

Sight = Literal["all", "earlier", "none"]
"""Which other tests may be seen. Evaluation hides the later ones of the same file, or all.

The file's own fixtures and helpers are always seen."""

START = "^"
"""Stands before each method's first statement."""
_MOST_FILES = 8
_MOST_STATEMENTS_IN_FILE = 3000
_MOST_MAKERS = 3
_MOST_ROUTINES = 60
_FIXTURES = frozenset(mark for stage in SET_UP + TEAR_DOWN for mark in stage)
_FIRST_LETTER = 0x100
_SURROGATES = 0xD800


def is_in_sight(routine: Routine, draft: Draft, sight: Sight) -> bool:
    """For a method of the draft's own file."""
    is_shown = sight == "all" or (sight == "earlier" and routine.start < draft.start) or _is_support(routine)
    return is_shown and routine.start != draft.start


def _is_support(routine: Routine) -> bool:
    """A fixture, or a helper that no framework could take for a test."""
    marks = {each for each in routine.modifiers if each.startswith("@")} - {"@Override", "@SuppressWarnings"}
    return not _FIXTURES.isdisjoint(marks) or not (marks or "public" in routine.modifiers)


class Alphabet(dict[str, str]):
    """One character for each token, since strings are what edit distances are fast on."""

    def __missing__(self, token: str) -> str:
        number = _FIRST_LETTER + len(self)
        self[token] = chr(number + 0x800 * (number >= _SURROGATES))
        return self[token]

    def exact(self, statement: Tokens) -> str:
        return "".join(map(self.__getitem__, statement))

    def loose(self, statement: Tokens, routine: Routine) -> str:
        """Variables count by their type and literals by their kind."""
        return "".join([self[_kind(token, routine)] for token in statement])


class Shelf:
    """The methods of one file, end to end."""

    def __init__(self, path: str, routines: Sequence[Routine], alphabet: Alphabet) -> None:
        self.path = path
        self.routines = [routine for routine in routines if routine.statements]
        places = [
            (row, place)
            for row, each in enumerate(self.routines)
            for place in range(-1, len(each.statements))
        ]
        self.rows = np.array([row for row, _ in places], np.intp)
        self.places = np.array([place for _, place in places], np.intp)
        self.starts = np.array([routine.start for routine in self.routines], np.intp)
        self.exact, self.loose = list[str](), list[str]()
        for routine in self.routines:
            self.exact += [START, *map(alphabet.exact, routine.statements)]
            self.loose += [START, *(alphabet.loose(statement, routine) for statement in routine.statements)]


class Library:
    def __init__(self, index: Index) -> None:
        self._index = index
        self.alphabet = Alphabet()
        self._shelves: dict[str, Shelf] = {}
        self._tests_mentioning: dict[str, list[str]] = {}
        self._makers: dict[tuple[str, str], list[str]] = {}
        self._test_count = sum(map(is_test_path, index.paths))

    def shelf(self, path: str) -> Shelf:
        if path not in self._shelves:
            routines = self._index.routines(path)
            sizes = np.cumsum([len(routine.statements) for routine in routines])
            kept = int(np.searchsorted(sizes, _MOST_STATEMENTS_IN_FILE, "right"))
            self._shelves[path] = Shelf(path, routines[:kept], self.alphabet)
        return self._shelves[path]

    def visible(self, draft: Draft, sight: Sight) -> list[Tokens]:
        """The statements of the draft's file that may be seen, the nearest last."""
        routines = [each for each in self.shelf(draft.path).routines if is_in_sight(each, draft, sight)]
        routines.sort(key=lambda each: -abs(each.start - draft.start))
        return [statement for each in routines[-_MOST_ROUTINES:] for statement in each.statements]

    def makers(self, draft: Draft, of: Type) -> list[str]:
        """Classes that could make such a value: subtypes named after it, and the tests' own factories."""
        if "." not in of.name or of.dimensions or of.name.startswith(("java.lang.", "java.util.")):
            return []
        if (key := (of.name, draft.path)) not in self._makers:
            name = of.simple_name
            namesakes = [path for path in self._index.paths if name in path and name in stem(path) != name]
            found = []
            for paths in (namesakes, self._tests_with(name)):
                others = [path for path in paths if subject_name(stem(path)) == stem(path)]
                for path in nearest_first(others, draft.path.replace("/test/", "/main/"))[:_MOST_MAKERS]:
                    declared = list(draft.members.classes.in_file(path).values())[:1]
                    found += [each.symbol.name for each in declared if _makes(each, name)]
            self._makers[key] = list(dict.fromkeys(found))
        return self._makers[key]

    def related_files(self, draft: Draft) -> list[str]:
        """Other test files, by the rare class names that they share with the draft."""
        names = {
            token for statement in draft.routine.statements for token in statement if _is_class_name(token)
        }
        names |= {of.simple_name for of in draft.variables.values()}
        names |= {each.simple_name for each in draft.owner.symbol.supertypes}
        if draft.subject:
            names |= {
                draft.subject.symbol.simple_name,
                *(each.simple_name for each in draft.subject.symbol.supertypes),
            }
        scores = defaultdict[str, float](float)
        for name in sorted(names):
            paths = self._tests_with(name)
            for path in paths:
                scores[path] += log((self._test_count + 1) / len(paths)) / 4
        folder, own = draft.path.rpartition("/")[0], words(subject_name(stem(draft.path)))
        for path in sorted({*self._tests_with("Test"), *scores}):
            is_beside = path.rpartition("/")[0] == folder
            if is_beside or path in scores:
                scores[path] += is_beside / 2 + likeness(own, words(subject_name(stem(path))))
        scores.pop(draft.path, None)
        return sorted(scores, key=lambda path: -scores[path])[:_MOST_FILES]

    def _tests_with(self, name: str) -> list[str]:
        if name not in self._tests_mentioning:
            self._tests_mentioning[name] = list(filter(is_test_path, self._index.mentioning(name)))
        return self._tests_mentioning[name]


def _makes(declared: Declared, name: str) -> bool:
    factories = (each.returns for each in declared.symbol.methods if "static" in each.modifiers)
    return any(each.simple_name == name for each in (*declared.symbol.supertypes, *factories))


def _is_class_name(token: str) -> bool:
    return token[0].isupper() and is_name(token)


def _kind(token: str, routine: Routine) -> str:
    if token in routine.variables:
        return "$" + routine.variables[token]
    return '"' if is_string(token) else "0" if is_number(token) else token
