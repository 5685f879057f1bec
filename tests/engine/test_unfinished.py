import pytest

from testhint.index.source import Source
from testhint.suggest.unfinished import find_unfinished
from tests.sources import JUNIT, method, project

CART = "class Cart { static void require(int n) {} void add(int n) {} int total() { return 0; } Cart copy() { return this; } }"
BASE = "class TestBase { void sees(Cart cart) { look(cart); } void look(Cart cart) { org.junit.Assert.fail(); } void fill(Cart cart) {} }"


def ways(code, name="sums"):
    test = f"{JUNIT}class CartTest extends TestBase {{ Cart cart;\n{code}\n}}"
    tools = "class TestTools { static void same(int n) { assert n > 0; } }"
    return find_unfinished(
        method(project(Cart=CART, TestBase=BASE, TestTools=tools, CartTest=test), "CartTest", name)
    )


@pytest.mark.parametrize(
    ("body", "sign"),
    [
        ("", "is empty"),
        ("cart.add(1); // TODO\n", "has a to-do comment and no check"),
        ('fail("Not yet implemented");', "is not implemented yet"),
        ('throw new UnsupportedOperationException("not implemented");', "is not implemented yet"),
        ("assertThat(cart.total());", "has an `assertThat` with nothing after it"),
        ("assertNotNull(cart);\n// testhint\nassertNull(cart);", "asks for a statement here"),
        ("cart.total();", "never checks this result"),
        ("int total = cart.total(); cart.add(1);", "never checks `total`"),
        ("System.out.println(cart.total());", "only prints this result"),
    ],
)
def test_a_test_shows_that_it_is_unfinished(body, sign):
    first = ways(f"@Test void sums() {{ {body} }}")[0]
    assert (first.sign, first.needs_proof) == (sign, False)


@pytest.mark.parametrize(
    "body", ["cart.add(1);", "fill(cart);", "cart.copy();", "cart.total(); cart.total();"]
)
def test_what_may_be_a_smoke_test_needs_proof(body):
    assert [way.needs_proof for way in ways(f"@Test void sums() {{ {body} }}")] == [True]


@pytest.mark.parametrize(
    "code",
    [
        "@Test void sums() { assertEquals(0, cart.total()); // TODO more\n }",
        "@Test void sums() { sees(cart); }",
        "@Test void sums() { TestTools.same(cart.total()); }",
        "@Test void sums() { verify(cart).add(1); }",
        "@Test void sums() { then(cart).should().add(1); }",
        "@Test(expected = Exception.class) void sums() { cart.total(); }",
        "@Test void sums() { thrown.expect(Exception.class); cart.total(); }",
        "@Test void sums() { assertThat(cart.total()).isZero(); }",
        '@Test void sums() { mvc.perform(get("/")).andExpect(status().isOk()); }',
        "@Test void sums() { await().until(() -> cart.total() > 0); }",
        "@Test void sums() { try { cart.total(); fail(); } catch (Exception expected) {} }",
        "@Test void sums() { carts.forEach(this::sees); }",
        "@Test void sums() { try { cart.total(); } catch (Exception expected) {} }",
        "@Test void sums() { isWellDefined(Cart.class); }",
        "@Test void sums() { Cart.require(1); }",
        "@Test void sums() { cart.add(1); cart.toString(); }",
        "@Test @Disabled void sums() { }",
        "@Test(enabled = false) void sums() { }",
        "@Test @Override void sums() { }",
        "@Test void sums() { /* nothing to do for carts */ }",
        "@Test void sums() { cart.total(); // should not throw\n }",
        "/** Must not fail. */ @Test void sums() { cart.total(); }",
        "@AfterEach void end() { verifyNoMoreInteractions(cart); } @Test void sums() { cart.total(); }",
    ],
)
def test_a_complete_test_is_left_alone(code):
    assert ways(code) == []


@pytest.mark.parametrize("name", ["totalDoesNotThrow", "total_noException", "contextLoads", "smokeTotal"])
def test_a_name_can_say_that_no_check_is_meant(name):
    assert ways(f"@Test void {name}() {{ cart.total(); }}", name) == []


def test_an_old_test_that_was_only_renamed_and_reformatted_is_not_new():
    test = ways("@Test void sums() {\n  cart.add(1);\n}")[0].test
    assert (
        find_unfinished(test, Source("", "class CartTest { public void testSums() { cart .add(1) ; } }"))
        == []
    )
    (way,) = find_unfinished(
        test, Source("", "class CartTest { void sums() { cart.add(1); assertNull(cart); } }")
    )
    assert (way.sign, way.needs_proof) == ("has lost its checks", False)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  @Test void sums() {}", "@Test void sums() {\n    go();\n  }"),
        (
            "\t@Test void sums() {\n\t\tcart.add(1); // one\n\t}",
            "@Test void sums() {\n\t\tcart.add(1); // one\n\t\tgo();\n\t}",
        ),
        (
            "@Test void sums() {\n cart.add(1);  \r\n\n // TODO\n}",
            "@Test void sums() {\n cart.add(1);  \r\n\n go();\n}",
        ),
        ("@Test void sums() {\n cart.add(1);  \r\n}", "@Test void sums() {\n cart.add(1);  \r\n go();\r\n}"),
        ("  @Test void sums() {\n     // TODO\n  }", "@Test void sums() {\n    go();\n  }"),
        (
            "@Test void sums() {\n try (Cart c = cart) {\n  c.add(1);\n }\n}",
            "@Test void sums() {\n try (Cart c = cart) {\n  c.add(1);\n  go();\n }\n}",
        ),
    ],
)
def test_a_statement_goes_where_the_author_would_put_it(before, after):
    assert ways(before)[0].draft.extended("go();").declaration == after
