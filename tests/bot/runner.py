"""Runs workflows, and with them action.yml's own steps, as a hosted runner would."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.bot.expressions import expand, holds
from tests.bot.hosted_actions import HOSTED_ACTIONS
from tests.bot.log import commands
from tests.bot.pull_request import REPOSITORY
from tests.bot.stand_in import READ_TOKEN, WRITE_TOKEN
from tests.bot.workflows import ACTION, USES_ACTION


class Run:
    """The runs of one pull request, and what GitHub stores between their jobs."""

    def __init__(self, github, machine, folder):
        self.github, self.pull, self.machine, self.folder = github, github.pull, machine, folder
        self.caches, self.artifacts, self.scanned = {}, {}, []
        self.variables = {}
        self.keeps_installation = True
        """A hosted runner does not, but installing for every job would take minutes."""

    def event(self, name):
        if name != "workflow_run":
            return {"repository": REPOSITORY, "pull_request": self.pull.json()}
        head = {"head_sha": self.pull.head, "head_branch": "change", "head_repository": self.pull.source}
        run = {"id": 41, "event": "pull_request", "conclusion": "success", "pull_requests": [], **head}
        return {"repository": REPOSITORY, "workflow_run": run}

    def workflow(self, definition, event_name="pull_request"):
        jobs = []
        for job in definition["jobs"].values():
            context = {"github": {"event": self.event(event_name)}, "cancelled": lambda: False}
            if holds(job.get("if", ""), context, failed=any(each.failed for each in jobs)):
                shards = job.get("strategy", {}).get("matrix", {}).get("shard", [""])
                jobs += [self.job(job, event_name, shard=shard) for shard in shards]
        return jobs

    def job(self, definition, event_name="pull_request", event=None, **matrix):
        from_fork = event_name == "pull_request" and self.pull.source != REPOSITORY
        writes = definition["permissions"].get("pull-requests") == "write" and not from_fork
        job = Job(self, event_name, event or self.event(event_name), WRITE_TOKEN if writes else READ_TOKEN)
        job.run_steps(definition["steps"], {**job.context, "matrix": matrix})
        return job


class Job:
    def __init__(self, run, event_name, event, token):
        self.run, self.event_name, self.event, self.token = run, event_name, event, token
        self.temp, self.workspace = run.machine / "temp", run.machine / "workspace"
        self.log, self.summary, self.failed, self.outputs = "", "", False, {}
        self.used, self.environments = [], []
        self._wipe()
        (self.temp / "event.json").write_text(json.dumps(event))
        self.context = {
            "github": {"event": event, "token": token, "run_id": 42},
            "runner": {"temp": str(self.temp), "os": "Linux", "arch": "X64"},
            "cancelled": lambda: False,
            "endsWith": str.endswith,
            "hashFiles": self._hash_files,
        }

    def annotations(self, level):
        return [(properties, message) for name, properties, message in commands(self.log) if name == level]

    @property
    def errors(self):
        return " ".join(message for _, message in self.annotations("error"))

    def run_steps(self, steps, context):
        context = {**context, "steps": {}}
        for step in steps:
            if holds(step.get("if", ""), context, self.failed):
                outputs = self._use(step, context) if "uses" in step else self._shell(step, context)
                context["steps"][step.get("id")] = {"outputs": outputs}
        return context

    def _use(self, step, context):
        inputs = {name: expand(value, context) for name, value in step.get("with", {}).items()}
        if step["uses"] != USES_ACTION:
            self.used.append(step["uses"].partition("@")[0])
            return HOSTED_ACTIONS[self.used[-1]](self, inputs)
        assert inputs.keys() <= ACTION["inputs"].keys()
        defaults = {name: expand(each.get("default", ""), context) for name, each in ACTION["inputs"].items()}
        inner = self.run_steps(ACTION["runs"]["steps"], {**self.context, "inputs": defaults | inputs})
        self.outputs = {name: expand(each["value"], inner) for name, each in ACTION["outputs"].items()}
        return self.outputs

    def _shell(self, step, context):
        output, summary = self.temp / "output", self.temp / "summary"
        for file in output, summary:
            file.write_text("")
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")},
            **self._variables(),
            **{"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(summary)},
            **{name: expand(value, context) for name, value in step.get("env", {}).items()},
        }
        self.environments.append(environment)
        done = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step["run"], context)],
            cwd=self.workspace / expand(step.get("working-directory", ""), context),
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        print(done.stdout.decode())
        self.log += done.stdout.decode()
        self.failed |= done.returncode != 0
        if summary.stat().st_size <= 2**20:
            self.summary += summary.read_text(encoding="utf-8")
        return dict(line.split("=", 1) for line in output.read_text().splitlines())

    def _variables(self):
        return {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(self.run.machine / "action"),
            "GITHUB_API_URL": self.run.github.url,
            "GITHUB_SERVER_URL": "https://github.example",
            "GITHUB_REPOSITORY": REPOSITORY["full_name"],
            "GITHUB_RUN_ID": "42",
            "GITHUB_SHA": self.run.pull.repository.git("rev-parse", "main"),
            "GITHUB_EVENT_NAME": self.event_name,
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "RUNNER_TEMP": str(self.temp),
            **self.run.variables,
        }

    def _hash_files(self, pattern):
        return hashlib.sha256(
            b"".join(map(Path.read_bytes, sorted(self.workspace.glob(pattern))))
        ).hexdigest()

    def _wipe(self):
        kept = list(self.temp.glob("testhint/[cg]pu-*")) if self.run.keeps_installation else []
        for folder in kept:
            folder.rename(self.run.machine / folder.name)
        for folder in self.temp, self.workspace:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        for folder in kept:
            folder.parent.mkdir(exist_ok=True)
            (self.run.machine / folder.name).rename(folder)
