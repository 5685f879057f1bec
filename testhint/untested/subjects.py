"""The changed methods and constants of main code that deserve a test."""

from collections.abc import Collection, Iterator

from testhint.flags.fixes import Fix
from testhint.index.declarations import METHODS
from testhint.index.members import Members
from testhint.index.scope import Scope, scopes_in
from testhint.index.source import Source, parts
from testhint.suggest.faults import faults_of, is_plain
from testhint.suggest.scenarios.subject import FIELDS, UNDO, Subject
from testhint.targets import Target
from testhint.untested.before import Before, without_dull_code

_DULL_NAMES = ("toString", "hashCode", "main", "finalize", "serialVersionUID")


def subjects_of(members: Members, target: Target, before: Before | None) -> Iterator[Subject]:
    """With no `before`, every method is one."""
    source = target.source
    for scope in scopes_in(members, source, target.touched):
        if scope.node.type not in (*METHODS, *FIELDS) or scope.node.has_error or is_plain(scope):
            continue
        old = before.text_of(scope) if before else None
        if (scope.node.type in FIELDS and old is None and "->" not in source.tokens(scope.node)) or (
            before and before.had_same_logic(scope)
        ):
            continue
        faults = [each for each in faults_of(scope) if source.line_of(each.start) in target.lines]
        if old is not None and _differs_beyond_dull_code(scope, old):
            faults.insert(0, Fix(source.path, scope.node.start_byte, source.of(scope.node), old, UNDO))
        changed = _changed(scope, target.lines) or _changed(scope, target.touched)
        is_new_logic = not (before and before.is_rewritten(scope))
        is_reshaped = bool(before and before.is_only_reshaped(scope))
        subject = Subject(scope, changed, tuple(faults), is_new_logic, is_reshaped)
        if faults and subject.bodies and subject.name not in _DULL_NAMES:
            yield subject


def _changed(scope: Scope, lines: Collection[int]) -> frozenset[int]:
    return frozenset(line for line in scope.source.lines_of(scope.node) if line in lines)


def _differs_beyond_dull_code(scope: Scope, old: str) -> bool:
    earlier = Source(scope.source.path, f"class Old {{ {old} }}")
    member = parts(parts(earlier.root)[0].child_by_field_name("body"))[0]
    return without_dull_code(earlier, member) != without_dull_code(scope.source, scope.node)
