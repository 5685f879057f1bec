"""Adds statements to an unfinished test until it checks something."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from testhint.flags.fixes import Fix
from testhint.index.source import Source
from testhint.judge.trials import Trial
from testhint.suggest.candidates import Candidate, Pool
from testhint.suggest.checks import reads_as_check
from testhint.suggest.confirmation import Bench, Step, first_step, one_per_skeleton
from testhint.suggest.draft import Draft
from testhint.suggest.layout import with_imports
from testhint.suggest.proof import Proven, promise_of, prove
from testhint.suggest.proposer import Proposer
from testhint.suggest.rendering import render
from testhint.suggest.strings import asking_for_own_strings
from testhint.suggest.typed import TypedProposer
from testhint.suggest.unfinished import Unfinished
from testhint.suggest.worth import (
    expects_wrong_kind,
    is_new_action,
    is_worthwhile_check,
    only_asks_for_null,
    stays_on_subject,
    uncalled_target,
)

_MOST_ACTIONS = 4
_MOST_CHECKS = 3
_MOST_CHECKS_IN_ALL = 6
_CANDIDATES_AT_ONCE = 10
_ROUNDS = 3
_MOST_FAVOURITES = 4
_NEAR = 0.1
"""A check that is less promising than this share of the best is unlikely to win by its faults."""
_FINALISTS = 7
_MOST_VARIED = 2
_LIKELY = 0.25
"""A further check that is this likely is added though it catches no further fault."""


@dataclass(frozen=True)
class Completion:
    unfinished: Unfinished
    steps: tuple[Step, ...]
    caught: tuple[Fix, ...] = ()
    """Planted faults that the test misses now, and catches with these steps."""

    @property
    def draft(self) -> Draft:
        return self.steps[-1].draft


def text_with(source: Source, span: tuple[int, int], draft: Draft) -> str:
    replaced = source.text[: span[0]] + draft.declaration + source.text[span[1] :]
    return with_imports(Source(source.path, replaced), draft.imports)


class Completer:
    def __init__(self, proposer: Proposer, unfinished: Unfinished, bench: Bench | None) -> None:
        """With no bench, nothing is run and the likeliest sound statements are taken."""
        self._proposer = proposer
        self._unfinished = unfinished
        self._bench = bench

    def complete(self) -> Completion | None:
        unfinished = self._unfinished
        start, draft = Completion(unfinished, ()), unfinished.draft
        tried: list[tuple[Completion, list[Candidate]]] = []
        while len(start.steps) <= _MOST_ACTIONS:
            pool, ranked = self._proposals(draft)
            if unfinished.wants_one_statement:
                return next(
                    (Completion(unfinished, (step,)) for step in self._working(pool, ranked, 1)), None
                )
            checks = [each for each in ranked if is_worthwhile_check(draft, each)]
            tried.append((start, checks))
            # What was added must be of use, and more than that it is not null.
            for name in draft.unused - unfinished.draft.unused:
                checks = [each for each in checks if name in each.statement]
            if unfinished.has_other_way or start.steps:
                checks = [each for each in checks if not only_asks_for_null(each.statement)]
            actions = [each for each in ranked if is_new_action(draft, each)]
            if (wanted := uncalled_target(draft)) and not (unfinished.focus or unfinished.needs_proof):
                checks = [each for each in checks if wanted in each.statement] or checks * (
                    len(start.steps) > 2
                )
                actions.sort(key=lambda each: -each.chance * (10 if wanted in each.statement else 1))
            if ending := self._best_ending(start, pool, _with_own_keys(draft, checks)):
                return self._strengthened(ending, checks)
            if unfinished.focus or unfinished.needs_proof or not (action := self._working(pool, actions, 1)):
                break
            start, draft = replace(start, steps=(*start.steps, action[0])), action[0].draft
        attempts = () if unfinished.needs_proof else (tried[0], tried[-1])[: len(tried)]
        return next(filter(None, (self._observed(*each) for each in attempts)), None)

    def _proposals(self, draft: Draft) -> tuple[Pool, list[Candidate]]:
        pool, focus = self._proposer.open_pool(draft), self._unfinished.focus
        if focus:
            of = draft.type_of(render(focus))
            pool.add_built(TypedProposer(draft, pool.style).checks(focus, of, "value", 1))
        ranked = [
            each for each in self._proposer.propose(pool) if " ".join(focus) in " ".join(each.statement)
        ]
        if self._bench:
            return pool, one_per_skeleton(ranked)
        return pool, [
            each for each in ranked if each.vetting.is_sound and not expects_wrong_kind(draft, each.statement)
        ]

    def _working(self, pool: Pool, candidates: Sequence[Candidate], count: int) -> list[Step]:
        if not self._bench:
            return [first_step(pool, each) for each in candidates[:count]]
        found: dict[str, Step] = {}
        for start in range(0, min(len(candidates), _ROUNDS * _CANDIDATES_AT_ONCE), _CANDIDATES_AT_ONCE):
            for step in self._bench.confirm(pool, candidates[start : start + _CANDIDATES_AT_ONCE]):
                if step.evidence in ("passes", "compiles"):
                    found.setdefault(step.code, step)
            if any(not only_asks_for_null(step.statement) for step in found.values()):
                break
        best = sorted(found.values(), key=lambda step: only_asks_for_null(step.statement))[:count]
        return self._bench.with_contents(pool, best)

    def _best_ending(self, start: Completion, pool: Pool, checks: Sequence[Candidate]) -> Completion | None:
        """Where someone waits, one of the few likeliest checks will do if it catches a fault."""
        quick = None
        if self._bench and self._bench.budget.is_short:
            quick = self._ending(start, self._working(pool, _favourites(pool.draft, checks), _FINALISTS))
            if quick and quick.caught and not only_asks_for_null(quick.steps[-1].statement):
                return quick
        return self._ending(start, self._working(pool, checks, _FINALISTS)) or quick

    def _ending(self, start: Completion, checks: list[Step]) -> Completion | None:
        unfinished = self._unfinished
        proven = (
            prove(self._bench, unfinished.draft, start.steps, checks)
            if self._bench
            else [Proven(each) for each in checks]
        )
        for at, first in enumerate(proven):
            alone = Completion(unfinished, (*start.steps, first.step), first.caught)
            if first.caught or not unfinished.needs_proof:
                fuller = (
                    _with_further_checks(alone, proven[at + 1 :])
                    if first.step.evidence == "passes"
                    else alone
                )
                for ending in [fuller, alone] if fuller is not alone else [alone]:
                    if self._holds_as_shown(ending):
                        return ending
        return None

    def _strengthened(self, ending: Completion, candidates: Sequence[Candidate]) -> Completion:
        """A value that a run shows takes the place of a not-null check."""
        last = ending.steps[-1]
        if only_asks_for_null(last.statement) and last.evidence == "passes":
            return (
                self._observed(
                    replace(ending, steps=ending.steps[:-1], caught=()), [last.candidate, *candidates]
                )
                or ending
            )
        is_open = self._bench and not self._bench.budget.is_short and last.evidence == "passes"
        return (self._observed(ending, candidates) if is_open else None) or ending

    def _observed(self, start: Completion, candidates: Sequence[Candidate]) -> Completion | None:
        """With checks from a run of the test as far as it goes."""
        unfinished = self._unfinished
        if not self._bench or self._bench.mended or unfinished.focus:
            return None
        from testhint.suggest.further import FurtherChecks

        further = FurtherChecks(
            self._bench, unfinished.test, start.draft if start.steps else unfinished.draft
        )
        room = _MOST_CHECKS_IN_ALL - sum(reads_as_check(each.statement) for each in start.steps)
        steps = further.steps([each.statement for each in candidates if each.vetting.is_sound], room)
        ending = replace(start, steps=(*start.steps, *steps))
        return ending if steps and self._holds_as_shown(ending) else None

    def _holds_as_shown(self, ending: Completion) -> bool:
        """The last run is of the whole file, exactly as the edit leaves it."""
        if not self._bench:
            return True
        test = self._unfinished.test
        sources = {test.source.path: text_with(test.source, test.node.byte_range, ending.draft)}
        outcome = self._bench.judge.run(Trial(sources, (self._bench.test_id,)))
        self._bench.trouble = outcome.reason or self._bench.trouble
        return outcome.status == ending.steps[-1].evidence


def _favourites(draft: Draft, checks: Sequence[Candidate]) -> list[Candidate]:
    promises = {each: promise_of(draft, each) for each in checks[:_CANDIDATES_AT_ONCE]}
    best = sorted(promises, key=promises.__getitem__, reverse=True)[:_MOST_FAVOURITES]
    return [each for each in promises if each in best and promises[each] >= _NEAR * promises[best[0]]]


def _with_own_keys(draft: Draft, checks: Sequence[Candidate]) -> list[Candidate]:
    varied = [
        replace(each, statement=statement, chance=0, skeleton_chance=each.skeleton_chance * 0.9)
        for each in checks[:_MOST_VARIED]
        for statement in asking_for_own_strings(each.statement, draft.routine.statements)
    ]
    return [*checks[:_MOST_VARIED], *varied, *checks[_MOST_VARIED:]]


def _with_further_checks(ending: Completion, others: Sequence[Proven]) -> Completion:
    first = len(ending.steps) - 1
    # The focus would be computed once more by each.
    for other in () if ending.unfinished.focus else others:
        step, new = other.step, tuple(fault for fault in other.caught if fault not in ending.caught)
        is_wanted = (new or step.candidate.skeleton_chance >= _LIKELY) and stays_on_subject(
            ending.draft, step.statement
        )
        if (
            is_wanted
            and len(ending.steps) - first < _MOST_CHECKS
            and not any(step.overlaps(each) for each in ending.steps[first:])
        ):
            draft = ending.draft.extended(step.code, step.draft.imports)
            ending = replace(
                ending, steps=(*ending.steps, replace(step, draft=draft)), caught=ending.caught + new
            )
    return ending
