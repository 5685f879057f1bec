"""Carries out trials in a copy that is ready."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial

from testhint.budget import Budget
from testhint.judge.compiling.batches import Candidate, Host, batches, candidate, host_of
from testhint.judge.compiling.builder import Build, Builder
from testhint.judge.compiling.compiler import Compiler, NotCompiled
from testhint.judge.compiling.variants import CompiledVariant, VariantCompiler
from testhint.judge.confinement.sandbox import UNCONFINED, may_run_tests
from testhint.judge.copy import Copy, Layer
from testhint.judge.coverage import Meter
from testhint.judge.maven.model import SourceSet
from testhint.judge.outcomes import compile_outcome, outcome_of, relocated
from testhint.judge.preparation import Preparation
from testhint.judge.running.needs import Needs
from testhint.judge.running.referee import Attempt, Referee
from testhint.judge.running.transcript import Run, skipped_run
from testhint.judge.state import save_state
from testhint.judge.trials import NOT_A_UNIT_TEST, MethodVariant, Outcome, TestId, Trial

_MODULES_HELD = 2
_HOSTS_KEPT = 8
_REWRITTEN = (
    "the build rewrites the classes of {} after compiling, so this is only compiled. Run it with Maven."
)


class Session:
    def __init__(self, preparation: Preparation, copy: Copy, budget: Budget) -> None:
        self._workspace, self._state = preparation.workspace, preparation.state
        self.copy, self._budget = copy, budget
        self.modules = {module.folder: module for module in preparation.modules}
        sets = [each for module in preparation.modules for each in module.source_sets]
        self._compiler = Compiler(self._workspace, copy, budget, sets, self._state.modules.values())
        self._builder = Builder(copy, self._compiler, self._state, preparation.modules, preparation.behind)
        self._is_behind = any(preparation.behind.values()) or any(
            self._state.compiled[s.name].pending for s in sets
        )
        self._needs = Needs(self._workspace)
        self._referees: dict[tuple[str, int], Referee] = {}
        self._compiled_variants: Callable[[str, Host], dict[MethodVariant, CompiledVariant]]
        self._compiled_variants = lru_cache(_HOSTS_KEPT)(lambda _path, _host: {})
        self.owner = self._builder.owner
        self.tree_build = Build()

    def start(self, paths: Iterable[str]) -> None:
        """Starts the JVMs that will surely be needed, and compiles what has changed since the last run."""
        self._compiler.start()
        owners = (self.owner(path) for path in paths)
        tested = next((each.module for each in owners if each and each.is_test), None)
        if tested is not None and may_run_tests():
            executions = self.modules[tested].test_settings
            if executions and not executions[0].obstacle:
                self._referee(tested, 0).start()
        had_time = self._budget.remaining > self._budget.seconds / 2
        try:
            self.tree_build = self._builder.build_tree()
        except NotCompiled:
            # What does not fit one budget will not fit the next. Maven can do it in the background.
            for module in self.modules.values() if had_time and self._budget.spent else ():
                module.fingerprint = ""
            raise
        finally:
            if self._is_behind:
                save_state(self._workspace, self._state)

    @cached_property
    def meter(self) -> Meter:
        return Meter(self.copy, self._compiler, self.tree_build, self.modules.values())

    def close(self) -> None:
        self._compiler.leave()
        for referee in self._referees.values():
            referee.leave()
        self.copy.show({})
        self.copy.save()

    def run(self, trial: Trial) -> Outcome:
        owners = {test: owner for test in trial.tests if (owner := self.owner(test.path))}
        build = self._build(trial.sources, owners.values(), strict=not trial.lenient)
        diagnostics = build.diagnostics()
        if build.refused or (diagnostics and not trial.tests):
            return self._without_tests(trial, build)
        runs, is_broken, measured = [], False, self.meter.instrumented(trial.cover, build)
        for test, owner in owners.items():
            if build.errors_of(owner, test.path):
                runs.append(skipped_run(test, "it does not compile"))
                is_broken = True
            else:
                runs += self._run([Attempt(test, build.layer, measured)], owner, build, trial)
            if self._budget.spent or (trial.stop_at_failure and runs[-1].failed):
                break
        if len(runs) < len(owners) and self._budget.spent:
            runs.append(Run(unfinished=self._budget.reason))
        return self.meter.with_lines(outcome_of(runs, diagnostics, is_broken=is_broken))

    def _without_tests(self, trial: Trial, build: Build) -> Outcome:
        """A test that was broken before is no fault of an overlay."""
        old = set(self.tree_build.diagnostics()) if trial.sources and not build.fatal else set()
        is_broken = build.refused or not old.issuperset(build.diagnostics())
        return Outcome("does-not-compile" if is_broken else "compiles", diagnostics=build.diagnostics())

    def run_variants(
        self,
        test: TestId,
        span: tuple[int, int],
        variants: Sequence[MethodVariant],
        sources: Mapping[str, str],
        *,
        run: bool,
        perturbed: bool,
        cover: Sequence[str],
    ) -> list[Outcome]:
        owner = self.owner(test.path)
        assert owner
        build = self._build(
            {path: text for path, text in sources.items() if path != test.path}, [owner], strict=False
        )
        if errors := build.refused or build.fatal.get(owner.name):
            return [compile_outcome(errors)] * len(variants)
        if test.path in self.modules[owner.module].rewritten:
            build = replace(build, needs_maven={test.path})
        host = host_of(sources.get(test.path) or self._tree_text(owner, test.path), span)
        measured = self.meter.instrumented(cover if run else (), build)
        outcomes: dict[int, Outcome] = {}
        for batch in batches(host, [candidate(*each) for each in enumerate(variants)]):
            try:
                compiled = self._compile_variants(test.path, owner, host, build, batch)
            except NotCompiled as why:
                outcomes |= {each.number: Outcome("skipped", str(why)) for each in batch}
                continue
            outcomes |= {each.candidate.number: compile_outcome(each.errors) for each in compiled}
            if run and (sound := [each for each in compiled if not each.errors]):
                outcomes |= self._run_compiled(test, build, sound, measured, perturbed)
        return [outcomes[number] for number in range(len(variants))]

    def _compile_variants(
        self, path: str, owner: SourceSet, host: Host, build: Build, batch: Sequence[Candidate]
    ) -> list[CompiledVariant]:
        """What was compiled against the tree also serves each build in which only bodies differ."""
        if build is not self.tree_build and (build.changes or owner.name in self.tree_build.fatal):
            return list(VariantCompiler(self.copy, self._compiler, owner, build, path, host).compile(batch))
        known = self._compiled_variants(path, host)
        compiler = VariantCompiler(self.copy, self._compiler, owner, self.tree_build, path, host)
        for each in compiler.compile([each for each in batch if each.variant not in known]):
            known[each.candidate.variant] = each
        found = ((each, known[each.variant]) for each in batch)
        return [replace(old, candidate=each, layer={**build.layer, **old.layer}) for each, old in found]

    def _run_compiled(
        self, test: TestId, build: Build, batch: Sequence[CompiledVariant], measured: Layer, perturbed: bool
    ) -> dict[int, Outcome]:
        owner = self.owner(test.path)
        assert owner
        attempts = [
            Attempt(replace(test, method=each.candidate.name or test.method), each.layer, measured, test)
            for each in batch
        ]
        runs = self._run(attempts, owner, build, Trial(), perturbed=perturbed)
        return {
            each.candidate.number: relocated(
                self.meter.with_lines(outcome_of([run])), test, each.place.line_alone
            )
            for each, run in zip(batch, runs, strict=True)
        }

    def _tree_text(self, owner: SourceSet, path: str) -> str:
        blob = self.copy.tree_blob(path)
        return self.copy.content(blob).decode(owner.encoding, "surrogateescape") if blob else ""

    def _build(self, sources: Mapping[str, str], needed: Iterable[SourceSet], *, strict: bool) -> Build:
        if not sources:
            return self.tree_build
        return self._builder.build_overlay(sources, [each.name for each in needed], strict=strict)

    def _run(
        self,
        attempts: Sequence[Attempt],
        owner: SourceSet,
        build: Build,
        trial: Trial,
        *,
        perturbed: bool = False,
    ) -> list[Run]:
        test = attempts[0].test
        number, obstacle = self._execution_for(test, owner, build)
        if obstacle:
            return [skipped_run(each.test, obstacle) for each in attempts]
        referee = self._referee(owner.module, number)
        if not attempts[0].layer:
            control = partial(self._control, trial.control, test, owner)
            return [referee.run_unchanged(attempts[0], control, perturbed=perturbed, own_jvm=trial.own_jvm)]
        exists = bool(self.copy.tree_blob(test.path)) and not self.tree_build.errors_of(owner, test.path)
        return referee.run_changed(attempts, exists=exists, perturbed=perturbed, own_jvm=trial.own_jvm)

    def _control(self, sources: Mapping[str, str], test: TestId, owner: SourceSet) -> Layer | None:
        with suppress(NotCompiled):
            build = self._build(sources, [owner], strict=False)
            if not (build.refused or build.needs_maven or build.errors_of(owner, test.path)):
                return build.layer
        return None

    def _execution_for(self, test: TestId, owner: SourceSet, build: Build) -> tuple[int, str]:
        """Which of Surefire's executions runs the test, or why it is not run."""
        if build.needs_maven:
            return 0, _REWRITTEN.format(min(build.needs_maven))
        class_file = test.class_name.partition("$")[0].replace(".", "/") + ".class"
        for number, settings in enumerate(self.modules[owner.module].test_settings):
            if settings.patterns.accept(class_file):
                return number, settings.obstacle or ("" if may_run_tests() else UNCONFINED)
        return 0, NOT_A_UNIT_TEST

    def _referee(self, folder: str, number: int) -> Referee:
        """Lets go of the JVMs that were used longest ago, or a large reactor would fill the memory."""
        module = self.modules[folder]
        referee = self._referees.pop((folder, number), None) or Referee(
            self._workspace, self.copy, self._budget, module, module.test_settings[number], self._needs
        )
        for earlier in list(self._referees.values())[:-_MODULES_HELD]:
            earlier.leave()
        self._referees[folder, number] = referee
        return referee
