"""Words confirmed tests as a finding."""

from collections.abc import Sequence
from dataclasses import replace

from testhint.edits import edit_between
from testhint.findings import Edit, Finding
from testhint.index.source import walk
from testhint.ledger import finding_at
from testhint.suggest.faults import describe_fault
from testhint.suggest.layout import with_imports
from testhint.suggest.scenarios.subject import UNDO
from testhint.untested.closing import NewTest


def text_with(tests: Sequence[NewTest], *, has_imports: bool = True) -> str:
    """Of the file that they all go in."""
    drafts = [
        (each.plan.witness.scenario.extends, each.draft if has_imports else replace(each.draft, imports=()))
        for each in tests
    ]
    return tests[0].home.text_with(drafts)


def finding_for(tests: Sequence[NewTest], *, is_change: bool, left_out: int) -> Finding:
    """`left_out` counts the test files that might run the code, and were not run."""
    first, home = tests[0], tests[0].home
    subject, fault = first.gap.subject, first.fault
    span, message, label = _gap_in_words(first, "no test that ran" if left_out else "no related test")
    others = dict.fromkeys(
        f"`{each.gap.subject.title}`" for each in tests if each.gap.subject.title != subject.title
    )
    extended = first.plan.witness.scenario.extends
    where = (
        f"to `{extended.name}` in {home.source.path}"
        if extended and len(tests) == 1
        else f"as {home.source.path}"
        if home.is_new
        else f"to {home.source.path}"
    )
    how = (
        f"if `{subject.title}` is put back as it was"
        if fault.kind == UNDO
        else describe_fault(fault, subject.source)
    )
    checked = f"compiles, passes 3 runs, and fails {how}"
    if is_change and fault.kind != UNDO:
        checked += f"; before this change it {'fails' if first.compiles_on_old_code else 'does not compile'}"
    if left_out:
        checked += f"; {left_out} related test file{'s were' if left_out > 1 else ' was'} not run"
    return finding_at(
        subject.source,
        span,
        "untested-change",
        message,
        "passes",
        about=subject.title,
        edits=_edits(tests),
        label=label,
        help=f"add this {where}"
        + f", which also tests {', '.join(others)}" * bool(others)
        + "; it records what the code does now, so check that this is right",
        checked=checked,
    )


def _edits(tests: Sequence[NewTest]) -> tuple[Edit, ...]:
    source = tests[0].home.source
    if tests[0].home.is_new:
        return (Edit(source.path, 1, 1, text_with(tests)),)
    # Each stands apart, so that findings can share a file and its imports.
    texts = [text_with([each], has_imports=False) for each in tests if each.plan.witness.scenario.extends]
    texts += (
        [text_with(new, has_imports=False)]
        if (new := [each for each in tests if not each.plan.witness.scenario.extends])
        else []
    )
    texts += (
        [with_imports(source, imports)]
        if (imports := sorted({name for each in tests for name in each.draft.imports}))
        else []
    )
    return tuple(edit_between(source.path, source.text, each) for each in texts)


def _gap_in_words(test: NewTest, nobody: str) -> tuple[tuple[int, int], str, str]:
    """Where to point, the message, and the label."""
    gap, fault = test.gap, test.fault
    subject, source = gap.subject, gap.subject.source
    thrown_at = test.plan.witness.now.line_of_throw(subject)
    if gap.run_lines.isdisjoint(subject.lines) and not subject.is_field:
        return subject.changed_span, f"{nobody} reaches `{subject.title}`", "never run"
    if thrown_at in subject.changed - gap.run_lines:
        for node in walk(subject.scope.node):
            if node.type == "throw_statement" and thrown_at in source.lines_of(node):
                return (
                    node.byte_range,
                    f"{nobody} reaches this exception of `{subject.title}`",
                    "never thrown",
                )
    if fault.kind == UNDO:
        return (
            subject.changed_span,
            f"{nobody} notices this change to `{subject.title}`",
            "the tests pass without it",
        )
    if gap.is_unreached(fault):
        return (
            subject.span_of_line(source.line_of(fault.start)),
            f"{nobody} reaches this line of `{subject.title}`",
            "never run",
        )
    label = f"the tests still pass {describe_fault(fault)}"
    return (
        (fault.start, fault.end),
        f"{nobody} notices a fault here in `{subject.title}`",
        label,
    )
