"""Has the build try candidates for one test's gap, and corrects the values that they expect."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from testhint.budget import Budget
from testhint.findings import Evidence
from testhint.index.routines import Tokens
from testhint.index.scope import Scope
from testhint.index.testcases import id_of
from testhint.index.tokens import lex
from testhint.judge.judge import Judge
from testhint.judge.trials import MethodVariant, Outcome
from testhint.suggest.assertions import ValueCheck, read_value_check
from testhint.suggest.candidates import Candidate, Pool
from testhint.suggest.draft import Draft
from testhint.suggest.layout import declarations
from testhint.suggest.rendering import render
from testhint.suggest.stability import Origin
from testhint.suggest.values import pinned
from testhint.suggest.vetting import vet
from testhint.suggest.worth import only_asks_for_null

_EXPECTS_EXCEPTION = frozenset(
    ("throw", "throws", "exception", "fail", "fails", "reject", "rejects", "refuses", "invalid", "illegal")
)
_ASSERTION_FAILURE = re.compile(r"Assertion\w*Error|ComparisonFailure|\.mockito\.|^(?:timeout|exit|crash)$")
_EVIDENCE: dict[str, Evidence] = {"passes": "passes", "fails": "fails", "compiles": "compiles"}


@dataclass(frozen=True)
class Step:
    """A statement, and the test with it added."""

    candidate: Candidate
    statement: Tokens
    draft: Draft
    evidence: Evidence = "unchecked"

    @property
    def code(self) -> str:
        return render(self.statement)

    @property
    def is_observed(self) -> bool:
        """Whether a run corrected it."""
        return self.statement != self.candidate.statement

    def overlaps(self, other: "Step") -> bool:
        """Whether one of two checks says little beside the other."""
        ours, theirs = (read_value_check(each.statement) for each in (self, other))
        texts = [" ".join((check.whole or check.actual) if check else ()) for check in (ours, theirs)]
        is_about_same = all(texts) and (texts[0] in texts[1] or texts[1] in texts[0])
        return is_about_same or only_asks_for_null(self.statement)


def first_step(pool: Pool, candidate: Candidate) -> Step:
    return Step(
        candidate,
        candidate.statement,
        pool.draft.extended(render(candidate.statement), candidate.vetting.imports),
    )


def probe(check: ValueCheck) -> str:
    """A statement that shows the value which the check is about."""
    return f"testhint.Probe.see({render(check.actual)});"


def one_per_skeleton(ranked: Sequence[Candidate]) -> list[Candidate]:
    """Candidates that differ only in what they expect end up the same, so they pool their chances."""
    groups: dict[Tokens, list[Candidate]] = {}
    for candidate in ranked:
        groups.setdefault(candidate.skeleton, []).append(candidate)
    pooled = [
        replace(group[0], skeleton_chance=sum(each.skeleton_chance for each in group))
        for group in groups.values()
    ]
    return sorted(pooled, key=lambda each: -each.skeleton_chance)


class Bench:
    """Runs versions of one test."""

    def __init__(
        self, judge: Judge, budget: Budget, test: Scope, mended: Sequence[Mapping[str, str]] = ()
    ) -> None:
        """`mended` is the main code with each bug fixed that this check has found."""
        self.judge = judge
        self.budget = budget
        self.mended = mended
        self.test_id = id_of(test)
        self._span = test.node.byte_range
        self.trouble = ""
        """Why the build last gave no verdict."""

    def run(
        self, drafts: Sequence[Draft], sources: Mapping[str, str] | None = None, *, perturbed: bool = False
    ) -> list[Outcome]:
        if not drafts:
            return []
        variants = [MethodVariant(draft.declaration, declarations(draft.imports)) for draft in drafts]
        outcomes = self.judge.run_variants(
            self.test_id, self._span, variants, sources=sources or {}, perturbed=perturbed
        )
        self.trouble = next((each.reason for each in outcomes if each.status == "skipped"), self.trouble)
        return outcomes

    def confirm(self, pool: Pool, candidates: Sequence[Candidate]) -> list[Step]:
        """In the order given, without those that do not compile."""
        tried = self._try([first_step(pool, each) for each in candidates])
        failed = [(step, outcome) for step, outcome in tried if outcome.status == "fails"]
        probes = [
            (step, check.without_message())
            for step, _ in failed
            if (check := read_value_check(step.statement))
        ]
        probes = [(step, check) for step, check in probes if not _origin(pool, step).may_vary]
        rewrites = self._pin(pool, probes)
        rewrites += [
            (step, statement)
            for step, outcome in failed
            for statement in _expecting_exception(pool, step, outcome)
        ]
        passing = self._passing(pool, rewrites)
        return [passing.get(step.candidate, step) for step, outcome in tried if outcome.status in _EVIDENCE]

    def with_contents(self, pool: Pool, steps: Sequence[Step]) -> list[Step]:
        """Checks of a size become checks of the content, where that is short and in a fixed order."""
        checks = [(step, read_value_check(step.statement)) for step in steps if not step.candidate.hits]
        probes = [
            (step, check._replace(actual=check.whole)) for step, check in checks if check and check.whole
        ]
        passing = self._passing(pool, self._pin(pool, probes))
        return [passing.get(step.candidate, step) for step in steps]

    def _pin(self, pool: Pool, probes: Sequence[tuple[Step, ValueCheck]]) -> list[tuple[Step, Tokens]]:
        drafts = [_with_code(step, probe(check)) for step, check in probes]
        return [
            (step, statement)
            for (step, check), outcome in zip(probes, self.run(drafts), strict=True)
            for seen in outcome.observations[:1]
            if _origin(pool, step).allows(seen)
            for statement in pinned(check, seen, pool.style)
        ]

    def _passing(self, pool: Pool, rewrites: Sequence[tuple[Step, Tokens]]) -> dict[Candidate, Step]:
        """The first rewrite of each candidate that passes."""
        tried = self._try(
            [each for step, statement in rewrites if (each := _rewritten(pool, step, statement))]
        )
        return {step.candidate: step for step, outcome in reversed(tried) if outcome.status == "passes"}

    def _try(self, steps: Sequence[Step]) -> list[tuple[Step, Outcome]]:
        tried = list(zip(steps, self.run([step.draft for step in steps]), strict=True))
        unreported = [at for at, (_, outcome) in enumerate(tried) if outcome.lacks_throws_clause]
        throwing = [replace(steps[at], draft=steps[at].draft.throwing()) for at in unreported]
        for at, step, outcome in zip(
            unreported, throwing, self.run([step.draft for step in throwing]), strict=True
        ):
            tried[at] = step, outcome
        return [
            (replace(step, evidence=_EVIDENCE.get(outcome.status, "unchecked")), outcome)
            for step, outcome in tried
        ]


def _origin(pool: Pool, step: Step) -> Origin:
    return Origin(pool.draft, step.statement, step.candidate.vetting.callees)


def _with_code(step: Step, code: str) -> Draft:
    return replace(step.draft, before=step.draft.before.removesuffix(step.code) + code)


def _rewritten(pool: Pool, step: Step, statement: Tokens) -> Step | None:
    vetting = vet(pool.draft, pool.imports, render(statement))
    if not vetting or statement == step.statement:
        return None
    imports = tuple(sorted({*pool.draft.imports, *vetting.imports}))
    return Step(step.candidate, statement, replace(_with_code(step, render(statement)), imports=imports))


def _expecting_exception(pool: Pool, step: Step, outcome: Outcome) -> Iterator[Tokens]:
    """Only where the test's name asks for one: otherwise an exception means a wrong guess, or a bug."""
    failure = next((result.failure for result in outcome.results if result.failure), None)
    if (
        not failure
        or _ASSERTION_FAILURE.search(failure.exception)
        or _EXPECTS_EXCEPTION.isdisjoint(pool.draft.name_words)
    ):
        return
    check = read_value_check(step.statement)
    call = (
        check.actual
        if check
        else step.statement[step.statement.index("=") + 1 if "=" in step.statement else 0 : -1]
    )
    thrown = failure.exception.rpartition(".")[2].replace("$", ".")
    if call[-1] == ")" and (thrown != "NullPointerException" or "null" in pool.draft.name_words):
        yield pool.style.write("throws", call, lex(thrown))
