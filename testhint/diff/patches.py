"""Reads git's diff."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from unidiff.patch import PatchSet

from testhint.diff.git import git
from testhint.diff.tree import Entry
from testhint.index.tokens import lex

# Each option overrides a setting that users have, and that would change the output.
_DIFF = (
    "diff",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--ignore-submodules",
    "--full-index",
    "-M",
    "-l1000",
)
_PATCH = ("--text", "-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic")
_JAVA = ("--", "*.java")
_FILE_START = re.compile(r"^diff --git .*\n", re.MULTILINE)
_BLOBS = re.compile(r"^index ([0-9a-f]+)\.\.([0-9a-f]+)", re.MULTILINE)


@dataclass(frozen=True)
class ChangedFile:
    path: str
    added: frozenset[int] = frozenset()
    """New and altered lines, as git counts them. A change of indentation or line ends is none."""
    cuts: frozenset[int] = frozenset()
    """The lines after which something was removed and nothing added."""
    old_path: str | None = None
    old_blob: str | None = None


class Patch(NamedTuple):
    changed: list[ChangedFile]
    """Those with new or removed lines."""
    deleted: list[ChangedFile]
    """Or moved away."""
    conflicted: list[str]


def java_patch(root: Path, *revisions: str) -> Patch:
    # Paths come from the raw listing: a patch's headers are ambiguous.
    listing, _, text = git(root, *_DIFF, *_PATCH, "--raw", "--no-abbrev", "-z", *revisions, *_JAVA).partition(
        b"\0\0"
    )
    exact = loose = _hunks_by_blobs(text)
    if any(map(_differs_in_spaces, exact.values())):
        loose = _hunks_by_blobs(git(root, *_DIFF, *_PATCH, "--ignore-space-change", *revisions, *_JAVA))
    patch, records = Patch([], [], []), filter(None, os.fsdecode(listing).split("\0"))
    for record in records:
        old_mode, mode, old_blob, blob, status = record[1:].split()
        old_path = next(records)
        path = next(records) if status[0] in "RC" else old_path
        existed = status[0] not in "AU" and Entry(old_mode, old_blob).is_file
        if status[0] in "DR" and existed:
            patch.deleted.append(ChangedFile(old_path, old_path=old_path, old_blob=old_blob))
        if status == "U":
            patch.conflicted.append(path)
        elif status != "D" and Entry(mode, blob).is_file:
            blobs = old_blob if existed else "0" * len(blob), blob
            hunks = loose.get(blobs, [])
            added = frozenset(
                [
                    *(each.start + step for each in hunks for step in range(len(each.added))),
                    *_respaced_literals(exact.get(blobs, [])),
                ]
            )
            cuts = frozenset(each.start for each in hunks if not each.added)
            if added or cuts:
                patch.changed.append(
                    ChangedFile(path, added, cuts, *((old_path, old_blob) if existed else ()))
                )
    return patch


class _Hunk(NamedTuple):
    start: int
    removed: list[str]
    added: list[str]


def _hunks_by_blobs(patch: bytes) -> dict[tuple[str, str], list[_Hunk]]:
    hunks = {}
    for section in _FILE_START.split(patch.decode("latin-1")):
        header, mark, rest = section.partition("\n@@")
        if mark and (blobs := _BLOBS.search(header)):
            (file,) = PatchSet(io.StringIO(f"--- a/old\n+++ b/new{mark}{rest}", newline="\n"))
            hunks[blobs[1], blobs[2]] = [
                _Hunk(
                    hunk.target_start,
                    [line.value for line in hunk if line.is_removed],
                    [line.value for line in hunk if line.is_added],
                )
                for hunk in file
            ]
    return hunks


def _bare(line: str) -> str:
    return "".join(line.split())


def _differs_in_spaces(hunks: Sequence[_Hunk]) -> bool:
    removed = {_bare(line) for hunk in hunks for line in hunk.removed}
    return any(_bare(line) in removed for hunk in hunks for line in hunk.added)


def _respaced_literals(hunks: Sequence[_Hunk]) -> Iterator[int]:
    """Inside a string, spaces do count."""
    for hunk in hunks:
        removed = [line for line in hunk.removed if '"' in line]
        bare, tokens = set(map(_bare, removed)), set(map(lex, removed))
        for number, line in enumerate(hunk.added, hunk.start):
            if _bare(line) in bare and lex(line) not in tokens:
                yield number
