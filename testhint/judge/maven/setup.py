"""The process that runs Maven in the copy and records what it learns. It may outlive the command."""

import os
import pickle
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from testhint.diff.tree import Entry
from testhint.judge.compiling.dependents import changes_between
from testhint.judge.maven.harvest import Harvest
from testhint.judge.maven.inputs import Listing, fingerprint
from testhint.judge.maven.invocation import Invocation
from testhint.judge.maven.model import Module
from testhint.judge.state import load_state, save_state
from testhint.judge.worker.jdk import coverage_jars, driver_jar, worker_jar
from testhint.judge.workspace import Workspace, trim_cache
from testhint.problem import Problem


@dataclass(frozen=True)
class Job:
    workspace: str
    entries: dict[str, Entry]
    modules_by_reactor: dict[str, list[str]]
    parent_poms: list[str]
    maven_arguments: Sequence[str]
    surroundings: str
    seconds: float
    outlives_command: bool


class Setup:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._workspace = Workspace(job.workspace)
        self._listing = Listing(job.entries)
        self._state = load_state(self._workspace)
        self.is_done = False
        self.invocation = Invocation(self._workspace, job.maven_arguments, job.seconds)

    def run(self) -> None:
        for reactor, modules in self._job.modules_by_reactor.items():
            self._set_up(reactor, modules)
        save_state(self._workspace, self._state)
        self.is_done = True

    def _set_up(self, reactor: str, modules: list[str]) -> None:
        try:
            self._build(reactor, modules)
        except Problem as problem:
            self._state.failures |= dict.fromkeys(modules, str(problem))
            if "Could not find the selected project" in str(problem) and len(modules) == 1:
                # Only a profile that is not active lists it.
                self._set_up(modules[0], modules)
            elif len(modules) > 1 and str(problem).startswith("Maven failed"):
                for module in modules:
                    self._set_up(reactor, [module])
        except Exception as crash:
            reason = f"set-up crashed ({crash!r}). Please report this, with {self._workspace.maven_log}."
            self._state.failures |= dict.fromkeys(modules, reason)

    def _build(self, reactor: str, modules: list[str]) -> None:
        maven = self.invocation.find_maven(reactor)
        self._state.maven = f"{maven.version} in {maven.home}"
        report = self.invocation.ask(maven, reactor, modules)
        harvests = [Harvest(self._workspace, self._listing, lines, maven.jdk) for lines in report.values()]
        for harvest in harvests:
            harvest.collect()
            self._compile_tools(harvest)
        for harvest in harvests:
            siblings = (other.module for other in harvests if other is not harvest)
            harvest.note_use_by(each for sibling in siblings for each in sibling.source_sets)
            self._tell_dependents(harvest)
            self._forget_users_of_lost_jars(harvest.module)
        for harvest in harvests:
            self._record(harvest)

    def _compile_tools(self, harvest: Harvest) -> None:
        for source_set in harvest.module.source_sets:
            worker_jar(source_set.jdk)
            coverage_jars(source_set.jdk, harvest.module.jacoco)
        for settings in harvest.module.test_settings:
            if settings.driver:
                driver_jar(settings.jdk, settings.driver, settings.class_path)

    def _tell_dependents(self, harvest: Harvest) -> None:
        """Modules that Maven did not build this time were compiled against the classes that it replaced."""
        state, workspace = self._state, self._workspace
        for source_set in harvest.module.source_sets:
            old = state.compiled[source_set.name].files() if source_set.name in state.compiled else {}
            changes = changes_between(old, harvest.compiled[source_set.name].files(), workspace.stored)
            for other in state.downstream(source_set, str(workspace.copy / source_set.output)):
                state.compiled[other.name].pending += changes

    def _forget_users_of_lost_jars(self, module: Module) -> None:
        """A module is packaged only when it is built along with a sibling that needs its jar."""
        old = self._state.modules.get(module.folder, module)
        lost = {str(self._workspace.copy / path) for path in old.products.keys() - module.products.keys()}
        for other in self._state.modules.values():
            if any(lost.intersection(each.class_path) for each in other.source_sets):
                other.fingerprint = ""

    def _record(self, harvest: Harvest) -> None:
        state, module = self._state, harvest.module
        module.named_inputs += self._job.parent_poms
        module.fingerprint = fingerprint(module, self._listing, self._job.surroundings)
        for replaced in state.modules[module.folder].source_sets if module.folder in state.modules else ():
            del state.compiled[replaced.name]
        state.modules[module.folder] = module
        state.compiled |= harvest.compiled
        state.failures.pop(module.folder, None)


def _cancel_with_command(setup: Setup) -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    if not setup.is_done:
        setup.invocation.cancel()
        os._exit(1)


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    with Workspace(job.workspace).lock("setup"):
        # This fails if the command has died meanwhile, when another may already be using the copy.
        os.write(sys.stdout.fileno(), b"locked\n")
        setup = Setup(job)
        if not job.outlives_command:
            threading.Thread(target=_cancel_with_command, args=[setup], daemon=True).start()
        setup.run()
    trim_cache()
