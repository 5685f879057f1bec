"""Which Java files a check is about, and which of their lines are new."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from testhint.diff.git import GitFailure, git_line
from testhint.diff.patches import ChangedFile, java_patch
from testhint.diff.tree import Tree, committed_tree, staged_tree, working_tree
from testhint.problem import Problem, UsageProblem


@dataclass(frozen=True)
class Changes:
    tree: Tree
    files: Sequence[ChangedFile]
    deleted: Sequence[ChangedFile] = ()
    is_diff: bool = True
    """False for whole files, which have no earlier version to compare with."""
    commit: str | None = None
    unreadable: Mapping[str, str] = field(default_factory=dict)
    chosen: Collection[str] | None = None
    """The files to report on, where not all are wanted."""


def staged_changes(root: Path) -> Changes:
    files, deleted, conflicted = java_patch(root, "--cached")
    merge_heads = root / git_line(root, "rev-parse", "--git-path", "MERGE_HEAD")
    for parent in merge_heads.read_text().split() if merge_heads.exists() else ():
        files = _also_new_to(files, java_patch(root, "--cached", parent).changed)
    reason = "it has conflicts. Resolve them, and stage it."
    return Changes(staged_tree(root), files, deleted, unreadable=dict.fromkeys(conflicted, reason))


def range_changes(root: Path, base: str, head: str = "HEAD") -> Changes:
    """What `head` adds since it left `base`, as committed."""
    base_commit, head_commit = _commit(root, base), _commit(root, head)
    try:
        fork = git_line(root, "merge-base", base_commit, head_commit)
    except GitFailure:
        raise UsageProblem(f"{base} and {head} share no history here", _DEEPEN) from None
    files, deleted, _ = java_patch(root, fork, head_commit)
    return Changes(committed_tree(root, head_commit), files, deleted, commit=head_commit)


def path_changes(root: Path, paths: Sequence[Path]) -> Changes:
    """Whole files and folders, as they are on disk."""
    tree, unreadable = working_tree(root)
    files = (path for path, entry in tree.entries.items() if entry.is_file)
    java = {path for path in (*files, *unreadable) if path.endswith(".java")}
    chosen: set[str] = set()
    for path in paths:
        name = path_in(root, path)
        found = (
            {name} if name in java else {each for each in java if name == "." or each.startswith(f"{name}/")}
        )
        if not found:
            raise UsageProblem(
                f"{path} holds no Java file that git tracks or would add", "Check the path and .gitignore"
            )
        chosen |= found
    readable = [ChangedFile(path) for path in sorted(chosen.difference(unreadable))]
    return Changes(
        tree,
        readable,
        is_diff=False,
        unreadable={path: unreadable[path] for path in sorted(chosen & unreadable.keys())},
    )


def path_in(root: Path, path: Path) -> str:
    """As git names it."""
    if not os.path.lexists(path):
        raise UsageProblem(f"{path} does not exist", "Check the path")
    if not path.resolve().is_relative_to(root.resolve()):
        raise UsageProblem(
            f"{path} is outside the repository {root}", "Run testhint in the repository that holds it"
        )
    return path.resolve().relative_to(root.resolve()).as_posix()


_DEEPEN = "Check the name; in a shallow clone run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


def _commit(root: Path, name: str) -> str:
    try:
        return git_line(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except Problem:
        raise UsageProblem(f"{name} is not a commit of this repository", _DEEPEN) from None


def _also_new_to(files: Sequence[ChangedFile], against_other: Sequence[ChangedFile]) -> list[ChangedFile]:
    """In a merge, only what neither parent has is the committer's own work."""
    others = {each.path: each for each in against_other}
    narrowed = (
        replace(each, added=each.added & other.added, cuts=each.cuts & other.cuts)
        for each in files
        if (other := others.get(each.path))
    )
    return [each for each in narrowed if each.added or each.cuts]
