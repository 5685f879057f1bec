"""How hard to look, for a budget."""

from typing import NamedTuple

from testhint.budget import Budget


class Effort(NamedTuple):
    faults_tried: int
    """Against the project's tests, over the whole change."""
    survivors: int
    """Of those, how many are enough for one method."""
    seeds: int
    first_rounds: int
    """That each method gets before any gets more."""
    rounds: int
    rounds_on_suspicion: int
    """The most, where every line is run and nothing shows that behaviour has changed."""
    share_for_refactorings: float
    """Of the budget, for all the methods that look refactored and turn out to act as before."""
    patience: int
    """Rounds in which nothing new happens."""
    rounds_to_improve: int
    """The same, once there is something to make a test of."""
    witnesses: int
    trimming_rounds: int
    faults_matched: int
    """That the witnesses are run against."""


def effort_for(budget: Budget) -> Effort:
    if budget.is_short:
        return Effort(
            faults_tried=8,
            survivors=1,
            seeds=6,
            first_rounds=3,
            rounds=9,
            rounds_on_suspicion=2,
            share_for_refactorings=0.1,
            patience=2,
            rounds_to_improve=0,
            witnesses=6,
            trimming_rounds=1,
            faults_matched=4,
        )
    return Effort(
        faults_tried=120,
        survivors=6,
        seeds=14,
        first_rounds=5,
        rounds=30,
        rounds_on_suspicion=15,
        share_for_refactorings=0.5,
        patience=6,
        rounds_to_improve=4,
        witnesses=20,
        trimming_rounds=4,
        faults_matched=16,
    )
