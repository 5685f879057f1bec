import numpy as np
import pytest

from testhint.flags.clues import Clues
from testhint.flags.elsewhere import Elsewhere
from testhint.flags.encoding import Encoder, stack
from testhint.flags.habits import Habits
from testhint.flags.mending import name_repairs, syntax_repairs
from testhint.flags.related import related_files
from testhint.flags.repeats import repeats_itself
from testhint.flags.scoring import FixRanker
from testhint.flags.sites import find_sites
from testhint.flags.suspicion import strongest_per_line
from testhint.flags.wording import reason
from testhint.index.source import Source
from testhint.runtime.folders import BUNDLED
from testhint.runtime.sessions import Runtime
from testhint.targets import Target
from tests.sources import method, path_of, project

POINT = """class Point {
    private int left;
    private int top;
    private String label;

    int getLeft() { return left; }
    int getTop() { return top; }
    String getLabel() { return label; }
    void move(int left, int top) {
        this.left = left;
        this.top = top;
    }
    void follow(Point other, boolean quietly) {
        int left = other.getLeft();
        int top = other.getTop();
        if (other.label != null && !quietly) {
            move(left, top);
        }
    }
}"""


def ranked(code, is_audit=True):
    members = project(Point=code)
    source = members.classes.index.source(path_of("Point"))
    fixes = [
        fix for batch in FixRanker(Runtime(), is_audit=is_audit).fixes(members, source, None) for fix in batch
    ]
    return source, sorted(fixes, key=lambda fix: -fix.odds)


def test_only_choices_that_type_check_are_offered():
    sites = find_sites(method(project(Point=POINT), "Point", "follow"))
    choices = {(site.kind, site.written): {choice.text for choice in site.choices[1:]} for site in sites}
    assert choices["method", "getLeft"] == {"getTop", "hashCode"}
    assert choices["variable", "left"] == {"top"}
    assert choices["operator", "!="] == {"=="}
    assert choices["negation", "!"] == {""}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("this.top = top", "this.top = left"),
        ("top = other.getTop()", "top = other.getLeft()"),
        ("move(left, top)", "move(top, left)"),
        ("{ return top; }", "{ return left; }"),
    ],
)
def test_the_model_ranks_the_repair_of_a_slip_first(right, wrong):
    source, fixes = ranked(POINT.replace(right, wrong))
    assert fixes[0].applied_to(source) == f"package shop;\n{POINT}"


def test_sound_code_raises_no_doubt():
    assert max(fix.doubt for fix in ranked(POINT)[1]) < FixRanker(Runtime()).thresholds.high


def test_a_plain_slip_is_flagged_by_default():
    source, fixes = ranked(POINT.replace("this.top = top", "this.top = left"), is_audit=False)
    (flag,) = strongest_per_line(source, fixes, FixRanker(Runtime()).thresholds.low_without_build)
    assert (flag.old, flag.new) == ("left", "top")


def test_a_setter_that_ignores_its_value_is_doubted():
    source, fixes = ranked("class Point { boolean on; void setOn(boolean on) { this.on = true; } }")
    (flag,) = strongest_per_line(source, fixes, FixRanker(Runtime()).thresholds.high)
    assert (flag.old, flag.new, reason(flag, source)) == ("true", "on", "`on` is never used")


def test_an_argument_may_be_one_that_another_overload_takes():
    code = "class Point { void put(int a) {} void put(String a) {} void go(int size, String name, Point p) { put(size); } }"
    sites = find_sites(method(project(Point=code), "Point", "go"))
    assert [choice.text for choice in sites[-1].choices] == ["size", "name"]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("return a.matches(b);", "return !a.matches(b);"),
        ("return b > 0 && (a instanceof Point);", "return b > 0 && !(a instanceof Point);"),
        ("a.open(); return a.close();", "a.open(); return a.open();"),
        ("return a.log(b, true);", "return a.log(true, b);"),
    ],
)
def test_fixes_that_the_model_cannot_score_are_offered_for_tracing(wrong, right):
    source, fixes = ranked(f"class Point {{ boolean is(Library a, int b) {{ {wrong} }} }}")
    assert source.text.replace(wrong, right) in [fix.applied_to(source) for fix in fixes]


def test_a_base_class_is_related_to_the_tests_that_reach_it():
    members = project(
        Base="class Base {}",
        Box="class Box extends Base {}",
        Shelf="class Shelf { Box box; }",
        StoreTest="class StoreTest { Shelf shelf; }",
        OtherTest="class OtherTest {}",
    )
    target = Target(members.classes.index.source(path_of("Base")), (), ())
    assert [each.path for each in related_files(members, [target])] == [path_of("StoreTest")]


def test_among_many_remote_tests_a_like_name_counts():
    tests = {
        f"{name}Test": f"class {name}Test {{ Shop shop; }}"
        for name in [*(f"Any{n}" for n in range(30)), "Tax"]
    }
    members = project(
        TaxRule="class TaxRule {}",
        Rules="class Rules { TaxRule rule; }",
        Shop="class Shop { Rules rules; }",
        **tests,
    )
    target = Target(members.classes.index.source(path_of("TaxRule")), (), ())
    assert related_files(members, [target])[0].path == path_of("TaxTest")


def test_a_field_is_no_use_of_the_local_with_its_name():
    def is_otherwise_unused(statement):
        code = POINT.replace("this.top = top;", f"{statement} this.label = label + left;")
        scope = method(project(Point=code), "Point", "move")
        site = find_sites(scope)[-1]
        rows = Clues(scope, Habits(scope.source)).of(site)
        return rows[[choice.text for choice in site.choices].index("top")][3]

    assert is_otherwise_unused("this.top = 0;")
    assert not is_otherwise_unused("left = top;")


@pytest.mark.parametrize(
    ("body", "repeats"),
    [
        ("left = 1; left = 2;", True),
        ("left = 1; left = left * 2;", False),
        ("left = 1; if (top > 0) { go(); } left = 2;", False),
        ("map.put(left, 1); map.put(left, 2);", True),
        ("map.put(1, left); map.put(2, left);", False),
        ("if (left > 0) {} else if (top < 0) {} else if (left > 0) {}", True),
        ("if (left > 0 && top > 0 && left > 0) {}", True),
        ("if (top > 0 && left > 0 || top < 0 && left > 0) {}", False),
    ],
)
def test_code_that_repeats_itself_is_told(body, repeats):
    scope = method(project(Point=f"class Point {{ void go(int left, int top) {{ {body} }} }}"), "Point", "go")
    site = next(each for each in find_sites(scope) if each.written == "left")
    assert repeats_itself(scope.source, site, "left") == repeats


def test_only_a_few_like_named_files_are_read_for_idioms():
    others = {f"Other{number}": "class A { int a = b.left(); }" for number in range(40)}
    index = project(Point=POINT, EndPoint="class EndPoint { int a = b . top(); }", **others).classes.index
    elsewhere = Elsewhere(index, path_of("Point"))
    assert [elsewhere.count(each) for each in ("b.top()", "b.left()", "getLeft")] == [1, 15, 0]


def test_a_doubt_says_why():
    source, fixes = ranked(POINT.replace("this.top = top", "this.top = left"))
    assert reason(fixes[0], source) == "`top` is never used"


def test_the_clues_of_a_site_do_not_tell_what_is_written_there():
    def clues(code):
        scope = method(project(Point=code), "Point", "move")
        passage, sites = next(Encoder([]).passages(scope, Habits(scope.source), find_sites(scope)))
        rows = stack([passage])["choice_clues"][-len(sites[-1].choices) :]
        return {choice.text: row for choice, row in zip(sites[-1].choices, rows, strict=True)}

    np.testing.assert_equal(clues(POINT), clues(POINT.replace("this.top = top", "this.top = left")))


def test_a_long_method_is_scored_to_its_end():
    body = "".join(f"left += {number} * top;\n" for number in range(3, 300))
    source, fixes = ranked(f"class Point {{ void grow(int left, int top) {{\n{body}}} }}")
    assert {source.line_of(fix.start) for fix in fixes if fix.site} == set(range(3, 300))


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("a = b(1)\n", "a = b(1);\n"), ("a = b(1;\n", "a = b(1);\n"), ("a = b(1));\n", "a = b(1);\n")],
)
def test_one_token_mends_a_syntax_error(wrong, right):
    source = Source("A.java", f"class A {{ void a() {{\n{wrong}c(); }} }}")
    assert next(syntax_repairs(source, source.text.index("\nc()") - 1)).applied_to(
        source
    ) == source.text.replace(wrong, right)


def test_a_misspelt_member_is_looked_up_on_its_receiver():
    members = project(Point=POINT, Use="class Use { int use(Point point) { return point.getLetf(); } }")
    source = members.classes.index.source(path_of("Use"))
    assert next(name_repairs(members, source, source.text.index(".getLetf"))).new == "getLeft"


def test_the_bundled_models_have_cards_and_fit_their_limit():
    assert [card.parent.name for card in sorted(BUNDLED.glob("*/README.md"))] == ["lstm-am", "t5"]
    assert sum(file.stat().st_size for file in BUNDLED.rglob("*")) < 25_000_000
