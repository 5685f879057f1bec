"""Names a test after the behaviour that it shows, such as addRejectsZeroQuantity."""

import re
from itertools import count

from testhint.index.tokens import words
from testhint.suggest.scenarios.expectations import Check
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.readings import BLANKS, INTERACTION, SAME_OBJECT
from testhint.suggest.scenarios.subject import Subject
from testhint.untested.circumstances import Words, in_words, odd_argument, settings_of
from testhint.untested.plans import Plan

_CONSTRUCTOR = ("constructor",)
_ACCESSORS = ("get", "is", "has", "can", "as", "to")
_MOST_WORDS = 10
_MOST_WORDS_OF_A_VALUE = 3


def name_for(plan: Plan, subject: Subject) -> str:
    """No other method of its class has it."""
    home, action = plan.witness.scenario.home, _action(plan, subject)
    settings = [each for each in settings_of(plan.witness, subject) if each[1:] != action]
    usual = next((each for each in settings if each[0] != "with"), ())
    odd = odd_argument(plan.witness.scenario, subject)
    base = (*action, *_outcome(plan, action, odd, usual))
    if len(base) > _MOST_WORDS:
        base = (*action, *_outcome(plan, action, odd, ()))
    options = [base] * (base != action) + [(*base, *each) for each in settings if each[0] not in base]
    names = [_in_the_manner_of(home, each) for each in options or [(*action, "works")]]
    numbered = (f"{names[0]}{number}" for number in count(2))
    name = next((each for each in names if each not in home.names_taken), "") or next(
        each for each in numbered if each not in home.names_taken
    )
    home.names_taken.add(name)
    return name


def _in_the_manner_of(home: Home, own: Words) -> str:
    names = [each.name for each in home.tests] or [home.model.name]
    own = tuple(each for each in own if each.isascii() and each.isalnum())
    if sum(each.startswith("test") for each in names) * 2 > len(names) or not own or own[0].isdigit():
        own = ("test", *own)
    if sum(each.islower() and "_" in each for each in names) * 2 > len(names):
        return "_".join(own)
    return own[0] + "".join(map(str.capitalize, own[1:]))


def _action(plan: Plan, subject: Subject) -> Words:
    """The act if its result is checked, or else the changed method if the test calls it."""
    scenario, is_of_state = plan.witness.scenario, plan.checks and plan.checks[0].part.root
    if (
        is_of_state
        and subject.name in scenario.tokens
        and subject.name != subject.scope.owner.symbol.simple_name
    ):
        return words(subject.name)
    name = scenario.draft.scope.source.field(scenario.call, "name") if scenario.call else ""
    return words(name) or _CONSTRUCTOR


def _outcome(plan: Plan, action: Words, odd: Words, setting: Words) -> Words:
    """`odd` is an argument such as `null name`."""
    if plan.witness.now.failure:
        thrown = words(re.split(r"[.$]", plan.witness.now.exception)[-1])
        return ("rejects", *odd) if odd else ("throws", *(setting or thrown))
    if not plan.checks:
        return ("accepts", *odd) if odd else ("succeeds", *setting)
    check = plan.checks[0]
    if check.part.root and odd and _is_blank(check):
        return ("ignores", *odd)
    is_state = check.part.root or (check.part.getters and action == _CONSTRUCTOR)
    return (
        *(_effect(check, action) if is_state else _result(check, action)),
        *(("for", *odd) if odd else setting),
    )


def _effect(check: Check, action: Words) -> Words:
    if check.part.path.startswith(INTERACTION):
        return ("calls", *words(check.part.names[0]))
    what = _what_is_read(check) or words(check.part.root)
    if _is_blank(check):
        return ("leaves", *what, "false" if check.seen.literal == "false" else "empty")
    return ("takes", "effect") if set(what) <= set(action) else ("sets", *what)


def _result(check: Check, action: Words) -> Words:
    seen, what = check.seen, _what_is_read(check)
    if what and not set(what) <= set(action):
        return ("returns", *("not",) * (seen.literal == "false"), *what)
    if seen.literal == "0" and check.part.path.endswith(("size()", "length")):
        return ("returns", "empty")
    if seen.type_name == SAME_OBJECT:
        return ("returns", "same", *words(seen.literal or ""))
    value = in_words((seen.literal or "").removeprefix(f"{seen.type_name}.")) if seen.literal else ()
    is_of_whole = not check.part.path.endswith(("size()", "length"))
    return ("returns", *value) if is_of_whole and 0 < len(value) <= _MOST_WORDS_OF_A_VALUE else ()


def _what_is_read(check: Check) -> Words:
    own = words(check.part.getters[-1]) if check.part.getters else ()
    return own[1:] if own[1:] and own[0] in _ACCESSORS else own


def _is_blank(check: Check) -> bool:
    return check.seen.literal in BLANKS or check.seen.elements == ()
