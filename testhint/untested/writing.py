"""Writes a planned test as the file's author would, in the first form that the build accepts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from testhint.index.routines import Tokens
from testhint.index.symbols import UNKNOWN, Type
from testhint.index.tokens import count_variable, lex
from testhint.judge.trials import Coverage
from testhint.suggest.adaptation import declared_name
from testhint.suggest.draft import Draft
from testhint.suggest.rendering import render
from testhint.suggest.scenarios.expectations import Check
from testhint.suggest.scenarios.lab import Lab, imports_of
from testhint.untested.plans import Plan

_LONGEST_INLINE = 75
_RESULT = "$result"


class Written(NamedTuple):
    draft: Draft
    coverage: Coverage


class Writer:
    def __init__(self, plan: Plan, lab: Lab, measured: str) -> None:
        """The test is left to be named. `measured` is the main file whose coverage is wanted."""
        self._plan, self._lab, self._cover = plan, lab, [measured]
        self._scenario, self._home = plan.witness.scenario, plan.witness.scenario.home

    def passing_draft(self) -> Written | None:
        if self._plan.witness.now.failure:
            return next(filter(None, map(self._passing, self._expecting_exception())), None)
        forms = [each.forms(self._actual(each)) for each in self._plan.checks]
        if written := self._passing(self._checking([each[0] for each in forms])):
            return written
        working = [
            next((form for form in each if self._passing(self._checking([form]))), None)
            for each in forms
            if len(forms) > 1 or each[1:]
        ]
        return self._passing(self._checking(chosen)) if (chosen := list(filter(None, working))) else None

    def _passing(self, draft: Draft) -> Written | None:
        draft = replace(draft, imports=imports_of(self._home, draft))
        [outcome] = self._lab.run(self._scenario, [draft], cover=self._cover)
        if outcome.lacks_throws_clause:
            draft = replace(draft.throwing(), imports=draft.imports)
            [outcome] = self._lab.run(self._scenario, [draft], cover=self._cover)
        return Written(draft, outcome.results[0].coverage) if outcome.status == "passes" else None

    def _start(self, arguments: str = "") -> Draft:
        scenario = self._scenario
        return (
            scenario.set_up
            if scenario.extends
            else scenario.written_into(self._home.blank(arguments=arguments))
        )

    def _checking(self, statements: Sequence[Tokens]) -> Draft:
        scenario, draft = self._scenario, self._start()
        uses = sum(_RESULT in each for each in statements)
        is_inline = uses == len(statements) == 1 and (
            len(scenario.act) + len(render(statements[0])) < _LONGEST_INLINE + len(_RESULT)
            or not self._result_type
        )
        name = next(
            each
            for each in ("result", "actual", "outcome", "returned", "result2")
            if each not in draft.variables
        )
        if uses and not is_inline:
            final = "final " * bool(self._home.style.is_final)
            draft = draft.extended(f"{final}{self._result_type or 'Object'} {name} = {scenario.act};")
        elif scenario.act and not uses:
            draft = draft.extended(f"{scenario.act};" if statements else self._not_throwing())
        for statement in statements:
            draft = draft.extended(render(statement).replace(_RESULT, scenario.act if is_inline else name, 1))
        return _without_unread_names(draft) if not scenario.extends else draft

    def _not_throwing(self) -> str:
        is_jupiter = any(each.startswith("org.junit.jupiter") for each in self._home.model.owner.file.imports)
        call, style = self._scenario.act, self._home.style
        if style.library == "assertj":
            return f"{render(style.qualifier)}assertThatCode(() -> {call}).doesNotThrowAnyException();"
        return f"{render(style.qualifier)}assertDoesNotThrow(() -> {call});" if is_jupiter else f"{call};"

    @property
    def _result_type(self) -> str:
        """Empty where the source does not show it."""
        of, home = self._scenario.result or UNKNOWN, self._home
        if of == UNKNOWN:
            return ""
        is_known = of.arguments and UNKNOWN not in of.arguments
        return (
            home.spell(of)
            if is_known
            else home.name_of(of)
            + re.sub(r"[^<>,]+", "?", "".join(home.spell(Type(of.name)).partition("<")[1:]))
            + "[]" * of.dimensions
        )

    def _actual(self, check: Check) -> Tokens:
        return lex((check.part.root or _RESULT) + check.part.path)

    def _expecting_exception(self) -> Iterator[Draft]:
        home, act, style = self._home, self._scenario.act, self._home.style
        thrown = home.name_of(Type(self._plan.witness.now.exception.replace("$", ".")))
        key = "expectedExceptions" if style.library == "testng" else "expected"
        modern = self._start().extended(
            render(style.write("throws", (_RESULT,), lex(thrown))).replace(_RESULT, act, 1)
        )
        annotated = self._start(f"({key} = {thrown}.class)").extended(f"{act};")
        step, failing = home.indent_step, f'{render(style.qualifier)}fail("expected {thrown}");'
        lines = (
            "try {",
            f"{step}{act};",
            step + failing,
            f"}} catch ({thrown} expected) {{",
            f"{step}// Expected.",
            "}",
        )
        caught = self._start().extended(annotated.lead.join(lines))
        text = home.model.source.text
        is_old_style = (
            (f"{key} =" in text or f"{key}=" in text or home.lacks_diamond)
            and "Throws(" not in text
            and "ThrownBy(" not in text
        )
        yield from map(
            _without_unread_names,
            (annotated, modern, caught)
            if is_old_style and "jupiter" not in text
            else (modern, annotated, caught),
        )


def _without_unread_names(draft: Draft) -> Draft:
    """A call that is needed for its effect keeps no variable."""
    for node, statement in reversed(list(zip(draft.statement_nodes, draft.routine.statements, strict=True))):
        value = (
            node.type == "local_variable_declaration"
            and (each := node.child_by_field_name("declarator"))
            and each.child_by_field_name("value")
        )
        if (
            value
            and value.type == "method_invocation"
            and count_variable(lex(draft.before), declared_name(statement) or "") == 1
        ):
            return _without_unread_names(
                replace(draft, before=draft.before[: node.start_byte] + draft.before[value.start_byte :])
            )
    return draft
