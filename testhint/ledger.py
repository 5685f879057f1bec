"""Collects what the stages find and skip, and sums it up as a report."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, get_args

from msgspec.structs import replace

from testhint.findings import Evidence, FileVerdict, Finding, Level, Rule, Skipped, Verdict
from testhint.index.source import Source
from testhint.index.tokens import lex
from testhint.listing import listing

_BY_VALUE: tuple[Rule, ...] = (
    "breaking-token",
    "compile-error",
    "failing-test",
    "incomplete-test",
    "suspicious-token",
    "untested-change",
)
_ERRONEOUS = ("breaking-token", "compile-error", "failing-test")
_ID_LENGTH = 6


def finding_at(
    source: Source,
    span: tuple[int, int],
    rule: Rule,
    message: str,
    evidence: Evidence,
    about: str = "",
    **details: Any,
) -> Finding:
    """`about` names the subject where the line alone does not: it keeps the id steady as lines move."""
    line, column = source.line_of(span[0]), source.column_of(span[0])
    text = source.lines[line - 1].rstrip("\r\n")
    width = max(1, min(span[1] - span[0], len(text) - column + 1))
    key = "\0".join((rule, source.path, about, *lex(text)))
    level: Level = "error" if rule == "breaking-token" else "warning"
    return Finding(
        key, rule, level, source.path, line, column, message, evidence, width=width, source=text, **details
    )


class Ledger:
    def __init__(self, disabled: Iterable[Rule] = ()) -> None:
        self.enabled = set(get_args(Rule)).difference(disabled)
        self._findings: list[Finding] = []
        self.notes: list[str] = []
        self._skipped: dict[Skipped, None] = {}
        self._subjects = defaultdict[str, dict[str, None]](dict)

    def add(self, finding: Finding) -> None:
        if finding.rule in self.enabled:
            self._findings.append(finding)

    def withdraw(self, finding: Finding) -> None:
        self._findings = [each for each in self._findings if each is not finding]

    def skip(self, path: str, reason: str, subject: str = "") -> None:
        """A `subject` is what the reason is said of. All those of one reason make one sentence."""
        self._skipped[Skipped(path, reason)] = None
        if subject:
            self._subjects[reason][subject] = None

    def note(self, remark: str) -> None:
        self.notes.append(remark)

    @property
    def has_error(self) -> bool:
        return any(each.level == "error" for each in self._findings)

    def has_finding_on(self, path: str, line: int) -> bool:
        return any((each.path, each.line) == (path, line) for each in self._findings)

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        sentences = {reason: f"{listing(subjects)} {reason}" for reason, subjects in self._subjects.items()}
        return tuple(Skipped(each.path, sentences.get(each.reason, each.reason)) for each in self._skipped)

    @property
    def findings(self) -> tuple[Finding, ...]:
        ordered = sorted(
            self._findings, key=lambda each: (_BY_VALUE.index(each.rule), each.path, each.line, each.column)
        )
        seen, findings = Counter[str](), list[Finding]()
        for finding in ordered:
            seen[short := _digest(finding.id)] += 1
            findings.append(
                replace(finding, id=short if seen[short] == 1 else _digest(f"{finding.id}{seen[short]}"))
            )
        return tuple(findings)

    def verdicts(self, paths: Iterable[str]) -> tuple[FileVerdict, ...]:
        verdicts: dict[str, Verdict] = dict.fromkeys(paths, "clean")
        verdicts |= {each.path: "skipped" for each in self._skipped if each.path in verdicts}
        verdicts |= {each.path: "suspicious" for each in self._findings if each.rule == "suspicious-token"}
        verdicts |= {each.path: "erroneous" for each in self._findings if each.rule in _ERRONEOUS}
        return tuple(FileVerdict(path, verdict) for path, verdict in sorted(verdicts.items()))


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="surrogateescape")).hexdigest()[:_ID_LENGTH]
