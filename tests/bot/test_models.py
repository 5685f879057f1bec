"""The `model` input and GPU runners, through the Action's own steps. No test here runs on a GPU."""

import json
import os
from pathlib import Path

import pytest

from testhint_export.guest_export import export_guest
from tests.bot.pins import unpinned
from tests.bot.samples import CART, CART_TEST
from tests.bot.workflows import BASIC, PROJECT, workflow
from tests.export.tiny_models import saved, tiny_t5


@pytest.fixture
def check(run, pull):
    """Checks a pull request that has an unfinished test."""
    pull.push({path: (PROJECT / "examples/change" / path).read_text() for path in (CART, CART_TEST)})

    def with_inputs(**inputs):
        job = workflow(BASIC)["jobs"]["check"]
        job["steps"][-1]["with"] = {"no-build": True, **inputs}
        return run.job(job)

    return with_inputs


def report_of(job):
    assert not job.failed
    return json.loads(Path(job.outputs["report"]).read_text())


def test_an_exported_model_runs_with_pinned_packages_and_no_pytorch(check, tmp_path):
    export_guest(saved(tiny_t5(), tmp_path / "checkpoint"), tmp_path / "model")
    job = check(model=tmp_path / "model")

    assert "incomplete-test" in [each["rule"] for each in report_of(job)["findings"]]
    assert unpinned(job.environments[-1]["PYTHON"]) == ["testhint"]
    assert not list(job.temp.glob("testhint/exporter"))


@pytest.mark.slow
def test_a_checkpoint_is_exported_once_in_an_environment_of_its_own(check, run, tmp_path):
    checkpoint = saved(tiny_t5(), tmp_path / "checkpoint")
    first = check(model=checkpoint)
    assert report_of(first)["findings"]
    assert unpinned(first.temp / "testhint/exporter/bin/python") == ["testhint"]

    second = check(model=checkpoint)
    assert report_of(second)["findings"]
    assert not list(second.temp.glob("testhint/exporter"))


@pytest.mark.slow
def test_a_listed_gpu_that_does_not_work_is_never_claimed(check, run, tmp_path):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Tesla T4'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    run.variables |= {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": ""}
    job = check()
    assert report_of(job)["provider"] == "CPUExecutionProvider"
    assert "/gpu-" in job.environments[-1]["PYTHON"]
    assert unpinned(job.environments[-1]["PYTHON"]) == ["testhint"]

    job = check(device="cuda")
    assert job.failed
    assert "no working GPU" in job.log
