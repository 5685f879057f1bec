"""The `testhint` command: one place where problems, crashes and Ctrl-C become an exit status."""

import gc
import os
import sys
from pathlib import Path

from testhint import SETTINGS_FILE
from testhint.diff.git import repository_root, staged_java
from testhint.problem import Problem, UsageProblem
from testhint_hook import NOTHING_TO_CHECK

FINE, FINDINGS, WRONG_USE, CRASH, INTERRUPTED = 0, 1, 2, 3, 130
_PLAIN_CHECK = {"check", "--hook", "--no-build"}


def main() -> None:
    """Taking the models and their libraries apart at exit would cost a sixth of a warm check."""
    status = _status()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


def _status() -> int:
    arguments = sys.argv[1:]
    try:
        if _has_nothing_to_do(arguments):
            if "--hook" not in arguments:
                print(NOTHING_TO_CHECK)
            return FINE
        # numpy would start a thread for each core, and testhint gives them no work.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        from testhint_hook.arguments import parse
        from testhint_hook.commands import COMMANDS

        # A check builds millions of objects that live to its end, and collecting them often only costs time.
        gc.set_threshold(200_000)
        options = parse(arguments)
        return FINDINGS if COMMANDS[options.command](options) else FINE
    except Problem as problem:
        _complain(str(problem))
        is_check = arguments[:1] == ["check"] and not isinstance(problem, UsageProblem)
        # A check that could not be made must not block the commit.
        return FINE if is_check and "--hook" in arguments else WRONG_USE
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return FINE
    except Exception as crash:
        _complain(f"crashed with {crash!r}. Please report it, with the log in {_write_log()}.")
        return CRASH


def _has_nothing_to_do(arguments: list[str]) -> bool:
    """Most of the engine is never imported for a commit with no Java in it."""
    if arguments[:1] != ["check"] or set(arguments) - _PLAIN_CHECK or "PRE_COMMIT_FROM_REF" in os.environ:
        return False
    root = repository_root(Path.cwd())
    # By hand, it is also the way to try the settings.
    return ("--hook" in arguments or not (root / SETTINGS_FILE).exists()) and not staged_java(root)


def _complain(message: str) -> None:
    from testhint_hook.plain import printable

    print(f"testhint: {printable(message)}", file=sys.stderr)


def _write_log() -> Path:
    import tempfile
    import traceback

    with tempfile.NamedTemporaryFile(
        "w", prefix="testhint-", suffix=".log", delete=False, errors="replace"
    ) as log:
        traceback.print_exc(file=log)
    return Path(log.name)
