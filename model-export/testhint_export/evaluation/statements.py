"""Next statements, scored as TeCo scores them."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from testhint.budget import Budget
from testhint.index.routines import Tokens
from testhint.judge.judge import Judge
from testhint.progress import silent
from testhint.project import Project
from testhint.runtime.guests import guest_folder
from testhint.suggest.candidates import Pool
from testhint.suggest.confirmation import Bench
from testhint.suggest.guest import Guest
from testhint.suggest.next_statement import best_steps
from testhint.suggest.proposer import SOURCES, Proposer
from testhint.suggest.rendering import render
from testhint.suggest.shelves import Sight
from testhint_export.evaluation.common import NO_LIMIT, open_each, percent, print_table, tests_under
from testhint_export.evaluation.metrics import compare
from testhint_export.gaps import Case, passes_teco_filters, sample_cases

Scores = dict[str, float]


def evaluate_statements(options: Namespace) -> None:
    rows = defaultdict[str, list[tuple[Case, Scores]]](list)
    by_project = []
    for title, project, prefix in open_each(options.projects):
        cases = sample_cases(
            list(filter(passes_teco_filters, tests_under(project, prefix))), options.count, options.seed
        )
        own = defaultdict[str, list[float]](list)
        with (
            project.new_judge({case.test.source.path for case in cases})
            if options.build
            else nullcontext() as judge
        ):
            proposers = _proposers(project, options)
            for case in cases:
                for name, scores in _scores(case, proposers, judge):
                    rows[name].append((case, scores))
                    own[name].append(scores["Exact match"])
        by_project.append(
            {"Exact match in": title, "Statements": len(cases)}
            | {name: percent(each) for name, each in own.items()}
        )
    print_table([_row(name, [scores for _, scores in each]) for name, each in rows.items()])
    print("First assertions:")
    print_table(
        [
            _row(name, [scores for case, scores in each if _is_first_assertion(case)])
            for name, each in rows.items()
        ]
    )
    print_table(by_project)


def _proposers(project: Project, options: Namespace) -> dict[str, tuple[Proposer, Sight]]:
    members, runtime = project.members, project.runtime
    whole = Proposer(members, runtime)
    proposers: dict[str, tuple[Proposer, Sight]] = {"testhint": (whole, "earlier")}
    if options.hide:
        proposers["other tests hidden"] = whole, "none"
    if options.ablate:
        proposers |= {
            f"without {source}": (Proposer(members, runtime, without=[source]), "earlier")
            for source in SOURCES
        }
    for name in options.model:
        guest = Guest(members, runtime, guest_folder(name, silent, may_export=True))
        with_guest = Proposer(members, runtime, guest=guest)
        proposers[f"with {name}"] = with_guest, "earlier"
        if options.hide:
            proposers[f"with {name}, other tests hidden"] = with_guest, "none"
    return proposers


def _scores(
    case: Case, proposers: dict[str, tuple[Proposer, Sight]], judge: Judge | None
) -> Iterator[tuple[str, Scores]]:
    wanted, bench = render(case.rest[0]), Bench(judge, Budget(NO_LIMIT), case.test) if judge else None
    # As in TeCo, compiling and running are scored where the author's own statement runs.
    runs = bool(bench and bench.run([case.draft.extended(wanted)])[0].status == "passes")
    for name, (proposer, sight) in proposers.items():
        pool = proposer.open_pool(case.draft, sight)
        ranked = proposer.propose(pool)
        if name == "testhint":
            yield "plain copying", compare(wanted, _copied(pool))
        unchecked = best_steps(pool, ranked, None, 10)
        yield f"{name}, no build", compare(wanted, [step.code for step in unchecked])
        if bench and not name.startswith("without"):
            steps = best_steps(pool, ranked, bench, 10) if runs else unchecked
            evidence = steps[0].evidence if steps else None
            checked = (
                {"Compiles": float(evidence is not None), "Runs": float(evidence == "passes")} if runs else {}
            )
            yield name, compare(wanted, [step.code for step in steps]) | checked


def _copied(pool: Pool) -> list[str]:
    return list(dict.fromkeys(render(hit.statement) for hit in pool.hits))


def _is_first_assertion(case: Case) -> bool:
    def asserts(statement: Tokens) -> bool:
        return statement[0] == "Assert" or statement[0].startswith(("assert", "fail"))

    return asserts(case.rest[0]) and not any(map(asserts, case.draft.routine.statements))


def _row(name: str, scores: Sequence[Scores]) -> dict[str, object]:
    measures = dict.fromkeys(measure for each in scores for measure in each)
    row = {"": name, "Statements": len(scores)} | {
        key: percent(each[key] for each in scores if key in each) for key in measures
    }
    return row | ({"Runnable": sum("Runs" in each for each in scores)} if "Runs" in measures else {})
