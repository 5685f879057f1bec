"""Gives the copy a .git of its own, for builds that read the commit, the branch or the tags."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from testhint.diff.git import IDENTITY, GitFailure, git, git_line
from testhint.judge.maven.invocation import environment_without_git


def lend_history(root: Path, copy: Path) -> None:
    """It borrows the user's objects, and has none of their configuration, remotes, hooks or credentials."""

    def git_in_copy(*arguments: str) -> None:
        environment = environment_without_git() | {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        subprocess.run(["git", *IDENTITY, *arguments], cwd=copy, env=environment, capture_output=True)

    def users(name: str) -> Path:
        return root / git_line(root, "rev-parse", "--git-path", name)

    object_format = git_line(root, "rev-parse", "--show-object-format")
    git_in_copy("init", "--template=", f"--object-format={object_format}")
    try:
        head = git_line(root, "rev-parse", "--verify", "HEAD")
    except GitFailure:
        git_in_copy("commit", "--allow-empty", "--message=Start")
        return
    folder = copy / ".git"
    (folder / "objects/info").mkdir(parents=True, exist_ok=True)
    (folder / "objects/info/alternates").write_bytes(os.fsencode(users("objects")) + b"\n")
    with suppress(FileNotFoundError):
        (folder / "shallow").write_bytes(users("shallow").read_bytes())
    (folder / "packed-refs").write_bytes(
        git(root, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    )
    if branch := git_line(root, "branch", "--show-current"):
        git_in_copy("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    git_in_copy("update-ref", "HEAD", head)
    git_in_copy("read-tree", "HEAD")
