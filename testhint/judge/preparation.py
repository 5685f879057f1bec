"""Gets the copy and Maven's answers ready, in the background, for the modules that a check needs."""

import pickle
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout

import testhint
from testhint.diff.tree import Entry, Tree
from testhint.judge.copy import PLAIN_FILE, Copy
from testhint.judge.maven.inputs import Listing, fingerprint, plain_resources, surroundings
from testhint.judge.maven.model import Module, SourceSet
from testhint.judge.maven.poms import all_modules, module_of, pom_of, reactor_of, read_pom
from testhint.judge.state import State, load_state
from testhint.judge.worker.client import await_workers, start_detached, stop_workers
from testhint.judge.workspace import Workspace
from testhint.problem import Problem

# So many edited sources, as after a pull, may never compile within a hook's budget.
_TOO_MANY_FOR_THE_WORKER = 150
_DEFERRED = "Maven sets their module up after this check, in the background."
_RUN_SETUP = "import sys; sys.path.append(sys.argv[1]); from testhint.judge.maven.setup import main; main()"


class Cancelled(Exception):
    """Nothing needs the build, or nothing waits for it any longer."""


class Preparation:
    def __init__(
        self,
        tree: Tree,
        paths: Collection[str],
        optional_paths: Collection[str],
        maven_arguments: Sequence[str],
        seconds: float,
        cancelled: threading.Event,
        *,
        detached: bool,
    ) -> None:
        self._tree, self._maven_arguments = tree, maven_arguments
        self._listing, self._surroundings = Listing(tree.entries), surroundings(maven_arguments)
        self.wanted = _modules_of(tree, [*paths, *optional_paths])
        self._may_wait = set(self.wanted).difference(_modules_of(tree, paths)) if detached else set()
        self._deferred: list[str] = []
        self._seconds, self._detached = seconds, detached
        self._held = ExitStack()
        self._cancelled = cancelled
        self.workspace = Workspace.of(tree.root)
        self.step = ""
        """What it is waiting for, if that may take long."""
        self.state = State()
        self.modules: list[Module] = []
        self.behind: dict[str, set[str]] = {}
        self._failures: dict[str, str] = {}

    def run(self) -> Copy:
        if not self.wanted:
            raise Cancelled
        self._held.enter_context(self._wait_for(self.workspace.lock("use"), "Waiting for another testhint"))
        self._wait_for_setup()
        self.workspace.create()
        await_workers(self.workspace.name)
        copy = Copy(self.workspace, self._tree)
        stale = [each for each in self.wanted if not self._is_fresh(each) or self._is_far_behind(each)]
        self._refresh(copy, stale)
        return copy

    def remake(self, copy: Copy, sources: Collection[str]) -> None:
        """For sources whose classes only Maven can make."""
        owners, closure = set(_modules_of(self._tree, sources)), self.state.closure
        self._refresh(copy, [each for each in self.wanted if owners & {m.folder for m in closure([each])}])

    def _refresh(self, copy: Copy, stale: Sequence[str]) -> None:
        self._deferred += [each for each in stale if each in self._may_wait]
        self.wanted = [each for each in self.wanted if each not in self._deferred]
        if urgent := [each for each in stale if each in self.wanted]:
            self._set_up(copy, urgent)
        else:
            self._show(copy)

    def _set_up(self, copy: Copy, folders: Sequence[str]) -> None:
        self.step = "Setting up with Maven"
        others = {folder: why for folder, why in self._failures.items() if folder not in folders}
        self._failures = others | {
            each: self.state.failures[each] for each in folders if each in self.state.failures
        }
        self._start_setup(copy, folders)
        self._wait_for_setup()
        interrupted = "set-up was interrupted. Run testhint again."
        failed = [folder for folder in folders if not self._is_fresh(folder)]
        self._failures = others | {folder: self.state.failures.get(folder, interrupted) for folder in failed}
        self._show(copy)

    def set_up_deferred(self, copy: Copy) -> None:
        """In the background, for later commits. One that has failed is left to a command that waits."""
        if folders := [each for each in self._deferred if each not in self.state.failures]:
            self._start_setup(copy, folders)

    def obstacle_to(self, folder: str) -> str | None:
        """Why the module is not set up."""
        if folder in self._deferred:
            return self.state.failures.get(folder, _DEFERRED)
        return self._failures.get(folder)

    def release(self) -> None:
        """Ends a set-up that is not detached, and frees the workspace."""
        self._held.close()

    def _wait_for(self, lock: BaseFileLock, step: str) -> AbstractContextManager[object]:
        deadline = time.monotonic() + self._seconds + 30
        while True:
            with suppress(Timeout):
                return lock.acquire(timeout=0.05, poll_interval=0.02)
            self.step = step
            if self._cancelled.is_set():
                raise Cancelled
            if time.monotonic() > deadline:
                raise Problem("another testhint is using this project's build", "Run again when it has ended")

    def _wait_for_setup(self) -> None:
        with self._wait_for(self.workspace.lock("setup"), "Setting up with Maven"):
            self.state = load_state(self.workspace)
        self.step = ""

    def _is_fresh(self, folder: str) -> bool:
        modules = self.state.closure([folder])
        if folder in self.state.failures or folder not in self.state.modules:
            return False
        if len(modules) != len(self.state.modules[folder].upstream) + 1:
            return False
        return all(
            each.fingerprint == fingerprint(each, self._listing, self._surroundings) for each in modules
        )

    def _is_far_behind(self, folder: str) -> bool:
        sets = [(module, each) for module in self.state.closure([folder]) for each in module.source_sets]
        return sum(len(self._edited(*each)) for each in sets) >= _TOO_MANY_FOR_THE_WORKER

    def _edited(self, module: Module, source_set: SourceSet) -> set[str]:
        entries, units = self._tree.entries, self.state.compiled[source_set.name].units
        listed = (path for root in source_set.roots for path in self._listing.under(root))
        blobs = module.products | {path: entries[path].blob for path in listed}
        edited = {path for path, unit in units.items() if blobs.get(path) != unit.blob}
        return edited.union(path for path in blobs.keys() - units.keys() if module.owner(path) is source_set)

    def _start_setup(self, copy: Copy, folders: Sequence[str]) -> None:
        from testhint.judge.maven.history import lend_history
        from testhint.judge.maven.setup import Job

        stop_workers(self.workspace.name)
        copy.clear_for_maven()
        lend_history(self._tree.root, copy.root)
        tree, by_reactor = self._tree, defaultdict(list)
        for folder in folders:
            by_reactor[reactor_of(tree, folder)].append(folder)
        packaging = {
            folder: read_pom(tree, folder).findtext("{*}packaging", "") for folder in all_modules(tree)
        }
        job = Job(
            workspace=self.workspace.name,
            entries=dict(tree.entries),
            modules_by_reactor=by_reactor,
            parent_poms=[pom_of(folder) for folder, kind in packaging.items() if kind.strip() == "pom"],
            maven_arguments=self._maven_arguments,
            surroundings=self._surroundings,
            seconds=self._seconds,
            outlives_command=self._detached,
        )
        process = start_detached(["-P", "-c", _RUN_SETUP, str(Path(testhint.__file__).parent.parent)])
        assert process.stdin and process.stdout
        self._held.callback(self._let_go, process)
        pickle.dump(job, process.stdin)
        process.stdin.flush()
        with process.stdout:
            process.stdout.readline()

    def _let_go(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin
        with suppress(OSError):
            process.stdin.close()

    def _show(self, copy: Copy) -> None:
        """Puts the outputs of the modules in their places."""
        self.modules = self.state.closure(set(self.wanted).difference(self._failures))
        outputs: dict[str, Entry] = {}
        swept = set()
        for module in self.modules:
            resources = plain_resources(module, self._listing)
            outputs |= {target: self._tree.entries[source] for target, source in resources.items()}
            made = dict(module.products)
            for each in module.source_sets:
                made |= self.state.compiled[each.name].files()
                self.behind[each.name] = self._edited(module, each)
                swept |= {each.output, self.workspace.relative(each.option("-s") or "") or each.output}
            outputs |= {path: Entry(PLAIN_FILE, blob) for path, blob in made.items()}
        copy.sync(outputs, sorted(swept))


def _modules_of(tree: Tree, paths: Collection[str]) -> list[str]:
    return sorted({found for path in paths if (found := module_of(tree, path)) is not None})
