"""Remembers, from one commit to the next, which test files run which main files."""

from collections.abc import Iterable, Sequence

from msgspec import msgpack

from testhint.flags.related import RelatedFile
from testhint.flags.testrun import TestRun
from testhint.index.index import Index

_Known = dict[str, tuple[str, bool]]
"""For each test file: its blob, and whether it ran any of the main file."""


class CoverageMemory:
    def __init__(self, index: Index, paths: Iterable[str]) -> None:
        self._index = index
        self._known = {path: self._recall(path) for path in paths}

    def ordered(self, related: Sequence[RelatedFile]) -> list[RelatedFile]:
        """After the nearest come those known to run the changed file, and last those known not to."""
        paths = {each.path for each in related}
        recalled = [
            RelatedFile(test, path, 2)
            for path, known in self._known.items()
            for test, (_, runs) in known.items()
            if runs and test not in paths and test in self._index.tree.entries
        ]
        rank = {True: 0, None: 1, False: 2}
        return sorted(
            [*related, *{each.path: each for each in recalled}.values()],
            key=lambda each: (each.distance > 0, each.distance and rank[self._runs(each)]),
        )

    def may_run(self, related: RelatedFile) -> bool:
        return self._runs(related) is not False

    def learn(self, run: TestRun, measured: Iterable[str]) -> None:
        """Of a file that was not measured, a run shows nothing."""
        for path in measured:
            known = self._known[path]
            running = {
                test.path
                for test, result in run.results.items()
                if any(where == path for where, _ in result.coverage.lines)
            }
            learned = {
                test: (self._index.tree.entries[test].blob, test in running)
                for test in run.files_run_whole | running
            }
            if learned.items() - known.items():
                self._index.store.put(self._key(path), msgpack.encode(known | learned))

    def _runs(self, related: RelatedFile) -> bool | None:
        """None if it is not known of this version of the test file."""
        blob, runs = self._known.get(related.about, {}).get(related.path, ("", False))
        return runs if runs or blob == self._index.tree.entries[related.path].blob else None

    def _recall(self, path: str) -> _Known:
        stored = self._index.store.get(self._key(path))
        return msgpack.decode(stored, type=_Known) if stored else {}

    def _key(self, path: str) -> str:
        return f"coverage {self._index.tree.root}/{path}".encode(errors="backslashreplace").decode()
