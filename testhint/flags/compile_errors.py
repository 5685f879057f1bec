"""Reports changed lines that do not compile, with the token that mends them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from testhint.findings import Evidence, Finding
from testhint.flags.fixes import Fix
from testhint.flags.mending import name_repairs, syntax_errors, syntax_repairs
from testhint.flags.wording import action, edit_of
from testhint.index.index import is_test_path
from testhint.index.source import Source
from testhint.index.tokens import lex
from testhint.judge.judge import Judge
from testhint.judge.maven.poms import module_of
from testhint.judge.trials import Diagnostic, Trial
from testhint.ledger import Ledger, finding_at
from testhint.project import Project
from testhint.targets import Target

_MOST_IN_FILE = 3
_MOST_REPAIRS = 10


def check_compilation(
    project: Project, judge: Judge, targets: Sequence[Target], fixes: Sequence[Fix]
) -> list[Target]:
    """Gives the targets that the build can go on to judge."""
    project.progress("Compiling")
    outcome = judge.run(Trial())
    if outcome.status == "skipped":
        for target in targets:
            project.ledger.skip(target.path, outcome.reason)
        return []
    sound = []
    for target in targets:
        if obstacle := _obstacle_to(project, judge, target, outcome.diagnostics, fixes):
            project.ledger.skip(target.path, obstacle)
        else:
            sound.append(target)
    return sound


def _obstacle_to(
    project: Project, judge: Judge, target: Target, errors: Sequence[Diagnostic], fixes: Sequence[Fix]
) -> str:
    """Reports the errors on its changed lines, and says why its tests cannot run."""
    module = module_of(project.tree, target.path)
    nearby = [each for each in errors if module_of(project.tree, each.path) == module]
    own = [each for each in nearby if each.path == target.path]
    # A sibling may get its descriptor only when it is packaged. Every other error then follows from that.
    if own and (missing := [each for each in nearby if each.message.startswith("module not found")]):
        return _does_not_compile(missing[0])
    on_changed_lines = {each.line: each for each in reversed(own) if each.line in target.touched}
    for line in sorted(on_changed_lines)[: 1 if target.source.root.has_error else _MOST_IN_FILE]:
        project.ledger.add(_explained(project, judge, target.source, on_changed_lines[line], errors, fixes))
    if own:
        return _does_not_compile(nearby[0] if on_changed_lines else own[0])
    others = judge.run(Trial({target.path: target.source.text})).diagnostics if errors else ()
    # Broken tests of another module keep none of this one's from running.
    obstacles = [
        each for each in others if not is_test_path(each.path) or module_of(project.tree, each.path) == module
    ]
    return _does_not_compile(obstacles[0]) if obstacles else ""


def _does_not_compile(error: Diagnostic) -> str:
    cause = f"{error.path}:{error.line}: {_headline(error)}"
    return f"the build does not compile ({cause}). Mend that to have its tests run."


def check_syntax(ledger: Ledger, target: Target, *, is_compiled: bool) -> None:
    """What the parser cannot read may be valid Java, so only an error that one token mends is reported."""
    source = target.source
    errors = [
        node
        for node in syntax_errors(source)
        if any(line in target.touched for line in (*source.lines_of(node), source.line_of(node.start_byte)))
    ]
    if not errors or any(
        ledger.has_finding_on(source.path, line) for node in errors for line in source.lines_of(node)
    ):
        return
    repairs = (
        ()
        if is_compiled
        else (fix for fix in syntax_repairs(source, errors[0].start_byte) if _is_plain_slip(fix))
    )
    if fix := next(iter(repairs), None):
        ledger.add(_finding(source, fix.start, "this line does not parse", "unchecked", fix))
    ledger.skip(
        source.path, f"the code around line {source.line_of(errors[0].start_byte)} could not be parsed"
    )


def _is_plain_slip(fix: Fix) -> bool:
    return fix.old + fix.new in (";", ")", "}")


def _explained(
    project: Project,
    judge: Judge,
    source: Source,
    error: Diagnostic,
    everything: Sequence[Diagnostic],
    fixes: Sequence[Fix],
) -> Finding:
    offset = source.line_starts[min(error.line, len(source.lines)) - 1] + max(error.column, 1) - 1
    for fix in islice(_repairs(project, source, offset, fixes), _MOST_REPAIRS):
        outcome = judge.run(Trial({source.path: fix.applied_to(source)}))
        if outcome.status == "compiles" or (
            outcome.diagnostics and _only_others_remain(error, everything, outcome.diagnostics)
        ):
            evidence: Evidence = "compiles" if outcome.status == "compiles" else "unchecked"
            return _finding(source, offset, _headline(error), evidence, fix, error.message)
    return _finding(source, offset, _headline(error), "fails", None, error.message)


def _repairs(project: Project, source: Source, offset: int, fixes: Iterable[Fix]) -> Iterator[Fix]:
    if source.root.has_error:
        return syntax_repairs(source, offset)
    on_line = (
        fix
        for fix in fixes
        if fix.path == source.path and source.line_of(fix.start) == source.line_of(offset)
    )
    return chain(name_repairs(project.members, source, offset), sorted(on_line, key=lambda fix: -fix.odds))


def _only_others_remain(error: Diagnostic, before: Iterable[Diagnostic], after: Iterable[Diagnostic]) -> bool:
    places = {(each.path, each.line) for each in before} - {(error.path, error.line)}
    return all((each.path, each.line) in places for each in after)


def _headline(error: Diagnostic) -> str:
    return error.message.partition("\n")[0].strip()


def _finding(
    source: Source, offset: int, message: str, evidence: Evidence, fix: Fix | None, said: str = ""
) -> Finding:
    token = next(iter(lex(source.text[offset : offset + 200])), "")
    return finding_at(
        source,
        (fix.start, fix.end) if fix else (offset, offset + len(token)),
        "compile-error",
        message,
        evidence,
        edits=(edit_of(fix, source),) if fix else (),
        help=action(fix) if fix else "",
        failure=said.partition("\n")[2].strip("\n"),
        checked="with this fix it compiles" if evidence == "compiles" else "it does not compile" * bool(said),
    )
