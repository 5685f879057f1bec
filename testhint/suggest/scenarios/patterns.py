"""Short strings that a regular expression in the code matches."""

import re
import warnings
from random import Random

from rstr.xeger import Xeger

_SIGNS_OF_A_PATTERN = re.compile(r"\\\\[dwsp]|\[\^?[^\]]*\w-\w|\.[*+]")
_PIECE = re.compile(r"\\p\{\w+\}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?<\w+>|.")
_READABLE = {
    ".": "[a-c]",
    r"\S": "[a-c]",
    r"\D": "[a-c]",
    r"\w": "[a-c1]",
    r"\W": "-",
    r"\s": " ",
    r"\p{Digit}": r"\d",
    r"\p{Upper}": "[A-C]",
}
_TRIES = 12
_MOST_SAMPLES = 3
_LONGEST = 50


def samples_of(written: str, chance: Random) -> list[str]:
    """Both are as Java writes them between quotes. Nothing for a string that is no pattern."""
    if not _SIGNS_OF_A_PATTERN.search(written):
        return []
    pattern = "".join(map(_readable, _PIECE.findall(re.sub(r'\\([\\"])', r"\1", written))))
    maker = Xeger(chance, star_plus_limit=2)
    try:
        with warnings.catch_warnings(action="ignore"):
            samples = [maker.xeger(pattern) for _ in range(_TRIES)]
    except (re.error, KeyError, IndexError):  # Java's syntax is not quite Python's.
        return []
    usable = (
        each
        for each in dict.fromkeys(samples)
        if each.isascii() and each.isprintable() and len(each) <= _LONGEST
    )
    plainest = sorted(usable, key=lambda each: -sum(map(str.isalnum, each)) / (len(each) + 1))
    return [re.sub(r'[\\"]', r"\\\g<0>", each) for each in plainest[:_MOST_SAMPLES]]


def _readable(piece: str) -> str:
    """Letters stand for "anything", which would otherwise come out as line noise."""
    if piece in _READABLE:
        return _READABLE[piece]
    return "[a-c]" if piece.startswith(("[^", r"\p")) else "(" if piece.startswith("(?<") else piece
