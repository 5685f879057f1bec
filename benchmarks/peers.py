"""The times of Maven and PMD, and of the steps that run on GitHub."""

import json
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from unittest.mock import patch

from checkout import Checkout
from scenarios import Change
from timing import median_seconds, run_quietly

from testhint.diff.git import git
from testhint.index.index import stem
from testhint.index.scope import Scope
from testhint_export.evaluation.pmd import COUNTER, PMD
from testhint_export.maven import class_path_of

SOURCE = Path(__file__).parents[1]


def maven_seconds(checkout: Checkout, prefix: str, test: Scope, repeats: int) -> float:
    """Each run follows an edit of the test's file."""
    checkout.stage(Change())
    command = ["mvn", "-B", "-q", "test", f"-Dtest={stem(test.source.path)}#{test.name}"]
    run_quietly(command, checkout.root / prefix)

    def edit_and_run() -> None:
        (checkout.root / test.source.path).touch()
        run_quietly([*command, "-o"], checkout.root / prefix)

    seconds = median_seconds(edit_and_run, repeats)
    git(checkout.root, "clean", "--quiet", "--force", "-dx")
    return seconds


def pmd_seconds(files: Iterable[Path], folder: Path, repeats: int) -> float:
    folder.mkdir(exist_ok=True)
    class_path = os.pathsep.join([".", class_path_of(folder, PMD)])
    (folder / "files").write_text("\n".join(map(str, files)))
    run_quietly(["javac", "-cp", class_path, "-d", ".", str(COUNTER)], folder)
    command = ["java", "-cp", class_path, COUNTER.stem, "rulesets/java/quickstart.xml", "files"]
    return median_seconds(lambda: run_quietly(command, folder), repeats)


def post_seconds(checkout: Checkout, change: Change, folder: Path) -> float:
    """To the stand-in for GitHub that the tests use, so with no network's delay."""
    sys.path.append(str(SOURCE))
    from tests.bot.pull_request import REPOSITORY, PullRequest
    from tests.bot.stand_in import WRITE_TOKEN, StandIn
    from tests.repositories import Repository

    repository, report, event = Repository(checkout.root), folder / "report.json", folder / "event.json"
    repository.git("switch", "--quiet", "--force-create", "change")
    checkout.stage(change)
    repository.git("branch", "--force", "main")
    repository.commit()
    report.write_text(json.dumps(checkout.report("check", "--base=main")))
    pull = PullRequest(repository)
    event.write_text(json.dumps({"repository": REPOSITORY, "pull_request": pull.json()}))
    with StandIn(pull) as github:
        variables = {"API_URL": github.url, "TOKEN": WRITE_TOKEN, "EVENT_PATH": str(event)}
        variables["REPOSITORY"] = REPOSITORY["full_name"]
        with patch.dict(os.environ, {f"GITHUB_{name}": value for name, value in variables.items()}):
            seconds = checkout.seconds("post", str(report), repeats=1)
        github.shutdown()
    if not pull.comments:
        raise SystemExit("post wrote no comment")
    return seconds


def action_seconds(folder: Path) -> float:
    """The Action's installation of itself, with nothing cached."""
    variables = {"FOLDER": str(folder), "RUNTIME": "cpu", "EXTRAS": "", "PIP_NO_CACHE_DIR": "1"}
    command = [sys.executable, "-I", str(SOURCE / "bot/action/environment.py"), "install"]
    shutil.rmtree(folder, ignore_errors=True)
    with patch.dict(os.environ, variables):
        return median_seconds(lambda: run_quietly(command, SOURCE), 1)
