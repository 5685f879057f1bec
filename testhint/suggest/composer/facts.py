"""What the test so far, its file and the code under test say, gathered once for all choices."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from testhint.index.analogy import Words
from testhint.index.index import is_test_path, nearest_first, stem
from testhint.index.members import Callee
from testhint.index.routines import Routine, Tokens
from testhint.index.symbols import OBJECT, UNKNOWN, Type
from testhint.index.tokens import is_string, words
from testhint.suggest.composer.forms import CHECKS, parse
from testhint.suggest.composer.options import Option, keys, share, stems
from testhint.suggest.composer.wording import Wording
from testhint.suggest.draft import Draft
from testhint.suggest.under_test import method_under_test, passed_values

_MOST_VISIBLE = 80
_MOST_USERS = 2


class Supply(NamedTuple):
    """Which variables could be passed as some type."""

    any: bool
    local: bool
    unused: bool
    newest: bool


class Facts:
    def __init__(self, draft: Draft, wording: Wording, visible: Sequence[Tokens]) -> None:
        self.draft = draft
        self.has_mocks = wording.has_mocks
        self.prior = [wording.outline(each) for each in draft.routine.statements]
        self.visible = [wording.outline(each) for each in visible[-_MOST_VISIBLE:]]
        self.declarations = [
            each.parts for each in map(parse, (*visible, *draft.routine.statements)) if each.form == "declare"
        ]
        self.uses = Counter(key for each in self.prior for key in keys(each))
        self.uses_in_file = Counter(key for each in self.visible for key in keys(each))
        self.ages = {key: len(self.prior) - at for at, each in enumerate(self.prior) for key in keys(each)}
        self.checked = {key for each in self.prior if each[0] in CHECKS for key in keys(each)}
        self.pairs = Counter(pair for each in self.prior for pair in pairwise(each))
        self.title = {*draft.name_words, *(word.removesuffix("s") for word in draft.name_words)}
        self.unmet = self.title.difference(word for key in self.uses for word in words(key))
        self.title_stems = set(stems(draft.name_words))
        self._test_name = draft.scope.name.lower()
        self.exceptions = {token for token in draft.signature if token.endswith("Exception")} - {"Exception"}
        self._string_words = {
            word for each in self.prior for token in each if is_string(token) for word in words(token[:80])
        }
        self.target = method_under_test(draft)
        self.called = [callee for callees in draft.calls for callee in callees]
        self.in_target = Counter(self._code(self.target))
        self._in_last_called = set(next(filter(None, map(self._code, reversed(self.called))), ()))
        self._called_words = {word for token in self._in_last_called for word in words(token)}
        self._last_words = {word for each in self.prior[-1:] for token in each for word in words(token)}
        self.passed = defaultdict[Tokens, list[Words]](list)
        for name, value in passed_values(draft):
            self.passed[value].append(name)
        self.main_routines = self.routines_of(draft.subject.type) if draft.subject else ()
        self.routines_using = cache(self._routines_using)
        self.in_subject = _tokens_in(self.main_routines)
        self._in_users = _tokens_in(self.routines_using(draft.subject.type) if draft.subject else ())
        self.supply = cache(self._supply)

    def routines_of(self, of: Type) -> Sequence[Routine]:
        classes = self.draft.members.classes
        declared = classes.find(of.name)
        return (
            classes.index.routines(declared.path) if declared and declared.path and declared.is_main else ()
        )

    def _routines_using(self, of: Type) -> list[Routine]:
        if "." not in of.name or of.name.startswith("java.lang."):
            return []
        index = self.draft.members.classes.index
        paths = index.mentioning(of.simple_name)
        users = (path for path in paths if not is_test_path(path) and stem(path) != of.simple_name)
        nearest = nearest_first(users, self.draft.path.replace("/test/", "/main/"))[:_MOST_USERS]
        return [each for path in nearest for each in index.routines(path)]

    def familiarity(self, option: Option) -> list[float]:
        """The clues that every kind of option has."""
        key, own = option.key, option.words
        return [
            key in self.uses,
            log1p(self.uses.get(key, 0)),
            1 / self.ages.get(key, 1e9),
            self.ages.get(key) == 2,
            key in self.checked,
            log1p(self.uses_in_file.get(key, 0)),
            key in self.in_target,
            key in self._in_last_called,
            share(own, self.title),
            share(own, self.unmet),
            len(self.title.intersection(own)) / 2,
            share(own, self._last_words),
            share(own, self._called_words),
            len(own) / 3,
            share(stems(own), self.title_stems),
            len(key) / len(self._test_name) if len(key) > 2 and key.lower() in self._test_name else 0,
            share(own, self._string_words),
            key in self.in_subject,
            key in self._in_users,
        ]

    def may_throw_as_declared(self, callee: Callee) -> bool:
        """Whether it names an exception that the test expects or declares."""
        if not (self.exceptions and callee.owner.is_main and callee.owner.path and callee.symbol.span):
            return False
        code = self.draft.members.classes.index.readable_source(callee.owner.path).text
        return any(name in code[slice(*callee.symbol.span)] for name in self.exceptions)

    def _code(self, callee: Callee | None) -> Tokens:
        """Never that of a test, which may be hidden."""
        is_shown = callee and "@Test" not in callee.symbol.modifiers
        return self.draft.members.code_of(callee.owner, callee.symbol) if callee and is_shown else ()

    def _supply(self, wanted: Type) -> Supply:
        draft, fits = self.draft, self.draft.members.fits
        names = {
            name
            for name, of in draft.variables.items()
            if wanted not in (OBJECT, UNKNOWN) and _is_related(draft, of, wanted) and fits(of, wanted)
        }
        newest = next(reversed(draft.locals), None)
        return Supply(
            bool(names), not names.isdisjoint(draft.locals), bool(names & draft.unused), newest in names
        )


def _tokens_in(routines: Sequence[Routine]) -> set[str]:
    return {token for routine in routines for statement in routine.statements for token in statement}


def _is_related(draft: Draft, of: Type, wanted: Type) -> bool:
    """For all that the source shows, a library's type may fit anything. That is no sign."""
    return any(each.name == wanted.name for _, each in draft.members.classes.ancestors(of))
