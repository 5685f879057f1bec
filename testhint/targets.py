"""The files of a check, decoded, with the lines that findings may concern."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from testhint.diff.patches import ChangedFile
from testhint.diff.tree import Entry, Tree
from testhint.index.index import Index, is_resource, is_test_path
from testhint.index.silence import silenced_lines
from testhint.index.source import Source, parts
from testhint.problem import Problem


@dataclass(frozen=True)
class Target:
    source: Source
    lines: Collection[int]
    """New or altered, and not silenced."""
    touched: Collection[int]
    """Those, and the lines beside which something was removed."""
    old: Source | None = None

    @property
    def path(self) -> str:
        return self.source.path

    @cached_property
    def is_test(self) -> bool:
        return is_test_path(self.path)

    @cached_property
    def has_new_code(self) -> bool:
        """Whether more has changed than comments, layout and unused imports."""
        return not self.old or self.old.path != self.path or _code(self.old) != _code(self.source)


def open_target(index: Index, file: ChangedFile, old: Source | None, *, is_whole: bool) -> Target:
    """Raises Problem for a file that cannot be read."""
    if is_resource(file.path):
        raise Problem("it is a resource, and not source code", "List its folder under `exclude`")
    source = index.source(file.path)
    silenced = silenced_lines(source)
    if is_whole:
        everything = set(range(1, len(source.lines) + 1)) - silenced
        return Target(source, everything, everything)
    added = _java_lines(source, file.added)
    return Target(source, added - silenced, (added | _java_lines(source, file.cuts)) - silenced, old)


def old_sources(index: Index, files: Iterable[ChangedFile]) -> dict[str, Source]:
    """By each file's new path. The commit may be the one that mends its encoding."""
    olds = {each.path: (each.old_path, each.old_blob) for each in files if each.old_path and each.old_blob}
    contents = Tree(
        index.tree.root, {path: Entry("100644", blob) for path, (_, blob) in olds.items()}
    ).read_all(olds)
    return {
        path: Source(olds[path][0], content.decode(index.encoding_of(path), "replace"))
        for path, content in contents.items()
    }


def _code(source: Source) -> tuple[set[tuple[str, ...]], list[str]]:
    """The imports that it needs, and its other tokens."""
    imports = {source.tokens(node) for node in parts(source.root) if node.type == "import_declaration"}
    others = (node for node in parts(source.root) if node.type != "import_declaration")
    tokens = [token for node in others for token in source.tokens(node)]
    names = {"*", *tokens}
    return {each for each in imports if not names.isdisjoint(each[-2:-1])}, tokens


def _java_lines(source: Source, git_lines: Iterable[int]) -> set[int]:
    """Java ends a line at a lone carriage return, and git does not."""
    wanted, lines, git_line = set(git_lines), set(), 1
    for number, line in enumerate(source.lines, 1):
        if git_line in wanted:
            lines.add(number)
        git_line += line.endswith("\n")
    return lines
