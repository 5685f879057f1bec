"""The optional `.testhint.toml` at the repository's root."""

import difflib
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

from testhint import SETTINGS_FILE
from testhint.findings import Rule
from testhint.problem import UsageProblem
from testhint.runtime.sessions import Device

Seconds = Annotated[float, Meta(gt=0, le=1e6)]


class Settings(Struct, frozen=True, rename="kebab"):
    budget: Seconds = 300
    hook_budget: Seconds = 10
    build: bool = True
    fail_on: Literal["error", "warning", "never"] = "error"
    sensitivity: Literal["low", "high"] = "low"
    device: Device = "auto"
    model: str | None = None
    exclude: tuple[str, ...] = ()
    disable: tuple[Rule, ...] = ()
    maven_arguments: tuple[str, ...] = ()
    setup_seconds: Seconds = 600

    def excludes(self, path: str) -> bool:
        patterns = (each.replace("\\", "/").removeprefix("./").strip("/") for each in self.exclude)
        return any(fnmatchcase(path, each) or fnmatchcase(path, f"{each}/*") for each in patterns)


def read_settings(root: Path) -> Settings:
    file = root / SETTINGS_FILE
    if not file.exists():
        return Settings()
    try:
        values = tomllib.loads(file.read_text("utf-8-sig"))
        _refuse_slips(values)
        return msgspec.convert(values, Settings)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise UsageProblem(
            f"{SETTINGS_FILE} cannot be used: {error}", "Mend it as docs/reference.md describes"
        ) from None


def _refuse_slips(values: dict[str, Any]) -> None:
    kinds = {field.encode_name: field.type for field in msgspec.structs.fields(Settings)}
    for key, value in values.items():
        if key not in kinds:
            raise UsageProblem(
                f"{SETTINGS_FILE} has the unknown key `{key}`",
                f"The nearest valid key is `{_nearest(key, kinds)}`",
            )
        kind = get_args(kinds[key])[0] if get_origin(kinds[key]) is tuple else kinds[key]
        words = get_args(kind) if get_origin(kind) is Literal else ()
        for word in value if isinstance(value, list) else [value]:
            if words and word not in words:
                raise UsageProblem(
                    f"{SETTINGS_FILE} has the unknown value `{word}` for `{key}`",
                    f"The nearest valid value is `{_nearest(str(word), words)}`",
                )


def _nearest(word: str, valid: Iterable[str]) -> str:
    return difflib.get_close_matches(word.lower(), valid, n=1, cutoff=0)[0]
