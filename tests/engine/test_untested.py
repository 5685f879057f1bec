import re
from dataclasses import replace
from random import Random

import pytest

from testhint.flags.related import RelatedFile
from testhint.flags.testrun import TestRun
from testhint.index.symbols import Type
from testhint.judge.trials import Coverage, TestId, TestResult
from testhint.suggest.scenarios.harm import Harm
from testhint.suggest.scenarios.housing import Housing
from testhint.suggest.scenarios.patterns import samples_of
from testhint.targets import Target
from testhint.untested.before import Before
from testhint.untested.circumstances import in_words
from testhint.untested.memory import CoverageMemory
from testhint.untested.seeds import seeds_from
from testhint.untested.subjects import subjects_of
from tests.sources import JUNIT, method, path_of, project


def changed_members(old, new):
    members = project(Cart=f"class Cart {{\nint size;\n{new}\n}}")
    index = members.classes.index
    source = index.source(path_of("Cart"))
    before = Before(index, {source.path: f"package shop;\nclass Cart {{\nint size;\n{old}\n}}"})
    lines = range(4, len(source.lines))
    return list(subjects_of(members, Target(source, lines, lines), before))


def test_a_finding_points_at_code_and_not_at_its_comment():
    (subject,) = changed_members("void f() {\n}", "void f() {\n// Once more\nsize += 2;\n}")
    start, end = replace(subject, changed=frozenset((5, 6))).changed_span
    assert subject.source.text[start:end] == "size += 2;"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("int f(int a) { return a + 1; }", "int f(int a) { return a + 2; }", {"f": True}),
        ("", "int f(int a) { return a + size; }", {"f": True}),
        ("int f(int a) { return a + 1; }", "public int f(final int b) {\n return b\n + 1; /* one */ }", {}),
        ("int f(int a) { return a + size; }", "int g(int a) { return a + size; }", {}),
        (
            "int f(int a) { return Math.abs(a - size); }",
            "int g(int a, int b) { return Math.abs(size - a); }",
            {"g": False},
        ),
        ("", "int f() { return Math.abs(size); }", {"f": True}),
        (
            "int f(int a) { return a + size; }",
            "int g(int a) { return a + size; } int h() { return g(size()); }",
            {"h": False},
        ),
        ("", "int getSize() { return size; } void setSize(int s) { this.size = s; }", {}),
        ("", "Class<String> getKind() { return String.class; }", {}),
        ("", 'public String toString() { return "a" + size; }', {}),
        ("", 'void f() { log.debug("a" + size); }', {}),
    ],
)
def test_only_new_logic_is_a_subject(old, new, expected):
    assert {each.name: each.is_new_logic for each in changed_members(old, new)} == expected


@pytest.mark.parametrize(
    ("body", "is_harmful"),
    [
        ("new java.io.File(name).delete();", True),
        ("store(name);", True),
        ("current = name;", True),
        ("new Sender().send(name);", True),
        ('System.setProperty(name, "1");', True),
        ("new StringBuilder(name).delete(0, 1);", False),
    ],
)
def test_made_up_arguments_stay_away_from_the_outside(body, is_harmful):
    members = project(
        Cart=f"import jakarta.mail.Sender; class Cart {{ static String current; void act(String name) {{ {body} }} void store(String name) {{ Files.write(name); }} }}",
        CartTest='class CartTest { void test() { new Cart().act("a"); } }',
    )
    assert Harm(members).may_come_of([method(members, "CartTest", "test")]) == is_harmful


@pytest.mark.parametrize(("store", "is_harmful"), [("new DiskStore()", True), ("new NoStore()", False)])
def test_harm_is_followed_through_an_interface(store, is_harmful):
    members = project(
        Store="interface Store { void drop(String name); }",
        DiskStore="class DiskStore implements Store { public void drop(String name) { Files.delete(name); } }",
        NoStore="class NoStore implements Store { public void drop(String name) {} }",
        Cart="class Cart { Store store; Cart(Store s) { store = s; } void act(String name) { store.drop(name); } }",
        CartTest=f'class CartTest {{ Cart cart = new Cart({store}); void test() {{ cart.act("a"); }} }}',
    )
    assert Harm(members).may_come_of([method(members, "CartTest", "test")]) == is_harmful


def test_seeds_keep_a_tests_set_up_and_drop_its_checks():
    members = project(
        Cart="class Cart { void add(String item) {} int total() { return 0; } }",
        CartTest=JUNIT
        + """class CartTest {
          @Test void adds() { int unused = 1; Cart cart = new Cart(); assertEquals(0, cart.total()); check(cart, "pen"); }
          void check(Cart cart, String item) { cart.add(item); assertEquals(1, cart.total()); }
        }""",
    )
    home = Housing(members).of_class(path_of("Cart"))
    seed = seeds_from(home, method(members, "CartTest", "adds"), {"add"})[0]
    assert (seed.steps, seed.act) == (("Cart cart = new Cart();", 'String item = "pen";'), "cart.add(item)")


def test_coverage_orders_the_next_commits_tests():
    index = project(
        Cart="class Cart {}",
        ATest="class ATest {}",
        BTest="class BTest {}",
        CTest="class CTest {}",
        DTest="class DTest {}",
    ).classes.index
    cart, run = path_of("Cart"), TestRun(None, None)
    for name, lines in (("ATest", ()), ("CTest", [(cart, 1)]), ("DTest", [(cart, 1)])):
        test = TestId(path_of(name), name, "test")
        run.results[test] = TestResult(test, "passes", coverage=Coverage(frozenset(lines)))
        run.files_run_whole.add(test.path)
    CoverageMemory(index, [cart]).learn(run, [])
    assert CoverageMemory(index, [cart]).may_run(RelatedFile(path_of("ATest"), cart, 1))
    CoverageMemory(index, [cart]).learn(run, [cart])
    memory = CoverageMemory(index, [cart])
    ordered = memory.ordered([RelatedFile(path_of(name), cart, 1) for name in ("ATest", "BTest", "CTest")])
    assert [each.path for each in ordered] == list(map(path_of, ("CTest", "DTest", "BTest", "ATest")))
    assert [memory.may_run(each) for each in ordered] == [True, True, True, False]


def test_a_new_file_is_named_as_the_projects_tests_are():
    members = project(
        Cart="class Cart<B extends Cart<B>> {}", TestTill=JUNIT + "class TestTill { @Test void pays() {} }"
    )
    home = Housing(members).of_class(path_of("Cart"))
    assert (home.source.path, home.is_new) == (path_of("TestCart"), True)
    assert home.spell(Type("shop.Cart")) == "Cart"


@pytest.mark.parametrize(
    ("written", "pattern"),
    [
        (r"^\\d{3}-[^,]+\\.\\p{Alnum}+$", r"\d{3}-[a-c]+\.[a-c]+"),
        (r"(?<key>\\w+)=\"(.*)\"", r'\w+=\\"\w*\\"'),
    ],
)
def test_a_pattern_in_the_code_gives_strings_that_match(written, pattern):
    samples = samples_of(written, Random(1))
    assert samples and all(re.fullmatch(pattern, each) for each in samples)
    assert samples_of("plain text", Random(1)) == samples_of(r"[a-z&&(\\d", Random(1)) == []


def test_values_are_said_in_words():
    said = [in_words(each) for each in ("ACTUAL", "12L", "0", '"%"', '"two words"', "1.5")]
    assert said == [("actual",), ("12",), ("zero",), ("percent", "sign"), ("two", "words"), ()]


def test_harm_is_seen_in_a_method_that_was_first_met_from_afar():
    calls = "".join(f"static void step{each}() {{ step{each + 1}(); }}" for each in range(5))
    members = project(
        Cart=f"class Cart {{ {calls} static void step5() {{ System.exit(1); }} }}",
        CartTest="class CartTest { void far() { Cart.step0(); } void near() { Cart.step4(); } }",
    )
    harm = Harm(members)
    harm.may_come_of([method(members, "CartTest", "far")])
    assert harm.may_come_of([method(members, "CartTest", "near")])


@pytest.mark.parametrize(
    ("new", "is_reshaped"),
    [
        ('int length = a.length(); return length > 1 && a.startsWith("-");', True),
        ("return a.length() > 1 && a.startsWith(PREFIX);", True),
        ('List<String> all = of(a); return a.length() > 1 && a.startsWith("-");', True),
        ('return isLong(a) && a.startsWith("-");', True),
        ('return a.length() >= 1 && a.startsWith("-");', False),
        ('return a.length() > 1 && a.startsWith("+");', False),
        ("return a.length() > 1;", False),
    ],
)
def test_a_change_that_decides_nothing_new_looks_like_a_refactoring(new, is_reshaped):
    old = 'return a.length() > 1 && a.startsWith("-");'
    (subject,) = changed_members(*(f"boolean f(String a) {{ {body} }}" for body in (old, new)))
    assert subject.is_reshaped == is_reshaped
