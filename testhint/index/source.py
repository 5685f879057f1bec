"""A Java file: its text, lines and syntax tree. Every offset counts characters."""

import re
from bisect import bisect_right
from collections.abc import Callable, Container, Iterator
from functools import cached_property
from itertools import accumulate

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from testhint.index.tokens import lex, split_line_end, split_lines

JAVA = Language(tree_sitter_java.language())
COMMENTS = ("line_comment", "block_comment")

_UNLIKE_ASCII = re.compile(r"[^\x01-\x19\x1b-\x7f]|\r(?!\n)")
_STAND_INS = {"\r": "\n", "\ufeff": " ", "\0": " ", "\x1a": " "}
# Java that is newer than the grammar, each with a respelling of the same length that the grammar knows.
_RESPELLINGS: tuple[tuple[str, Callable[[str], str]], ...] = (
    (r"(?<=import )module(?= \w)|(?<=case )final\b", lambda text: " " * len(text)),
    (r"(?<=[;}])\s*(?:super|this)(?=\s*\()", str.upper),
    (r"(?<![\w.@])(?<!new )(?:\w+\.)+[A-Z]\w*(?=\()", lambda text: text.replace(".", "$")),
    (r"(?<= _),[\w\s.,]+ _(?=\s*->)", lambda text: re.sub(r"\S", " ", text)),
)


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def root(self) -> Node:
        # The parser sees one byte for each character, so its offsets index the text.
        stand_in = _UNLIKE_ASCII.sub(lambda match: _STAND_INS.get(match[0], "$"), self.text)
        root = Parser(JAVA).parse(stand_in.encode()).root_node
        if root.has_error and (respelled := _respelled(stand_in)) != stand_in:
            other = Parser(JAVA).parse(respelled.encode()).root_node
            return root if other.has_error else other
        return root

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text) or [""]

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines[:-1]))]

    @cached_property
    def line_end(self) -> str:
        return split_line_end(self.lines[0])[1] or "\n"

    def of(self, node: Node | None) -> str:
        return self.text[node.start_byte : node.end_byte] if node else ""

    def field(self, node: Node, name: str) -> str:
        return self.of(node.child_by_field_name(name))

    def tokens(self, node: Node) -> tuple[str, ...]:
        return lex(self.of(node))

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def column_of(self, offset: int) -> int:
        return offset - self.line_starts[self.line_of(offset) - 1] + 1

    def lines_of(self, node: Node) -> range:
        return range(self.line_of(node.start_byte), self.line_of(node.end_byte - 1) + 1)

    def indent_at(self, offset: int) -> str:
        line = self.lines[self.line_of(offset) - 1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def node_at(self, start: int, end: int) -> Node:
        return self.root.descendant_for_byte_range(start, end) or self.root


def _respelled(text: str) -> str:
    for pattern, respell in _RESPELLINGS:
        text = re.sub(pattern, lambda match: respell(match[0]), text)  # noqa: B023
    return text


def is_deeper(root: Node, limit: int) -> bool:
    """Only a node with that many descendants can be, so most of the tree is never visited."""
    level = [root]
    for room in range(limit, 0, -1):
        level = [child for node in level for child in node.children if child.descendant_count >= room]
    return bool(level)


def walk(node: Node, prune: Container[str] = ()) -> Iterator[Node]:
    """The node and its named descendants in source order, not entering nodes of the pruned types."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if current is node or current.type not in prune:
            pending.extend(reversed(current.named_children))


def parts(node: Node | None) -> list[Node]:
    """The named children that are code."""
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def enclosing(node: Node, types: Container[str]) -> Node | None:
    current = node.parent
    while current and current.type not in types:
        current = current.parent
    return current
