"""The one beam search gives what transformers gives, for each kind of model."""

import numpy as np
import pytest
import torch
from transformers import GPT2Config, GPT2LMHeadModel

from testhint.runtime.beam import Search, beam_search, beam_searches
from testhint.runtime.causal import Causal, CausalDecoding
from testhint.runtime.folders import CONFIG, SUGGEST_MODEL, SuggestConfig, read_part
from testhint.runtime.seq2seq import Seq2Seq, Seq2SeqBatch, Seq2SeqDecoding
from testhint.runtime.sessions import Runtime
from testhint.suggest.guest import Guest
from testhint_export.guest_export import export_guest
from testhint_export.t5_export import import_t5
from testhint_export.t5_graphs import read_weights, write_graphs
from tests.export.tiny_models import WORDS, saved, tiny_t5
from tests.sources import GAP, draft, project

PROMPT = [5, 6, 9, 7, 8, 10]
KINDS = {"CodeT5": {}, "Flan": {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}}


@pytest.fixture(scope="module", params=KINDS)
def t5(request, tmp_path_factory):
    model, folder = tiny_t5(**KINDS[request.param]), tmp_path_factory.mktemp("t5")
    write_graphs(model, folder, "float")
    return model, folder


def generated(model, end, skip, prompt=PROMPT, **settings):
    rows = model.generate(
        torch.tensor([prompt]),
        num_beams=10,
        num_return_sequences=10,
        max_new_tokens=12,
        eos_token_id=end,
        pad_token_id=0,
        suppress_tokens=[0],
        early_stopping=False,
        **settings,
    )
    sequences = [row[skip:] for row in rows.tolist()]
    return [each[: each.index(end) + 1] if end in each else each for each in sequences]


@pytest.mark.parametrize("penalty", [1.0, 5.0])
def test_a_t5_decodes_as_in_transformers(t5, penalty):
    model, folder = t5
    decoding = Seq2SeqDecoding(Seq2Seq(Runtime("cpu"), folder), PROMPT, start_id=1)
    found = beam_search(
        decoding, Search([2], most_tokens=12, banned=[0], repetition_penalty=penalty, history=[1])
    )
    assert [each.ids for each in found] == generated(
        model, 2, 1, decoder_start_token_id=1, repetition_penalty=penalty
    )
    if penalty == 1:
        np.testing.assert_allclose(
            [each.mean() for each in decoding.token_scores([each.ids for each in found])],
            [each.score for each in found],
            rtol=1e-4,
            atol=1e-5,
        )


def test_each_prompt_of_a_batch_decodes_as_it_would_alone(t5):
    model, folder = t5
    prompts = [PROMPT, [11], [*range(5, 22)] * 9]
    batch = Seq2SeqBatch(Seq2Seq(Runtime("cpu"), folder), prompts, start_id=1)
    results = beam_searches(batch, Search([2], most_tokens=12, banned=[0]))

    assert [[each.ids for each in found] for found in results] == [
        generated(model, 2, 1, prompt, decoder_start_token_id=1) for prompt in prompts
    ]


def test_float_graphs_hold_every_weight(t5):
    model, folder = t5
    torch.testing.assert_close(read_weights(folder), dict(model.named_parameters()), rtol=0, atol=0)


def test_the_bundled_t5_decodes_as_in_transformers():
    prompt = [*range(130, 400, 3)]
    decoding = Seq2SeqDecoding(Seq2Seq(Runtime("cpu"), SUGGEST_MODEL), prompt, start_id=0)
    found = beam_search(decoding, Search([1], most_tokens=12, banned=[0]))

    assert [each.ids for each in found] == generated(import_t5(SUGGEST_MODEL), 1, 1, prompt)


def test_a_decoder_only_model_decodes_as_in_transformers(tmp_path):
    torch.manual_seed(0)
    model = GPT2LMHeadModel(
        GPT2Config(vocab_size=len(WORDS), n_embd=16, n_layer=1, n_head=2, initializer_range=0.5)
    )
    export_guest(saved(model, tmp_path / "checkpoint"), tmp_path / "model")
    assert read_part(tmp_path / "model", CONFIG, SuggestConfig).end_ids == (WORDS.index(";"),)
    found = beam_search(
        CausalDecoding(Causal(Runtime("cpu"), tmp_path / "model"), PROMPT),
        Search([8], most_tokens=12, banned=[0]),
    )
    assert [each.ids for each in found] == generated(model, 8, len(PROMPT))
    members = project(ATest=f"class ATest {{ void a() {{ {GAP} }} }}")
    proposals = Guest(members, Runtime("cpu"), tmp_path / "model").propose(draft(members, "ATest"), [])
    assert len(proposals) == 10
    assert 0 < sum(chance for _, chance in proposals) <= 1
