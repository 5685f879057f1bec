"""Carries edits from a file as it was checked over to the file on disk, and keeps every other byte."""

from difflib import SequenceMatcher
from itertools import count
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from testhint.findings import Edit
from testhint.index.tokens import split_line_end, split_lines
from testhint.problem import Problem

_CHECK_AGAIN = "Stage the file and run `testhint check` again"
_BY_HAND = "Make the edit by hand"


class Checked(Struct, frozen=True):
    """A file as a check saw it. The disk may have other line ends, and edits that were not staged."""

    text: str
    encoding: str


class Change(NamedTuple):
    """Counted from 0 in the lines on disk; an insertion starts where it ends."""

    start: int
    end: int
    lines: tuple[str, ...]


class FileEditor:
    def __init__(self, file: Path, checked: Checked) -> None:
        self.file = file
        self._encoding = checked.encoding
        try:
            if file.is_symlink() or (checked.text and not file.exists()):
                raise Problem(f"{file.name} has been moved or deleted since the check", _CHECK_AGAIN)
            content = file.read_bytes() if file.exists() else b""
            self._lines = split_lines(content.decode(checked.encoding))
        except (OSError, UnicodeDecodeError) as error:
            raise Problem(f"{file.name} cannot be read ({error})", _CHECK_AGAIN) from None
        if self._encoded("".join(self._lines)) != content:
            raise Problem(f"writing {file.name} as {self._encoding} would change other bytes", _BY_HAND)

        matcher = SequenceMatcher(None, _bare(split_lines(checked.text)), _bare(self._lines), autojunk=False)
        self._places = {
            old + step: new + step for old, new, size in matcher.get_matching_blocks() for step in range(size)
        }
        self._changes: set[Change] = set()
        self._usual_end = split_line_end(self._lines[0])[1] if self._lines else ""

    @property
    def is_changed(self) -> bool:
        return bool(self._changes)

    def plan(self, edit: Edit) -> list[Change]:
        """Raises Problem where the edit no longer fits."""
        old, new = _bare(split_lines(edit.replaces)), _bare(split_lines(edit.text))
        first = self._places.get(edit.start_line - 1, -1) if old else 0
        if any(self._places.get(edit.start_line - 1 + step) != first + step for step in range(len(old))) or (
            self._lines and not old
        ):
            raise Problem(
                f"line {edit.start_line} of {self.file.name} has changed since the check", _CHECK_AGAIN
            )
        changes = [
            Change(first + start, first + end, tuple(new[new_start:new_end]))
            for tag, start, end, new_start, new_end in SequenceMatcher(
                None, old, new, autojunk=False
            ).get_opcodes()
            if tag != "equal"
        ]
        changes = [each for change in changes for each in self._without_present_imports(change)]
        self._encoded(edit.text)
        if any(map(self._is_made, changes)):
            raise Problem(f"{self.file.name} has this edit already", "There is nothing to do")
        if any(self._clash(ours, other) for ours in changes for other in self._changes - {ours}):
            raise Problem(
                f"another edit changes line {edit.start_line} of {self.file.name} too", _CHECK_AGAIN
            )
        self._usual_end = self._usual_end or split_line_end([*split_lines(edit.text), ""][0])[1]
        return changes

    def accept(self, changes: list[Change]) -> None:
        self._changes.update(changes)

    def content(self) -> bytes:
        """New lines end as the line beside them does. A file with no final line end gets none."""
        old = [split_line_end(line) for line in self._lines]
        lines = list(old)
        for change in sorted(self._changes, reverse=True):
            end = old[max(0, change.end - 1)][1] if old else ""
            lines[change.start : change.end] = [(line, end) for line in change.lines]
        ends = [end or self._usual_end or "\n" for _, end in lines]
        if lines and old and not old[-1][1]:
            ends[-1] = ""
        return self._encoded("".join(text + end for (text, _), end in zip(lines, ends, strict=True)))

    def _encoded(self, text: str) -> bytes:
        try:
            return text.encode(self._encoding)
        except UnicodeEncodeError:
            raise Problem(f"the edit cannot be written in {self._encoding}", _BY_HAND) from None

    def _clash(self, ours: Change, other: Change) -> bool:
        """Insertions at one place follow each other, unless each is a whole new file."""
        return not self._lines or (ours.start < other.end and other.start < ours.end)

    def _is_made(self, change: Change) -> bool:
        """An insertion leaves the line above it as it was, so only what came since the check can tell."""
        known, size = set(self._places.values()), len(change.lines)
        last = next(at for at in count(change.start) if at in known or at >= len(self._lines))
        return change.start == change.end and any(
            tuple(_bare(self._lines[at : at + size])) == change.lines
            and not known.issuperset(range(at, at + size))
            for at in range(max(0, change.start - size), last + 1)
        )

    def _without_present_imports(self, change: Change) -> list[Change]:
        """Several findings may need the same import."""
        present = {*_bare(self._lines), *(line for each in self._changes for line in each.lines)}
        if change.start != change.end or not any(line.startswith("import ") for line in change.lines):
            return [change]
        lines = tuple(line for line in change.lines if not (line.startswith("import ") and line in present))
        return [change._replace(lines=lines)] * any(lines)


def _bare(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]
