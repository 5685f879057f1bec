"""testhint's beam search and its peers, set to the same task on the same weights."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from decoding_models import checkpoint
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from testhint.runtime.beam import Search, beam_searches
from testhint.runtime.folders import Precision
from testhint.runtime.seq2seq import Seq2Seq, Seq2SeqBatch
from testhint.runtime.sessions import CPU, CUDA, Runtime
from testhint_export.half_rounding import round_like_a_gpu
from testhint_export.t5_graphs import write_graphs

BEAMS, TOKENS_IN, TOKENS_OUT = 10, 384, 20
Prompts = list[list[int]]
Results = list[list[list[int]]]
"""By prompt, the ten outputs, the best first."""
Engine = Callable[[Prompts], Results]


@dataclass
class Engines:
    """No engine may end an output early, so all do the same work."""

    name: str
    folder: Path
    device: str
    threads: int

    @cached_property
    def checkpoint(self) -> str:
        return checkpoint(self.name, self.folder / "checkpoint")

    @cached_property
    def tokenizer(self) -> Any:
        return AutoTokenizer.from_pretrained(self.checkpoint)

    @cached_property
    def model(self) -> Any:
        torch.set_num_threads(self.threads)
        return AutoModelForSeq2SeqLM.from_pretrained(self.checkpoint, dtype="float32")

    def graphs(self, precision: Precision) -> Seq2Seq:
        folder = self.folder / precision
        write_graphs(self.model, folder, precision)
        if (precision, self.device) == ("half", "cpu"):
            round_like_a_gpu(folder)
        return Seq2Seq(Runtime(self.device, self.threads), folder)

    def testhint(self, model: Seq2Seq) -> Engine:
        end, start = self.tokenizer.eos_token_id, self.model.config.decoder_start_token_id
        search = Search([end], BEAMS, TOKENS_OUT, banned=[end])
        return lambda prompts: [
            [each.ids for each in found]
            for found in beam_searches(Seq2SeqBatch(model, prompts, start), search)
        ]

    def transformers(self) -> Engine:
        return self._generating(self.model.to(self.device))

    def optimum(self) -> Engine:
        from onnxruntime import SessionOptions
        from optimum.exporters.onnx import main_export
        from optimum.onnxruntime import ORTModelForSeq2SeqLM

        folder, options = self.folder / "optimum", SessionOptions()
        task = "text2text-generation-with-past"
        main_export(self.checkpoint, folder, task, no_post_process=True, do_validation=False)
        options.intra_op_num_threads = self.threads
        provider = CUDA if self.device == "cuda" else CPU
        return self._generating(
            ORTModelForSeq2SeqLM.from_pretrained(folder, provider=provider, session_options=options)
        )

    def ctranslate2(self, compute_type: str) -> Engine:
        import ctranslate2

        folder, tokenizer = str(self.folder / "ctranslate2"), self.tokenizer
        ctranslate2.converters.TransformersConverter(self.checkpoint).convert(folder)
        translator = ctranslate2.Translator(
            folder, self.device, compute_type=compute_type, intra_threads=self.threads
        )

        def run(prompts: Prompts) -> Results:
            results = translator.translate_batch(
                [tokenizer.convert_ids_to_tokens(prompt) for prompt in prompts],
                beam_size=BEAMS,
                num_hypotheses=BEAMS,
                min_decoding_length=TOKENS_OUT,
                max_decoding_length=TOKENS_OUT,
            )
            return [list(map(tokenizer.convert_tokens_to_ids, each.hypotheses)) for each in results]

        return run

    def _generating(self, model: Any) -> Engine:
        def run(prompts: Prompts) -> Results:
            ids = torch.tensor(prompts, device=self.device)
            rows = model.generate(
                input_ids=ids,
                attention_mask=torch.ones_like(ids),
                num_beams=BEAMS,
                num_return_sequences=BEAMS,
                min_new_tokens=TOKENS_OUT,
                max_new_tokens=TOKENS_OUT,
            )
            return rows[:, 1:].reshape(len(prompts), BEAMS, -1).tolist()

        return run
