"""How likely a call is to make a difference to a changed method, or to show one that it made."""

from collections.abc import Callable, Collection, Iterable
from functools import cache

from testhint.index.members import Callee
from testhint.index.tokens import is_name, lex, words
from testhint.suggest.scenarios.makers import Way
from testhint.suggest.scenarios.subject import Subject

_EMPTY_WORDS = frozenset(("get", "set", "is", "has", "with", "add", "to", "of", "new", "string", "value"))


class Relevance:
    def __init__(self, subject: Subject, new_names: Collection[str]) -> None:
        self._members = subject.scope.members
        self._owner = subject.scope.owner
        self._new_names = new_names
        changed = lex("".join(subject.source.lines[line - 1] for line in sorted(subject.changed)))
        self._changed = {subject.name, *filter(is_name, changed)}
        self._named = {
            token for each in subject.bodies for token in subject.source.tokens(each.node) if is_name(token)
        }
        self._changed_words, self._words = _telling(self._changed), _telling(self._named)
        self._fields = self._named.intersection(subject.scope.unqualified.fields)
        self._api = subject.scope.unqualified
        self._name, self._is_void = subject.name, subject.source.field(subject.scope.node, "type") == "void"
        self.of = cache(self._of)

    def among(self, callees: Iterable[Callee]) -> dict[Callee, float]:
        return {each: self.of(each) for each in callees}

    def of_way(self, way: Way) -> float:
        if way.callee:
            return 1 + 2 * any(self.of_name(each.name) > 1 for each in way.callee.symbol.parameters)
        constant = way.code.rpartition(".")[2]
        return (
            8
            if constant in self._changed or constant in self._new_names
            else 3
            if constant in self._named
            else 1
        )

    def of_name(self, name: str) -> float:
        own = _telling([name])
        share = max(2 * len(own & self._changed_words), len(own & self._words)) / max(1, len(own))
        is_namesake = bool(own) and own == _telling([self._name])
        return 1 + 3 * share * share + 8 * (name in self._new_names) + is_namesake / 2

    def cannot_show(self, getter: str, test: Collection[str]) -> bool:
        """Whether the test calls a void method, and this one of its class shares no field with it."""
        is_known = any(each.owner.path for each in self._api.methods.get(getter, ()))
        if not (self._is_void and self._name in test and is_known):
            return False
        read = self._names_behind([getter])
        shared = read.intersection(self._names_behind(self._named), self._api.fields)
        return self._name not in read and not shared

    def _names_behind(self, names: Iterable[str]) -> set[str]:
        """Those, and the tokens of the class's methods that they lead to."""
        reached = list(names)
        for name in reached:
            for callee in self._api.methods.get(name, ()):
                reached += set(self._members.code_of(callee.owner, callee.symbol)).difference(reached)
        return set(reached)

    def _of(self, callee: Callee) -> float:
        is_kin = callee.owner.path == self._owner.path
        shared = self._fields.intersection(
            self._members.code_of(callee.owner, callee.symbol) if is_kin else ()
        )
        weight = self.of_name(callee.symbol.name) + 3 * bool(shared) + 5 * bool(shared & self._changed)
        return weight / 5 if "@Deprecated" in callee.symbol.modifiers else weight


def likeness_to(code: Iterable[str]) -> Callable[[str], float]:
    """Weighs a name by how much of it these tokens say."""
    said = _telling(code)
    return lambda name: 1 + 6 * len(_telling([name]) & said) / max(1, len(_telling([name])))


def _telling(names: Iterable[str]) -> set[str]:
    return {word.removesuffix("s") for name in names for word in words(name) if word not in _EMPTY_WORDS}
