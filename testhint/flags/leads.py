"""Orders the fixes to try on a failing test: by the model, with a lead for the code that the test runs."""

from collections.abc import Sequence
from functools import cache

from testhint.flags.fixes import Fix
from testhint.index.members import Members
from testhint.index.source import enclosing
from testhint.judge.trials import TestResult

_ON_THE_STACK = 2.5
_CALLED_BY_TEST = 2.5
_RUN_BY_TEST = 8.0
"""Not a filter, since coverage misses the lines just before an exception that is caught."""


def most_promising_first(members: Members, failed: TestResult, fixes: Sequence[Fix]) -> list[Fix]:
    index = members.classes.index
    routines = [each for each in index.routines(failed.test.path) if each.name == failed.test.method]
    called = {token for routine in routines for statement in routine.statements for token in statement}

    @cache
    def lead(path: str, start: int) -> float:
        source, owner = index.source(path), members.classes.at(path, start)
        node = source.node_at(start, start + 1)
        if not (method := enclosing(node, ("method_declaration", "constructor_declaration"))):
            # A constant is copied to where it is used, so its own line never runs.
            return _RUN_BY_TEST
        is_on_stack = any(
            owner and name.startswith(owner.symbol.binary_name) and line in source.lines_of(method)
            for name, line in failed.frames
        )
        while node.parent and not node.type.endswith(("_statement", "_declaration")):
            node = node.parent
        # A statement's code is not always listed under the line that it is written on.
        lines = range(source.line_of(node.start_byte), source.line_of(start) + 1)
        ran = is_on_stack or any((path, line) in failed.coverage.lines for line in lines)
        is_called = source.field(method, "name") in called
        return _ON_THE_STACK * is_on_stack + _CALLED_BY_TEST * is_called + _RUN_BY_TEST * ran

    return sorted(fixes, key=lambda fix: fix.odds + lead(fix.path, fix.start), reverse=True)
