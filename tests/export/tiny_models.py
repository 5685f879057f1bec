"""Checkpoints with random weights, small enough to export in a test."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

WORDS = ["<pad>", "<s>", "</s>", "<sep>", "<unk>", "go", *"();abcdefghijklm"]


def tokenizer():
    words = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    return words


def saved(model, folder):
    model.eval().save_pretrained(folder)
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer(), pad_token="<pad>", eos_token="</s>"
    ).save_pretrained(folder)
    return str(folder)


def tiny_t5(**settings):
    torch.manual_seed(0)
    sizes = {"d_model": 64, "d_kv": 8, "d_ff": 96, "num_heads": 3, "num_layers": 3, "num_decoder_layers": 2}
    return T5ForConditionalGeneration(T5Config(len(WORDS), **sizes, **settings)).eval()
