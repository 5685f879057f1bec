"""A report as SARIF 2.1.0, for code scanning."""

import json
import os
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from testhint.findings import Edit, Finding, Report, Rule
from testhint_bot.excerpts import plain_description
from testhint_bot.text import counted, visible

Json = dict[str, Any]

MAX_RESULTS = 5000
"""Code scanning keeps no more, and rejects a file that has five times as many."""

RULES: dict[Rule, str] = {
    "breaking-token": "A test fails, and passes once one token of new code is replaced",
    "failing-test": "A test fails since this change",
    "compile-error": "A changed line does not compile",
    "suspicious-token": "A token is probably not the one that was meant",
    "incomplete-test": "A test checks nothing yet",
    "untested-change": "No test notices a changed line",
}


def render_sarif(report: Report) -> str:
    run = {
        "tool": {"driver": {"name": "testhint", "version": version("testhint"), "rules": _rules()}},
        # An upload replaces the last one with the same id, so each shard needs its own.
        "automationDetails": {"id": "testhint/{}-of-{}/".format(*report.shard)},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": _notifications(report)}],
        "results": [_result(finding) for finding in report.findings[:MAX_RESULTS]],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _rules() -> list[Json]:
    return [
        {
            "id": rule,
            "shortDescription": {"text": meaning},
            "fullDescription": {"text": f"{meaning}."},
            "help": {"text": f"{meaning}. To silence it, put `// testhint: ignore` on the line or method."},
        }
        for rule, meaning in RULES.items()
    ]


def _notifications(report: Report) -> list[Json]:
    notes = [
        {
            "level": "warning",
            "message": _message(f"Skipped: {visible(skipped.reason, 1000)}"),
            "locations": [{"physicalLocation": {"artifactLocation": _file(skipped.path)}}],
        }
        for skipped in report.skipped
    ]
    notes += [{"level": "note", "message": _message(visible(note, 1000))} for note in report.notes]
    if left_out := len(report.findings[MAX_RESULTS:]):
        notes.append({"level": "warning", "message": _message(f"Left out: {counted(left_out, 'finding')}")})
    return notes


def _result(finding: Finding) -> Json:
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endColumn": finding.column + finding.width,
    }
    return {
        "ruleId": finding.rule,
        "level": finding.level,
        "message": _message(plain_description(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": _file(finding.path), "region": region}}],
        "partialFingerprints": {"testhintFinding/v1": finding.id},
        "fixes": [_fix(finding)] if finding.edits else [],
        "properties": {"evidence": finding.evidence},
    }


def _fix(finding: Finding) -> Json:
    by_path: dict[str, list[Json]] = {}
    for edit in finding.edits:
        by_path.setdefault(edit.path, []).append(_replacement(edit))
    return {
        "description": _message(visible(finding.help or finding.message, 1000)),
        "artifactChanges": [
            {"artifactLocation": _file(path), "replacements": replacements}
            for path, replacements in by_path.items()
        ],
    }


def _replacement(edit: Edit) -> Json:
    """A SARIF region ends before its last line's line end, unless it names the next line's start."""
    kept_end = edit.replaces.rpartition("\n")[2]
    at_open_end = bool(kept_end) or not edit.replaces
    end_line, end_column = (edit.end_line, len(kept_end) + 1) if at_open_end else (edit.end_line + 1, 1)
    region = {"startLine": edit.start_line, "startColumn": 1, "endLine": end_line, "endColumn": end_column}
    return {"deletedRegion": region, "insertedContent": {"text": edit.text}}


def _file(path: str) -> Json:
    return {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> Json:
    """SARIF reads `{0}` as a placeholder and `[a](b)` as a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}
