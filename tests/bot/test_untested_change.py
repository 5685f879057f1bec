"""A finding on main code whose edits add a test to another file, or create that file."""

import json

import pytest
from msgspec.structs import replace

from testhint.findings import Edit
from testhint_bot.annotations import render_annotations
from testhint_bot.sarif import render_sarif
from tests.bot.log import commands
from tests.bot.rendering import Rendered
from tests.bot.samples import CART, CART_TEST, finding, report

TEST = '@Test\nvoid addRejectsZero() {\n  assertThrows(IOException.class, () -> cart.add("pen", 0));\n}\n'
INDENTED = "".join(f"  {line}\n" for line in TEST.splitlines())
NEW_FILE = f"package shop;\n\nclass CartTest {{\n{INDENTED}}}\n"
ADDS = finding(
    12,
    rule="untested-change",
    message="no related test reaches this exception of `Cart.add`",
    help="check that zero should be rejected",
    checked="compiles, passes 3 runs, and fails without line 12",
    edits=(
        Edit(CART_TEST, 19, 19, f"  }}\n\n{INDENTED}", "  }\n"),
        Edit(CART_TEST, 2, 2, "\nimport java.io.IOException;\n", "\n"),
    ),
)
CREATES = replace(ADDS, id="created", line=13, edits=(Edit(CART_TEST, 1, 1, NEW_FILE),))


def test_the_test_is_code_on_the_line_that_it_covers(review, pull):
    job = review(ADDS, CREATES)
    adds, creates = pull.comments

    assert [(each["path"], each["line"]) for each in pull.comments] == [(CART, 12), (CART, 13)]
    assert adds["body"] == (
        "**No related test reaches this exception of `Cart.add`**\n\n"
        "Help: check that zero should be rejected\n\n"
        f"In `{CART_TEST}`, add after line 2:\n\n```java\nimport java.io.IOException;\n```\n\n"
        f"In `{CART_TEST}`, add after line 19:\n\n```java\n{TEST}```\n\n"
        f"<sub>untested-change · Checked at {pull.head[:7]}: compiles, passes 3 runs, and fails without line 12 · "
        "To apply it, run `testhint check --base` with the base branch, then `testhint apply 00000c` · "
        "To silence it, put `// testhint: ignore` on the line or its method.</sub>\n\n"
        "<!-- testhint:00000c -->"
    )
    assert f"Create `{CART_TEST}`:" in creates["body"]
    assert Rendered(creates["body"]).blocks == [["java", NEW_FILE]]
    assert [text for _, text in Rendered(job.summary).blocks][1:] == [TEST, NEW_FILE]


@pytest.mark.parametrize(
    ("shown", "code"), [(ADDS, f"after line 19:\n{TEST}"), (CREATES, f"Create {CART_TEST}:\n{NEW_FILE}")]
)
def test_annotations_and_sarif_hold_the_test_at_the_main_line(shown, code, validate_sarif):
    ((level, place, message),) = commands(render_annotations(report(None, shown)))
    log = json.loads(render_sarif(report(None, shown)))
    (result,) = log["runs"][0]["results"]
    (change,) = result["fixes"][0]["artifactChanges"]

    validate_sarif(log)
    assert (level, place["file"], place["line"]) == ("warning", CART, str(shown.line))
    assert message.endswith(code.rstrip())
    assert result["message"]["text"].format() == message
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == CART
    assert (change["artifactLocation"]["uri"], len(change["replacements"])) == (CART_TEST, len(shown.edits))
