"""Exact match in int8 and in half precision against float. docs/decoding.md has the method."""

import argparse
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, get_args

from decoding_engines import Engines
from decoding_models import BUNDLED, MANUAL

from testhint.runtime.beam import Search, beam_search
from testhint.runtime.folders import SUGGEST_MODEL, VOCABULARY, Precision, read_part
from testhint.runtime.seq2seq import Seq2Seq, Seq2SeqDecoding
from testhint.suggest.slot_format import END, PAD, SlotFormat
from testhint_export.evaluation.common import open_each, percent, print_table
from testhint_export.t5_data import examples

WORDS_AROUND = 12


class Case(NamedTuple):
    prompt: list[int]
    wanted: list[int]
    search: Search


def statements(projects: Sequence[str], count: int) -> Iterator[Case]:
    slots = SlotFormat(read_part(SUGGEST_MODEL, VOCABULARY, list[str]))
    for _, project, _ in open_each(projects):
        for example in examples(project.members, count // len(projects)):
            prompt = slots.encode(example.prompt)
            search = Search([END], most_tokens=40, banned=slots.banned(prompt))
            yield Case(prompt.ids, slots.ids(example.statements[0], prompt.slots), search)


def hidden_words(tokenizer: Any, count: int) -> Iterator[Case]:
    """The task that T5 was pretrained on."""
    words = re.findall(r"\w\S*", " ".join(MANUAL))
    places = [at for at in range(WORDS_AROUND, len(words) - WORDS_AROUND) if words[at].isalpha()]
    search = Search([tokenizer.convert_tokens_to_ids("<extra_id_1>")], most_tokens=4)
    for at in random.Random(0).sample(places, count):
        text = " ".join([*words[at - WORDS_AROUND : at], "<extra_id_0>", *words[at + 1 : at + WORDS_AROUND]])
        wanted = tokenizer.encode(f"<extra_id_0> {words[at]} <extra_id_1>", add_special_tokens=False)
        yield Case(tokenizer.encode(text), wanted, search)


def places_of_answers(model: Seq2Seq, cases: Sequence[Case]) -> Iterator[int | None]:
    for case in cases:
        found = [each.ids for each in beam_search(Seq2SeqDecoding(model, case.prompt, PAD), case.search)]
        yield found.index(case.wanted) if case.wanted in found else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument(
        "--projects", nargs="+", metavar="FOLDER", help="score the bundled T5 on their tests"
    )
    subject.add_argument("--model", help="score a T5 that fills gaps in English")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--precisions", nargs="+", choices=get_args(Precision), default=["int8", "half"])
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        engines = Engines(options.model or BUNDLED, Path(folder), options.device, threads=1)
        if options.model:
            cases = list(hidden_words(engines.tokenizer, options.count))
        else:
            cases = list(statements(options.projects, options.count))
        places = {
            precision: list(places_of_answers(engines.graphs(precision), cases))
            for precision in ("float", *options.precisions)
        }
    print_table([row(name, own, places["float"]) for name, own in places.items()])


def row(name: str, places: Sequence[int | None], in_float: Sequence[int | None]) -> dict[str, object]:
    changes = [(own == 0) - (exact == 0) for own, exact in zip(places, in_float, strict=True)]
    return {
        f"{len(places)} cases": name,
        "Exact match": percent(each == 0 for each in places),
        "Top 10": percent(each is not None for each in places),
        "Won": changes.count(1),
        "Lost": changes.count(-1),
    }


if __name__ == "__main__":
    main()
