"""The folder that holds jars, prepared examples and checkpoints between the steps of training."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from testhint.index.members import Members
from testhint.problem import Problem
from testhint_export.corpus import fetch, open_project, read_manifest

BASELINES = ("paper-lstm-am", "plain-lstm")


@dataclass(frozen=True)
class Workshop:
    folder: Path
    manifest: Path

    def projects(self, split: str) -> Iterator[Members]:
        jars = self.folder / "jars"
        jars.mkdir(parents=True, exist_ok=True)
        for artifact in read_manifest(self.manifest):
            if artifact.split == split:
                print(f"Reading {artifact.artifact}", flush=True)
                fetch(artifact, jars)
                yield open_project(artifact, jars)

    def checkpoint(self, model: str) -> Path:
        return self.folder / f"{model}.pt"

    def trained(self, model: str) -> Path:
        if not self.checkpoint(model).exists():
            raise Problem(
                f"{self.folder} holds no trained {model} model", f"Run `testhint-export train {model}` first"
            )
        return self.checkpoint(model)

    def save_examples(self, model: str, vocabulary: list[str], examples: list[Any]) -> None:
        with (self.folder / f"{model}.pickle").open("wb") as file:
            pickle.dump((vocabulary, examples), file)

    def load_examples(self, model: str) -> tuple[list[str], list[Any]]:
        try:
            with (self.folder / f"{model}.pickle").open("rb") as file:
                vocabulary, examples = pickle.load(file)
        except FileNotFoundError:
            raise Problem(f"{self.folder} holds no examples", "Run `testhint-export corpus` first") from None
        return vocabulary, examples
