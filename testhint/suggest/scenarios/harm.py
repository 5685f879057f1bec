"""Keeps made-up arguments away from code that acts outside its own objects.

The sandbox protects this run, but not the machine on which a suggested test is run later.
"""

import re
from collections.abc import Iterable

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


class Harm:
    def __init__(self, members: Members) -> None:
        self._members = members
        self._known: dict[tuple[str | None, object, int], bool] = {}

    def may_come_of(self, scopes: Iterable[Scope], depth: int = _DEPTH) -> bool:
        return any(
            _OUTSIDE.search(" ".join(scope.source.tokens(scope.node)))
            or _calls_remote_library(scope)
            or self.may_come_of_calls(filter(None, map(scope.callee, scope.calls_in(scope.node))), depth)
            for scope in scopes
        )

    def may_come_of_calls(self, callees: Iterable[Callee], depth: int = _DEPTH) -> bool:
        return any(self._of_callee(each, depth) for each in callees)

    def _of_callee(self, callee: Callee, depth: int) -> bool:
        """A method that looked harmless from afar may not be so with more depth left."""
        key = callee.owner.path, callee.symbol.span, depth
        if key not in self._known and depth:
            body = scope_of(self._members, callee)
            self._known[key] = body is not None and (
                _sets_static_field(body) or self.may_come_of([body], depth - 1)
            )
        return self._known.get(key, False)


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
