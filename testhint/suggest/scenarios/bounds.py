"""Gives type variables a type that a test can write values of."""

import re

from msgspec.structs import replace

from testhint.index.classes import Classes, Declared
from testhint.index.members import Callee
from testhint.index.symbols import STRING, UNKNOWN, Type

_CONCRETE = {
    "java.lang.Number": Type("java.lang.Integer"),
    "java.lang.Comparable": STRING,
    "java.lang.CharSequence": STRING,
    "java.lang.Enum": Type("java.util.concurrent.TimeUnit"),
}
_CONCRETE |= dict.fromkeys(
    ("java.lang.Throwable", "java.lang.Exception"), Type("java.lang.IllegalStateException")
)


def closed(classes: Classes, of: Type) -> Type:
    """What is left open becomes its bound, or String. A type with a generic bound stays raw."""
    declared = classes.find(of.name)
    names = declared.symbol.type_parameters if declared else ()
    given = of.arguments if len(of.arguments) == len(names) or not declared else [UNKNOWN] * len(names)
    arguments = [
        _bound(classes, declared, declared.symbol.span, names[at])
        if declared and each == UNKNOWN
        else closed(classes, each)
        for at, each in enumerate(given)
    ]
    is_raw = any(
        not each.arguments and (bound := classes.find(each.name)) and bound.symbol.type_parameters
        for each in arguments
    )
    return Type(
        STRING.name if of.name == UNKNOWN.name else of.name, () if is_raw else tuple(arguments), of.dimensions
    )


def closed_callee(callee: Callee, receiver: Type | None, wanted: Type | None) -> Callee:
    """Its type variables are as in the receiver's type, or as in the type wanted of it, or else closed."""
    owner, classes, symbol = callee.owner, callee.classes, callee.symbol
    ancestors = (each for declared, each in classes.ancestors(receiver or owner.type) if declared is owner)
    bound = dict(
        zip(
            owner.symbol.type_parameters, closed(classes, next(ancestors, owner.type)).arguments, strict=False
        )
    )
    bound |= {name: _bound(classes, owner, symbol.span or (0, 0), name) for name in symbol.type_parameters}
    given = zip(symbol.returns.arguments, wanted.arguments if wanted else (), strict=False)
    bound |= {formal.name: actual for formal, actual in given if formal.name in symbol.type_parameters}
    return Callee(replace(symbol, type_parameters=()), owner, bound, classes) if bound else callee


def _bound(classes: Classes, owner: Declared, span: tuple[int, int], name: str) -> Type:
    header = classes.index.readable_source(owner.path).text[slice(*span)] if owner.path else ""
    written = re.search(rf"[<,]\s*{re.escape(name)}\s+extends\s+([\w.]+)", header)
    of = classes.qualify(Type(written[1]), owner) if written else STRING
    return _CONCRETE.get(of.name, of if "." in of.name else STRING)
