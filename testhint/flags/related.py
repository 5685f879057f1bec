"""The tests that are about some changed code, nearest first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from testhint.index.classes import Declared
from testhint.index.index import is_test_path, nearest_first, stem
from testhint.index.members import Members
from testhint.index.scope import scopes_in
from testhint.index.testcases import among_tests, id_of, is_test, subject_name, tests_in, usual_test_names
from testhint.index.tokens import words
from testhint.judge.trials import TestId
from testhint.targets import Target

_MOST_FILES_SEARCHED_FOR_CALLS = 6
_MOST_NEAREST_METHODS = 25
_MOST_INDIRECT_FILES = 20
_ENOUGH_FILES = 4
_MOST_CLASSES_FOLLOWED = 40


@dataclass(frozen=True)
class RelatedFile:
    path: str
    about: str
    """The changed file that it was found through."""
    distance: int
    """0: changed, or named after the class. 1: it names the class. 2: it reaches it through others."""


def related_files(members: Members, targets: Sequence[Target]) -> list[RelatedFile]:
    found: dict[str, RelatedFile] = {}
    for related in sorted(
        (each for target in targets for each in _with_remote(members, target)), key=lambda each: each.distance
    ):
        found.setdefault(related.path, related)
    return list(found.values())


def _with_remote(members: Members, target: Target) -> list[RelatedFile]:
    """A class with few tests near it, such as a base class or a helper, is followed through its users."""
    found, reached = list(_related_to(members, target)), [target.path]
    tests = {each.path for each in found}
    if target.is_test or len(tests) >= _ENOUGH_FILES or any(each.distance == 0 for each in found):
        return found
    for path in islice(reached, _MOST_CLASSES_FOLLOWED):
        reached += nearest_first(set(members.classes.index.mentioning(stem(path))).difference(reached), path)
    remote = _alike_first(list(filter(is_test_path, reached)), stem(target.path))[:_MOST_INDIRECT_FILES]
    return found + [RelatedFile(path, target.path, 2) for path in remote]


def _alike_first(paths: Sequence[str], name: str) -> list[str]:
    """EnumTest is likely to run EnumTypeAdapter. The rarer a shared word, the more it says."""
    shared = {path: set(words(stem(path))).intersection(words(name)) for path in paths}
    counts = Counter(word for each in shared.values() for word in each)
    return sorted(paths, key=lambda path: -max((1 / counts[word] for word in shared[path]), default=0))


def _related_to(members: Members, target: Target) -> Iterator[RelatedFile]:
    index, name = members.classes.index, stem(target.path)
    users = nearest_first(index.mentioning(name), among_tests(target.path))
    namesakes = [path for each in usual_test_names(name) for path in index.files_named(each)]
    if target.is_test:
        yield RelatedFile(target.path, target.path, 0)
    for path in dict.fromkeys([*namesakes, *filter(is_test_path, users)]):
        if _may_use(members, path, target):
            yield RelatedFile(path, target.path, int(subject_name(stem(path)) != name))
    indirect = (
        path
        for user in users
        if user != target.path and _may_use(members, user, target)
        for path in index.mentioning(stem(user))
        if is_test_path(path) and (is_test_path(user) or stem(path).startswith(stem(user)) or len(users) < 4)
    )
    for path, _ in zip(indirect, range(0 if target.is_test else _MOST_INDIRECT_FILES), strict=False):
        yield RelatedFile(path, target.path, 2)


def _may_use(members: Members, path: str, target: Target) -> bool:
    """Where several classes share a simple name, whether this file means the changed one."""
    index = members.classes.index
    if len(index.files_named(stem(target.path))) < 2:
        return True
    package, file = index.symbols(target.path).package, index.symbols(path)
    return file.package == package or any(
        each.startswith(f"{package}.") for each in (*file.imports, *file.static_imports)
    )


def test_classes(members: Members, path: str) -> list[TestId]:
    """Those that can be run. JUnit 5 finds a nested class through the one around it."""
    return [
        TestId(path, declared.symbol.binary_name)
        for declared in members.classes.in_file(path).values()
        if is_runnable(declared)
        and (declared.symbol.name == declared.symbol.binary_name or "static" in declared.symbol.modifiers)
        and _has_tests(members, declared)
    ]


def nearest_methods(
    members: Members, targets: Sequence[Target], files: Iterable[RelatedFile]
) -> list[TestId]:
    """The changed tests, and those that call a changed method by name."""
    index = members.classes.index
    tests = [
        id_of(test)
        for target in targets
        if target.is_test
        for test in tests_in(members, target.source, target.touched)
        if is_runnable(test.owner)
    ]
    names = {
        scope.name
        for target in targets
        if not target.is_test
        for scope in scopes_in(members, target.source, target.touched)
    }
    for related, _ in zip(files, range(_MOST_FILES_SEARCHED_FOR_CALLS if names else 0), strict=False):
        for routine in index.routines(related.path):
            if any(not names.isdisjoint(statement) for statement in routine.statements):
                owner = members.classes.at(related.path, routine.start)
                methods = (
                    [each for each in owner.symbol.methods if each.name == routine.name] if owner else []
                )
                if (
                    owner
                    and is_runnable(owner)
                    and any(is_test(members.classes, owner, each) for each in methods)
                ):
                    tests.append(TestId(related.path, owner.symbol.binary_name, routine.name))
    return list(dict.fromkeys(tests))[:_MOST_NEAREST_METHODS]


def is_runnable(declared: Declared) -> bool:
    return declared.symbol.kind == "class" and "abstract" not in declared.symbol.modifiers


def _has_tests(members: Members, declared: Declared) -> bool:
    inside = [
        each
        for each in members.classes.in_file(declared.path or "").values()
        if "@Nested" in each.symbol.modifiers
    ]
    return any(
        is_test(members.classes, owner, callee.symbol)
        for owner in (declared, *inside)
        for callee in members.of(owner.type).callees
        if callee.owner.path
    )
