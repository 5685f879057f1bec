"""Failures that take more than one try to trace."""

import re
import shutil

from tests.hook.shop import CART, CART_TEST, EXAMPLES, Shop


def breaking_lines(shop, *options):
    findings = shop.report(*options)["findings"]
    return [each["edits"][0]["text"].strip() for each in findings if each["rule"] == "breaking-token"]


def test_a_hang_is_traced(shop):
    loop = "int boxes = 0;\nfor (int i = 0; i < items; boxes++) {\nMath.sqrt(boxes);\n}\nreturn boxes;"
    shop.add_to(CART, f"int boxesFor(int items) {{\n{loop}\n}}")
    shop.add_to(CART_TEST, "@Test void packs() { assertEquals(0, new Cart().boxesFor(2)); }")
    assert breaking_lines(shop, "--budget=30") == ["for (int i = 0; i < items; i++) {"]


def test_a_slip_is_traced_in_code_that_replaces_a_stub(shop):
    stub, slip = "throw new UnsupportedOperationException();", "return total() - shipping;"
    shop.add_to(CART, f"int plus(int shipping) {{\n{stub}\n}}")
    shop.add_to(CART_TEST, "@Test void addsShipping() { assertEquals(5, new Cart().plus(5)); }")
    shop.commit()
    shop.replace(CART, stub, slip)
    assert breaking_lines(shop) == ["return total() + shipping;"]


def test_the_fix_that_mends_every_failure_is_preferred(shop):
    shop.add_to(CART, "int weigh(int a, int b) {\nreturn a - b;\n}")
    for name, (a, b) in {"first": (2, 2), "second": (2, 2), "third": (3, 4)}.items():
        shop.add_to(
            CART_TEST, f"@Test void {name}() {{ assertEquals({a * b}, new Cart().weigh({a}, {b})); }}"
        )
    assert breaking_lines(shop) == ["return a * b;"]


def test_a_fix_is_withdrawn_when_a_remoter_test_leads_to_a_better_one(shop):
    shop.add_to(CART, "int weigh(int a, int b) {\nreturn a - b;\n}")
    shop.add_to(CART_TEST, "@Test void near() { assertEquals(4, new Cart().weigh(2, 2)); }")
    check = "org.junit.jupiter.api.Assertions.assertEquals(12, new Cart().weigh(3, 4));"
    remote = f"package shop;\nclass ScaleTest {{ @org.junit.jupiter.api.Test void far() {{ {check} }} }}\n"
    shop.stage({"src/test/java/shop/ScaleTest.java": remote})
    shop.git("commit", "--quiet", "--message=A test comes first", "src/test/java/shop/ScaleTest.java")
    assert breaking_lines(shop) == ["return a * b;"]


def test_broken_tests_of_another_module_do_not_stop_tracing(tmp_path):
    reactor = Shop(tmp_path / "reactor")
    shutil.copytree(EXAMPLES / "shop", reactor.root / "shop")
    own = reactor.read("shop/pom.xml")
    modules = "<packaging>pom</packaging><modules><module>shop</module><module>other</module></modules>"
    name = "<modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>all</artifactId><version>1</version>"
    coordinates = "".join(
        re.search(f"<{tag}>.*?</{tag}>", own)[0] for tag in ("groupId", "artifactId", "version")
    )
    other = re.sub("<artifactId>.*?<", "<artifactId>other<", own, count=1)
    reactor.commit(
        {
            "pom.xml": f"<project>{name}{modules}</project>",
            "other/pom.xml": other.replace(
                "<dependencies>", f"<dependencies><dependency>{coordinates}</dependency>"
            ),
            "other/src/test/java/OtherTest.java": "class OtherTest { shop.Cart cart; Missing missing; }",
        }
    )
    shutil.copytree(EXAMPLES / "change", reactor.root / "shop", dirs_exist_ok=True)
    reactor.stage({".testhint.toml": 'disable = ["incomplete-test", "untested-change"]'})
    assert breaking_lines(reactor) == ["return total + shipping;"]
