import pytest

from testhint.index.tokens import lex, mask_strings
from testhint.runtime.sessions import Runtime
from testhint.suggest.composer.wording import Wording
from testhint.suggest.proposer import Proposer
from testhint.suggest.rendering import render
from testhint.suggest.shelves import Library
from testhint.suggest.style import style_of
from tests.sources import GAP, JUNIT, draft, project

SHOP = {
    "Item": "public class Item { public Item(String name) {} }",
    "Basket": """public class Basket {
        public void add(Item item) {}
        public void clear() {}
        public int size() { return 0; }
        public boolean contains(Item item) { return false; }
        private void addTax() {}
    }""",
}
ASSERTJ = "import static org.assertj.core.api.Assertions.assertThat;\nimport org.junit.Test;\n"


def gap_in(methods, imports=JUNIT):
    return draft(project(**SHOP, BasketTest=f"{imports}class BasketTest {{ {methods} }}"), "BasketTest")


def composed(gap):
    proposer = Proposer(gap.members, Runtime(), without=["neighbours", "types", "t5"])
    pool = proposer.open_pool(gap, "none")
    proposer.fill(pool)
    return pool.candidates


@pytest.mark.parametrize(
    ("name", "so_far", "wanted"),
    [
        ("adds", "", "Basket basket = new Basket();"),
        ("testAdd", "Basket basket = new Basket();", 'Item item = new Item("STR");'),
        ("testAdd", 'Basket basket = new Basket(); Item tea = new Item("tea");', "basket.add(tea);"),
        (
            "testContains",
            'Basket basket = new Basket(); Item tea = new Item("tea"); basket.add(tea);',
            "assertTrue(basket.contains(tea));",
        ),
    ],
)
def test_a_first_test_is_built_up_from_the_types(name, so_far, wanted):
    found = composed(gap_in(f"@Test void {name}() {{ {so_far} {GAP} }}"))
    assert wanted in [render(mask_strings(each.statement)) for each in found[:5]]


def test_only_what_the_types_allow_is_composed():
    found = composed(gap_in(f"@Test void addsTax() {{ Basket basket = new Basket(); int n = 2; {GAP} }}"))
    calls = [each for each in found if "basket" in each.statement and "assertEquals" not in each.statement]
    assert calls
    assert all(each.vetting.is_sound and "addTax" not in each.statement for each in calls)


@pytest.mark.parametrize(
    ("imports", "seen", "written", "expected"),
    [
        (ASSERTJ, "", "assertEquals(2, b.size());", "assertThat(b).hasSize(2);"),
        (JUNIT, "", "assertThat(b).hasSize(2);", "assertEquals(2, b.size());"),
        (JUNIT, "assertEquals(a.n(), 1);", "assertEquals(2, b.n());", "assertEquals(b.n(), 2);"),
        (JUNIT, 'assertTrue(a.m(), "why");', "assertTrue(b.n());", "assertTrue(b.n());"),
        (JUNIT, "assertTrue(a.m(), a.why());", "assertTrue(b.n());", "assertTrue(b.n());"),
        (JUNIT, "", "assertEquals(true, b.n());", "assertTrue(b.n());"),
        (JUNIT, "assertEquals(false, a.n());", "assertEquals(true, b.n());", "assertEquals(true, b.n());"),
        (JUNIT, "final int n = 1;", "A a = new A(n);", "final A a = new A(n);"),
        (JUNIT, "A<B> a = new A<B>();", "C<D> c = new C<>();", "C<D> c = new C<D>();"),
    ],
)
def test_a_statement_is_worded_as_the_file_would(imports, seen, written, expected):
    gap, visible = gap_in(f"@Test void a() {{ {GAP} }}", imports), [lex(seen)] * bool(seen)
    wording = Wording(gap, style_of(gap, visible), visible)
    assert render(wording.statement(wording.outline(lex(written)))) == expected


def test_hiding_other_tests_leaves_only_fixtures_and_helpers():
    gap = gap_in(
        f"""@BeforeEach void open() {{ fixture(); }}
        @Test void before() {{ annotated(); }}
        public void testOld() {{ junit3(); }}
        @Test void own() {{ {GAP} }}
        @ParameterizedTest void after(int n) {{ parameterized(); }}
        private void help() {{ helper(); }}"""
    )
    visible = Library(gap.members.classes.index).visible(gap, "none")
    assert {each[0] for each in visible} == {"fixture", "helper"}
