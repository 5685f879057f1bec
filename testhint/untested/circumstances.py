"""Says in words what is particular about a test's input, for its name."""

import re
import unicodedata
from collections.abc import Iterator

from tree_sitter import Node

from testhint.index.scope import CALLS, arguments_of
from testhint.index.source import Source, parts, walk
from testhint.index.tokens import is_literal, is_string, lex, words
from testhint.suggest.scenarios.scenario import Scenario
from testhint.suggest.scenarios.subject import Subject
from testhint.untested.comparison import Witness

Words = tuple[str, ...]
_MOST_WORDS = 6
_KINDS_OF_VALUE = {
    "null": r"(?:\(.*\) )?null",
    "empty": r'""|new \w+\[\] \{\}|new \w+\[0\]|new \w+(?:List|Set|Map)<>\(\)|Optional\.empty\(\)',
    "blank": r'" +"',
    "zero": r"0(?:\.0)?[Lf]?",
    "negative": r"-[\d.]+[Lf]?",
}
_SAID = {'""': "empty", "0": "zero", "0L": "zero", "0.0": "zero", "-1": "minusOne"}
_RELATIONS = {
    "==": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "exceeds",
    ">=": "reaches",
}


def in_words(literal: str) -> Words:
    """Nothing for what has no plain reading, such as a fraction or a string of signs and letters."""
    text = _SAID.get(
        literal, literal.strip("\"'") if literal[0] in "\"'" else re.sub(r"(?<=\d)L$", "", literal)
    )
    if len(text) == 1 and not text.isalnum():
        return words(unicodedata.name(text, "").title())
    return words(text) if re.fullmatch(r"[A-Za-z][A-Za-z _]*|\d+", text) else ()


def odd_argument(scenario: Scenario, subject: Subject) -> Words:
    """Such as `null name`, if the changed lines name that parameter or the act has no other."""
    scope = scenario.draft.scope
    changed = {token for line in subject.changed for token in lex(subject.source.lines[line - 1])}
    for call in reversed(scope.calls_in(scope.node)):
        callee = scope.callee(call)
        if not callee or not callee.owner.is_main:
            continue
        for at, argument in enumerate(arguments_of(call)):
            (name, of), text = callee.parameter(at), scope.source.of(argument)
            kind = next((kind for kind, form in _KINDS_OF_VALUE.items() if re.fullmatch(form, text)), None)
            if kind and (name in changed or (call == scenario.call and len(callee.parameters) == 1)):
                return (kind, *words(name if len(name) > 2 else of.simple_name))
    return ()


def settings_of(witness: Witness, subject: Subject) -> Iterator[Words]:
    """The most telling first: a changed condition that held, a call that came before, a value."""
    yield from (("when", *said) for each in _held(witness, subject) if (said := _said(subject.source, each)))
    scenario, scope = witness.scenario, witness.scenario.draft.scope
    for step in reversed(scenario.nodes[:-1]):
        call = parts(step)[0]
        if call.type in CALLS and (callee := scope.callee(call)) and callee.owner.is_main:
            yield ("after", *words(callee.symbol.name))
    for token in filter(is_literal, reversed(scenario.tokens)):
        sign = next((each for each in token[1:-1] if not each.isalnum() and each != "\\"), "")
        if said := in_words(token) or (in_words(f"'{sign}'") if sign and is_string(token) else ()):
            yield ("with", *said[: _MOST_WORDS // 2])


def _held(witness: Witness, subject: Subject) -> Iterator[Node]:
    """The last first."""
    ran, source = witness.now.lines_of(subject), subject.source
    choices = [each for body in subject.bodies for each in walk(body.node) if each.type == "if_statement"]
    for condition, then, *_ in map(parts, reversed(choices)):
        first = next(iter(parts(then)), then) if then.type == "block" else then
        line, own = source.line_of(first.start_byte), source.lines_of(condition)
        if line in ran and line not in own and not subject.changed.isdisjoint((line, *own)):
            yield condition


def _said(source: Source, condition: Node) -> Words:
    """Nothing for a condition that is too involved."""
    operator, pieces = source.field(condition, "operator"), parts(condition)
    if condition.type == "parenthesized_expression" or operator == "&&":
        return _said(source, pieces[-1])
    if operator in _RELATIONS or condition.type == "instanceof_expression":
        left, right = (_term(source, each) for each in pieces[:2])
        said = (*left, *_RELATIONS.get(operator, "is").split(), *right) if left and right else ()
    elif operator == "!":
        said = _negated(_term(source, pieces[0]))
    else:
        said = _term(source, condition)
    said = said[1:] if said[:1] == ("is",) else said
    return said if len(said) <= _MOST_WORDS else ()


def _negated(said: Words) -> Words:
    at = next((at + 1 for at, word in enumerate(said) if word in ("is", "has")), 0)
    return (*said[:at], "no" if said[at - 1 : at] == ("has",) else "not", *said[at:]) if said else ()


def _term(source: Source, node: Node) -> Words:
    """A name, a literal, or a call by its receiver, its name and any constant that it takes."""
    text = source.of(node)
    if is_literal(text) and len(lex(text)) == 1:
        return in_words(text)
    if node.type in ("identifier", "type_identifier", "field_access"):
        name = text.rpartition(".")[2]
        return words(name) if len(name) > 1 else ()
    if node.type != "method_invocation":
        return ()
    receiver, arguments = node.child_by_field_name("object"), arguments_of(node)
    if receiver and source.of(receiver)[0].isupper() and not source.of(receiver).isupper():
        # A static helper is about its first argument.
        receiver = arguments.pop(0) if arguments else None
        if receiver and not _term(source, receiver):
            return ()
    own = tuple(each for each in words(source.field(node, "name")) if each != "get")
    given = [
        _term(source, each)
        for each in arguments
        if own == ("equals",) or source.of(each)[0] in "\"'" or source.of(each).isupper()
    ]
    holder = _term(source, receiver) if receiver else ()
    return (*holder, *own, *(word for each in given for word in each)) if all(given) else ()
