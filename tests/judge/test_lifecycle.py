"""Set-up that fails, is slow or is cancelled; processes that die; and the cache."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from testhint.diff.tree import staged_tree
from testhint.judge.doctor import examine
from testhint.judge.trials import Trial
from testhint.judge.worker.client import Worker, stop_workers
from testhint.judge.workspace import Workspace, trim_cache
from tests.judge.projects import CART, CART_PATH, SHOP, assert_hook_defers, judging, trial
from tests.poms import dependency, pom

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")


def processes_of(repository):
    """The command lines of the processes that work in the repository's copy."""
    copy, found = Workspace.of(repository.root).copy, []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(copy):
                found.append((process / "cmdline").read_text())
    return "\n".join(found)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def start_client(repository, statement):
    script = f"""
from pathlib import Path
from types import SimpleNamespace
from tests.judge.projects import *
with judging(SimpleNamespace(root=Path({str(repository.root)!r}))) as judge:
    {statement}
"""
    return subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


@on_linux
@pytest.mark.parametrize("death", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_client_leaves_no_test_running_and_no_overlay_behind(shop, death):
    stop_workers()
    hang = 'try { new ProcessBuilder("sleep", "4321").start().waitFor(); } catch (Exception e) {}'
    sources = {CART_PATH: CART.replace("count += quantity;", hang)}
    with start_client(shop, f"judge.run(trial('CartTest#adds', sources={sources!r}))") as client:
        eventually(lambda: "4321" in processes_of(shop))
        client.send_signal(death)
    eventually(lambda: "4321" not in processes_of(shop) and "RunWorker" not in processes_of(shop), 5)
    with judging(shop) as judge:
        assert judge.run(trial("CartTest")).status == "passes"


def test_two_runs_at_once_both_get_their_own_verdicts_and_their_pipes_close(shop):
    sources = {CART_PATH: CART.replace("+=", "-=")}
    clients = [
        start_client(
            shop, f"print({{judge.run(trial('CartTest', sources={each!r})).status for _ in range(5)}})"
        )
        for each in (sources, {})
    ]
    assert [client.communicate(timeout=100)[0] for client in clients] == ["{'fails'}\n", "{'passes'}\n"]


@on_linux
def test_a_jvm_stays_warm_for_its_user_alone_and_leaves_when_idle(shop, monkeypatch):
    stop_workers()
    monkeypatch.setenv("TESTHINT_IDLE_SECONDS", "2")
    with judging(shop) as judge:
        judge.run(trial("CartTest"))
    assert "RunWorker" in processes_of(shop)
    tickets = list(Path(os.environ["TESTHINT_CACHE"], "workers").iterdir())
    assert {ticket.stat().st_mode & 0o777 for ticket in tickets} == {0o600}
    eventually(lambda: not processes_of(shop), 10)


def test_the_hook_does_not_wait_for_set_up_which_finishes_without_it(repository):
    repository.stage(SHOP)
    start = time.monotonic()
    with judging(repository, seconds=1, wait_for_setup=False) as judge:
        outcome = judge.run(trial("CartTest"))
    assert time.monotonic() - start < 2
    assert (outcome.status, "still setting up" in outcome.reason) == ("skipped", True)
    eventually((Workspace.of(repository.root).folder / "state").exists, 200)
    with judging(repository, seconds=30, wait_for_setup=False) as judge:
        assert judge.run(trial("CartTest")).status == "passes"


def test_the_hook_sets_up_a_module_of_related_tests_after_its_check(repository):
    files = {f"{module}/{path}": text for module in ("core", "app") for path, text in SHOP.items()}
    poms = {f"{module}/pom.xml": pom(module) for module in ("core", "app")}
    repository.stage(files | poms | {"pom.xml": pom("all", modules=["core", "app"])})
    own, related = (trial("CartTest", module=module) for module in ("core/", "app/"))
    assert_hook_defers(repository, own, related)


@on_linux
def test_set_up_ends_with_a_killed_command_and_the_next_waits_for_it_outside_its_budget(repository):
    repository.stage(SHOP)
    with start_client(repository, "judge.run(Trial())") as client:
        eventually(lambda: "maven.ext.class.path" in processes_of(repository))
        client.kill()
    eventually(lambda: not processes_of(repository), 2)
    with judging(repository, seconds=1.5) as judge:
        assert judge.run(Trial()).status == "compiles"


def test_set_up_has_a_time_limit(repository):
    repository.stage(SHOP | {"mvnw": "sleep 60"})
    with judging(repository, setup_seconds=0.5) as judge:
        assert judge.unavailable(CART_PATH).startswith("Maven did not finish setting up in 0.5 s.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<project>", "Non-readable POM"),
        (pom(dependencies=[dependency("example:absent:1")]), "example:absent"),
        (pom(release=99), "compiling: error: release version 99"),
    ],
    ids=["not XML", "missing dependency", "too old a JDK"],
)
def test_a_build_that_fails_is_explained(repository, text, cause):
    repository.stage(SHOP | {"pom.xml": text})
    with judging(repository, maven_arguments=["--offline"] * (cause != "Non-readable POM")) as judge:
        outcome = judge.run(trial("CartTest"))
    assert outcome.status == "skipped"
    assert (
        outcome.reason.startswith("Maven failed: ") and cause in outcome.reason and "\n" not in outcome.reason
    )


def test_a_wrong_maven_argument_is_explained(repository):
    repository.stage(SHOP)
    with judging(repository, maven_arguments=["--no-such-option"]) as judge:
        assert "Unrecognized option: --no-such-option" in judge.unavailable(CART_PATH)


def test_a_missing_maven_and_jdk_are_explained(repository, tmp_path, monkeypatch):
    repository.stage(SHOP)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with judging(repository) as judge:
        assert judge.unavailable(CART_PATH) == "Maven found no JDK. Install one, and point JAVA_HOME at it."
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    failed = {check.topic: check.text for check in examine(staged_tree(repository.root)) if not check.ok}
    assert failed.keys() >= {"JDK", "Maven", "Module ."}
    assert failed["Module ."].startswith("Maven was not found.")


def test_a_damaged_cache_is_built_again(shop):
    with judging(shop) as judge:
        judge.run(Trial())
    folder = Workspace.of(shop.root).folder
    (folder / "stamps").write_bytes(b"cut sho")
    shutil.rmtree(folder / "copy")
    with judging(shop) as judge:
        assert judge.run(trial("CartTest")).status == "passes"


def test_the_cache_sheds_the_oldest_workspaces_that_are_not_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("TESTHINT_CACHE", str(tmp_path))
    monkeypatch.setenv("TESTHINT_CACHE_MEGABYTES", "1.5")
    workspaces = [Workspace(name) for name in ("in use", "old", "new")]
    for age, workspace in enumerate(workspaces):
        workspace.create()
        workspace.store("blob", bytes(2**20))
        os.utime(workspace.folder, (age, age))
    with workspaces[0].lock("use"):
        trim_cache()
    assert [workspace.folder.exists() for workspace in workspaces] == [True, False, True]


def test_a_tests_own_jvm_that_outlived_its_command_is_not_used_again(shop, monkeypatch):
    with monkeypatch.context() as patched, judging(shop) as judge:
        patched.setattr(Worker, "stop", Worker.leave)
        assert judge.run(trial("CartTest#adds", own_jvm=True)).status == "passes"
    shop.stage({CART_PATH: CART.replace("count += quantity;", "count -= quantity;")})
    with judging(shop) as judge:
        assert judge.run(trial("CartTest#adds", own_jvm=True)).status == "fails"
