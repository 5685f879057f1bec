"""Flags from source alone: noise on released code, and recall of planted and real bugs."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from testhint.index.index import is_test_path
from testhint_export.calibration import lines_of_code
from testhint_export.evaluation.common import open_each, print_table
from testhint_export.evaluation.curves import plot_recall, recall_at
from testhint_export.evaluation.detectors import Detector, baseline_detectors, bundled_detector
from testhint_export.evaluation.flag_cases import real_bugs, released_files, wrong_variables

_RATES = (0.1, 1, 10)


def evaluate_flags(options: Namespace) -> None:
    detectors = [bundled_detector(), *(baseline_detectors(options.baselines) if options.baselines else ())]
    sizes, repositories = Counter[str](), Counter[str]()
    for _, project, prefix in open_each(options.projects):
        for source in released_files(project, prefix, options.lines, options.seed):
            lines = lines_of_code(source)
            sizes.update({"lines": lines, "main lines": lines * (not is_test_path(source.path))})
            readings = [each.read_released(project, source) for each in detectors]
            for fix in readings[0].flags["`high`"] if options.show else ():
                line = source.line_of(fix.start)
                text = source.lines[line - 1].strip()
                print(f"{fix.doubt:.1f} {source.path}:{line} {fix.old} -> {fix.new}: {text}")
        for planted in list(islice(wrong_variables(project, prefix, options.seed), options.count)):
            sizes["planted"] += 1
            for each in detectors:
                each.read_planted(project, planted)
    for real in real_bugs(options.fixes, options.clones) if options.fixes else ():
        repositories[real.repository] += 1
        for each in detectors:
            each.read_real(real)
    print(
        f"{sizes['lines']} lines of code ({sizes['main lines']} of main code),",
        f"{sizes['planted']} planted wrong variables, {repositories.total()} real fixes",
    )
    rules = [(f"{each.name}: {rule}", counts) for each in detectors for rule, counts in each.counts.items()]
    print_table([{"": rule, **_noise_and_recall(counts, sizes, repositories)} for rule, counts in rules])
    print_table([{"%": rule, **papers_measures(counts, sizes["planted"])} for rule, counts in rules])
    _print_at_equal_noise(detectors, sizes["lines"])
    if options.plot:
        plot_recall(detectors, sizes["lines"], options.plot)


def _noise_and_recall(
    counts: Counter[str], sizes: Counter[str], repositories: Counter[str]
) -> dict[str, object]:
    return {
        "Flags per 1,000 lines": round(1000 * _share(counts["noise"], sizes["lines"]), 2),
        "In main code": round(1000 * _share(counts["main noise"], sizes["main lines"]), 2),
        "Planted variables, %": round(100 * _share(counts["repaired"], sizes["planted"]), 1),
        "Real bugs, %": round(100 * _share(counts["real"], repositories.total()), 1),
        **{name: f"{counts[name]} of {size}" for name, size in repositories.items()},
    }


def papers_measures(counts: Counter[str], files: int) -> dict[str, float]:
    """For that many files, each read once with one bug and once without."""
    detection, prediction = (_share(counts[each], counts["flags"]) for each in ("detected", "repaired"))
    found = counts["faulty files flagged"]
    precision, recall = _share(found, found + counts["sound files flagged"]), _share(found, files)
    shares = {
        "EDA": detection,
        "EPA": prediction,
        "MA": (detection + prediction) / 2,
        "Files: precision": precision,
        "Files: recall": recall,
        "Files: F1": _share(2 * precision * recall, precision + recall),
    }
    return {name: round(100 * share, 1) for name, share in shares.items()}


def _print_at_equal_noise(detectors: Sequence[Detector], lines: int) -> None:
    print_table(
        [
            {"Recall, %": each.name}
            | {
                f"{kind} at {rate} flags": f"{recall_at(each, kind, rate, lines):.1f}"
                for kind in ("planted", "real")
                for rate in _RATES
            }
            for each in detectors
        ]
    )


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0
