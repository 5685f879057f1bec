"""Runs git in the user's repository."""

import os
import subprocess
from pathlib import Path

from testhint.problem import Problem

IDENTITY = ("-c", "user.name=testhint", "-c", "user.email=testhint@example.invalid")
"""For commits in repositories of testhint's own."""
_MEDDLING = ("GIT_DIFF_OPTS", *(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "NOGLOB", "GLOB", "ICASE")))
"""These would beat the options that testhint passes."""
_OF_THE_COMMIT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
"""git sets these for a hook. They would lead from a submodule to the repository around it."""


def git(folder: Path, *arguments: str, stdin: bytes = b"", is_submodule: bool = False) -> bytes:
    unwanted = _MEDDLING + _OF_THE_COMMIT * is_submodule
    environment = {name: value for name, value in os.environ.items() if name not in unwanted}
    environment["LANGUAGE"] = "C"  # Its messages are read.
    # Without optional locks, reading never rewrites the index.
    command = ["git", "--no-optional-locks", "-c", "diff.autoRefreshIndex=false"]
    try:
        done = subprocess.run(
            [*command, *arguments], cwd=folder, env=environment, input=stdin, capture_output=True
        )
    except FileNotFoundError:
        raise Problem("git was not found", "Install git and put it on PATH") from None
    if done.returncode:
        raise GitFailure(arguments[0], done.stderr.decode(errors="replace").strip())
    return done.stdout


class GitFailure(Problem):
    def __init__(self, command: str, said: str) -> None:
        self.said = said.removeprefix("fatal: ").rstrip(".")
        super().__init__(f"git {command} failed: {self.said}", "Mend that and run testhint again")


def git_line(folder: Path, *arguments: str) -> str:
    return os.fsdecode(git(folder, *arguments)).removesuffix("\n")


def git_records(folder: Path, *arguments: str, is_submodule: bool = False) -> list[str]:
    """The output of a command that was given -z."""
    return os.fsdecode(git(folder, *arguments, is_submodule=is_submodule)).split("\0")[:-1]


def repository_root(folder: Path) -> Path:
    try:
        return Path(git_line(folder, "rev-parse", "--show-toplevel"))
    except GitFailure as failure:
        if "not a git repository" not in failure.said:
            raise
        raise Problem(
            f"{folder} is not in a git repository", "Run testhint in your project, or run `git init` first"
        ) from None


def staged_java(folder: Path) -> list[str]:
    """From any folder of the repository, by path from its root."""
    return git_records(folder, "diff", "--cached", "--no-relative", "--name-only", "-z", "--", ":(top)*.java")
