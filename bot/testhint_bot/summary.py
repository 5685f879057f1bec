"""A whole report in Markdown: the body of a review, and the job summary."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from testhint.findings import Finding, Report, Skipped
from testhint_bot.comment import describe, location
from testhint_bot.markdown import code, prose
from testhint_bot.marker import marker
from testhint_bot.text import counted, one_line

# GitHub refuses a review past 65,536 characters, and silently drops a step's summary past 1 MiB.
_REVIEW_BYTES = 50_000
_NOTE_BYTES = 5_000
_SKIPPED_BYTES = 100_000
_FINDING_BYTES = 900_000


def headline(report: Report) -> str:
    errors = sum(finding.level == "error" for finding in report.findings)
    counts = [counted(errors, "error"), counted(len(report.findings) - errors, "warning")]
    if unchecked := sum(finding.evidence == "unchecked" for finding in report.findings):
        counts.append(f"{unchecked} of them unconfirmed")
    if report.skipped:
        counts.append(f"{len(report.skipped)} skipped")
    return f"testhint at {(report.commit or '')[:7]}: {', '.join(counts)}."


def review_body(report: Report, listed: Sequence[Finding], run_url: str | None) -> str:
    """Names `listed`, the best of the findings that have no comment."""
    parts = [headline(report), *_notes(report)]
    if listed:
        items = (f"- {location(finding)} ({finding.rule}): {prose(finding.message)}" for finding in listed)
        parts += ["Not shown beside the code:", "\n".join(_within(items, _REVIEW_BYTES))]
    summary = f"[job summary]({run_url})" if run_url else "job summary"
    parts.append(f"The {summary} has every finding with its fix, and lists what was skipped.")
    return "\n\n".join([*parts, marker(listed)] if listed else parts)


def job_summary(report: Report, outcome: str) -> str:
    parts = [f"## {headline(report)}", f"Review: {prose(outcome)}", *_notes(report)]
    if report.provider:
        parts.append(f"The models ran on {code(report.provider)}.")
    if report.skipped:
        parts += ["### Skipped", "\n".join(_within(map(_skipped_item, report.skipped), _SKIPPED_BYTES))]
    sections = (f"### {location(each)}\n\n{describe(each, report.commit or '')}" for each in report.findings)
    return "\n\n".join(chain(parts, _within(sections, _FINDING_BYTES))) + "\n"


def _notes(report: Report) -> Iterator[str]:
    return _within((f"Note: {prose(note)}" for note in report.notes), _NOTE_BYTES)


def _skipped_item(skipped: Skipped) -> str:
    subject = "The repository" if skipped.path == "." else code(one_line(skipped.path))
    return f"- {subject}: {prose(skipped.reason)}"


def _within(entries: Iterable[str], room: int) -> Iterator[str]:
    for entry in entries:
        room -= len(entry.encode()) + 2
        if room < 0:
            yield "- The rest did not fit here. The JSON report holds it."
            return
        yield entry
