"""Runs a test in one kind of JVM, and replaces the JVM when a test has harmed it."""

from testhint.budget import Budget
from testhint.judge.compiling.units import stem
from testhint.judge.copy import Copy
from testhint.judge.maven.model import TestSettings
from testhint.judge.running.launch import standing_request, worker_for
from testhint.judge.running.patience import Patience, Watch
from testhint.judge.running.plugins import plugged_in_classes
from testhint.judge.running.transcript import Run, Transcript, skipped_run
from testhint.judge.trials import TestId
from testhint.judge.worker.client import Event
from testhint.judge.workspace import Workspace

_START_SECONDS = 60
_MAX_THREADS = 100
_MAX_HEAP_USED = 0.6


class Runner:
    def __init__(
        self,
        workspace: Workspace,
        copy: Copy,
        budget: Budget,
        settings: TestSettings,
        *,
        warm: bool,
        perturbed: bool,
    ) -> None:
        self._copy, self._budget, self._warm = copy, budget, warm
        self._folders = [path for entry in settings.class_path if (path := workspace.relative(entry))]
        self._request = standing_request(settings, warm=warm)
        self._plugins = plugged_in_classes(
            (copy.root / each for each in self._folders), self._is_project_class
        )
        self._has_strays = False
        self.worker = worker_for(workspace, settings, warm=warm, perturbed=perturbed)

    def run(self, test: TestId, patience: Patience, encoding: str) -> Run:
        if self._budget.spent:
            return Run(unfinished=self._budget.reason)
        if (refusal := self._begin(test)) and (self._budget.spent or (refusal := self._begin(test))):
            return Run(unfinished=self._budget.reason) if self._budget.spent else skipped_run(test, refusal)
        transcript = Transcript(test, encoding, self._is_project_class)
        watch = Watch(transcript.run, patience)
        last = self._listen(transcript, watch)
        self._conclude(transcript, last, watch.elapsed)
        if self._has_strays and last and last["event"] != "done":
            # A thread that an earlier test left waiting may have ended the JVM.
            return self.run(test, patience, encoding)
        return transcript.finish()

    def _begin(self, test: TestId) -> str | None:
        """Why the JVM did not take the request. A warm one may have ended since its last."""
        request = self._request | {"class": [test.class_name], "method": [test.method] if test.method else []}
        if self._plugins:
            version = self._copy.version_of_classes(but=stem(test.path))
            request |= {"plugin": self._plugins, "version": [version]}
        if not self._warm:
            # One that outlived its command still holds the classes of that tree.
            self.worker.discard()
        self.worker.send(request)
        first = self.worker.receive(min(_START_SECONDS, self._budget.remaining))
        if first and first["event"] == "ready":
            self._has_strays = first["has_strays"]
            return None
        self.worker.stop()
        said = " ".join(first.get("reason", "").split()) if first else "it hangs"
        return f"the JVM for the tests does not start ({said}). Check Surefire's argLine."

    def _listen(self, transcript: Transcript, watch: Watch) -> Event | None:
        """The event that ends the run, or None if time ran out."""
        while not self._budget.spent:
            if not (event := self.worker.receive(min(watch.remaining, self._budget.remaining))):
                break
            watch.hear(event)
            if event["event"] in ("done", "exit", "died"):
                return event
            transcript.hear(event)
        return None

    def _conclude(self, transcript: Transcript, last: Event | None, seconds: float) -> None:
        if last is None and self._budget.spent:
            transcript.run.unfinished = self._budget.reason
            # Its keeper ends it, unless it is about to finish and can stay warm.
            self.worker.leave()
            return
        if last is None:
            transcript.abort("timeout", f"it was still running after {seconds:.1f} s")
        elif last["event"] == "exit":
            transcript.abort("exit", "it called System.exit")
        elif last["event"] == "died":
            transcript.abort("crash", last["reason"].strip() or "the JVM ended")
        if not (self._warm and last and last["event"] == "done" and self._is_unharmed(last, transcript.run)):
            self.worker.stop()

    def _is_unharmed(self, done: Event, run: Run) -> bool:
        return (
            done["restored"]
            and done["threads"] < _MAX_THREADS
            and done["heap_used"] < _MAX_HEAP_USED
            and not any(map(self._is_project_class, done["strays"]))
            and "OutOfMemoryError" not in run.all_causes
        )

    def _is_project_class(self, name: str) -> bool:
        path = name.replace(".", "/")
        return any(self._copy.has(f"{folder}/{path}.class") for folder in self._folders)
