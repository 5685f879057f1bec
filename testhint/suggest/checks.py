"""Whether a test checks anything."""

import re
from itertools import pairwise

from testhint.index.members import Callee
from testhint.index.routines import Tokens
from testhint.index.scope import Scope, scope_of
from testhint.index.source import enclosing, walk
from testhint.index.testcases import TEAR_DOWN
from testhint.index.tokens import lex
from testhint.suggest.assertions import argument_spans

_CHECKING_CALL = re.compile(
    r"_?(?:assert|verify|expect|should|must|then(?:$|Throw(?:n|able))|fail(?:$|Because|If|Not|With)|andExpect|until|await$|approve)"
    r"|(?:check|ensure|confirm|compare)(?:$|[A-Z_])"
)
_ALWAYS_A_CHECK = ("assert", "verify", "expect")
_EXPECTING_ARGUMENTS = ("expected", "expectedExceptions")
_HELPER_DEPTH = 4


def reads_as_check(statement: Tokens) -> bool:
    """By the names of its calls alone."""
    calls = (name for name, after in pairwise(statement) if after == "(")
    return statement[:1] == ("assert",) or any(
        name.startswith(("assert", "verify", "andExpect")) or name == "fail" for name in calls
    )


def is_left_hanging(statement: Tokens) -> bool:
    """An `assertThat(x)` with nothing after it."""
    if "assertThat" not in statement[:3]:
        return False
    arguments = argument_spans(statement, statement.index("assertThat") + 1)
    return len(arguments) == 1 and arguments[0].stop + 2 == len(statement)


def checks_something(test: Scope) -> bool:
    """In doubt it does, since a wrong finding costs more than a missed one."""
    body = test.node.child_by_field_name("body")
    header = lex(test.source.text[test.node.start_byte : body.start_byte]) if body else ()
    if not body or any(token in _EXPECTING_ARGUMENTS or token.startswith("Expect") for token in header):
        return True
    return _body_checks(test, _HELPER_DEPTH) or _is_checked_afterwards(test)


def _body_checks(scope: Scope, depth: int) -> bool:
    tokens = scope.source.tokens(scope.node)
    if "assert" in tokens or "Expectations" in tokens or "Verifications" in tokens:
        return True
    # Wrapping an exception that was caught checks nothing.
    throws = (
        (node for node in walk(scope.node) if node.type == "throw_statement") if "throw" in tokens else ()
    )
    if any(not enclosing(node, ("catch_clause",)) for node in throws):
        return True
    referenced = [name for before, name in pairwise(tokens) if before == "::"]
    if any(_CHECKING_CALL.match(name) or name in scope.unqualified.methods for name in referenced):
        return True
    return any(
        _call_checks(
            scope,
            scope.source.field(call, "name"),
            scope.callee(call),
            call.child_by_field_name("object") is None,
            depth,
        )
        for call in scope.calls_in(scope.node)
    )


def _call_checks(scope: Scope, name: str, callee: Callee | None, is_unqualified: bool, depth: int) -> bool:
    if not callee:
        # A helper inherited from a library cannot be read.
        is_inherited = bool(name) and is_unqualified and not scope.members.of(scope.owner.type).complete
        is_imported = any(each.endswith(f".{name}") for each in scope.owner.file.static_imports)
        return bool(_CHECKING_CALL.match(name)) or (is_inherited and not is_imported)
    if callee.owner.is_main or not callee.owner.path:
        return name.startswith(_ALWAYS_A_CHECK) and callee.owner.is_main
    if _CHECKING_CALL.match(name) or "abstract" in callee.symbol.modifiers or depth == 0:
        return True
    helper = scope_of(scope.members, callee)
    return bool(helper and _body_checks(helper, depth - 1))


def _is_checked_afterwards(test: Scope) -> bool:
    """By a tear-down method, or by a rule that collects expectations."""
    methods = test.members.of(test.owner.type).callees
    tear_downs = (
        scope_of(test.members, each)
        for each in methods
        if set(TEAR_DOWN[0]).intersection(each.symbol.modifiers)
    )
    return any(each and reads_as_check(each.source.tokens(each.node)) for each in tear_downs)
