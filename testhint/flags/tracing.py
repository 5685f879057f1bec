"""Traces a failing test to the token that broke it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from testhint.flags.fixes import Fix
from testhint.flags.leads import most_promising_first
from testhint.flags.testrun import TestRun, describe_failure
from testhint.index.index import is_test_path
from testhint.index.routines import simple_statements
from testhint.index.source import Source, enclosing, parts
from testhint.index.tokens import is_literal, lex
from testhint.judge.trials import TestId, TestResult, Trial
from testhint.project import Project
from testhint.targets import Target

History = Literal["passed", "failed", "failed otherwise", "absent", "unknown"]
"""How a test does on the code as it was before the change. `absent`: it does not compile there."""

_MOST_FIXES = 400
_MORE_FOR_A_BETTER_FIX = 20
_LEAST_ODDS_AGAINST_OLD_TEST = 0.0


@dataclass(frozen=True)
class Trace:
    fix: Fix | None
    tried: int
    finished: bool
    """False when time ran out with fixes left to try."""
    passing: frozenset[TestId] = frozenset()
    """With the fix."""


class Tracer:
    def __init__(
        self, project: Project, run: TestRun, targets: Sequence[Target], fixes: Sequence[Fix]
    ) -> None:
        self._fixes = [fix for fix in fixes if not is_test_path(fix.path)]
        self._members = project.members
        self._budget = project.budget
        self._run = run
        self._targets = {target.path: target for target in targets}

    def run_again(self, failed: TestResult) -> TestResult | None:
        """With the lines that it runs of the changed main code. None when it could not be run."""
        cover = tuple(path for path, target in self._targets.items() if not target.is_test)
        results = self._run.judge.run(Trial(tests=(failed.test,), cover=cover)).results
        return next((each for each in results if each.status != "skipped"), None)

    def hangs_again(self, hung: TestResult) -> bool:
        """Once it has passed, the judge knows how long it needs, and gives altered code little more."""
        sources = {path: f"{each.source.text}\n" for path, each in self._targets.items() if not each.is_test}
        return any(map(is_hang, self._run.judge.run(Trial(sources, (hung.test,), lenient=True)).results))

    def history(self, failed: TestResult, is_test_changed: bool) -> History:
        if (earlier := self._run.earlier) is None:
            return "unknown"
        sources = {
            path: text for path, text in earlier.items() if not (is_test_changed and is_test_path(path))
        }
        if not sources:
            return "failed"
        outcome = self._run.judge.run(Trial(sources, (failed.test,), lenient=True))
        if outcome.status == "fails":
            is_alike = any(
                is_hang(each) if is_hang(failed) else describe_failure(each) == describe_failure(failed)
                for each in outcome.results
            )
            return "failed" if is_alike else "failed otherwise"
        histories: dict[str, History] = {"passes": "passed", "does-not-compile": "absent"}
        return histories.get(outcome.status, "unknown")

    def trace(self, failed: TestResult, suite: Sequence[TestId], most: int = _MOST_FIXES) -> Trace:
        """The first fix that mends every failure of the suite, or else the one that mends most."""
        ranked = most_promising_first(self._members, failed, self._fixes)[:most]
        best, tried, last = Trace(None, 0, finished=True), 0, len(ranked)
        while tried < last and not self._budget.spent:
            fix, tried = ranked[tried], tried + 1
            results = self._results_with(fix, failed, suite)
            passing = frozenset(each.test for each in results if each.status == "passes")
            if len(passing) > len(best.passing):
                best = Trace(fix, tried, finished=True, passing=passing)
                leaves_failures = any(each.status == "fails" for each in results)
                last = min(last, tried + _MORE_FOR_A_BETTER_FIX * leaves_failures)
        return best if best.fix else Trace(None, tried, finished=not self._budget.spent)

    def sources_with(self, fix: Fix) -> dict[str, str]:
        return {fix.path: fix.applied_to(self._targets[fix.path].source)}

    def may_be_deliberate(
        self, fix: Fix, failed: TestResult, history: History, is_test_changed: bool
    ) -> bool:
        target = self._targets[fix.path]
        if _restores_old_line(target, fix) or _is_stub(target.source, fix):
            return True
        # Some token can switch off any new behaviour, which would also mend an old test or cut a wait short.
        is_old_test = history in ("passed", "unknown") and not is_test_changed
        return (is_old_test or is_hang(failed)) and fix.odds < _LEAST_ODDS_AGAINST_OLD_TEST

    def _results_with(self, fix: Fix, failed: TestResult, suite: Sequence[TestId]) -> Sequence[TestResult]:
        """The suite's. None, unless the failed test passes twice and every test that passed still does."""
        judge, sources = self._run.judge, self.sources_with(fix)
        alone = judge.run(Trial(sources, (failed.test,)))
        if alone.status != "passes":
            return ()
        results = judge.run(Trial(sources, tuple(suite))).results
        needed = {*self._run.passing, *(each.test for each in alone.results if each.status == "passes")}
        return results if needed <= {each.test for each in results if each.status == "passes"} else ()


def is_hang(result: TestResult) -> bool:
    return bool(result.failure and result.failure.exception == "timeout")


def _restores_old_line(target: Target, fix: Fix) -> bool:
    """Whether the commit changed just this token, so that the fix would undo it."""
    if not target.old:
        return False
    source = target.source
    statement = enclosing(source.node_at(fix.start, fix.end), _STATEMENTS) or source.root
    start = source.line_starts[source.line_of(fix.start) - 1]
    end = source.line_starts[source.line_of(fix.end) - 1] + len(source.lines[source.line_of(fix.end) - 1])
    old, new = (f" {' '.join(lex(each.text))} " for each in (target.old, source))
    for begin, stop in ((start, end), statement.byte_range):
        restored = (
            f" {' '.join(lex(source.text[begin : fix.start] + fix.new + source.text[fix.end : stop]))} "
        )
        if old.count(restored) > new.count(restored):
            return True
    return False


_STATEMENTS = (
    "expression_statement",
    "local_variable_declaration",
    "return_statement",
    "field_declaration",
    "if_statement",
)


def _is_stub(source: Source, fix: Fix) -> bool:
    """A method that only returns a constant is how test-first work begins."""
    method = enclosing(source.node_at(fix.start, fix.end), ("method_declaration",))
    statements = simple_statements(method) if method else []
    if not method or len(parts(method.child_by_field_name("body"))) != 1 or len(statements) != 1:
        return False
    tokens = source.tokens(statements[0])
    return (
        statements[0].parent == method.child_by_field_name("body")
        and tokens[0] == "return"
        and len(tokens) <= 4
        and is_literal(tokens[-2])
    )
