"""Writes calls and their arguments at one place of a scenario, with the declarations that they need."""

import re
from dataclasses import dataclass, replace
from random import Random

from testhint.index.members import Callee, boxed, is_primitive
from testhint.index.symbols import OBJECT, STRING, VOID, Type
from testhint.index.tokens import KEYWORDS, is_string, words
from testhint.suggest.scenarios.bounds import closed, closed_callee
from testhint.suggest.scenarios.chance import pick
from testhint.suggest.scenarios.constants import Constants
from testhint.suggest.scenarios.jdk_values import TEMPLATES
from testhint.suggest.scenarios.makers import Makers, Way, is_instance_method, made_by, open_methods
from testhint.suggest.scenarios.relevance import Relevance
from testhint.suggest.scenarios.scenario import Scenario, has_state

_DEEPEST = 3
_SLOT = re.compile(r"\$(\w+)")
_SLOT_TYPES = {
    "String": STRING,
    "Writer": Type("java.io.Writer"),
    "OutputStream": Type("java.io.OutputStream"),
}
_FILLED_BY_CALLEE = re.compile(
    r"new (StringWriter|StringBu\w+|ByteArrayOutputStream|Properties|ArrayList|LinkedHash\w+)(<>)?\(\)"
)


class NoValue(Exception):
    """There is no way to make a value of some type."""


@dataclass(frozen=True)
class Kit:
    """What sketches for one subject, in one test class, draw on."""

    chance: Random
    constants: Constants
    makers: Makers
    relevance: Relevance


class Sketch:
    def __init__(self, kit: Kit, scenario: Scenario, place: int) -> None:
        """`place` counts the steps that come before."""
        self._kit, self._chance = kit, kit.chance
        self._scenario, self._place, self._home = scenario, place, scenario.home
        self._added: list[str] = []
        self.variables = scenario.variables_before(place)

    def into(self, scenario: Scenario) -> Scenario:
        """The scenario, perhaps edited meanwhile, with the new steps in their place."""
        steps = scenario.steps
        return replace(scenario, steps=(*steps[: self._place], *self._added, *steps[self._place :]))

    def add(self, expression: str) -> None:
        self._added.append(f"{expression};")

    def declare(self, of: Type, expression: str, hint: str = "") -> str:
        named = words(hint if len(hint) > 2 else of.simple_name)
        own = [each for each in named if each.isalpha()][-2:] or ["value"]
        stem = own[0] + "".join(map(str.title, own[1:]))
        taken = {*KEYWORDS, *self.variables, *self._scenario.draft.variables}
        names = (stem, f"other{stem[0].upper()}{stem[1:]}", *(f"{stem}{number}" for number in range(2, 99)))
        name = next(each for each in names if each not in taken)
        final = "final " * bool(self._home.style.is_final)
        self._added.append(f"{final}{self._home.spell(of)} {name} = {expression};")
        self.variables[name] = self._closed(of)
        return name

    def call(self, callee: Callee, receiver: str = "", depth: int = 0, wanted: Type | None = None) -> str:
        """Raises NoValue, as all that follow may. `wanted` is the type that the result should have."""
        home, symbol = self._home, callee.symbol
        if symbol.name == "new":
            made = wanted if wanted and wanted.name == callee.owner.type.name else callee.owner.type
            diamond = "<>" * bool(self._closed(made).arguments)
            written = home.spell(made) if home.lacks_diamond else home.name_of(made) + diamond
            return f"new {written}({self._arguments(closed_callee(callee, made, None), depth)})"
        is_inherited = (
            callee.symbol.name in home.members.unqualified(home.owner).methods and not callee.owner.is_main
        )
        if not receiver and not is_inherited:
            receiver = (
                self.receiver(callee.owner.type, depth)
                if is_instance_method(callee)
                else home.name_of(callee.owner.type)
            )
        arguments = self._arguments(closed_callee(callee, self.variables.get(receiver), wanted), depth)
        return f"{receiver}{'.' * bool(receiver)}{symbol.name}({arguments})"

    def receiver(self, of: Type, depth: int = 0) -> str:
        if (names := self._holding(of)) and self._chance.random() < 0.9:
            return pick(self._chance, names)
        expression, made = self._made(of, depth)
        return self.declare(made, expression) if "(" in expression else expression

    def value(self, of: Type, name: str, depth: int = 0, *, is_overloaded: bool = False) -> str:
        of, chance = self._closed(of), self._chance
        is_collaborator = depth == 1 and not of.name.startswith("java.")
        odds_of_null = (
            0.1 if is_collaborator else 0 if depth else 0.15 if self._kit.constants.tests_for_null else 0.02
        )
        null = f"({self._home.spell(of)}) null" if is_overloaded else "null"
        if not is_primitive(of) and chance.random() < odds_of_null:
            return null
        if (names := self._holding(of)) and chance.random() < (
            0.1 if of == OBJECT else 0.75 if has_state(of) else 0.25
        ):
            return pick(chance, names)
        # One call often takes what another was given, such as a key.
        if (
            of == STRING
            and (given := list(filter(is_string, self._scenario.tokens)))
            and chance.random() < 0.35
        ):
            return chance.choice(given)
        try:
            named = self._kit.constants.named(self._home).get(of, ())
            if named and chance.random() < 0.2:
                return chance.choice(named)
            return self._kit.constants.value(of, name) or self._object(of, name, depth)
        except NoValue:
            if depth and chance.random() < 0.5:
                raise
            return null

    def _arguments(self, callee: Callee, depth: int) -> str:
        count = len(callee.parameters) + (
            self._chance.choice((-1, 0, 0, 1, 1, 2)) if callee.symbol.varargs else 0
        )
        overloads = self._home.members.of(callee.owner.type).methods.get(callee.symbol.name, ())
        is_overloaded = callee.symbol.varargs or sum(each.takes(count) for each in overloads) > 1
        wanted = map(callee.parameter, range(count))
        return ", ".join(self.value(of, name, depth, is_overloaded=is_overloaded) for name, of in wanted)

    def _holding(self, of: Type) -> dict[str, float]:
        """The newer, the likelier."""
        names = [name for name, held in self.variables.items() if self._kit.makers.is_a(held, of)]
        return {name: 1.5**at for at, name in enumerate(names[-8:])}

    def _object(self, of: Type, name: str, depth: int) -> str:
        if depth > 2 * _DEEPEST:
            raise NoValue
        if (
            of.name == "java.lang.Class"
            and of.arguments
            and not of.dimensions
            and (of.arguments[0] != STRING or self._chance.random() < 0.6)
        ):
            is_open = of.arguments[0] == STRING and self._home.class_literals
            return (
                self._chance.choice(self._home.class_literals)
                if is_open
                else f"{self._home.name_of(of.arguments[0])}.class"
            )
        if templates := TEMPLATES.get(of.name + "[]" * of.dimensions):
            return self._from_template(self._chance.choice(templates), of, name, depth)
        if of.dimensions:
            element = Type(of.name, (), of.dimensions - 1)
            values = [
                self.value(element, name, depth + 1) for _ in range(self._chance.choice((0, 1, 1, 2, 2, 3)))
            ]
            return f"new {self._home.name_of(of)}{'[]' * of.dimensions} {{{', '.join(values)}}}"
        if function := self._lambda(of, depth):
            return function
        expression, made = self._made(of, depth + 1)
        # The call may change it, and only a variable can be looked at afterwards.
        is_worth_a_name = "(" in expression and (
            depth == 0 or len(expression) > 40 or expression.startswith("mock(")
        )
        return self.declare(made, expression, name) if is_worth_a_name else expression

    def _from_template(self, template: str, of: Type, name: str, depth: int) -> str:
        def fill(slot: re.Match[str]) -> str:
            wanted = (
                boxed((*of.arguments, STRING, STRING)[int(slot[1])])
                if slot[1].isdigit()
                else _SLOT_TYPES.get(slot[1], Type(slot[1]))
            )
            return self.value(wanted, name.removesuffix("s"), depth + 1)

        code = _SLOT.sub(fill, template)
        is_holder = _FILLED_BY_CALLEE.fullmatch(code)
        if self._home.lacks_diamond:
            code = code.replace("<>", "".join(self._home.spell(of).partition("<")[1:]))
        if not is_holder or (of.arguments and depth):
            return code
        package = (
            "java.io"
            if "Writer" in code or "Stream" in code
            else "java.util"
            if "Prop" in code
            else "java.lang"
        )
        return self.declare(of if of.arguments else Type(f"{package}.{is_holder[1]}"), code, name)

    def _lambda(self, of: Type, depth: int) -> str | None:
        declared = self._home.members.classes.find(of.name)
        if not declared or declared.symbol.kind != "interface" or self._home.lacks_diamond:
            return None
        open_ = open_methods(self._home.members, of)
        if len(open_) != 1 or (self._kit.makers.ways(of) and self._chance.random() < 0.6):
            return None
        if open_[0].returns() == VOID and len(open_[0].parameters) == 1:
            received = Type("java.util.List", (boxed(self._closed(open_[0].parameters[0])),))
            return f"{self.declare(received, 'new ArrayList<>()', 'received')}::add"
        names = [each for each in "abcdefgh" if each not in self._scenario.draft.variables][
            : len(open_[0].parameters)
        ]
        body = "{}" if open_[0].returns() == VOID else self.value(open_[0].returns(), "value", depth + 1)
        return f"{names[0] if len(names) == 1 else '(' + ', '.join(names) + ')'} -> {body}"

    def _made(self, of: Type, depth: int) -> tuple[str, Type]:
        """An expression, and the type to declare it as."""
        declared, makers = self._home.members.classes.find(of.name), self._kit.makers
        ways = {
            way: weight * self._kit.relevance.of_way(way)
            for way, weight in makers.ways(of).items()
            if depth <= _DEEPEST
            or (
                not (way.callee and way.callee.parameters)
                and not (way.callee and is_instance_method(way.callee))
            )
        }
        is_mockable = (
            not declared or declared.symbol.kind == "interface" or "abstract" in declared.symbol.modifiers
        )
        if self._home.uses_mocks and (is_mockable or (not ways and declared and declared.path)) and depth:
            ways[Way(code=f"mock({self._home.name_of(of)}.class)")] = 2
        if not ways and "." in of.name and (not declared or of.name.endswith("Exception")):
            ways[Way(code=f"new {self._home.name_of(of)}()")] = 1
        if not ways:
            raise NoValue
        way = pick(self._chance, ways)
        if not way.callee:
            return way.code, of
        code, made = self.call(way.callee, depth=depth + 1, wanted=of), made_by(way.callee)
        if way.finisher:
            links = self._kit.relevance.among(
                each for each in makers.callable_on(made) if each.returns().name == made.name
            )
            for link in dict.fromkeys(
                pick(self._chance, links) for _ in range(self._chance.randint(0, 2) if links else 0)
            ):
                code = self.call(link, code, depth + 1)
            return f"{code}.{way.finisher}()", of
        return code, of if made.name == of.name or of.arguments else made

    def _closed(self, of: Type) -> Type:
        return closed(self._home.members.classes, of)
