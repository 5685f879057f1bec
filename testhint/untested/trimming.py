"""Takes out of a planned test whatever it can do without."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from testhint.index.scope import CALLS
from testhint.index.source import walk
from testhint.index.tokens import count_variable, lex
from testhint.suggest.adaptation import declared_name
from testhint.untested.lab import Lab, Reading, content
from testhint.untested.plans import Plan
from testhint.untested.scenario import Scenario
from testhint.untested.subjects import Subject

_ROUNDS = 5
_MOST_FAULTS_KEPT_IN_VIEW = 3


def trimmed(plan: Plan, subject: Subject, lab: Lab, old: Mapping[str, str] | None) -> Plan:
    """It still takes the same way, sees the same values, and fails where it did."""
    scenario = plan.witness.scenario
    versions = [
        subject.with_fault(each)
        for each in plan.caught[:: max(1, len(plan.caught) // 2)][:_MOST_FAULTS_KEPT_IN_VIEW]
    ]
    for _ in range(0 if scenario.extends else _ROUNDS):
        options = [each for each in dict.fromkeys(_smaller(scenario)) if each.is_sound]
        options = [
            each
            for each, now in zip(options, lab.read(options, cover=[subject.source.path]), strict=True)
            if _is_alike(plan, subject, now)
        ]
        for main in versions:
            options = [
                each
                for each, other in zip(options, lab.read(options, main), strict=True)
                if plan.fails_in(other)
            ]
        if old is not None:
            others = zip(options, lab.read(options, old), strict=True)
            options = [
                each for each, other in others if plan.fails_in(other) or other.status == "does-not-compile"
            ]
        if not options:
            break
        scenario = min(options, key=lambda each: each.cost)
        if len(options) == 1 and len(scenario.steps) < 2:
            break
    return replace(plan, witness=replace(plan.witness, scenario=scenario))


def _is_alike(plan: Plan, subject: Subject, now: Reading) -> bool:
    was = plan.witness.now
    if (now.status, now.exception, now.line_of_throw(subject)) != (
        was.status,
        was.exception,
        was.line_of_throw(subject),
    ):
        return False
    is_same_way = subject.changed & was.lines_of(subject) <= now.lines_of(subject)
    return is_same_way and all(
        each.part in now.values
        and (each.holds(now.values[each.part]) or content(each.seen) == content(now.values[each.part]))
        for each in plan.checks
    )


def _smaller(scenario: Scenario) -> Iterator[Scenario]:
    """Also with several steps gone at once, which saves rounds."""
    count = len(scenario.steps)
    yield from filter(None, map(scenario.without, range(count)))
    calls = [at for at, step in enumerate(scenario.steps) if not declared_name(lex(step))]
    for kept in ((), *((each,) for each in calls), calls[len(calls) // 2 :], calls[: len(calls) // 2]):
        yield _without_unused(
            [step for at, step in enumerate(scenario.steps) if at not in calls or at in kept], scenario
        )
    scope = scenario.draft.scope
    for node in (node for step in scenario.nodes for node in walk(step) if node != scenario.call):
        inner = node.child_by_field_name("object") if node.type == "method_invocation" else None
        if inner and inner.type in CALLS and scope.type_of(inner) == scope.type_of(node):
            yield scenario.with_text(node.byte_range, scope.source.of(inner))
        elif (
            node.parent and node.parent.type == "array_initializer" and (following := node.next_named_sibling)
        ):
            yield scenario.with_text((node.start_byte, following.start_byte), "")
            yield scenario.with_text((node.end_byte, following.end_byte), "")


def _without_unused(steps: Sequence[str], scenario: Scenario) -> Scenario:
    kept, later = list[str](), lex(scenario.act)
    for step in reversed(steps):
        if not (name := declared_name(lex(step))) or count_variable(later, name):
            kept.insert(0, step)
            later += lex(step)
    return replace(scenario, steps=tuple(kept))
