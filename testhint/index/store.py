"""Keeps what was read from each blob, so that a commit costs only its own files."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

FORMAT = 2
"""Part of the file's name. Raise it when files are read or stored differently."""

_MOST_BYTES = 256_000_000
_SCHEMA = """
pragma journal_mode = wal;
pragma synchronous = normal;
create table if not exists readings (key text primary key, data blob);
create table if not exists scanned (id integer primary key, blob text unique);
create table if not exists mentions (name text, file integer, primary key (name, file)) without rowid;
"""


def open_store(folder: Path) -> "Store":
    """One that is damaged or has grown too large starts again."""
    file = folder / f"index-{FORMAT}.sqlite"
    with suppress(sqlite3.DatabaseError):
        if not file.exists() or file.stat().st_size < _MOST_BYTES:
            return Store(file)
    for part in folder.glob(f"{file.name}*"):
        part.unlink(missing_ok=True)
    return Store(file)


class Store:
    def __init__(self, file: Path | str = ":memory:") -> None:
        self._database = sqlite3.connect(file, timeout=30)
        self._database.executescript(_SCHEMA)

    def get(self, key: str) -> bytes | None:
        row = self._database.execute("select data from readings where key = ?", (key,)).fetchone()
        return row[0] if row else None

    def put(self, key: str, data: bytes) -> None:
        with self._database:
            self._database.execute("replace into readings values (?, ?)", (key, data))

    def scanned_blobs(self) -> set[str]:
        return {blob for (blob,) in self._database.execute("select blob from scanned")}

    def save_mentions(self, names_by_blob: Mapping[str, Iterable[str]]) -> None:
        with self._database:
            for blob, names in names_by_blob.items():
                added = self._database.execute("insert or ignore into scanned (blob) values (?)", (blob,))
                rows = [(name, added.lastrowid) for name in names] if added.rowcount else []
                self._database.executemany("insert into mentions values (?, ?)", rows)

    def blobs_mentioning(self, name: str) -> list[str]:
        query = "select blob from mentions join scanned on file = id where name = ?"
        return [blob for (blob,) in self._database.execute(query, (name,))]
