"""The fields that a test class sets up for its tests."""

import re

from testhint.index.classes import Declared
from testhint.index.members import Field, Members
from testhint.index.testcases import is_test


class Fixtures:
    def __init__(self, members: Members, owner: Declared) -> None:
        self._classes = members.classes
        fields = {
            name: each
            for name, each in members.unqualified(owner).fields.items()
            if each.owner.path and not each.owner.is_main and "@Rule" not in each.symbol.modifiers
        }
        values = {name: self._value_given(each) for name, each in fields.items()}
        self.types = {
            name: each.type
            for name, each in fields.items()
            if values[name] or "@" in "".join(each.symbol.modifiers)
        }
        """Of those that hold something before a test starts."""
        self.mocks = [
            name
            for name, each in fields.items()
            if "@Mock" in each.symbol.modifiers or "mock(" in values[name]
        ]
        self.shared = {name for name, each in fields.items() if "static" in each.symbol.modifiers}

    def _value_given(self, field: Field) -> str:
        """The start of what is assigned to it outside the tests."""
        text, methods = (
            self._classes.index.readable_source(field.owner.path or "").text,
            field.owner.symbol.methods,
        )
        tests = [
            range(*each.span) for each in methods if each.span and is_test(self._classes, field.owner, each)
        ]
        for found in re.finditer(rf"\b{re.escape(field.symbol.name)}\s*=\s*([^=;]{{1,40}})", text):
            if found[1] != "null" and not any(found.start() in each for each in tests):
                return found[1]
        return ""
