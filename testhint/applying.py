"""Remembers the last check's findings, and applies their edits to the working tree."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import Struct

from testhint.cache import cache_folder
from testhint.file_editor import Checked, FileEditor
from testhint.findings import Finding, Report
from testhint.problem import Problem, UsageProblem

if TYPE_CHECKING:
    from testhint.index.index import Index

TEST_SUGGESTIONS = ("incomplete-test", "untested-change")


class LastCheck(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    files: dict[str, Checked] = {}


class Applied(NamedTuple):
    done: list[Finding]
    refused: list[tuple[Finding, str]]


def remember_check(index: "Index", report: Report) -> None:
    files = {
        path: Checked(index.source(path).text if path in index.tree.entries else "", index.encoding_of(path))
        for path in {edit.path for finding in report.findings for edit in finding.edits}
    }
    # The standard encoder can write a file name that is not UTF-8.
    content = json.dumps(msgspec.to_builtins(LastCheck(report.findings, files))).encode()
    _write({_memory(index.tree.root): content})


def apply(root: Path, ids: Sequence[str]) -> Applied:
    """With no id, only the test suggestions. A finding is applied whole or not at all."""
    try:
        last = msgspec.convert(json.loads(_memory(root).read_bytes()), LastCheck)
    except (FileNotFoundError, ValueError, msgspec.ValidationError):
        raise UsageProblem(
            "there is no earlier check of this repository", "Run `testhint check` first"
        ) from None
    chosen = [_named(last, each) for each in dict.fromkeys(ids)]
    files: dict[str, FileEditor] = {}
    applied = Applied([], [])
    for finding in chosen or [each for each in last.findings if each.rule in TEST_SUGGESTIONS and each.edits]:
        try:
            for edit in finding.edits:
                if edit.path not in files:
                    files[edit.path] = FileEditor(root / edit.path, last.files[edit.path])
            planned = [(files[edit.path], files[edit.path].plan(edit)) for edit in finding.edits]
        except Problem as problem:
            applied.refused.append((finding, str(problem)))
            continue
        for editor, changes in planned:
            editor.accept(changes)
        applied.done.append(finding)
    try:
        _write({editor.file: editor.content() for editor in files.values() if editor.is_changed})
    except OSError as error:
        raise Problem(f"the edits cannot be written ({error})", "Mend that, and apply them again") from None
    return applied


def _named(last: LastCheck, prefix: str) -> Finding:
    found = [each for each in last.findings if each.id.startswith(prefix)]
    if len(found) != 1:
        raise UsageProblem(
            f"{len(found) or 'no'} findings of the last check have the id {prefix}",
            "Copy the id from `testhint check`",
        )
    if not found[0].edits:
        raise UsageProblem(f"finding {prefix} has no edit", "Mend it by hand")
    return found[0]


def _memory(root: Path) -> Path:
    return cache_folder("last-checks") / hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:32]


def _write(contents: Mapping[Path, bytes]) -> None:
    """No file is replaced until all have been written beside their places."""
    partials = {
        file: file.with_name(f".testhint-{os.getpid()}-{number}") for number, file in enumerate(contents)
    }
    try:
        for file, partial in partials.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("xb") as new:
                new.write(contents[file])
            if file.exists():
                shutil.copymode(file, partial)
        for file, partial in partials.items():
            partial.replace(file)
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()
