"""A JDK, the commands that start workers on it, and testhint's Java code as compiled by it."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct

from testhint.cache import cache_folder
from testhint.judge.confinement.sandbox import Launch
from testhint.judge.files import digest
from testhint.problem import Problem

JAVA_SOURCES = Path(__file__).parent.parent / "java"

# What a JVM needs of the user's environment. Without the locale, JDK 17 reads files as ASCII.
_INHERITED = re.compile(r"LANG|LANGUAGE|LC_\w+|TZ|SYSTEMROOT")


class Jdk(Struct, frozen=True):
    home: str
    version: int

    def tool(self, name: str) -> str:
        return str(Path(self.home, "bin", name))


def jdk_at(home: Path) -> Jdk:
    home = home.resolve()
    home = home.parent if home.name == "jre" else home
    if not any(home.glob("bin/javac*")):
        raise Problem(f"{home} is not a JDK: it has no javac", "Install a JDK and point JAVA_HOME at it")
    said = subprocess.run([home / "bin/javac", "-version"], capture_output=True, text=True, errors="replace")
    version = re.search(r"javac (?:1\.)?(\d+)", said.stdout + said.stderr)
    if not version or int(version[1]) < 8:
        raise Problem(f"the JDK in {home} is broken or older than 8", "Point JAVA_HOME at a newer one")
    return Jdk(str(home), int(version[1]))


def class_path_text(entries: Iterable[str]) -> str:
    return os.pathsep.join(filter(None, entries))


def java_launch(
    jdk: Jdk,
    arguments: Sequence[str],
    folder: Path,
    scratch: Path,
    *,
    environment: Mapping[str, str],
    readable: Iterable[str],
    writable: Path,
) -> Launch:
    home, temporary = scratch / "home", scratch / "tmp"
    # The quick compiler and collector: most candidates run once, for milliseconds.
    options = ["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xshare:auto"]
    options += [] if re.search(r"\+Use\w+GC\b", " ".join(arguments)) else ["-XX:+UseSerialGC"]
    options += [f"-Duser.home={home}", f"-Djava.io.tmpdir={temporary}"]
    basics = {name: value for name, value in sorted(os.environ.items()) if _INHERITED.fullmatch(name)}
    basics |= {"HOME": str(home), "TMPDIR": str(temporary), "JAVA_HOME": jdk.home}
    basics["PATH"] = os.pathsep.join([str(Path(jdk.home, "bin")), os.defpath])
    return Launch(
        [jdk.tool("java"), *options, *arguments],
        str(folder),
        basics | dict(environment),
        [jdk.home, *(path for path in readable if not Path(path).is_relative_to(writable))],
        [str(writable), str(scratch)],
    )


@cache
def java_code_version(folder: str = "") -> str:
    return digest([file.read_bytes() for file in sorted((JAVA_SOURCES / folder).rglob("*.java"))])


def worker_jar(jdk: Jdk) -> str:
    sources = [
        path for path in JAVA_SOURCES.glob("worker/*") if jdk.version > 8 or "Modules" not in path.name
    ]
    return _jar(jdk, "worker", [JAVA_SOURCES / "Json.java", *sources], [])


def driver_jar(jdk: Jdk, driver: str, class_path: Iterable[str]) -> str:
    """Compiled against the project's own version of its test framework."""
    framework = [jar for jar in class_path if re.search(r"junit|testng|opentest4j", Path(jar).name)]
    return _jar(jdk, driver, [JAVA_SOURCES / f"drivers/{driver}.java"], [worker_jar(jdk), *framework])


def coverage_jars(jdk: Jdk, jacoco: Sequence[str]) -> list[str]:
    """The class path of the coverage tools. Empty if JaCoCo's jars are missing or damaged."""
    if jacoco and all(map(os.path.isfile, jacoco)):
        with suppress(Problem):
            sources = list(JAVA_SOURCES.glob("coverage/*.java"))
            return [_jar(jdk, "coverage", sources, [worker_jar(jdk), *jacoco]), *jacoco]
    return []


def extension_jar(jdk: Jdk, maven_home: Path) -> str:
    sources = [JAVA_SOURCES / "Json.java", *JAVA_SOURCES.glob("extension/*.java")]
    libraries = [str(jar) for folder in ("lib", "boot") for jar in sorted(maven_home.glob(f"{folder}/*.jar"))]
    return _jar(jdk, "extension", sources, libraries)


def _jar(jdk: Jdk, name: str, sources: Sequence[Path], class_path: Sequence[str]) -> str:
    jar = cache_folder("java").resolve() / f"{name}-{digest(jdk, class_path, java_code_version())}.jar"
    if jar.exists():
        return str(jar)
    with tempfile.TemporaryDirectory(dir=jar.parent) as folder:
        classes = Path(folder, "classes")
        classes.mkdir()
        # Maven's injector cannot read the class files of a JDK newer than itself.
        level = ["-source", "8", "-target", "8"] if name == "extension" else []
        options = ["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", *level, "-d", str(classes)]
        command = [jdk.tool("javac"), *options, "-cp", class_path_text(class_path), *map(str, sources)]
        done = subprocess.run(command, cwd=classes, capture_output=True, text=True, errors="replace")
        if done.returncode:
            error = next((line for line in done.stderr.splitlines() if "error" in line), done.stderr)
            raise Problem(
                f"testhint's {name} does not compile here ({error.rpartition('error: ')[2]})",
                "It needs Maven 3.3 and JUnit 3.8, JUnit 4.5 or TestNG 6, or later ones",
            )
        if name == "extension":
            shutil.copytree(JAVA_SOURCES / "extension/META-INF", classes / "META-INF")
        Path(shutil.make_archive(str(classes), "zip", classes)).replace(jar)
    return str(jar)
