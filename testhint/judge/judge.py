"""The judge: says whether candidates compile and pass, as the project's Maven build would."""

import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

from testhint.budget import Budget
from testhint.diff.tree import Tree
from testhint.judge.maven.poms import module_of
from testhint.judge.submodules import with_submodules
from testhint.judge.trials import LineRun, MethodVariant, Outcome, TestId, Trial
from testhint.problem import Problem
from testhint.progress import Progress, silent

if TYPE_CHECKING:
    from testhint.judge.preparation import Preparation
    from testhint.judge.session import Session

_NO_POM = "it is in no Maven project: no pom.xml was found above it. Add the POM to git, or use --no-build."
_NOT_A_SOURCE = (
    "Maven does not compile this file. Move it into a source folder of its module, or use --no-build."
)
_STILL_SETTING_UP = "Maven is still setting up, in the background. Run `testhint check` to wait for it."
_IN_USE = "another testhint is using this project's build. Run again when it has ended."


class Judge:
    """A context manager, for one thread. Entering it starts to prepare in the background.

    `paths` are the changed files, and `optional_paths` the test files that may be run: they choose the
    modules. With `wait_for_setup`, waiting for Maven is outside the budget. Without it, nothing waits past
    the budget or for an optional module, and Maven goes on after the command has ended.
    """

    def __init__(
        self,
        tree: Tree,
        paths: Collection[str],
        budget: Budget,
        *,
        optional_paths: Collection[str] = (),
        wait_for_setup: bool = True,
        maven_arguments: Sequence[str] = (),
        setup_seconds: float = 600,
        progress: Progress = silent,
    ) -> None:
        self._tree, self._paths, self._budget, self._progress = tree, sorted(paths), budget, progress
        self._wait_for_setup, self._maven_arguments = wait_for_setup, tuple(maven_arguments)
        self._optional_paths, self._setup_seconds = sorted(optional_paths), setup_seconds
        self._thread = threading.Thread(target=self._prepare, name="judge", daemon=True)
        self._closing = threading.Event()
        self._preparation: Preparation | None = None
        self._session: Session | None = None
        self._obstacle = ""
        self._crash: Exception | None = None
        self.why_no_coverage = ""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_details: object) -> None:
        self._closing.set()
        # Long enough to hand a first set-up to its own process. Whatever is cut short is repaired later.
        self._thread.join(0.5 if error_type else max(0.8, min(5, self._budget.remaining)))
        if not self._thread.is_alive():
            self._release()

    def unavailable(self, path: str) -> str | None:
        """Why this file cannot be judged at all, with the remedy. Waits for set-up."""
        module = module_of(self._tree, path)
        if module is None:
            return _NO_POM
        if reason := self._wait(module):
            return reason
        assert self._preparation and self._session
        if self._session.owner(path):
            return None
        if obstacle := self._preparation.obstacle_to(module):
            return obstacle
        if module not in self._session.modules:
            return "its module was not set up for this check. Name the file to `testhint check`."
        return _NOT_A_SOURCE

    def run(self, trial: Trial) -> Outcome:
        """With no sources and no tests: whether the tree itself compiles."""
        from testhint.judge.compiling.compiler import NotCompiled

        if reason := self._obstacle_to([*trial.sources, *(test.path for test in trial.tests)]):
            return Outcome("skipped", reason)
        assert self._session
        try:
            return self._session.run(trial)
        except NotCompiled as why:
            return Outcome("skipped", str(why))

    def run_variants(
        self,
        test: TestId,
        span: tuple[int, int],
        variants: Sequence[MethodVariant],
        *,
        sources: Mapping[str, str] = MappingProxyType({}),
        run: bool = True,
        perturbed: bool = False,
        cover: Sequence[str] = (),
    ) -> list[Outcome]:
        """Tries each variant in place of the method at `span`, in characters of the decoded file.

        Lines in the outcomes are those of the file with that variant alone, and without its imports.
        `perturbed` runs them in another time zone and locale, unless the POM declares those.
        A variant may have any name, and an empty `span` adds it. `cover` is as in a `Trial`, and
        `sources` are compiled as a lenient one's.
        """
        from testhint.judge.compiling.compiler import NotCompiled

        if reason := self._obstacle_to([test.path, *sources]):
            return [Outcome("skipped", reason)] * len(variants)
        assert self._session
        try:
            return self._session.run_variants(
                test, span, variants, sources, run=run, perturbed=perturbed, cover=cover
            )
        except NotCompiled as why:
            return [Outcome("skipped", str(why))] * len(variants)

    def lines_run(
        self, paths: Sequence[str], probes: Collection[tuple[str, int]]
    ) -> dict[tuple[str, int], LineRun] | None:
        """What these probes show of each line that holds code. Those of other versions of a file are ignored.

        None if one of the files cannot be measured: `why_no_coverage` then says why.
        """
        from testhint.judge.compiling.compiler import NotCompiled
        from testhint.judge.coverage import NotMeasured

        self.why_no_coverage = self._obstacle_to(paths) or ""
        if self.why_no_coverage:
            return None
        assert self._session
        try:
            return self._session.meter.lines_run(paths, probes)
        except (NotCompiled, NotMeasured) as why:
            self.why_no_coverage = str(why)
            return None

    def _obstacle_to(self, paths: Sequence[str]) -> str | None:
        if paths:
            reason = next(filter(None, map(self.unavailable, paths)), None)
            return reason or (self._budget.reason if self._budget.spent else None)
        reasons = [self.unavailable(path) for path in self._paths] or [_NO_POM]
        return reasons[0] if all(reasons) else None

    def _wait(self, module: str) -> str:
        """Why the session is not ready, if it is not."""
        announced = ""
        while self._thread.is_alive():
            step = self._preparation.step if self._preparation else ""
            if step not in ("", announced):
                self._progress(announced := step)
            is_free = self._wait_for_setup and step
            if self._budget.spent and not is_free:
                return self._why_late(module, step)
            with self._budget.paused() if is_free else nullcontext():
                self._thread.join(0.05)
        if self._crash:
            raise self._crash
        return self._obstacle

    def _why_late(self, module: str, step: str) -> str:
        if not self._preparation or not step:
            return self._budget.reason
        return self._preparation.obstacle_to(module) or (_STILL_SETTING_UP if "Maven" in step else _IN_USE)

    def _prepare(self) -> None:
        from testhint.judge.compiling.compiler import NotCompiled
        from testhint.judge.preparation import Cancelled

        try:
            self._open_session()
        except (Problem, NotCompiled, Cancelled) as why:
            self._obstacle = str(why)
        except OSError as error:
            self._obstacle = f"the cache cannot be used ({error}). Point TESTHINT_CACHE at another folder."
        except Exception as crash:
            self._crash = crash
        if self._closing.is_set():
            self._release()

    def _open_session(self) -> None:
        from testhint.judge.preparation import Preparation
        from testhint.judge.session import Session

        self._preparation = preparation = Preparation(
            with_submodules(self._tree),
            self._paths,
            self._optional_paths,
            self._maven_arguments,
            self._setup_seconds,
            self._closing,
            detached=not self._wait_for_setup,
        )
        copy, paths = preparation.run(), [*self._paths, *self._optional_paths]
        self._session = Session(preparation, copy, self._budget)
        self._session.start(paths)
        if sources := self._session.tree_build.needs_maven:
            self._session.close()
            preparation.remake(copy, sources)
            self._session = Session(preparation, copy, self._budget)
            self._session.start(paths)

    def _release(self) -> None:
        try:
            if self._preparation and self._session:
                self._session.close()
                self._preparation.set_up_deferred(self._session.copy)
        finally:
            if self._preparation:
                self._preparation.release()
