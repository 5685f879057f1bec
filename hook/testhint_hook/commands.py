"""What each command does. Each imports only what it needs, and answers whether it should exit with 1."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from testhint.budget import Budget
from testhint.diff.git import repository_root, staged_java
from testhint.findings import Report
from testhint.problem import UsageProblem
from testhint.settings import Settings, read_settings

if TYPE_CHECKING:
    from testhint.diff.changes import Changes


def run_check(options: Namespace) -> bool:
    root = repository_root(Path.cwd())
    settings = _settings(root, options)
    budget = Budget(options.budget or (settings.hook_budget if options.hook else settings.budget))

    changes = _changes(root, options)
    if changes.files or changes.unreadable:
        report = _checked(changes, settings, budget, options)
    else:
        report = Report(commit=changes.commit, shard=options.shard)
    levels = {"error": ("error",), "warning": ("error", "warning"), "never": ()}[settings.fail_on]
    fails = any(finding.level in levels for finding in report.findings)
    _show_report(
        report, options, is_commit=options.hook and changes.is_diff and not changes.commit, fails=fails
    )
    return fails


def _checked(changes: "Changes", settings: Settings, budget: Budget, options: Namespace) -> Report:
    from testhint.applying import remember_check
    from testhint.check import check
    from testhint.project import Project
    from testhint.runtime.guests import GPU_MODEL
    from testhint_hook.progress import shown_progress

    with shown_progress() as progress:
        gpu_model = None if options.hook else GPU_MODEL
        project = Project(
            changes.tree, settings, budget, progress, wait_for_setup=not options.hook, gpu_model=gpu_model
        )
        report = check(project, changes, options.shard)
    remember_check(project.index, report)
    return report


def run_suggest(options: Namespace) -> bool:
    from testhint.diff.changes import path_changes
    from testhint.project import Project
    from testhint.suggest.next_statement import suggest
    from testhint_hook.progress import shown_progress
    from testhint_hook.terminal import print_suggestions

    root, (file, line) = repository_root(Path.cwd()), options.place
    settings, changes = _settings(root, options), path_changes(root, [file])
    for reason in changes.unreadable.values():
        raise UsageProblem(f"{file}: {reason.rstrip('.')}", "Nothing was suggested")
    if file.is_dir():
        raise UsageProblem(f"{file} is a folder", "Name a Java file")
    with shown_progress() as progress:
        project = Project(changes.tree, settings, Budget(options.budget or settings.budget), progress)
        found = suggest(project, changes.files[0].path, line, options.top)
    if options.format == "json":
        _write(_as_json(found), None)
    else:
        print_suggestions(found)
    return False


def run_apply(options: Namespace) -> bool:
    from testhint.applying import apply
    from testhint_hook.terminal import print_applied

    applied = apply(repository_root(Path.cwd()), options.ids)
    print_applied(applied)
    return bool(applied.refused)


def run_post(options: Namespace) -> bool:
    from testhint_bot.post import post

    _write(post(options.reports, os.environ, options.max_comments), None)
    return False


def run_doctor(options: Namespace) -> bool:
    from testhint.diff.tree import working_tree
    from testhint.judge.doctor import examine
    from testhint.runtime.doctor import examine_models
    from testhint_hook.progress import shown_progress
    from testhint_hook.terminal import print_checks

    root = repository_root(Path.cwd())
    settings = _settings(root, options)
    with shown_progress() as progress:
        checks = [
            *examine(working_tree(root)[0], settings.maven_arguments, progress),
            *examine_models(settings, progress),
        ]
    print_checks(checks)
    return not all(each.ok for each in checks)


COMMANDS: dict[str, Callable[[Namespace], bool]] = {
    "check": run_check,
    "suggest": run_suggest,
    "apply": run_apply,
    "post": run_post,
    "doctor": run_doctor,
}


def _settings(root: Path, options: Namespace) -> Settings:
    """An option beats the settings file. Every command that may build comes through here."""
    given = {
        name: value
        for name in Settings.__struct_fields__
        if (value := getattr(options, name, None)) is not None
    }
    settings = msgspec.structs.replace(read_settings(root), **given)
    if settings.build and os.environ.get("GITHUB_ACTIONS"):
        from testhint_bot.guard import refuse_untrusted_build

        refuse_untrusted_build(os.environ, root)
    return settings


def _changes(root: Path, options: Namespace) -> "Changes":
    from testhint.diff.changes import path_changes, path_in, range_changes, staged_changes

    if options.base:
        return range_changes(root, options.base)
    if not options.hook:
        return path_changes(root, options.paths) if options.paths else staged_changes(root)
    # pre-commit names files in every mode, and leaves the mode to be told from them.
    named = {path_in(root, path) for path in options.paths}
    if start := os.environ.get("PRE_COMMIT_FROM_REF"):
        changes = range_changes(root, start, os.environ.get("PRE_COMMIT_TO_REF", "HEAD"))
    elif "GIT_INDEX_FILE" in os.environ or named.issubset(staged_java(root)):
        # git sets that for a commit's hook. In a merge, pre-commit also names files that are as in HEAD.
        changes = staged_changes(root)
    else:
        return path_changes(root, options.paths)
    return replace(changes, chosen=named or None)


def _show_report(report: Report, options: Namespace, *, is_commit: bool, fails: bool) -> None:
    if options.format == "json":
        _write(_as_json(report), options.output)
    elif options.format == "sarif":
        from testhint_bot.sarif import render_sarif

        _write(render_sarif(report), options.output)
    elif options.format == "github":
        from testhint_bot.annotations import render_annotations

        _write(render_annotations(report), options.output)
    else:
        from testhint_hook.report_text import report_lines
        from testhint_hook.terminal import print_lines

        lines = report_lines(report, blocks_commit=fails if is_commit else None)
        if options.output:
            _write("".join(f"{line.plain}\n" for line in lines), options.output)
        else:
            print_lines(lines)


def _as_json(content: object) -> str:
    import json

    # ASCII escapes keep a file name that is not UTF-8 intact.
    return json.dumps(msgspec.to_builtins(content), indent=2) + "\n"


def _write(text: str, file: Path | None) -> None:
    content = text.encode(errors="replace")
    if not file:
        sys.stdout.buffer.write(content)
        return
    try:
        file.write_bytes(content)
    except OSError as error:
        raise UsageProblem(f"{file} cannot be written ({error.strerror})", "Name another --output") from None
