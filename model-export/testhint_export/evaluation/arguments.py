"""The grammar of `testhint-export evaluate`."""

import argparse
from importlib import import_module
from pathlib import Path


def add_evaluations(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True)

    def add(name: str, target: str, count: int, summary: str) -> argparse.ArgumentParser:
        module, function = target.split(".")
        kind = kinds.add_parser(name, help=summary)
        kind.add_argument(
            "projects", nargs="+", metavar="PROJECT[=JAVA_HOME]", help="a git checkout, or a folder in one"
        )
        kind.add_argument(
            "--count", type=int, default=count, help=f"cases from each project (default: {count})"
        )
        kind.add_argument("--seed", type=int, default=0)
        kind.add_argument("--show", action="store_true", help="print the cases worth reading")
        kind.set_defaults(
            run=lambda options: getattr(import_module(f"{__package__}.{module}"), function)(options)
        )
        return kind

    statements = add(
        "statements", "statements.evaluate_statements", 100, "next statements, by TeCo's metrics"
    )
    statements.add_argument("--no-build", dest="build", action="store_false")
    statements.add_argument("--hide", action="store_true", help="also hide all other tests, as TeCo does")
    statements.add_argument("--ablate", action="store_true", help="also leave out each source")
    statements.add_argument("--model", action="append", default=[], help="also try this larger model")

    endings = add("endings", "endings.evaluate_endings", 20, "tests with their assertions removed")
    endings.add_argument("--pit", action="store_true", help="count PIT's faults that are still caught")
    released = add("released-tests", "endings.evaluate_released_tests", 200, "how many are called incomplete")
    released.add_argument("--pmd", action="store_true", help="compare with PMD's missing-assertion rule")

    flags = add("flags", "flags.evaluate_flags", 30, "noise on released code, and planted and real bugs")
    flags.add_argument("--lines", type=int, default=30_000, help="of released code, from each project")
    flags.add_argument("--fixes", type=Path, metavar="TSV", help="real one-token fixes")
    flags.add_argument("--baselines", type=Path, metavar="FOLDER", help="the --work of their training")
    flags.add_argument(
        "--plot", type=Path, metavar="SVG", help="draw recall against noise; needs the dev extra"
    )
    flags.add_argument(
        "--clones",
        nargs="*",
        type=Path,
        default=[],
        metavar="FOLDER",
        help="of the repositories that they are in",
    )

    add("tracing", "tracing.evaluate_tracing", 20, "planted bugs that break a test, in the hook's budget")
    history = add(
        "history", "history.evaluate_history", 30, "the last commits, each checked as a pull request"
    )
    history.add_argument("--budget", type=float, default=30, metavar="SECONDS")
    history.add_argument(
        "--all-rules", action="store_true", help="whole commits only, with suggested tests too"
    )
    history.add_argument("--results", type=Path, metavar="FILE", help="what it holds is not run again")

    untested = add("untested", "untested.evaluate_untested", 10, "real commits, with their own tests hidden")
    untested.add_argument("--maven", action="store_true", help="apply the suggested tests, and run Maven")
    untested.add_argument("--pit", action="store_true", help="count PIT's faults that they catch")
    _add_replay_options(untested, "untested", [10, 60])
    refactorings = add(
        "refactorings", "untested.evaluate_refactorings", 10, "commits that change no behaviour"
    )
    _add_replay_options(refactorings, "refactorings", [60])


def _add_replay_options(kind: argparse.ArgumentParser, name: str, budgets: list[float]) -> None:
    kind.add_argument("--budget", type=float, nargs="+", default=budgets, metavar="SECONDS")
    kind.add_argument(
        "--work",
        type=Path,
        default=Path("replays"),
        metavar="FOLDER",
        help="for clones and the choice of commits",
    )
    kind.add_argument(
        "--results",
        type=Path,
        default=Path(f"{name}.jsonl"),
        metavar="FILE",
        help="what it holds is not run again",
    )
    kind.add_argument("--only", nargs="+", metavar="COMMIT", help="of the chosen commits, check only these")
    kind.add_argument(
        "--choose", action="store_true", help="choose the commits and set them up, but check none"
    )
