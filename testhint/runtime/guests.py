"""Finds the folder of a model named with --model, and has it exported if it is new."""

import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from testhint.cache import cache_folder
from testhint.problem import UsageProblem
from testhint.progress import Progress
from testhint.runtime.folders import CONFIG

GPU_MODEL = "EngineeringSoftware/teco"


def guest_folder(name: str, progress: Progress, *, may_export: bool) -> Path:
    """`name` is an exported folder, a transformers checkpoint's folder, or a name on the hub."""
    if (Path(name) / CONFIG).exists():
        return Path(name)
    folder = cache_folder("models") / _key(name)
    if (folder / CONFIG).exists():
        return folder
    if not may_export:
        raise UsageProblem(f"the model {name} has not been exported yet", "Run `testhint doctor` once")
    progress(f"Exporting {name}, which is done once")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        command = [*_exporter(), "export", f"--model={name}", f"--output={scratch}/model"]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        except OSError as error:
            raise UsageProblem(
                f"{command[0]} cannot be run ({error.strerror})", "Check that command"
            ) from None
        if done.returncode:
            said = done.stderr.strip().rpartition("\n")[2].removeprefix("testhint-export: ").rstrip(".")
            raise UsageProblem(said, "Or do without this model")
        if not folder.exists():
            (Path(scratch) / "model").rename(folder)
    return folder


def _key(name: str) -> str:
    """A local checkpoint is exported again when its files change."""
    files = sorted(Path(name).resolve().iterdir()) if Path(name).is_dir() else []
    state = [(str(file), file.stat().st_mtime_ns) for file in files] or name
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:20]


def _exporter() -> list[str]:
    if chosen := os.environ.get("TESTHINT_EXPORTER"):
        return shlex.split(chosen)
    if importlib.util.find_spec("optimum"):
        return [sys.executable, "-P", "-m", "testhint_export"]
    # This environment's own command, which lacks PyTorch, may come first on PATH.
    others = os.pathsep.join(each for each in os.get_exec_path() if Path(each) != Path(sys.executable).parent)
    if command := shutil.which("testhint-export", path=others):
        return [command]
    raise UsageProblem(
        "exporting a model needs PyTorch",
        "Install testhint with its `export` extra, here or in another environment whose commands are on PATH",
    )
