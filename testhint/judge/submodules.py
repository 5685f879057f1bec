"""A tree with the files of its checked-out submodules, which builds use for test data and parent POMs."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from testhint.diff.git import GitFailure
from testhint.diff.tree import SUBMODULE, Tree, committed_tree
from testhint.judge.maven.poms import folders_above


@dataclass(frozen=True)
class _Nested(Tree):
    submodules: Mapping[str, Tree] = field(default_factory=dict)

    def read_all(self, paths: Iterable[str]) -> dict[str, bytes]:
        paths = set(paths)
        contents: dict[str, bytes] = {}
        for folder, inner in self.submodules.items():
            names = [path.removeprefix(f"{folder}/") for path in paths if folder in folders_above(path)]
            contents |= {f"{folder}/{name}": content for name, content in inner.read_all(names).items()}
        return contents | super().read_all(paths.difference(contents))


def with_submodules(tree: Tree) -> Tree:
    """It holds only files and links: a submodule that is not checked out is left out."""
    commits = {path: entry.blob for path, entry in tree.entries.items() if entry.mode == SUBMODULE}
    if not commits:
        return tree
    entries = {path: entry for path, entry in tree.entries.items() if path not in commits}
    submodules = {}
    for folder, commit in commits.items():
        with suppress(GitFailure):
            if (tree.root / folder / ".git").exists():
                submodules[folder] = inner = with_submodules(
                    committed_tree(tree.root / folder, commit, is_submodule=True)
                )
                entries |= {f"{folder}/{path}": entry for path, entry in inner.entries.items()}
    return _Nested(tree.root, entries, tree.unstored, tree.is_submodule, submodules)
