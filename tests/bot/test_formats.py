"""`check --format github` and `check --format sarif`."""

import json
import subprocess
import sys
from typing import get_args

import pytest
from jsonschema import ValidationError
from msgspec.structs import replace

from testhint.findings import Edit, Rule, Skipped
from testhint_bot.annotations import render_annotations
from testhint_bot.sarif import render_sarif
from tests.bot.samples import CART, finding, report


def sarif_run(*findings, **fields):
    log = json.loads(render_sarif(report(None, *findings, **fields)))
    assert log["version"] == "2.1.0"
    return log["runs"][0]


def test_annotations_escape_their_parts_and_say_what_is_unconfirmed_or_skipped():
    doubt = finding(12, path="a,b:c.java", message="100% odd", width=3, evidence="unchecked")

    assert render_annotations(report(None, doubt, skipped=(Skipped(".", "no JDK"),))).splitlines() == [
        "::warning file=a%2Cb%3Ac.java,line=12,col=3,endColumn=5,title=testhint%3A suspicious-token"
        "::100%25 odd%0ANot confirmed by the build."
        f"%0AIn {CART}, replace line 12 with:%0Afixed(12);",
        "::notice title=testhint did not check everything::skipped the repository: no JDK",
        "skipped the repository: no JDK",
    ]


def test_findings_past_githubs_ten_annotations_are_still_in_the_log():
    output = render_annotations(report(None, *map(finding, range(1, 12)), finding(12, level="error")))

    assert output.splitlines()[10] == f"warning[suspicious-token] {CART}:11: Doubt number 11"
    assert output.splitlines()[11].startswith("::error ")
    assert output.endswith("The log lists 1 more finding.\n")


def test_a_sarif_result_names_its_rule_place_and_fingerprint():
    doubt = finding(12, path="a b/ü.java", message="a[0](x) {0}", width=3, edits=(), checked="")
    run = sarif_run(doubt, replace(doubt, line=40), shard=(2, 3))
    first, moved = run["results"]

    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == list(get_args(Rule))
    assert run["automationDetails"] == {"id": "testhint/2-of-3/"}
    assert (first["ruleId"], first["level"]) == ("suspicious-token", "warning")
    assert first["message"] == {"text": "a[0] (x) {{0}}"}
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/%C3%BC.java", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 12, "startColumn": 3, "endColumn": 6},
    }
    assert first["partialFingerprints"] == moved["partialFingerprints"] == {"testhintFinding/v1": doubt.id}


@pytest.mark.parametrize(
    ("edit", "end"),
    [
        (Edit(CART, 2, 3, "x\n", "a\nb\n"), (4, 1)),
        (Edit(CART, 2, 3, "x", "a\nlast"), (3, 5)),
        (Edit("New.java", 1, 1, "x\n"), (1, 1)),
    ],
)
def test_a_sarif_fix_replaces_whole_lines(edit, end):
    (change,) = sarif_run(finding(12, edits=(edit,)))["results"][0]["fixes"][0]["artifactChanges"]
    (replacement,) = change["replacements"]

    assert (change["artifactLocation"]["uri"], replacement["insertedContent"]["text"]) == (
        edit.path,
        edit.text,
    )
    assert tuple(replacement["deletedRegion"].values()) == (edit.start_line, 1, *end)


def test_sarif_validates_against_its_schema(validate_sarif):
    findings = [
        finding(12, path="a b/ü.java", level="error"),
        finding(13, edits=()),
        finding(14, evidence="unchecked"),
    ]
    remarks = {"skipped": (Skipped(".", "no JDK"),), "notes": ("a remark",)}

    for content in report(None), report(None, *findings, **remarks):
        validate_sarif(log := json.loads(render_sarif(content)))
    log["runs"][0]["results"][0]["level"] = "fatal"
    with pytest.raises(ValidationError):
        validate_sarif(log)


def test_sarif_says_what_was_skipped_or_left_out():
    run = sarif_run(*[finding(12, edits=())] * 5001, skipped=(Skipped(CART, "no JDK"),))
    notes = run["invocations"][0]["toolExecutionNotifications"]

    assert len(run["results"]) == 5000
    assert [note["message"]["text"] for note in notes] == ["Skipped: no JDK", "Left out: 1 finding"]


def test_what_check_imports_does_not_load_pygithub():
    imports = "import sys, testhint_bot.annotations, testhint_bot.sarif, testhint_bot.guard"

    assert (
        subprocess.check_output([sys.executable, "-c", f"{imports}; print('github' in sys.modules)"])
        == b"False\n"
    )
