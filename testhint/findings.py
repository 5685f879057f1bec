"""What a check found. This is also the JSON report, field for field."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Rule = Literal[
    "breaking-token",
    "failing-test",
    "compile-error",
    "suspicious-token",
    "incomplete-test",
    "untested-change",
]
Level = Literal["error", "warning"]
Evidence = Literal["unchecked", "compiles", "passes", "fails"]
Verdict = Literal["erroneous", "suspicious", "clean", "skipped"]
Position = Annotated[int, Meta(ge=1)]


class Edit(Struct, frozen=True):
    """Replaces whole lines, both ends included. An insertion repeats the line beside it."""

    path: str
    start_line: Position
    end_line: Position
    text: str
    replaces: str = ""
    """Those lines as they were checked."""


class Finding(Struct, frozen=True):
    id: str
    """Stays the same when lines move, and differs between the findings of a report."""
    rule: Rule
    level: Level
    path: str
    line: Position
    column: Position
    message: str
    evidence: Evidence
    edits: tuple[Edit, ...] = ()
    width: int = 1
    """How many characters, from the column on, the finding points at."""
    source: str = ""
    """The text of the line."""
    label: str = ""
    """A few words on those characters."""
    help: str = ""
    """What the edits do."""
    failure: str = ""
    """What the test or the compiler said."""
    checked: str = ""
    """What was run, in a line."""
    standalone_edit: Edit | None = None
    """Where the edits are several, one confirmed edit that does the same with no new import."""


class FileVerdict(Struct, frozen=True):
    path: str
    verdict: Verdict


class Skipped(Struct, frozen=True):
    """Some or all of a file was not checked. The path "." stands for the whole repository."""

    path: str
    reason: str


class Report(Struct, frozen=True):
    version: Literal[1] = 1
    findings: tuple[Finding, ...] = ()
    """The most valuable first."""
    files: tuple[FileVerdict, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    """One-line remarks that are neither findings nor skips."""
    commit: str | None = None
    """The commit that was checked, unless the code was staged or on disk."""
    shard: tuple[Position, Position] = (1, 1)
    provider: str | None = None
    """The onnxruntime provider that ran the models, if any ran."""
    seconds: float = 0.0
