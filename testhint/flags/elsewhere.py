"""What the project's other files write. A few near ones are read, as plain text, and only if asked for."""

from functools import cached_property
from heapq import nlargest
from posixpath import dirname

from testhint.index.analogy import likeness
from testhint.index.index import Index, stem
from testhint.index.tokens import words

_MOST_FILES = 16
_MOST_CHARACTERS_OF_FILE = 50_000


class Elsewhere:
    def __init__(self, index: Index, path: str) -> None:
        self._index, self._path = index, path

    def count(self, phrase: str) -> int:
        """The phrase has no white space."""
        return self._text.count(phrase)

    @cached_property
    def _text(self) -> str:
        """Of files in this package and those beside it. Classes with like names tend to be written alike."""
        index, folder, name = self._index, dirname(self._path), words(stem(self._path))
        parent = dirname(folder)
        nearest = nlargest(
            _MOST_FILES,
            (path for path in index.paths if path.startswith(parent) and path != self._path),
            key=lambda path: (likeness(words(stem(path)), name) + (dirname(path) == folder) / 2, path),
        )
        index.prefetch(nearest)
        texts = (index.text(path)[:_MOST_CHARACTERS_OF_FILE] for path in nearest)
        return "".join("".join(texts).split())
