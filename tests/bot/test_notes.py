"""A report's notes, wherever a report is shown."""

from testhint_bot.annotations import render_annotations
from testhint_bot.reports import read_merged
from testhint_bot.summary import job_summary, review_body
from testhint_hook.report_text import report_lines
from tests.bot.samples import as_json, report

HEAD = "a" * 40


def test_a_note_stays_one_line_of_text_everywhere():
    noted = report(HEAD, notes=("ask @team\n::error::*now*",))

    assert [each.plain for each in report_lines(noted)] == [
        "note: ask @team ::error::*now*",
        "No findings in 1 file, 0.0 s.",
    ]
    assert render_annotations(noted) == "note: ask @team ::error::*now*\n"
    for markdown in (job_summary(noted, "posted"), review_body(noted, [], None)):
        assert "Note: ask `@team` `::error::*now*`" in markdown.splitlines()


def test_the_notes_of_shards_are_merged_in_order_without_repeats(tmp_path):
    for index, notes in ((2, ("both", "second")), (1, ("first", "both"))):
        (tmp_path / f"{index}.json").write_bytes(as_json(report(HEAD, notes=notes, shard=(index, 2))))

    assert read_merged([tmp_path / "2.json", tmp_path / "1.json"]).notes == ("first", "both", "second")


def test_many_notes_do_not_cost_the_review():
    assert len(review_body(report(HEAD, notes=("x" * 900,) * 100), [], None)) < 6000
