"""What a scenario's objects could be asked with a key, which no walk through their getters finds."""

from collections.abc import Sequence
from dataclasses import replace

from testhint.index.members import is_visible
from testhint.index.symbols import STRING, VOID
from testhint.index.tokens import is_string, words
from testhint.suggest.scenarios.makers import is_instance_method
from testhint.suggest.scenarios.relevance import Relevance
from testhint.suggest.scenarios.scenario import Scenario

_MOST_LOOKUPS = 6
_ASKING = ("get", "has", "contains", "find")


def with_lookups(scenario: Scenario, keys: Sequence[str], relevance: Relevance) -> Scenario:
    """`keys` are the strings that the changed lines name. The scenario's own are tried after them."""
    home, variables = scenario.home, scenario.draft.variables
    keys = list(dict.fromkeys([*keys, *filter(is_string, reversed(scenario.tokens))]))[:4]
    weights = {
        (name, f".{each.symbol.name}({key})"): relevance.of(each) / (1 + at)
        for name in scenario.watched
        if name not in scenario.mocks
        for each in home.members.of(variables[name]).callees
        if each.owner.path
        and is_instance_method(each)
        and len(each.parameters) == 1
        and words(each.symbol.name)[0] in _ASKING
        if each.parameters == [STRING]
        and each.returns() != VOID
        and is_visible(each, home.owner)
        and relevance.of(each) > 2
        for at, key in enumerate(keys)
    }
    return replace(scenario, lookups=tuple(sorted(weights, key=lambda each: -weights[each])[:_MOST_LOOKUPS]))
