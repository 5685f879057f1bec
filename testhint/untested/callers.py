"""The methods through which a test can get to a changed one."""

from collections.abc import Iterator
from typing import NamedTuple

from testhint.index.declarations import METHODS
from testhint.index.index import is_test_path, nearest_first
from testhint.index.members import Callee
from testhint.index.scope import Scope, scopes_in
from testhint.index.source import Source
from testhint.suggest.scenarios.makers import open_methods
from testhint.suggest.scenarios.subject import Subject

_FURTHEST = 4
_MOST_CALLERS = 14
_MOST_OTHER_FILES = 5


class Caller(NamedTuple):
    scope: Scope
    callee: Callee
    distance: int
    """0 for the changed method itself."""
    field: str = ""
    """The constant whose lambda is the callee."""

    @property
    def name(self) -> str:
        return self.field or self.scope.name


def callers_of(subject: Subject) -> list[Caller]:
    """The nearest first. The search goes on only from those that are not public."""
    found = {each.node.id: Caller(each, callee, 0) for each in subject.bodies if (callee := _as_callee(each))}
    if (
        subject.is_field
        and (held := subject.scope.unqualified.fields.get(subject.name))
        and "static" in held.symbol.modifiers
        and subject.scope in subject.bodies
    ):
        for callee in open_methods(subject.scope.members, held.type)[:1]:
            found[subject.scope.node.id] = Caller(subject.scope, callee, 0, subject.name)
    pending = list(found.values())
    for reached in pending:
        is_hidden = (
            "public" not in reached.callee.symbol.modifiers
            or "public" not in reached.scope.owner.symbol.modifiers
        )
        if reached.distance < _FURTHEST and is_hidden and not reached.field:
            for scope in _calling(reached):
                if (
                    scope.node.id not in found
                    and len(found) < _MOST_CALLERS
                    and (callee := _as_callee(scope))
                ):
                    found[scope.node.id] = Caller(scope, callee, reached.distance + 1)
                    pending.append(found[scope.node.id])
    return pending


def _as_callee(scope: Scope) -> Callee | None:
    overloads = scope.members.of(scope.owner.type).methods.get(
        scope.name if scope.node.type == METHODS[0] else "new", ()
    )
    return next(
        (
            each
            for each in overloads
            if each.owner is scope.owner and each.symbol.span == scope.node.byte_range
        ),
        None,
    )


def _calling(reached: Caller) -> Iterator[Scope]:
    """By name alone: a run shows whether the call was meant."""
    scope, index = reached.scope, reached.scope.classes.index
    sources: list[Source] = [scope.source]
    if {"private"}.isdisjoint((*reached.callee.symbol.modifiers, *scope.owner.symbol.modifiers)):
        users = (
            each
            for each in index.mentioning(scope.owner.symbol.simple_name)
            if not is_test_path(each) and each != scope.source.path
        )
        sources += map(index.readable_source, nearest_first(users, scope.source.path)[:_MOST_OTHER_FILES])
    for source in sources:
        calls = (f"{scope.name}(", f"::{scope.name}", f"{scope.name}<")
        lines = {number for number, line in enumerate(source.lines, 1) if any(each in line for each in calls)}
        yield from (each for each in scopes_in(scope.members, source, lines) if each.node.type in METHODS)
