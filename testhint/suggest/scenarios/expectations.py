"""The checks that could end a scenario, from what a run of it showed."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import sqrt

from testhint.index.members import Callee, boxed, is_visible, unboxed
from testhint.index.routines import Tokens
from testhint.index.source import walk
from testhint.index.symbols import UNKNOWN, Type
from testhint.index.tokens import is_string, lex
from testhint.judge.trials import Observation
from testhint.suggest.assertions import read_value_check
from testhint.suggest.scenarios.readings import BLANKS, INTERACTION, SAME_OBJECT, Part, Reading, content
from testhint.suggest.scenarios.scenario import Scenario
from testhint.suggest.stability import Origin
from testhint.suggest.values import pinned

_MOST_PARTS = 25
_LONGEST_FRAGMENT = 70
_UNIT = re.compile(
    r"""[\w-]+=\\"[^"\\]+\\" | \\"\w+\\":\ ?(?:\\"[^"\\]*\\"|[\w.-]+) | \b\w+=[\w.%-]+"""
    r"""| (?<=>)[^<>\\]+(?=<) | (?<![\w\\])\w+(?:\ \w+){1,5}""",
    re.VERBOSE,
)
"""An attribute, a property, a parameter, an element's text, or some words."""
_LINE_BREAK = re.compile(r"(?:\\r)?\\n")


@dataclass(frozen=True, eq=False)
class Check:
    part: Part
    seen: Observation
    holds: Callable[[Observation], bool]
    forms: Callable[[Tokens], Sequence[Tokens]]
    """Ways to write it of an expression, the most natural first. Libraries differ in what they accept."""
    worth: float
    is_of_value: bool = True
    """False if it only asks that there be a value, of which class, or what it lacks."""

    def fails_in(self, other: Reading) -> bool:
        if other.status != "returned":
            return other.status in ("threw", "broke")
        return self.part not in other.values or not self.holds(other.values[self.part])


class Expectations:
    def __init__(self, scenario: Scenario, now: Reading, fit: Callable[[str], float]) -> None:
        """`fit` says how well a getter's name suits the test, from 1 up."""
        self._scenario, self._now, self._fit = scenario, now, fit
        self._home, self._style = scenario.home, scenario.style

    def against(self, others: Sequence[Reading]) -> list[Check]:
        """The most natural checks that tell this run from any of the others, the best first."""
        returned = [each for each in others if each.status == "returned"]
        ranked = sorted(self._now.values, key=self._naturalness, reverse=True)
        telling = [part for part in ranked if any(self._now.disagrees_on(part, each) for each in returned)]
        chosen = dict.fromkeys([*telling[:_MOST_PARTS], *ranked[: _MOST_PARTS // 3]])
        return sorted(
            (check for part in chosen for check in self._checks_of(part, returned)),
            key=lambda each: -each.worth,
        )

    def like(self, check: Check) -> Check | None:
        """Of the same part as a check that was made for a similar scenario."""
        seen = self._now.values.get(check.part)
        if not seen or content(seen) == content(check.seen):
            return check if seen else None
        is_as_telling = seen.literal not in BLANKS or check.seen.literal in BLANKS
        return (
            next(self._checks_of(check.part, []), None)
            if is_as_telling and seen.type_name == check.seen.type_name
            else None
        )

    @cached_property
    def _is_query(self) -> bool:
        """Whether the act is there for its result. A method that returns its receiver is not."""
        call, scope = self._scenario.call, self._scenario.draft.scope
        callee = scope.callee(call) if call else None
        code = self._home.members.code_of(callee.owner, callee.symbol) if callee else ()
        return bool(self._scenario.result) and code[-4:-1] != ("return", "this", ";")

    @property
    def _is_null_on_purpose(self) -> bool:
        """A mock answers null to whatever it was not told, and that is no behaviour of the code."""
        return not {"null", "when"}.isdisjoint(self._scenario.tokens)

    def _naturalness(self, part: Part) -> float:
        names, seen = part.names, self._now.values[part]
        own = part.getters
        fit = sqrt(max((self._fit(each) for each in own), default=6))
        holder = self._now.values.get(Part(part.root, part.path.removesuffix(".toString()")), seen)
        is_brittle = "toString" in names and not holder.type_name.startswith("java.")
        is_blank = seen.literal in BLANKS and bool(own)
        is_meant = bool(part.root) != self._is_query
        is_field = any(f"{each}(" not in part.path and f"{each}#" not in part.path for each in own)
        return (
            fit
            * (1.5 if is_meant else 0.4)
            / (1 + len(own) + len(names) / 3)
            / (1 + 9 * is_brittle + is_blank + is_field)
        )

    def _checks_of(self, part: Part, others: Sequence[Reading]) -> Iterator[Check]:
        seen, worth = self._now.values[part], self._naturalness(part)
        make = partial(Check, part, seen)

        def is_same(other: Observation) -> bool:
            return content(other) == content(seen)

        if part.path.startswith(INTERACTION):
            yield make(is_same, partial(self._verifications, part, seen), worth)
            return
        actual = lex((part.root or self._scenario.act) + part.path)
        if not (typed := self._typed(part.root or self._scenario.act, part.path)):
            return
        of, origin = typed
        if seen.literal == "null" and self._scenario.mocks and not self._is_null_on_purpose:
            return
        if seen.type_name == SAME_OBJECT:
            is_receiver = not part.root and not part.path and not self._is_query
            yield make(
                is_same,
                lambda code: [self._style.write("same", code, lex(seen.literal or ""))],
                worth / (100 if is_receiver else 1),
                is_of_value=not is_receiver,
            )
        elif self._may_pin(origin, seen) and self._equalities(seen, of, actual):
            yield make(is_same, partial(self._equalities, seen, of), worth * (1.6 if seen.elements else 1))
        elif seen.literal and is_string(seen.literal) and not origin.may_vary:
            yield from self._containments(
                part, origin, [each.values[part] for each in others if part in each.values]
            )
        elif (
            not seen.literal
            and seen.type_name != of.name
            and (declared := self._home.members.classes.find(seen.type_name))
            and declared.is_main
            and "private" not in declared.symbol.modifiers
        ):
            name = lex(self._home.name_of(declared.type))
            yield make(
                lambda other: other.type_name == seen.type_name,
                lambda code: [self._style.write("instance", code, name)],
                worth / 3,
                is_of_value=False,
            )
        elif (
            not seen.literal
            and not self._scenario.act.startswith("new ")
            and not (part.root and not part.path)
        ):
            yield make(
                lambda other: other.literal != "null",
                lambda code: [self._style.write("not null", code)],
                worth / 50,
                is_of_value=False,
            )

    def _may_pin(self, origin: Origin, seen: Observation) -> bool:
        literal, known = seen.literal or "null", (*self._scenario.tokens, *self._home.strings)
        is_echo = literal not in (*BLANKS, "true") and literal in known
        return origin.allows(seen) and (is_echo or not origin.may_vary)

    def _typed(self, root: str, path: str) -> tuple[Type, Origin] | None:
        """None where a test could not write it: the run knows classes that the compiler does not."""
        draft, expression = self._scenario.set_up, root + path
        scope = draft.scope_of(f"{expression};")
        calls = {each: scope.callee(each) for each in walk(scope.node) if each.type == "method_invocation"}
        if any(
            not is_visible(callee, self._home.owner)
            if callee
            else call.child_by_field_name("object") and scope.api_for(call).complete
            for call, callee in calls.items()
        ):
            return None
        if self._home.harm.may_come_of_calls(
            callee for call, callee in calls.items() if callee and call.end_byte > len(root)
        ):
            return None
        return draft.type_of(expression), Origin(
            draft, lex(expression), [*filter(None, calls.values()), *self._called]
        )

    @cached_property
    def _called(self) -> list[Callee]:
        return [callee for calls in self._scenario.draft.calls for callee in calls]

    def _equalities(self, seen: Observation, of: Type, actual: Tokens) -> list[Tokens]:
        style, seen = self._style, self._spelled(seen)
        if actual[-4:] == lex(".size()") and seen.literal:
            first = style.write("empty" if seen.literal == "0" else "size", actual[:-4], (seen.literal,))
            return [first, style.write("equals", actual, (seen.literal,))]
        check = read_value_check(style.write("equals", ("actual",), ("0",)))
        assert check
        forms = [
            tuple(each for token in form for each in (actual if token == "actual" else (token,)))
            for form in pinned(check, seen, style)
        ]
        if forms and seen.literal and unboxed(Type(seen.type_name)) != seen.type_name:
            wrapped = style.write(
                "equals", actual, lex(f"{boxed(Type(seen.type_name)).simple_name}.valueOf({seen.literal})")
            )
            forms += (
                [style.write("equals", actual, lex(seen.literal)), wrapped]
                if of == UNKNOWN or "." in of.name
                else []
            )
        return forms

    def _spelled(self, seen: Observation) -> Observation:
        """With enum constants as this file writes them."""
        if seen.literal and seen.literal.startswith(f"{seen.type_name}."):
            return replace(
                seen, literal=f"{self._home.name_of(Type(seen.type_name))}.{seen.literal.rpartition('.')[2]}"
            )
        return replace(seen, elements=tuple(map(self._spelled, seen.elements))) if seen.elements else seen

    def _containments(self, part: Part, origin: Origin, others: Sequence[Observation]) -> Iterator[Check]:
        """For text that is too long to pin whole: a piece that only one of the two runs has."""
        seen = self._now.values[part]
        ours = (seen.literal or "")[1:-1]
        for theirs in dict.fromkeys(
            each.literal[1:-1] if each.literal and is_string(each.literal) else ""
            for each in others or [Observation("null", None)]
        ):
            pieces = [(each, True) for each in _pieces(ours) if each not in theirs] + [
                (each, False) for each in _pieces(theirs) if each not in ours
            ]
            for piece, is_there in [
                each for each in pieces if origin.allows(Observation("java.lang.String", f'"{each[0]}"'))
            ][:1]:
                forms = partial(self._containment, piece, is_there)
                yield Check(
                    part,
                    seen,
                    partial(_has, piece, is_there),
                    forms,
                    self._naturalness(part) / (2 if is_there else 3),
                    is_of_value=is_there,
                )

    def _containment(self, piece: str, is_there: bool, actual: Tokens) -> list[Tokens]:
        return [self._style.write("true" if is_there else "false", (*actual, *lex(f'.contains("{piece}")')))]

    def _verifications(self, part: Part, seen: Observation, _actual: Tokens) -> list[Tokens]:
        origin = Origin(self._scenario.set_up, (), self._called)
        values = [
            self._spelled(each).literal
            if self._may_pin(origin, each) and len(each.literal or "") < _LONGEST_FRAGMENT
            else None
            for each in seen.elements or ()
        ]
        arguments = [(each if all(values) else f"eq({each})") if each else "any()" for each in values]
        return [lex(f"verify({part.root}).{part.path[1:].partition('#')[0]}({', '.join(arguments)});")]


def _has(piece: str, is_there: bool, other: Observation) -> bool:
    return other.literal != "null" and (piece in (other.literal or "")) == is_there


def _pieces(text: str) -> Iterator[str]:
    """Its lines, and from those that are too long, what a reader would take for a unit."""
    for line in filter(None, map(str.strip, _LINE_BREAK.split(text))):
        units = _UNIT.findall(line) if len(line) > _LONGEST_FRAGMENT else [line]
        yield from (piece for each in units if 4 <= len(piece := each.strip()) <= _LONGEST_FRAGMENT)
