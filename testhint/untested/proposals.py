"""Has the T5, the neighbours and the types propose a scenario's next statement."""

from collections.abc import Iterator
from dataclasses import replace

from testhint.suggest.checks import reads_as_check
from testhint.suggest.proposer import Proposer
from testhint.suggest.rendering import render
from testhint.suggest.scenarios.scenario import Scenario
from testhint.untested.seeds import act_in

_MOST_TAKEN = 6


def proposed_for(proposer: Proposer, scenario: Scenario, method_name: str) -> Iterator[Scenario]:
    """Each likely statement becomes the last step, and its call the act."""
    draft = scenario.written_into(scenario.home.blank(f"test{method_name[0].upper()}{method_name[1:]}"))
    pool = proposer.open_pool(draft)
    for path in {hit.path for hit in pool.hits}:
        scenario.home.learn_from(draft.members.classes.index.symbols(path))
    for candidate in [each for each in proposer.propose(pool) if each.vetting.is_sound][:_MOST_TAKEN]:
        code = render(candidate.statement)
        if scenario.act and not reads_as_check(candidate.statement):
            yield replace(scenario, steps=(*scenario.steps, code))
        scope = draft.scope_of(code)
        if act := act_in(scope, scope.node):
            yield replace(scenario, act=act)
