"""Runs `testhint check` for the Action, and turns its report into outputs."""

import hashlib
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from testhint.diff.git import repository_root
from testhint.problem import UsageProblem
from testhint_bot.action.checkout import require_head, require_no_token
from testhint_bot.action.job import build_mark, counts, job_folder, set_outputs
from testhint_bot.annotations import finding_line, note_line, skipped_line
from testhint_bot.commands import commands_stopped
from testhint_bot.guard import refuse_untrusted_build
from testhint_bot.reports import read_report
from testhint_bot.sarif import render_sarif
from testhint_bot.summary import headline

OPTIONS = ("base", "budget", "fail-on", "model", "device", "shard", "sensitivity")


def check_step(environment: Mapping[str, str]) -> int:
    options = _options(environment)
    root = repository_root(Path.cwd())
    if "--no-build" not in options:
        refuse_untrusted_build(environment, root)
        require_no_token(root)
        build_mark(environment).touch()
    require_head(environment, root)
    report = Path(tempfile.mkdtemp(dir=job_folder(environment)), "report.json")
    cache = job_folder(environment) / "cache"
    installer = Path(environment["GITHUB_ACTION_PATH"], "bot", "action", "environment.py")
    exporter = shlex.join([sys.executable, "-I", str(installer)])
    with commands_stopped():
        status = subprocess.run(
            [
                Path(sys.executable).with_name("testhint"),
                "check",
                *options,
                "--format=json",
                f"--output={report}",
            ],
            env={**environment, "TESTHINT_CACHE": str(cache), "TESTHINT_EXPORTER": exporter},
            stderr=subprocess.STDOUT,
        ).returncode
    if status in (0, 1):
        _publish(environment, report)
        maven = Path.home() / ".m2" / "repository"
        set_outputs(environment, {"maven-files": _listing(maven), "model-files": _listing(cache / "models")})
    return status


def _options(environment: Mapping[str, str]) -> list[str]:
    """An empty input is left out, so that .testhint.toml decides."""
    given = {name: environment[f"INPUT_{name.upper().replace('-', '_')}"] for name in (*OPTIONS, "no-build")}
    if not given["base"]:
        raise UsageProblem("This event has no base to compare with", "Set the input `base`")
    if given["no-build"] not in ("true", "false"):
        raise UsageProblem("The input `no-build` is neither true nor false", "Set it to one of them")
    options = [f"--{name}={given[name]}" for name in OPTIONS if given[name]]
    return [*options, "--no-build"] if given["no-build"] == "true" else options


def _publish(environment: Mapping[str, str], file: Path) -> None:
    report = read_report(file)
    sarif = file.with_suffix(".sarif")
    sarif.write_text(render_sarif(report), encoding="utf-8")
    remarks = [*map(note_line, report.notes), *map(skipped_line, report.skipped)]
    print(*map(finding_line, report.findings), *remarks, headline(report), sep="\n")
    shard = "{}-of-{}".format(*report.shard)
    set_outputs(environment, {"report": file, "sarif": sarif, "shard": shard, **counts(report)})


def _listing(folder: Path) -> str:
    """Ends a cache's key. A cache cannot be changed, so each new download needs a new one."""
    names = sorted(bytes(file.relative_to(folder)) for file in folder.rglob("*"))
    return hashlib.sha256(b"\0".join(names)).hexdigest()[:20] if names else ""
