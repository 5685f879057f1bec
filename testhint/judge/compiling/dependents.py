"""Finds the sources that must be compiled again because a class that they use has changed."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from testhint.judge.compiling.classfile import ClassFile, read_class
from testhint.judge.compiling.units import Change, Unit, mark_of

Read = Callable[[str], bytes]


def changes_between(old: Mapping[str, str], new: Mapping[str, str], content: Read) -> tuple[Change, ...]:
    """`old` and `new` are blob ids by path."""
    changes = []
    for path in sorted(old.keys() | new.keys()):
        is_local = re.search(r"\$\d", posixpath.basename(path))
        if path.endswith(".class") and not is_local and old.get(path) != new.get(path):
            before, after = (
                read_class(content(files[path])) if path in files else None for files in (old, new)
            )
            changes += _difference(before, after)
    return tuple(changes)


def _difference(before: ClassFile | None, after: ClassFile | None) -> list[Change]:
    if before and after and before.shape == after.shape:
        names = frozenset(name for name, _signature in before.members ^ after.members) - {"<clinit>"}
        return [Change(after.name, None if "<init>" in names else names)] if names else []
    return [Change(either.name, None)] if (either := before or after) else []


def dependents(
    units: Mapping[str, Unit], changes: Iterable[Change], read: Read, text_of: Callable[[str], str]
) -> tuple[set[str], tuple[Change, ...]]:
    """The sources to compile, and the changes that their subclasses inherit.

    Classes tell what a source uses without naming it. Its text tells of inlined constants and of
    names that a new class would hide.
    """
    if not (waiting := list(changes)):
        return set(), ()
    read, text_of = cache(read), cache(text_of)
    found, seen = set(), set(waiting)
    inherited: list[Change] = []
    while waiting:
        change = waiting.pop()
        name = change.class_name.encode(errors="surrogateescape")
        simple_name = re.split(r"[/$]", change.class_name)[-1]
        mark = mark_of(change.class_name)
        for source, unit in units.items():
            if not unit.names & mark:
                continue
            linked = [content for content in map(read, unit.files) if name in content]
            if not linked and not _mentions(text_of(source), [simple_name]):
                continue
            heirs = [
                each for each in map(read_class, linked) if each and change.class_name in each.supertypes
            ]
            if heirs or _is_affected(change, unit, text_of(source), linked):
                found.add(source)
            new = {Change(heir.name, change.members) for heir in heirs} - seen
            seen |= new
            waiting += new
            inherited += new
    return found, tuple(inherited)


def _is_affected(change: Change, unit: Unit, text: str, linked: list[bytes]) -> bool:
    is_processed = any(not path.endswith(".class") for path in unit.files)
    if change.members is None or is_processed or _mentions(text, change.members):
        return True
    return any(
        name.encode(errors="surrogateescape") in content for name in change.members for content in linked
    )


def _mentions(text: str, names: Iterable[str]) -> bool:
    return any(name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)
