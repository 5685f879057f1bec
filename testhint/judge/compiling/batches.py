"""Writes many versions of one test method into one source file, with the other tests cut out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from testhint.judge.trials import MethodVariant

_TEST_ANNOTATION = re.compile(rb"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b")
_USE = re.compile(r'(?:(?<![\w.])|(?<=this\.))(\w+)\s*\(|::\s*(\w+)|"(\w+)"')


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_java.language()))


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _text(content: bytes | None) -> str:
    return (content or b"").decode(errors="surrogatepass")


@dataclass(frozen=True)
class Candidate:
    number: int
    variant: MethodVariant
    name: str | None
    """None unless it parses as exactly one method."""
    name_end: int = 0
    heading: str = ""
    """All before its `throws` and its body."""

    @property
    def alias(self) -> str:
        return f"{self.name}Variant{self.number}Of"


def candidate(number: int, variant: MethodVariant) -> Candidate:
    opening = b"class A {"
    content = opening + _bytes(variant.declaration) + b"\n}"
    root = _parser().parse(content).root_node
    body = root.children[0].child_by_field_name("body") if root.child_count == 1 else None
    members = [each for each in (body.named_children if body else ()) if "comment" not in each.type]
    if root.has_error or [each.type for each in members] != ["method_declaration"]:
        return Candidate(number, variant, None)
    name, parameters = (members[0].child_by_field_name(field) for field in ("name", "parameters"))
    assert name and parameters
    up_to_name, heading = (_text(content[len(opening) : node.end_byte]) for node in (name, parameters))
    return Candidate(number, variant, _text(name.text), len(up_to_name), heading)


class Piece(NamedTuple):
    """Text that is kept, or the line ends of a test that is cut."""

    text: str
    test_name: str | None = None


class Host:
    """The file around the method. Cutting keeps every line where it was."""

    def __init__(self, text: str, span: tuple[int, int]) -> None:
        self.text, self.span = text, span
        before = _bytes(text[: span[0]])
        content = before + _bytes(text[span[1] :])
        root = _parser().parse(content).root_node
        methods = list(_methods(root))
        uses = Counter(name for match in _USE.findall(_text(content)) for name in match)
        tests = [(node, name) for node, name in methods if _is_test(node) and uses[name] == 1]
        self.method_names = {name for node, name in methods if _takes_nothing(node)}
        package = next((each for each in root.children if each.type == "package_declaration"), None)
        start = package.end_byte if package else 0
        self._package = _text(content[:start])
        self._before = _pieces(content, start, len(before), tests)
        self._after = _pieces(content, len(before), len(content), tests)
        self.first_line = text.count("\n", 0, span[0]) + 1

    def assemble(self, declarations: Sequence[str], imports: Sequence[str], kept: str | None) -> str:
        """The imports share the line of the package. Each declaration but the first starts a line."""

        def join(pieces: list[Piece]) -> str:
            return "".join(text if name in (None, kept) else "\n" * text.count("\n") for text, name in pieces)

        heading = self._package + "".join(each.strip() for each in imports)
        indent = " " * (self.span[0] - self.text.rfind("\n", 0, self.span[0]) - 1)
        return heading + join(self._before) + f"\n{indent}".join(declarations) + join(self._after)


@lru_cache(maxsize=8)
def host_of(text: str, span: tuple[int, int]) -> Host:
    return Host(text, span)


def _methods(node: Node) -> Iterator[tuple[Node, str]]:
    for child in node.named_children:
        if child.type == "method_declaration" and (name := child.child_by_field_name("name")):
            yield child, _text(name.text)
        elif child.type in ("class_declaration", "class_body"):
            yield from _methods(child)


def _is_test(method: Node) -> bool:
    modifiers = (method.children[0].text or b"") if method.children[0].type == "modifiers" else b""
    is_plain = method.child_by_field_name("body") and not method.has_error and b"@Override" not in modifiers
    return bool(is_plain and _TEST_ANNOTATION.search(modifiers))


def _takes_nothing(method: Node) -> bool:
    parameters = method.child_by_field_name("parameters")
    return not parameters or parameters.named_child_count == 0 or _is_test(method)


def _pieces(content: bytes, start: int, end: int, tests: list[tuple[Node, str]]) -> list[Piece]:
    pieces = []
    for node, name in tests:
        if start <= node.start_byte and node.end_byte <= end:
            pieces += [Piece(_text(content[start : node.start_byte])), Piece(_text(node.text), name)]
            start = node.end_byte
    return [*pieces, Piece(_text(content[start:end]))]


def batches(host: Host, candidates: Sequence[Candidate], size: int = 25) -> list[list[Candidate]]:
    """Candidates share a file only if none can help or harm another: by an import, a heading or a name."""
    groups: dict[object, list[Candidate]] = {}
    for each in candidates:
        clashes = each.name in host.method_names and each.heading.endswith("()")
        is_alone = each.name is None or clashes or "@Override" in each.heading
        nameless = each.heading[: each.name_end - len(each.name or "")] + each.heading[each.name_end :]
        groups.setdefault(each.number if is_alone else (nameless, *sorted(each.variant.imports)), []).append(
            each
        )
    return [group[start : start + size] for group in groups.values() for start in range(0, len(group), size)]
