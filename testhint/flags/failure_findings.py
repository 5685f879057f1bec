"""Where a failing test's finding goes, and what it says."""

from collections.abc import Sequence

from testhint.findings import Edit, Finding
from testhint.flags.fixes import Fix
from testhint.flags.testrun import describe_failure, name_of
from testhint.flags.tracing import History, Trace
from testhint.flags.wording import action, edit_of
from testhint.index.index import stem
from testhint.index.scope import Scope
from testhint.index.source import Source
from testhint.index.testcases import tests_in
from testhint.index.tokens import lex_with_offsets
from testhint.judge.trials import TestId, TestResult
from testhint.ledger import finding_at
from testhint.project import Project
from testhint.targets import Target


class FailureFindings:
    def __init__(self, project: Project, targets: Sequence[Target]) -> None:
        self._project = project
        self._targets = {target.path: target for target in targets}

    def breaking_token(self, failed: TestResult, fix: Fix, others: int) -> Finding:
        """`others` is how many more tests pass with the fix."""
        source, name = self._targets[fix.path].source, name_of(failed.test)
        return finding_at(
            source,
            (fix.start, fix.end),
            "breaking-token",
            f"`{name}` fails, and passes if you {action(fix)}",
            "passes",
            about=fix.new,
            edits=(edit_of(fix, source),),
            label="this breaks the test",
            help=action(fix),
            failure=describe_failure(failed),
            checked="with this fix the test passes"
            + f", and so do the {others} related tests that pass now" * bool(others),
        )

    def failing_test(
        self, failed: TestResult, history: History, trace: Trace, update: tuple[Edit, str] | None
    ) -> Finding:
        name = name_of(failed.test)
        source, span = self._place_of(failed, trace.fix)
        advice = [update[1] if update else "if the change is meant, update the test"] * bool(
            update or trace.fix
        )
        advice += [f"if not, {action(trace.fix)}"] if trace.fix else []
        checked = ["the test fails" + ", and passes without this change" * (history == "passed")]
        checked += (
            [f"no one-token fix mends it, of {trace.tried} tried"] if trace.tried and not trace.fix else []
        )
        return finding_at(
            source,
            span,
            "failing-test",
            f"`{name}` fails" + " since this change" * (history == "passed"),
            "passes" if update else "fails",
            about=name,
            edits=(update[0],) if update else (),
            label="the test fails on this" if trace.fix else "",
            help="; ".join(advice),
            failure=describe_failure(failed),
            checked="; ".join([*checked, *["it passes with this edit"] * bool(update)]),
        )

    def _place_of(self, failed: TestResult, fix: Fix | None) -> tuple[Source, tuple[int, int]]:
        """A changed line: the fix's, the test's own, one on the failure's stack, or the likeliest."""
        if fix:
            return self._targets[fix.path].source, (fix.start, fix.end)
        if test := self.changed_test(failed.test):
            return test.source, (test.node.child_by_field_name("name") or test.node).byte_range
        target = self._targets[self.home_of(failed)]
        frames = [line for name, line in failed.frames if _is_in(name, target)]
        source = target.source
        code = sorted(
            {source.line_of(offset) for offset in lex_with_offsets(source.text)[1]}.intersection(
                target.touched
            )
        )
        bodies = [line for line in code if not source.lines[line - 1].startswith(("import ", "package "))]
        line = next(
            (each for each in (*frames, *bodies, *sorted(target.touched)) if each in target.touched), 1
        )
        start = source.line_starts[line - 1]
        return source, (start + len(source.indent_at(start)), start + len(source.lines[line - 1].rstrip()))

    def changed_test(self, test: TestId) -> Scope | None:
        target = self._targets.get(test.path)
        changed = tests_in(self._project.members, target.source, target.touched) if target else ()
        return next((each for each in changed if each.name == test.method), None)

    def home_of(self, failed: TestResult) -> str:
        """The changed file that a failure most likely concerns."""
        on_stack = (
            path
            for name, _ in failed.frames
            for path, target in self._targets.items()
            if _is_in(name, target)
        )
        text = self._project.index.readable_source(failed.test.path).text
        main = [path for path, target in self._targets.items() if not target.is_test]
        named = (path for path in main if stem(path) in text)
        return next(on_stack, None) or next(named, None) or next(iter([*main, *self._targets]))


def _is_in(class_name: str, target: Target) -> bool:
    return f"/{target.path}".endswith("/" + class_name.partition("$")[0].replace(".", "/") + ".java")
