"""Edits of a failing test itself that make it pass without checking less."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from testhint.edits import edit_between
from testhint.findings import Edit
from testhint.flags.fixes import Fix
from testhint.flags.wording import action
from testhint.index.routines import simple_statements
from testhint.index.scope import Scope
from testhint.index.tokens import lex
from testhint.judge.trials import TestResult, Trial
from testhint.suggest.assertions import read_value_check
from testhint.suggest.confirmation import Bench, probe
from testhint.suggest.draft import Draft
from testhint.suggest.rendering import render
from testhint.suggest.stability import Origin
from testhint.suggest.style import style_of
from testhint.suggest.values import pinned

_MOST_TRIES = 10


class Update(NamedTuple):
    text: str
    """The test's whole file."""
    help: str


def first_that_passes(bench: Bench, test: Scope, updates: Iterable[Update]) -> tuple[Edit, str] | None:
    source = test.source
    for update in islice(updates, _MOST_TRIES):
        if bench.judge.run(Trial({source.path: update.text}, (bench.test_id,))).status == "passes":
            return edit_between(source.path, source.text, update.text), update.help
    return None


def new_expectations(bench: Bench, test: Scope, failed: TestResult) -> Iterator[Update]:
    """The failing check, expecting what the code gives now."""
    source = test.source
    lines = {line for name, line in failed.frames if name == test.owner.symbol.binary_name}
    for node in simple_statements(test.node):
        if lines.isdisjoint(source.lines_of(node)) or not (check := read_value_check(source.tokens(node))):
            continue
        draft = Draft.at(test, *node.byte_range)
        origin = Origin(draft, check.statement, filter(None, map(test.callee, test.calls_in(node))))
        (outcome,) = bench.run([draft.extended(probe(check))])
        for seen in outcome.observations[:1] if not origin.may_vary else ():
            for statement in (
                pinned(check, seen, style_of(draft, [check.statement])) if origin.allows(seen) else ()
            ):
                text = source.text[: node.start_byte] + render(statement) + source.text[node.end_byte :]
                yield Update(text, "if the change is meant, update the test")


def likelier_names(test: Scope, fixes: Iterable[Fix]) -> Iterator[Update]:
    """Where the model prefers another name. Another constant or assertion would only give in to the code."""
    start, end = test.node.byte_range
    own = [fix for fix in fixes if fix.path == test.source.path and start <= fix.start < end and fix.odds > 0]
    for fix in sorted(own, key=lambda each: -each.odds):
        # Comparing a value with itself would pass, too.
        repeats_a_side = fix.new in lex(test.source.lines[test.source.line_of(fix.start) - 1])
        if (
            fix.kind in ("variable", "field", "method")
            and not fix.old.startswith("assert")
            and not repeats_a_side
        ):
            yield Update(fix.applied_to(test.source), f"in the test, {action(fix)}")
