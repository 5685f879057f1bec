"""Spreads a short list's places over several groups."""

from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import TypeVar

Item = TypeVar("Item")


def in_turns(groups: Iterable[Iterable[Item]]) -> list[Item]:
    """The first of each group, then the second of each, and so on."""
    return [each for each in chain.from_iterable(zip_longest(*groups)) if each is not None]
