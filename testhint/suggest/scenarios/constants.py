"""The numbers, characters and strings most likely to steer a changed method somewhere new."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile
from random import Random

from tree_sitter import Node

from testhint.index.members import Field, is_visible, unboxed
from testhint.index.routines import Tokens
from testhint.index.scope import Scope
from testhint.index.source import walk
from testhint.index.symbols import STRING, Type
from testhint.index.tokens import is_literal, is_number, is_string, lex, words
from testhint.suggest.faults import is_dull
from testhint.suggest.scenarios.chance import pick
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.patterns import samples_of
from testhint.suggest.scenarios.subject import UNDO, Subject

_LONGEST = 70
_LONGEST_DEFINITION = 800
_CHARACTER = re.compile(r"\\u+[0-9a-fA-F]{4}|\\[0-7]{1,3}|\\.|.")
_DOCUMENTED = re.compile(
    r'"([^"\\\r\n<>]{1,40})"|\{@code ([^"\\\r\n{}]{1,40})\}|<code>([^"\\\r\n<]{1,40})</code>'
)
_NUMBER_FORMS = {"long": "{}L", "short": "(short) {}", "byte": "(byte) {}", "float": "{}f"}
_BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
_USUAL_NUMBERS = {0: 2.0, 1: 2.0, 2: 2.0, 3: 1.5, -1: 1.5, 5: 1.0, 10: 1.0, 42: 0.5, 100: 0.5, -2: 0.3}
_USUAL_STRINGS = {
    "": 2.0,
    " ": 0.5,
    "abc": 1.5,
    "a": 0.5,
    "1": 0.7,
    "a b": 0.5,
    " one  two, three ": 0.8,
    "Abc": 0.5,
    "-1.5": 0.2,
    "true": 0.2,
}
_SWITCHES = frozenset(("is", "enabled", "supports", "flag", "bool", "boolean"))
EXAMPLES_BY_NAME = {
    ("url", "uri", "href", "link"): "https://example.test/a/b?c=d",
    ("host", "domain"): "example.test",
    ("email", "mail"): "user@example.test",
    ("date",): "2020-01-31",
    ("json",): r"{\"a\":1}",
    ("xml", "html"): "<a>b</a>",
    ("version",): "1.2.3",
    ("charset", "encoding"): "UTF-8",
    ("regex", "pattern"): "[a-z]+",
    ("number", "num", "id", "amount"): "12",
}


class Constants:
    """Strings and characters are kept as Java writes them, without their quotes."""

    def __init__(
        self, subject: Subject, callers: Iterable[Scope], chance: Random, *, alters_strings: bool = True
    ) -> None:
        self._chance, self._alters_strings = chance, alters_strings
        self._numbers: dict[float, float] = dict(_USUAL_NUMBERS.items())
        self._fragments: dict[str, float] = {}
        self._examples: dict[str, float] = {}
        self.tests_for_null = False
        self._subject = subject
        self.named = cache(self._named)
        self.boundaries: set[str] = set()
        for scope in (subject.scope, *subject.bodies, *callers):
            is_own = scope is subject.scope
            for line, token in _literals_in(scope):
                self._note(token, 6 if is_own and line in subject.changed else 2 if is_own else 0.7)
        # Where the old code drew a line is as telling as where the new code does.
        for old in (each for each in subject.faults if each.kind == UNDO):
            for token in [each for each in _literals_of(lex(old.new)) if each not in old.old]:
                self._note(token, 4)
        changed = "".join(subject.source.lines[line - 1] for line in subject.changed)
        self.tests_for_null |= bool(re.search(r"Null|Empty\(\w|Blank\(\w", changed))
        comment = subject.scope.node.prev_named_sibling
        for match in _DOCUMENTED.finditer(subject.source.of(comment) if comment and comment.is_extra else ""):
            self._examples[match[match.lastindex or 0]] = 3 if match[1] else 0.5

    def learn_from(self, statements: Iterable[Tokens], names: set[str]) -> None:
        """What tests hand to methods of these names is most likely to be well-formed."""
        for statement in statements:
            weight = 0.1 if names.isdisjoint(statement) else 1
            for token in filter(is_string, statement):
                if len(token) <= _LONGEST and not token.startswith('"""'):
                    self._examples[token[1:-1]] = max(weight, self._examples.get(token[1:-1], 0))

    def value(self, of: Type, name: str) -> str | None:
        """A literal for a parameter of this type and name, if the type has literals."""
        kind = unboxed(of)
        if kind == "boolean":
            return self._chance.choice(("true", "false"))
        if kind == "char":
            own = {each: weight for text, weight in self._fragments.items() for each in _characters(text)[:3]}
            character = pick(self._chance, {"a": 2.0, "1": 1.0, " ": 0.5, "Z": 0.5} | own)
            return "'\\''" if character == "'" else "'\"'" if character == '\\"' else f"'{character}'"
        if kind in ("double", "float"):
            return _NUMBER_FORMS.get(kind, "{}").format(
                float(pick(self._chance, {2.5: 2.0, 0.5: 1.0} | self._numbers))
            )
        if kind in _BITS:
            fitting = {
                each: weight
                for each, weight in self._numbers.items()
                if each == int(each) and abs(each) < 2 ** (_BITS[kind] - 1)
            }
            return _NUMBER_FORMS.get(kind, "{}").format(int(pick(self._chance, fitting)))
        return f'"{self._string(name)}"' if kind in ("java.lang.String", "java.lang.CharSequence") else None

    def extremes(self, of: Type) -> list[str]:
        if of == STRING:
            return [
                f'"{each}"'
                for each in ("", *(text for text, weight in self._fragments.items() if weight > 2))
            ][:4]
        numbers = sorted(map(float, self.boundaries), key=abs) if unboxed(of) in ("int", "long") else []
        return [
            _NUMBER_FORMS.get(unboxed(of), "{}").format(int(each))
            for each in numbers
            if each == int(each) and abs(each) < 2**31
        ][:4]

    def altered(self, literal: str) -> str:
        """A string that is a small step from this one."""
        characters, chance = _characters(literal[1:-1]), self._chance
        fragment = pick(chance, {" ": 1.0, "x": 0.3, "1": 0.3} | self._fragments)
        joints = [at for at, each in enumerate(characters) if not each.isalnum()]
        at = chance.choice(
            [
                0,
                len(characters),
                len(characters),
                chance.randint(0, len(characters)),
                *joints[:1],
                *joints[-1:],
            ]
        )
        head, tail = "".join(characters[:at]), "".join(characters[at:])
        is_plain = "\\" not in literal
        options = {
            head + fragment + tail: 5.0,
            head + fragment + "".join(characters[at + 1 :]): 1.5,
            head + fragment + fragment + tail: 0.5,
            fragment + head + tail + fragment: 0.7,
            re.sub(r"[^\W_]+(?=\W*$)", lambda _: fragment, head + tail) if is_plain else tail: 1.5,
            head or tail[:0]: 1.0,
            (head + tail).swapcase() if is_plain else head: 0.5,
        }
        return f'"{pick(chance, options)}"'

    def keys(self, home: Home) -> list[str]:
        """The strings of the changed lines, by their names where a test may use those."""
        source, changed = self._subject.source, self._subject.changed
        near = [
            node
            for node in _telling_nodes(self._subject.scope)
            if any(source.line_of(node.start_byte) + step in changed for step in (-1, 0, 1))
        ]
        names = {source.of(node) for node in near}
        named = [each for each in self.named(home).get(STRING, ()) if each.rpartition(".")[2] in names]
        return [
            *named,
            *(
                source.of(node)
                for node in near
                if node.type == "string_literal" and 2 < len(source.of(node)) < _LONGEST
            ),
        ]

    def _named(self, home: Home) -> dict[Type, list[str]]:
        """The constants that the changed method names, as a test would write them."""
        found = defaultdict[Type, list[str]](list)
        fields = (_constant(body, node) for body in self._subject.bodies for node in _telling_nodes(body))
        for field in dict.fromkeys(filter(None, fields)):
            if field.owner.path and "static" in field.symbol.modifiers and is_visible(field, home.owner):
                found[field.type].append(f"{home.name_of(field.owner.type)}.{field.symbol.name}")
        return found

    def _string(self, name: str) -> str:
        own = words(name)
        named = {text: 1.0 for names, text in EXAMPLES_BY_NAME.items() if own and own[-1] in names}
        named |= {"true": 2.0, "false": 1.0} if not _SWITCHES.isdisjoint(own) else {}
        plain = {plain_string(name): 1.0}
        pools: Sequence[dict[str, float]] = (named, plain, self._fragments, self._examples, _USUAL_STRINGS)
        weights = {at: weight for at, weight in enumerate((4.0, 2.0, 3.0, 3.0, 2.5)) if pools[at]}
        text = pick(self._chance, pools[pick(self._chance, weights)])
        return (
            self.altered(f'"{text}"')[1:-1]
            if self._alters_strings and self._fragments and self._chance.random() < 0.3
            else text
        )

    def _note(self, token: str, weight: float) -> None:
        self.tests_for_null |= token == "null" and weight > 1
        if is_string(token) and (samples := samples_of(token[1:-1], self._chance)):
            self._fragments |= dict.fromkeys((*samples, samples[0].lower()), weight)
        elif token[0] in "\"'" and 2 < len(token) <= _LONGEST and not token.startswith('"""'):
            text = {'"': '\\"', "\\'": "'"}.get(token[1:-1], token[1:-1])
            self._fragments[text] = max(weight, self._fragments.get(text, 0))
        elif is_number(token) and (number := _number(token)) is not None:
            near = Counter({number: weight, number + 1: weight / 2, number - 1: weight / 2})
            self.boundaries |= {str(each) for each in near if weight > 2}
            self._numbers |= {each: max(own, self._numbers.get(each, 0)) for each, own in near.items()}


def _characters(text: str) -> list[str]:
    return _CHARACTER.findall(text)


def _number(token: str) -> float | None:
    digits = token.replace("_", "").rstrip("lL")
    if re.fullmatch(r"0[xX][0-9a-fA-F]+|0[bB][01]+|[1-9]\d*|0", digits):
        return int(digits, 0)
    return float(digits.rstrip("fFdD")) if re.fullmatch(r"\d*\.\d*[fFdD]?", digits) else None


def plain_string(name: str) -> str:
    """For a parameter whose value does not matter."""
    return words(name)[-1] if len(name) > 2 and name.isascii() and words(name)[-1].isalpha() else "abc"


def _telling_nodes(scope: Scope) -> Iterator[Node]:
    """Its literals, and the names that may be those of constants."""
    source, done = scope.source, 0
    for node in walk(scope.node, prune=("string_literal", "modifiers")):
        if node.start_byte < done:
            continue
        if is_dull(source, node):
            done = node.end_byte
        elif (node.type.endswith("_literal") and node.type != "class_literal") or (
            node.type == "identifier" and source.of(node).isupper()
        ):
            yield node


def _literals_in(scope: Scope) -> Iterator[tuple[int, str]]:
    """With their lines. A named constant stands for the literals that define it."""
    for node in _telling_nodes(scope):
        tokens = _definition(scope, node) if node.type == "identifier" else [scope.source.of(node)]
        yield from ((scope.source.line_of(node.start_byte), each) for each in tokens)


def _constant(scope: Scope, name: Node) -> Field | None:
    around = name.parent
    api = scope.api_for(around) if around and around.type == "field_access" else scope.unqualified
    return api.fields.get(scope.source.of(name)) if name.type == "identifier" else None


def _definition(scope: Scope, name: Node) -> list[str]:
    field = _constant(scope, name)
    code = scope.classes.index.readable_source(field.owner.path).text if field and field.owner.path else ""
    found = re.search(rf"\b{re.escape(scope.source.of(name))}\s*=(?!=)", code)
    tokens = takewhile(
        ";".__ne__, lex(code[found.end() : found.end() + _LONGEST_DEFINITION]) if found else ()
    )
    return [each for each in _literals_of(tokens) if each != "null"]


def _literals_of(tokens: Iterable[str]) -> list[str]:
    """Strings that are added up count as one."""
    return list(filter(is_literal, lex(" ".join(tokens).replace('" + "', ""))))
