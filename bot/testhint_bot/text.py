"""Makes text from a report fit to show, wherever it is shown."""

import unicodedata

# Controls, invisible formatting (which can reorder code), surrogates and Unicode's own line breaks.
_HIDDEN_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def visible(text: str, limit: int) -> str:
    """The first `limit` characters, with LF line ends and with hidden characters spelled out."""
    text = text.replace("\r\n", "\n")
    shown = "".join(map(_spell, text[:limit]))
    return shown if len(text) <= limit and len(shown) <= limit else shown[:limit] + "…"


def _spell(character: str) -> str:
    if character in "\n\t" or unicodedata.category(character) not in _HIDDEN_CATEGORIES:
        return character
    return character.encode("unicode_escape").decode()


def one_line(text: str, limit: int = 1000) -> str:
    return visible(text, limit).replace("\n", " ").replace("\t", " ")


def lines_of(text: str) -> list[str]:
    """Splits as git does: `str.splitlines` would also break at a form feed."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
