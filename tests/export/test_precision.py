"""int8 and half precision stay close to float."""

import numpy as np
import onnx
import pytest
import torch

from testhint.runtime.folders import SUGGEST_MODEL, graph_file
from testhint.runtime.seq2seq import Seq2Seq, Seq2SeqDecoding
from testhint.runtime.sessions import Runtime
from testhint_export.graph import Graph, Weight
from testhint_export.half_rounding import round_like_a_gpu
from testhint_export.t5_export import import_t5
from testhint_export.t5_graphs import write_graphs
from tests.export.tiny_models import tiny_t5

PROMPT, OUTPUT = [*range(5, 22)], [9, 6, 10, 7, 8, 2]


def scores(model, folder, precision, prompt=PROMPT, output=OUTPUT):
    folder /= precision
    write_graphs(model, folder, precision)
    if precision == "half":
        round_like_a_gpu(folder)
    return Seq2SeqDecoding(Seq2Seq(Runtime("cpu"), folder), prompt, start_id=0).token_scores([output])[0]


@pytest.mark.parametrize(("precision", "tolerance"), [("half", 0.01), ("int8", 0.2)])
def test_the_bundled_weights_keep_their_scores(tmp_path, precision, tolerance):
    model, prompt = import_t5(SUGGEST_MODEL), [*range(130, 400, 3)]
    exact, rough = (scores(model, tmp_path, each, prompt, prompt[:8]) for each in ("float", precision))

    assert 0 < np.abs(rough - exact).mean() < tolerance


@pytest.mark.parametrize("swollen", ["wi", "wo"])
def test_half_precision_holds_where_transformers_overflows(tmp_path, swollen):
    model = tiny_t5(decoder_start_token_id=0)
    for stack in model.encoder, model.decoder:
        getattr(stack.block[0].layer[-1].DenseReluDense, swollen).weight.data *= 60_000
    exact, rough = (scores(model, tmp_path, each) for each in ("float", "half"))
    feed_forward = model.half().encoder.block[0].layer[-1]

    assert not feed_forward(model.shared(torch.tensor(PROMPT))).isfinite().all()
    np.testing.assert_allclose(rough, exact, atol=0.02)


def test_the_cpu_would_notice_an_overflow(tmp_path, monkeypatch):
    monkeypatch.setattr("testhint_export.graph._SAFE_IN_HALF", np.inf)
    model = tiny_t5()
    model.encoder.block[0].layer[-1].DenseReluDense.wi.weight.data *= 60_000

    assert not np.isfinite(scores(model, tmp_path, "half")).any()


def test_a_huge_gain_costs_int8_few_digits(tmp_path):
    model = tiny_t5(tie_word_embeddings=False)
    model.decoder.final_layer_norm.weight.data[0] *= 300
    model.lm_head.weight.data[:, 0] /= 300
    model.lm_head.weight.data /= 4

    np.testing.assert_allclose(scores(model, tmp_path, "int8"), scores(model, tmp_path, "float"), atol=0.2)


def test_one_tokens_outlier_costs_int8_no_digits_of_another(tmp_path):
    chance, graph = np.random.default_rng(0), Graph("int8")
    rows, weight = chance.random((2, 64), np.float32), chance.random((64, 8), np.float32)
    rows[1] *= 10_000
    graph.output("out", graph.linear(graph.input("rows", rows.shape), Weight("w", weight), has_outliers=True))
    graph.save(tmp_path / "product.onnx")
    (product,) = Runtime("cpu").open(tmp_path / "product.onnx").run(None, {"rows": rows})

    np.testing.assert_allclose(product, rows @ weight, rtol=0.01)


def test_no_pair_of_int8_products_exceeds_16_bits(tmp_path):
    write_graphs(tiny_t5(), tmp_path, "int8")
    constants = onnx.load(graph_file(tmp_path, "decoder", "int8")).graph.initializer
    weights = [onnx.numpy_helper.to_array(each) for each in constants if each.data_type == each.INT8]

    assert 32_000 < max(255 * np.abs(each[::2].astype(int) + each[1::2]).max() for each in weights) < 2**15
