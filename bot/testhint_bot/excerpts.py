"""A finding's edits as code to read, for where no button applies them."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from textwrap import dedent
from typing import NamedTuple

from testhint.findings import Edit, Finding
from testhint_bot.text import lines_of, one_line, visible

MAX_EDITS_SHOWN = 4
"""With the limits on each text, this keeps a comment under GitHub's 65,536 characters."""


class Excerpt(NamedTuple):
    lead: str
    code: str | None = None


def excerpts(finding: Finding, quoted: Callable[[str], str] = str) -> Iterator[Excerpt]:
    """`quoted` marks up a path."""
    in_order = sorted(finding.edits, key=lambda edit: (edit.path, edit.start_line))
    for edit in in_order[:MAX_EDITS_SHOWN]:
        lead, code = _excerpt(edit, quoted(one_line(edit.path)))
        # A test for another file is read on its own, away from the class that indents it.
        yield Excerpt(lead, dedent(code).strip("\n") if code and edit.path != finding.path else code)
    if len(in_order) > MAX_EDITS_SHOWN:
        yield Excerpt(f"These are {MAX_EDITS_SHOWN} of {len(in_order)} edits. The report holds them all.")


def plain_description(finding: Finding) -> str:
    """For annotations and code scanning, which show only text. The code comes last, as they cut it short."""
    checked = "Not confirmed by the build." if finding.evidence == "unchecked" else finding.checked
    parts = [visible(part, 1000) for part in (finding.message, finding.failure, finding.help, checked)]
    parts += [visible(part or "", 3000) for excerpt in excerpts(finding) for part in excerpt]
    return "\n".join(filter(None, parts))


def _excerpt(edit: Edit, path: str) -> Excerpt:
    """Leaves out the lines that the edit only repeats."""
    old, new = lines_of(edit.replaces), lines_of(edit.text)
    before = _shared_start(old, new)
    after = _shared_start(old[before:][::-1], new[before:][::-1])
    first, last = edit.start_line + before, edit.end_line - after
    added = "\n".join(new[before : len(new) - after])
    lines = f"line {first}" if first == last else f"lines {first} to {last}"
    if not old:
        return Excerpt(f"Create {path}:", added)
    if first > last:
        return Excerpt(f"In {path}, add after line {last}:" if last else f"In {path}, add at the top:", added)
    if before + after < len(new):
        return Excerpt(f"In {path}, replace {lines} with:", added)
    return Excerpt(f"In {path}, remove {lines}.")


def _shared_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))
