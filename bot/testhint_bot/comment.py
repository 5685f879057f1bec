"""One finding in Markdown."""

import re
from collections.abc import Iterator

from testhint.findings import Edit, Finding
from testhint_bot.excerpts import excerpts
from testhint_bot.markdown import block, code, prose
from testhint_bot.marker import marker
from testhint_bot.text import one_line, visible

_EVIDENCE = {
    "compiles": "the fix compiles",
    "passes": "the fix compiles and passes",
    "fails": "the build or a test fails",
}


def comment_body(finding: Finding, commit: str, suggestion: Edit | None) -> str:
    return f"{describe(finding, commit, suggestion)}\n\n{marker([finding])}"


def describe(finding: Finding, commit: str, suggestion: Edit | None = None) -> str:
    parts = [f"**{prose(_capitalised(finding.message)) or finding.rule}**"]
    if finding.failure:
        parts.append(block(visible(finding.failure, 2000), "text"))
    if finding.help:
        parts.append(f"Help: {prose(finding.help)}")
    parts += [block(suggestion.text, "suggestion")] if suggestion else _edits_as_code(finding)
    footer = [finding.rule, _what_was_run(finding, commit)]
    if finding.edits and not suggestion:
        apply = f"`testhint apply {finding.id}`"
        footer.append(f"To apply it, run `testhint check --base` with the base branch, then {apply}")
    footer.append("To silence it, put `// testhint: ignore` on the line or its method.")
    parts.append(f"<sub>{' · '.join(footer)}</sub>")
    return "\n\n".join(parts)


def location(finding: Finding) -> str:
    return code(f"{one_line(finding.path)}:{finding.line}")


def _what_was_run(finding: Finding, commit: str) -> str:
    if finding.evidence == "unchecked":
        return f"Not confirmed by a build at {commit[:7]}"
    return f"Checked at {commit[:7]}: {prose(finding.checked) or _EVIDENCE[finding.evidence]}"


def _edits_as_code(finding: Finding) -> Iterator[str]:
    for excerpt in excerpts(finding, quoted=code):
        yield excerpt.lead
        if excerpt.code is not None:
            yield block(excerpt.code, "java")


def _capitalised(message: str) -> str:
    """Only a plain word is touched, not a name from the code."""
    return re.sub(r"^[a-z](?=[a-z]* )", lambda first: first[0].upper(), message)
