"""Finds the tests that show they are unfinished, and the place where each should go on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from testhint.index.declarations import read_modifiers
from testhint.index.routines import Routine, Tokens, read_routines, simple_statements
from testhint.index.scope import CALLS, Scope, arguments_of
from testhint.index.source import COMMENTS, Source, parts, walk
from testhint.index.testcases import DISABLED
from testhint.index.tokens import count_variable, lex, words
from testhint.suggest.checks import checks_something, is_left_hanging, reads_as_check
from testhint.suggest.draft import Draft

NOT_IMPLEMENTED = "is not implemented yet"
_REQUEST = re.compile(r"(?://|/\*)\s*testhint\s*(?:\*/)?\s*$")
_TO_DO = re.compile(r"\b(?:TODO|FIXME|TBD)\b|\bto-do\b", re.IGNORECASE)
_NOT_IMPLEMENTED = re.compile(
    r"not (?:yet )?implemented|unimplemented|implement me|\btodo\b|is a prototype", re.IGNORECASE
)
_MUST_NOT_THROW = re.compile(
    r"\b(?:not?|never|without|(?:does|do|should|must|wo|ca)n ?t)\b(?: \w+){0,3} "
    r"(?:throw|exception|error|fail|crash|npe|blow|hang|raise|overflow|deadlock)"
    r"|\b(?:smoke|context loads|no ?op|compiles?|coverage|benchmark|performance)\b"
    r"|\b(?:just|only) (?:check|make sure|verify|test|ensure)"
)


@dataclass(frozen=True)
class Unfinished:
    test: Scope
    draft: Draft
    sign: str
    """How the test shows it: the end of a sentence that begins with the test's name."""
    at: Node
    focus: Tokens = ()
    """An expression that the author computed, and that the draft has taken out, to be checked."""
    needs_proof: bool = False
    """It may be a smoke test on purpose, so it counts only if a new check catches a fault."""
    wants_one_statement: bool = False
    has_other_way: bool = False


def find_unfinished(test: Scope, old: Source | None = None) -> list[Unfinished]:
    """The ways to go on with the test, the best first; `old` is its file before the change."""
    ways = _ways(test)
    if not ways or not old:
        return ways
    earlier = read_routines(old)
    if _was_so_before(ways[0], earlier):
        return []
    # A test that has lost its checks was never meant as a smoke test.
    had_checks = any(each.name == test.name and any(map(reads_as_check, each.statements)) for each in earlier)
    return [
        replace(way, sign="has lost its checks", needs_proof=False) if had_checks and way.needs_proof else way
        for way in ways
    ]


def _ways(test: Scope) -> list[Unfinished]:
    body = test.node.child_by_field_name("body")
    modifiers = {
        *read_modifiers(test.source, test.node),
        *(each for owner in test.classes.outward(test.owner) for each in owner.symbol.modifiers),
    }
    if (
        not body
        or test.node.has_error
        or modifiers & DISABLED
        or "enabled=false" in "".join(test.source.tokens(parts(test.node)[0]))
    ):
        return []
    if marked := next(_marked(test, body), None):
        return [marked]
    if "@Override" in modifiers or checks_something(test):
        return []
    comments = [node for node in walk(body) if node.type in COMMENTS]
    if to_do := next((node for node in reversed(comments) if _TO_DO.search(test.source.of(node))), None):
        ends_block = to_do.parent == body and all(node.end_byte < to_do.start_byte for node in parts(body))
        draft = _replacing(test, to_do) if ends_block else _at_end(test, body)
        return [Unfinished(test, draft, "has a to-do comment and no check", to_do)]
    if _is_meant_to_check_nothing(test, comments, body) or _can_only_throw(test, body):
        return []
    return list(_without_check(test, body))


def _was_so_before(unfinished: Unfinished, routines: Sequence[Routine]) -> bool:
    """An old test that was only reformatted, renamed or migrated is left alone."""
    if unfinished.wants_one_statement:
        return False
    source, node = unfinished.test.source, unfinished.test.node
    statements = tuple(map(source.tokens, simple_statements(node)))

    if not statements:
        return any(each.name == unfinished.test.name and not each.statements for each in routines)
    # A copy of an old test is new, while the original is still there.
    count_now = sum(each.statements == statements for each in read_routines(source))
    return sum(each.statements == statements for each in routines) >= count_now


def _marked(test: Scope, body: Node) -> Iterator[Unfinished]:
    source = test.source
    for node in walk(body):
        if (
            node.type in COMMENTS
            and _REQUEST.match(source.of(node))
            and node.parent
            and node.parent.type == "block"
        ):
            yield Unfinished(
                test, _replacing(test, node), "asks for a statement here", node, wants_one_statement=True
            )
    for node in parts(body)[-1:]:
        is_failure = (
            node.type == "throw_statement" or source.field(next(iter(parts(node)), node), "name") == "fail"
        )
        if is_failure and _NOT_IMPLEMENTED.search(source.of(node)):
            yield Unfinished(test, _replacing(test, node), NOT_IMPLEMENTED, node)
    for node in simple_statements(test.node):
        call = parts(node)[0] if node.type == "expression_statement" else node
        if is_left_hanging(source.tokens(node)) and call.type in CALLS and not test.callee(call):
            focus = source.tokens(arguments_of(call)[0])
            yield Unfinished(
                test, _replacing(test, node), "has an `assertThat` with nothing after it", node, focus
            )


def _without_check(test: Scope, body: Node) -> Iterator[Unfinished]:
    name, statements = test.node.child_by_field_name("name") or body, parts(body)
    if not statements:
        yield Unfinished(test, _at_end(test, body), "is empty", name)
        return
    last = statements[-1]
    call = parts(last)[0] if last.type == "expression_statement" else last
    # A call that is made twice for nothing is there for its effect, as on a cache.
    is_repeated = test.source.tokens(last) in map(test.source.tokens, statements[:-1])
    if call.type == "method_invocation" and not is_repeated and _is_result_of_main(test, call):
        yield Unfinished(
            test,
            _replacing(test, last),
            "never checks this result",
            last,
            test.source.tokens(call),
            has_other_way=True,
        )
    elif _prints_value(test, call):
        yield Unfinished(test, _at_end(test, body), "only prints this result", last)
        return
    tokens = test.source.tokens(body)
    for local in reversed(test.locals):
        if (
            local.value
            and count_variable(tokens, local.variable.name) == 1
            and local.value.type in CALLS
            and local.end == body.end_byte
        ):
            at = test.source.node_at(local.declared_at, local.declared_at + 1)
            yield Unfinished(test, _at_end(test, body), f"never checks `{local.variable.name}`", at)
            return
    yield Unfinished(test, _at_end(test, body), "checks nothing", name, needs_proof=True)


def _is_result_of_main(test: Scope, call: Node) -> bool:
    callee = test.callee(call) if call.type == "method_invocation" else None
    if not callee or not callee.owner.is_main:
        return False
    # A builder's `return this` is no result.
    receiver = test.type_of(call.child_by_field_name("object"))
    return test.type_of(call).name not in (
        "void",
        *([] if "static" in callee.symbol.modifiers else [receiver.name, callee.owner.type.name]),
    )


def _prints_value(test: Scope, call: Node) -> bool:
    is_print = "".join(test.source.tokens(call)).startswith(("System.out.print", "System.err.print"))
    return is_print and any(each.type != "string_literal" for each in arguments_of(call))


def _is_meant_to_check_nothing(test: Scope, comments: list[Node], body: Node) -> bool:
    above = test.node.prev_sibling
    remarks = [*comments, *([above] if above and above.type in COMMENTS else [])]
    texts = [test.name, test.source.of(parts(test.node)[0]), *map(test.source.of, remarks)]
    # An empty body with a comment in it was left empty on purpose.
    return any(_MUST_NOT_THROW.search(" ".join(words(text))) for text in texts) or bool(
        comments and not parts(body)
    )


def _can_only_throw(test: Scope, body: Node) -> bool:
    """It catches what it expects, or only calls guards: static methods with no result, or a library's."""

    def is_guard(statement: Node) -> bool:
        call = parts(statement)[0] if statement.type == "expression_statement" else statement
        if call.type != "method_invocation":
            return False
        if callee := test.callee(call):
            return "static" in callee.symbol.modifiers and callee.symbol.returns.name == "void"
        return call.child_by_field_name("object") is None

    caught = (test.source.field(node, "name") for node in walk(body) if node.type == "catch_formal_parameter")
    # A description that is thrown away was asked for only to see that it can be had.
    describes = test.source.tokens(body)[-6:] in (lex(".toString(); }"), lex(".hashCode(); }"))
    is_discarded = describes and "=" not in test.source.tokens(parts(body)[-1])
    return is_discarded or "expected" in caught or (bool(parts(body)) and all(map(is_guard, parts(body))))


def _replacing(test: Scope, node: Node) -> Draft:
    return Draft.at(test, node.start_byte, node.start_byte + len(test.source.of(node).rstrip("\r")))


def _at_end(test: Scope, body: Node) -> Draft:
    """Inside a closing try-with-resources, whose variables are what there is to check."""
    while (last := next(iter(parts(body)[-1:]), None)) and last.type == "try_with_resources_statement":
        body = last.child_by_field_name("body") or last
    return Draft.at(test, body.end_byte - 1)
