"""Flags the tokens that the model doubts, where no test has failed."""

from collections.abc import Iterable, Iterator

from testhint.findings import Evidence, Finding
from testhint.flags.fixes import Fix
from testhint.flags.testrun import TestRun
from testhint.flags.wording import action, doubt, edit_of, reason
from testhint.index.source import Source
from testhint.ledger import finding_at
from testhint.project import Project


def strongest_per_line(source: Source, fixes: Iterable[Fix], threshold: float) -> Iterator[Fix]:
    lines = set[int]()
    for fix in sorted((each for each in fixes if each.doubt >= threshold), key=lambda each: -each.doubt):
        if (line := source.line_of(fix.start)) not in lines:
            lines.add(line)
            yield fix


def flag_doubts(project: Project, source: Source, doubts: Iterable[Fix], run: TestRun | None) -> None:
    """With a run, a flag stands only if its fix compiles and breaks no test that passed."""
    for fix in doubts:
        if project.ledger.has_finding_on(source.path, source.line_of(fix.start)):
            continue
        if not run:
            project.ledger.add(_finding(source, fix, "unchecked", ""))
            continue
        project.progress(f"Trying a fix in {source.path}")
        outcome = run.keeps_passing({source.path: fix.applied_to(source)})
        if outcome.status == "passes":
            project.ledger.add(
                _finding(
                    source,
                    fix,
                    "passes",
                    f"the fix compiles, and {len(run.passing)} related tests pass with it or without it",
                )
            )
        elif outcome.status == "compiles" and not run.passing:
            project.ledger.add(_finding(source, fix, "compiles", "the fix compiles; no related test was run"))
        elif outcome.status in ("skipped", "compiles"):
            project.ledger.skip(
                source.path,
                f"a doubt on line {source.line_of(fix.start)} was not confirmed: {outcome.reason}",
            )


def _finding(source: Source, fix: Fix, evidence: Evidence, checked: str) -> Finding:
    return finding_at(
        source,
        (fix.start, fix.end),
        "suspicious-token",
        doubt(fix),
        evidence,
        about=fix.new,
        edits=(edit_of(fix, source),),
        label=reason(fix, source),
        help=action(fix),
        checked=checked,
    )
