"""Runs scenarios, and reads what each did."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from testhint.index.members import Members
from testhint.judge.judge import Judge
from testhint.judge.running.needs import denied_need
from testhint.judge.trials import MethodVariant, Observation, Outcome
from testhint.suggest.draft import Draft
from testhint.suggest.layout import declarations
from testhint.suggest.scenarios.homes import PROBE_NAME, Home
from testhint.suggest.scenarios.readings import SAME_OBJECT, Part, Reading
from testhint.suggest.scenarios.scenario import Scenario

_MEANT = re.compile(
    r"\bthrow (?!new)|\b(?:require|check|validate|ensure|verify|notNull|notEmpty|isTrue|orElseThrow)\w*\("
)
_MEANT_NULL = re.compile(r"[nN]o[nt]Null\(")
_LOOKUP = "try {{ testhint.Probe.explore({}); }} catch (Throwable $) {{ testhint.Probe.see(new Object()); }}"
_NO_ANSWER = "java.lang.Object"
_OF_THE_JVM = re.compile(r"java\.lang\.(?!Assertion)\w+Error")
_UNLINKED = re.compile(
    r"(?:NoSuchMethod|NoSuchField|NoClassDefFound|AbstractMethod|IncompatibleClassChange)Error"
)
_NO_VERDICT = ("timeout", "exit", "crash", "java.lang.OutOfMemoryError")


class Lab:
    def __init__(self, members: Members, judge: Judge) -> None:
        self.members = members
        self.judge = judge

    def read(
        self,
        scenarios: Sequence[Scenario],
        main: Mapping[str, str] = {},
        *,
        cover: Sequence[str] = (),
        perturbed: bool = False,
    ) -> list[Reading]:
        """`main` is main files that take the place of the tree's."""
        groups = defaultdict[object, list[Scenario]](list)
        for scenario in scenarios:
            groups[scenario.home, scenario.extends].append(scenario)
        readings: dict[Scenario, Reading] = {}
        for group in groups.values():
            # Drafts with the same imports share a compile.
            drafts = list(map(_probing, group))
            imports = tuple(
                sorted(
                    {name for each in drafts for name in (*each.imports, *imports_of(group[0].home, each))}
                )
            )
            outcomes = self.run(
                group[0],
                [replace(each, imports=imports) for each in drafts],
                main,
                cover=cover,
                perturbed=perturbed,
            )
            readings |= {each: _reading(each, outcome) for each, outcome in zip(group, outcomes, strict=True)}
        return [readings[each] for each in scenarios]

    def run(
        self,
        like: Scenario,
        drafts: Sequence[Draft],
        main: Mapping[str, str] = {},
        *,
        cover: Sequence[str] = (),
        perturbed: bool = False,
    ) -> list[Outcome]:
        """Each draft stands where the scenario's test would."""
        home, old = like.home, like.extends
        return self.judge.run_variants(
            home.test_id(old.name if old else PROBE_NAME),
            old.node.byte_range if old else (home.place, home.place),
            [MethodVariant(each.declaration, declarations(each.imports)) for each in drafts],
            sources={**main, **({home.source.path: home.source.text} if home.is_new else {})},
            perturbed=perturbed,
            cover=cover,
        )

    def is_meant(self, reading: Reading) -> bool:
        """Whether main code threw on purpose. An accident is nothing to pin."""
        thrown = re.split(r"[.$]", reading.exception)[-1]
        for class_name, line in (
            reading.failure.frames[:1] if reading.failure and not _OF_THE_JVM.match(reading.exception) else ()
        ):
            declared = self.members.classes.find(class_name.partition("$")[0])
            if (
                declared
                and declared.is_main
                and not (reading.failure and denied_need(reading.failure.message))
            ):
                text = self._line(declared.path, line)
                return f"new {thrown}(" in text or bool(
                    (_MEANT_NULL if thrown == "NullPointerException" else _MEANT).search(text)
                )
        return False

    def _line(self, path: str | None, line: int) -> str:
        return "".join(self.members.classes.index.readable_source(path or "").lines[line - 1 : line])


def imports_of(home: Home, draft: Draft) -> tuple[str, ...]:
    return tuple(sorted(set(home.imports_for(draft.before))))


def _probing(scenario: Scenario) -> Draft:
    act = f"testhint.Probe.explore({scenario.act});" if scenario.result else f"{scenario.act};"
    watching = "".join(f"testhint.Probe.explore({name});" for name in scenario.watched)
    asking = "".join(_LOOKUP.format(name + call) for name, call in _lookups(scenario))
    return scenario.set_up.extended(f"testhint.Probe.see(0);{act}{watching}{asking}")


def _lookups(scenario: Scenario) -> list[Part]:
    return [
        Part(name, call) if name else Part(call, "")
        for name, call in scenario.lookups
        if name in ("", *scenario.watched)
    ]


def _reading(scenario: Scenario, outcome: Outcome) -> Reading:
    result = next(iter(outcome.results), None)
    if outcome.status == "does-not-compile" or (
        result and result.failure and _UNLINKED.search(result.failure.exception)
    ):
        return Reading("does-not-compile")
    if (
        not result
        or outcome.status not in ("passes", "fails")
        or (result.failure and result.failure.exception in _NO_VERDICT)
    ):
        return Reading("unknown")
    roots = [Part(name, "") for name in [""] * bool(scenario.result) + scenario.watched] + _lookups(scenario)
    seen = outcome.observations[1:]
    if result.failure or len(seen) != len(roots):
        is_in_act = len(outcome.observations) == 1 and scenario.act and result.failure
        return Reading("threw" if is_in_act else "broke", {}, result.failure, result.coverage)
    values = {
        Part(root.root, root.path + path): each
        for root, whole in zip(roots, seen, strict=True)
        for path, each in (("", whole), *whole.parts)
        if whole.type_name != _NO_ANSWER
    }
    # An object that the test holds is best told by its name.
    held = {
        each.identity: root.root
        for root, each in zip(roots, seen, strict=True)
        if root.root in scenario.watched and not root.path
    }
    for part, each in values.items():
        if (
            each.identity in held
            and part != (held[each.identity], "")
            and not each.literal
            and each.elements is None
        ):
            values[part] = Observation(SAME_OBJECT, held[each.identity])
    return Reading("returned", values, None, result.coverage)
