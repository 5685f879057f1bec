"""A report as workflow commands, which GitHub shows beside the diff without any token."""

from collections import Counter

from testhint.findings import Finding, Report, Skipped
from testhint_bot.commands import command, log_text
from testhint_bot.excerpts import plain_description
from testhint_bot.text import counted

ANNOTATIONS_PER_LEVEL = 10
"""GitHub drops a step's further annotations without a word."""


def render_annotations(report: Report) -> str:
    """Annotates the best findings of each level. The others become plain lines of the log."""
    seen: Counter[str] = Counter()
    lines = []
    for finding in report.findings:
        seen[finding.level] += 1
        fits = seen[finding.level] <= ANNOTATIONS_PER_LEVEL
        lines.append(_annotation(finding) if fits else finding_line(finding))
    if left_out := sum(max(0, count - ANNOTATIONS_PER_LEVEL) for count in seen.values()):
        lines.append(
            command("notice", f"The log lists {counted(left_out, 'more finding')}.", title="testhint")
        )
    lines.extend(map(note_line, report.notes))
    if report.skipped:
        reasons = "\n".join(map(skipped_line, report.skipped))
        lines.append(command("notice", reasons, title="testhint did not check everything"))
        lines.extend(map(skipped_line, report.skipped))
    return "".join(f"{line}\n" for line in lines)


def _annotation(finding: Finding) -> str:
    return command(
        finding.level,
        plain_description(finding),
        file=finding.path,
        line=finding.line,
        col=finding.column,
        endColumn=finding.column + max(finding.width, 1) - 1,
        title=f"testhint: {finding.rule}",
    )


def finding_line(finding: Finding) -> str:
    level = f"unconfirmed {finding.level}" if finding.evidence == "unchecked" else finding.level
    return log_text(f"{level}[{finding.rule}] {finding.path}:{finding.line}: {finding.message}")


def note_line(note: str) -> str:
    return log_text(f"note: {note}")


def skipped_line(skipped: Skipped) -> str:
    return log_text(f"skipped {'the repository' if skipped.path == '.' else skipped.path}: {skipped.reason}")
