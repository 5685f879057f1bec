"""Weighted choices. The generator is seeded, so the same commit gets the same test."""

from collections.abc import Mapping
from random import Random
from typing import TypeVar

Option = TypeVar("Option")


def pick(chance: Random, weights: Mapping[Option, float]) -> Option:
    return chance.choices(list(weights), list(weights.values()))[0]
