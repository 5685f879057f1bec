"""testhint as its users get it, outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.hook.shop import CHECKOUT, snippets
from tests.repositories import Repository


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """The working tree as a repository of one commit."""
    repository = Repository(tmp_path_factory.mktemp("published"))
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=CHECKOUT, text=True
    )
    repository.commit(
        {path: (CHECKOUT / path).read_bytes() for path in listing.split("\0") if (CHECKOUT / path).is_file()}
    )
    return repository.root


def run(command, folder, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, **options)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_with_no_pytorch_and_its_own_models(published, shop, tmp_path, source):
    uv = shutil.which("uv")
    requirement = f"git+{published.as_uri()}"
    if source == "wheel":
        run([uv, "build", "--wheel", f"--out-dir={tmp_path}"], published, check=True)
        (requirement,) = tmp_path.glob("*.whl")
    run([uv, "venv", f"--python={sys.executable}", "env"], tmp_path, check=True)
    run([uv, "pip", "install", "--python=env", requirement], tmp_path, check=True)
    installed = {folder.name for folder in tmp_path.glob("env/lib/*/site-packages/*")}
    assert {"testhint", "testhint_hook", "testhint_bot", "testhint_export"} <= installed
    assert not {"torch", "transformers", "huggingface_hub"} & installed
    shop.stage_example_change()
    output = run([tmp_path / "env/bin/testhint", "check"], shop.root).stdout
    assert "error[breaking-token]" in output
    assert "assertEquals(425, cart.total());" in output


def test_pre_commit_runs_the_readmes_hook_in_each_mode(published, shop, tmp_path, monkeypatch):
    def pre_commit(*arguments):
        done = run([sys.executable, "-m", "pre_commit", "run", *arguments], shop.root)
        assert done.returncode == 1, done.stdout
        assert "error[breaking-token]" in done.stdout
        assert "warning[incomplete-test]" in done.stdout
        return done.stdout

    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path))
    commit = run(["git", "rev-parse", "HEAD"], published).stdout.strip()
    hook = snippets(CHECKOUT / "README.md", "yaml")[0].replace("URL_OF_TESTHINT", str(published))
    shop.commit(
        {".testhint.toml": "hook-budget = 120\n", ".pre-commit-config.yaml": hook.replace("COMMIT", commit)}
    )
    shop.stage_example_change()
    assert "Commit blocked." in pre_commit()
    shop.commit()
    pre_commit("--all-files")
    pre_commit("--from-ref=HEAD~", "--to-ref=HEAD")


def test_the_hook_tells_pre_commits_modes_from_its_arguments(shop):
    def files(*paths, **environment):
        return [each["path"] for each in shop.report("--hook", "--no-build", *paths, **environment)["files"]]

    shop.stage_example_change()
    main, test = shop.git("diff", "--cached", "--name-only").split()
    assert files(test) == [test]
    shop.commit()
    assert files(main, test) == [main, test]
    assert files(main, PRE_COMMIT_FROM_REF="HEAD~", PRE_COMMIT_TO_REF="HEAD") == [main]
    quiet = shop.run("check", "--hook")
    assert (quiet.returncode, quiet.stdout, quiet.stderr) == (0, "", "")
