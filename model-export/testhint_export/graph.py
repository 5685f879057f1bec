"""Writes an ONNX graph node by node, with its weights in one of three precisions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from testhint.runtime.beam import Floats
from testhint.runtime.folders import Precision

_OPSET = 17
_ONNXRUNTIME = "com.microsoft"
_ONNXRUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "FastGelu", "FusedMatMul", "Gelu")
_MOST_BYTES_IN_FILE = 1_900_000_000
_SAFE_IN_HALF = 60_000
_LEAST_SIZE = 1e-4
_TINY = np.array(1e-20, np.float32)


class Weight(NamedTuple):
    name: str
    """A float graph stores it under this name."""
    values: Floats


Operand = str | Weight | NDArray[Any]
"""A value's name, or a constant."""


class Graph:
    """Only products with a weight lose precision. Whatever passes between them is float."""

    def __init__(self, precision: Precision) -> None:
        self._precision = precision
        self._model = helper.make_model(
            helper.make_graph([], "t5", [], []),
            opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(_ONNXRUNTIME, 1)],
            ir_version=8,
        )
        self._graph = self._model.graph
        self._bytes = 0

    def input(self, name: str, shape: Sequence[int | str], kind: int = TensorProto.FLOAT) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str, kind: int = TensorProto.FLOAT) -> str:
        """The value goes by `name` from here on. An Identity node would copy it."""
        for node in self._graph.node:
            for names in (node.input, node.output):
                names[:] = [name if each == value else each for each in names]
        self._graph.output.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def nodes(self, operator: str, count: int, *operands: Operand, **attributes: Any) -> list[str]:
        """For an operator with `count` results."""
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        name = f"{operator}{len(self._graph.node)}"
        results = [f"{name}.{number}" for number in range(count)]
        domain = _ONNXRUNTIME if operator in _ONNXRUNTIME_OPERATORS else None
        self._graph.node.append(
            helper.make_node(operator, inputs, results, name, domain=domain, **attributes)
        )
        return results

    def node(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        return self.nodes(operator, 1, *operands, **attributes)[0]

    def embed(self, ids: str, table: Weight) -> str:
        if self._precision == "float":
            return self.node("Gather", table, ids)
        return self.node(
            "Cast", self.node("Gather", table.values.astype(np.float16), ids), to=TensorProto.FLOAT
        )

    def linear(self, rows: str, weight: Weight, *, has_outliers: bool = False) -> str:
        """`rows @ weight`. Where one row may dwarf the others, int8 needs a scale for each."""
        if self._precision == "float":
            return self.node("MatMul", rows, weight)
        if self._precision == "int8" and not has_outliers:
            return self._int8_product(rows, weight.values)
        sizes = self.node("Max", self.node("ReduceMax", self.node("Abs", rows), axes=[-1]), _TINY)
        multiply = self._int8_product if self._precision == "int8" else self._scaled_half_product
        return self.node("Mul", multiply(self.node("Div", rows, sizes), weight.values), sizes)

    def normalised_linear(self, rows: str, epsilon: float, gain: Weight, weight: Weight) -> str:
        """The same, for rows that are first divided by their root mean square and multiplied by `gain`."""
        if self._precision != "float":
            gain, weight = _balanced(gain, weight)
        # onnxruntime fuses these six nodes into one kernel.
        square = self.node("ReduceMean", self.node("Pow", rows, np.array(2, np.float32)), axes=[-1])
        size = self.node("Sqrt", self.node("Add", square, np.array(epsilon, np.float32)))
        rows = self.node("Mul", gain, self.node("Div", rows, size))
        if self._precision == "half" and _largest_value(gain.values, weight.values) < _SAFE_IN_HALF:
            return self._half_product(rows, weight.values)
        return self.linear(rows, weight)

    def _int8_product(self, rows: str, weight: Floats) -> str:
        return self.node("DynamicQuantizeMatMul", rows, *_quantized(weight))

    def _scaled_half_product(self, rows: str, weight: Floats) -> str:
        """T5 overflows half precision. With both sides at most 1, no sum exceeds its number of terms."""
        sizes = np.maximum(np.abs(weight).max(axis=0), _TINY)
        return self.node("Mul", self._half_product(rows, weight / sizes), sizes)

    def _half_product(self, rows: str, weight: Floats) -> str:
        halves = self.node("Cast", rows, to=TensorProto.FLOAT16)
        return self.node("Cast", self.node("MatMul", halves, weight.astype(np.float16)), to=TensorProto.FLOAT)

    def _constant(self, constant: Weight | NDArray[Any]) -> str:
        unnamed = f"constant{len(self._graph.initializer)}"
        name, array = constant if isinstance(constant, Weight) else (unnamed, constant)
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        self._bytes += array.nbytes
        return name

    def save(self, file: Path) -> None:
        data = file.with_suffix(".data")
        data.unlink(missing_ok=True)  # onnx would append to it.
        is_huge = self._bytes > _MOST_BYTES_IN_FILE
        onnx.save(self._model, file, save_as_external_data=is_huge, location=data.name)


def _balanced(gain: Weight, weight: Weight) -> tuple[Weight, Weight]:
    """A few huge gains would leave the other channels no digits, so the weight takes half of that range."""
    spread = weight.values.std(axis=1)
    moved = np.sqrt(np.maximum(np.abs(gain.values), _LEAST_SIZE) / np.maximum(spread, _LEAST_SIZE))
    return Weight(gain.name, gain.values / moved), Weight(weight.name, weight.values * moved[:, None])


def _largest_value(gain: Floats, weight: Floats) -> float:
    """In a product with any normalised row, whose length is known."""
    longest = max(np.linalg.norm(gain[:, None] * weight, axis=0).max(), np.abs(gain).max())
    return float(max(longest * len(gain) ** 0.5, np.abs(weight).max()))


def _quantized(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """With each column's step. Without VNNI, x86 adds products in pairs, in 16 bits: pairs must fit too."""
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    steps = np.maximum(np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0)), _TINY) / 127
    return np.rint(weight / steps).astype(np.int8), steps
