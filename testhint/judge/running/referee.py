"""Decides where a test runs, for how long, and whether its verdict can be trusted.

The unchanged test runs first, in the warm JVM. That JVM shares its libraries between runs, so a failure
there is believed only once the unchanged test has passed there twice, or once a test of its class has
failed with the same exception in a JVM of its own.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import NamedTuple

from testhint.budget import Budget
from testhint.judge.copy import Copy, Layer
from testhint.judge.maven.model import Module, TestSettings
from testhint.judge.maven.poms import pom_of
from testhint.judge.running.needs import Needs, denied_need
from testhint.judge.running.patience import Patience, patience_after
from testhint.judge.running.runner import Runner
from testhint.judge.running.transcript import Run, skipped_run
from testhint.judge.trials import TestId
from testhint.judge.workspace import Workspace

_MAY_BE_THE_JVM = re.compile(
    r"ClassNotFound|NoClassDefFound|LinkageError|IllegalAccessError|loader \S*ProjectClasses"
)
_MAY_BE_DAMAGE = re.compile(r"NotFound|NoClassDef|NoSuchFile|IOException|ClassFormatError")
# As from a class loader of the test's own.
_HITS_OUT_OF_REACH = re.compile(r"testhint[./]Hits")


class Attempt(NamedTuple):
    test: TestId
    layer: Layer
    """Empty for the unchanged test."""
    measured: Layer = MappingProxyType({})
    """Classes with probes in them, which change no verdict."""
    origin: TestId | None = None
    """For a variant, the test whose place it takes. The tree need not have it."""


class Referee:
    """For the tests of one execution of Surefire."""

    def __init__(
        self,
        workspace: Workspace,
        copy: Copy,
        budget: Budget,
        module: Module,
        settings: TestSettings,
        needs: Needs,
    ) -> None:
        self._workspace, self._copy, self._budget = workspace, copy, budget
        self._module, self._settings, self._needs = module, settings, needs
        self._encoding = module.source_sets[-1].encoding
        self._runners: dict[tuple[bool, bool], Runner] = {}
        self._unchanged: dict[TestId, Run] = {}
        self._passes: dict[TestId, list[Run]] = defaultdict(list)
        self._last_pass: dict[str, tuple[Run, Attempt]] = {}
        self._trusted: set[TestId] = set()
        self._need_own_jvm: set[str] = set()
        self._confirmed_kinds = defaultdict[str, set[str]](set)
        """For each class, the exceptions with which it has failed alike in both kinds of JVM."""

    def start(self) -> None:
        self._runner(warm=True, perturbed=False).worker.connect()

    def leave(self) -> None:
        for runner in self._runners.values():
            runner.worker.leave()

    def run_unchanged(
        self, attempt: Attempt, control: Callable[[], Layer | None], *, perturbed: bool, own_jvm: bool
    ) -> Run:
        test = attempt.test
        if need := self._known_need(test):
            return skipped_run(test, need)
        run = self._run(attempt, perturbed, own_jvm)
        self._excuse(test, run)
        doubted = {kind for each, kind in _kinds_of_failure(run).items() if each not in self._trusted}
        is_believed = own_jvm or self._is_trusted(test) or doubted <= self._confirmed_kinds[test.class_name]
        if run.failed and not run.timed_out and not is_believed:
            layer = None if _MAY_BE_THE_JVM.search(run.all_causes) else control()
            if layer and run.failed <= self._run(Attempt(test, layer)).passing:
                self._trusted |= {test, *run.failed}
            else:
                run = self._second_opinion(attempt, run, perturbed)
        if is_believed and not own_jvm:
            self._trusted |= run.failed
        if not perturbed:
            self._unchanged[test] = run
            self._unchanged |= {
                each: Run({each: result}) for each, result in run.results.items() if each != test
            }
        return run

    def run_changed(
        self, attempts: Sequence[Attempt], *, exists: bool, perturbed: bool, own_jvm: bool
    ) -> list[Run]:
        """They are of one class. `exists`: whether the tree has a class of that name that compiles."""
        for test in {each.origin or each.test for each in attempts}.difference(self._unchanged):
            if exists and not self._known_need(test):
                self._unchanged[test] = self._run(Attempt(test, {}))
                self._excuse(test, self._unchanged[test])
        needs = [self._known_need(each.origin or each.test) for each in attempts]
        runs = [
            skipped_run(each.test, need) if need else self._run(each, perturbed, own_jvm)
            for each, need in zip(attempts, needs, strict=True)
        ]
        test = attempts[0].origin or attempts[0].test
        failed = [at for at, run in enumerate(runs) if run.failed and not run.timed_out]
        if own_jvm or not failed or test.class_name in self._need_own_jvm:
            return runs
        if any(run.passed for run in runs):
            self._trusted.add(test)
        if not self._is_trusted(test):
            self._calibrate(test, attempts[failed[0]], runs[failed[0]])
        for at in failed:
            if test.class_name in self._need_own_jvm or _MAY_BE_THE_JVM.search(runs[at].all_causes):
                runs[at] = self._run(attempts[at], perturbed, own_jvm=True)
        return runs

    def _calibrate(self, test: TestId, failing: Attempt, failure: Run) -> None:
        """A test that the tree lacks is compared with the last that passed in its class."""
        unchanged, control = self._unchanged.get(test), Attempt(test, {})
        if not (unchanged and (unchanged.passed or unchanged.failed)):
            unchanged, control = self._last_pass.get(test.class_name, (None, control))
        if unchanged and unchanged.passed:
            unchanged = self._run(control)
        if unchanged and unchanged.passed:
            self._trusted.add(test)
        elif unchanged and unchanged.failed and not unchanged.timed_out:
            self._second_opinion(control, unchanged, perturbed=False)
        elif not all("Assert" in causes.partition(":")[0] for causes in failure.causes.values()):
            self._second_opinion(failing, failure, perturbed=False)

    def _second_opinion(self, attempt: Attempt, warm: Run, perturbed: bool) -> Run:
        test, exact = attempt.origin or attempt.test, self._run(attempt, perturbed, own_jvm=True)
        if exact.unfinished:
            return exact
        in_warm, in_exact = _kinds_of_failure(warm), _kinds_of_failure(exact)
        if not attempt.layer:
            self._excuse(test, exact)
        if in_warm.items() - in_exact.items():
            self._need_own_jvm.add(test.class_name)
        self._confirmed_kinds[test.class_name].update(in_exact.values())
        self._trusted.add(test)
        return exact

    def _is_trusted(self, test: TestId) -> bool:
        whole_class = TestId(test.path, test.class_name)
        return test.class_name in self._need_own_jvm or not self._trusted.isdisjoint([test, whole_class])

    def _excuse(self, test: TestId, run: Run) -> None:
        """An unchanged test is not at fault for what it is denied, or for being slow."""
        needs = {}
        for each, result in list(run.results.items()):
            if need := denied_need(run.causes.get(each, result.reason)):
                run.skip(each, need)
                needs[each] = need
            elif result.failure and result.failure.exception == "timeout" and each not in self._passes:
                run.unfinished = f"{result.failure.message}. A larger --budget gives tests longer."
                run.skip(each, run.unfinished)
        if needs and len(needs) == len(run.results):
            needs[test] = next(iter(needs.values()))
        for each, need in needs.items():
            self._needs.remember(each, self._version(each), need)

    def _known_need(self, test: TestId) -> str | None:
        return self._needs.recall(test, self._version(test))

    def _version(self, test: TestId) -> str:
        return self._module.fingerprint + self._copy.tree_blob(test.path)

    def _run(self, attempt: Attempt, perturbed: bool = False, own_jvm: bool = False) -> Run:
        test = attempt.test
        warm = not own_jvm and test.class_name not in self._need_own_jvm
        runner = self._runner(warm=warm, perturbed=perturbed)
        run = self._run_once(runner, attempt)
        if attempt.measured and _HITS_OUT_OF_REACH.search(run.all_causes):
            return self._run(attempt._replace(measured={}), perturbed, own_jvm)
        if self._repair(runner, run):
            run = self._run_once(runner, attempt)
            self._repair(runner, run)
        for each in run.passing | ({test} if run.passed else set()):
            self._passes[each].append(run)
        if run.passed:
            self._last_pass[test.class_name] = run, attempt
        return run

    def _run_once(self, runner: Runner, attempt: Attempt) -> Run:
        self._copy.show({**attempt.layer, **attempt.measured})
        return runner.run(attempt.test, self._patience(attempt), self._encoding)

    def _repair(self, runner: Runner, run: Run) -> bool:
        """Whether the run failed in a copy that it, or one before it, had damaged."""
        is_suspect = _MAY_BE_DAMAGE.search(run.all_causes) or not self._copy.is_intact(
            pom_of(self._module.folder)
        )
        if not is_suspect or not self._copy.repair():
            return False
        runner.worker.stop()
        return bool(run.failed)

    def _patience(self, attempt: Attempt) -> Patience:
        test, unknown = attempt.test, min(60.0, max(3.0, self._budget.seconds / 4))
        if test in self._passes:
            known = patience_after(self._passes[test])
            return known if attempt.layer else Patience(max(known.seconds, unknown))
        unchanged = self._unchanged.get(attempt.origin or test)
        if attempt.layer and unchanged and unchanged.failed:
            return Patience(min(unknown, 5 + 4 * unchanged.longest_silence))
        if attempt.origin and attempt.origin in self._passes:
            return patience_after(self._passes[attempt.origin])
        if attempt.origin and test.class_name in self._last_pass:
            return patience_after([self._last_pass[test.class_name][0]])
        return Patience(unknown)

    def _runner(self, *, warm: bool, perturbed: bool) -> Runner:
        if (warm, perturbed) not in self._runners:
            self._runners[warm, perturbed] = Runner(
                self._workspace, self._copy, self._budget, self._settings, warm=warm, perturbed=perturbed
            )
        return self._runners[warm, perturbed]


def _kinds_of_failure(run: Run) -> dict[TestId, str]:
    return {each: run.causes.get(each, "").partition(":")[0] for each in run.failed}
