"""What a check learns of the changed files from their source alone: likely fixes and unfinished tests."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from testhint.flags.compile_errors import check_syntax
from testhint.flags.fixes import Fix
from testhint.flags.scoring import FixRanker
from testhint.flags.suspicion import flag_doubts, strongest_per_line
from testhint.flags.testrun import TestRun
from testhint.index.testcases import tests_in
from testhint.project import Project
from testhint.suggest.unfinished import Unfinished, find_unfinished
from testhint.targets import Target

_GROUPS_AHEAD = 4


class Inspection:
    def __init__(self, project: Project, targets: Sequence[Target]) -> None:
        self._project = project
        self._ledger = project.ledger
        self.targets = targets
        self._ranker = FixRanker(project.runtime, is_audit=project.settings.sensitivity == "high")
        self._fixes: dict[str, list[Fix]] = {each.path: [] for each in targets}

    def read(self, share: float) -> None:
        """`share` is how much of the budget the ranking of fixes may take."""
        self._rank_fixes(share)
        self._prepare_suggestions()

    def fixes_in(self, targets: Sequence[Target]) -> list[Fix]:
        return [fix for each in targets for fix in self._fixes[each.path]]

    def unfinished_in(self, targets: Sequence[Target]) -> list[list[Unfinished]]:
        paths = {each.path for each in targets}
        return [ways for ways in self._unfinished if ways[0].test.source.path in paths]

    def doubts(self, target: Target, run: TestRun | None) -> list[Fix]:
        limits, is_audit = self._ranker.thresholds, self._project.settings.sensitivity == "high"
        threshold = limits.high if is_audit else limits.low if run else limits.low_without_build
        fixes = self._fixes[target.path] if "suspicious-token" in self._ledger.enabled else []
        return list(strongest_per_line(target.source, fixes, threshold))

    def flag(self, targets: Sequence[Target], run: TestRun | None) -> None:
        for target in targets:
            check_syntax(self._ledger, target, is_compiled=run is not None)
            flag_doubts(self._project, target.source, self.doubts(target, run), run)

    def report_unchecked(self, targets: Sequence[Target]) -> None:
        """For those that no build can judge."""
        self.flag(targets, None)
        for ways in self.unfinished_in(targets):
            # Most commits have no unfinished test, and are spared this import.
            from testhint.suggest.incomplete import finish_test

            finish_test(self._project, ways, None)

    def _rank_fixes(self, share: float) -> None:
        """The model is given a few groups of members ahead of those whose fixes are taken."""
        waiting = deque[Iterator[Fix]]()
        for group in self._groups(share):
            waiting.append(group)
            if len(waiting) > _GROUPS_AHEAD:
                self._keep(waiting.popleft())
        self._keep(chain.from_iterable(waiting))

    def _keep(self, fixes: Iterable[Fix]) -> None:
        for fix in fixes:
            self._fixes[fix.path].append(fix)

    def _groups(self, share: float) -> Iterator[Iterator[Fix]]:
        project = self._project
        for target in sorted(self.targets, key=lambda each: (each.is_test, len(each.lines))):
            project.progress(f"Reading {target.path}")
            groups = self._ranker.fixes(project.members, target.source, target.lines)
            while project.budget.remaining > (1 - share) * project.budget.seconds:
                if (group := next(groups, None)) is None:
                    break
                yield group
            else:
                self._ledger.skip(target.path, f"{project.budget.reason} before all its tokens were read")

    @cached_property
    def _unfinished(self) -> list[list[Unfinished]]:
        """Those that are surely unfinished come first."""
        found = [
            ways
            for target in self.targets
            if "incomplete-test" in self._ledger.enabled
            for test in tests_in(self._project.members, target.source, target.touched)
            if (ways := find_unfinished(test, target.old))
        ]
        return sorted(found, key=lambda ways: ways[0].needs_proof)

    def _prepare_suggestions(self) -> None:
        """Loads the models while the JVM starts. A GPU also reads all the tests at once."""
        if self._unfinished:
            self._project.proposer.load()
            if guest := self._project.guest:
                guest.read_ahead(way.draft for ways in self._unfinished for way in ways)
