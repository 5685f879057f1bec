"""Java source for the values that a test handed to the probe."""

import re
import unicodedata

from testhint.judge.trials import Observation
from testhint.judge.worker.client import Event

_ESCAPES = {"\b": r"\b", "\t": r"\t", "\n": r"\n", "\f": r"\f", "\r": r"\r", "\\": r"\\"}
_NOT_PLAIN = re.compile(r"""[^ -~]|["'\\]""")
_FORMS = {"Long": "{}L", "Float": "{}f", "Short": "(short) {}", "Byte": "(byte) {}"}
_SPECIAL = {"NaN": "NaN", "Infinity": "POSITIVE_INFINITY", "-Infinity": "NEGATIVE_INFINITY"}


def observation(value: Event, encoding: str) -> Observation:
    elements = value.get("elements")
    described = None if elements is None else tuple(observation(each, encoding) for each in elements)
    parts = tuple((path, observation(each, encoding)) for path, each in value.get("parts", {}).items())
    return Observation(value["type"], _literal(value, encoding), described, parts, value.get("identity", 0))


def _literal(value: Event, encoding: str) -> str | None:
    kind, text = value["type"].removeprefix("java.lang."), value.get("text")
    if kind == "null":
        return "null"
    if "constant" in value:
        return f"{value['type']}.{value['constant']}"
    if text is None:
        return None
    if kind in ("String", "Character"):
        quote = '"' if kind == "String" else "'"
        return quote + _NOT_PLAIN.sub(lambda match: _escaped(match[0], quote, encoding), text) + quote
    return f"{kind}.{_SPECIAL[text]}" if text in _SPECIAL else _FORMS.get(kind, "{}").format(text)


def _escaped(character: str, quote: str, encoding: str) -> str:
    if character == quote:
        return "\\" + quote
    if character in _ESCAPES:
        return _ESCAPES[character]
    if (
        character.isprintable()
        and not unicodedata.combining(character)
        and character.encode(encoding, "ignore")
    ):
        return character
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    return "".join(f"\\u{unit}" for unit in units)
