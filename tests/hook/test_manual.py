"""The manual's snippets work, and its messages and links are real. Those for GitHub are run in tests/bot."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from testhint.settings import Settings, read_settings
from testhint_export.main import parser as export_parser
from testhint_hook.arguments import parse
from tests.hook.shop import CART_TEST, CHECKOUT, snippets

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
COMMANDS = [
    line for page in PAGES for text in snippets(page, "sh") for line in text.replace("\\\n", "").splitlines()
]


def in_shell(shop, script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    return subprocess.run(
        ["sh", "-c", script], cwd=shop.root, env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("line", [line for line in COMMANDS if line.startswith("testhint")])
def test_each_command_is_understood(line):
    line = re.sub(r"[][]", "", line.replace(":LINE", ":1"))
    program, *arguments = shlex.split(line, comments=True)
    assert {"testhint": parse, "testhint-export": export_parser().parse_args}[program](arguments)


def test_the_first_steps_finish_a_test(shop):
    shop.stage_example_change()
    (steps,) = (text for text in snippets(PAGES[0], "sh") if "testhint doctor" in text)
    assert in_shell(shop, steps).returncode == 0
    assert "assertEquals(425, cart.total());" in shop.read(CART_TEST)


def test_the_plain_git_hook_blocks_a_breaking_token(shop):
    (line,) = re.findall(r"`(exec testhint .*?)`", (CHECKOUT / "docs/reference.md").read_text())
    shop.commit({".testhint.toml": "hook-budget = 120\n"})
    shop.stage_example_change()
    done = in_shell(shop, line)
    assert (done.returncode, done.stdout.endswith("Commit blocked.\n")) == (1, True)


def test_the_settings_shown_are_the_defaults(tmp_path):
    (tmp_path / ".testhint.toml").write_text(snippets(CHECKOUT / "docs/reference.md", "toml")[0])
    assert read_settings(tmp_path) == Settings()


def test_the_sample_of_a_report_is_part_of_a_real_one(shop):
    def is_part(shown, real):
        if isinstance(shown, dict):
            return all(is_part(value, real[key]) for key, value in shown.items())
        if isinstance(shown, list):
            return all(any(is_part(each, other) for other in real) for each in shown)
        return shown == real

    shop.stage_example_change()
    assert is_part(json.loads(snippets(CHECKOUT / "docs/reference.md", "json")[0]), shop.report())


def test_the_symptoms_quote_real_messages():
    code = "".join(
        file.read_text() for folder in ("testhint", "hook") for file in (CHECKOUT / folder).rglob("*.py")
    )
    symptoms = re.findall(
        r"^\| `([^`]+ [^`]+)`", (CHECKOUT / "docs/troubleshooting.md").read_text(), re.MULTILINE
    )
    assert symptoms
    assert [each for each in symptoms if not all(part in code for part in re.split("10|utf-8", each))] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
