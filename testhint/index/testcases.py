"""Which methods are tests, and which class they are about."""

import re
from collections.abc import Collection, Iterator

from testhint.index.classes import Classes, Declared
from testhint.index.index import Index, is_test_path, nearest_first, stem
from testhint.index.members import Members
from testhint.index.scope import Scope, scopes_in
from testhint.index.source import Source
from testhint.index.symbols import Method
from testhint.judge.trials import TestId

TEST_ANNOTATIONS = frozenset(("@Test", "@ParameterizedTest", "@RepeatedTest"))
DISABLED = frozenset(("@Disabled", "@Ignore"))
SET_UP = (("@BeforeClass", "@BeforeAll"), ("@Before", "@BeforeEach", "@BeforeMethod"))
TEAR_DOWN = (("@After", "@AfterEach", "@AfterMethod"), ("@AfterClass", "@AfterAll"))
_AFFIXES = re.compile(r"^(?:Abstract)?(?:Test(?=[A-Z]))?|(?:Unit|Integration)?(?:Tests?|TestCase|IT|Spec)$")


def is_test(classes: Classes, owner: Declared, method: Method) -> bool:
    if TEST_ANNOTATIONS.intersection(method.modifiers):
        return True
    if (
        "public" not in method.modifiers
        or "static" in method.modifiers
        or method.returns.name != "void"
        or method.name == "new"
    ):
        return False
    if "@Test" in owner.symbol.modifiers:
        return not any(modifier.startswith("@") for modifier in method.modifiers)
    is_junit3 = any(each.name == "junit.framework.TestCase" for _, each in classes.ancestors(owner.type))
    return is_junit3 and method.name.startswith("test") and not method.parameters


def method_of(scope: Scope) -> Method | None:
    return next((each for each in scope.owner.symbol.methods if each.span == scope.node.byte_range), None)


def tests_in(members: Members, source: Source, lines: Collection[int] | None = None) -> Iterator[Scope]:
    for scope in scopes_in(members, source, lines):
        if (method := method_of(scope)) and is_test(members.classes, scope.owner, method):
            yield scope


def id_of(test: Scope) -> TestId:
    return TestId(test.source.path, test.owner.symbol.binary_name, test.name)


def is_disabled(classes: Classes, test: TestId) -> bool:
    owners = (
        each for each in classes.in_file(test.path).values() if each.symbol.binary_name == test.class_name
    )
    lineage = [each.symbol for owner in owners for each, _ in classes.ancestors(owner.type) if each]
    methods = (method for each in lineage for method in each.methods if method.name == test.method)
    return any(DISABLED.intersection(each.modifiers) for each in (*lineage[:1], next(methods, None)) if each)


def may_hold_tests(index: Index, path: str) -> bool:
    """Without parsing it. A class that only inherits its tests has to say so by its name."""
    names = ("TestCase", *(each[1:] for each in TEST_ANNOTATIONS))
    return subject_name(stem(path)) != stem(path) or any(path in index.mentioning(each) for each in names)


def usual_test_names(class_name: str) -> tuple[str, ...]:
    return f"{class_name}Test", f"{class_name}Tests", f"Test{class_name}"


def among_tests(path: str) -> str:
    """Where a main file would lie if it were a test."""
    return path.replace("/main/", "/test/")


def subject_name(test_class_name: str) -> str:
    return _AFFIXES.sub("", test_class_name)


def subject_of(classes: Classes, test_class: Declared) -> Declared | None:
    """The main class that a test class is named after: Cart for CartTest, and for CartDiscountTest too."""
    *_, outermost = classes.outward(test_class)
    name = subject_name(outermost.symbol.simple_name)
    ends = [match.start() for match in re.finditer(r"(?<=.)[A-Z_\d]|$", name)]
    for end in reversed(ends):
        paths = [path for path in classes.index.files_named(name[:end]) if not is_test_path(path)]
        mirror = (test_class.path or "").replace("/test/", "/main/")
        for path in nearest_first(paths, mirror)[:1]:
            return next(iter(classes.in_file(path).values()), None)
    return None
