"""Sets the thresholds of flags by how much noise they make on released code."""

from collections.abc import Iterable

from testhint.index.source import Source
from testhint.index.tokens import lex_with_offsets
from testhint.runtime.folders import Thresholds

FLAGS_PER_THOUSAND_LINES = {"low": 0.07, "high": 0.8, "low_without_build": 0.05}
"""Under the limits of 0.1 and 1 that the docs promise, since other projects differ from these."""


def lines_of_code(source: Source) -> int:
    return len(set(map(source.line_of, lex_with_offsets(source.text)[1])))


def threshold_for(rate: float, noise: Iterable[float], lines: int) -> float:
    """The least at which no more than that many of 1,000 lines are flagged. `noise` has a doubt a line."""
    ranked = sorted(noise, reverse=True) or [0.0]
    return round(ranked[min(int(rate * lines / 1000), len(ranked) - 1)] + 0.01, 2)


def calibrate(noise: list[float], lines: int) -> Thresholds:
    rates = FLAGS_PER_THOUSAND_LINES.items()
    return Thresholds(**{name: threshold_for(rate, noise, lines) for name, rate in rates})
