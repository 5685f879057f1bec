"""Builds the Action's own Python environments. Nothing is installed yet, so this needs only Python.

`plan` prints the step outputs that name the environment, and `install` fills it unless it is there.
`export` is `testhint-export export`, in a second environment that is made only when a model needs it.
"""

import hashlib
import os
import platform
import re
import subprocess
import sys
import tomllib
import venv
from collections.abc import Sequence
from pathlib import Path

ACTION = Path(__file__).resolve().parents[2]
CONSTRAINTS = Path(__file__).with_name("constraints.txt")
PROJECT = tomllib.loads((ACTION / "pyproject.toml").read_text(encoding="utf-8"))
PIP_REMEDY = "Check that this runner reaches a package index and has room on its disk."


def has_gpu() -> bool:
    try:
        listing = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return listing.returncode == 0 and listing.stdout.startswith(b"GPU ")


def choose_runtime(command: str, device: str) -> str:
    if command not in ("check", "post"):
        sys.exit("::error::The input `command` must be check or post.")
    if command == "post" or device == "cpu":
        return "cpu"
    if device not in ("auto", "cuda"):
        sys.exit("::error::The input `device` must be auto, cpu or cuda.")
    if has_gpu():
        return "gpu"
    if device == "cuda":
        sys.exit("::error::nvidia-smi lists no GPU. Use a GPU runner, or set `device: auto`.")
    return "cpu"


def names_a_model(given: str, checkout: Path) -> bool:
    try:
        return bool(given or tomllib.loads((checkout / ".testhint.toml").read_text("utf-8-sig")).get("model"))
    except (OSError, ValueError):
        return False  # `check` says what is wrong with the file.


def requirements(runtime: str, extras: Sequence[str] = ()) -> list[str]:
    """Both builds of onnxruntime own the same module, so one must take the other's place."""
    needed: list[str] = PROJECT["build-system"]["requires"] + PROJECT["project"]["dependencies"]
    needed += [each for extra in extras for each in PROJECT["project"]["optional-dependencies"][extra]]
    if runtime == "cpu":
        return needed
    return [re.sub(r"^onnxruntime(?![\w-])", "onnxruntime-gpu[cuda,cudnn]", each) for each in needed]


def fingerprint() -> str:
    """Covers all that goes into the environment. It links to its Python, so that counts too."""
    digest = hashlib.sha256(f"{sys.version} {sys.executable} {platform.libc_ver()}".encode())
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    sources = [file for package in packages for file in sorted((ACTION / package).rglob("*"))]
    for file in [ACTION / "pyproject.toml", CONSTRAINTS, *sources]:
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(bytes(file.relative_to(ACTION)) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:20]


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def plan() -> None:
    command, checkout = os.environ["INPUT_COMMAND"], Path(os.environ["INPUT_WORKING_DIRECTORY"])
    runtime = choose_runtime(command, os.environ["INPUT_DEVICE"])
    has_model = runtime == "gpu" or (
        command == "check" and names_a_model(os.environ["INPUT_MODEL"], checkout)
    )
    extras = ["models"] if has_model else []
    name = "-".join([runtime, *extras, fingerprint()])
    folder = Path(os.environ["RUNNER_TEMP"], "testhint", name)
    print(f"runtime={runtime}\nextras={' '.join(extras)}\nname={name}")
    print(f"folder={folder}\npython={python_in(folder)}")


def install(folder: Path, needed: Sequence[str]) -> bool:
    finished = folder / "finished"
    if finished.exists():
        return True
    venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
    # -I keeps the checkout, which may hold a module named pip, off the import path.
    pip = [str(python_in(folder)), "-I", "-m", "pip", "--disable-pip-version-check", "--quiet", "install"]
    for arguments in (
        ["--only-binary=:all:", "--constraint", str(CONSTRAINTS), *needed],
        ["--no-index", "--no-deps", "--no-build-isolation", str(ACTION)],
    ):
        if subprocess.run([*pip, "--no-compile", *arguments]).returncode:
            return False
    finished.touch()
    return True


def export(arguments: Sequence[str]) -> int:
    folder = Path(os.environ["RUNNER_TEMP"], "testhint", "exporter")
    if not install(folder, requirements("cpu", ["export"])):
        sys.exit(f"pip could not install PyTorch and the exporter. {PIP_REMEDY}")
    return subprocess.run([python_in(folder), "-I", "-m", "testhint_export", "export", *arguments]).returncode


if __name__ == "__main__":
    if sys.argv[1] == "plan":
        plan()
    elif sys.argv[1] == "export":
        sys.exit(export(sys.argv[2:]))
    elif not install(
        Path(os.environ["FOLDER"]), requirements(os.environ["RUNTIME"], os.environ["EXTRAS"].split())
    ):
        sys.exit(f"::error::pip could not install testhint. {PIP_REMEDY}")
