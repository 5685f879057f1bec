"""Times testhint from process start to exit, against Python, PMD and Maven in the same run.

    python benchmarks/commands.py PROJECT

PROJECT is a git checkout, or a module's folder in one, with 2,000 lines in methods. It is cloned, and the
commits are made of its own code: they fill in methods, break one token, or leave a test's assertions out.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

import peers
import scenarios
from checkout import HOOK, Checkout
from scenarios import Change, first_lines, size_of, writing
from timing import machine, median_seconds, run_quietly

from testhint.diff.tree import committed_tree
from testhint.judge.worker.client import stop_workers
from testhint_export.evaluation.common import open_folder, print_table, project_of

PARTS = ("peers", "large", "tenfold", "others", "action")
QUICK = (*HOOK, "--no-build")
_LARGE = 5000
_TRIES = 4


class Benchmark:
    def __init__(self, folder: Path, work: Path, repeats: int) -> None:
        original, self._prefix = open_folder(folder)
        self._work = work
        self._clone = partial(
            Checkout, original.tree.root, encoding_of=original.index.encoding_of, repeats=repeats
        )
        self._small = self._clone(work / "small")
        self._project = project_of(committed_tree(self._small.root, "HEAD"), original.settings)
        self._methods = list(scenarios.methods_of(self._project, self._prefix))
        self._times: dict[str, float] = {}
        self.rows: list[dict[str, object]] = []

    def commits(self) -> None:
        """The small repository. Everything else is compared with it."""
        wide = first_lines(self._methods, 200)
        self._small.stage(writing(first_lines(self._methods, 20)))
        first = self._small.seconds("check", "--budget=10", repeats=1)
        self._row("The first run, with Maven's set-up", first)
        self._choose()
        self._commits = {
            "No Java changed": (Change(after={"notes.txt": ""}), HOOK[:2]),
            f"{size_of(wide)} lines, `--no-build`": (writing(wide), QUICK),
            "One incomplete test": (self._unfinished, HOOK),
            "A broken token": (self._broken, HOOK),
            f"{size_of(self._covered)} well-covered lines": (writing(self._covered), HOOK),
        }
        for name, (change, command) in self._commits.items():
            self._times[name], found = self._time(self._small, change, command)
            self._row(name, self._times[name], found)

    def peers(self) -> None:
        python = median_seconds(lambda: run_quietly([sys.executable, "-c", "pass"], self._work), 15)
        nothing, wide, *built = (row for row in self.rows if row[""] in self._commits)
        nothing |= {
            "Against": f"{self._times[nothing['']] / python:.1f}x Python's {python:.3f} s",
            "Target": "4x",
        }
        maven = peers.maven_seconds(self._small, self._prefix, self._test, 3)
        pmd = peers.pmd_seconds(
            (self._small.root / path for path in self._commits[wide[""]][0].after), self._work / "pmd", 3
        )
        others = [("PMD", pmd, 8), ("Maven", maven, 8), ("Maven", maven, 4), ("Maven", maven, 4)]
        for row, (peer, seconds, target) in zip([wide, *built], others, strict=True):
            ratio = seconds / self._times[row[""]]
            row |= {"Against": f"{ratio:.1f}x faster than {peer}'s {seconds:.1f} s", "Target": f"{target}x"}

    def large(self) -> None:
        large = self._clone(self._work / "large")
        large.extend(scenarios.filler(self._prefix, _LARGE - len(self._project.index.paths)))
        for name, (change, command) in self._commits.items():
            seconds, found = self._time(large, change, command)
            self._row(
                f"{name}, among {_LARGE:,} files",
                seconds,
                found,
                f"{seconds / self._times[name]:.2f}x the time",
                "1.5x",
            )

    def tenfold(self) -> None:
        _, wide, *_, covered = self._commits
        for name, methods, lines in ((wide, self._methods, 2000), (covered, self._all_covered, 200)):
            chosen = first_lines(methods, lines)
            seconds, found = self._time(self._small, writing(chosen), self._commits[name][1], repeats=1)
            title = f"{size_of(chosen):,} {name.partition(' ')[2]}"
            growth = size_of(chosen) / int(name.partition(" ")[0])
            against = f"{seconds / self._times[name]:.1f}x the time, for {growth:.1f}x the lines"
            self._row(title, seconds, found, against, "10x")

    def others(self) -> None:
        small = self._small
        many = first_lines(self._methods, 2000)
        small.stage(writing(many))
        small.set_up()
        for budget in (2, 10):
            seconds = small.seconds("check", f"--budget={budget}", repeats=1)
            title = f"{size_of(many):,} lines, `--budget {budget}`"
            self._row(title, seconds, "", f"{seconds - budget:+.2f} s", "+1 s")
        small.stage(self._unfinished)
        small.set_up()
        self._row(
            "One incomplete test, with no JVM running", small.seconds(*HOOK, repeats=1, before=stop_workers)
        )
        line = self._test.source.line_of(self._test.node.child_by_field_name("body").start_byte) + 1
        self._row("`suggest`", small.seconds("suggest", f"{self._test.source.path}:{line}"))
        self._row("`apply`", small.seconds("apply", repeats=1, before=partial(small.report, *HOOK)))
        self._row("`post`, to a local server", peers.post_seconds(small, self._broken, self._work))

    def action(self) -> None:
        self._row("The Action's installation", peers.action_seconds(self._work / "action"))

    def memory(self) -> None:
        self.rows.append(
            {
                "": "Python's peak memory",
                "Against": f"{self._small.peak_megabytes:.0f} MB",
                "Target": "500 MB",
            }
        )

    def _choose(self) -> None:
        """The first commit of each kind that gives the result for which the target is set."""
        project, paths = (
            self._project,
            [path for path in self._project.index.paths if path.startswith(self._prefix)],
        )
        with project.new_judge(paths) as judge:
            found = []
            for subject in scenarios.subjects(project, self._prefix, judge):
                found.append(subject)
                if size_of(method for each in found for method in each.covered) >= 220:
                    break
            sized = [(each, first_lines(each.covered, 20)) for each in found]
            sized = sorted(sized, key=lambda each: -min(20, size_of(each[1])))[:_TRIES]
            slips = [
                slip for each in sized for slip in islice(scenarios.with_a_slip(project, judge, *each), 2)
            ]
        self._all_covered = [method for each in found for method in each.covered]
        self._covered = sized[self._first((writing(methods) for _, methods in sized), "nothing")][1]
        self._broken = slips[self._first(slips, "1 breaking-token")]
        tests = [test for each in found for test in islice(scenarios.unfinished_tests(project, each), 2)]
        self._test, self._unfinished = tests[
            self._first((change for _, change in tests), "1 incomplete-test")
        ]

    def _first(self, changes: Iterable[Change], wanted: str) -> int:
        """Where none does, the table shows what was found instead."""
        for number, change in enumerate(islice(changes, _TRIES)):
            self._small.stage(change)
            self._small.set_up()
            if self._small.findings(*HOOK) == wanted:
                return number
        return 0

    def _time(
        self, checkout: Checkout, change: Change, command: tuple[str, ...], repeats: int = 0
    ) -> tuple[float, str]:
        checkout.stage(change)
        if command == HOOK:
            checkout.set_up()
        found = checkout.findings(*command)
        return checkout.seconds(*command, repeats=repeats), found

    def _row(self, name: str, seconds: float, found: str = "", against: str = "", target: str = "") -> None:
        print(f"{name}: {seconds:.2f} s", file=sys.stderr)
        self.rows.append(
            {"": name, "Found": found, "Seconds": f"{seconds:.2f}", "Against": against, "Target": target}
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the clones and the cache there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.keep or Path(temporary)).absolute()
        os.environ["TESTHINT_CACHE"] = str(work / "cache")
        # As after `pip install`, Python need not compile testhint and its libraries at every start.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(work / "bytecode")
        run_quietly(
            [sys.executable, "-c", "import onnxruntime, testhint.check, testhint.verification"], Path.cwd()
        )
        benchmark = Benchmark(options.project, work, options.repeats)
        try:
            for part in ("commits", *options.parts, "memory"):
                getattr(benchmark, part)()
        finally:
            stop_workers()
            print_table(benchmark.rows)
    print(machine())


if __name__ == "__main__":
    main()
