import re
from xml.etree import ElementTree

import pytest

from tests.hook.shop import CART, CART_TEST, CHECKOUT, reasons, rules, run_testhint

EXAMPLE_OUTPUT = """\
error[breaking-token]: `CartTest.smallOrderPaysForShipping` fails, and passes if you replace `freeFrom` with `shipping`
  --> src/main/java/shop/Cart.java:32:24
   |
32 |         return total + freeFrom;
   |                        ^^^^^^^^ this breaks the test
   |
   = expected: <795> but was: <5300>
help: replace `freeFrom` with `shipping`
   -         return total + freeFrom;
   +         return total + shipping;
   = checked: with this fix the test passes, and so do the 3 related tests that pass now
   = apply: testhint apply 916e97

warning[incomplete-test]: `removeDropsTheItem` has a to-do comment and no check
  --> src/test/java/shop/CartTest.java:34:9
   |
34 |         // TODO check what is left
   |         ^^^^^^^^^^^^^^^^^^^^^^^^^^
   |
help: go on like this; it records what the code does now, so check the value
   -         // TODO check what is left
   +         assertEquals(425, cart.total());
   = checked: compiles, passes 3 runs, and fails without the statement at Cart.java:15
   = apply: testhint apply c1cfeb

1 error, 1 warning in 2 files, N s.
"""


def test_the_example_shows_both_findings_and_touches_nothing(shop):
    shop.stage_example_change()
    shop.write({CART: shop.read(CART) + "not staged, and not Java"})

    def state():
        return {file: file.read_bytes() for file in shop.root.rglob("*") if file.is_file()}

    before, done = state(), run_testhint(shop.root / "src", "check")
    assert re.sub(r"\d+\.\d s\.", "N s.", done.stdout) == EXAMPLE_OUTPUT
    assert done.returncode == 1
    assert state() == before


def test_applied_findings_pass_under_maven(shop):
    shop.stage_example_change()
    report = shop.report()
    assert report["files"] == [
        {"path": CART, "verdict": "erroneous"},
        {"path": CART_TEST, "verdict": "clean"},
    ]
    assert shop.run("apply").returncode == 0
    assert shop.git("diff", "--name-only") == CART_TEST
    assert shop.run("apply", report["findings"][0]["id"][:4]).returncode == 0
    assert shop.passes_under_maven()
    again = shop.run("apply")
    assert (again.returncode, "has changed since the check" in again.stdout) == (1, True)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t").rstrip().replace("pen", "筆😀"),
    ],
    ids=["crlf", "tabs and other scripts"],
)
def test_files_as_people_save_them_give_the_same_edits(shop, save):
    shop.stage_example_change()
    clean = {path: shop.read(path) for path in (CART, CART_TEST)}
    shop.stage({path: save(text) for path, text in clean.items()})
    shop.run("apply", *(finding["id"] for finding in shop.report()["findings"]))
    assert shop.read(CART) == save(clean[CART].replace("+ freeFrom", "+ shipping"))
    assert shop.read(CART_TEST) == save(
        clean[CART_TEST].replace("// TODO check what is left", "assertEquals(425, cart.total());")
    )


def test_a_range_and_whole_paths_find_the_same(shop):
    shop.stage_example_change()
    head = shop.commit()
    ranged, whole = shop.report("--base", "HEAD~"), shop.report("src")
    assert rules(ranged) == rules(whole) == ["breaking-token", "incomplete-test"]
    assert (ranged["commit"], whole["commit"]) == (head, None)


def test_findings_concern_only_what_changed(shop):
    shop.stage_example_change()
    shop.commit()
    shop.add_to(CART, "boolean isEmpty() { return costs.isEmpty(); }")
    report = shop.report()
    assert rules(report) == ["untested-change"]
    assert "smallOrderPaysForShipping failed without this change too" in reasons(report)


def test_silenced_disabled_and_excluded_code_is_left_alone(shop):
    shop.stage_example_change()
    shop.replace(CART_TEST, "removeDropsTheItem() {", "removeDropsTheItem() { // testhint: ignore")
    assert rules(shop.report("--no-build")) == []
    shop.stage_example_change()
    for setting in ('disable = ["incomplete-test"]', 'exclude = ["src/test"]'):
        shop.write({".testhint.toml": setting})
        assert rules(shop.report("--no-build")) == []


def test_fail_on_chooses_the_exit_status(shop):
    shop.stage_example_change()
    statuses = [
        shop.run("check", "--no-build", f"--fail-on={level}").returncode
        for level in ("error", "warning", "never")
    ]
    assert statuses == [0, 1, 0]


def test_a_spent_budget_is_reported_and_blocks_nothing(shop):
    shop.stage_example_change()
    report = shop.report("--budget=0.01")
    assert "the budget of 0.01 s ran out" in reasons(report)
    assert "breaking-token" not in rules(report)
    assert {each["verdict"] for each in report["files"]} == {"skipped"}


def test_users_text_cannot_steer_the_terminal(shop):
    shop.add_to(CART_TEST, "@Test void totalIsZero() {\n// TODO \x1b[2J [bold]x[/bold]\n}")
    assert "// TODO \ufffd[2J [bold]x[/bold]" in shop.run("check", "--no-build").stdout


def test_the_readmes_picture_shows_real_output():
    """scripts/picture draws it again."""
    drawn = ElementTree.parse(CHECKOUT / "docs/check.svg").iterfind(".//{*}g[@class='check-matrix']/{*}text")
    shown = re.sub(r"\d+\.\d\ss\.", "N s.", "".join(each.text for each in drawn))
    assert "".join(shown.split()) == "".join(EXAMPLE_OUTPUT.split())
