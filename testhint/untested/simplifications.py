"""Edits that would make a scenario shorter or plainer, if it still does its job with them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import process
from tree_sitter import Node

from testhint.index.scope import CALLS, arguments_of
from testhint.index.source import walk
from testhint.index.symbols import STRING
from testhint.index.tokens import count_variable, is_string, lex
from testhint.suggest.adaptation import declared_name
from testhint.untested.constants import characters_of, plain_string
from testhint.untested.scenario import Scenario
from testhint.untested.subjects import Subject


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


def _plainer_values(scenario: Scenario, nodes: Sequence[Node], subject: Subject) -> _Edits:
    """For blanks and made-up strings, which a reader would take to matter."""
    scope, home = scenario.draft.scope, scenario.home
    parameters = {
        argument: callee.parameter(at)
        for call in nodes
        if call.type in CALLS and (callee := scope.callee(call)) and callee.takes(len(arguments_of(call)))
        for at, argument in enumerate(arguments_of(call))
    }
    for node in nodes:
        text, (name, of) = scope.source.of(node), parameters.get(node, ("", None))
        if node.type == "string_literal" and not text.startswith('"""'):
            if not text.strip('" ') or (text not in home.strings and text not in subject.source.text):
                yield from ((node.byte_range, each) for each in _plainer_strings(text, name, scenario))
        elif node in parameters and re.fullmatch(r"0L?|-\d+L?", text):
            yield node.byte_range, re.sub(r"-?\d+", "1", text)
        elif of == STRING and text.endswith("null"):
            yield node.byte_range, f'"{plain_string(name)}"'


def _plainer_strings(literal: str, name: str, scenario: Scenario) -> Iterator[str]:
    plain, characters = f'"{plain_string(name)}"', characters_of(literal[1:-1])
    if literal == plain or (len(characters) == 1 and characters[0].isalnum()):
        return
    beside = [each for each in scenario.tokens if is_string(each) and each != literal]
    if scenario.tokens.count(literal) == 1 and plain not in beside:
        yield plain
    if len(characters) > 2 and (
        nearest := process.extractOne(literal, scenario.home.strings, score_cutoff=75)
    ):
        yield nearest[0]
    pieces = re.findall(r"(?:\\u[0-9a-fA-F]{4}|[^\W_])+|\\.|.", literal[1:-1])
    shorter = ("".join(pieces[:at] + pieces[at + 1 :]) for at in range(len(pieces)))
    yield from [f'"{each}"' for each in dict.fromkeys(shorter) if each.strip()][:5]
