"""Names a test after the behaviour that it shows, such as addRejectsZeroQuantity."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from testhint.index.scope import CALLS, arguments_of
from testhint.index.source import parts, walk
from testhint.index.tokens import is_name, is_string, lex, words
from testhint.untested.homes import Home
from testhint.untested.lab import BLANKS
from testhint.untested.plans import Plan
from testhint.untested.subjects import Subject

Words = tuple[str, ...]
_MOST_WORDS_OF_A_CONDITION = 6
_KINDS_OF_VALUE = {
    "null": r"(?:\(.*\) )?null",
    "empty": r'""|new \w+\[\] \{\}|new \w+\[0\]|new \w+(?:List|Set|Map)<>\(\)|Optional\.empty\(\)',
    "blank": r'" +"',
    "zero": r"0(?:\.0)?[Lf]?",
    "negative": r"-[\d.]+[Lf]?",
}
_VERDICTS = {"null": "null", "true": "true", "false": "false", '""': "empty", "0": "zero"}
_RELATIONS = {
    "==": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "exceeds",
    ">=": "reaches",
    "instanceof": "is",
}
_ACCESSORS = ("get", "is", "has", "can", "as", "to")


def name_for(plan: Plan, subject: Subject) -> str:
    """No other method of its class has it."""
    home = plan.witness.scenario.home
    base = (*_action(plan, subject), *_outcome(plan, subject))
    stem = _in_the_manner_of(home, base)
    settings = (each for each in (*_setting(plan, subject), *_by_value(plan)) if each[0] not in base)
    longer = _in_the_manner_of(home, (*base, *next(settings, ())))
    name = next(
        each
        for each in (stem, longer, *(f"{stem}{number}" for number in range(2, 99)))
        if each not in home.names_taken
    )
    home.names_taken.add(name)
    return name


def _in_the_manner_of(home: Home, own: Words) -> str:
    names = [each.name for each in home.tests] or [home.model.name]
    own = tuple(each for each in own if each.isascii() and each.isalnum())
    if sum(each.startswith("test") for each in names) * 2 > len(names) or not own or own[0].isdigit():
        own = ("test", *own)
    if sum(each.islower() and "_" in each for each in names) * 2 > len(names):
        return "_".join(own)
    return own[0] + "".join(map(str.capitalize, own[1:]))


def _action(plan: Plan, subject: Subject) -> Words:
    """The changed method if the test calls it, or else the act."""
    scenario = plan.witness.scenario
    if subject.name in scenario.tokens and subject.name != subject.scope.owner.symbol.simple_name:
        return words(subject.name)
    return words(scenario.draft.scope.source.field(scenario.call, "name") if scenario.call else "") or (
        "constructor",
    )


def _outcome(plan: Plan, subject: Subject) -> Words:
    now, odd = plan.witness.now, next(_odd_arguments(plan, subject), ())
    setting = next(_setting(plan, subject), ())
    if now.failure:
        thrown = words(re.split(r"[.$]", now.exception)[-1])
        return ("rejects", *odd) if odd else ("throws", *(thrown[:-1] if setting else thrown), *setting)
    circumstance = ("for", *odd) if odd else setting
    if not plan.checks:
        return ("accepts", *odd) if odd else ("succeeds", *setting)
    part, seen = plan.checks[0].part, plan.checks[0].seen
    names = part.getters
    what = (
        tuple(each for at, each in enumerate(words(names[-1])) if at or each not in _ACCESSORS)
        if names
        else ()
    )
    if part.path.startswith("!"):
        return ("calls", *words(names[0]), *circumstance)
    is_blank = seen.literal in BLANKS or seen.elements == ()
    if part.root and is_blank:
        return (
            ("ignores", *odd)
            if odd
            else (
                "leaves",
                *(what or words(part.root)),
                "false" if seen.literal == "false" else "empty",
                *setting,
            )
        )
    if part.root or (what and _action(plan, subject) == ("constructor",)):
        is_setter = set(what) <= set(_action(plan, subject)) and what
        return (
            *(
                ("takes", "effect")
                if is_setter
                else ("sets" if what else "updates", *(what or words(part.root)))
            ),
            *circumstance,
        )
    verdict = (
        "empty"
        if seen.literal == "0" and part.path.endswith(("size()", "length"))
        else _VERDICTS.get(seen.literal or "")
    )
    constant = (
        words(seen.literal.rpartition(".")[2])
        if seen.literal and seen.literal.startswith(seen.type_name)
        else ()
    )
    if result := what or ((verdict,) if verdict else constant):
        return ("returns", *result, *circumstance)
    return ("handles", *odd) if odd else setting or _with_arguments(plan)


def _by_value(plan: Plan) -> Iterator[Words]:
    """The act's last string or number, in words."""
    for token in reversed(lex(plan.witness.scenario.act)):
        signs = (
            [each for each in token[1:-1] if not each.isalnum() and each != "\\"] if is_string(token) else []
        )
        if is_string(token) or token.isdigit():
            yield ("with", *words(unicodedata.name(signs[0], "sign").title() if signs else token)[:3])


def _with_arguments(plan: Plan) -> Words:
    scenario = plan.witness.scenario
    callee = scenario.draft.scope.callee(scenario.call) if scenario.call else None
    names = [
        each.name if len(each.name) > 3 else each.type.simple_name
        for each in (callee.symbol.parameters if callee else ())
    ]
    return ("with", *words(names[-1])) if names else ()


def _odd_arguments(plan: Plan, subject: Subject) -> Iterator[Words]:
    """Such as `null name`. Those that the changed lines name come first."""
    scenario, found = plan.witness.scenario, list[tuple[bool, Words]]()
    scope, changed = (
        scenario.draft.scope,
        {token for line in subject.changed for token in lex(subject.source.lines[line - 1])},
    )
    for call in reversed([each for step in scenario.nodes for each in walk(step) if each.type in CALLS]):
        callee = scope.callee(call)
        for at, argument in enumerate(arguments_of(call) if callee and callee.owner.is_main else ()):
            assert callee
            name, of = callee.parameter(at)
            kinds = [
                kind
                for kind, pattern in _KINDS_OF_VALUE.items()
                if re.fullmatch(pattern, scope.source.of(argument))
            ]
            if kinds and (name in changed or (call == scenario.call and len(callee.parameters) == 1)):
                found.append(
                    (call != scenario.call, (kinds[0], *words(name if len(name) > 2 else of.simple_name)))
                )
    yield from (each for _, each in sorted(found, key=lambda each: each[0]))


def _setting(plan: Plan, subject: Subject) -> Iterator[Words]:
    """The changed condition that held, and the call that came before."""
    ran, source, scenario = (
        plan.witness.now.lines_of(subject),
        subject.source,
        plan.witness.scenario,
    )
    for node in reversed(
        [each for body in subject.bodies for each in walk(body.node) if each.type == "if_statement"]
    ):
        condition, then = parts(node)[:2]
        first = next(iter(parts(then)), then) if then.type == "block" else then
        line = source.line_of(first.start_byte)
        is_changed = not subject.changed.isdisjoint(source.lines_of(condition)) or line in subject.changed
        if (
            is_changed
            and line in ran
            and line not in source.lines_of(condition)
            and (said := _in_words(subject, parts(condition)[0]))
        ):
            yield ("when", *said)
    scope = scenario.draft.scope
    for step in reversed(scenario.nodes[:-1]):
        callee = scope.callee(call) if (call := parts(step)[0]).type == "method_invocation" else None
        if callee and callee.owner.is_main:
            yield (
                ("twice",)
                if words(callee.symbol.name) == _action(plan, subject)
                else ("after", *words(callee.symbol.name))
            )


def _in_words(subject: Subject, condition: Node) -> Words:
    """Nothing for a condition that is too involved."""
    source = subject.source
    while source.field(condition, "operator") == "&&":
        condition = parts(condition)[-1]
    # A call's name says enough, unless it takes a word or a constant.
    tokens = lex(re.sub(r"\((?![\"A-Z])[\w., ]+\)", "()", source.of(condition)))
    if not {"||", "&&", "?", "+", "-", "*", "/", "%", "&", "[", "="}.isdisjoint(tokens) or any(
        each[0] in "\"'" and not _is_word(each) for each in tokens
    ):
        return ()
    said = [word for token in tokens for word in _words_of(token)]
    if tokens[0] == "!":
        at = next((at + 1 for at, word in enumerate(said) if word in ("is", "has")), 0)
        said.insert(at, "no" if said[at - 1 : at] == ["has"] else "not")
    return tuple(said) if len(said) <= _MOST_WORDS_OF_A_CONDITION else ()


def _is_word(literal: str) -> bool:
    return literal[1:-1].isalpha()


def _words_of(token: str) -> Sequence[str]:
    if token in _RELATIONS:
        return _RELATIONS[token].split()
    is_said = is_string(token) or token.isdigit() or token == "null" or (is_name(token) and len(token) > 1)
    return [each for each in words(_VERDICTS.get(token, token)) if each != "get"] if is_said else ()
