"""Results that outlast a run, so that an interrupted evaluation goes on where it stopped."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

Result = TypeVar("Result")


class Journal(Generic[Result]):
    """A JSON Lines file of keys and results. With no file, nothing is kept."""

    def __init__(self, file: Path | None, kind: type[Result]) -> None:
        self._file = file
        lines = file.read_bytes().splitlines() if file and file.exists() else []
        self._results = {
            line["key"]: msgspec.convert(line["result"], kind) for line in map(msgspec.json.decode, lines)
        }

    def get(self, key: str, work: Callable[[], Result]) -> Result:
        if key not in self._results:
            self._results[key] = work()
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                with self._file.open("ab") as file:
                    file.write(msgspec.json.encode({"key": key, "result": self._results[key]}) + b"\n")
        return self._results[key]
