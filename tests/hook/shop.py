"""Runs the real command on the example project."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.repositories import Repository

CHECKOUT = Path(__file__).parents[2]
EXAMPLES = CHECKOUT / "examples"
CART = "src/main/java/shop/Cart.java"
CART_TEST = "src/test/java/shop/CartTest.java"


def run_testhint(folder, *arguments, **environment):
    command = [sys.executable, "-m", "testhint_hook", *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)


class Shop(Repository):
    def run(self, *arguments, **environment):
        return run_testhint(self.root, *arguments, **environment)

    def report(self, *arguments, **environment):
        done = self.run("check", "--format=json", *arguments, **environment)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def stage_example_change(self):
        shutil.copytree(EXAMPLES / "change", self.root, dirs_exist_ok=True)
        self.stage()

    def add_to(self, path, members):
        self.stage({path: f"{self.read(path).removesuffix('}' + chr(10))}\n{members}\n}}\n"})

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.stage({path: self.read(path).replace(old, new)})

    def passes_under_maven(self):
        return subprocess.run(["mvn", "-B", "-q", "test"], cwd=self.root, capture_output=True).returncode == 0


def rules(report):
    return [finding["rule"] for finding in report["findings"]]


def reasons(report):
    return " ".join(each["reason"] for each in report["skipped"])


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), flags=re.DOTALL)
