import json

from tests.hook.shop import CART, CART_TEST, reasons, rules


def added_text(shop):
    (finding,) = shop.report()["findings"]
    assert (finding["rule"], finding["evidence"]) == ("incomplete-test", "passes")
    return finding, "".join(edit["text"] for edit in finding["edits"])


def test_an_empty_test_is_written_from_its_name(shop):
    shop.add_to(CART_TEST, "    @Test\n    void total() {\n    }")
    assert "assertEquals(0, new Cart().total());" in added_text(shop)[1]


def test_a_suggestion_brings_its_import_and_throws_clause(shop):
    shop.add_to(CART, "boolean isSaved() throws java.io.IOException { return costs.isEmpty(); }")
    shop.add_to(
        CART_TEST, "    @Test\n    void isSaved() {\n        Cart cart = new Cart();\n        // TODO\n    }"
    )
    finding, text = added_text(shop)
    assert "void isSaved() throws Exception {" in text
    assert "assertTrue(cart.isSaved());" in text
    assert "import static org.junit.jupiter.api.Assertions.assertTrue;" in text
    assert "org.junit.jupiter.api.Assertions.assertTrue(cart" in finding["standalone_edit"]["text"]


def test_an_unused_list_is_checked_by_its_content(shop):
    shop.add_to(CART, "java.util.List<String> items() { return new java.util.ArrayList<>(costs.keySet()); }")
    shop.add_to(
        CART_TEST,
        '@Test void listsItems() { Cart cart = new Cart(); cart.add("pen", 1, 1); cart.add("ink", 1, 1);\ncart.items();\n}',
    )
    assert 'assertEquals(Arrays.asList("pen", "ink"), cart.items());' in added_text(shop)[1]


def test_a_test_named_for_an_exception_comes_to_expect_it(shop):
    shop.add_to(CART, "void pay() { if (costs.isEmpty()) { throw new IllegalStateException(); } }")
    shop.add_to(CART_TEST, "@Test void payRejectsEmptyCart() {\nCart cart = new Cart();\n// TODO\n}")
    assert "assertThrows(IllegalStateException.class, () -> cart.pay());" in added_text(shop)[1]


def test_a_value_of_the_time_zone_is_not_pinned(shop):
    shop.add_to(CART, "String zone() { return java.util.TimeZone.getDefault().getID(); }")
    shop.add_to(CART_TEST, "@Test void zone() {\nString zone = new Cart().zone();\n}")
    edits = [edit["text"] for finding in shop.report()["findings"] for edit in finding["edits"]]
    assert not any('assertEquals("' in text for text in edits)


def test_a_smoke_test_is_reported_only_if_a_check_would_catch_a_fault(shop):
    shop.stage({"src/main/java/shop/Bell.java": "package shop;\nclass Bell { void ring() { } }\n"})
    shop.add_to(CART_TEST, "@Test void rings() { new Bell().ring(); }")
    report = shop.report()
    assert (rules(report), reasons(report)) == ([], "")
    shop.add_to(CART_TEST, '@Test void adds() {\nCart cart = new Cart();\ncart.add("cup", 7, 3);\n}')
    assert "assertEquals(21, cart.total());" in added_text(shop)[1]


def test_suggest_ranks_what_passes_first(shop):
    shop.write({CART_TEST: shop.read(CART_TEST).replace("        assertEquals(300, cart.total());\n", "")})
    found = json.loads(shop.run("suggest", f"{CART_TEST}:18", "--top=10", "--format=json").stdout)[
        "suggestions"
    ]
    assert (found[0]["statement"], found[0]["evidence"]) == ("assertEquals(300, cart.total());", "passes")
    evidence = [each["evidence"] for each in found]
    assert evidence == sorted(evidence, key=["passes", "compiles", "fails"].index)
    assert shop.run("suggest", f"{CART_TEST}:18", "--no-build", "--top=1").stdout.startswith("unchecked ")


def test_suggest_needs_a_place_in_a_method(shop):
    done = shop.run("suggest", f"{CART_TEST}:2")
    assert (done.returncode, "is not inside the body of a method" in done.stderr) == (2, True)


def test_an_ending_goes_on_until_it_catches_the_faults_in_reach(shop):
    shop.commit(
        {
            "src/main/java/shop/Label.java": """package shop;
class Label {
    private final String item;
    private final int cents;
    Label(String text) {
        item = text.substring(0, text.indexOf('='));
        cents = Integer.parseInt(text.substring(text.indexOf('=') + 1)) * 100;
    }
    String item() { return item; }
    int cents() { return cents; }
}
"""
        }
    )
    shop.add_to(CART_TEST, '@Test void readsLabel() {\nLabel label = new Label("pen=2");\n// TODO\n}')
    text = added_text(shop)[1]
    assert 'assertEquals("pen", label.item());' in text
    assert "assertEquals(200, label.cents());" in text
