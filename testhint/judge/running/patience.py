"""How long a test may go without progress, from how long it took before."""

import math
import time
from typing import NamedTuple

from testhint.judge.running.transcript import Run
from testhint.judge.worker.client import Event

# Fewer than this is no sign of a JVM that is warming up.
_CLASSES_OF_A_COLD_JVM = 3


class Patience(NamedTuple):
    seconds: float
    work: float = math.inf
    """In seconds of the processor. It ends a busy loop early, and no test that a busy machine holds up."""


def patience_after(runs: list[Run]) -> Patience:
    """For a changed version of what finished in these runs."""
    silence, work = max(run.longest_silence for run in runs), max(run.longest_work for run in runs)
    return Patience(1.5 + 4 * silence, 0.35 + 4 * work)


class Watch:
    """Follows one run, and notes its longest pauses there."""

    def __init__(self, run: Run, patience: Patience) -> None:
        self._run, self._patience = run, patience
        self._start = self._progress = time.monotonic()
        self._last_sign: Event | None = None
        self._work = 0.0

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def remaining(self) -> float:
        is_spinning = self._work > self._patience.work
        return 0 if is_spinning else self._progress + self._patience.seconds - time.monotonic()

    def hear(self, event: Event) -> None:
        now, sign = time.monotonic(), self._last_sign
        self._run.longest_silence = max(self._run.longest_silence, now - self._progress)
        if event["event"] != "heartbeat":
            self._progress, self._last_sign, self._work = now, None, 0
        elif not sign or event["attaching"] or event["loaded"] - sign["loaded"] >= _CLASSES_OF_A_COLD_JVM:
            self._progress, self._last_sign, self._work = now, event, 0
        else:
            self._work = event["worked"] - sign["worked"]
            self._run.longest_work = max(self._run.longest_work, self._work)
