"""A clone in which a change is staged, and commands are timed from process start to exit."""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil
from scenarios import Change
from timing import run_quietly

from testhint.diff.git import IDENTITY, git, git_line

TESTHINT = str(Path(sys.executable).with_name("testhint"))
HOOK = ("check", "--hook", "--budget=29")
"""Time enough that nothing is left out, and short of the budget at which testhint looks harder."""


class Checkout:
    def __init__(self, project: Path, root: Path, encoding_of: Callable[[str], str], repeats: int) -> None:
        if not root.exists():
            git(project, "clone", "--quiet", "--shared", ".", str(root))
        self.root, self._encoding_of, self._repeats = root, encoding_of, repeats
        self._start, self._change = git_line(project, "rev-parse", "HEAD"), Change()
        self._numbers = itertools.count(time.time_ns())
        self.peak_megabytes = 0.0
        self.stage(Change())

    def extend(self, files: Mapping[str, str]) -> None:
        self.stage(Change(before=dict(files), after=dict(files)))
        self._start = git_line(self.root, "rev-parse", "HEAD")

    def stage(self, change: Change) -> None:
        git(self.root, "reset", "--quiet", "--hard", self._start)
        self._write(change.before)
        git(self.root, *IDENTITY, "commit", "--quiet", "--no-verify", "--allow-empty", "--message=Before")
        self._write(change.after)
        self._change = change

    def set_up(self) -> None:
        """Waits for the modules of related tests, which the hook would leave to the background."""
        self.report("check", "--budget=10")

    def report(self, *arguments: str) -> dict:
        """It is not timed, so it also watches the memory. `ru_maxrss` would count Maven's and our own."""
        with tempfile.TemporaryFile() as output:
            process = psutil.Popen([TESTHINT, *arguments, "--format=json"], cwd=self.root, stdout=output)
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    self.peak_megabytes = max(self.peak_megabytes, process.memory_info().rss / 2**20)
                time.sleep(0.005)
            output.seek(0)
            return json.load(output)

    def findings(self, *arguments: str) -> str:
        report = self.report(*arguments)
        found = Counter(each["rule"] for each in report["findings"])
        found["skipped"] = sum(each["path"] != "." for each in report["skipped"])
        return ", ".join(f"{count} {name}" for name, count in found.items() if count) or "nothing"

    def seconds(self, *arguments: str, repeats: int = 0, before: Callable[[], object] | None = None) -> float:
        """The median. Each run gets files that no run has seen, as each real commit does."""
        times = []
        for _ in range(repeats or self._repeats):
            self._write(
                {path: f"{text}// {next(self._numbers)}\n" for path, text in self._change.after.items()}
            )
            if before:
                before()
            started = time.perf_counter()
            done = subprocess.run([TESTHINT, *arguments], cwd=self.root, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - started)
            if done.returncode not in (0, 1):
                raise SystemExit(f"testhint {' '.join(arguments)} failed")
        return statistics.median(times)

    def _write(self, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode(self._encoding_of(path)))
        run_quietly(["git", "add", "--all"], self.root)
