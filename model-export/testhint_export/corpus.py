"""The published source jars that the models learn from."""

import csv
import hashlib
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from testhint.diff.tree import Entry, Tree, blob_id
from testhint.index.classes import Classes
from testhint.index.index import Index
from testhint.index.members import Members
from testhint.index.store import Store
from testhint.problem import Problem
from testhint_export.fluent import with_some_fluent_tests
from testhint_export.maven import DEPENDENCY_PLUGIN, run_maven

MANIFEST = Path(__file__).with_name("corpus.tsv")
_ROOTS = {"sources": "src/main/java", "test-sources": "src/test/java"}


@dataclass(frozen=True)
class Artifact:
    artifact: str
    licence: str
    split: str
    """`train` for weights; `tune` for thresholds and choices of design; `second-stage` for flags alone."""
    sources_sha256: str
    test_sources_sha256: str
    """`none` for an artifact that publishes no tests."""

    @property
    def checksums(self) -> dict[str, str]:
        both = zip(_ROOTS, (self.sources_sha256, self.test_sources_sha256), strict=True)
        return {classifier: checksum for classifier, checksum in both if checksum != "none"}

    @property
    def name(self) -> str:
        return self.artifact.split(":")[1]

    def jar(self, folder: Path, classifier: str) -> Path:
        return folder / f"{self.name}-{self.artifact.split(':')[2]}-{classifier}.jar"


def read_manifest(file: Path) -> list[Artifact]:
    with file.open(newline="") as lines:
        return [Artifact(**row) for row in csv.DictReader(lines, delimiter="\t")]


def fetch(artifact: Artifact, folder: Path) -> None:
    """Through Maven, so that the user's mirrors and proxies apply."""
    for classifier, checksum in artifact.checksums.items():
        jar = artifact.jar(folder, classifier)
        if not jar.exists():
            _download(f"{artifact.artifact}:jar:{classifier}", folder)
        if (found := hashlib.sha256(jar.read_bytes()).hexdigest()) != checksum:
            raise Problem(
                f"{jar} has the checksum {found}, which is not the manifest's",
                "Delete it, or mend the manifest",
            )


def open_project(artifact: Artifact, folder: Path) -> Members:
    """Its jars as the tree of one Maven project."""
    files: dict[str, bytes] = {}
    for classifier in artifact.checksums:
        root = _ROOTS[classifier]
        with zipfile.ZipFile(artifact.jar(folder, classifier)) as jar:
            files |= {f"{root}/{name}": jar.read(name) for name in jar.namelist() if name.endswith(".java")}
    files = with_some_fluent_tests(files)
    entries = {path: Entry("100644", blob_id(content)) for path, content in files.items()}
    tree = Tree(folder, entries, {entries[path].blob: content for path, content in files.items()})
    return Members(Classes(Index(tree, Store(), lambda path: "utf-8")))


def _download(coordinates: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as empty:
        run_maven(
            Path(empty),
            f"{DEPENDENCY_PLUGIN}:copy",
            f"-Dartifact={coordinates}",
            f"-DoutputDirectory={folder.absolute()}",
        )
