"""What the main code was before the change, to tell new logic from code that was moved or renamed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

from tree_sitter import Node

from testhint.index.declarations import CLASS_KINDS, METHODS, members_of
from testhint.index.index import Index, is_test_path
from testhint.index.locals import read_locals
from testhint.index.routines import Tokens
from testhint.index.scope import Scope
from testhint.index.source import Source, enclosing, parts, walk
from testhint.index.tokens import is_literal, is_name, lex
from testhint.suggest.faults import is_dull

Key = tuple[str, ...]
_FORM_ONLY = frozenset(("{", "}", "final", "public", "protected", "private", "static"))
_OF_LOGIC = frozenset(("if", "?", "->", "throw", "=", "==", "!=", "&&", "||", "!", "+", "-", "*", "/", "%"))
_DECIDING = re.compile(r"if|else|case|catch|throw|instanceof|break|continue|[?!^~]|[-+*/%&|<>]+=?|[=!]=")
_MOVED_SHARE = 0.6


class Before:
    def __init__(self, index: Index, earlier: Mapping[str, str]) -> None:
        """`earlier` is the changed files as they were."""
        self.sources = {path: text for path, text in earlier.items() if not is_test_path(path)}
        self._old = {path: Source(path, text) for path, text in self.sources.items()}
        self._new = {
            path: index.readable_source(path) if path in index.tree.entries else Source(path, "")
            for path in self.sources
        }
        self._old_members = {path: dict(_members(source)) for path, source in self._old.items()}

    def text_of(self, member: Scope) -> str | None:
        """The member as it was, if its class had one of this name and these parameters."""
        path = member.source.path
        node = self._old_members.get(path, {}).get(_key(member.source, member.node))
        return self._old[path].of(node) if node else None

    def had_same_logic(self, member: Scope) -> bool:
        """Whether only its layout, its place, or its own or its variables' names have changed."""
        logic, old = _logic(member.source, member.node), self.text_of(member)
        if old is None:
            return logic in self._lost_logic
        return logic == _logic(self._old[member.source.path], self._old_node(member))

    def is_rewritten(self, member: Scope) -> bool:
        """Whether it is old logic in a new shape. Where code is moved, a new way to call it is too."""
        logic = _logic(member.source, member.node)
        is_relay = self.text_of(member) is None and logic.count(";") == 1 and _OF_LOGIC.isdisjoint(logic)
        return self._is_mostly_removed(logic) or (is_relay and self._moves_code)

    def is_only_reshaped(self, member: Scope) -> bool:
        """Whether it gained no literal, operator or branch, and lost none unless to a new name."""
        if self.text_of(member) is None:
            return self.is_rewritten(member)
        new = Counter(_logic(member.source, member.node))
        old = Counter(_logic(self._old[member.source.path], self._old_node(member)))
        gained, lost = new - old, old - new
        return not _decide(gained) and (any(map(is_name, gained)) or not _decide(lost))

    def _is_mostly_removed(self, logic: Tokens) -> bool:
        own = set(filter(_says_something, logic))
        return bool(own) and len(own & self._removed) >= _MOVED_SHARE * len(own)

    @cached_property
    def _moves_code(self) -> bool:
        added = (
            _logic(source, node)
            for path, source in self._new.items()
            for key, node in _members(source)
            if node.type in METHODS and key not in self._old_members[path]
        )
        return any(each and (each in self._lost_logic or self._is_mostly_removed(each)) for each in added)

    @cached_property
    def new_names(self) -> set[str]:
        """Of the classes, methods and constants that a test could not call before, overloads too."""
        added = [
            key
            for path, source in self._new.items()
            for key, _ in _members(source)
            if key not in self._old_members[path]
        ]
        # An old name with other parameters, and no more overloads than before, is a changed signature.
        before = Counter(key[:2] for members in self._old_members.values() for key in members)
        after = Counter(key[:2] for source in self._new.values() for key, _ in _members(source))
        return {key[1] for key in added if after[key[:2]] > before[key[:2]]}

    def _old_node(self, member: Scope) -> Node:
        return self._old_members[member.source.path][_key(member.source, member.node)]

    @cached_property
    def _lost_logic(self) -> set[Tokens]:
        """Of the members that are gone or altered."""
        kept = {path: {source.of(node) for _, node in _members(source)} for path, source in self._new.items()}
        return {
            _logic(self._old[path], node)
            for path, members in self._old_members.items()
            for node in members.values()
            if self._old[path].of(node) not in kept[path]
        }

    @cached_property
    def _removed(self) -> set[str]:
        tokens = set[str]()
        for path, old in self._old.items():
            now = dict(_members(self._new[path]))
            for key, node in self._old_members[path].items():
                kept = self._new[path].of(now.get(key))
                if old.of(node) != kept:
                    tokens.update(Counter(old.tokens(node)) - Counter(lex(kept)))
        return tokens


def without_dull_code(source: Source, code: Node) -> Tokens:
    """Logging is left out, and of an exception only the class is left."""
    pieces, done = [], code.start_byte
    for node in walk(code):
        if node.start_byte >= done and is_dull(source, node):
            kept = source.tokens(node)[:3] if node.type == "throw_statement" else ()
            pieces += [source.text[done : node.start_byte], *kept]
            done = node.end_byte
    return lex(" ".join([*pieces, source.text[done : code.end_byte]]))


def _members(source: Source) -> Iterator[tuple[Key, Node]]:
    pending = parts(source.root)
    for node in pending:
        if node.type in CLASS_KINDS:
            pending += members_of(node)
        elif node.parent and node.parent.type != "program":
            yield _key(source, node), node


def _key(source: Source, member: Node) -> Key:
    """Its class, its name and the types of its parameters."""
    owner = enclosing(member, CLASS_KINDS)
    named = member.child_by_field_name("declarator") or member
    types = (source.field(each, "type") or "..." for each in parts(member.child_by_field_name("parameters")))
    return (
        source.field(owner, "name") if owner else "",
        source.field(named, "name") or member.type,
        *(each.partition("<")[0].rpartition(".")[2] for each in types),
    )


def _logic(source: Source, member: Node) -> Tokens:
    """Its body or value, with its variables numbered."""
    declarator = member.child_by_field_name("declarator")
    code = declarator.child_by_field_name("value") if declarator else member
    code = member.child_by_field_name("body") if member.type in METHODS else code
    names = dict.fromkeys(local.variable.name for local in read_locals(source, member))
    numbers = {name: f"#{number}" for number, name in enumerate(names)}
    tokens = without_dull_code(source, code) if code else ()
    return tuple(
        token if before == "." else numbers.get(token, token)
        for before, token in zip(("", *tokens), tokens, strict=False)
        if token not in _FORM_ONLY
    )


def _decide(tokens: Counter[str]) -> bool:
    """Angle brackets that pair up are those of types."""
    no_operators = ("->", "<", ">") if tokens["<"] == tokens[">"] else ("->",)
    return any(is_literal(each) or _DECIDING.fullmatch(each) for each in tokens if each not in no_operators)


def _says_something(token: str) -> bool:
    return is_name(token) or (is_literal(token) and token not in ("true", "false", "null", "0", "1"))
