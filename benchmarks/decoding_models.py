"""The checkpoints and prompts of the decoding benchmarks."""

import random
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import torch
from tokenizers import Tokenizer, models
from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

from testhint.runtime.folders import SUGGEST_MODEL
from testhint_export.t5_export import import_t5

BUNDLED, RANDOM_BASE = "bundled", "random-base"
_CODET5_BASE = {"vocab_size": 32100, "d_model": 768, "d_ff": 3072, "num_layers": 12, "num_heads": 12}
_MARKS = ("<pad>", "</s>", "<unk>")
MANUAL = [" ".join(text.split()) for _, text in sorted(topics.items())]
"""English that every Python has."""


def checkpoint(name: str, folder: Path) -> str:
    """A name that transformers can load. The two models that need no hub are written to `folder`."""
    if name not in (BUNDLED, RANDOM_BASE):
        return name
    torch.manual_seed(0)
    if name == BUNDLED:
        model = import_t5(SUGGEST_MODEL)
    else:
        model = T5ForConditionalGeneration(T5Config(**_CODET5_BASE, decoder_start_token_id=0))
    words = [*_MARKS, *map(str, range(len(_MARKS), model.config.vocab_size))]
    numbers = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    marks = dict(zip(("pad_token", "eos_token", "unk_token"), _MARKS, strict=True))
    PreTrainedTokenizerFast(tokenizer_object=numbers, **marks).save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


def long_prompts(name: str, tokenizer: Any, length: int, count: int) -> list[list[int]]:
    """Passages to be summarized, or random ids for a model that reads no English."""
    if name in (BUNDLED, RANDOM_BASE):
        chance = random.Random(0)
        return [chance.choices(range(len(_MARKS), len(tokenizer)), k=length) for _ in range(count)]
    rows = tokenizer([f"summarize: {text}" for text in MANUAL], truncation=True, max_length=length).input_ids
    long = [row for row in rows if len(row) == length]
    return [long[at % len(long)] for at in range(count)]
