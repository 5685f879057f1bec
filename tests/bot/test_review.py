"""What the first review holds."""

from msgspec.structs import replace

from testhint.findings import Edit, Skipped
from tests.bot.log import commands
from tests.bot.rendering import Rendered, suggestions
from tests.bot.samples import CART, NEW, finding, fix, report


def lines(pull):
    return [comment["line"] for comment in pull.comments]


def test_a_comment_holds_the_fix_what_was_run_and_how_to_silence_it(review, pull):
    failure, advice = "expected: <3> but was: <2>", "replace `new` with `fixed`"
    job = review(finding(12, rule="breaking-token", level="error", failure=failure, help=advice))

    (comment,), (posted,) = pull.comments, pull.reviews
    assert (comment["path"], comment["line"], posted["commit_id"]) == (CART, 12, pull.head)
    assert comment["body"] == (
        "**Doubt number 12**\n\n"
        "```text\nexpected: <3> but was: <2>\n```\n\n"
        "Help: replace `new` with `fixed`\n\n"
        "```suggestion\n  fixed(12);\n```\n\n"
        f"<sub>breaking-token · Checked at {pull.head[:7]}: compiles, and 4 tests pass · "
        "To silence it, put `// testhint: ignore` on the line or its method.</sub>\n\n"
        "<!-- testhint:00000c -->"
    )
    assert posted["body"] == (
        f"testhint at {pull.head[:7]}: 1 error, 0 warnings.\n\n"
        "The [job summary](https://github.example/owner/shop/actions/runs/42) has every finding "
        "with its fix, and lists what was skipped."
    )
    assert job.outputs.items() >= {"findings": "1", "errors": "1", "warnings": "0", "skipped": "0"}.items()


def test_the_best_ten_get_comments_and_a_rerun_adds_none(review, pull, github):
    findings = [finding(line) for line in range(25, 12, -1)]
    job = review(*findings)
    review(*findings)

    assert lines(pull) == list(range(25, 15, -1))
    assert len(github.writes) == 1
    for line in 15, 14, 13:
        assert f"{CART}:{line}" in pull.reviews[0]["body"]
        assert f"fixed({line});" in job.summary


def test_unconfirmed_findings_and_skips_are_only_in_the_summary(review, github):
    job = review(finding(12, evidence="unchecked"), skipped=(Skipped(CART, "no JDK was found"),))

    assert github.writes == []
    assert "Not confirmed by a build" in job.summary
    assert "no JDK was found" in job.summary


def test_a_place_outside_the_hunks_costs_no_other_comment(review, pull, github):
    review(finding(40), finding(33), finding(32), finding(5, id="other", path="Untouched.java"))

    assert lines(pull) == [32]
    assert len(github.writes) == 1
    for place in f"{CART}:40", f"{CART}:33", "Untouched.java:5":
        assert place in pull.reviews[0]["body"]


def test_findings_with_no_place_get_one_review_however_often_it_runs(review, pull):
    review(finding(40))
    review(finding(40))

    assert (len(pull.reviews), pull.comments) == (1, [])


def test_committing_suggestions_makes_exactly_their_edits(review, pull):
    fenced = '  text("""\n```\n````java\n""");\n'
    review(finding(20, edits=(fix(20, fenced, end=22),)), finding(12, edits=(fix(12, ""),)))
    for comment in pull.comments:
        pull.commit_suggestion(comment)

    expected = NEW.replace("  new(20);\n  new(21);\n  new(22);\n", fenced).replace("  new(12);\n", "")
    assert pull.repository.read(CART) == expected


def test_an_edit_that_needs_an_import_is_suggested_only_in_its_standalone_form(review, pull):
    edits = (fix(1, "import a.B;\n  old(1);\n"), fix(12, "  B.check();\n"))
    review(finding(12, edits=edits, standalone_edit=fix(12, "  a.B.check();\n")), finding(13, edits=edits))

    standalone, needy = (Rendered(comment["body"]) for comment in pull.comments)
    assert standalone.blocks == [["suggestion", "  a.B.check();\n"]]
    assert needy.blocks == [["java", "import a.B;\n"], ["java", "  B.check();\n"]]
    assert f"In {CART}, add at the top:" in needy.text
    assert f"In {CART}, replace line 12 with:" in needy.text


def test_edits_that_the_button_would_get_wrong_are_shown_as_code(review, pull):
    review(
        finding(30, edits=(fix(30, end=48),)),  # Spans two hunks.
        finding(49, edits=(fix(49, end=50),)),  # Spans a deleted line.
        finding(12, edits=(replace(fix(12), replaces="  other();\n"),)),
        finding(13, edits=(fix(13, "  caf\ufffd();\n"),)),
        finding(14, edits=(fix(14, "  a(); // \u202e\n"),)),
        finding(15, edits=(fix(15, "  a();\n" * 5000),)),
        finding(16, evidence="fails"),
    )

    assert lines(pull) == [30, 49, 12, 13, 14, 15, 16]
    assert all(Rendered(comment["body"]).blocks[0][0] == "java" for comment in pull.comments)


def test_crlf_odd_names_and_a_missing_last_line_end_take_suggestions(review, pull):
    path = 'src/ü b/"Odd".java'
    pull.push({path: "a();\f\r\nb();\r\nc();"})
    review(finding(2, path=path, edits=(Edit(path, 2, 3, "x();\r\ny();", "b();\r\nc();"),)))

    (comment,) = pull.comments
    assert (comment["path"], comment["start_line"], comment["line"]) == (path, 2, 3)
    assert suggestions(comment["body"]) == ["x();\ny();\n"]


def test_bytes_that_are_not_utf8_are_spelled_out_and_never_committed(review, pull):
    latin = "caf\udce9"
    job = review(finding(12, message=latin, edits=(fix(12, f"  {latin}();\n"),)), finding(13, path=latin))

    assert Rendered(pull.comments[0]["body"]).blocks == [["java", "  caf\\udce9();\n"]]
    assert "caf\\udce9:13" in job.summary


def test_text_from_code_and_tests_stays_text(review, pull):
    text = "@team #1 <img src=x> [a](http://x.example) ```\n::error::forged\n##[error]forged\n```suggestion\n"
    fields = dict.fromkeys(["message", "failure", "help", "checked"], text)
    job = review(finding(12, **fields), finding(40, **fields), skipped=(Skipped(text, text),), provider=text)

    assert commands(job.log) == []
    assert suggestions(pull.comments[0]["body"]) == ["  fixed(12);\n"]
    for markdown in pull.comments[0]["body"], pull.reviews[0]["body"], job.summary:
        shown = Rendered(markdown)
        assert "@team" in shown.text
        assert not {"@", "#"} & set(shown.outside_code)
        assert "img" not in shown.tags


def test_huge_findings_fit_githubs_limits(review, pull):
    text = "*語" * 6000
    fields = dict.fromkeys(["message", "failure", "help", "checked"], text)
    edits = tuple(fix(line, text) for line in range(1, 7))
    job = review(*(finding(line, edits=edits, **fields) for line in range(1, 41)))

    assert len(pull.comments) == 10
    assert "The rest did not fit here" in job.summary


def test_shards_merge_into_one_review_with_errors_first(post_job, pull):
    job = post_job(
        report(pull.head, finding(20), finding(21, level="error"), finding(10), shard=(2, 2)),
        report(pull.head, finding(10), finding(11), finding(12), shard=(1, 2)),
        max_comments=4,
    )

    assert lines(pull) == [21, 10, 20, 11]
    assert (len(pull.reviews), job.outputs["findings"]) == (1, "5")
