"""However people use git and write Java, the findings are those of clean input."""

import json
import shlex
import shutil
import sys

import pytest

from testhint.index.index import MAX_DEPTH, MAX_FILE_BYTES
from tests.hook.shop import CART, CART_TEST, EXAMPLES, Shop, reasons, rules, run_testhint

UNFINISHED = [("incomplete-test", CART_TEST, 34, 9)]


def places(report):
    return [(each["rule"], each["path"], each["line"], each["column"]) for each in report["findings"]]


def change(shop):
    shutil.copytree(EXAMPLES / "change", shop.root, dirs_exist_ok=True)


@pytest.fixture
def hooked(tmp_path):
    """A shop, and a function that commits in it and gives the report of its git hook."""
    shop, output = Shop(tmp_path / "shop"), tmp_path / "report.json"
    shutil.copytree(EXAMPLES / "shop", shop.root, dirs_exist_ok=True)
    shop.commit()
    command = [sys.executable, "-m", "testhint_hook", "check", "--hook", "--no-build", "--format=json"]
    shop.write({".git/hooks/pre-commit": f"#!/bin/sh\nexec {shlex.join(command)} --output={output} $NAMED\n"})
    (shop.root / ".git/hooks/pre-commit").chmod(0o755)

    def commit(*arguments, folder="."):
        shop.git("-C", str(folder), "commit", "--message=Change", *arguments)
        return json.loads(output.read_text())

    return shop, commit


@pytest.mark.parametrize("arguments", [["--all"], ["--amend", "--all"], ["--only", "test"]], ids=" ".join)
def test_commits_that_stage_their_own_files_from_a_subfolder(hooked, arguments):
    shop, commit = hooked
    change(shop)
    assert places(commit(*arguments, folder="src")) == UNFINISHED


def test_a_commit_in_a_linked_worktree(hooked, tmp_path):
    shop, commit = hooked
    shop.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    shutil.copytree(EXAMPLES / "change", tmp_path / "linked", dirs_exist_ok=True)
    assert places(commit("--all", folder=tmp_path / "linked/src")) == UNFINISHED


def test_a_conflict_that_keeps_our_side_is_no_new_code(hooked, monkeypatch):
    shop, commit = hooked
    shop.git("switch", "--quiet", "--create", "other")
    shop.write({CART_TEST: "class Other {}", CART: shop.read(CART) + "// theirs\n"})
    shop.git("commit", "--all", "--no-verify", "--message=Theirs")
    shop.git("switch", "--quiet", "main")
    shop.write({CART_TEST: (EXAMPLES / "change" / CART_TEST).read_text()})
    shop.git("commit", "--all", "--no-verify", "--message=Ours")
    shop.git("merge", "other", check=False)
    shop.git("checkout", "--ours", CART_TEST)
    monkeypatch.setenv("NAMED", f"{CART} {CART_TEST}")  # As pre-commit does.
    assert places(commit("--all")) == []


def test_a_first_commit_with_sha_256_and_windows_line_ends(tmp_path):
    root = tmp_path / "shop"
    Shop(tmp_path).git("init", "--quiet", "--object-format=sha256", "shop")
    shop = Shop(root)
    shop.git("config", "core.autocrlf", "true")
    shutil.copytree(EXAMPLES / "shop", root, dirs_exist_ok=True)
    change(shop)
    clean = shop.read(CART_TEST)
    shop.stage({CART_TEST: clean.replace("\n", "\r\n")})
    assert rules(shop.report()) == ["breaking-token", "incomplete-test"]
    assert run_testhint(root / "src", "apply").returncode == 0
    finished = clean.replace("// TODO check what is left", "assertEquals(425, cart.total());")
    assert shop.read(CART_TEST) == finished.replace("\n", "\r\n")


def test_what_the_parser_cannot_read_hides_only_its_own_method(shop):
    shop.stage_example_change()
    shop.add_to(CART_TEST, "void helper(String @Deprecated ... names) { int \\u0061 = 1; }")
    report = shop.report("--no-build")
    assert places(report) == UNFINISHED
    assert "the code around line 37 could not be parsed" in reasons(report)


def nested(depth):
    sums = " + ".join(["n"] * depth)
    branches = " else ".join(f"if (n == {number}) {{}}" for number in range(depth))
    return f'int deep(int n) {{ {branches} ""{".trim()" * depth}; return {sums} + 0; }}'


def test_code_up_to_the_limits_is_checked_and_beyond_them_is_skipped(shop):
    shop.add_to(CART, nested(MAX_DEPTH - 20))
    assert shop.report("--no-build", "--budget=1")["files"][0]["path"] == CART
    shop.add_to(CART, nested(MAX_DEPTH))
    shop.add_to(CART_TEST, "//" + " " * MAX_FILE_BYTES)
    said = reasons(shop.report("--no-build"))
    assert ("nests more than 1000 levels" in said, "larger than 4 MB" in said) == (True, True)


def test_with_no_java_changed_every_format_says_so_and_settings_are_still_read(shop):
    shop.stage({"notes.txt": ""})
    assert shop.run("check").stdout == shop.run("check", "--budget=1").stdout == "No changed Java to check.\n"
    assert shop.report()["files"] == []
    shop.write({".testhint.toml": "bugdet = 1"})
    assert [shop.run("check", *hook).returncode for hook in ([], ["--hook"])] == [2, 0]
