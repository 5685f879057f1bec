"""The versions that the Action installs."""

import re
import subprocess

from tests.bot.workflows import PROJECT

PINS = (PROJECT / "bot/action/constraints.txt").read_text().splitlines()


def frozen(python):
    return subprocess.check_output([python, "-I", "-m", "pip", "freeze"], text=True).splitlines()


def unpinned(python):
    """The names of what an environment holds that bot/action/constraints.txt lacks."""
    return [
        re.match(r"[\w.-]+", each)[0] for each in frozen(python) if each.lower().replace("_", "-") not in PINS
    ]
