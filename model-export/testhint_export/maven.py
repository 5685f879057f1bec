"""Runs plain Maven, to fetch artifacts and to run other people's tools."""

import shutil
import subprocess
from pathlib import Path

from testhint.problem import Problem

DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"


def run_maven(folder: Path, *arguments: str) -> None:
    if not (maven := shutil.which("mvn")):
        raise Problem("Maven was not found", "Install it and put `mvn` on PATH")
    done = subprocess.run(
        [maven, "-B", "-q", *arguments], cwd=folder, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        errors = [
            line.removeprefix("[ERROR] ") for line in done.stdout.splitlines() if line.startswith("[ERROR]")
        ]
        raise Problem(
            f"Maven failed: {' '.join(errors[:3])}", "Check the names, the project and your network"
        )


def class_path_of(folder: Path, *artifacts: str) -> str:
    """With all that they depend on. The folder is used for a POM."""
    listed = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>".format(
            *each.split(":")
        )
        for each in artifacts
    )
    own = "<groupId>tools</groupId><artifactId>tools</artifactId><version>1</version>"
    content = f"<modelVersion>4.0.0</modelVersion>{own}<dependencies>{listed}</dependencies>"
    (folder / "pom.xml").write_text(f"<project>{content}</project>")
    return test_class_path(folder)


def test_class_path(folder: Path, *phases: str) -> str:
    run_maven(folder, *phases, f"{DEPENDENCY_PLUGIN}:build-classpath", "-Dmdep.outputFile=class-path.txt")
    return (folder / "class-path.txt").read_text()


def run_java(folder: Path, class_path: str, *arguments: str, seconds: float | None = None) -> bytes:
    """With the `java` on PATH: the tools need a newer one than old projects build with."""
    command = ["java", "-cp", class_path, *arguments]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise Problem(f"{arguments[0]} did not end in {seconds} s", "Try another project") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace")[-2000:].strip()
        raise Problem(f"{arguments[0]} failed: {said}", "Try another project")
    return done.stdout
