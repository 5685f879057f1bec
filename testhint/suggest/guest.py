"""Proposals from a larger model: a T5 in TeCo's input format, or a decoder-only model that reads code."""

from collections.abc import Callable, Iterable, Sequence
from math import exp
from pathlib import Path

from testhint.index.members import Members
from testhint.index.routines import Tokens
from testhint.index.tokens import lex
from testhint.problem import UsageProblem
from testhint.runtime.beam import Hypothesis, Search, beam_search, beam_searches
from testhint.runtime.causal import Causal, CausalDecoding
from testhint.runtime.folders import CONFIG, SuggestConfig, read_part
from testhint.runtime.seq2seq import Seq2Seq, Seq2SeqBatch
from testhint.runtime.sessions import Runtime
from testhint.suggest.draft import Draft
from testhint.suggest.guest_formats import code_prompt, teco_ids, teco_pieces
from testhint.suggest.neighbours import Hit
from testhint.suggest.rendering import render
from testhint.suggest.semantics import SemanticsReader

_MOST_INPUT_IDS = 512
_MOST_OUTPUT_IDS = {"teco": 199, "code": 48}


class Guest:
    def __init__(
        self, members: Members, runtime: Runtime, folder: Path, is_out_of_time: Callable[[], bool] = bool
    ) -> None:
        self._config = config = read_part(folder, CONFIG, SuggestConfig)
        if self._config.input_format == "slots":
            raise UsageProblem(
                f"{folder} is a model in the bundled format", "Name a T5-family or decoder-only model"
            )
        try:
            from tokenizers import Tokenizer
        except ImportError:
            raise UsageProblem(
                "--model needs the tokenizers package", "Install testhint with its `models` extra"
            ) from None
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._model = (Seq2Seq if self._config.input_format == "teco" else Causal)(runtime, folder)
        self._semantics = SemanticsReader(members, most_main_files=None)
        self._is_out_of_time = is_out_of_time
        self._search = Search(
            config.end_ids,
            most_tokens=_MOST_OUTPUT_IDS[config.input_format],
            banned=config.banned_ids,
            repetition_penalty=config.repetition_penalty,
            history=[config.start_id] * (config.input_format == "teco"),
            is_out_of_time=is_out_of_time,
        )
        self._read_ahead: dict[tuple[int, ...], list[Hypothesis]] = {}

    def read_ahead(self, drafts: Iterable[Draft]) -> None:
        """Decodes them together, where that is faster, so that `propose` has its answers ready."""
        if isinstance(self._model, Causal) or (size := self._model.batch_size) == 1:
            return
        prompts = list(dict.fromkeys(map(self._teco_prompt, drafts)))
        for start in range(0, len(prompts), size):
            if self._is_out_of_time():
                break
            batch = prompts[start : start + size]
            found = beam_searches(Seq2SeqBatch(self._model, batch, self._config.start_id), self._search)
            self._read_ahead.update(zip(batch, found, strict=True))

    def propose(self, draft: Draft, hits: Sequence[Hit]) -> list[tuple[Tokens, float]]:
        """Each statement with its probability."""
        found = [] if self._is_out_of_time() else self._decode(draft, hits)
        statements = [
            (lex(self._tokenizer.decode(each.ids)), exp(each.score * len(each.ids))) for each in found
        ]
        return [(lex(render(tokens)), chance) for tokens, chance in statements if tokens]

    def _decode(self, draft: Draft, hits: Sequence[Hit]) -> list[Hypothesis]:
        if isinstance(self._model, Causal):
            ids = self._tokenizer.encode(code_prompt(draft, hits), add_special_tokens=False).ids
            return beam_search(CausalDecoding(self._model, ids[-_MOST_INPUT_IDS:]), self._search)
        if (prompt := self._teco_prompt(draft)) in self._read_ahead:
            return self._read_ahead[prompt]
        return beam_search(Seq2SeqBatch(self._model, [prompt], self._config.start_id), self._search)

    def _teco_prompt(self, draft: Draft) -> tuple[int, ...]:
        ids = teco_ids(teco_pieces(draft, self._semantics.read(draft)), self._tokenizer)
        return tuple(ids[-_MOST_INPUT_IDS:])
