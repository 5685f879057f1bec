"""A report as lines for the terminal."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from rich.cells import cell_len
from rich.text import Text

from testhint.findings import Edit, Finding, Report, Skipped
from testhint.index.tokens import split_lines
from testhint.listing import listing
from testhint_hook import NOTHING_TO_CHECK
from testhint_hook.plain import printable

_COLOURS = {"error": "bold red", "warning": "bold yellow"}
_FRAME = "bold blue"
_WIDEST_SOURCE = 160
_LICENCE_HEADER = re.compile(r"\A/\*.*?\*/(?=\s*package )", re.DOTALL)


def line(*pieces: str | tuple[str, str]) -> Text:
    """Each piece is a text, or a text and its style."""
    return Text.assemble(
        *(
            (printable(each), "") if isinstance(each, str) else (printable(each[0]), each[1])
            for each in pieces
        )
    )


def report_lines(report: Report, blocks_commit: bool | None = None) -> list[Text]:
    """`blocks_commit` is None outside a commit."""
    lines = [each for finding in report.findings for each in (*_finding_lines(finding), Text())]
    notes = (line(("note", "bold"), f": {' '.join(note.split())}") for note in report.notes)
    return [*lines, *notes, *skipped_lines(report.skipped), _summary(report, blocks_commit)]


def skipped_lines(skipped: Sequence[Skipped]) -> Iterator[Text]:
    """A reason is given once, however many files it concerns."""
    paths = defaultdict[str, list[str]](list)
    for each in skipped:
        paths[each.reason].append(each.path)
    for reason, concerned in paths.items():
        names = "" if concerned == ["."] else f"{listing(concerned)}: "
        yield line(("skipped", "bold"), f": {names}{' '.join(reason.split())}")


def _finding_lines(finding: Finding) -> Iterator[Text]:
    colour, margin = _COLOURS[finding.level], " " * len(str(finding.line))
    yield line((f"{finding.level}[{finding.rule}]", colour), (f": {finding.message}", "bold"))
    yield line((f"{margin}--> ", _FRAME), f"{finding.path}:{finding.line}:{finding.column}")
    yield line((f"{margin} |", _FRAME))
    start = max(0, finding.column - _WIDEST_SOURCE // 2) if len(finding.source) > _WIDEST_SOURCE else 0
    source, column = printable(finding.source[start : start + _WIDEST_SOURCE]), finding.column - 1 - start
    offset, end = (cell_len(source[:stop].expandtabs(4)) for stop in (column, column + finding.width))
    yield line((f"{finding.line} | ", _FRAME), source.expandtabs(4))
    yield line(
        (f"{margin} | ", _FRAME),
        " " * offset,
        (f"{'^' * max(1, end - offset)} {finding.label}".rstrip(), colour),
    )
    yield line((f"{margin} |", _FRAME))
    for number, text in enumerate(finding.failure.splitlines()):
        yield line((f"{margin} = " if not number else f"{margin}   ", _FRAME), text)
    if finding.help:
        yield line(("help", "bold cyan"), f": {finding.help}")
    for edit in sorted(finding.edits, key=lambda each: (each.path, each.start_line)):
        if edit.path != finding.path:
            yield line((f"{margin}--> ", _FRAME), f"{edit.path}:{edit.start_line}")
        yield from _edit_lines(edit, margin)
    yield line(
        (f"{margin} = ", _FRAME),
        ("checked", "bold"),
        f": {finding.checked or 'from source alone; nothing was compiled or run'}",
    )
    if finding.edits:
        yield line((f"{margin} = ", _FRAME), ("apply", "bold"), f": testhint apply {finding.id}")


def _edit_lines(edit: Edit, margin: str) -> Iterator[Text]:
    shown = edit.text if edit.replaces else _LICENCE_HEADER.sub("/* ... */", edit.text)
    old, new = (
        [each.rstrip("\r\n").expandtabs(4) for each in split_lines(text)] for text in (edit.replaces, shown)
    )
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        if tag != "equal":
            yield from (line((f"{margin} - {text}", "red")) for text in old[old_start:old_end])
            yield from (line((f"{margin} + {text}", "green")) for text in new[new_start:new_end] if text)


def _summary(report: Report, blocks_commit: bool | None) -> Text:
    if not report.files:
        return line(NOTHING_TO_CHECK)
    levels = Counter(finding.level for finding in report.findings)
    counts = [_counted(levels[level], level) for level in ("error", "warning") if levels[level]] or [
        "No findings"
    ]
    counts += [f"{len(report.skipped)} skipped"] * bool(report.skipped)
    ending = "" if blocks_commit is None else " Commit blocked." if blocks_commit else " Commit not blocked."
    return line(
        (
            f"{', '.join(counts)} in {_counted(len(report.files), 'file')}, {report.seconds:.1f} s.{ending}",
            "bold",
        )
    )


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
