"""The Java files of one tree. Each is read and parsed only when something asks for it."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar, cast

from msgspec import msgpack

from testhint.diff.tree import Tree
from testhint.index.declarations import read_symbols
from testhint.index.routines import Routine, read_routines
from testhint.index.source import Source, is_deeper
from testhint.index.store import Store
from testhint.index.symbols import FileSymbols
from testhint.problem import Problem

Reading = TypeVar("Reading")
MAX_FILE_BYTES = 4_000_000
MAX_DEPTH = 1000
"""In nodes of the syntax tree. Each link in a chain of `+`, calls or `else if` is one."""
_CLASS_NAME = re.compile(rb"(?<![\w$\x80-\xff])[A-Z\x80-\xff][\w$\x80-\xff]*")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|it|test-java)/")

# The stages recurse over syntax trees, with a few frames for each level.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 12 * MAX_DEPTH))


def is_test_path(path: str) -> bool:
    return "src/test/" in path or ("src/main/" not in path and bool(_TEST_FOLDER.search(path)))


def is_resource(path: str) -> bool:
    """Java there is a template or a test's input."""
    return "src/main/resources/" in path or "src/test/resources/" in path


def stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".java")


def nearest_first(paths: Iterable[str], origin: str) -> list[str]:
    return sorted(paths, key=lambda path: (-len(os.path.commonprefix([path, origin])), path))  # noqa: RUF071


class Index:
    def __init__(self, tree: Tree, store: Store, encoding_of: Callable[[str], str]) -> None:
        self.tree = tree
        self.encoding_of = encoding_of
        self.store = store
        self._contents: dict[str, bytes] = {}
        self._sources: dict[str, Source] = {}
        self._readings: dict[tuple[str, object], object] = {}
        self._mentions: dict[str, list[str]] = {}
        self.paths = [
            path
            for path, entry in tree.entries.items()
            if path.endswith(".java") and entry.is_file and not is_resource(path)
        ]
        self._by_stem = defaultdict[str, list[str]](list)
        for path in self.paths:
            self._by_stem[stem(path)].append(path)

    def files_named(self, name: str) -> list[str]:
        return self._by_stem.get(name, [])

    def prefetch(self, paths: Iterable[str]) -> None:
        """Reads many files with one call to git."""
        self._contents |= self.tree.read_all(set(paths).difference(self._contents))

    def source(self, path: str) -> Source:
        """Raises Problem for a file that cannot be read as Java."""
        if path not in self._sources:
            self.prefetch([path])
            self._sources[path] = decode_source(path, self._contents[path], self.encoding_of(path))
        return self._sources[path]

    def text(self, path: str) -> str:
        """For a plain search: it is not parsed, and need not be valid."""
        self.prefetch([path])
        return self._contents[path].decode(self.encoding_of(path), "replace")

    def imagine(self, source: Source) -> None:
        """Lets a file that is yet to be written be read like the others. No search finds it."""
        self._sources[source.path] = source
        self._readings |= {(source.path, read): read(source) for read in (read_symbols, read_routines)}

    def readable_source(self, path: str) -> Source:
        """For context only: a file that cannot be read counts as empty."""
        try:
            return self.source(path)
        except Problem:
            return Source(path, "")

    def symbols(self, path: str) -> FileSymbols:
        return self._reading(path, read_symbols, FileSymbols)

    def routines(self, path: str) -> tuple[Routine, ...]:
        return self._reading(path, read_routines, tuple[Routine, ...])

    def mentioning(self, class_name: str) -> list[str]:
        """The files, main and test, in which this simple name appears."""
        if class_name not in self._mentions:
            paths_by_blob = self._scanned
            blobs = self.store.blobs_mentioning(class_name)
            self._mentions[class_name] = sorted(
                path for blob in blobs for path in paths_by_blob.get(blob, ())
            )
        return self._mentions[class_name]

    def _reading(self, path: str, read: Callable[[Source], Reading], kind: type[Reading]) -> Reading:
        if (path, read) not in self._readings:
            key = f"{self.tree.entries[path].blob} {self.encoding_of(path)} {read.__name__}"
            if stored := self.store.get(key):
                self._readings[path, read] = msgpack.decode(stored, type=kind)
            else:
                self._readings[path, read] = read(self.readable_source(path))
                self.store.put(key, msgpack.encode(self._readings[path, read]))
        return cast(Reading, self._readings[path, read])

    @cached_property
    def _scanned(self) -> dict[str, list[str]]:
        paths_by_blob = defaultdict[str, list[str]](list)
        for path in self.paths:
            paths_by_blob[self.tree.entries[path].blob].append(path)
        new = [paths_by_blob[blob][0] for blob in paths_by_blob.keys() - self.store.scanned_blobs()]
        self.store.save_mentions(
            {
                self.tree.entries[path].blob: self._class_names(path, content)
                for path, content in self.tree.read_all(new).items()
            }
        )
        return paths_by_blob

    def _class_names(self, path: str, content: bytes) -> set[str]:
        encoding = self.encoding_of(path)
        return {name.decode(encoding, "replace") for name in set(_CLASS_NAME.findall(content))}


def decode_source(path: str, content: bytes, encoding: str) -> Source:
    if len(content) > MAX_FILE_BYTES:
        raise Problem(f"it is larger than {MAX_FILE_BYTES // 10**6} MB", "List it under `exclude`")
    try:
        source = Source(path, content.decode(encoding))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Problem(
            f"line {line} is not valid {encoding}",
            f"Save the file as {encoding}, or set project.build.sourceEncoding in the POM",
        ) from None
    if is_deeper(source.root, MAX_DEPTH):
        raise Problem(f"its code nests more than {MAX_DEPTH} levels deep", "List it under `exclude`")
    return source
