"""Lets a CPU check graphs of half precision."""

from pathlib import Path

import onnx
from onnx import TensorProto, helper

from testhint.runtime.folders import graph_file


def round_like_a_gpu(folder: Path) -> None:
    """Rewrites the folder's graphs so that each product's input and result are really rounded, and overflow.

    A CPU multiplies halves as floats, and onnxruntime then drops the casts on both sides. It cannot drop
    them across a Reshape. Unlike on some GPUs, the sums within a product stay in float.
    """
    for file in graph_file(folder, "encoder", "half"), graph_file(folder, "decoder", "half"):
        model = onnx.load(file)
        graph, halves, nodes = model.graph, set[str](), list[onnx.NodeProto]()
        for node in graph.node:
            nodes.append(node)
            is_cast = node.op_type == "Cast" and node.attribute[0].i == TensorProto.FLOAT16
            if is_cast or (node.op_type == "MatMul" and node.input[0] in halves):
                name, node.output[0] = node.output[0], f"{node.output[0]} unrounded"
                halves.add(name)
                nodes += [
                    helper.make_node("Shape", node.output, [f"{name} shape"]),
                    helper.make_node("Flatten", node.output, [f"{name} flat"]),
                    helper.make_node("Reshape", [f"{name} flat", f"{name} shape"], [name]),
                ]
        graph.ClearField("node")
        graph.node.extend(nodes)
        onnx.save(model, file)
