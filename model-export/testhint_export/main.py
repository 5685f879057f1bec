"""The `testhint-export` command."""

import argparse
import sys
from pathlib import Path

from testhint.cache import cache_folder
from testhint.index.jdk import TABLE
from testhint.problem import Problem
from testhint.runtime.folders import FLAGS_MODEL, SUGGEST_MODEL
from testhint_export.corpus import MANIFEST
from testhint_export.evaluation.arguments import add_evaluations
from testhint_export.workshop import BASELINES, Workshop

_EXTRAS = dict.fromkeys(("javalang", "nltk", "onnx", "optimum", "torch", "transformers"), "export")
_EXTRAS["matplotlib"] = "dev"


def main() -> int:
    options = parser().parse_args()
    try:
        options.run(options)
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        remedy = f"Install testhint with its `{_EXTRAS[error.name]}` extra."
        print(
            f"testhint-export: {error.name} is missing. {remedy}",
            file=sys.stderr,
        )
        return 2
    except Problem as problem:
        print(f"testhint-export: {problem}", file=sys.stderr)
        return 2
    return 0


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "testhint-export", description="Trains, exports and evaluates testhint's models."
    )
    commands = parser.add_subparsers(required=True)
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--work", type=Path, metavar="FOLDER", help="for jars, examples and checkpoints")
    shared.add_argument(
        "--manifest", type=Path, default=MANIFEST, metavar="FILE", help="the corpus's artifacts"
    )
    shared.add_argument(
        "--share", type=float, default=1.0, help="of the usual amount of data, for a quick try"
    )

    corpus = commands.add_parser(
        "corpus", parents=[shared], help="fetch the jars and prepare both models' examples"
    )
    corpus.set_defaults(run=_corpus)

    train = commands.add_parser("train", parents=[shared], help="train a model, or go on from its checkpoint")
    train.add_argument("model", choices=("flags", "t5", *BASELINES))
    train.add_argument("--minutes", type=float, required=True, help="in all, earlier runs included")
    train.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    train.set_defaults(run=_train)

    export = commands.add_parser("export", parents=[shared], help="write a model folder")
    which = export.add_mutually_exclusive_group(required=True)
    which.add_argument("trained", nargs="?", choices=("flags", "second-stage", "t5", "composer", "ranker"))
    which.add_argument(
        "--model", metavar="NAME_OR_FOLDER", help="a published T5-family or decoder-only checkpoint"
    )
    export.add_argument("--output", type=Path, metavar="FOLDER", help="default: the bundled model's folder")
    export.add_argument("--float", action="store_true", help="keep a T5 named by --model in full precision")
    export.set_defaults(run=_export)

    jdk = commands.add_parser("jdk", help="write the index's table of JDK signatures")
    jdk.add_argument("sources", type=Path, metavar="SRC_ZIP")
    jdk.set_defaults(run=_jdk)

    add_evaluations(commands.add_parser("evaluate", help="measure testhint on project folders"))
    return parser


def _workshop(options: argparse.Namespace) -> Workshop:
    return Workshop(options.work or cache_folder("training"), options.manifest)


def _corpus(options: argparse.Namespace) -> None:
    from testhint_export.steps import prepare

    prepare(_workshop(options), options.share)


def _train(options: argparse.Namespace) -> None:
    from testhint_export.steps import train_model

    train_model(_workshop(options), options.model, options.minutes, options.device)


def _export(options: argparse.Namespace) -> None:
    from testhint_export import steps

    trained = {
        "flags": (steps.export_flags_model, FLAGS_MODEL),
        "second-stage": (steps.refit_second_stage, FLAGS_MODEL),
        "t5": (steps.export_t5_model, SUGGEST_MODEL),
        "composer": (steps.export_composer, SUGGEST_MODEL),
        "ranker": (steps.export_ranking, SUGGEST_MODEL),
    }
    if options.trained:
        export, bundled = trained[options.trained]
        export(_workshop(options), options.output or bundled, options.share)
    elif options.output:
        from testhint_export.guest_export import export_guest

        export_guest(options.model, options.output, in_float=options.float)
    else:
        raise Problem("--model needs a place to go", "Add --output FOLDER")


def _jdk(options: argparse.Namespace) -> None:
    from testhint_export.jdk_table import write_jdk_table

    write_jdk_table(options.sources, TABLE)
