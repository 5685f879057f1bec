"""Only `breaking-token` blocks a commit, so it must not fire on deliberate work."""

import re

import pytest

from tests.hook.shop import CART, CART_TEST, reasons, rules


def test_changing_just_that_token_of_an_old_line_is_no_error(shop):
    shop.replace(CART, "price * quantity", "price + quantity")
    (finding,) = shop.report()["findings"]
    assert (finding["rule"], finding["line"]) == ("failing-test", 11)
    assert finding["message"] == "`CartTest.addMultipliesPriceByQuantity` fails since this change"
    assert finding["help"] == "if the change is meant, update the test; if not, replace `+` with `*`"
    (edit,) = finding["edits"]
    assert (edit["path"], edit["text"]) == (CART_TEST, "        assertEquals(152, cart.total());\n")


def test_a_wrong_name_in_the_test_itself_is_offered(shop):
    body = 'Cart empty = new Cart();\nassertEquals(0, empty.total());\nCart full = new Cart();\nfull.add("pen", 1, 1);'
    shop.add_to(CART_TEST, f"@Test void twoCarts() {{\n{body}\nassertEquals(1, empty.total());\n}}")
    (finding,) = shop.report()["findings"]
    assert (finding["rule"], finding["edits"][0]["text"]) == (
        "failing-test",
        "assertEquals(1, full.total());\n",
    )


def test_a_test_written_before_its_code_is_no_error(shop):
    shop.add_to(CART, "boolean isEmpty() {\n return false;\n}")
    shop.add_to(CART_TEST, "@Test void startsEmpty() { assertEquals(true, new Cart().isEmpty()); }")
    assert rules(shop.report()) == ["failing-test"]


def test_new_behaviour_that_an_old_test_contradicts_is_no_error(shop):
    shop.replace(
        CART,
        "        return total;",
        "        if (costs.isEmpty()) {\n throw new IllegalStateException();\n }\n return total;",
    )
    assert rules(shop.report()) == ["failing-test"]


def test_a_flaky_test_proves_nothing(shop):
    is_third_run = (
        '!new java.io.File("target/one").createNewFile() && !new java.io.File("target/two").createNewFile()'
    )
    shop.add_to(
        CART_TEST, f"@Test void failsAtFirst() throws Exception {{ assertEquals(true, {is_third_run}); }}"
    )
    report = shop.report()
    assert (rules(report), reasons(report)) == (
        [],
        "CartTest.failsAtFirst may be flaky: a failure did not recur",
    )


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("return costs.isEmtpy();", "return costs.isEmpty();"),
        ("return costs.isEmpty()", "return costs.isEmpty();"),
    ],
)
def test_a_line_that_does_not_compile_gets_its_fix(shop, wrong, right):
    shop.add_to(CART, f"boolean isEmpty() {{\n{wrong}\n}}")
    report = shop.report()
    (finding,) = report["findings"]
    assert (finding["rule"], finding["evidence"], finding["edits"][0]["text"]) == (
        "compile-error",
        "compiles",
        f"{right}\n",
    )
    assert "the build does not compile" in reasons(report)


def test_a_doubted_token_is_flagged_with_no_test_to_help(shop):
    shop.stage(
        {
            "src/main/java/shop/Size.java": "package shop;\nclass Size {\n private int width;\n private int height;\n Size(int width, int height) {\n  this.width = width;\n  this.height = width;\n }\n}\n"
        }
    )
    for options, evidence in ((["--no-build"], "unchecked"), ([], "compiles")):
        report = shop.report("--sensitivity=high", *options)
        (finding,) = report["findings"]
        assert (finding["rule"], finding["line"], finding["column"], finding["evidence"]) == (
            "suspicious-token",
            7,
            17,
            evidence,
        )
        assert (finding["edits"][0]["text"], report["files"][0]["verdict"]) == (
            "  this.height = height;\n",
            "suspicious",
        )


def test_old_failures_share_one_line(shop):
    failing = "".join(
        f"@Test void old{name}() {{ assertEquals(1, new Cart().total()); }}\n" for name in "ABCDE"
    )
    shop.add_to(CART_TEST, failing)
    shop.commit()
    shop.replace(CART, "price * quantity", "quantity * price")
    (line,) = (each for each in shop.run("check", "--budget=20").stdout.splitlines() if "skipped:" in each)
    assert re.search(r": (CartTest.old.,? ){3}and 2 more failed without this change too$", line)


def test_comments_and_unused_imports_run_no_test(shop):
    shop.replace(CART, "price * quantity", "price + quantity")
    shop.commit()
    shop.replace(CART, "public class", "import java.util.List;\n\n/** What is bought. */\npublic class")
    report = shop.report()
    assert (report["findings"], report["skipped"], report["files"][0]["verdict"]) == ([], [], "clean")
    shop.replace(CART, "java.util.List", "java.util.Lisp")
    assert rules(shop.report()) == ["compile-error"]


def test_java_among_the_resources_is_neither_judged_nor_run(shop):
    template = "src/main/resources/archetype/src/test/java/CartTest.java"
    shop.commit({template: shop.read(CART_TEST)})
    shop.replace(CART, "public void remove(", "public final void remove(")
    shop.stage({"src/test/resources/Broken.java": "class Broken { int count = 1 }\n"})
    report = shop.report()
    assert not report["findings"]
    assert [each["path"] for each in report["skipped"]] == ["src/test/resources/Broken.java"]
    assert "is a resource" in reasons(report)


def test_a_helper_is_not_counted_among_the_tests_that_time_left_out(shop):
    source = "package shop;\nclass {} {{ {} void fill() {{ new Cart().total(); }} }}\n"
    shop.commit(
        {
            "src/test/java/shop/Carts.java": source.format("Carts", ""),
            "src/test/java/shop/Issue7.java": source.format("Issue7", "@org.junit.jupiter.api.Test"),
        }
    )
    shop.replace(CART, "        costs.merge", "        while (quantity > 0) {}\n        costs.merge")
    said = reasons(shop.report("--budget=20"))
    assert ("Issue7" in said, "Carts" in said) == (True, False)


def test_tests_that_meet_one_exception_share_a_finding(shop):
    shop.add_to(
        CART_TEST,
        '@Test void adds() { Cart cart = new Cart(); cart.add("a", 1, 1); assertEquals(1, cart.total()); }',
    )
    shop.commit()
    shop.replace(
        CART, "        costs.merge", '        Object many = (Integer) (Object) "many";\n        costs.merge'
    )
    report = shop.report()
    assert rules(report) == ["failing-test"]
    assert "failed in the same way as CartTest." in reasons(report)
