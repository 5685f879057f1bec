"""Reads reports, which a fork's build may have written, and merges those of a matrix."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from testhint.findings import Finding, Report, Skipped
from testhint.problem import UsageProblem
from testhint_bot.commands import log_text

MAX_MEGABYTES = 20
MAX_SHARDS = 256
"""As many jobs as a matrix can have."""


def read_report(file: Path) -> Report:
    limit = MAX_MEGABYTES * 2**20
    try:
        with file.open("rb") as stream:
            content = stream.read(limit + 1)
        if len(content) > limit:
            raise ValueError(f"it is larger than {MAX_MEGABYTES} MiB")
        return _validated(content)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageProblem(
            log_text(f"The report {file} cannot be used: {error}"),
            "Pass what `testhint check --base REF --format json` wrote",
        ) from None


def _validated(content: bytes) -> Report:
    # msgspec's own parser refuses the escapes that stand for bytes of a file or name that is not UTF-8.
    report = msgspec.convert(json.loads(content.decode()), Report)
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", report.commit or ""):
        raise ValueError("it names no commit")
    if not report.shard[0] <= report.shard[1] <= MAX_SHARDS:
        raise ValueError(f"its shard is not I/N with I <= N <= {MAX_SHARDS}")
    for finding in report.findings:
        _validate_finding(finding)
    return report


def _validate_finding(finding: Finding) -> None:
    if not re.fullmatch(r"[0-9A-Za-z]{1,64}", finding.id):
        raise ValueError("a finding's id is not made of letters and digits")
    edits = [*finding.edits, *filter(None, [finding.standalone_edit])]
    if any(edit.start_line > edit.end_line for edit in edits):
        raise ValueError("an edit ends before it starts")
    if max([finding.line, finding.column, finding.width, *(edit.end_line for edit in edits)]) >= 2**31:
        raise ValueError("a position is out of range")
    for path in [finding.path, *(edit.path for edit in edits)]:
        if {"", ".", ".."} & set(path.split("/")):
            raise ValueError("a path is not relative to the repository's root")


def read_merged(files: Sequence[Path]) -> Report:
    """One report, in which a missing shard counts as skipped."""
    if not files:
        raise UsageProblem("There is no report to post", "See in the log of the check why it wrote none")
    if len(files) > MAX_SHARDS:
        raise UsageProblem(f"There are more than {MAX_SHARDS} reports", "Pass the reports of one run")
    reports = sorted(map(read_report, files), key=lambda report: report.shard)
    if len({(report.commit, report.shard[1]) for report in reports}) > 1:
        raise UsageProblem(
            "The reports differ in their commit or their number of shards", "Pass the reports of one run"
        )
    count = reports[0].shard[1]
    missing = sorted(set(range(1, count + 1)) - {report.shard[0] for report in reports})
    skipped = [Skipped(".", f"the report of shard {index}/{count} is missing") for index in missing]
    skipped += [entry for report in reports for entry in report.skipped]
    return Report(
        findings=_ranked(reports),
        files=tuple(dict.fromkeys(file for report in reports for file in report.files)),
        skipped=tuple(dict.fromkeys(skipped)),
        notes=tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        commit=reports[0].commit,
        provider=", ".join(sorted({report.provider for report in reports if report.provider})) or None,
    )


def _ranked(reports: Sequence[Report]) -> tuple[Finding, ...]:
    """Reports hold ranks and no scores, so the shards take turns: confirmed first, errors first."""
    ranked = sorted(
        (ranked_finding for report in reports for ranked_finding in enumerate(report.findings)),
        key=lambda pair: (pair[1].evidence == "unchecked", pair[1].level != "error", pair[0]),
    )
    unique: dict[str, Finding] = {}
    for _rank, finding in ranked:
        unique.setdefault(finding.id, finding)
    return tuple(unique.values())
