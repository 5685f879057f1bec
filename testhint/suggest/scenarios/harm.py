"""Keeps made-up arguments away from code that acts outside its own objects.

The sandbox protects this run, but not the machine on which a suggested test is run later.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from testhint.index.members import Callee, Members
from testhint.index.scope import Scope, scope_of
from testhint.index.source import walk

_OUTSIDE = re.compile(
    r"\b(?:File(?:OutputStream|Writer|Channel|Utils)|RandomAccessFile|ProcessBuilder|DriverManager|Desktop"
    r"|Preferences|\w*Socket(?:Channel)?|InetAddress|\w*Http\w*Client\w*|RestTemplate|WebClient|Transport)\b"
    r"|\. (?:delete(?:OnExit|IfExists|Directory|Quietly|Recursively)|mkdirs?|renameTo|createNewFile|exec"
    r"|halt|exit|open(?:Connection|Stream)|connect|sleep|addShutdownHook) \(|\. delete \( \)"
    r"|Files \. (?:write|create|delete|move|copy|set|newOutput|newBufferedWriter|newByteChannel)"
    r"|System \. (?:set|clear|in\b)|(?:Locale|TimeZone) \. setDefault"
)
_REMOTE_LIBRARY = re.compile(
    r"\.(?:axis2?|cxf|ws|mail|jms|rmi|naming|kafka|amqp|rabbitmq|mongodb|grpc|amazonaws|awssdk|zookeeper|client)\."
    r"|^(?:okhttp|retrofit|feign|redis|java\.net\.http)"
)
_DEPTH = 5
_ALWAYS = frozenset(("",))
_Key = tuple[str | None, object]


class _Body(NamedTuple):
    """What is needed of some code, at whatever depth it is met."""

    is_harmful: bool
    callees: Sequence[Callee] = ()
    tokens: Collection[str] = ()
    path: str = ""


class Harm:
    """A call through an interface does harm if a harmful implementation is named on the way to it."""

    def __init__(self, members: Members) -> None:
        self._members, self._classes = members, members.classes
        self._known: dict[tuple[_Key, int], frozenset[str]] = {}
        self._bodies: dict[_Key, _Body] = {}
        self._implemented: dict[_Key, list[Callee]] = {}

    def may_come_of(self, scopes: Iterable[Scope]) -> bool:
        return any(self._of_code(_read(each), _DEPTH) >= _ALWAYS for each in scopes)

    def may_come_of_calls(self, callees: Iterable[Callee]) -> bool:
        return any(self._of_callee(each, _DEPTH) >= _ALWAYS for each in callees)

    def _of_code(self, body: _Body, depth: int) -> frozenset[str]:
        """`_ALWAYS`, or the simple names of the classes with which it would do harm."""
        if body.is_harmful:
            return _ALWAYS
        classes = frozenset[str]()
        for callee in body.callees:
            if (classes := classes | self._of_callee(callee, depth)) >= _ALWAYS:
                return _ALWAYS
        around = self._classes.index.readable_source(body.path).text if classes else ""
        is_named = any(name in body.tokens or f"new {name}" in around for name in classes)
        return _ALWAYS if is_named else classes

    def _of_callee(self, callee: Callee, depth: int) -> frozenset[str]:
        """A method that looked harmless from afar may not be so with more depth left."""
        key = _key(callee)
        if (key, depth) not in self._known and depth and callee.owner.path:
            if key not in self._implemented:
                self._implemented[key] = list(self._implementations(callee))
            self._known[key, depth] = self._of_body(callee, depth).union(
                each.owner.symbol.simple_name
                for each in self._implemented[key]
                if self._of_body(each, depth) >= _ALWAYS
            )
        return self._known.get((key, depth), frozenset())

    def _of_body(self, callee: Callee, depth: int) -> frozenset[str]:
        if (key := _key(callee)) not in self._bodies:
            scope = scope_of(self._members, callee)
            self._bodies[key] = (
                _read(scope) if scope and not _sets_static_field(scope) else _Body(bool(scope))
            )
        return self._of_code(self._bodies[key], depth - 1)

    def _implementations(self, callee: Callee) -> Iterator[Callee]:
        base, name = callee.owner, callee.symbol.name
        if base.symbol.kind != "interface" and "abstract" not in callee.symbol.modifiers:
            return
        for path in self._classes.index.mentioning(base.symbol.simple_name):
            for declared in self._classes.in_file(path).values():
                if any(each is base for each, _ in self._classes.ancestors(declared.type)[1:]):
                    methods = self._members.of(declared.type).methods.get(name, ())
                    yield from (each for each in methods if each.owner is declared)


@lru_cache(maxsize=1)
def harm_in(members: Members) -> Harm:
    """One for all of a check, since its methods lead to much the same code."""
    return Harm(members)


def _key(callee: Callee) -> _Key:
    return callee.owner.path, callee.symbol.span


def _read(scope: Scope) -> _Body:
    tokens = scope.source.tokens(scope.node)
    if _OUTSIDE.search(" ".join(tokens)) or _calls_remote_library(scope):
        return _Body(is_harmful=True)
    callees = list(filter(None, map(scope.callee, scope.calls_in(scope.node))))
    return _Body(False, callees, frozenset(tokens), scope.source.path)


def _calls_remote_library(method: Scope) -> bool:
    """Its source is not at hand, so its package has to tell."""
    if not any(map(_REMOTE_LIBRARY.search, method.owner.file.imports)):
        return False
    unknown = (call for call in method.calls_in(method.node) if not method.callee(call))
    types = (method.type_of(call.child_by_field_name("object") or call) for call in unknown)
    return any(_REMOTE_LIBRARY.search(each.name) and not method.classes.find(each.name) for each in types)


def _sets_static_field(method: Scope) -> bool:
    """From one of its parameters. That would outlast the test, and change those that follow."""
    parameters = {each.variable.name for each in method.locals if each.kind == "parameter"}
    for node in walk(method.node) if parameters else ():
        if node.type == "assignment_expression" and (right := node.child_by_field_name("right")):
            field = method.unqualified.fields.get(method.source.field(node, "left").rpartition(".")[2])
            if (
                field
                and "static" in field.symbol.modifiers
                and parameters.intersection(method.source.tokens(right))
            ):
                return True
    return False
