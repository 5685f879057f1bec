"""Checks the beam search on a device and times it against its peers. docs/decoding.md has the method."""

import argparse
import statistics
import time
from collections.abc import Callable, Mapping
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from decoding_engines import BEAMS, TOKENS_IN, Engine, Engines, Prompts, Results
from decoding_models import BUNDLED, RANDOM_BASE, long_prompts
from timing import machine

from testhint.problem import Problem
from testhint.runtime.folders import SUGGEST_MODEL
from testhint.runtime.seq2seq import Seq2Seq, Seq2SeqDecoding
from testhint.runtime.sessions import Runtime

MODELS = [BUNDLED, "google-t5/t5-small", "google/flan-t5-base"]
PACKAGES = ("ctranslate2", "onnxruntime", "onnxruntime-gpu", "optimum-onnx", "torch", "transformers")
GPU_BATCH = 8
CHECKED_PROMPTS = 2
MOST_ERROR = {"half": 0.02, "int8": 0.2}
"""In a token's log-probability, on average."""
PAUSE = 0.2
"""Lets the last engine's threads stop spinning."""


def shared(results: Results, exact: Results) -> float:
    """The share of the outputs that are among float's ten."""
    pairs = zip(results, exact, strict=True)
    return sum(each in wanted for found, wanted in pairs for each in found) / (BEAMS * len(exact))


def check(engines: Engines, in_float: Seq2Seq) -> bool:
    prompts = long_prompts(engines.name, engines.tokenizer, TOKENS_IN, CHECKED_PROMPTS)
    exact, wanted = engines.testhint(in_float), engines.transformers()(prompts)
    shortened = [prompts[0][-TOKENS_IN // 2 :], *prompts[1:]]
    checks = {
        "float gives the ten results of `generate`": exact(prompts) == wanted,
        "padding in a batch changes nothing": exact(shortened)[:1] == exact(shortened[:1]),
    }
    start = engines.model.config.decoder_start_token_id

    def scores(model: Seq2Seq) -> np.ndarray:
        pairs = zip(prompts, wanted, strict=True)
        return np.array([Seq2SeqDecoding(model, prompt, start).token_scores(ten) for prompt, ten in pairs])

    precise = scores(in_float)
    for precision in ["half"] if engines.device == "cuda" else MOST_ERROR:
        error = np.abs(scores(engines.graphs(precision)) - precise).mean()
        checks[f"{precision} moves a log-probability by {error:.4f}"] = error < MOST_ERROR[precision]
    for claim, holds in checks.items():
        print(f"{'ok' if holds else 'FAILED'}: {claim}")
    return all(checks.values())


def at_hand(peers: Mapping[str, Callable[[], Engine]], batch: Prompts) -> dict[str, Engine]:
    """Each peer wants its own version of CUDA, so some may not start."""
    started = {}
    for name, start in peers.items():
        try:
            engine = start()
            engine(batch)
        except (ImportError, RuntimeError, ValueError) as error:
            print(f"skipped: {name}: {error}")
        else:
            started[name] = engine
    return started


def race(racers: Mapping[str, Engine], batches: list[Prompts], clock: Callable[[], float]) -> None:
    """The engines take turns, so that other load hits them alike. The first is the yardstick."""
    times: dict[str, list[float]] = {name: [] for name in racers}
    results: dict[str, Results] = {name: [] for name in racers}
    for batch in batches:
        for name, engine in racers.items():
            time.sleep(PAUSE)
            start = clock()
            results[name] += engine(batch)
            times[name].append(clock() - start)
    wanted, own = results["testhint float"], next(iter(times.values()))
    print("| Engine | Seconds a batch | Times testhint's (range) | Among float's ten |\n|---|---|---|---|")
    for name, seconds in times.items():
        ratios = [theirs / ours for theirs, ours in zip(seconds, own, strict=True)]
        print(
            f"| {name} | {statistics.median(seconds):.3f} "
            f"| {statistics.median(ratios):.2f} ({min(ratios):.1f} to {max(ratios):.1f}) "
            f"| {shared(results[name], wanted):.0%} |"
        )


def measure(engines: Engines, rounds: int, wants_checks: bool) -> bool:
    is_on_gpu = engines.device == "cuda"
    size, precision, theirs = (GPU_BATCH, "half", "float16") if is_on_gpu else (1, "int8", "int8")
    print(f"\n{engines.name} on {engines.device}: batches of {size}, threads: {engines.threads}, {machine()}")
    in_float = engines.graphs("float")
    holds = not wants_checks or check(engines, in_float)
    prompts, exact = (
        long_prompts(engines.name, engines.tokenizer, TOKENS_IN, rounds * size),
        engines.testhint(in_float),
    )
    batches = [prompts[at : at + size] for at in range(0, len(prompts), size)]
    peers = {f"CTranslate2 {theirs}": lambda: engines.ctranslate2(theirs), "optimum float": engines.optimum}
    if is_on_gpu:
        peers["transformers float"] = engines.transformers
    own = {f"testhint {precision}": engines.testhint(engines.graphs(precision)), "testhint float": exact}
    for engine in own.values():
        engine(batches[0])
    # On one core, processor time is the same measure with less noise.
    clock = time.perf_counter if is_on_gpu or engines.threads > 1 else time.process_time
    race(own | at_hand(peers, batches[0]), batches, clock)
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models",
        nargs="*",
        default=MODELS,
        metavar="MODEL",
        help=f"hub names, folders, {BUNDLED} or {RANDOM_BASE}",
    )
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--threads", type=int, default=1, help="for every engine")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--no-checks", action="store_true", help="only time")
    options = parser.parse_args()
    try:
        Runtime(options.device).uses_cuda(SUGGEST_MODEL)
    except Problem as problem:
        parser.error(str(problem))
    print(
        *sorted(f"{each.name} {each.version}" for each in distributions() if each.name in PACKAGES), sep=", "
    )
    results = []
    for name in options.models:
        with TemporaryDirectory() as folder:
            engines = Engines(name, Path(folder), options.device, options.threads)
            results.append(measure(engines, options.rounds, not options.no_checks))
    return 0 if all(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
