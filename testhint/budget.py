"""The time that one command may take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SHORT = 30


class Budget:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def spent(self) -> bool:
        return self.remaining == 0

    @property
    def is_short(self) -> bool:
        """Whether someone is waiting, so that a good result soon beats a better one later."""
        return self.seconds < _SHORT

    @property
    def reason(self) -> str:
        """Why the work that did not fit was skipped."""
        return f"the budget of {self.seconds:g} s ran out"

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Time in this block is not counted."""
        start = time.monotonic()
        try:
            yield
        finally:
            self._end += time.monotonic() - start
