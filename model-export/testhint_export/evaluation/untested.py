"""`untested-change` on real history: commits with their tests hidden, and commits that only refactor."""

from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from testhint.findings import Report
from testhint.problem import Problem
from testhint_export.evaluation.applied import (
    faults_caught_by_author,
    faults_caught_by_suggestions,
    maven_verdicts,
)
from testhint_export.evaluation.cases import Case, cases
from testhint_export.evaluation.common import print_counts
from testhint_export.evaluation.journal import Journal
from testhint_export.evaluation.replay import Replay, replay


class _Evaluation:
    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._replays = Journal(options.results, Replay)
        self._verdicts = Journal(options.results.with_suffix(".maven.jsonl"), dict[str, str])
        self._ours = Journal(options.results.with_suffix(".pit.jsonl"), list[int])
        self._authors = Journal(options.work / "faults-caught-by-authors.jsonl", list[int])

    def of_hidden_tests(self, case: Case) -> Counter[str]:
        counts, done, limit = Counter(Commits=1), None, 0.0
        # The shortest goes first, so that it gains nothing from what a longer one remembers.
        for seconds in sorted(self._options.budget):
            if not done or done.seconds > limit / 2 or "budget" in str(done.report.skipped):
                done, limit = self._replay(case, seconds), seconds
                counts["Crashes"] += bool(done.crash)
            counts[f"With a test in {seconds:g} s"] = bool(_suggested(done.report).findings)
        assert done
        report = _suggested(self._shown(case, done).report)
        counts["Tests"] = len(report.findings)
        if self._options.maven and report.findings:
            verdicts = self._verdicts.get(case.name, partial(maven_verdicts, case, report))
            counts["Run by Maven"] = len(verdicts)
            counts["Pass under Maven"] = list(verdicts.values()).count("passes")
            for test, verdict in verdicts.items() if counts["Pass under Maven"] < len(verdicts) else ():
                print(f"  {test}: {verdict}")
        if self._options.pit:
            counts.update(self._faults(case, report))
        return counts

    def of_refactoring(self, case: Case) -> Counter[str]:
        done = self._shown(case, self._replay(case, max(self._options.budget)))
        counts = Counter({"Commits": 1, "Crashes": int(bool(done.crash)), "untested-change": 0})
        counts.update(each.rule for each in done.report.findings)
        counts["With something skipped"] = bool(done.report.skipped)
        return counts

    def _replay(self, case: Case, seconds: float) -> Replay:
        done = self._replays.get(
            f"{case.name} {seconds:g}", lambda: replay(case.changes(), case.settings, seconds)
        )
        found = "crash" if done.crash else " ".join(each.rule for each in done.report.findings) or "nothing"
        print(f"{case.name}, {done.seconds:g} of {seconds:g} s: {found}", flush=True)
        return done

    def _shown(self, case: Case, done: Replay) -> Replay:
        if self._options.show or done.crash:
            print(f"{case.title}\n{case.clone} at {case.checked:.8}", *done.lines(), "", sep="\n", flush=True)
        return done

    def _faults(self, case: Case, report: Report) -> dict[str, int]:
        """A commit with no suggestion counts too, with no fault caught."""
        authors = self._authors.get(case.name, lambda: _if_pit_runs(partial(faults_caught_by_author, case)))
        ours = [0]
        if authors and report.findings:
            ours = self._ours.get(
                case.name, lambda: _if_pit_runs(partial(faults_caught_by_suggestions, case, report))
            )
        if not authors:
            return {"PIT cannot run": 1}
        return {
            "Faults: ours": sum(ours),
            "author's": authors[0],
            "author's where we have a test": authors[0] * bool(report.findings),
        }


def evaluate_untested(options: Namespace) -> None:
    _count(options, _Evaluation(options).of_hidden_tests, refactorings=False)


def evaluate_refactorings(options: Namespace) -> None:
    _count(options, _Evaluation(options).of_refactoring, refactorings=True)


def _count(options: Namespace, evaluate: Callable[[Case], Counter[str]], *, refactorings: bool) -> None:
    counts = defaultdict[str, Counter[str]](Counter)
    for case in cases(options, refactorings=refactorings):
        if options.choose:
            print(case.name, case.title, flush=True)
        counts[case.project].update(["Commits"] if options.choose else evaluate(case))
    print_counts(counts)


def _suggested(report: Report) -> Report:
    findings = (each for each in report.findings if each.rule == "untested-change" and each.edits)
    return replace(report, findings=tuple(each for each in findings if each.evidence == "passes"))


def _if_pit_runs(count: Callable[[], int]) -> list[int]:
    try:
        return [count()]
    except Problem as problem:
        print(f"  {problem}")
        return []
