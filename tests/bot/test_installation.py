"""The Action's own environment."""

import re
import runpy
from pathlib import Path

import pytest

from tests.bot.pins import PINS, frozen, unpinned
from tests.bot.workflows import PROJECT

SCRIPT = runpy.run_path(str(PROJECT / "bot/action/environment.py"))


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    """Only the listing is imitated. No test here runs on a GPU."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def answers(script):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return answers


def test_the_gpu_runtime_is_chosen_only_for_a_check_that_may_use_a_listed_gpu(nvidia_smi):
    choose = SCRIPT["choose_runtime"]
    assert choose("check", "auto") == "cpu"

    nvidia_smi("echo 'GPU 0: Tesla T4'")
    assert [choose("check", device) for device in ("auto", "cuda", "cpu")] == ["gpu", "gpu", "cpu"]
    assert choose("post", "auto") == "cpu"

    nvidia_smi("echo 'No devices were found'; exit 6")
    assert choose("check", "auto") == "cpu"
    with pytest.raises(SystemExit, match="lists no GPU"):
        choose("check", "cuda")


def test_the_gpu_runtime_takes_the_place_of_the_other():
    for runtime, expected in {"cpu": "onnxruntime", "gpu": "onnxruntime-gpu"}.items():
        names = [
            re.match(r"[\w-]+", each)[0] for each in SCRIPT["requirements"](runtime, ["models", "export"])
        ]

        assert [name for name in names if name.startswith("onnxruntime")] == [expected]
        assert {name.lower() for name in names} <= {pin.partition("==")[0] for pin in PINS}


def test_testhint_comes_from_the_actions_folder_and_all_else_is_pinned(review, machine):
    python = Path(review().environments[-1]["PYTHON"])

    assert python.is_relative_to(machine / "temp")
    assert f"testhint @ {(machine / 'action').as_uri()}" in frozen(python)
    assert unpinned(python) == ["testhint"], "Add these to bot/action/constraints.txt"


def test_the_settings_file_can_name_the_model(tmp_path):
    names_a_model = SCRIPT["names_a_model"]
    assert (names_a_model("", tmp_path), names_a_model("some/model", tmp_path)) == (False, True)
    for settings, expected in {'model = "some/model"': True, "budget = 9": False, "model = ": False}.items():
        (tmp_path / ".testhint.toml").write_text(settings)
        assert names_a_model("", tmp_path) == expected


@pytest.mark.parametrize(("name", "value"), [("command", "review"), ("max_comments", "ten")])
def test_a_wrong_input_is_named(post_job, name, value):
    job = post_job(**{name: value})

    assert job.failed
    assert f"The input `{name.replace('_', '-')}`" in job.errors
