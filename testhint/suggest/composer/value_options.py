"""What an expression could begin with: a variable, a literal or a class."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nlargest
from math import log1p

from testhint.index.analogy import spelled_like
from testhint.index.classes import Declared
from testhint.index.members import is_primitive
from testhint.index.routines import Tokens
from testhint.index.symbols import BOOLEAN, INT, NULL, OBJECT, STRING, UNKNOWN, Type
from testhint.index.tokens import is_literal, is_name, is_string, lex, words
from testhint.suggest.composer.facts import Facts
from testhint.suggest.composer.member_options import MemberOptions
from testhint.suggest.composer.options import Option, Want, share, stems
from testhint.suggest.composer.wording import MOCK
from testhint.suggest.draft import Draft
from testhint.suggest.shelves import Library
from testhint.suggest.slot_format import OPEN_STRING
from testhint.suggest.under_test import main_methods, main_types, name_fit

_MOST_VARIABLES = 20
_MOST_CLASSES = 18
_MOST_LIKELY_METHODS = 4
_LITERALS = (
    "true",
    "false",
    "null",
    "0",
    "1",
    "2",
    "3",
    "4",
    "5",
    "10",
    "100",
    "-1",
    "0L",
    "1L",
    "0.0",
    "1.0",
)
_USUAL_CLASSES = (
    *(f"java.util.{name}" for name in ("ArrayList", "HashMap", "HashSet", "Arrays", "Collections", "Date")),
    *(f"java.lang.{name}" for name in ("StringBuilder", "System", "Object", "Integer")),
    *(f"java.io.{name}" for name in ("File", "ByteArrayOutputStream", "StringWriter")),
)
_REASONS = (
    "subject",
    "inner",
    "title",
    "test",
    "file",
    "target",
    "api",
    "usual",
    "wanted",
    "maker",
    "needed",
    "made for",
    "named",
    "held",
)


def class_name(draft: Draft, of: Type) -> Tokens:
    """A nested class goes by its outer class's name, unless it is in scope."""
    classes = draft.members.classes
    declared = classes.find(of.name)
    if not declared or classes.resolve(of.simple_name, draft.owner) == of.name:
        return (of.simple_name,)
    return lex(declared.symbol.binary_name.rpartition(".")[2].replace("$", "."))


class ValueOptions:
    """An import that nothing uses yet is no clue, since a test being written has none."""

    def __init__(self, facts: Facts, members: MemberOptions, library: Library) -> None:
        self._facts, self._draft = facts, facts.draft
        self._members = members
        self._library = library
        self._assigned = {each[1] for each in facts.prior + facts.visible if each[0] == "assign"}
        self._mocks = self._mock_names()
        self.needs = self._needs()
        self.variables = self._variables()
        self.literals = list(self._literals())
        self._reasons = self._class_reasons()
        best = nlargest(_MOST_CLASSES, self._reasons, key=lambda name: _weight(self._reasons[name]))
        self._classes = {name: self._class(name, self._reasons[name]) for name in (*best, *_USUAL_CLASSES)}

    def classes(self, wanted: Type) -> list[Option]:
        own = {
            name: {"maker": 1 / (1 + at)} for at, name in enumerate(self._library.makers(self._draft, wanted))
        }
        if _is_class(wanted):
            own[wanted.name] = {"wanted": 1}
        added = {name: self._class(name, self._reasons.get(name, {}) | each) for name, each in own.items()}
        return list((self._classes | added).values())

    def _needs(self) -> dict[Want, float]:
        """The parameters of the methods that the test is likeliest to call."""
        draft, needs = self._draft, dict[Want, float]()
        fits = {}
        for of in main_types(draft)[:3]:
            is_made = self._facts.supply(of).any
            for each in main_methods(draft, of):
                is_due = each.symbol.name == "new" and not is_made
                if each.symbol.parameters and (fit := name_fit(draft, each) + is_due / 2):
                    fits[each] = fit / (1 + (each in self._facts.called))
        for callee in reversed(nlargest(_MOST_LIKELY_METHODS, fits, key=fits.__getitem__)):
            for at in range(len(callee.parameters)):
                name, of = callee.parameter(at)
                needs[Want(of, (name,), position=at)] = fits[callee]
        return needs

    def _mock_names(self) -> set[str]:
        fields, outlines = self._draft.scope.unqualified.fields, self._facts.prior + self._facts.visible
        names = {name for name, each in fields.items() if "@Mock" in each.symbol.modifiers}
        names |= {each[1] for each in outlines if each[0] == "assign" and each[-2] == MOCK}
        return names | {each[-2] for each in outlines if each[0] == "declare" and MOCK in each}

    def _variables(self) -> list[Option]:
        draft, facts = self._draft, self._facts

        def interest(name: str) -> float:
            is_used = name in facts.uses or name in draft.locals
            return 2 * is_used + share(words(name), facts.title) + (not name.isupper()) / 2

        kept = set(nlargest(_MOST_VARIABLES, reversed(draft.variables), key=interest))
        newest_first = [name for name in reversed(draft.variables) if name in kept]
        return [self._variable(name, age) for age, name in enumerate(newest_first)]

    def _variable(self, name: str, age: int) -> Option:
        draft, facts, of = self._draft, self._facts, self._draft.variables[name]
        field = None if name in draft.locals else draft.scope.unqualified.fields[name]
        declared, last = draft.members.classes.find(of.name), facts.prior[-1] if facts.prior else ()
        is_main = bool(declared and declared.is_main)
        clues = [
            not field,
            0 if field else 1 / (1 + age),
            name in draft.unused,
            name.isupper(),
            bool(field and field.owner is not draft.owner),
            bool(field and "final" in field.symbol.modifiers),
            bool(field and any(mark.startswith("@") for mark in field.symbol.modifiers)),
            name in self._assigned,
            name in self._mocks,
            name.startswith("exp"),
            is_main,
            bool(draft.subject and draft.members.fits(draft.subject.type, of) and is_main),
            log1p(facts.pairs[name, "."]),
            last[1:2] == (name,),
            max([fit for need, fit in self.needs.items() if need.type.name == of.name], default=0),
            share(words(of.simple_name), facts.title),
            *(
                self._outlook(self._members.of_value(of))
                if is_main and age < 8 and not name.isupper()
                else ()
            ),
        ]
        return Option("variable", (name,), of, clues, facts.passed.get((name,), ()))

    def _outlook(self, members: list[Option]) -> list[float]:
        """How much reason there is to call one of these."""
        facts, draft = self._facts, self._draft
        calls = [(each, each.callee) for each in members if each.callee]
        fresh = [(each, callee) for each, callee in calls if each.key not in facts.uses]
        return [
            max([name_fit(draft, callee) for _, callee in calls], default=0),
            max([name_fit(draft, callee) for _, callee in fresh], default=0),
            any(facts.supply(want.type).unused for each, _ in calls for want in each.parameters),
            log1p(sum(each.key.startswith(("set", "add")) for each, _ in fresh)) / 2,
            log1p(sum(each.key.startswith(("get", "is")) for each, _ in fresh)) / 2,
        ]

    def _literals(self) -> Iterator[Option]:
        facts = self._facts
        used = [key for key in facts.uses if is_literal(key) and not is_string(key)][-8:]
        following = [str(int(key) + 1) for key in used[-3:] if key.isdecimal()]
        coded = [key for key in facts.in_target if key[0].isdigit()][:3]
        for text in dict.fromkeys((*_LITERALS, *used, *following, *coded)):
            tokens = lex(text)
            yield Option(
                "literal", tokens, _literal_type(text), [text in following], facts.passed.get(tokens, ())
            )
        names = [name for value, each in facts.passed.items() if is_string(value[0]) for name in each]
        yield Option("literal", (OPEN_STRING,), STRING, (), names)

    def _class_reasons(self) -> dict[str, dict[str, float]]:
        draft, facts, classes = self._draft, self._facts, self._draft.members.classes
        reasons = defaultdict[str, dict[str, float]](dict)
        for outer in filter(None, (draft.subject, draft.owner)):
            for name in classes.in_file(outer.path or ""):
                if name != draft.owner.symbol.name:
                    reasons[name]["subject" if name == outer.symbol.name else "inner"] = 1
        for declared in self._named_in_title():
            reasons[declared.symbol.name]["title"] = 1
        places = {"test": (facts.uses, draft.owner), "file": (facts.uses_in_file, draft.owner)}
        places |= {"target": (facts.in_target, facts.target.owner)} if facts.target else {}
        for reason, (tokens, where) in places.items():
            for token in tokens:
                is_class = token[0].isupper() and not token.isupper() and is_name(token)
                if is_class and "." in (name := classes.resolve(token, where)):
                    reasons[name][reason] = 1
        for need, fit in sorted(self.needs.items(), key=lambda each: each[1]):
            if _is_class(need.type):
                reasons[need.type.name]["needed"] = fit / (1 + need.position / 2)
                for name in self._library.makers(draft, need.type)[:3]:
                    reasons[name]["made for"] = fit / (1 + facts.supply(need.type).any)
        methods = main_methods(draft, draft.subject.type) if draft.subject else []
        signatures = Counter(
            of.name for each in methods for of in (*each.parameters, each.returns()) if _is_class(of)
        )
        for name, count in signatures.most_common(_MOST_CLASSES):
            reasons[name]["api"] = count / (count + 2)
        for name, of in draft.variables.items():
            if _is_class(of) and not name.isupper():
                reasons[of.name]["held"] = 1 if name in facts.uses else 0.5
        for name, own in reasons.items():
            own["named"] = share(stems(words(name.rpartition(".")[2])), facts.title_stems)
        for name in _USUAL_CLASSES:
            reasons[name]["usual"] = 0.1
        return dict(reasons)

    def _named_in_title(self) -> Iterator[Declared]:
        classes, title = self._draft.members.classes, self._draft.name_words
        for start in range(len(title)):
            for end in range(start + 1, len(title) + 1):
                name = spelled_like("Aa", title[start:end])
                for path in classes.index.files_named(name)[:1]:
                    yield from list(classes.in_file(path).values())[:1]

    def _class(self, name: str, reasons: dict[str, float]) -> Option:
        draft, of = self._draft, Type(name)
        declared = draft.members.classes.find(name)
        clues = [
            *(reasons.get(each, 0) for each in _REASONS),
            *self._facts.supply(of)[:3],
            not declared,
            bool(declared and declared.is_main),
            bool(declared and not declared.path),
            bool(declared and declared.symbol.kind == "enum"),
            bool(
                declared and (declared.symbol.kind == "interface" or "abstract" in declared.symbol.modifiers)
            ),
            *(self._outlook(self._members.of_class(of))[:3] if {"subject", "title"} & reasons.keys() else ()),
        ]
        return Option("class", class_name(draft, of), of, clues)


def _weight(reasons: dict[str, float]) -> float:
    return (
        sum(reasons.values())
        + reasons.get("named", 0)
        - reasons.get("inner", 0) / 2
        + sum(each in reasons for each in ("subject", "test", "needed"))
    )


def _is_class(of: Type) -> bool:
    return not (is_primitive(of) or of.dimensions or of in (UNKNOWN, OBJECT, NULL))


def _literal_type(text: str) -> Type:
    if text in ("true", "false", "null"):
        return NULL if text == "null" else BOOLEAN
    if text[0] == "'":
        return Type("char")
    suffixes = {"l": "long"} | ({} if text.startswith("0x") else {"f": "float", "d": "double"})
    name = suffixes.get(text[-1].lower(), "double" if "." in text else "")
    return Type(name) if name else INT
