"""Notices a commit's new tests that would pass without its change."""

from collections.abc import Sequence

from testhint.flags.testrun import TestRun, name_of
from testhint.index.members import Members
from testhint.index.testcases import id_of, tests_in
from testhint.judge.trials import Trial
from testhint.ledger import Ledger
from testhint.suggest.scenarios.subject import Subject
from testhint.targets import Target
from testhint.untested.before import Before


def note_idle_tests(
    members: Members,
    ledger: Ledger,
    run: TestRun,
    targets: Sequence[Target],
    subjects: Sequence[Subject],
    before: Before,
) -> None:
    """Only if all of them do: beside one that shows the change, others may guard what stays the same."""
    changed = {(each.source.path, line) for each in subjects for line in each.lines}
    new = [
        test
        for target in targets
        if target.is_test
        for scope in tests_in(members, target.source, target.lines)
        if not (target.old and f"{scope.name}(" in target.old.text) and (test := id_of(scope)) in run.passing
    ]
    if (
        any(run.results[each].coverage.lines & changed for each in new)
        and run.judge.run(Trial(before.sources, tuple(new), stop_at_failure=True, lenient=True)).status
        == "passes"
    ):
        if len(new) == 1:
            ledger.note(f"The new test {name_of(new[0])} also passes without this change.")
        else:
            ledger.note(
                f"The new tests {name_of(new[0])} and {len(new) - 1} more also pass without this change."
            )
