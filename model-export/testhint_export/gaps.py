"""Next-statement cases cut from finished tests."""

import random
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from testhint.index.index import is_test_path
from testhint.index.members import Members
from testhint.index.routines import SIMPLE_STATEMENTS, Tokens
from testhint.index.scope import Scope
from testhint.index.source import parts, walk
from testhint.index.testcases import method_of, tests_in
from testhint.suggest.draft import Draft

_MOST_STATEMENTS = 20
_MOST_TOKENS = 100
_MOST_FROM_FILE = 40
_NOT_PLAIN = ("lambda_expression", "method_reference", "class_body")
_NAMELESS = re.compile(r"test_?\d*", re.IGNORECASE)


class Case(NamedTuple):
    test: Scope
    place: int

    @property
    def draft(self) -> Draft:
        """The rest of the test is gone, with any comment that came before the statement."""
        body = self.test.node.child_by_field_name("body")
        assert body
        end = parts(body)[self.place - 1].end_byte if self.place else body.start_byte + 1
        return Draft.at(self.test, end, body.end_byte - 1)

    @property
    def rest(self) -> list[Tokens]:
        """What the author wrote from the gap on."""
        return [
            self.test.source.tokens(node)
            for node in parts(self.test.node.child_by_field_name("body"))[self.place :]
        ]


def all_tests(project: Members, prefix: str = "") -> Iterator[Scope]:
    index = project.classes.index
    paths = [path for path in index.paths if path.startswith(prefix) and is_test_path(path)]
    index.prefetch(paths)
    for path in paths:
        yield from tests_in(project, index.readable_source(path))


def is_straight(test: Scope) -> bool:
    """A short run of simple statements."""
    statements = parts(test.node.child_by_field_name("body"))
    return 0 < len(statements) <= _MOST_STATEMENTS and all(
        node.type in SIMPLE_STATEMENTS and len(test.source.tokens(node)) <= _MOST_TOKENS
        for node in statements
    )


def passes_teco_filters(test: Scope) -> bool:
    method = method_of(test)
    return bool(
        method
        and "@Test" in method.modifiers
        and not {"@Ignore", "@Disabled"}.intersection(method.modifiers)
        and not method.parameters
        and not _NAMELESS.fullmatch(method.name)
        and is_straight(test)
        and not any(node.type in _NOT_PLAIN for node in walk(test.node))
    )


def sample_cases(tests: list[Scope], count: int, seed: int = 0) -> list[Case]:
    """Random statements, in the order of their files."""
    cases = [
        Case(test, place)
        for test in tests
        for place in range(len(parts(test.node.child_by_field_name("body"))))
    ]
    return _some_of(cases, count, seed)


def spread_cases(project: Members, count: int, seed: int = 0) -> list[Case]:
    """Statements of straight tests. A large file gives only a few more than a small one."""
    files = groupby(filter(is_straight, all_tests(project)), key=lambda test: test.source.path)
    cases = [case for _, tests in files for case in sample_cases(list(tests), _MOST_FROM_FILE, seed)]
    return _some_of(cases, count, seed)


def _some_of(cases: list[Case], count: int, seed: int) -> list[Case]:
    return [cases[at] for at in sorted(random.Random(seed).sample(range(len(cases)), min(count, len(cases))))]
