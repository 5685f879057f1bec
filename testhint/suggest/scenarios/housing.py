"""Finds the test classes that new tests can go in, and drafts one where a class has none."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from testhint.flags.related import is_runnable
from testhint.index.classes import Declared
from testhint.index.index import is_test_path, nearest_first, stem
from testhint.index.members import Members
from testhint.index.scope import Scope
from testhint.index.source import COMMENTS, Source, parts
from testhint.index.testcases import among_tests, method_of, tests_in, usual_test_names
from testhint.judge.maven.poms import module_of
from testhint.judge.trials import TestId
from testhint.suggest.scenarios.homes import Home

_FILES_SEARCHED_FOR_MODEL = 30


class Housing:
    def __init__(self, members: Members) -> None:
        self._members = members
        self._index = members.classes.index
        self._homes: dict[Declared, Home | None] = {}
        self._own: dict[str, Home | None] = {}

    def of_test(self, test: TestId) -> Home | None:
        classes = self._members.classes.in_file(test.path).values()
        return next(
            (self._home(each) for each in classes if each.symbol.binary_name == test.class_name), None
        )

    def of_class(self, path: str) -> Home | None:
        """The test class named after the file, which may be yet to be written."""
        if path not in self._own:
            self._own[path] = next(self._namesakes(path), None) or self._new_home(path)
        return self._own[path]

    def _home(self, owner: Declared) -> Home | None:
        if owner not in self._homes:
            lineage = (each for each, _ in self._members.classes.ancestors(owner.type) if each and each.path)
            model = next(filter(None, map(self._model_in, lineage)), None)
            self._homes[owner] = Home(self._members, owner, model) if model and is_runnable(owner) else None
        return self._homes[owner]

    def _model_in(self, owner: Declared) -> Scope | None:
        tests = [
            each
            for each in tests_in(self._members, self._index.readable_source(owner.path or ""))
            if each.owner is owner
        ]
        plain = [each for each in tests if (method := method_of(each)) and not method.parameters]
        return next(reversed(plain or tests), None)

    def _namesakes(self, path: str) -> Iterator[Home]:
        name, package = stem(path), self._index.symbols(path).package
        names = dict.fromkeys((self._name_for(name), *usual_test_names(name)))
        paths = [each for affixed in names for each in self._index.files_named(affixed)]
        for each in nearest_first(filter(is_test_path, paths), among_tests(path)):
            file = self._index.symbols(each)
            if file.package == package or f"{package}.{name}" in file.imports:
                yield from filter(None, map(self._home, self._members.classes.in_file(each).values()))

    def _name_for(self, class_name: str) -> str:
        return self._naming.replace("*", class_name)

    @cached_property
    def _naming(self) -> str:
        """As most test classes are named, with * for the class that they test."""
        names = (stem(each) for each in self._index.paths if is_test_path(each))
        forms = Counter(
            "Test*" if re.match("Test[A-Z]", each) else re.sub(r".+(?=[A-Z][a-z]+$)", "*", each)
            for each in names
        )
        usual = {"*Test": 3, "*Tests": 3, "Test*": 1}
        return max(
            (each for each in (*usual, *forms) if "*" in each),
            key=lambda each: forms[each] * usual.get(each, 0.5),
        )

    def _new_home(self, path: str) -> Home | None:
        """In the framework and manner of the nearest test of the same module."""
        tree, package = self._index.tree, self._index.symbols(path).package
        before, _, after = self._name_for("*").partition("*")
        nearest = nearest_first(filter(is_test_path, self._index.paths), among_tests(path))
        tests = (each for each in nearest if stem(each).startswith(before) and stem(each).endswith(after))
        for other in islice(tests, _FILES_SEARCHED_FOR_MODEL):
            owner = next(iter(self._members.classes.in_file(other).values()), None)
            model = owner and module_of(tree, other) == module_of(tree, path) and self._model_in(owner)
            if (
                model
                and (source := _skeleton(model, package, self._name_for(stem(path))))
                and source.path not in tree.entries
            ):
                self._index.imagine(source)
                (declared,) = self._members.classes.in_file(source.path).values()
                return Home(self._members, declared, model)
        return None


def _skeleton(model: Scope, package: str, name: str) -> Source | None:
    source, file, other = model.source, model.owner.file, model.owner.symbol.simple_name
    place = "/".join([*filter(None, file.package.split(".")), f"{other}.java"])
    if not source.path.endswith(f"/{place}"):
        return None
    path = source.path.removesuffix(place) + "/".join([*filter(None, package.split(".")), f"{name}.java"])
    first = parts(source.root)[0]
    # A licence header may be required, but a comment on the model's own class is not ours.
    has_header = first.type == "package_declaration" and source.root.children[0].type in COMMENTS
    method = method_of(model)
    is_junit3 = method and not any(
        each.startswith("@") for each in (*method.modifiers, *model.owner.symbol.modifiers)
    )
    if not is_junit3 and not (method and "@Test" in method.modifiers):
        return None
    access = "public " * ("public" in model.owner.symbol.modifiers)
    lines = [
        *[f"package {package};", ""] * bool(package),
        *["import junit.framework.TestCase;", ""] * bool(is_junit3),
        f"{access}class {name}{' extends TestCase' * bool(is_junit3)} {{",
        "}",
        "",
    ]
    header = source.text[: first.start_byte].removeprefix("\ufeff") if has_header else ""
    return Source(path, header + source.line_end.join(lines))
