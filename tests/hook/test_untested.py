import json
import re

from tests.hook.shop import CART, CART_TEST, Shop, reasons, rules
from tests.poms import JUNIT_4, dependency, pom

GUARD = """\
        if (quantity <= 0) {
            throw new IllegalArgumentException("quantity");
        }
        costs.merge"""
GUARD_OUTPUT = """\
warning[untested-change]: no related test reaches this exception of `Cart.add`
  --> src/main/java/shop/Cart.java:12:13
   |
12 |             throw new IllegalArgumentException("quantity");
   |             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ never thrown
"""


def added(finding):
    return "".join(edit["text"] for edit in finding["edits"])


def test_a_new_guard_gets_a_test_at_its_boundary(shop):
    shop.commit({CART_TEST: shop.read(CART_TEST).replace("    ", "\t").replace("\n", "\r\n")})
    shop.replace(CART, "        costs.merge", GUARD)
    assert shop.run("check").stdout.startswith(GUARD_OUTPUT)
    assert shop.run("apply").returncode == 0
    test = shop.read(CART_TEST)
    assert re.search(
        r"\t@Test\r\n\tvoid addRejectsZeroQuantity\(\) \{\r\n\t\tCart cart = new Cart\(\);\r\n"
        r'\t\tassertThrows\(IllegalArgumentException.class, \(\) -> cart.add\("\w+", [1-9]\d*, 0\)\);\r\n\t\}\r\n',
        test,
    )
    assert "\n" not in test.replace("\r\n", "")
    assert shop.passes_under_maven()
    shop.stage()
    assert not shop.report()["findings"]


def test_a_test_that_runs_the_line_gets_an_assertion(shop):
    shop.commit(
        {
            CART: shop.read(CART).replace(
                "    public void add",
                "    private int units;\n\n    public int getUnits() {\n        return units;\n    }\n\n    public void add",
            )
        }
    )
    shop.replace(CART, "        costs.merge", "        units += quantity;\n        costs.merge")
    (finding,) = shop.report()["findings"]
    assert (finding["line"], finding["evidence"]) == (17, "passes")
    assert "`addMultipliesPriceByQuantity`" in finding["help"]
    assert (
        added(finding)
        == "        assertEquals(300, cart.total());\n        assertEquals(2, cart.getUnits());\n"
    )


def test_a_new_class_gets_one_new_file(shop):
    header = "/*\n * Licensed to all.\n */\n"
    shop.commit({CART_TEST: header + shop.read(CART_TEST)})
    shop.stage(
        {
            "src/main/java/shop/Coupon.java": """package shop;

public class Coupon {
    private final int percent;

    public Coupon(int percent) {
        if (percent > 100) throw new IllegalArgumentException("percent");
        this.percent = percent;
    }

    public int discountOn(int total) {
        return total * percent / 100;
    }
}
"""
        }
    )
    output = shop.run("check").stdout
    assert output.count("before this change it does not compile\n") == output.count("warning[") == 1
    assert re.search(r"\+ /\* \.\.\. \*/\n *\+ package shop;", output)
    assert shop.run("apply").returncode == 0
    test = shop.read("src/test/java/shop/CouponTest.java")
    assert test.startswith(f"{header}package shop;\n\nimport static ")
    assert "new Coupon(101)" in test
    assert re.search(r"assertEquals\(-?[1-9]\d*, coupon.discountOn\(", test)


def test_refactorings_and_dull_code_raise_nothing(shop):
    cart = (
        shop.read(CART)
        .replace("remove(String item)", "discard(String name)")
        .replace("costs.remove(item);", 'System.out.println("discarding");\n        costs.remove(name);')
    )
    cart = cart.replace("price * quantity", "cost(price, quantity)").removesuffix("}\n")
    shop.stage(
        {
            CART: cart
            + """
    private static int cost(int price, int quantity) { return quantity * price; }
    public Map<String, Integer> getCosts() { return costs; }
    @Override public String toString() { return "Cart of " + total(); }
}
"""
        }
    )
    report = shop.report()
    assert (report["findings"], report["skipped"]) == ([], [])


def test_a_new_test_that_passes_without_the_change_is_noted(shop):
    shop.replace(CART, "        costs.merge", GUARD)
    shop.add_to(
        CART_TEST,
        '    @Test\n    void addTakesOne() {\n        Cart cart = new Cart();\n        cart.add("pen", 5, 1);\n        assertEquals(5, cart.total());\n    }',
    )
    report = shop.report()
    assert report["notes"] == ["The new test CartTest.addTakesOne also passes without this change."]
    assert rules(report) == ["untested-change"]


def test_no_test_deletes_files_or_pins_the_clock(shop):
    shop.add_to(
        CART,
        """
    public boolean forget(String name) {
        return !name.isEmpty() && new java.io.File(name).delete();
    }

    public long daysOpen() {
        return System.currentTimeMillis() / 86_400_000L - 10_000;
    }""",
    )
    report = shop.report("--budget=20")
    assert not report["findings"]
    (note,) = report["notes"]
    assert "Cart.forget" in note and "Cart.daysOpen" in note


def test_the_hook_shows_three_and_they_apply_together(shop):
    shop.add_to(
        CART,
        "".join(
            f"    public int times{each}(int count) {{\n        return count * {each} + 1;\n    }}\n"
            for each in range(2, 7)
        ),
    )
    shop.write({".testhint.toml": "hook-budget = 29\n"})
    report = json.loads(shop.run("check", "--hook", "--format=json", CART).stdout)
    assert rules(report) == ["untested-change"] * 3
    assert "the hook stops at 3 tests" in reasons(report)
    assert shop.run("apply").returncode == 0
    shop.stage()
    assert shop.read(CART_TEST).count("@Test") == 5
    assert "compile-error" not in rules(shop.report("--budget=5"))


def test_whole_classes_need_no_older_code(shop):
    (finding,) = shop.report(CART)["findings"]
    assert finding["message"] == "no related test reaches `Cart.remove`"
    assert re.search(r'cart.add\(("\w+"), .*\n *cart.remove\(\1\);\n *assert', added(finding))


def test_mocks_and_junit_4_are_used_as_the_project_does(tmp_path):
    shop, till = Shop(tmp_path), "src/main/java/shop/Till.java"
    shop.commit(
        {
            "pom.xml": pom(dependencies=(JUNIT_4, dependency("org.mockito:mockito-core:5.20.0"))),
            "src/main/java/shop/Bank.java": "package shop;\npublic interface Bank {\n  int balance(String account);\n  void debit(String account, int amount);\n}\n",
            till: "package shop;\npublic class Till {\n  private final Bank bank;\n  public Till(Bank bank) { this.bank = bank; }\n  public boolean isKnown(String account) { return bank.balance(account) >= 0; }\n}\n",
            "src/test/java/shop/TillTest.java": """package shop;

import static org.mockito.Mockito.mock;

import org.junit.Assert;
import org.junit.Test;

public class TillTest {
  private final Bank bank = mock(Bank.class);
  private final Till till = new Till(bank);

  @Test
  public void testIsKnown() {
    Assert.assertTrue(till.isKnown("ann"));
  }
}
""",
        }
    )
    shop.add_to(
        till,
        "  public void charge(String account) {\n    if (bank.balance(account) > 20) {\n      bank.debit(account, 20);\n    }\n  }",
    )
    (finding,) = shop.report()["findings"]
    assert re.search(
        r'public void testCharge\w+\(\) \{\n    when\(bank.balance\(anyString\(\)\)\).thenReturn\(\d+\);\n    till.charge\(("\w+")\);\n    verify\(bank\).debit\(\1, 20\);\n  \}',
        added(finding),
    )


def test_a_finding_says_which_tests_were_left_out_and_disabled_ones_are_not(shop):
    test = "package shop;\nimport org.junit.jupiter.api.*;\nclass {} {{\n    {} @Test void adds() {{ {} new Cart().total(); }}\n}}\n"
    shop.commit(
        {
            "src/test/java/shop/OldTest.java": test.format("OldTest", '@Disabled("for now")', ""),
            "src/test/java/shop/ShopIT.java": test.format("ShopIT", "", ""),
            "src/test/java/shop/DockerTest.java": test.format(
                "DockerTest", "", 'Assumptions.abort("no Docker");'
            ),
        }
    )
    shop.replace(CART, "        costs.merge", GUARD)
    report = shop.report()
    assert [name in reasons(report) for name in ("DockerTest", "OldTest", "ShopIT")] == [True, False, False]
    (finding,) = report["findings"]
    assert finding["message"].startswith("no test that ran reaches")
    assert finding["checked"].endswith("1 related test file was not run")


def test_a_getter_that_only_relays_moved_code_raises_nothing(shop):
    shop.replace(CART, "public void remove(", "public void drop(")
    shop.add_to(CART, "    public String getLabel() {\n        return String.valueOf(total());\n    }")
    assert not shop.report("--budget=20")["findings"]


def test_one_test_among_many_that_notices_the_change_is_enough(shop):
    shop.replace(CART, "        costs.merge", GUARD)
    adding = '@Test void adds{}() {{ Cart cart = new Cart(); cart.add("a", 1, 1); assertEquals(1, cart.total()); }}\n'
    rejecting = """@Test void rejects() throws Exception {
        Thread.sleep(50);
        org.junit.jupiter.api.Assertions.assertThrows(IllegalArgumentException.class, () -> new Cart().add("a", 1, 0));
    }"""
    shop.add_to(CART_TEST, "".join(map(adding.format, range(40))) + rejecting)
    shop.commit()
    for path in (CART, CART_TEST):
        shop.replace(path, "IllegalArgumentException", "IllegalStateException")
    report = shop.report("--budget=20")
    assert (report["findings"], report["notes"]) == ([], [])


def test_a_name_says_only_what_the_test_itself_does(shop):
    counting = "    public int count(String item) {\n        int count = 0;\n        for (String each : costs.keySet()) {\n            if (java.util.Objects.equals(each, item)) {\n                count++;\n            }\n        }\n        return count;\n    }"
    shop.add_to(CART, counting)
    shop.add_to(
        CART_TEST,
        '@Test void counts() { Cart cart = new Cart(); cart.add("pen", 1, 1); assertEquals(1, cart.count("pen")); }',
    )
    (finding,) = shop.report("--budget=20")["findings"]
    assert "void countReturnsZero" in added(finding)
    assert "When" not in added(finding)


def test_no_check_reads_what_the_changed_method_never_touches(shop):
    shop.commit(
        {
            CART: shop.read(CART).replace(
                "    public void add",
                '    public String getKind() {\n        return "cart";\n    }\n\n    public void add',
            )
        }
    )
    shop.add_to(
        CART,
        "    public void touch(String item) {\n        if (item != null) {\n            item.trim();\n        }\n    }",
    )
    assert "assert" not in "".join(map(added, shop.report("--budget=20")["findings"]))
