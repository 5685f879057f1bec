"""One-token fixes, and those among them that the model does not score by itself."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import inf

from tree_sitter import Node

from testhint.flags.expectation import expectation, last_name
from testhint.flags.sites import SMALL_NUMBERS, Site
from testhint.index.analogy import likeness
from testhint.index.locals import Local
from testhint.index.scope import CALLS, Scope, arguments_of
from testhint.index.source import Source, parts, walk
from testhint.index.symbols import BOOLEAN, UNKNOWN
from testhint.index.tokens import count_variable, words

UNSCORED = -4.0
"""The log-odds of a fix that the model knows nothing of: worth a test run, but no flag."""
SURE = 8.0
"""The log-odds from which such a fix is flagged in an audit all the same."""
_LITERALS = ("true", "false", "null_literal", "decimal_integer_literal")
_HOLDERS = (
    "return_statement",
    "variable_declarator",
    "assignment_expression",
    "binary_expression",
    "parenthesized_expression",
)
_CALL = re.compile(r"\b(\w+)\.(\w+)\((\)?)")
_MOST_ARGUMENTS = 8
_ODDS_PER_NAME = 7.5


@dataclass(frozen=True)
class Fix:
    path: str
    start: int
    old: str
    new: str
    kind: str
    odds: float = UNSCORED
    site: Site | None = None
    doubt: float = -inf
    """The second stage's score, which decides whether the token is flagged."""

    @property
    def end(self) -> int:
        return self.start + len(self.old)

    def applied_to(self, source: Source) -> str:
        return source.text[: self.start] + self.new + source.text[self.end :]


def fixes_beyond_the_model(scope: Scope, sites: Sequence[Site]) -> Iterator[Fix]:
    source, covered = scope.source, {site.start for site in sites if site.kind == "negation"}
    tokens = source.tokens(scope.node)
    rare = (each for each in scope.locals if tokens.count(each.variable.name) <= 2)
    unused = [each for each in rare if count_variable(tokens, each.variable.name) == 1]
    for node in walk(scope.node):
        text = source.of(node) if node.type in ("decimal_integer_literal", "unary_expression") else ""
        if node.type in _HOLDERS:
            for value in _booleans_in(scope, node):
                if value.start_byte not in covered:
                    yield Fix(source.path, value.start_byte, "", "!", "negation")
        if node.type in _LITERALS:
            yield from _unused_variables(scope, node, unused)
        if node.type in CALLS:
            yield from _swaps(scope, node)
            yield from _library_methods(scope, node)
        elif text.isdecimal():
            numbers = {str(int(text) + 1), str(int(text) - 1), *SMALL_NUMBERS[:2]}
            numbers -= {text, *(SMALL_NUMBERS if text in SMALL_NUMBERS else ())}
            yield from (Fix(source.path, node.start_byte, text, new, "number") for new in sorted(numbers))
        elif text.startswith(("!", "-")) and node.start_byte not in covered:
            yield Fix(source.path, node.start_byte, text[0], "", "negation" if text[0] == "!" else "operator")


def _booleans_in(scope: Scope, holder: Node) -> Iterator[Node]:
    """Brackets, and what a library gives: the model is asked only about names known to be boolean."""
    for value in parts(holder) if holder.type == "binary_expression" else parts(holder)[-1:]:
        of = scope.type_of(value) if value.type in ("parenthesized_expression", "method_invocation") else None
        if of == BOOLEAN or (of == UNKNOWN and expectation(scope, value, holder).type == BOOLEAN):
            yield value


def _unused_variables(scope: Scope, literal: Node, unused: Sequence[Local]) -> Iterator[Fix]:
    """A literal may stand where a variable was meant. The surest case is a setter that ignores its value."""
    source, start = scope.source, literal.start_byte
    for local in unused:
        if local.start <= start < local.end and scope.members.fits(
            scope.type_of(literal), scope.type_of_variable(local)
        ):
            is_sure = (
                words(scope.name)[:1] == ("set",)
                and scope.locals == [local]
                and len(parts(scope.node.child_by_field_name("body"))) == 1
                and literal.type in ("true", "false")
            )
            yield Fix(source.path, start, source.of(literal), local.variable.name, "literal", SURE * is_sure)


def _library_methods(scope: Scope, call: Node) -> Iterator[Fix]:
    """The index lacks a library's members, so the choices are those that the file calls on that variable."""
    source, name = scope.source, call.child_by_field_name("name")
    if name and not scope.callee(call):
        called = _calls_by_receiver(source).get(
            (source.field(call, "object"), bool(arguments_of(call))), set()
        )
        for other in sorted(called - {source.of(name)}):
            yield Fix(source.path, name.start_byte, source.of(name), other, "method")


@lru_cache(maxsize=1)
def _calls_by_receiver(source: Source) -> dict[tuple[str, bool], set[str]]:
    """And by whether they have arguments."""
    calls = defaultdict[tuple[str, bool], set[str]](set)
    for receiver, name, closing in _CALL.findall(source.text):
        calls[receiver, not closing].add(name)
    return calls


def _swaps(scope: Scope, call: Node) -> Iterator[Fix]:
    """With both wrong, neither gives the model a sound context, so the parameters' names decide."""
    source, callee, arguments = scope.source, scope.callee(call), arguments_of(call)[:_MOST_ARGUMENTS]
    # A method that calls its namesake often turns the arguments round on purpose.
    is_named = callee and callee.symbol.name != scope.name

    def fit(argument: Node, place: int) -> float:
        name = tuple(word for word in words(last_name(scope, argument)) if word != "get")
        return likeness(name, words(callee.parameter(place)[0])) if callee and is_named else 0

    for (here, first), (there, second) in combinations(enumerate(arguments), 2):
        one, other = source.of(first), source.of(second)
        types = scope.type_of(first), scope.type_of(second)
        wanted = [callee.parameter(place)[1] if callee else UNKNOWN for place in (there, here)]
        is_taken = all(map(scope.members.fits, types, wanted))
        if one != other and (is_taken or scope.members.fits(*types) or scope.members.fits(*reversed(types))):
            gain = fit(first, there) + fit(second, here) - fit(first, here) - fit(second, there)
            between = source.text[first.end_byte : second.start_byte]
            old, new = one + between + other, other + between + one
            yield Fix(source.path, first.start_byte, old, new, "swap", UNSCORED + _ODDS_PER_NAME * gain)
