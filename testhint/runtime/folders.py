"""A model is a folder: ONNX files, a tokenizer, a config and a card."""

from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from testhint.problem import UsageProblem

BUNDLED = Path(__file__).parent.parent / "models"
FLAGS_MODEL = BUNDLED / "lstm-am"
SUGGEST_MODEL = BUNDLED / "t5"
CONFIG = "testhint.json"
VOCABULARY = "vocabulary.json"
Precision = Literal["float", "half", "int8"]
Content = TypeVar("Content")


class Thresholds(Struct, frozen=True):
    """The least score of the second stage at which a token is flagged."""

    low: float
    high: float
    low_without_build: float


class FlagsConfig(Struct, frozen=True):
    thresholds: Thresholds
    version: Literal[1] = 1


class SuggestConfig(Struct, frozen=True):
    input_format: Literal["slots", "teco", "code"]
    """The bundled T5's; TeCo's; or source text, for a decoder-only model."""
    start_id: int
    end_ids: tuple[int, ...]
    banned_ids: tuple[int, ...] = ()
    repetition_penalty: float = 1.0
    version: Literal[1] = 1


def graph_file(folder: Path, part: Literal["encoder", "decoder"], precision: Precision) -> Path:
    return folder / f"{part}-{precision}.onnx"


def read_part(folder: Path, name: str, kind: type[Content]) -> Content:
    try:
        return msgspec.json.decode((folder / name).read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError) as error:
        raise UsageProblem(f"{folder / name} cannot be used: {error}", "Export the model again") from None


def write_part(folder: Path, name: str, content: object) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n")
