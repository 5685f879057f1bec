"""One-token repairs for a line that does not parse or compile."""

from collections.abc import Iterable, Iterator
from itertools import islice

from tree_sitter import Node

from testhint.flags.fixes import Fix
from testhint.index.members import Members
from testhint.index.scope import scopes_in
from testhint.index.source import Source
from testhint.index.tokens import KEYWORDS, is_name, lex, lex_with_offsets

_MARKS = (";", ")", ",", "(", "}", "{", "]", ".", "=")
_TOKENS_AROUND = 6
_MOST_NAMES = 4
_MOST_PARSED_CHARACTERS = 5_000_000


def syntax_errors(source: Source) -> list[Node]:
    """The innermost places that the parser could not read."""
    errors, pending = [], [source.root] * source.root.has_error
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        pending += reversed(inner)
        errors += [] if inner else [node]
    return errors


def syntax_repairs(source: Source, offset: int) -> Iterator[Fix]:
    """Those near the offset after which the whole file parses."""
    tokens, offsets = lex_with_offsets(source.text)
    nearest = sorted(
        range(len(tokens)),
        key=lambda at: min(abs(offsets[at] - offset), abs(offsets[at] + len(tokens[at]) - offset)),
    )
    places = [(offsets[at], tokens[at]) for at in nearest[:_TOKENS_AROUND]]
    edits = [
        *((start + len(token), "", mark) for start, token in places[:2] for mark in _MARKS[:3]),
        *((start, token, "") for start, token in places if not token[0].isalnum()),
        *(
            (start, token, word)
            for start, token in places
            if is_name(token)
            for word in _spelled_like(token, KEYWORDS)
        ),
        *((start + len(token), "", mark) for mark in _MARKS for start, token in places),
        *((start, token, mark) for start, token in places if not token[0].isalnum() for mark in _MARKS),
    ]
    for start, old, new in islice(dict.fromkeys(edits), _MOST_PARSED_CHARACTERS // (len(source.text) + 1)):
        fix = Fix(source.path, start, old, new, "syntax")
        if not Source(source.path, fix.applied_to(source)).root.has_error:
            yield fix


def name_repairs(members: Members, source: Source, offset: int) -> Iterator[Fix]:
    """For a name that the compiler cannot find: the names nearest in spelling that could stand there."""
    offset += source.text[offset : offset + 1] == "."
    node = source.node_at(offset, offset + 1)
    if not is_name(written := source.of(node) or "?") or node.child_count:
        return
    names = set(filter(is_name, lex(source.text))) | KEYWORDS
    for scope in scopes_in(members, source, {source.line_of(offset)}):
        is_member = node.parent and node in (
            node.parent.child_by_field_name("name"),
            node.parent.child_by_field_name("field"),
        )
        api = scope.api_for(node.parent) if node.parent and is_member else scope.unqualified
        names |= {*api.fields, *api.methods}
    yield from (
        Fix(source.path, node.start_byte, written, name, "name") for name in _spelled_like(written, names)
    )


def _spelled_like(written: str, names: Iterable[str]) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    others = sorted(set(names) - {written})
    found = process.extract(
        written,
        others,
        scorer=OSA.normalized_similarity,
        processor=str.lower,
        limit=_MOST_NAMES,
        score_cutoff=0.6,
    )
    return [name for name, _, _ in found]
