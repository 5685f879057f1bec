"""Small changes to a scenario, any of which may take it further into a changed method."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from testhint.index.members import Callee, is_numeric, is_primitive
from testhint.index.scope import CALLS, arguments_of
from testhint.index.source import walk
from testhint.index.symbols import BOOLEAN, STRING, UNKNOWN, VOID, Type
from testhint.index.tokens import words
from testhint.suggest.scenarios.chance import pick
from testhint.suggest.scenarios.makers import is_instance_method
from testhint.suggest.scenarios.scenario import Scenario, has_state
from testhint.untested.callers import Caller
from testhint.untested.sketch import Kit, NoValue, Sketch
from testhint.untested.stubs import with_stub

_QUERY_WORDS = ("get", "is", "has", "to", "equals", "hash", "clone", "contains", "size")
_FILLING = {"java.util.Map": "put", "java.util.Collection": "add"}


class Steering:
    def __init__(self, kit: Kit, callers: Sequence[Caller]) -> None:
        self._kit, self._chance = kit, kit.chance
        makers = kit.makers
        self._callers = callers
        self.entries = {
            each: 4.0**-each.distance
            for each in callers
            if makers.may_call(each.callee) and makers.may_name(each.callee.owner)
        }
        """What a test can call to get to the changed method, each with its weight."""
        self._moves: dict[Callable[[Scenario], Scenario | None], float] = {
            self._other_literal: 6,
            self._other_argument: 4,
            self._longer_list: 1.5,
            self._earlier_call: 4,
            self._borrowed_call: 2,
            self._longer_chain: 2,
            self._later_call: 1.5,
            self.entering: 1.5,
            self._called_twice: 0.7,
            self._stubbed: 6,
            self._shorter: 0.7,
        }

    def varied(self, scenario: Scenario, *, may_throw: bool) -> Scenario | None:
        """None where the move that chance picked does not apply. Nothing follows an act that may throw."""
        move = pick(self._chance, self._moves)
        try:
            return (
                None
                if may_throw and move in (self._later_call, self._called_twice, self.entering)
                else move(scenario)
            )
        except NoValue:
            return None

    def entering(self, scenario: Scenario) -> Scenario | None:
        """With a call that leads to the changed method as its act, in place of the old act or after it."""
        if not self.entries:
            return None
        sketch = Sketch(self._kit, scenario, len(scenario.steps))
        if scenario.act and self._chance.random() < 0.4:
            self._keep_act(scenario, sketch)
        try:
            entry = pick(self._chance, self.entries)
            holder = f"{scenario.home.name_of(entry.scope.owner.type)}.{entry.field}" if entry.field else ""
            return sketch.into(replace(scenario, act=sketch.call(entry.callee, holder)))
        except NoValue:
            return None

    def at_extremes(self, scenario: Scenario) -> Iterator[Scenario]:
        """With each argument of its last entry, in turn, at each value that the changed lines ask about."""
        scope, callees = scenario.draft.scope, {each.callee.symbol for each in self.entries}
        calls = (
            each
            for each in reversed(scope.calls_in(scope.node))
            if (callee := scope.callee(each)) and callee.symbol in callees
        )
        if (call := next(calls, None)) and (callee := scope.callee(call)):
            is_overloaded = len(scope.api_for(call).methods[callee.symbol.name]) > 1
            places = sorted(
                enumerate(arguments_of(call)),
                key=lambda each: -self._kit.relevance.of_name(callee.parameter(each[0])[0]),
            )
            for at, argument in places:
                of = callee.parameter(at)[1]
                null = f"({scenario.home.spell(of)}) null" if is_overloaded else "null"
                values = [null] * (
                    self._kit.constants.tests_for_null and not is_primitive(of)
                ) + self._kit.constants.extremes(of)
                yield from (_with_text(scenario, argument, each) for each in values)

    def _other_literal(self, scenario: Scenario) -> Scenario | None:
        scope, constants = scenario.draft.scope, self._kit.constants
        node = self._some(
            scenario, lambda each: each.type.endswith("_literal") or each.type in ("true", "false")
        )
        if not node:
            return None
        of, old = scope.type_of(node), scope.source.of(node)
        node = (
            node.parent
            if node.parent and node.parent.type in ("unary_expression", "cast_expression") and is_numeric(of)
            else node
        )
        if of == STRING and not old.startswith('"""') and self._chance.random() < 0.6:
            return _with_text(scenario, node, constants.altered(old))
        new = (
            ("false" if old == "true" else "true")
            if of == BOOLEAN
            else constants.value(scope.type_of(node), "")
        )
        return _with_text(scenario, node, new) if new else None

    def _other_argument(self, scenario: Scenario) -> Scenario | None:
        scope = scenario.draft.scope
        call = self._some(
            scenario,
            lambda each: each.type in CALLS and bool(arguments_of(each)) and _is_main(scope.callee(each)),
        )
        if not call or not (callee := scope.callee(call)):
            return None
        arguments = arguments_of(call)
        at = pick(
            self._chance,
            {at: self._kit.relevance.of_name(callee.parameter(at)[0]) for at in range(len(arguments))},
        )
        name, of = callee.parameter(at)
        sketch = Sketch(self._kit, scenario, scenario.place_of(call))
        is_overloaded = len(scope.api_for(call).methods[callee.symbol.name]) > 1
        return sketch.into(
            _with_text(scenario, arguments[at], sketch.value(of, name, is_overloaded=is_overloaded))
        )

    def _longer_list(self, scenario: Scenario) -> Scenario | None:
        scope = scenario.draft.scope

        if not (node := self._some(scenario, lambda each: bool(scenario.elements_of(each)))):
            return None
        model, sketch = (
            self._chance.choice(scenario.elements_of(node)),
            Sketch(self._kit, scenario, scenario.place_of(node)),
        )
        old = scope.source.of(model)
        new = old if self._chance.random() < 0.2 else sketch.value(scope.type_of(model), "", depth=1)
        return sketch.into(_with_text(scenario, model, ", ".join(self._chance.sample((old, new), 2))))

    def _earlier_call(self, scenario: Scenario) -> Scenario | None:
        """Changes the state of something that the act uses."""
        sketch, options = Sketch(self._kit, scenario, len(scenario.steps)), dict[tuple[str, Callee], float]()
        for name in scenario.changeable:
            of = sketch.variables.get(name, UNKNOWN)
            changers = [
                each
                for each in self._kit.makers.callable_on(of)
                if words(each.symbol.name)[0] not in _QUERY_WORDS
            ]
            options |= {(name, each): self._kit.relevance.of(each) for each in changers}
            options |= {(name, each): 6.0 for each in self._fillers(scenario, of)}
        if not options:
            return None
        name, callee = pick(self._chance, options)
        # An object is best set up before it is handed on.
        place = self._chance.choice((len(scenario.steps), scenario.first_handing_on(name)))
        sketch = Sketch(self._kit, scenario, place)
        sketch.add(sketch.call(callee, name))
        return sketch.into(scenario)

    def _borrowed_call(self, scenario: Scenario) -> Scenario | None:
        """Sets an object up as some other test does."""
        held, examples = scenario.variables_before(len(scenario.steps)), self._kit.makers.examples
        options = [(name, each) for name in scenario.changeable for each in examples.changing(held[name])]
        if not options:
            return None
        name, call = self._chance.choice(options)
        sketch = Sketch(self._kit, scenario, scenario.first_handing_on(name))
        sketch.add(name + call)
        return sketch.into(scenario)

    def _fillers(self, scenario: Scenario, of: Type) -> list[Callee]:
        if of.name == "java.util.Properties":
            return scenario.home.members.of(of).methods.get("setProperty", [])
        names = (name for kind, name in _FILLING.items() if self._kit.makers.is_a(of, Type(kind)))
        return [each for name in names for each in scenario.home.members.of(of).methods.get(name, [])[:1]]

    def _longer_chain(self, scenario: Scenario) -> Scenario | None:
        scope = scenario.draft.scope

        def links(node: Node) -> list[Callee]:
            of = scope.type_of(node) if node.type in CALLS else UNKNOWN
            return [
                each
                for each in self._kit.makers.callable_on(of)
                if each.returns().name == of.name and each.symbol.name != "clone"
            ]

        if not (node := self._some(scenario, lambda each: bool(links(each)))):
            return None
        sketch = Sketch(self._kit, scenario, scenario.place_of(node))
        link = pick(self._chance, self._kit.relevance.among(links(node)))
        return sketch.into(_with_text(scenario, node, sketch.call(link, scope.source.of(node))))

    def _later_call(self, scenario: Scenario) -> Scenario | None:
        """Getters are read anyway, but not the methods that take arguments or do work."""
        sketch = Sketch(self._kit, scenario, len(scenario.steps))
        names = [*filter(None, [self._keep_act(scenario, sketch)]), *scenario.watched]
        options = {
            (name, each): self._kit.relevance.of(each) * (0.3 if each.returns() == VOID else 1) / (1 + at)
            for at, name in enumerate(names)
            for each in self._kit.makers.callable_on(sketch.variables.get(name, UNKNOWN))
            if each.owner.is_main and (each.parameters or words(each.symbol.name)[0] not in _QUERY_WORDS)
        }
        if not options:
            return None
        name, callee = pick(self._chance, options)
        return sketch.into(replace(scenario, act=sketch.call(callee, name)))

    def _called_twice(self, scenario: Scenario) -> Scenario | None:
        callee = scenario.draft.scope.callee(scenario.call) if scenario.call else None
        return (
            replace(scenario, steps=(*scenario.steps, f"{scenario.act};"))
            if callee and is_instance_method(callee)
            else None
        )

    def _stubbed(self, scenario: Scenario) -> Scenario | None:
        return (
            with_stub(
                self._kit,
                scenario,
                pick(self._chance, {each.scope: 3.0**-each.distance for each in self._callers}),
            )
            if self._callers
            else None
        )

    def _shorter(self, scenario: Scenario) -> Scenario | None:
        return scenario.without(self._chance.randrange(len(scenario.steps))) if scenario.steps else None

    def _keep_act(self, scenario: Scenario, sketch: Sketch) -> str | None:
        """Makes a step of it, and gives the variable that then holds its result."""
        if scenario.result and scenario.result != UNKNOWN and has_state(scenario.result):
            return sketch.declare(scenario.result, scenario.act)
        sketch.add(scenario.act)
        return None

    def _some(self, scenario: Scenario, is_wanted: Callable[[Node], bool]) -> Node | None:
        """Those in the act are the likeliest."""
        last = len(scenario.nodes) - 1
        nodes = {
            node: 3.0 if at == last else 1.0
            for at, step in enumerate(scenario.nodes)
            for node in walk(step)
            if is_wanted(node)
        }
        return pick(self._chance, nodes) if nodes else None


def _with_text(scenario: Scenario, node: Node, text: str) -> Scenario:
    return scenario.with_texts({node.byte_range: text})


def _is_main(callee: Callee | None) -> bool:
    return bool(callee and callee.owner.path)
