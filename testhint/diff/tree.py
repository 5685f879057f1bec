"""One version of a repository's files: staged, committed or on disk."""

import hashlib
import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from testhint.diff.git import git, git_records
from testhint.problem import Problem

SYMLINK = "120000"
SUBMODULE = "160000"


class Entry(NamedTuple):
    mode: str
    blob: str
    """Names the content: equal ids mean equal bytes."""

    @property
    def is_file(self) -> bool:
        return self.mode not in (SYMLINK, SUBMODULE)


@dataclass(frozen=True)
class Tree:
    root: Path
    entries: Mapping[str, Entry]
    """By path from the root, with forward slashes."""
    unstored: Mapping[str, bytes] = field(default_factory=dict)
    """By blob id, the content that git does not hold."""
    is_submodule: bool = False

    def read(self, path: str) -> bytes:
        return self.read_all([path])[path]

    def read_all(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The content of files, and the targets of links, in one call to git."""
        blobs = {path: self.entries[path].blob for path in paths}
        stored = _read_blobs(self, set(blobs.values()).difference(self.unstored))
        return {path: stored[blob] if blob in stored else self.unstored[blob] for path, blob in blobs.items()}


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def staged_tree(root: Path) -> Tree:
    entries = {}
    for record in git_records(root, "ls-files", "--stage", "-z"):
        details, path = record.split("\t", 1)
        mode, blob, _stage = details.split()
        entries[path] = Entry(mode, blob)
    return Tree(root, entries)


def committed_tree(root: Path, commit: str, *, is_submodule: bool = False) -> Tree:
    entries = {}
    for record in git_records(root, "ls-tree", "-r", "-z", commit, is_submodule=is_submodule):
        details, path = record.split("\t", 1)
        mode, _kind, blob = details.split()
        entries[path] = Entry(mode, blob)
    return Tree(root, entries, is_submodule=is_submodule)


def working_tree(root: Path) -> tuple[Tree, dict[str, str]]:
    """What is on disk and not ignored, and why each file that is left out could not be read."""
    entries = dict(staged_tree(root).entries)
    unstored, unreadable = {}, {}
    for path in git_records(root, "ls-files", "--modified", "--others", "--exclude-standard", "-z"):
        file = root / path
        if file.is_dir() and not file.is_symlink():
            continue
        entries.pop(path, None)
        try:
            mode, content = _read_from_disk(file)
        except FileNotFoundError:
            continue
        except OSError as error:
            unreadable[path] = f"it cannot be read ({error.strerror}). Check its permissions."
            continue
        entries[path] = Entry(mode, blob_id(content))
        unstored[entries[path].blob] = content
    return Tree(root, entries, unstored), unreadable


def _read_from_disk(file: Path) -> tuple[str, bytes]:
    if file.is_symlink():
        return SYMLINK, os.fsencode(file.readlink())
    return "100755" if file.stat().st_mode & 0o100 else "100644", file.read_bytes()


def _read_blobs(tree: Tree, blobs: set[str]) -> dict[str, bytes]:
    if not blobs:
        return {}
    names = "\n".join(blobs).encode() + b"\n"
    output = io.BytesIO(
        git(tree.root, "cat-file", "--batch", "--buffer", stdin=names, is_submodule=tree.is_submodule)
    )
    contents = {}
    while header := output.readline().decode().split():
        if header[1] == "missing":
            raise Problem(f"git has lost the object {header[0]}", "Run `git fsck`")
        contents[header[0]] = output.read(int(header[2]))
        output.read(1)
    return contents
