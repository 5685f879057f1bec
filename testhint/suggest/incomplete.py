"""Reports unfinished tests, each with the statements that finish it."""

from collections.abc import Sequence
from dataclasses import replace

from testhint.edits import edit_between
from testhint.findings import Edit, Finding
from testhint.index.source import Source
from testhint.index.tokens import lex, lex_with_offsets
from testhint.judge.trials import Outcome
from testhint.ledger import finding_at
from testhint.project import Project
from testhint.suggest.assertions import read_value_check
from testhint.suggest.completion import Completer, Completion, text_with
from testhint.suggest.confirmation import Bench
from testhint.suggest.draft import Draft
from testhint.suggest.faults import describe_fault
from testhint.suggest.layout import with_imports
from testhint.suggest.rendering import render
from testhint.suggest.unfinished import Unfinished

_LIKELY = 0.5


def finish_test(
    project: Project, ways: Sequence[Unfinished], bench: Bench | None, *, passes: bool = False
) -> None:
    """`ways` are those of one test, and `passes` says that it has run as it is."""
    test = ways[0].test
    if project.budget.spent:
        project.ledger.skip(test.source.path, f"{project.budget.reason} before {test.name} was finished")
        return
    project.progress(f"Finishing {test.name}")
    is_known = passes and lex(ways[-1].draft.declaration) == test.source.tokens(test.node)
    baseline = bench.run([ways[-1].draft])[0] if bench and not is_known else Outcome("passes")
    if baseline.status not in ("passes", "compiles"):
        why = baseline.reason if baseline.status == "skipped" else "it does not pass as far as it goes"
        project.ledger.skip(test.source.path, f"{test.name} {ways[0].sign}, and was not finished: {why}")
        return
    for way in ways:
        if (bench or not way.needs_proof) and (
            completion := Completer(project.proposer, way, bench).complete()
        ):
            project.ledger.add(_finding(completion, bench))
            return
    if bench and (bench.trouble or baseline.reason):
        project.ledger.skip(
            test.source.path,
            f"{test.name} {ways[0].sign}, and was not finished: {bench.trouble or baseline.reason}",
        )
    elif not ways[0].needs_proof:
        project.ledger.skip(
            test.source.path, f"{test.name} {ways[0].sign}, but no ending that was tried holds"
        )


def _finding(completion: Completion, bench: Bench | None) -> Finding:
    unfinished, last = completion.unfinished, completion.steps[-1]
    source, span = unfinished.test.source, unfinished.test.node.byte_range
    edits = [_method_edit(source, span, completion.draft)]
    if completion.draft.imports:
        edits.append(edit_between(source.path, source.text, with_imports(source, completion.draft.imports)))
    is_pinned = last.evidence == "passes" and any(
        read_value_check(step.statement) for step in completion.steps
    )
    return finding_at(
        source,
        unfinished.at.byte_range,
        "incomplete-test",
        f"`{unfinished.test.name}` {unfinished.sign}",
        last.evidence,
        about=f"{unfinished.test.owner.symbol.name}.{unfinished.test.name}",
        edits=tuple(edits),
        help="go on like this" + "; it records what the code does now, so check the value" * bool(is_pinned),
        failure=_disagreement(completion),
        checked=_what_was_run(completion),
        standalone_edit=_standalone(completion, bench) if bench and len(edits) > 1 else None,
    )


def _method_edit(source: Source, span: tuple[int, int], draft: Draft) -> Edit:
    return edit_between(source.path, source.text, text_with(source, span, replace(draft, imports=())))


def _disagreement(completion: Completion) -> str:
    """Where a run corrected a likely value that the neighbours or the test's own arguments back."""
    for step in completion.steps:
        is_backed = step.candidate.hits or any(each.kind == "echo" for each in step.candidate.built)
        if step.is_observed and is_backed and step.candidate.chance >= _LIKELY:
            return f"the likeliest statement fails, which may be a bug: {render(step.candidate.statement)}"
    return ""


def _what_was_run(completion: Completion) -> str:
    evidence = completion.steps[-1].evidence
    if evidence != "passes":
        return "compiles; the test was not run" if evidence == "compiles" else ""
    if not completion.caught:
        return "compiles and passes" + " 3 runs" * (not completion.unfinished.wants_one_statement)
    fault = completion.caught[0]
    source = completion.draft.members.classes.index.source(fault.path)
    return f"compiles, passes 3 runs, and fails {describe_fault(fault, source)}"


def _standalone(completion: Completion, bench: Bench) -> Edit | None:
    """The same statements with qualified names, for where an import cannot be added."""
    draft, test = completion.draft, completion.unfinished.test
    qualified = {name.rpartition(".")[2]: name.removeprefix("static ") for name in draft.imports}
    tokens, offsets = lex_with_offsets(draft.before)
    text = draft.before
    for at in reversed(range(len(tokens))):
        if tokens[at] in qualified and tokens[at - 1] != ".":
            text = text[: offsets[at]] + qualified[tokens[at]] + text[offsets[at] + len(tokens[at]) :]
    alone = replace(draft, before=text, imports=())
    holds = bench.run([alone])[0].status == completion.steps[-1].evidence
    return _method_edit(test.source, test.node.byte_range, alone) if holds else None
