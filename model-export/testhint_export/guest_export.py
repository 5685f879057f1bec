"""Exports a published T5-family or decoder-only checkpoint as a model folder."""

from pathlib import Path

from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from testhint.problem import Problem
from testhint.runtime.folders import CONFIG, Precision, SuggestConfig, write_part
from testhint_export.t5_graphs import write_graphs

_TECO_REPETITION_PENALTY = 5.0


def export_guest(name: str, folder: Path, *, in_float: bool = False) -> None:
    """A T5 is by default in int8 for CPUs and in half precision for GPUs. Other models stay in float."""
    try:
        is_t5 = AutoConfig.from_pretrained(name).is_encoder_decoder
        tokenizer = AutoTokenizer.from_pretrained(name)  # type: ignore[no-untyped-call]
        model = (AutoModelForSeq2SeqLM if is_t5 else AutoModelForCausalLM).from_pretrained(
            name, dtype="float32"
        )
    except (OSError, ValueError) as error:
        said = str(error).strip().partition("\n")[0].rstrip(".")
        raise Problem(
            f"the model {name} could not be loaded: {said}", "Check its name and your network"
        ) from None
    if is_t5:
        precisions: list[Precision] = ["float"] if in_float else ["int8", "half"]
        for precision in precisions:
            write_graphs(model, folder, precision)
    else:
        from optimum.exporters.onnx import onnx_export_from_model

        onnx_export_from_model(
            model, folder, task="text-generation-with-past", no_post_process=True, do_validation=False
        )
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    vocabulary: dict[str, int] = tokenizer.get_vocab()
    if not is_t5:
        ends = sorted(
            number for number in vocabulary.values() if tokenizer.decode([number]).rstrip().endswith(";")
        )
        config = SuggestConfig("code", start_id=0, end_ids=tuple(ends))
    elif "<sep>" in vocabulary:
        # TeCo was trained to start from <s>, whatever its config inherits from CodeT5.
        config = SuggestConfig(
            "teco",
            vocabulary["<s>"],
            (tokenizer.eos_token_id,),
            (tokenizer.pad_token_id,),
            _TECO_REPETITION_PENALTY,
        )
    else:
        config = SuggestConfig(
            "teco",
            model.config.decoder_start_token_id or 0,
            (tokenizer.eos_token_id,),
            (tokenizer.pad_token_id,),
        )
    write_part(folder, CONFIG, config)
