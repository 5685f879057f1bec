"""Opens ONNX files on the chosen device, and runs them there."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from testhint.problem import UsageProblem
from testhint.runtime.folders import SUGGEST_MODEL

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from onnxruntime import InferenceSession, OrtValue

Device = Literal["auto", "cpu", "cuda"]
CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
_TRUE_FLOAT = {"use_tf32": "0"}
_SMALL_MODEL_BYTES = 30_000_000


class Runtime:
    def __init__(self, device: Device = "auto", threads: int | None = None) -> None:
        self.device = device
        self._threads = threads
        self.provider: str | None = None
        """What really ran the models opened so far: CUDA if it ran any."""

    @cached_property
    def has_cuda(self) -> bool:
        """Whether CUDA really works. onnxruntime-gpu also lists it where there is no GPU."""
        import onnxruntime

        if self.device == "cpu" or CUDA not in onnxruntime.get_available_providers():
            return False
        # onnxruntime prints why it falls back, and stdout may be carrying a report.
        with redirect_stdout(sys.stderr):
            onnxruntime.preload_dlls()
            probe = onnxruntime.InferenceSession(SUGGEST_MODEL / "ranker.onnx", providers=[CUDA, CPU])
        return CUDA in probe.get_providers()

    def uses_cuda(self, folder: Path) -> bool:
        """A small model gains nothing from a GPU."""
        if self.device == "cuda" and not self.has_cuda:
            raise _no_gpu()
        return (self.device == "cuda" or not _is_small(folder)) and self.has_cuda

    def open(self, file: Path) -> "InferenceSession":
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.enable_mem_pattern = False  # It pays only where shapes repeat.
        options.log_severity_level = 3
        # A small model gains nothing from threads, and the JVM needs the other cores meanwhile.
        options.intra_op_num_threads = self._threads or (1 if _is_small(file.parent) else _usable_cores())
        options.add_session_config_entry("session.force_spinning_stop", "1")
        providers = [(CUDA, _TRUE_FLOAT), CPU] if self.uses_cuda(file.parent) else [CPU]
        with redirect_stdout(sys.stderr):
            session = onnxruntime.InferenceSession(file, options, providers)
        session.disable_fallback()
        provider = session.get_providers()[0]
        if self.device == "cuda" and provider != CUDA:
            raise _no_gpu()
        self.provider = CUDA if CUDA in (provider, self.provider) else provider
        return session


class Binding:
    """Runs a session many times. Its inputs stay on the device until they are replaced."""

    def __init__(self, session: "InferenceSession") -> None:
        self._session = session
        self._binding = session.io_binding()
        self._device = "cuda" if session.get_providers()[0] == CUDA else "cpu"

    def set_arrays(self, **arrays: "NDArray[Any]") -> None:
        for name, array in arrays.items():
            self._binding.bind_cpu_input(name, array)

    def set_kept(self, names: Sequence[str], values: Sequence["OrtValue"]) -> None:
        for name, value in zip(names, values, strict=True):
            self._binding.bind_ortvalue_input(name, value)

    def run(self, kept: Sequence[str] = (), fetched: Sequence[str] = ()) -> list["OrtValue"]:
        """Gives the `kept` outputs, which stay on the device, and then the `fetched` ones."""
        self._binding.clear_binding_outputs()
        for name in kept:
            self._binding.bind_output(name, self._device)
        for name in fetched:
            self._binding.bind_output(name, "cpu")
        self._session.run_with_iobinding(self._binding)
        outputs: list[OrtValue] = self._binding.get_outputs()
        return outputs


def _no_gpu() -> UsageProblem:
    return UsageProblem(
        "--device cuda was asked for, but onnxruntime has no working GPU",
        "Install onnxruntime-gpu in place of onnxruntime, or use --device auto",
    )


def _is_small(folder: Path) -> bool:
    return sum(file.stat().st_size for file in folder.iterdir()) < _SMALL_MODEL_BYTES


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
