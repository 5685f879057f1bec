"""The manual's workflows on the example project, with the real models, Maven and JVM."""

import json
import shutil
import subprocess

import pytest

from tests.bot.pull_request import PullRequest
from tests.bot.workflows import BASIC, PROJECT, workflow


@pytest.fixture
def pull(repository):
    def lay(folder):
        left_out = shutil.ignore_patterns("target")
        shutil.copytree(PROJECT / "examples" / folder, repository.root, dirs_exist_ok=True, ignore=left_out)
        repository.commit({".gitignore": "target/\n"})

    lay("shop")
    repository.git("switch", "--create", "change")
    lay("change")
    return PullRequest(repository)


def rules(comments):
    return [comment["body"].split("<sub>")[1].split()[0] for comment in comments]


def test_committing_the_suggestions_mends_the_build_and_clears_their_comments(run, pull):
    check, post = run.workflow(workflow(BASIC))

    assert (check.failed, post.failed, len(pull.reviews)) == (True, False, 1)
    assert rules(pull.comments) == ["breaking-token", "incomplete-test"]
    assert [check.outputs[count] for count in ("findings", "errors", "warnings")] == ["2", "1", "1"]
    assert not any(check.token in value for each in check.environments for value in each.values())
    assert not any("cache" in action for action in post.used)

    for comment in pull.comments:
        pull.commit_suggestion(comment)
    maven = subprocess.run(["mvn", "--batch-mode", "test"], cwd=pull.repository.root, capture_output=True)
    assert maven.returncode == 0, maven.stdout.decode()

    assert [job.failed for job in run.workflow(workflow(BASIC))] == [False, False]
    # Only now that the method's test passes is it searched for what that test misses.
    assert (rules(pull.comments), len(pull.reviews)) == (["untested-change"], 2)
    assert "```java\n@Test" in pull.comments[0]["body"]


def test_a_matrix_gives_one_review_and_a_sarif_file_for_each_shard(run, pull, validate_sarif):
    sharded = workflow("Large repositories")
    sharded["jobs"]["code-scanning"] = workflow("Code scanning")["jobs"]["code-scanning"]
    sharded["jobs"]["check"]["steps"][-1]["with"]["fail-on"] = "never"

    assert [job.failed for job in run.workflow(sharded)] == [False] * 4
    assert (len(pull.reviews), rules(pull.comments)) == (1, ["breaking-token", "incomplete-test"])
    for text in run.scanned:
        validate_sarif(json.loads(text))
    scans = [json.loads(text)["runs"][0] for text in run.scanned]
    assert [scan["automationDetails"]["id"] for scan in scans] == ["testhint/1-of-2/", "testhint/2-of-2/"]
    assert sum(len(scan["results"]) for scan in scans) == 2
