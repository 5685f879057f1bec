"""The scenarios that a search starts from: the tests that come nearest to a changed method."""

from collections.abc import Iterator, Sequence

from testhint.index.scope import Scope
from testhint.judge.trials import TestId
from testhint.suggest.scenarios.homes import Home
from testhint.suggest.scenarios.housing import Housing
from testhint.suggest.scenarios.scenario import Scenario
from testhint.untested.callers import Caller
from testhint.untested.gaps import Gap, GapFinder
from testhint.untested.seeds import may_be_extended, own_tests, scope_of_test, seeds_from

_MOST_OTHER_HOMES = 2
_MOST_TESTS_READ = 40


def starts_for(
    gap: Gap, callers: Sequence[Caller], finder: GapFinder, housing: Housing, count: int
) -> dict[Home, list[Scenario]]:
    """By test class, the class's own first. Its list may be empty."""
    subject, wanted = gap.subject, {each.name for each in callers}
    own = housing.of_class(subject.source.path)
    starts: dict[Home, list[Scenario]] = {own: []} if own else {}
    extended = 0
    for home, test, lines in _nearest_tests(gap, finder, housing, own, wanted):
        is_new_home = home not in starts
        is_needless = not lines and own and not own.is_new and home is not own
        if (
            is_needless
            or (is_new_home and len(starts) > _MOST_OTHER_HOMES)
            or len(starts.get(home, ())) >= (count if home is own else count / 2)
        ):
            continue
        found = starts.setdefault(home, [])
        is_about_it = not wanted.isdisjoint(test.source.tokens(test.node))
        if is_about_it and lines & gap.lines and extended < count / 6 and may_be_extended(home, test):
            found.append(Scenario(home, (), "", test))
            extended += 1
        found += seeds_from(home, test, wanted)
    if (
        own
        and not starts[own]
        and (caller := next((each for each in callers if each.scope.owner.path != subject.source.path), None))
    ):
        other = housing.of_class(caller.scope.source.path)
        starts |= {other: []} if other and not other.is_new and other not in starts else {}
    return starts


def _nearest_tests(
    gap: Gap, finder: GapFinder, housing: Housing, own: Home | None, wanted: set[str]
) -> Iterator[tuple[Home, Scope, frozenset[int]]]:
    """With the lines of the changed method that each runs. One for each way through it comes first."""
    ways: dict[frozenset[int], list[TestId]] = {}
    for test, lines in finder.lines_by_test(gap.subject.source.path).items():
        ways.setdefault(lines & gap.subject.lines, []).append(test)
    ranked = [
        ((not lines, turn, -len(lines & gap.lines), -len(lines)), test, lines)
        for lines, tests in ways.items()
        for turn, test in enumerate(sorted(tests, key=lambda each: not own or each.path != own.source.path))
    ]
    found = [
        (home, scope, lines)
        for _, test, lines in sorted(ranked, key=lambda each: each[0])[:_MOST_TESTS_READ]
        if (home := housing.of_test(test)) and (scope := scope_of_test(home, test))
    ]
    yield from (each for each in found if each[2])
    others = [(own, test, frozenset[int]()) for test in own_tests(own)] if own else []
    others += [each for each in found if not each[2]]

    def remoteness(test: Scope) -> tuple[bool, int]:
        return not any(
            name in test.source.of(test.node) for name in wanted
        ), test.node.end_byte - test.node.start_byte

    yield from sorted(others, key=lambda each: remoteness(each[1]))[:_MOST_TESTS_READ]
