"""Checks a past commit as if it were new."""

import time
import traceback
from collections.abc import Iterator

from msgspec import Struct

from testhint.budget import Budget
from testhint.check import check
from testhint.diff.changes import Changes
from testhint.findings import Report
from testhint.judge.trials import Trial
from testhint.project import Project
from testhint.settings import Settings
from testhint_export.evaluation.common import project_of
from testhint_hook.report_text import report_lines


class Replay(Struct, frozen=True):
    report: Report
    seconds: float
    crash: str = ""
    builds: bool = False
    """An old commit that no longer builds cannot be blocked, so it shows little."""

    def lines(self) -> Iterator[str]:
        """As the terminal shows it."""
        yield from (
            [self.crash]
            if self.crash
            else (each.plain for each in report_lines(self.report, blocks_commit=None))
        )


def replay(changes: Changes, settings: Settings, seconds: float) -> Replay:
    """Maven's set-up is done beforehand. Within the hook's budget, the check runs as the hook."""
    started, builds = time.monotonic(), False
    try:
        builds = settings.build and _set_up(changes, settings)
        started, waits = time.monotonic(), seconds > settings.hook_budget
        report, crash = (
            check(Project(changes.tree, settings, Budget(seconds), wait_for_setup=waits), changes),
            "",
        )
    except Exception:
        report, crash = Report(), traceback.format_exc()
    return Replay(report, round(time.monotonic() - started, 1), crash, builds)


def _set_up(changes: Changes, settings: Settings) -> bool:
    with project_of(changes.tree, settings).new_judge([each.path for each in changes.files]) as judge:
        return judge.run(Trial()).status == "compiles"
