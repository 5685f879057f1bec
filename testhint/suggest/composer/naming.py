"""The types and names that a new variable could be declared with."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import log1p

from testhint.index.analogy import Words, spelled_like
from testhint.index.routines import Tokens
from testhint.index.symbols import INT, NULL, OBJECT, STRING, UNKNOWN, Type
from testhint.index.tokens import is_name, lex, words
from testhint.suggest.composer.facts import Facts
from testhint.suggest.composer.options import Option, Want, property_words
from testhint.suggest.composer.value_options import class_name
from testhint.suggest.composer.wording import MOCK
from testhint.suggest.draft import Draft
from testhint.suggest.under_test import main_methods, main_types

_MOST_SUPERTYPES = 4
_INTEGER = Type("java.lang.Integer")
_USUAL_ARGUMENTS: dict[int, list[tuple[Type, ...]]] = {
    1: [(STRING,), (_INTEGER,), (OBJECT,)],
    2: [(STRING, STRING), (STRING, OBJECT), (STRING, _INTEGER), (_INTEGER, STRING)],
}
_USUAL_NAMES = (
    "result",
    "actual",
    "expected",
    "value",
    "input",
    "output",
    "other",
    "copy",
    "data",
    "instance",
)
_NAMES_FOR = {
    "String": ("s", "text", "name", "key", "json"),
    "StringBuilder": ("sb",),
    "ByteArrayOutputStream": ("out", "baos"),
    "ByteArrayInputStream": ("in",),
    "InputStream": ("in",),
    "Iterator": ("iter",),
    "byte": ("bytes",),
    "int": ("size", "count", "n"),
}
_SHORT = {
    "configuration": "config",
    "context": "ctx",
    "message": "msg",
    "buffer": "buf",
    "string": "str",
    "object": "obj",
    "properties": "props",
    "parameters": "params",
    "iterator": "it",
}
_SOURCES = (
    *("whole", "last", "last two", "first", "initials", "letter", "short", "plural", "mock", "title"),
    *(
        "getter",
        "getter's last",
        "getter's tail",
        "usual",
        "file",
        "main",
        "needed",
        "previous",
        "numbered",
        "one",
    ),
    *("any", "clipped", "qualified", "parameter", "for type"),
)


def type_options(facts: Facts, needs: Mapping[Want, float], value: Type) -> list[Option]:
    draft, classes = facts.draft, facts.draft.members.classes
    if value in (UNKNOWN, NULL):
        values = [STRING, INT, OBJECT]
    else:
        declared = classes.find(value.name)
        count = len(declared.symbol.type_parameters) if declared and not value.arguments else 0
        values = [Type(value.name, each) for each in _USUAL_ARGUMENTS.get(count, ())] or [value]
    places = {
        of: depth
        for each in values
        for depth, (declared, of) in enumerate(classes.ancestors(each)[:_MOST_SUPERTYPES])
        if not depth or (not each.dimensions and declared and (declared.path or ".util." in of.name))
    }
    needed = {need.type: fit for need, fit in needs.items() if draft.members.fits(value, need.type)}
    seen = Counter(parts[1] for parts in facts.declarations)
    options = {}
    for of in {**places, **needed}.keys() - {UNKNOWN}:
        tokens, declared = _written(draft, of), classes.find(of.name)
        clues = [
            of == value,
            of.name == value.name,
            1 / (1 + places.get(of, 9)),
            needed.get(of, 0),
            log1p(seen[tokens]),
            bool(declared and declared.symbol.kind == "interface"),
            len(values) > 1,
            1 / (1 + next((at for at, each in enumerate(values) if each.arguments == of.arguments), 9)),
        ]
        options[tokens] = Option("type", tokens, of, clues)
    return [options[tokens] for tokens in sorted(options)]


def name_options(facts: Facts, needs: Mapping[Want, float], of: Type, source: str) -> list[Option]:
    """`source` is the method or field that gave the value."""
    found = defaultdict[str, dict[str, float]](dict)
    for name, reason, weight in _names(facts, needs, of, source):
        fresh = _numbered(name, facts.draft)
        if is_name(fresh) and fresh not in facts.draft.variables:
            found[fresh] |= {reason: weight, "numbered": fresh != name}
    for name in [name for name, reasons in found.items() if {"whole", "last", "letter"} & reasons.keys()]:
        if not name[-1].isdigit():
            found[_numbered(f"{name}1", facts.draft)]["one"] = 1
    return [
        Option("name", (name,), of, [*(reasons.get(each, 0) for each in _SOURCES), len(name) / 10])
        for name, reasons in found.items()
    ]


def _names(
    facts: Facts, needs: Mapping[Want, float], of: Type, source: str
) -> Iterator[tuple[str, str, float]]:
    own, getter = words(of.simple_name), property_words(source) if source != MOCK else ()
    element = words(of.arguments[0].simple_name) if of.arguments else own if of.dimensions else ()
    spellings: dict[str, Words] = {
        "whole": own,
        "last": own[-1:],
        "last two": own[-2:],
        "first": own[:1],
        "initials": ("".join(word[0] for word in own),),
        "letter": tuple(word[0] for word in own[-1:]),
        "short": tuple(_SHORT[word] for word in own[-1:] if word in _SHORT),
        "plural": tuple(f"{word}s" for word in element[-1:]),
        "mock": ("mock", *own[-1:]) if source == MOCK else (),
        "getter": getter,
        "getter's last": getter[-1:],
        "getter's tail": words(source)[1:],
    }
    yield from ((spelled_like("a", each), reason, 1) for reason, each in spellings.items() if any(each))
    yield from ((word, "title", 1 / (1 + at)) for at, word in enumerate(facts.draft.name_words[:-4:-1]))
    yield from ((name, "usual", 1) for name in _USUAL_NAMES)
    yield from ((name, "for type", 1) for name in _NAMES_FOR.get(of.simple_name, ()))
    yield from ((word, "any", 1) for word in (*own[1:-1], *getter[:-1]))
    yield from ((word[:size], "clipped", size / 4) for word in own[-1:] for size in (3, 4) if len(word) > 5)
    for word in ("expected", "actual", "test", *facts.draft.name_words[-1:]):
        yield spelled_like("a", (word, *own[-1:])), "qualified", 0.5 + (word == "expected") / 2
    types = main_types(facts.draft)[:2]
    parameters = Counter(
        parameter.name
        for callee in (each for main in types for each in main_methods(facts.draft, main))
        for parameter in callee.symbol.parameters
        if (parameter.type.simple_name, parameter.type.dimensions) == (of.simple_name, of.dimensions)
    )
    alike = [name for _, written, (name,) in facts.declarations if of.simple_name in written[:3]]
    erased = of.simple_name + "[]" * of.dimensions
    in_main = Counter(
        name
        for routine in (*facts.main_routines, *facts.routines_of(of), *facts.routines_using(of))
        for name, written in routine.variables.items()
        if written == erased
    )
    for reason, counts in (("file", Counter(alike)), ("main", in_main), ("parameter", parameters)):
        yield from ((name, reason, count / counts.total()) for name, count in counts.most_common(4))
    for need, fit in needs.items():
        if need.type.name == of.name and need.name[0] not in facts.draft.locals:
            yield need.name[0], "needed", fit / (1 + need.position)
    yield from [(name, "previous", 1) for name, each in facts.draft.locals.items() if each.name == of.name][
        -1:
    ]


def _numbered(name: str, draft: Draft) -> str:
    base = name.rstrip("0123456789")
    number = int(name[len(base) :] or 1)
    while name in draft.locals:
        number += 1
        name = f"{base}{number}"
    return name


def _written(draft: Draft, of: Type) -> Tokens:
    arguments = ",".join("".join(_written(draft, each)) for each in of.arguments)
    return lex("".join(class_name(draft, of)) + f"<{arguments}>" * bool(arguments) + "[]" * of.dimensions)
