"""Everything that the stages share while they work on one tree."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from testhint.budget import Budget
from testhint.cache import cache_folder
from testhint.diff.tree import Tree
from testhint.index.classes import Classes
from testhint.index.index import Index
from testhint.index.members import Members
from testhint.index.store import open_store
from testhint.judge.encoding import source_encoding
from testhint.judge.judge import Judge
from testhint.ledger import Ledger
from testhint.problem import Problem
from testhint.progress import Progress, silent
from testhint.runtime.guests import guest_folder
from testhint.runtime.sessions import Runtime
from testhint.settings import Settings

if TYPE_CHECKING:
    from testhint.suggest.guest import Guest
    from testhint.suggest.proposer import Proposer


@dataclass(frozen=True)
class Project:
    tree: Tree
    settings: Settings
    budget: Budget
    progress: Progress = silent
    wait_for_setup: bool = True
    """False in the hook."""
    gpu_model: str | None = None
    """Also proposes where CUDA works and no model is named, if it can be had."""

    @property
    def is_hook(self) -> bool:
        return not self.wait_for_setup

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.settings.disable)

    @cached_property
    def index(self) -> Index:
        return Index(self.tree, open_store(cache_folder()), cache(partial(source_encoding, self.tree)))

    @cached_property
    def members(self) -> Members:
        return Members(Classes(self.index))

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime(self.settings.device)

    @cached_property
    def proposer(self) -> "Proposer":
        from testhint.suggest.proposer import Proposer

        return Proposer(self.members, self.runtime, guest=self.guest)

    @cached_property
    def guest(self) -> "Guest | None":
        name = self.settings.model or (self.gpu_model if self.gpu_model and self.runtime.has_cuda else None)
        if not name:
            return None
        from testhint.suggest.guest import Guest

        try:
            with self.budget.paused():
                folder = guest_folder(name, self.progress, may_export=self.wait_for_setup)
                return Guest(self.members, self.runtime, folder, lambda: self.budget.spent)
        except Problem as problem:
            if not self.settings.model:
                self.ledger.note(f"{name}, the default on a GPU, was left out: {problem}")
            elif self.is_hook:
                # A teammate who lacks the model must still be able to commit.
                self.ledger.skip(".", f"only the bundled model proposed, since {problem}")
            else:
                raise
            return None

    def new_judge(self, paths: Collection[str], optional_paths: Collection[str] = ()) -> Judge:
        return Judge(
            self.tree,
            paths,
            self.budget,
            optional_paths=optional_paths,
            wait_for_setup=self.wait_for_setup,
            maven_arguments=self.settings.maven_arguments,
            setup_seconds=self.settings.setup_seconds,
            progress=self.progress,
        )
