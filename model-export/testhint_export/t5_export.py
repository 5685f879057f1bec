"""Writes a trained T5 as a model folder, and reads it back."""

from collections.abc import Sequence
from pathlib import Path

from transformers import PreTrainedModel, T5Config, T5ForConditionalGeneration

from testhint.runtime.folders import CONFIG, VOCABULARY, SuggestConfig, write_part
from testhint.suggest.slot_format import END, PAD
from testhint_export.t5_graphs import read_weights, write_graphs


def export_t5(model: PreTrainedModel, vocabulary: Sequence[str], folder: Path) -> None:
    """In float: at this size, int8 would save a few milliseconds a suggestion."""
    write_graphs(model, folder, "float")
    model.config.save_pretrained(folder)
    write_part(folder, VOCABULARY, vocabulary)
    write_part(folder, CONFIG, SuggestConfig("slots", start_id=PAD, end_ids=(END,)))


def import_t5(folder: Path) -> PreTrainedModel:
    model = T5ForConditionalGeneration(T5Config.from_pretrained(folder))
    weights = read_weights(folder)
    for name, parameter in model.named_parameters():
        parameter.data.copy_(weights[name])
    model.train(False)
    return model
