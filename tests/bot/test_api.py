"""GitHub at its limits, and when it fails."""

import time

import pytest
from github import GithubException

from testhint_bot.retry import with_retries
from tests.bot.pull_request import FORK
from tests.bot.samples import CART, finding, fix, report
from tests.bot.stand_in import Fault

REVIEW = "POST .*/reviews"
SECONDARY_LIMIT = "You have exceeded a secondary rate limit"


def test_comments_and_reviews_are_read_to_the_last_page_at_no_extra_cost(review, pull, github):
    for number in range(250):
        pull.add_comment("author", path=CART, line=10, body=f"Remark {number}")
        pull.reviews.append({"user": {"login": "author"}, "body": ""})
    review(finding(12), finding(40))
    github.requests.clear()
    review(finding(12), finding(40))

    assert github.writes == []
    assert len(github.requests) == 9


def test_a_very_large_pull_request_gets_comments_where_github_has_a_diff(review, pull):
    beyond, huge, source = "z/Beyond.java", "src/Huge.java", "a();\n"
    pull.push({beyond: source})
    findings = [
        finding(1, id=path[-9:-5], path=path, edits=(fix(1, path=path, source=source),))
        for path in (beyond, huge)
    ]
    review(findings[0])
    fillers = {f"{'docs' if number < 150 else 'web'}/{number}.txt": "" for number in range(3000)}
    pull.push({huge: source * 20_000, **fillers})
    review(finding(12), findings[1])

    assert [comment["path"] for comment in pull.comments] == [beyond, CART]
    assert f"{huge}:1" in pull.reviews[1]["body"]


def test_a_502_after_the_review_was_stored_posts_no_second_one(review, pull, github):
    github.faults.append(Fault(REVIEW, 502, after_storing=True))
    job = review(finding(12), finding(40))

    assert (len(github.writes), len(pull.comments)) == (1, 1)
    assert "has comments on 1 finding, and the summary has 1 more" in job.log


def test_a_rate_limit_is_waited_out(review, pull, github):
    github.faults.append(Fault(REVIEW, 403, SECONDARY_LIMIT, {"Retry-After": "1"}))
    github.faults.append(Fault("GET .*/files", 429, "Too Many Requests", {"Retry-After": "0"}))
    review(finding(12))

    assert (len(github.writes), len(pull.reviews)) == (2, 1)


def test_a_limit_that_lasts_too_long_gives_annotations_at_once(review, github):
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)}
    github.faults.append(Fault(".*", 403, "API rate limit exceeded for installation", headers, times=9))
    job = review(finding(12))

    assert len(github.requests) == len(job.annotations("warning")) == 1
    assert "rate limit is spent. Re-run this job later" in job.log


@pytest.mark.parametrize(
    ("error", "pauses"),
    [
        (GithubException(502), [2, 4, 8]),
        (ConnectionError(), [2, 4, 8]),
        (GithubException(429), [60, 120, 240]),
        (GithubException(403, headers={"retry-after": "7", "x-ratelimit-remaining": "0"}), [7, 7, 7]),
        (GithubException(403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1020"}), [21] * 3),
        (GithubException(403, headers={"x-ratelimit-remaining": "9", "x-ratelimit-reset": "1020"}), []),
        (GithubException(422), []),
    ],
)
def test_pauses_follow_githubs_advice(error, pauses, monkeypatch):
    def fail():
        raise error

    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "time", lambda: 1000)
    with pytest.raises(type(error)):
        with_retries(fail)

    assert slept == pauses


def test_a_422_moves_the_findings_to_the_reviews_body(review, pull, github):
    github.faults.append(Fault(REVIEW, 422, "Unprocessable Entity"))
    review(finding(12), finding(13))

    (posted,) = pull.reviews
    assert pull.comments == []
    assert "Doubt number 12" in posted["body"]
    assert "Doubt number 13" in posted["body"]


def test_a_comment_that_is_already_gone_is_no_failure(review, pull, github):
    review(finding(12))
    github.before["DELETE .*"] = pull.comments.clear

    assert review().annotations("notice") == []
    assert github.writes[-1].startswith("DELETE")


def test_an_enterprise_address_works_with_graphql_and_without(review, pull, github):
    github.prefix = "/api/v3"
    review(finding(12), finding(13))
    review(finding(13))
    github.faults.append(Fault("POST /api/graphql", 404, "Not Found"))
    review(finding(13))

    assert [comment["line"] for comment in pull.comments] == [13]
    assert [write.split()[0] for write in github.writes] == ["POST", "DELETE"]
    assert github.requests.count("POST /api/graphql") == 2


def test_a_read_only_token_gives_annotations_and_the_summary(review, pull):
    pull.source = FORK
    job = review(finding(12, level="error"), finding(13, evidence="unchecked"))

    ((properties, message),) = job.annotations("error")
    assert (properties["file"], properties["line"]) == (CART, "12")
    assert (
        message
        == f"Doubt number 12\ncompiles, and 4 tests pass\nIn {CART}, replace line 12 with:\n  fixed(12);"
    )
    assert (job.annotations("warning"), pull.reviews) == ([], [])
    assert "pull-requests: write" in job.summary
    assert "fixed(12);" in job.summary


def test_a_bad_token_fails_the_job_and_is_not_printed(post_job, pull):
    job = post_job(report(pull.head, finding(12)), token="expired-secret")

    assert job.failed
    assert "GitHub does not accept the token" in job.errors
    assert "expired-secret" not in job.log
