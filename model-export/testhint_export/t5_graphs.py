"""A T5 as the two graphs that `testhint.runtime.seq2seq` runs.

A traced graph gives each beam a row of the batch, and so its own keys and values. In these, a prompt's beams
are the positions of one row, and `distances` says which earlier tokens each may see.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, numpy_helper

from testhint.problem import Problem
from testhint.runtime.folders import Precision, graph_file
from testhint.runtime.seq2seq import HIDDEN
from testhint_export.graph import Graph, Weight

_TRANSPOSED = ".T"
_FAMILY = ("t5", "mt5")
_ACTIVATIONS = {"relu": "Relu", "gelu": "Gelu", "gelu_new": "FastGelu"}


def write_graphs(model: Any, folder: Path, precision: Precision) -> None:
    config = model.config
    if config.model_type not in _FAMILY or config.dense_act_fn not in _ACTIVATIONS:
        raise Problem(
            f"this kind of {config.model_type} model cannot be exported",
            "Name a T5, mT5 or decoder-only model with ReLU or GELU",
        )
    folder.mkdir(parents=True, exist_ok=True)
    _Writer(model, precision).encoder().save(graph_file(folder, "encoder", precision))
    _Writer(model, precision).decoder().save(graph_file(folder, "decoder", precision))


def read_weights(folder: Path) -> dict[str, torch.Tensor]:
    """The reverse, from float graphs: a `state_dict`, in which tied weights stand once."""
    weights: dict[str, torch.Tensor] = {}
    for file in graph_file(folder, "encoder", "float"), graph_file(folder, "decoder", "float"):
        for stored in onnx.load(file).graph.initializer:
            values = torch.tensor(numpy_helper.to_array(stored))
            if stored.name.endswith(_TRANSPOSED):
                names = stored.name.removesuffix(_TRANSPOSED).split("+")
                weights.update(zip(names, values.T.chunk(len(names)), strict=True))
            elif stored.name.endswith(".weight"):
                weights[stored.name] = values
    return weights


class _Writer:
    def __init__(self, model: Any, precision: Precision) -> None:
        self._model = model
        self._heads, self._head_size = model.config.num_heads, model.config.d_kv
        self._names = {weight: name for name, weight in model.named_parameters()}
        self._graph = Graph(precision)
        self._node = self._graph.node
        self._ids = self._graph.input("ids", ["prompts", "new"], TensorProto.INT64)
        self._padding = self._graph.input("padding", ["prompts", 1, 1, "length"])

    def encoder(self) -> Graph:
        """Gives each decoder layer's keys and values of the prompt."""
        stack = self._model.encoder
        states = self._graph.embed(self._ids, self._weight(stack.embed_tokens))
        bias = self._node("Add", self._position_bias(stack), self._padding)
        for block in stack.block:
            own, feed = block.layer
            states = self._attend_to_self(states, own, bias)
            states = self._feed_forward(states, feed)
        readers = [block.layer[1].EncDecAttention for block in self._model.decoder.block]
        layers = [layer for reader in readers for layer in (reader.k, reader.v)]
        results = self._normalised_linears(states, stack.final_layer_norm, *layers)
        for number, (keys, values) in enumerate(zip(results[::2], results[1::2], strict=True)):
            self._graph.output(f"prompt_keys.{number}", self._by_head(keys, [0, 2, 1, 3]))
            self._graph.output(f"prompt_values.{number}", self._by_head(values, [0, 2, 3, 1]))
        return self._graph

    def decoder(self) -> Graph:
        stack = self._model.decoder
        states = self._graph.embed(self._ids, self._weight(stack.embed_tokens))
        bias = self._position_bias(stack)
        self._graph.input("kept", ["prompts", self._heads, "needed"], TensorProto.INT64)
        for number, block in enumerate(stack.block):
            own, cross, feed = block.layer
            states = self._attend_to_self(states, own, bias, cache=number)
            states = self._attend_to_prompt(states, cross, number)
            states = self._feed_forward(states, feed)
        self._choose(states)
        return self._graph

    def _choose(self, states: str) -> None:
        """Picks the likeliest tokens here, so that only they leave the device."""
        model, graph = self._model, self._graph
        head = self._joined(model.lm_head)
        if model.config.tie_word_embeddings:
            head = Weight("scaled embedding", head.values * model.config.d_model**-0.5)
        logits = self._normalised_linear(states, model.decoder.final_layer_norm, head)
        scores = self._node("LogSoftmax", logits, axis=-1)
        allowed = self._node("Add", scores, graph.input("bans", [head.values.shape[1]]))
        best_scores, best_ids = graph.nodes("TopK", 2, allowed, graph.input("count", [1], TensorProto.INT64))
        graph.output("scores", scores)
        graph.output("best_scores", best_scores)
        graph.output("best_ids", best_ids, TensorProto.INT64)

    def _extend(self, cache: str, new: str) -> str:
        """`kept` numbers the old entries that stay, counting through all prompts and heads."""
        past = self._graph.input(f"past_{cache}", ["prompts", self._heads, "earlier", self._head_size])
        needed = self._node("Gather", self._node("Flatten", past, axis=3), "kept")
        return self._graph.output(f"present_{cache}", self._node("Concat", needed, new, axis=2))

    def _position_bias(self, stack: Any) -> str:
        """A table by how far back a token is. Negative distances count from the table's end."""
        attention = stack.block[0].layer[0].SelfAttention
        farthest = attention.relative_attention_max_distance
        least = -1 if stack.is_decoder else -farthest
        buckets = attention._relative_position_bucket(
            -torch.tensor([*range(farthest + 1), *range(least, 0)]),
            not stack.is_decoder,
            attention.relative_attention_num_buckets,
            farthest,
        )
        hidden = np.zeros((len(buckets), 1), np.float32)
        hidden[-1] = HIDDEN * stack.is_decoder
        table = self._node("Gather", self._weight(attention.relative_attention_bias), buckets.numpy())
        table = self._node("Add", table, hidden)
        distances = self._graph.input("distances", ["rows", "new", "all"], TensorProto.INT64)
        near = self._node("Clip", distances, np.array(least, np.int64), np.array(farthest, np.int64))
        return self._node("Transpose", self._node("Gather", table, near), perm=[0, 3, 1, 2])

    def _weight(self, layer: Any) -> Weight:
        return Weight(self._names[layer.weight], layer.weight.detach().float().cpu().numpy())

    def _joined(self, *layers: Any) -> Weight:
        names, values = zip(*map(self._weight, layers), strict=True)
        return Weight("+".join(names) + _TRANSPOSED, np.concatenate(values).T)

    def _normalised_linear(self, states: str, norm: Any, weight: Weight) -> str:
        return self._graph.normalised_linear(states, norm.variance_epsilon, self._weight(norm), weight)

    def _normalised_linears(self, states: str, norm: Any, *layers: Any) -> list[str]:
        """Layers that read the same states share one product."""
        joined = self._normalised_linear(states, norm, self._joined(*layers))
        return self._graph.nodes("Split", len(layers), joined, axis=-1) if len(layers) > 1 else [joined]

    def _by_head(self, states: str, order: list[int]) -> str:
        shape = np.array([0, 0, self._heads, self._head_size], np.int64)
        return self._node("Transpose", self._node("Reshape", states, shape), perm=order)

    def _attend_to_self(self, states: str, layer: Any, bias: str, cache: int | None = None) -> str:
        node, attention = self._node, layer.SelfAttention
        projected = self._normalised_linears(states, layer.layer_norm, attention.q, attention.k, attention.v)
        query, keys, values = (self._by_head(each, [0, 2, 1, 3]) for each in projected)
        if cache is not None:
            keys, values = self._extend(f"keys.{cache}", keys), self._extend(f"values.{cache}", values)
        shares = node("Softmax", node("Add", node("FusedMatMul", query, keys, transB=1), bias), axis=-1)
        return self._merge(states, attention, node("MatMul", shares, values), [0, 2, 1, 3])

    def _attend_to_prompt(self, states: str, layer: Any, number: int) -> str:
        """The CPU first copies a product's right side, so the long prompt goes on the left."""
        graph, node, attention = self._graph, self._node, layer.EncDecAttention
        keys = graph.input(f"prompt_keys.{number}", ["prompts", self._heads, "length", self._head_size])
        values = graph.input(f"prompt_values.{number}", ["prompts", self._heads, self._head_size, "length"])
        (query,) = self._normalised_linears(states, layer.layer_norm, attention.q)
        scores = node(
            "Transpose", node("MatMul", keys, self._by_head(query, [0, 2, 3, 1])), perm=[0, 1, 3, 2]
        )
        shares = node("Softmax", node("Add", scores, self._padding), axis=-1)
        return self._merge(states, attention, node("FusedMatMul", values, shares, transB=1), [0, 3, 1, 2])

    def _merge(self, states: str, attention: Any, heads: str, order: list[int]) -> str:
        joined = self._node(
            "Reshape", self._node("Transpose", heads, perm=order), np.array([0, 0, -1], np.int64)
        )
        return self._node("Add", states, self._graph.linear(joined, self._joined(attention.o)))

    def _feed_forward(self, states: str, layer: Any) -> str:
        config, dense = self._model.config, layer.DenseReluDense
        first_layers = (dense.wi_0, dense.wi_1) if config.is_gated_act else (dense.wi,)
        inner, *gated = self._normalised_linears(states, layer.layer_norm, *first_layers)
        inner = self._node(_ACTIVATIONS[config.dense_act_fn], inner)
        inner = self._node("Mul", inner, *gated) if gated else inner
        return self._node("Add", states, self._graph.linear(inner, self._joined(dense.wo), has_outliers=True))
