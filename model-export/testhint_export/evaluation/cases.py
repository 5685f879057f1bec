"""The commits on which `untested-change` is evaluated. Choosing them takes builds, so the choice is kept."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec import Struct

from testhint.diff.changes import Changes, range_changes
from testhint.judge.worker.client import stop_workers
from testhint.judge.workspace import Workspace
from testhint.settings import Settings
from testhint_export.evaluation.commits import Commit, adds_logic_and_test, clone, only_refactors, pick
from testhint_export.evaluation.common import open_each, project_of
from testhint_export.evaluation.hiding import Unfit, hide_tests, require_build
from testhint_export.evaluation.journal import Journal

_SECONDS_TO_VET = 60


class _Candidate(Struct, frozen=True):
    build: str
    commit: str
    parent: str
    title: str


class _Choice(Struct, frozen=True):
    checked: str = ""
    dropped: str = ""


@dataclass(frozen=True)
class Case:
    project: str
    title: str
    clone: Path
    settings: Settings
    parent: str
    original: str
    checked: str
    """The original, or a commit like it that lacks its tests."""

    @property
    def name(self) -> str:
        return f"{self.project} {self.original:.8}"

    def changes(self) -> Changes:
        return range_changes(self.clone, self.parent, self.checked)


def cases(options: Namespace, *, refactorings: bool) -> Iterator[Case]:
    kind, is_wanted = ("refactorings", only_refactors) if refactorings else ("untested", adds_logic_and_test)
    for title, project, prefix in open_each(options.projects):
        folder, root = options.work.absolute() / title, project.tree.root
        candidates = Journal(folder / "candidates.jsonl", list[_Candidate]).get(
            kind, partial(_candidates, root, prefix, is_wanted)
        )
        choices = Journal(folder / f"{kind}-choices.jsonl", _Choice)
        count, unbuildable, last = 0, set[str](), None
        for each in candidates:
            if count == options.count:
                break
            if each.build in unbuildable:
                continue
            own = clone(root, folder / each.build)
            if last and last != own:
                stop_workers(Workspace.of(last).name)
            last = own
            choice = choices.get(each.commit, partial(_vet, own, each, project.settings, not refactorings))
            if "Maven failed" in choice.dropped or "the compiler failed" in choice.dropped:
                unbuildable.add(each.build)
            count += not choice.dropped
            if not choice.dropped and each.commit.startswith(tuple(options.only or [""])):
                yield Case(title, each.title, own, project.settings, each.parent, each.commit, choice.checked)


def _candidates(root: Path, prefix: str, is_wanted: Callable[[Commit], bool]) -> list[_Candidate]:
    return [
        _Candidate(build, each.id, each.parent, each.title) for build, each in pick(root, prefix, is_wanted)
    ]


def _vet(root: Path, candidate: _Candidate, settings: Settings, hides: bool) -> _Choice:
    changes = range_changes(root, candidate.parent, candidate.commit)
    project = project_of(changes.tree, settings, _SECONDS_TO_VET)
    try:
        with project.new_judge([each.path for each in changes.files]) as judge:
            require_build(judge, changes)
            return _Choice(
                hide_tests(project, judge, changes, candidate.parent) if hides else candidate.commit
            )
    except Unfit as why:
        return _Choice(dropped=str(why))
