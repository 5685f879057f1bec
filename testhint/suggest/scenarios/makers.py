"""The ways in which a test could come by an object of some type."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from testhint.index.classes import Declared
from testhint.index.index import nearest_first
from testhint.index.members import Callee, Members, is_visible
from testhint.index.symbols import UNKNOWN, Type
from testhint.suggest.scenarios.examples import Examples
from testhint.suggest.scenarios.homes import Home

_MOST_FILES_SEARCHED = 12
_OBJECT_METHODS = ("equals", "hashCode", "toString")
_FINISHERS = ("build", "get", "create")


class Way(NamedTuple):
    """A call to make, or a whole expression."""

    callee: Callee | None = None
    code: str = ""
    finisher: str = ""
    """Where the call gives a builder, the method that ends the chain."""


class Makers:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._members = home.members
        self._classes = home.members.classes
        self.examples = Examples(home)
        self.ways = cache(self._ways)
        self.callable_on = cache(self._callable_on)

    def is_a(self, value: Type, wanted: Type) -> bool:
        """Unlike `Members.fits`, only where the source shows it."""
        ancestors = self._classes.ancestors(Type(value.name, value.arguments))
        return value.dimensions == wanted.dimensions and any(
            each.name == wanted.name and all(map(self._may_stand_for, each.arguments, wanted.arguments))
            for _, each in ancestors
        )

    def _may_stand_for(self, argument: Type, wanted: Type) -> bool:
        return UNKNOWN in (argument, wanted) or self.is_a(argument, wanted)

    def may_name(self, declared: Declared) -> bool:
        is_near = declared.file.package == self._home.owner.file.package
        return all(
            "private" not in each.symbol.modifiers
            and (is_near or "public" in each.symbol.modifiers or self._is_in_interface(each))
            for each in self._classes.outward(declared)
        )

    def may_call(self, callee: Callee) -> bool:
        owner = callee.owner.symbol
        is_inner = (
            owner.name != owner.binary_name and owner.kind == "class" and "static" not in owner.modifiers
        )
        is_closed = (
            owner.kind not in ("class", "record")
            or "abstract" in owner.modifiers
            or (is_inner and not self._is_in_interface(callee.owner))
        )
        return is_visible(callee, self._home.owner) and not (callee.symbol.name == "new" and is_closed)

    def _callable_on(self, of: Type) -> list[Callee]:
        """The project's methods that a test may call on a value of this type."""
        methods = self._members.of(of).callees
        return [
            each for each in methods if each.owner.path and is_instance_method(each) and self.may_call(each)
        ]

    def _is_in_interface(self, declared: Declared) -> bool:
        return any(each.symbol.kind == "interface" for each in islice(self._classes.outward(declared), 1, 2))

    def _ways(self, of: Type) -> dict[Way, float]:
        """Each with its weight."""
        declared = self._classes.find(of.name)
        examples = self.examples.making(of)
        helpers = self._members.unqualified(self._home.owner).callees
        ways = {Way(code=each): 3 / len(examples) for each in examples}
        ways |= {
            Way(each): 2.0
            for each in helpers
            if each.owner.path
            and not each.owner.is_main
            and each.symbol.name != "new"
            and self.is_a(each.returns(), of)
        }
        own = (
            dict(self._own_ways(declared, of))
            if declared and (declared.path or declared.symbol.kind == "enum")
            else {}
        )
        is_open = (
            not declared or declared.symbol.kind == "interface" or "abstract" in declared.symbol.modifiers
        )
        return ways | own | (dict(self._ways_of_others(declared, of)) if is_open or not own else {})

    def _own_ways(self, declared: Declared, of: Type) -> Iterator[tuple[Way, float]]:
        if not self.may_name(declared):
            return
        api = self._members.of(of if of.name == declared.symbol.name else declared.type)
        for field in api.fields.values():
            if (
                "static" in field.symbol.modifiers
                and is_visible(field, self._home.owner)
                and self.is_a(field.type, of)
            ):
                yield Way(code=f"{self._home.name_of(declared.type)}.{field.symbol.name}"), 1
        makers = [each for each in api.callees if not is_instance_method(each)]
        for inner in self._classes.in_file(declared.path).values() if declared.path else ():
            if (
                inner is not declared
                and inner.symbol.simple_name.endswith("Builder")
                and self.may_name(inner)
            ):
                makers += self._members.of(inner.type).methods.get("new", ())
        for callee in filter(self.may_call, makers if declared.symbol.kind != "enum" else ()):
            made = made_by(callee)
            weight = (0.2 if "@Deprecated" in callee.symbol.modifiers else 2) * (
                1 if "public" in callee.symbol.modifiers else 0.5
            )
            weight /= (
                1 + len(callee.parameters) / 3 + 3 * sum(each.name == of.name for each in callee.parameters)
            )
            if self.is_a(made, of):
                yield Way(callee), weight
            elif finisher := next(
                (
                    each
                    for each in self.callable_on(made)
                    if each.symbol.name in _FINISHERS
                    and not each.parameters
                    and self.is_a(each.returns(), of)
                ),
                None,
            ):
                yield Way(callee, finisher=finisher.symbol.name), weight

    def _ways_of_others(self, declared: Declared | None, of: Type) -> Iterator[tuple[Way, float]]:
        """Subclasses, and methods that return one."""
        users = nearest_first(
            self._classes.index.mentioning(of.simple_name),
            (declared and declared.path) or self._home.source.path,
        )
        for path in users[:_MOST_FILES_SEARCHED]:
            for other in filter(self.may_name, self._classes.in_file(path).values()):
                if other is not declared and self.is_a(other.type, of):
                    yield from self._own_ways(other, of)
                elif other is not declared:
                    methods = self._members.of(other.type).callees
                    yield from (
                        (Way(each), 1 if not other.is_main else 0.5 if declared and declared.path else 0.1)
                        for each in methods
                        if each.owner is other
                        and self.may_call(each)
                        and (other.is_main or not is_instance_method(each))
                        and each.returns().name == of.name
                        and not each.returns().dimensions
                    )


def is_instance_method(callee: Callee) -> bool:
    return callee.symbol.name != "new" and "static" not in callee.symbol.modifiers


def open_methods(members: Members, interface: Type) -> list[Callee]:
    """Those that an implementation has to write."""
    methods = members.of(interface).callees
    own = (
        each
        for each in methods
        if each.owner.symbol.kind == "interface" and each.symbol.name not in _OBJECT_METHODS
    )
    return [each for each in own if {"default", "static", "private"}.isdisjoint(each.symbol.modifiers)]


def made_by(callee: Callee) -> Type:
    return callee.owner.type if callee.symbol.name == "new" else callee.returns()
