"""The steps from jars to model folders. PyTorch is imported only by those that need it."""

from pathlib import Path
from typing import TYPE_CHECKING

from testhint.flags.encoding import Encoder
from testhint.flags.lstm import Lstm
from testhint.runtime.folders import VOCABULARY, read_part
from testhint.runtime.sessions import Runtime
from testhint.suggest.composer.clues import Lexicon
from testhint.suggest.slot_format import SlotFormat
from testhint_export import flags_data, t5_data
from testhint_export.workshop import BASELINES, Workshop

if TYPE_CHECKING:
    from testhint_export.training import Plan

_FLAGS_WORDS = 4000
_T5_WORDS = 1200
_TOKENS_PER_PROJECT = 1_200_000
_UNSEEN_TOKENS_PER_PROJECT = 600_000
_GAPS_PER_PROJECT = 12_000
_DERIVATIONS_PER_PROJECT = 5500
_CONTESTS_PER_PROJECT = {"train": 350, "tune": 1300}
"""Half come from projects that the T5 and the composer have not seen, or the ranker would overrate them."""


def prepare(workshop: Workshop, share: float) -> None:
    vocabulary = flags_data.build_vocabulary(workshop.projects("train"), _FLAGS_WORDS)
    encoder, passages, gaps = Encoder(vocabulary), [], []
    for project in workshop.projects("train"):
        passages += list(flags_data.passages(project, encoder, int(share * _TOKENS_PER_PROJECT)))
        gaps.append(list(t5_data.examples(project, int(share * _GAPS_PER_PROJECT))))
    workshop.save_examples("flags", vocabulary, passages)
    workshop.save_examples(
        "t5", t5_data.build_vocabulary(gaps, _T5_WORDS), [each for group in gaps for each in group]
    )


def train_model(workshop: Workshop, model: str, minutes: float, device: str) -> None:
    import torch

    from testhint_export.training import Plan

    torch.manual_seed(0)
    chosen = device if device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
    plan = Plan(minutes, workshop.checkpoint(model), chosen)
    if model in BASELINES:
        _train_baseline(workshop, model, plan)
        return
    vocabulary, examples = workshop.load_examples(model)
    if model == "flags":
        from testhint_export.flags_training import train_flags
        from testhint_export.lstm_am import LstmAm

        train_flags(LstmAm(Encoder(vocabulary).size), examples, plan)
    else:
        from testhint_export.t5_training import new_t5, train_t5

        train_t5(new_t5(len(vocabulary)), SlotFormat(vocabulary), examples, plan)


def _train_baseline(workshop: Workshop, model: str, plan: "Plan") -> None:
    """Its examples take seconds to prepare, so it needs no `corpus` step."""
    from testhint_export import baselines

    vocabulary, windows = baselines.examples(
        source
        for project in workshop.projects("train")
        for source in flags_data.sample_sources(project, _TOKENS_PER_PROJECT)
    )
    workshop.save_examples(model, vocabulary, [])
    baselines.train_baseline(model, len(vocabulary), windows, plan)


def export_flags_model(workshop: Workshop, folder: Path, share: float) -> None:
    from testhint_export.flags_export import export_flags
    from testhint_export.lstm_am import LstmAm
    from testhint_export.training import load_weights

    vocabulary, passages = workshop.load_examples("flags")
    model = LstmAm(Encoder(vocabulary).size)
    load_weights(model, workshop.trained("flags"))
    export_flags(model, vocabulary, passages[:2], folder)
    refit_second_stage(workshop, folder, share)


def refit_second_stage(workshop: Workshop, folder: Path, share: float) -> None:
    """For the LSTM-AM in that folder. It also sets the thresholds."""
    from testhint_export import second_stage

    lstm, tokens = Lstm(Runtime("cpu"), folder), int(share * _UNSEEN_TOKENS_PER_PROJECT)
    samples = [
        second_stage.sample_doubts(lstm, project, flags_data.sample_sources(project, tokens))
        for split in ("tune", "second-stage")
        for project in workshop.projects(split)
    ]
    second_stage.write_second_stage(samples, folder)


def export_t5_model(workshop: Workshop, folder: Path, share: float) -> None:
    from testhint_export.t5_export import export_t5
    from testhint_export.t5_training import new_t5
    from testhint_export.training import load_weights

    vocabulary, _ = workshop.load_examples("t5")
    model = new_t5(len(vocabulary))
    load_weights(model, workshop.trained("t5"))
    export_t5(model, vocabulary, folder)
    export_composer(workshop, folder, share)
    export_ranking(workshop, folder, share)


def export_composer(workshop: Workshop, folder: Path, share: float) -> None:
    """It shares the vocabulary of the folder's T5."""
    from testhint_export.composer_data import derivations
    from testhint_export.composer_training import export_chooser, train_chooser

    lexicon = Lexicon(read_part(folder, VOCABULARY, list[str]))
    examples = [
        derivation
        for project in workshop.projects("train")
        for derivation in derivations(project, lexicon, int(share * _DERIVATIONS_PER_PROJECT))
    ]
    export_chooser(train_chooser(examples, len(lexicon.ids)), examples[0], folder)


def export_ranking(workshop: Workshop, folder: Path, share: float) -> None:
    """For the folder's T5 and composer."""
    from testhint_export.ranker_training import contests, export_ranker, train_ranker

    examples = [
        contest
        for split, count in _CONTESTS_PER_PROJECT.items()
        for project in workshop.projects(split)
        for contest in contests(project, folder, int(share * count))
    ]
    export_ranker(train_ranker(examples), folder)
