"""Describes choices and their options in numbers, for the network that weighs them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from math import log1p
from typing import NamedTuple, get_args

import numpy as np

from testhint.index.analogy import Words, likeness
from testhint.index.classes import Classes
from testhint.index.members import unboxed
from testhint.index.routines import Tokens
from testhint.index.symbols import UNKNOWN, Type
from testhint.index.tokens import words
from testhint.runtime.beam import Floats, Ids
from testhint.suggest.composer.facts import Facts
from testhint.suggest.composer.forms import CHECKS, Form
from testhint.suggest.composer.grammar import Choice
from testhint.suggest.composer.options import STOP_KEY, Kind, Option, keys, share
from testhint.suggest.composer.value_options import ValueOptions
from testhint.suggest.composer.wording import BREAK, MOCK, NEW_GENERIC
from testhint.suggest.under_test import name_fit

_SHARED = 19
_WIDTHS = {"literal": 1, "variable": 21, "method": 30, "field": 4, "class": 25, "type": 8, "name": 26}
_STARTS = dict(zip(_WIDTHS, accumulate(_WIDTHS.values(), initial=_SHARED), strict=False))
_FIXED = _SHARED + sum(_WIDTHS.values())
_FITS = 5
_CONTEXT_SIZES = (1, 2, 4, 20)
_PASSING = 2 * len(_CONTEXT_SIZES) + 3
TITLE_WORDS = 6
"""A choice's ids begin with this many words of the test's name."""
_NOTHING = Counter[str]()
_MARKS = (
    *(f"<{each}>" for each in (*get_args(Kind), "first", "second", "argument", "more")),
    *("<main>", "<test>", "<library>", "<jdk>", "<enum>", "<array>", "<collection>", "<number>"),
    *(*get_args(Form), STOP_KEY, MOCK, NEW_GENERIC),
)


class Described(NamedTuple):
    """The network's inputs, by name."""

    option_clues: Floats
    option_ids: Ids
    choice_clues: Floats
    choice_ids: Ids
    choice_of: Ids
    """For each option, the row of its choice."""


class Lexicon:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.ids = {token: at for at, token in enumerate(dict.fromkeys(("", *_MARKS, *vocabulary)))}

    def __call__(self, *tokens: str) -> list[int]:
        return [self.ids.get(token, 0) for token in tokens]


class _Menu(NamedTuple):
    clues: Floats
    ids: Ids
    rows: dict[str, list[int]]
    options: Sequence[Option]
    """Kept, so that their list's id stays theirs."""


class Clues:
    def __init__(self, facts: Facts, values: ValueOptions, lexicon: Lexicon) -> None:
        self._facts, self._lexicon = facts, lexicon
        self._classes = facts.draft.members.classes
        self._followers = [_followers(facts.prior), _followers(facts.visible)]
        self._last = keys(facts.prior[-1]) if facts.prior else ()
        self._menus: dict[tuple[int, Type, Words], _Menu] = {}
        self._row = cache(self._option_row)
        self._situation, self._situation_ids = _situation(facts, values), lexicon(*self._situation_tokens())

    def of(self, choices: Sequence[Choice]) -> Described:
        menus = [self._menu(choice) for choice in choices]
        clues, start = np.concatenate([menu.clues for menu in menus]), 0
        contexts = []
        for choice, menu in zip(choices, menus, strict=True):
            contexts.append(self._add_passing(clues[start : start + len(menu.ids), -_PASSING:], menu, choice))
            start += len(menu.ids)
        return Described(
            clues,
            np.concatenate([menu.ids for menu in menus]),
            np.array([self._situation + each for each in contexts], np.float32),
            np.array([self._situation_ids + self._choice_ids(choice) for choice in choices], np.int64),
            np.repeat(np.arange(len(choices)), [len(menu.ids) for menu in menus]),
        )

    def _menu(self, choice: Choice) -> _Menu:
        options, want = choice.options, choice.want
        if (key := (id(options), want.type, want.name)) not in self._menus:
            fixed, ids = zip(*map(self._row, options), strict=True)
            clues = np.zeros((len(options), _FIXED + _FITS + _PASSING), np.float32)
            clues[:, :_FIXED] = fixed
            clues[:, _FIXED:-_PASSING] = [self._fit(each, want.type, want.name) for each in options]
            rows = defaultdict[str, list[int]](list)
            for at, option in enumerate(options):
                rows[option.key].append(at)
            self._menus[key] = _Menu(clues, np.array(ids, np.int64), dict(rows), options)
        return self._menus[key]

    def _option_row(self, option: Option) -> tuple[Floats, list[int]]:
        row, start = np.zeros(_FIXED, np.float32), _STARTS.get(option.kind, 0)
        row[:_SHARED] = self._facts.familiarity(option)
        row[start : start + len(option.clues)] = option.clues
        verb = "".join(words(option.key)[:1]) if option.kind == "method" else ""
        last, sort = "".join(option.words[-1:]), _sort(self._classes, option.type)
        return row, self._lexicon(f"<{option.kind}>", option.key, verb, last, sort)

    def _fit(self, option: Option, wanted: Type, name: Words) -> tuple[float, ...]:
        is_same = option.type.name == wanted.name and option.type.dimensions == wanted.dimensions
        return (
            option.type is not UNKNOWN and self._facts.draft.members.fits(option.type, wanted),
            is_same,
            likeness(option.words, name) if name else 0,
            option.words == name != (),
            max([likeness(each, name) for each in option.aliases]) if option.aliases else 0,
        )

    def _add_passing(self, table: Floats, menu: _Menu, choice: Choice) -> list[float]:
        """Adds the clues that depend on the statement so far, and gives those of the choice."""
        written, found = keys(choice.outline), list[float]()
        for followers in self._followers:
            for size in _CONTEXT_SIZES:
                counts = followers.get(written[-size:] if len(written) >= size else ("", *written), _NOTHING)
                total = sum(counts.values())
                for key in counts.keys() & menu.rows.keys():
                    for row in menu.rows[key]:
                        table[row, len(found)] = counts[key] / (total + 0.5)
                found.append(log1p(total))
        in_step = self._last[len(written) :][:1]
        for column, marked in enumerate((written[1:], written[-2:], in_step), len(found)):
            for key in marked:
                for row in menu.rows.get(key, ()):
                    table[row, column] = 1
        want, unused = choice.want, self._facts.draft.unused
        return [
            *found,
            written == self._last[: len(written)],
            len(written) / 8,
            choice.outline.count("(") - choice.outline.count(")"),
            max(0, choice.after.links) / 2,
            choice.after.links < 0,
            bool(choice.after.source),
            choice.outline[-1:] == (")",),
            choice.after.source in unused,
            choice.after.source in self._facts.checked,
            choice.after.type.name == want.type.name,
            min(want.position, 4) / 2,
            len(unused.difference(written)) / 2,
            share(want.name, self._facts.title),
            *self._facts.supply(want.type)[:3],
            bool(self._facts.target and self._facts.target.symbol.name in written),
            log1p(len(choice.options)) / 3,
        ]

    def _choice_ids(self, choice: Choice) -> list[int]:
        want, after = choice.want, choice.after
        return self._lexicon(
            "".join(choice.outline[:1]),
            f"<{want.role}>",
            f"<{choice.options[0].kind}>",
            _sort(self._classes, want.type),
            "".join(want.name[-1:]),
            want.callee,
            _sort(self._classes, after.type),
            after.type.simple_name,
            after.source,
            "".join(choice.outline[-1:]) if want.role == "argument" else "",
            "".join(words(after.source)[:1]),
        )

    def _situation_tokens(self) -> list[str]:
        facts, draft = self._facts, self._facts.draft
        forms = ["", "", *(each[0] for each in facts.prior)]
        called = [each.symbol.name for callees in draft.calls[-1:] for each in callees]
        newest = next(reversed(draft.locals.values()), None)
        return [
            *(*[""] * TITLE_WORDS, *draft.name_words)[-TITLE_WORDS:],
            "".join(draft.name_words[:1]),
            *forms[-2:],
            "".join(words(called[-1])[:1]) if called else "",
            _sort(self._classes, newest) if newest else "",
            _sort(self._classes, facts.target.returns()) if facts.target else "",
        ]


def _situation(facts: Facts, values: ValueOptions) -> list[float]:
    draft, target, prior = facts.draft, facts.target, facts.prior
    last = prior[-1] if prior else (BREAK,)
    lacking = [fit for need, fit in values.needs.items() if not facts.supply(need.type).any]
    table = np.zeros((1 + len(values.variables), _WIDTHS["variable"]))
    for row, option in zip(table, values.variables, strict=False):
        row[: len(option.clues)] = option.clues
    touched = [at for at, each in enumerate(values.variables) if each.key in last] or [-1]
    return [
        not prior,
        log1p(len(prior)),
        log1p(sum(each[0] in CHECKS for each in prior)),
        log1p(sum(each[0] == "call" for each in prior)),
        min(len(draft.unused), 4) / 2,
        last[0] == "declare" and last[2] == BREAK,
        "new" in last or NEW_GENERIC in last,
        "expected" in draft.signature,
        "throws" in draft.signature,
        bool(facts.exceptions),
        bool(target and facts.may_throw_as_declared(target)),
        name_fit(draft, target) if target else 0,
        len(prior) > 1 and keys(last) == keys(prior[-2]),
        log1p(sum(keys(each) == keys(last) for each in prior)),
        len(prior) > 2 and last[0] == prior[-3][0],
        len(keys(last)) / 8,
        log1p(len(facts.visible)) / 3,
        len(facts.unmet) / (len(facts.title) or 1),
        bool(draft.subject),
        bool(draft.subject and facts.supply(draft.subject.type).any),
        bool(target),
        bool(target and target.symbol.name in facts.uses),
        bool(target and target.symbol.name in last),
        bool(target and "static" in target.symbol.modifiers),
        bool(target and facts.supply(target.owner.type).any),
        bool(target and all(facts.supply(each).any for each in target.parameters)),
        max(lacking, default=0),
        *table.max(axis=0).tolist(),
        *table[touched[0]].tolist(),
    ]


def _followers(outlines: Sequence[Tokens]) -> dict[Tokens, Counter[str]]:
    followers = defaultdict[Tokens, Counter[str]](Counter)
    for outline in outlines:
        for context, key in _grams(outline):
            followers[context][key] += 1
    return followers


@lru_cache(maxsize=1 << 12)
def _grams(outline: Tokens) -> set[tuple[Tokens, str]]:
    padded = ("", *keys(outline))
    return {
        (padded[max(0, at - size) : at], padded[at])
        for at in range(1, len(padded))
        for size in _CONTEXT_SIZES
    }


def _sort(classes: Classes, of: Type) -> str:
    """A word for the kind of type, which means the same in every project."""
    if of.dimensions:
        return "<array>"
    if of.name.startswith("java.") and of.simple_name.endswith(("List", "Set", "Map", "Collection")):
        return "<collection>"
    name = unboxed(of).removeprefix("java.lang.")
    if "." not in name:
        return name
    declared = classes.find(of.name)
    if not declared:
        return "<library>"
    if declared.symbol.kind == "enum":
        return "<enum>"
    return "<main>" if declared.is_main else "<test>" if declared.path else "<jdk>"
