"""Guesses the method under test from the test's name, its class and the statements before the gap."""

from collections.abc import Iterator

from testhint.index.analogy import Words, likeness
from testhint.index.members import Callee, is_visible
from testhint.index.routines import Tokens
from testhint.index.scope import arguments_of
from testhint.index.symbols import Type
from testhint.index.tokens import words
from testhint.suggest.draft import Draft


def main_types(draft: Draft) -> list[Type]:
    """The class under test, then the main classes of the variables in scope, the newest first."""
    types = [draft.subject.type] if draft.subject else []
    for of in reversed(draft.variables.values()):
        declared = draft.members.classes.find(of.name)
        if (
            declared
            and declared.is_main
            and not of.dimensions
            and all(of.name != each.name for each in types)
        ):
            types.append(of)
    return types


def main_methods(draft: Draft, of: Type) -> list[Callee]:
    overloads = draft.members.of(of).methods.values()
    return [
        each for group in overloads for each in group if each.owner.is_main and is_visible(each, draft.owner)
    ]


def name_fit(draft: Draft, callee: Callee) -> float:
    """How well the test's name describes a method: 0 for not at all, over 1 when it begins with it."""
    own = words(callee.symbol.name) if callee.symbol.name != "new" else ("constructor",)
    wanted = draft.name_words
    stems = {*wanted, *(word.removesuffix("s") for word in wanted)}
    covered = sum(word in stems for word in own if word not in ("get", "is")) / (len(own) or 1)
    return covered and (covered + likeness(own, wanted)) / 2 + (wanted[: len(own)] == own) / 2


def method_under_test(draft: Draft) -> Callee | None:
    called = [callee for callees in draft.calls for callee in callees if callee.owner.is_main]
    scores = {
        callee: 0.2 + position / 1000 - (callee.symbol.name == "new") / 10
        for position, callee in enumerate(called)
    }
    for position, of in enumerate(main_types(draft)[:4]):
        for callee in main_methods(draft, of):
            scores[callee] = scores.get(callee, 0) - (position > 0) / 20
    best = max(scores, key=lambda callee: scores[callee] + name_fit(draft, callee), default=None)
    return best if best and scores[best] + name_fit(draft, best) > 0 else None


def passed_values(draft: Draft) -> Iterator[tuple[Words, Tokens]]:
    """Each short argument so far, under the words of its parameter and of its setter."""
    scope = draft.scope
    for call in (call for node in draft.statement_nodes for call in scope.calls_in(node)):
        callee, arguments = scope.callee(call), arguments_of(call)
        for position, argument in enumerate(arguments if callee and callee.owner.is_main else ()):
            if callee and len(value := scope.source.tokens(argument)) <= 3:
                yield words(callee.parameter(position)[0]), value
                if len(arguments) == 1:
                    yield words(callee.symbol.name)[1:], value
