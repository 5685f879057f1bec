"""What flags are measured on: released files, planted wrong variables and real bugs."""

import csv
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from testhint.diff.git import git_line
from testhint.diff.tree import committed_tree
from testhint.index.index import is_test_path
from testhint.index.silence import is_generated
from testhint.index.source import Source
from testhint.judge.trials import Trial
from testhint.problem import Problem
from testhint.project import Project
from testhint.settings import Settings
from testhint_export.evaluation.common import project_of
from testhint_export.evaluation.endings import with_files
from testhint_export.evaluation.planting import planted_bugs


class Planted(NamedTuple):
    project: Project
    """With the bug in it."""
    faulty: Source
    start: int
    sound: Source


class RealBug(NamedTuple):
    repository: str
    project: Project
    source: Source
    line: int


def released_files(project: Project, prefix: str, lines: int, seed: int) -> Iterator[Source]:
    paths = [path for path in project.index.paths if path.startswith(prefix)]
    for path in random.Random(seed).sample(paths, len(paths)):
        if lines > 0 and not is_generated(source := project.index.readable_source(path)):
            lines -= len(source.lines)
            yield source


def wrong_variables(project: Project, prefix: str, seed: int) -> Iterator[Planted]:
    """Those that compile."""
    paths = [path for path in project.index.paths if path.startswith(prefix) and not is_test_path(path)]
    with project.new_judge(paths) as judge:
        for source, _, bugs in planted_bugs(project, prefix, seed):
            if bug := next((each for each in bugs if each.kind == "variable"), None):
                texts = {source.path: bug.planted_in(source)}
                if judge.run(Trial(texts)).status == "compiles":
                    altered = project_of(with_files(project, texts), project.settings)
                    yield Planted(altered, altered.index.source(source.path), bug.start, source)


def real_bugs(listing: Path, clones: Sequence[Path]) -> Iterator[RealBug]:
    """The listing has repo, fix_commit, path and line_before_fix. A clone is named as its repo."""
    with listing.open(newline="") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            for clone in (each for each in clones if each.name == row["repo"].partition("/")[2]):
                try:
                    parent = git_line(clone, "rev-parse", f"{row['fix_commit']}^")
                    project = project_of(committed_tree(clone, parent), Settings())
                    source = project.index.source(row["path"])
                except (Problem, KeyError):
                    continue
                yield RealBug(clone.name, project, source, int(row["line_before_fix"]))
