"""Edits that would make a scenario shorter or plainer, if it still does its job with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz, process
from tree_sitter import Node

from testhint.index.scope import CALLS, arguments_of
from testhint.index.source import walk
from testhint.index.symbols import STRING
from testhint.index.tokens import count_variable, is_string, lex
from testhint.suggest.adaptation import declared_name
from testhint.suggest.scenarios.constants import EXAMPLES_BY_NAME, plain_string
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.jdk_values import TEMPLATES
from testhint.suggest.scenarios.scenario import Scenario
from testhint.suggest.scenarios.subject import Subject

_MOST_PIECES_CUT = 9
"""A longer string has a form, such as that of an address, which cutting would only spoil."""
_READY_MADE = {
    *(f'"{each}"' for each in EXAMPLES_BY_NAME.values()),
    *(token for forms in TEMPLATES.values() for form in forms for token in lex(form) if is_string(token)),
}


class Simplification(NamedTuple):
    span: tuple[int, int]
    """In the scenario's draft."""
    text: str
    key: tuple[str, str]
    """Tells the same edit in a later version of the scenario."""


def simplifications_of(scenario: Scenario, subject: Subject) -> list[Simplification]:
    """The most welcome first."""
    source = scenario.draft.scope.source
    nodes = [node for step in scenario.nodes for node in walk(step)] if scenario.act else []
    edits = [
        *_fewer_steps(scenario),
        *_earlier_variables(scenario, nodes),
        *_shorter_expressions(scenario, nodes),
        *_plainer_values(scenario, nodes, subject),
    ]
    return [
        Simplification(span, text, (source.text[max(0, span[0] - 12) : span[1]], text))
        for span, text in edits
        if source.text[slice(*span)] != text
    ]


def compatible(edits: Sequence[Simplification]) -> list[Simplification]:
    kept: list[Simplification] = []
    for edit in edits:
        kept += [edit] * all(edit.span[1] <= each.span[0] or each.span[1] <= edit.span[0] for each in kept)
    return kept


def applied(scenario: Scenario, edits: Sequence[Simplification]) -> Scenario:
    """Objects that nothing uses any more go too."""
    edited = scenario.with_texts({each.span: each.text for each in edits})
    kept, later, before = list[str](), lex(edited.act), lex(" ".join((*scenario.steps, scenario.act)))
    for step in reversed(edited.steps):
        name = declared_name(lex(step))
        if not name or count_variable(later, name) or count_variable(before, name) == 1:
            kept.insert(0, step)
            later += lex(step)
    return replace(edited, steps=tuple(kept))


_Edits = Iterator[tuple[tuple[int, int], str]]


def _fewer_steps(scenario: Scenario) -> _Edits:
    for node, step in zip(scenario.nodes, scenario.steps, strict=False):
        name = declared_name(lex(step))
        if not name or count_variable(scenario.tokens, name) == 1:
            yield node.byte_range, ""


def _shorter_expressions(scenario: Scenario, nodes: Sequence[Node]) -> _Edits:
    scope = scenario.draft.scope
    for node in nodes:
        inner = (
            node.child_by_field_name("object")
            if node.type == "method_invocation" and node != scenario.call
            else None
        )
        if inner and inner.type in CALLS and scope.type_of(inner) == scope.type_of(node):
            yield (inner.end_byte, node.end_byte), ""
        elements = scenario.elements_of(node)
        for at, element in enumerate(elements if elements[1:] else ()):
            yield (
                (elements[at - 1].end_byte, element.end_byte)
                if at
                else (element.start_byte, elements[1].start_byte),
                "",
            )


def _earlier_variables(scenario: Scenario, nodes: Sequence[Node]) -> _Edits:
    """An object that was made from another of its type may be no different for the test."""
    scope = scenario.draft.scope
    for node in nodes:
        local = (
            scope.locals_at(node.start_byte).get(scope.source.of(node)) if node.type == "identifier" else None
        )
        if local and local.value and node.parent and node != node.parent.child_by_field_name("name"):
            earlier = scope.locals_at(local.declared_at).items()
            alike = (
                name
                for name, each in earlier
                if scope.type_of_variable(each) == scope.type_of_variable(local)
            )
            yield from ((node.byte_range, name) for name in islice(alike, 2))


def _plainer_values(scenario: Scenario, nodes: Sequence[Node], subject: Subject) -> _Edits:
    """For blanks and made-up strings, which a reader would take to matter."""
    scope = scenario.draft.scope
    parameters = {
        argument: (callee.symbol.name, *callee.parameter(at))
        for call in nodes
        if call.type in CALLS and (callee := scope.callee(call)) and callee.takes(len(arguments_of(call)))
        for at, argument in enumerate(arguments_of(call))
    }
    for node in nodes:
        text, (method, name, of) = scope.source.of(node), parameters.get(node, ("", "", None))
        if node.type == "string_literal" and not _is_usual(text, method, scenario.home):
            yield from ((node.byte_range, each) for each in _plainer_strings(text, name, scenario, subject))
        elif node in parameters and re.fullmatch(r"0L?|-\d+L?", text):
            yield node.byte_range, re.sub(r"-?\d+", "1", text)
        elif of == STRING and text.endswith("null"):
            yield node.byte_range, f'"{plain_string(name)}"'


def _is_usual(literal: str, method: str, home: Home) -> bool:
    """Whether the file's tests hand it to this method, or it is a value as any test would write it."""
    lines = (each for each in home.source.lines if literal in each)
    is_theirs = literal.strip('" ') and any(method in each for each in lines)
    return bool(is_theirs) or literal.startswith('"""') or literal in _READY_MADE


def _plainer_strings(literal: str, name: str, scenario: Scenario, subject: Subject) -> Iterator[str]:
    plain = f'"{plain_string(name)}"'
    if literal == plain:
        return
    if plain not in scenario.tokens and scenario.tokens.count(literal) == 1:
        yield plain
    known = [*scenario.home.strings, *sorted(_READY_MADE)]
    if literal not in known and literal not in subject.source.text and not literal[1:-1].isalnum():
        yield from (
            each[0] for each in process.extract(literal, known, scorer=fuzz.ratio, limit=1, score_cutoff=60)
        )
        pieces = re.findall(r"(?:\\u[0-9a-fA-F]{4}|[^\W_])+|\\.|.", literal[1:-1])
        halves = (pieces[: len(pieces) // 2], pieces[len(pieces) // 2 :], pieces[1:], pieces[:-1])
        yield from (
            f'"{text}"'
            for each in halves
            if len(pieces) < _MOST_PIECES_CUT and (text := "".join(each)).strip()
        )
