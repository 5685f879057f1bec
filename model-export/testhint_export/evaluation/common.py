"""What the evaluations share: opening a project folder, and printing a table."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from testhint.budget import Budget
from testhint.diff.git import repository_root
from testhint.diff.tree import Tree, staged_tree
from testhint.index.scope import Scope
from testhint.judge.worker.client import stop_workers
from testhint.project import Project
from testhint.settings import Settings, read_settings
from testhint_export.gaps import all_tests

NO_LIMIT = 86_400


def open_folder(folder: Path) -> tuple[Project, str]:
    """A git checkout, or a folder in one. Also gives the prefix of the paths inside that folder."""
    root = repository_root(folder)
    prefix = folder.resolve().relative_to(root.resolve()).as_posix()
    return project_of(staged_tree(root), read_settings(root)), "" if prefix == "." else f"{prefix}/"


def open_each(arguments: Iterable[str]) -> Iterator[tuple[str, Project, str]]:
    """Each is FOLDER or FOLDER=JAVA_HOME, as old projects need an old JDK. Gives names and prefixes too."""
    usual = os.environ.get("JAVA_HOME", "")
    for argument in arguments:
        folder, _, home = argument.partition("=")
        os.environ["JAVA_HOME"] = home or usual
        yield Path(folder).resolve().name, *open_folder(Path(folder))
        stop_workers()
    os.environ["JAVA_HOME"] = usual


def project_of(tree: Tree, settings: Settings, seconds: float = NO_LIMIT) -> Project:
    return Project(tree, settings, Budget(seconds))


def with_flags_alone(settings: Settings) -> Settings:
    return replace(settings, disable=("incomplete-test", "untested-change"))


def tests_under(project: Project, prefix: str) -> list[Scope]:
    return list(all_tests(project.members, prefix))


def percent(values: Iterable[float]) -> str:
    listed = list(values)
    return f"{100 * sum(listed) / len(listed):.1f}" if listed else ""


def print_counts(counts: Mapping[str, Counter[str]]) -> None:
    """A row for each project, and their sum."""
    total = Counter[str]()
    for each in counts.values():
        total.update(each)
    print_table(
        [
            {"": title, **{key: int(n) for key, n in each.items()}}
            for title, each in {**counts, "all": total}.items()
        ]
    )


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    """In Markdown."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    for cells in (
        columns,
        ["---"] * len(columns),
        *([str(row.get(name, "")) for name in columns] for row in rows),
    ):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
