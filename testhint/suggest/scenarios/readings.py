"""What one run of a scenario showed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from testhint.judge.trials import Coverage, Failure, Observation
from testhint.suggest.scenarios.subject import Subject

BLANKS = ("null", "false", "0", "0L", "0.0", '""')
INTERACTION = "!"
"""Starts the path of a call that a mock received."""
SAME_OBJECT = "="
"""Stands for the type of a value that a variable of the test holds too. Its literal is that variable."""
_OF_CONTAINERS = ("get", "size", "length", "isPresent", "build", "toString")


class Part(NamedTuple):
    """Something that a test can read."""

    root: str
    """A variable, or nothing for the act's result."""
    path: str

    @property
    def names(self) -> list[str]:
        """Of the methods and fields along the path."""
        return re.findall(r"[.!](\w+)", re.sub(r"\([^()]+\)", "()", self.path))

    @property
    def getters(self) -> list[str]:
        """Those of the names that say what is read."""
        return [each for each in self.names if each not in _OF_CONTAINERS]


@dataclass(frozen=True)
class Reading:
    status: Literal["returned", "threw", "broke", "does-not-compile", "unknown"]
    """`broke`: it failed before the act. `unknown`: it hung, or did not run."""
    values: Mapping[Part, Observation] = field(default_factory=dict)
    failure: Failure | None = None
    coverage: Coverage = field(default_factory=Coverage)

    @property
    def exception(self) -> str:
        return self.failure.exception if self.failure else ""

    @property
    def has_blank_result(self) -> bool:
        seen = self.values.get(Part("", ""))
        return seen is not None and (seen.literal in BLANKS or seen.elements == ())

    def lines_of(self, subject: Subject) -> frozenset[int]:
        """Those that ran. Coverage misses a line whose call throws."""
        covered = (line for path, line in self.coverage.lines if path == subject.source.path)
        return subject.lines.intersection((*covered, *self._frames_in(subject)))

    def line_of_throw(self, subject: Subject) -> int | None:
        """Where in the subject's file the exception came through first."""
        return next(iter(self._frames_in(subject)), None)

    def _frames_in(self, subject: Subject) -> list[int]:
        outer = subject.scope.owner.symbol.binary_name.partition("$")[0]
        frames = self.failure.frames if self.failure else ()
        return [line for name, line in frames if name.partition("$")[0] == outer]

    def shared_with(self, again: "Reading") -> "Reading | None":
        """What a second run showed too."""
        if (self.status, self.exception) != (again.status, again.exception):
            return None
        return replace(
            self,
            values={part: each for part, each in self.values.items() if not self.disagrees_on(part, again)},
        )

    def disagrees_on(self, part: Part, other: "Reading") -> bool:
        """Whether a check of the part, written from this reading, would fail in the other."""
        if other.status != "returned":
            return other.status in ("threw", "broke")
        return part not in other.values or content(other.values[part]) != content(self.values[part])

    def disagrees(self, other: "Reading") -> bool:
        if self.status == "threw":
            return other.status == "returned" or (
                other.status == "threw" and other.exception != self.exception
            )
        return other.status in ("threw", "broke") or any(
            self.disagrees_on(part, other) for part in self.values
        )


def content(seen: Observation) -> object:
    """Which class of list or map it is makes no difference to a test."""
    if seen.literal or seen.elements is not None:
        return seen.literal, tuple(map(content, seen.elements or ()))
    return "" if seen.type_name.startswith("java.") or "$" in seen.type_name else seen.type_name
