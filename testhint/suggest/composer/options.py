"""What the composer chooses between."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from testhint.index.analogy import Words
from testhint.index.members import Callee
from testhint.index.routines import Tokens
from testhint.index.symbols import UNKNOWN, Type
from testhint.index.tokens import is_string, words
from testhint.suggest.composer.wording import BREAK
from testhint.suggest.slot_format import OPEN_STRING

Kind = Literal["form", "stop", "literal", "variable", "method", "field", "class", "type", "name"]
STOP_KEY = "<stop>"
ENDINGS = (",", ")", BREAK)
_LITERAL_WORDS = {
    **{word: (word,) for word in ("null", "true", "false")},
    **{"0": ("zero",), "1": ("one",), "2": ("two",), "-": ("negative",), OPEN_STRING: ("string",)},
}


class Want(NamedTuple):
    """What the place being filled takes."""

    type: Type = UNKNOWN
    name: Words = ()
    role: Literal["form", "first", "second", "argument", "type", "name"] = "first"
    callee: str = ""
    position: int = 0


@dataclass(eq=False)
class Option:
    kind: Kind
    tokens: Tokens
    type: Type = UNKNOWN
    clues: Sequence[float] = ()
    """Those that only its kind has."""
    aliases: Sequence[Words] = ()
    """The names that the test has given this value to."""
    parameters: Sequence[Want] = ()
    callee: Callee | None = None

    def __post_init__(self) -> None:
        self.key = next(iter(keys(self.tokens)), STOP_KEY)
        self.words = _LITERAL_WORDS.get(self.key, ()) if self.kind == "literal" else property_words(self.key)


@lru_cache(maxsize=1 << 14)
def keys(tokens: Tokens) -> Tokens:
    """An outline as the run of choices that it shows."""
    return tuple(
        STOP_KEY if token in ENDINGS else OPEN_STRING if is_string(token) else token
        for token in tokens
        if token not in (".", "(")
    )


@lru_cache(maxsize=1 << 14)
def property_words(name: str) -> Words:
    own = words(name)
    return own[1:] if len(own) > 1 and own[0] in ("get", "is", "set", "with", "has") else own


@lru_cache(maxsize=1 << 14)
def stems(own: Words) -> Words:
    """The same for "parse" and "parsing"."""
    return tuple(word[:4] for word in own)


def share(own: Words, among: Set[str]) -> float:
    return sum([word in among for word in own]) / len(own) if own else 0
