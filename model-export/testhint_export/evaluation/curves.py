"""Recall against noise, as each detector's threshold moves."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from testhint_export.calibration import threshold_for
from testhint_export.evaluation.detectors import Detector

_TITLES = {"planted": "Planted wrong variables", "real": "Real bugs"}


def recall_at(detector: Detector, kind: str, rate: float, lines: int) -> float:
    """In percent, at that many flags per 1,000 lines."""
    threshold, bugs = threshold_for(rate, detector.doubts["noise"], lines), detector.doubts[kind]
    return 100 * sum(doubt >= threshold for doubt in bugs) / (len(bugs) or 1)


def plot_recall(detectors: Sequence[Detector], lines: int, file: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure, rates = Figure(figsize=(9, 3.4), layout="constrained"), np.geomspace(0.03, 20, 40).tolist()
    for number, (kind, title) in enumerate(_TITLES.items(), 1):
        axes = figure.add_subplot(1, len(_TITLES), number)
        for each, style in zip(detectors, ("-", "--", ":"), strict=False):
            axes.plot(rates, [recall_at(each, kind, rate, lines) for rate in rates], style, label=each.name)
        axes.set(
            title=title, xscale="log", xlabel="Flags per 1,000 lines of released code", ylabel="Found, %"
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    figure.axes[-1].legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "testhint"}):
        figure.savefig(file, metadata={"Date": None})
