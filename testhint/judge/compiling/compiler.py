"""Compiles files of the copy in a warm JVM, with the options that Maven uses."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from testhint.budget import Budget
from testhint.index.tokens import split_lines
from testhint.judge.copy import Copy
from testhint.judge.maven.model import Module, SourceSet
from testhint.judge.trials import Diagnostic
from testhint.judge.worker.client import Event, Worker
from testhint.judge.worker.jdk import Jdk, class_path_text, coverage_jars, java_launch, worker_jar
from testhint.judge.workspace import Workspace

# Lombok and Error Prone reach into these.
_JAVAC_PACKAGES = "api code comp file jvm main model parser processing tree util"
_EVERY_MESSAGE = ["-Xmaxerrs", "10000", "-Xmaxwarns", "10000", "-implicit:none"]


class NotCompiled(Exception):
    """The compiler gave no verdict. The message says why."""


@dataclass(frozen=True)
class Compilation:
    errors: list[Diagnostic]
    objections: list[Diagnostic]
    """What only the build's strictness makes an error: warnings, and the findings of Error Prone."""
    written: dict[str, str | None]
    """The source of each file that is now in the copy's layer, where the compiler names one."""


class Compiler:
    def __init__(
        self,
        workspace: Workspace,
        copy: Copy,
        budget: Budget,
        sets: Sequence[SourceSet],
        known: Collection[Module],
    ) -> None:
        """It may read the libraries of all `known` modules, so that one JVM serves any commit."""
        self._workspace, self._copy, self._budget = workspace, copy, budget
        libraries = {entry for module in known for each in module.source_sets for entry in each.class_path}
        jacoco = max((module.jacoco for module in known), default=())
        self.coverage_tools = {jdk: coverage_jars(jdk, jacoco) for jdk in {each.jdk for each in sets}}
        self._workers = {
            jdk: self._worker(jdk, sorted(libraries) + tools) for jdk, tools in self.coverage_tools.items()
        }

    def _worker(self, jdk: Jdk, libraries: Sequence[str]) -> Worker:
        packages = _JAVAC_PACKAGES.split() if jdk.version > 8 else []
        opens = [f"--add-opens=jdk.compiler/com.sun.tools.javac.{each}=ALL-UNNAMED" for each in packages]
        scratch = self._workspace.scratch / f"javac-{jdk.version}"
        launch = java_launch(
            jdk,
            [*opens, "-Xss8m", "-Xms128m", "testhint.CompileWorker"],
            self._copy.root,
            scratch,
            environment={"CLASSPATH": class_path_text([worker_jar(jdk), f"{jdk.home}/lib/tools.jar"])},
            readable=[worker_jar(jdk), *libraries],
            writable=self._copy.root,
        )
        return Worker(self._workspace.name, launch, scratch)

    def start(self) -> None:
        for worker in self._workers.values():
            worker.connect()

    def leave(self) -> None:
        for worker in self._workers.values():
            worker.leave()

    def text(self, source_set: SourceSet, path: str) -> str:
        return self._copy.read(path).decode(source_set.encoding, "replace")

    def compile(
        self,
        source_set: SourceSet,
        paths: Collection[str],
        *,
        strict: bool,
        process: bool = True,
        reuse: str = "",
    ) -> Compilation:
        """Without `process`, the only annotation processor to run is Lombok.

        Calls with the same `reuse` promise that the classes which these files use have not changed.
        """
        plugins = [each for each in source_set.strict_options if strict and not each.startswith("-Werror")]
        request = self._request(source_set, paths, process)
        is_plain = (
            "-proc:none" in request["extra"] and not plugins and "--module-path" not in request["option"]
        )
        request["reuse"] = [reuse] if reuse and is_plain else []
        answer = self._ask(source_set, request | {"extra": request["extra"] + plugins})
        errors = [
            each for each in answer["diagnostics"] if each["kind"] == "ERROR" and not answer["succeeded"]
        ]
        objections = []
        if strict and "-Werror" in source_set.strict_options:
            objections = [each for each in answer["diagnostics"] if "WARNING" in each["kind"]]
        if errors and all(each.get("code", "").endswith("error.prone") for each in errors):
            objections, errors = objections + errors, []
            answer = self._ask(source_set, request)
        if not answer["succeeded"] and not any("file" in each for each in errors):
            said = (errors[0]["message"] if errors else answer["said"]).strip().partition("\n")[0]
            raise NotCompiled(f"the compiler failed ({said}). See whether `mvn test-compile` works.")
        return Compilation(
            self._located(source_set, errors), self._located(source_set, objections), answer["written"]
        )

    def _request(self, source_set: SourceSet, paths: Collection[str], process: bool) -> dict[str, list[str]]:
        texts = [self._copy.read(path) for path in paths]
        others = [name for name in source_set.processors if not name.startswith("lombok.")]
        # Lombok slows every compile fivefold, also of files that do not use it.
        needs_processors = (process and others) or any(b"lombok" in text for text in texts)
        options = list(source_set.options)
        if any(b"testhint.Probe" in text for text in texts):
            class_path = [source_set.option("-classpath") or "", worker_jar(source_set.jdk)]
            options += ["-classpath", class_path_text(class_path)]
        return {
            "option": options,
            "extra": _EVERY_MESSAGE + ([] if needs_processors else ["-proc:none"]),
            "source": [str(self._copy.root / path) for path in sorted(paths)],
        }

    def ask_tool(self, jdk: Jdk, name: str, questions: list[str]) -> list[Event]:
        """One of the coverage tools gives a `value` or an `error` for each question."""
        request = {"tool": [f"testhint.coverage.{name}"], "jar": self.coverage_tools[jdk]}
        return self._exchange(jdk, request | {"question": questions})["answers"] if questions else []

    def _exchange(self, jdk: Jdk, request: dict[str, list[str]]) -> Event:
        if self._budget.spent:
            raise NotCompiled(self._budget.reason)
        worker = self._workers[jdk]
        worker.send(request)
        answer = worker.receive(self._budget.remaining)
        if answer is None:
            # It may still write classes, which no later run must take for the tree's.
            worker.stop()
            raise NotCompiled(self._budget.reason)
        if answer["event"] != "done":
            self._copy.repair()
            raise NotCompiled(
                f"the compiler's JVM ended ({answer['reason'].strip()}). Run `testhint doctor`."
            )
        return answer

    def _ask(self, source_set: SourceSet, request: dict[str, list[str]]) -> Event:
        answer = self._exchange(source_set.jdk, request)
        relative = self._workspace.relative
        written = {relative(each["file"]): relative(each.get("source", "")) for each in answer["written"]}
        answer["written"] = {
            path: source for path, source in written.items() if path and self._copy.adopt(path) is not None
        }
        return answer

    def _located(self, source_set: SourceSet, diagnostics: list[Event]) -> list[Diagnostic]:
        located = []
        for each in (each for each in diagnostics if "file" in each):
            path = self._workspace.relative(each["file"]) or each["file"]
            # javac counts UTF-16 units, and in its columns a tab is up to eight.
            units = self.text(source_set, path).encode("utf-16-le")[: 2 * max(0, each["offset"])]
            located.append(diagnostic_after(path, units.decode("utf-16-le", "ignore"), each["message"]))
        return located


def diagnostic_after(path: str, text_before: str, message: str) -> Diagnostic:
    lines = split_lines(text_before + "?")
    return Diagnostic(path, len(lines), len(lines[-1]), message)
