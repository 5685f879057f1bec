"""What each passing check is worth: whether it holds elsewhere, and which planted faults it catches."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from testhint.flags.fixes import Fix
from testhint.suggest.candidates import Candidate
from testhint.suggest.confirmation import Bench, Step
from testhint.suggest.draft import Draft
from testhint.suggest.faults import faults_in
from testhint.suggest.under_test import name_fit
from testhint.suggest.worth import only_asks_for_null

_USUAL_FAULTS = 6
_MOST_FAULTS = 16
_USUAL_SHARE = 0.1
_MOST_SHARE = 0.4
"""Of the time that is left."""


class Proven(NamedTuple):
    step: Step
    caught: tuple[Fix, ...] = ()


def prove(bench: Bench, draft: Draft, actions: Sequence[Step], checks: Sequence[Step]) -> list[Proven]:
    """The best first. `draft` is the test as its author left it."""
    if not checks or checks[0].evidence != "passes":
        return [Proven(each) for each in checks]
    # A value must hold in another time zone and locale, and must not be the work of a bug.
    for sources in bench.mended or [{}]:
        outcomes = bench.run([each.draft for each in checks], sources, perturbed=True)
        checks = [each for each, outcome in zip(checks, outcomes, strict=True) if outcome.status == "passes"]
    proven = [Proven(each) for each in checks]
    budget, at_start = bench.budget, bench.budget.remaining
    for tried, fault in enumerate(_faults(draft, actions, checks)[:_MOST_FAULTS]):
        # Slow tests must leave time for the last run, or nothing could be shown.
        spent = (at_start - budget.remaining) / max(at_start, 1)
        has_enough = tried >= _USUAL_FAULTS or budget.is_short or spent > _USUAL_SHARE
        if spent > _MOST_SHARE or (has_enough and any(each.caught for each in proven)):
            break
        sources = {fault.path: fault.applied_to(draft.members.classes.index.source(fault.path))}
        before, *after = bench.run([draft, *(each.step.draft for each in proven)], sources)
        if before.status == "passes":
            proven = [
                Proven(each.step, (*each.caught, fault)) if outcome.status == "fails" else each
                for each, outcome in zip(proven, after, strict=True)
            ]
    return sorted(proven, key=partial(_worth, draft), reverse=True)


def _faults(draft: Draft, actions: Sequence[Step], checks: Sequence[Step]) -> list[Fix]:
    """In what the test is about. Any check would catch a fault in the getter that it calls itself."""
    called = [callee for step in reversed(actions) for callee in step.candidate.vetting.callees]
    called += [
        callee for calls in reversed(draft.calls) for callee in reversed(calls) if callee.owner.is_main
    ]
    added = [callee for step in checks for callee in step.candidate.vetting.callees]
    named = [callee for callee in (*called, *added) if name_fit(draft, callee) >= 0.9]
    return faults_in(draft.members, [*named, *(called or added)]) if checks else []


def promise_of(draft: Draft, check: Candidate) -> float:
    """Before any fault is planted."""
    fit = 1.0 if draft.unused.isdisjoint(check.statement) else 4
    # A class's own description changes with everything, so it catches much and means little.
    is_brittle = any(each.owner.is_main and each.symbol.name == "toString" for each in check.vetting.callees)
    return check.skeleton_chance * (fit if "string" in draft.name_words or not is_brittle else fit / 10)


def _worth(draft: Draft, proven: Proven) -> tuple[bool, float]:
    step, caught = proven
    return not only_asks_for_null(step.statement), promise_of(draft, step.candidate) * (0.1 + len(caught))
