"""The methods and fields that could follow a dot."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import nlargest
from math import log1p

from testhint.index.analogy import likeness
from testhint.index.members import Callee, Field, is_primitive, is_visible
from testhint.index.symbols import INT, OBJECT, STRING, UNKNOWN, Type
from testhint.index.tokens import is_name, words
from testhint.suggest.assertions import argument_spans
from testhint.suggest.composer.facts import Facts
from testhint.suggest.composer.options import Option, Want, property_words, share
from testhint.suggest.composer.wording import MOCK, NEW_GENERIC
from testhint.suggest.under_test import name_fit

_MOST_METHODS = 100
_MOST_FIELDS = 20
_DULL = frozenset(("wait", "notify", "notifyAll", "finalize", "spliterator", "describeConstable", "main"))


class MemberOptions:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._draft = facts, facts.draft
        self._passed = {name for names in facts.passed.values() for name in names}
        self._variable_names = {words(name) for name in facts.draft.variables}
        self._called = {each.symbol for each in facts.called}
        self.of_value = cache(self._of_value)
        self.of_class = cache(self._of_class)

    def _of_class(self, of: Type) -> list[Option]:
        declared = self._draft.members.classes.find(of.name)
        options = [
            *self._declared(of, is_static=True),
            Option("field", (".", "class"), Type("java.lang.Class", (of,))),
        ]
        if not declared:
            options += [_library_method("new", count, 0, of) for count in range(3)]
            options += self._seen_in_use(of, is_static=True)
        if self._facts.has_mocks:
            is_open = (
                not declared or "abstract" in declared.symbol.modifiers or declared.symbol.kind == "interface"
            )
            options.append(Option("field", (".", MOCK), of, [0, 0, 0, is_open]))
        return options

    def helpers(self) -> list[Option]:
        """The test class's own methods, other than its tests and fixtures."""
        draft = self._draft
        lineage = {each for each, _ in draft.members.classes.ancestors(draft.owner.type)}
        helpers = [
            each
            for name, overloads in draft.scope.unqualified.methods.items()
            for each in overloads
            if name != "new" and each.owner.path and each.owner in lineage
            if not any(
                mark.startswith(("@Before", "@After")) or "Test" in mark for mark in each.symbol.modifiers
            )
        ]
        return self._methods(helpers, draft.owner.type, ())

    def _of_value(self, of: Type) -> list[Option]:
        if of.dimensions:
            element = Type(of.name, of.arguments, of.dimensions - 1)
            items = (Option("field", ("[", str(at), "]"), element, [0, at]) for at in range(3))
            return [Option("field", (".", "length"), INT), *items]
        return [*self._declared(of, is_static=False), *self._seen_in_use(of, is_static=False)]

    def _declared(self, of: Type, *, is_static: bool) -> list[Option]:
        draft, api = self._draft, self._draft.members.of(of)

        def is_offered(member: Field | Callee) -> bool:
            symbol, owner = member.symbol, member.owner.symbol
            if symbol.name == "new":
                is_concrete = owner.kind in ("class", "record") and "abstract" not in owner.modifiers
                return is_static and is_concrete and is_visible(member, draft.owner)
            is_of_kind = ("static" in symbol.modifiers) == is_static
            return is_of_kind and symbol.name not in _DULL and is_visible(member, draft.owner)

        fields = [
            Option("field", (".", each.symbol.name), each.type, [1 / (1 + at), 0, each.owner.is_main])
            for at, each in enumerate(filter(is_offered, api.fields.values()))
        ]
        methods = [each for each in api.callees if is_offered(each)]
        return [
            *self._methods(methods, of, (".",)),
            *nlargest(_MOST_FIELDS, fields, key=lambda each: self._interest(each.key)),
        ]

    def _seen_in_use(self, of: Type, *, is_static: bool) -> Iterator[Option]:
        """A library's source is not in the index, but calls to it are."""
        facts, api = self._facts, self._draft.members.of(of)
        if api.complete or of == UNKNOWN:
            return
        simple_name = of.simple_name
        own = {name for name, each in self._draft.variables.items() if each.name == of.name}
        passages = [(own, facts.prior + facts.visible)] + [
            (names, each.statements)
            for each in (*facts.main_routines, *facts.routines_using(of))
            if (names := {name for name, written in each.variables.items() if written == of.simple_name})
            or is_static
        ]
        calls = Counter(
            (statement[at + 2], len(argument_spans(statement, at + 3)))
            for names, statements in passages
            for statement in statements
            for at, token in enumerate(statement)
            if (token == simple_name if is_static else token in names)
            and statement[at + 1 : at + 4 : 2] == (".", "(")
            and is_name(statement[at + 2])
        )
        for (name, count), times in calls.most_common(_MOST_FIELDS):
            if name not in api.methods and name != "new":
                yield _library_method(name, count, times, UNKNOWN)

    def _interest(self, name: str) -> float:
        facts = self._facts
        seen = (name in facts.uses) + (name in facts.uses_in_file) + (name in facts.in_subject) / 4
        return 2 * share(words(name), facts.title) + seen

    def _methods(self, methods: Sequence[Callee], of: Type, dot: tuple[str, ...]) -> list[Option]:
        turns = self._turns(methods)
        if len(methods) > _MOST_METHODS:
            methods = nlargest(
                _MOST_METHODS,
                methods,
                key=lambda each: (
                    self._interest(each.symbol.name)
                    + turns[each][0]
                    + (each.symbol.name == "new")
                    - len(each.symbol.parameters) / 5
                    - len(each.symbol.name) / 50
                ),
            )
        overloads = Counter(each.symbol.name for each in methods)
        return [
            self._method(each, of, dot, [*turns[each], 1 / overloads[each.symbol.name]]) for each in methods
        ]

    def _turns(self, methods: Sequence[Callee]) -> dict[Callee, tuple[float, float, float]]:
        """Tests go through setters or getters in the order of their declarations, or of their own calls."""
        ages, turns = self._facts.ages, {}
        waiting, since = Counter[str](), dict[str, tuple[float, int]]()
        for each in methods:
            name = each.symbol.name
            verb = "get" if name.startswith("is") else name[:3]
            freshness, distance = since.get(verb, (0, 0))
            if name in ages:
                turns[each] = 0.0, 0.0, 0.0
                since[verb] = max((1 / ages[name], 0), (freshness, distance))
            else:
                waiting[verb] += 1
                since[verb] = freshness, distance + 1
                turns[each] = freshness / (1 + distance), freshness, 1 / waiting[verb]
        return turns

    def _method(self, callee: Callee, of: Type, dot: tuple[str, ...], placing: list[float]) -> Option:
        facts, symbol, owner = self._facts, callee.symbol, callee.owner
        name, returns = symbol.name, of if symbol.name == "new" else callee.returns()
        own, count = property_words(name), len(symbol.parameters)
        wants = [
            Want(wanted, words(label), "argument", name, at)
            for at, (label, wanted) in enumerate(map(callee.parameter, range(count)))
        ]
        supplies = [facts.supply(each.type) for each in wants]
        is_plain = [is_primitive(each.type) or each.type in (STRING, OBJECT, UNKNOWN) for each in wants]
        clues = [
            0,
            count / 2,
            not count,
            symbol.varargs,
            *placing,
            name_fit(self._draft, callee),
            bool(facts.target and facts.target.symbol == symbol),
            symbol in self._called,
            own in self._passed,
            max([likeness(own, each) for each in self._passed], default=0),
            owner.is_main,
            not owner.path,
            owner.symbol.name != of.name,
            "public" in symbol.modifiers,
            "@Deprecated" in symbol.modifiers,
            log1p(symbol.span[1] - symbol.span[0]) / 5 if symbol.span else 0,
            returns.name == of.name,
            sum(each.any for each in supplies) / (count or 1),
            sum(each.local for each in supplies) / 2,
            sum(each.unused for each in supplies),
            any(each.newest for each in supplies),
            all(is_plain),
            min(2, sum(not (each.any or plain) for each, plain in zip(supplies, is_plain, strict=True))),
            sum(each.name in self._variable_names for each in wants) / (count or 1),
            max([share(each.name + words(each.type.simple_name), facts.title) for each in wants], default=0),
            facts.may_throw_as_declared(callee),
            "@Override" in symbol.modifiers,
        ]
        spelled = NEW_GENERIC if name == "new" and owner.symbol.type_parameters else name
        return Option("method", (*dot, spelled, "("), returns, clues, (), wants, callee)


def _library_method(name: str, count: int, times_seen: int, returns: Type) -> Option:
    wants = [Want(UNKNOWN, (), "argument", name, at) for at in range(count)]
    return Option("method", (".", name, "("), returns, [log1p(times_seen), count / 2, not count], (), wants)
