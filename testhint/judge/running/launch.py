"""The command that starts a JVM for a module's tests."""

import os
import posixpath
import re
from pathlib import Path

from testhint.judge.confinement.sandbox import mechanism
from testhint.judge.files import digest, files_under
from testhint.judge.maven.model import TestSettings
from testhint.judge.worker.client import Worker
from testhint.judge.worker.jdk import class_path_text, driver_jar, java_launch, worker_jar
from testhint.judge.workspace import Workspace


def worker_for(workspace: Workspace, settings: TestSettings, *, warm: bool, perturbed: bool) -> Worker:
    """A warm JVM runs many tests and shares its libraries between them. The other kind is Surefire's own."""
    jdk = settings.jdk
    tools = [worker_jar(jdk), driver_jar(jdk, settings.driver, settings.class_path)]
    options, environment = (_warm if warm else _exact)(settings, tools)
    # What the POM declares comes later, and so stays as declared.
    options = [*(_elsewhere(settings) if perturbed else ()), *options, *settings.jvm_options]
    options += _mockito_agent(settings)
    scratch = workspace.scratch / digest(settings.class_path[0], settings.patterns, warm, perturbed)
    folder = workspace.copy / settings.folder
    folder.mkdir(parents=True, exist_ok=True)
    launch = java_launch(
        jdk,
        [*options, "testhint.RunWorker", f"testhint.drivers.{settings.driver}"],
        folder,
        scratch,
        environment=settings.environment | environment,
        readable=[*tools, settings.local_repository, *settings.class_path, *_linked_jars(settings)],
        writable=workspace.copy,
    )
    return Worker(workspace.name, launch, scratch)


def _linked_jars(settings: TestSettings) -> list[str]:
    """Where the jars really are, for a local repository with links to other folders in it."""
    jars = (each for each in settings.class_path if each.startswith(settings.local_repository + os.sep))
    return [real for each in jars if (real := os.path.realpath(each)) != each]


def _warm(settings: TestSettings, tools: list[str]) -> tuple[list[str], dict[str, str]]:
    options = ["-Djava.system.class.loader=testhint.Libraries", "-XX:ReservedCodeCacheSize=160m"]
    modules = [entry for entry in settings.module_path if entry.endswith(".jar")]
    options += _module_options(modules) if modules else []
    class_path = [entry for entry in settings.class_path if entry not in modules] + tools[1:]
    return options, {"CLASSPATH": tools[0], "TESTHINT_CLASS_PATH": class_path_text(class_path)}


def _exact(settings: TestSettings, tools: list[str]) -> tuple[list[str], dict[str, str]]:
    options, class_path = [], list(settings.class_path)
    if name := settings.module_name:
        tests = class_path.pop(0)
        packages = {
            posixpath.dirname(path) for path in files_under(Path(tests), "") if path.endswith(".class")
        }
        options = [*_module_options(list(settings.module_path)), f"--patch-module={name}={tests}"]
        options += [f"--add-reads={name}=ALL-UNNAMED"]
        options += [f"--add-opens={name}/{each.replace('/', '.')}=ALL-UNNAMED" for each in sorted(packages)]
    class_path = [entry for entry in class_path if entry not in settings.module_path]
    return options, {"CLASSPATH": class_path_text(class_path + tools)}


def _mockito_agent(settings: TestSettings) -> list[str]:
    """Mockito attaches its agent through a socket in /tmp, which only namespaces can give it.

    Elsewhere the agent is loaded for it, although that hides a build in which attaching fails.
    """
    if mechanism() in ("namespaces", None):
        return []
    return [
        f"-javaagent:{jar}" for jar in settings.class_path if Path(jar).name.startswith("byte-buddy-agent-")
    ]


def _module_options(path: list[str]) -> list[str]:
    return [f"--module-path={class_path_text(path)}", "--add-modules=ALL-MODULE-PATH,ALL-DEFAULT"]


def _elsewhere(settings: TestSettings) -> list[str]:
    """A zone far from most, and a language with its own decimal mark and its own capitals."""
    declared = " ".join([*settings.jvm_options, *settings.environment])
    zone = [] if re.search(r"user\.timezone|\bTZ\b", declared) else ["-Duser.timezone=Pacific/Chatham"]
    has_locale = re.search(r"user\.language|\bLANG\b|\bLC_ALL\b", declared)
    return zone + ([] if has_locale else ["-Duser.language=tr", "-Duser.country=TR"])


def standing_request(settings: TestSettings, *, warm: bool) -> dict[str, list[str]]:
    """What every request to this JVM holds."""
    request = dict(settings.request)
    folders = [entry for entry in settings.class_path if Path(entry).is_dir()]
    if any(any(Path(folder).glob("META-INF/services/org.junit.*")) for folder in folders):
        request["project_has_services"] = ["yes"]
    if warm and settings.module_name:
        request["module"] = [
            each for each in settings.module_path if Path(each, "module-info.class").exists()
        ]
        request["patch"] = [settings.class_path[0]]
    return request
