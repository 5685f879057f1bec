"""Which files were made from which version of each source."""

import posixpath
import re
import zlib
from collections.abc import Iterable

from msgspec import Struct

from testhint.judge.trials import Diagnostic

ANY_NAME = -1
_BITS = 2048
_WORD = re.compile(rb"(?<!\w)[A-Z]\w*")


def names_in(text: str, classes: Iterable[bytes]) -> int:
    content = b" ".join([text.encode(errors="replace"), *classes])
    return sum({_bit(word) for word in {b"", *_WORD.findall(content)}})  # Never 0, which no mark would match.


def mark_of(class_name: str) -> int:
    """What `names` has if it holds this internal name. Only a package shows where one starts in a class."""
    simple_name = re.split(r"[/$]", class_name)[-1].encode(errors="surrogateescape")
    return _bit(simple_name) if "/" in class_name and _WORD.fullmatch(simple_name) else ANY_NAME


def _bit(word: bytes) -> int:
    return 1 << zlib.crc32(word) % _BITS


class Unit(Struct, frozen=True):
    """One source file, as last compiled."""

    blob: str
    files: dict[str, str]
    """Blob ids by path, of its classes and of what processors made from it."""
    errors: tuple[Diagnostic, ...] = ()
    is_victim: bool = False
    """Whether its errors come from another file that does not compile."""
    names: int = ANY_NAME
    """A Bloom filter of the capitalised words in the source and its classes, so that most need no reading."""


class Change(Struct, frozen=True):
    """A difference in a class that may matter to other sources."""

    class_name: str
    members: frozenset[str] | None
    """None if it may matter to any source that uses the class."""


class Compiled(Struct):
    """The state of one source set."""

    units: dict[str, Unit] = {}
    shared: dict[str, str] = {}
    """What processors made from no single source."""
    pending: tuple[Change, ...] = ()
    """Changes upstream that it has not been compiled against."""

    def files(self) -> dict[str, str]:
        return self.shared | {path: blob for unit in self.units.values() for path, blob in unit.files.items()}


def stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def origin_of(generated: str, sources: Iterable[str]) -> str | None:
    """Processors name what they make after its source, as in CartMapperImpl and AutoValue_Cart."""
    name, package = stem(generated), posixpath.basename(posixpath.dirname(generated))
    named = [source for source in sources if stem(source) in name]
    return max(named, key=lambda source: (len(stem(source)), f"/{package}/" in source), default=None)
