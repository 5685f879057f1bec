"""The mark of a copy that was not adapted: something is set twice in a row, or one condition tested twice."""

from collections.abc import Iterator

from tree_sitter import Node

from testhint.flags.sites import Site
from testhint.index.scope import arguments_of
from testhint.index.source import Source, parts
from testhint.index.tokens import words

_NEAR_STATEMENTS = 4


def repeats_itself(source: Source, site: Site, choice: str) -> bool:
    """With that choice at the site."""
    end = site.start + len(site.written)
    node = source.node_at(site.start, end)
    while (parent := node.parent) and node.type != "expression_statement" and not _is_condition(node, parent):
        if node.type.endswith(("_statement", "_declaration")):
            return False
        node = parent
    if node.type == "expression_statement":
        own = _target(source, node)
        others = [_target(source, each) for each in _statements_near(node)]
    else:
        own, others = (
            node.byte_range,
            [each.byte_range for each in _conditions_with(source, node) if each != node],
        )
    if not own[0] <= site.start < own[1]:
        return False
    text = (source.text[own[0] : site.start] + choice + source.text[end : own[1]]).split()
    return any(source.text[slice(*span)].split() == text for span in others)


def _target(source: Source, statement: Node) -> tuple[int, int]:
    """The span that says what a statement sets, which is empty if it sets nothing."""
    action = parts(statement)[0]
    left, name = action.child_by_field_name("left"), words(source.field(action, "name"))
    if (
        left
        and source.field(action, "operator") == "="
        and source.of(left) not in source.field(action, "right")
    ):
        return left.byte_range
    arguments = arguments_of(action)
    if name[:1] in (("set",), ("put",)) and arguments and len(name) + len(arguments) > 2:
        return action.start_byte, arguments[-1].start_byte
    return 0, 0


def _statements_near(statement: Node) -> Iterator[Node]:
    """Up to anything that could use the first value."""
    for side in ("prev_named_sibling", "next_named_sibling"):
        node = statement
        for _ in range(_NEAR_STATEMENTS):
            node = getattr(node, side)
            if node is None or not node.type.endswith(("expression_statement", "comment")):
                break
            if node.type == "expression_statement":
                yield node


def _is_junction(node: Node) -> bool:
    operator = node.child_by_field_name("operator")
    return bool(operator and operator.type in ("&&", "||"))


def _is_condition(node: Node, parent: Node) -> bool:
    return _is_junction(parent) or (
        parent.type == "if_statement" and node == parent.child_by_field_name("condition")
    )


def _conditions_with(source: Source, condition: Node) -> Iterator[Node]:
    """Those of the same chain of `&&`, of `||` or of `else if`."""
    top = condition.parent or condition

    def is_link(node: Node) -> bool:
        return node.type == top.type and source.field(node, "operator") == source.field(top, "operator")

    def links_of(node: Node) -> list[Node]:
        names = ("condition", "alternative") if top.type == "if_statement" else ("left", "right")
        return [each for name in names if (each := node.child_by_field_name(name))]

    while top.parent and is_link(top.parent) and top in links_of(top.parent):
        top = top.parent
    pending = [top]
    while pending:
        if is_link(node := pending.pop()):
            pending += links_of(node)
        else:
            yield node
