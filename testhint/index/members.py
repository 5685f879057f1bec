"""The fields and methods that a type has, and which types fit which."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from testhint.index.classes import PRIMITIVES, Classes, Declared, bindings, substitute
from testhint.index.symbols import NULL, OBJECT, UNKNOWN, Method, Type, Variable
from testhint.index.tokens import lex

_BOXES = {f"java.lang.{name.title()}": name for name in PRIMITIVES - {"int", "char", "void"}}
_BOXES |= {"java.lang.Integer": "int", "java.lang.Character": "char"}
_BOX_OF = {primitive: box for box, primitive in _BOXES.items()}
WIDTHS = {"byte": 1, "short": 2, "char": 2, "int": 3, "long": 4, "float": 5, "double": 6}


def unboxed(of: Type) -> str:
    return of.erased if of.dimensions else _BOXES.get(of.name, of.name)


def boxed(of: Type) -> Type:
    return Type(_BOX_OF[of.name]) if of.name in _BOX_OF and not of.dimensions else of


def is_numeric(of: Type) -> bool:
    return unboxed(of) in WIDTHS


def is_primitive(of: Type) -> bool:
    return of.name in PRIMITIVES and not of.dimensions


@dataclass(eq=False)
class Field:
    symbol: Variable
    owner: Declared
    bound: Mapping[str, Type]
    classes: Classes

    @cached_property
    def type(self) -> Type:
        return substitute(self.classes.qualify(self.symbol.type, self.owner), self.bound)


@dataclass(eq=False)
class Callee:
    symbol: Method
    owner: Declared
    bound: Mapping[str, Type]
    classes: Classes

    @cached_property
    def parameters(self) -> list[Type]:
        unbound = dict.fromkeys(self.symbol.type_parameters, UNKNOWN)
        return [substitute(self._qualify(each.type), unbound) for each in self.symbol.parameters]

    def returns(self, arguments: Sequence[Type] = ()) -> Type:
        inferred = dict.fromkeys(self.symbol.type_parameters, UNKNOWN)
        for parameter, argument in zip(self.symbol.parameters, arguments if inferred else (), strict=False):
            if parameter.type.name in inferred:
                depth = max(0, argument.dimensions - parameter.type.dimensions)
                inferred[parameter.type.name] = boxed(Type(argument.name, argument.arguments, depth))
            for formal, actual in zip(parameter.type.arguments, argument.arguments, strict=False):
                if formal.name in inferred:
                    inferred[formal.name] = actual
        return substitute(self._qualify(self.symbol.returns), inferred)

    def takes(self, count: int) -> bool:
        declared = len(self.symbol.parameters)
        return count == declared or (self.symbol.varargs and count >= declared - 1)

    def parameter(self, position: int) -> tuple[str, Type]:
        """The name and type that the argument at this position meets."""
        position = min(position, len(self.parameters) - 1)
        of = self.parameters[position]
        if self.symbol.varargs and position == len(self.parameters) - 1:
            of = Type(of.name, of.arguments, max(0, of.dimensions - 1))
        return self.symbol.parameters[position].name, of

    def _qualify(self, written: Type) -> Type:
        own = self.symbol.type_parameters
        bound = {name: value for name, value in self.bound.items() if name not in own}
        return substitute(self.classes.qualify(written, self.owner, own), bound)


@dataclass(frozen=True)
class Api:
    fields: dict[str, Field]
    methods: dict[str, list[Callee]]
    """Constructors are under "new"."""
    complete: bool
    """False where a library, whose source the index lacks, adds more."""

    @property
    def callees(self) -> list[Callee]:
        """Every overload of every method."""
        return [each for overloads in self.methods.values() for each in overloads]


class Members:
    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self._code: dict[tuple[str, tuple[int, int]], tuple[str, ...]] = {}
        self._apis: dict[Type, Api] = {}
        self.fits = cache(self._fits)
        self._unqualified: dict[Declared, Api] = {}

    def of(self, receiver: Type) -> Api:
        if receiver not in self._apis:
            self._apis[receiver] = self._collect(OBJECT if receiver.dimensions else receiver)
        return self._apis[receiver]

    def unqualified(self, where: Declared) -> Api:
        """What a class may name with no receiver: its own members, those around it and static imports."""
        if where not in self._unqualified:
            apis = [self.of(each.type) for each in self.classes.outward(where)]
            apis += map(self._imported, where.file.static_imports)
            fields = {name: each for api in reversed(apis) for name, each in api.fields.items()}
            methods = {name: each for api in reversed(apis) for name, each in api.methods.items()}
            self._unqualified[where] = Api(fields, methods, all(api.complete for api in apis))
        return self._unqualified[where]

    def code_of(self, owner: Declared, method: Method) -> tuple[str, ...]:
        """The tokens of a whole declaration, if the project has its source."""
        if not owner.path or not method.span:
            return ()
        if (key := (owner.path, method.span)) not in self._code:
            self._code[key] = lex(self.classes.index.readable_source(owner.path).text[slice(*method.span)])
        return self._code[key]

    def _fits(self, value: Type, target: Type) -> bool:
        """Whether the value may be assignable. What the source cannot tell counts as yes."""
        if UNKNOWN.name in (value.name, target.name) or target == OBJECT:
            return value.name != "void"
        if value == NULL:
            return not is_primitive(target)
        if value.dimensions != target.dimensions:
            return False
        if is_primitive(target):
            return unboxed(value) == target.name or WIDTHS.get(unboxed(value), 9) < WIDTHS.get(target.name, 0)
        if value.name in PRIMITIVES and (value.dimensions or value.name == "void"):
            return value.name == target.name
        ancestors = self.classes.ancestors(boxed(Type(value.name)))
        if any(each.name == target.name for _, each in ancestors):
            return True
        wanted = self.classes.find(target.name)
        if target.name in PRIMITIVES or (wanted and (wanted.path or "final" in wanted.symbol.modifiers)):
            return False
        return any(not declared and not each.name.startswith("java.") for declared, each in ancestors)

    def accepts(self, callee: Callee, arguments: Sequence[Type]) -> bool:
        if not callee.takes(len(arguments)):
            return False
        if len(arguments) == len(callee.parameters) and all(map(self.fits, arguments, callee.parameters)):
            return True
        return callee.symbol.varargs and all(
            self.fits(argument, callee.parameter(position)[1]) for position, argument in enumerate(arguments)
        )

    def choose(self, overloads: Iterable[Callee], arguments: Sequence[Type]) -> Callee | None:
        def closeness(callee: Callee) -> tuple[bool, bool, int]:
            same = sum(a.erased == b.erased for a, b in zip(arguments, callee.parameters, strict=False))
            return self.accepts(callee, arguments), not callee.symbol.varargs, same

        possible = [callee for callee in overloads if callee.takes(len(arguments))]
        return possible[0] if len(possible) == 1 else max(possible, key=closeness, default=None)

    def _imported(self, static_import: str) -> Api:
        owner, _, wanted = static_import.rpartition(".")
        api = self.of(Type(owner))

        def is_imported(member: Field | Callee) -> bool:
            return wanted in ("*", member.symbol.name) and "static" in member.symbol.modifiers

        fields = {name: field for name, field in api.fields.items() if is_imported(field)}
        methods = {
            name: found for name, each in api.methods.items() if (found := list(filter(is_imported, each)))
        }
        return Api(fields, methods, api.complete or wanted != "*")

    def _collect(self, receiver: Type) -> Api:
        fields, methods = dict[str, Field](), defaultdict[str, list[Callee]](list)
        ancestors = self.classes.ancestors(receiver)
        signatures = set[tuple[str, ...]]()
        for declared, current in ancestors:
            if not declared:
                continue
            bound, inherited = bindings(declared, current), current is not ancestors[0][1]
            for field in declared.symbol.fields:
                if not (inherited and "private" in field.modifiers):
                    fields.setdefault(field.name, Field(field, declared, bound, self.classes))
            for method in declared.symbol.methods:
                signature = (method.name, *(each.type.erased for each in method.parameters))
                if not (
                    inherited
                    and (method.name == "new" or "private" in method.modifiers or signature in signatures)
                ):
                    signatures.add(signature)
                    methods[method.name].append(Callee(method, declared, bound, self.classes))
        return Api(fields, dict(methods), all(declared for declared, _ in ancestors))


def is_visible(member: Field | Callee, where: Declared) -> bool:
    """Whether code in that class may name the member on another object."""
    modifiers = member.symbol.modifiers
    if "private" in modifiers:
        return member.owner.path == where.path
    return "public" in modifiers or member.owner.file.package == where.file.package
