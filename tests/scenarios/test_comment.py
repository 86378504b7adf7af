"""upload-results --comment, against a mock with GitHub's paging, limits and errors."""

import time

import pytest
from servers.base import HANG_UP, Reply, Scripted
from servers.github import FORBIDDEN, GitHub


@pytest.fixture
def github(work, serve):
    server = serve(GitHub())
    work.env |= {
        "GITHUB_API_URL": server.url,
        "GITHUB_REPOSITORY": "acme/kernels",
        "GITHUB_TOKEN": "token-7f3a9c11",
        "GITHUB_EVENT_PATH": work.write("event.json", {"pull_request": {"number": 7}}),
        "GITHUB_STEP_SUMMARY": "summary",
    }
    return server


def comment(work, text, *options, **more):
    return work.tool("upload-results", "--comment", work.write("report.md", text), *options, **more)


def test_one_comment_is_kept_up_to_date_beyond_the_first_page(work, github):
    for number in range(250):
        github.add_comment(f"remark {number}", None)  # by a deleted account
    for text in ("first", "second", "second"):
        comment(work, text)
    assert github.writes() == ["POST", "PATCH"]
    assert github.comments[-1]["body"].endswith("-->\nsecond")
    assert {request.headers["Authorization"] for request in github.requests} == {"Bearer token-7f3a9c11"}


@pytest.mark.parametrize("remark", ["a\0b", "\ud83d", "\ude00\ud83d", "\\u0000 \\\0"])
def test_no_remark_can_leave_an_old_verdict_standing(work, github, remark):
    github.add_comment(remark, {"login": "someone", "type": "User"})
    for text in ("Pass", "Fail 😀 \\u0000", "Fail 😀 \\u0000"):
        comment(work, text)
    assert github.writes() == ["POST", "PATCH"]
    assert github.comments[1]["body"].endswith("Fail 😀 \\u0000")


def test_a_persons_copy_and_another_report_are_left_alone(work, github):
    comment(work, "ours")
    github.comments[0]["user"] = {"login": "someone", "type": "User"}
    comment(work, "again")
    comment(work, "other", "--comment-key", "rocm")
    assert [c["body"].split("\n")[1] for c in github.comments] == ["ours", "again", "other"]


@pytest.mark.parametrize(
    "text",
    ["### Fail\n\n<details>\n\n" + "| ünïcödé |\n" * 9000 + "</details>\n", "é" * 70000],
    ids=["table", "line"],
)
def test_a_long_report_is_cut_to_fit(work, github, text):
    comment(work, text)
    body = github.comments[0]["body"]
    assert len(body.encode()) > 60000
    assert body.count("<details>") == body.count("</details>")
    assert "\ufffd" not in body
    assert body.endswith("see the run's summary.\n")


def test_rate_limits_are_waited_for(work, github):
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()))}
    github.faults = {
        "GET": [lambda _: Reply(403, headers=spent)],
        "POST": [lambda _: Reply(429, headers={"Retry-After": "1"})],
    }
    assert comment(work, "text").err.count("trying again") == 2
    assert len(github.comments) == 1


def test_a_limit_that_lasts_an_hour_is_a_fault_and_no_missing_permission(work, github):
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 3600)}
    github.faults = {"GET": [lambda _: Reply(403, headers=spent)]}
    assert "too long to wait" in comment(work, "text", status=3).err


def test_a_secondary_limit_with_no_header_is_given_a_minute(work, github):
    github.faults = {"POST": [lambda _: Reply(403, b"You have exceeded a secondary rate limit")]}
    waiting = work.start("upload-results", "--comment", work.write("report.md", "text"))
    assert waiting.stderr.readline().endswith("trying again in 1m\n")


@pytest.mark.parametrize(
    "fault", [lambda usual: usual() and HANG_UP, lambda usual: usual() and Reply(502), lambda _: Reply(502)]
)
def test_an_unclear_creation_never_makes_two_comments(work, github, fault):
    github.faults = {"POST": [fault]}
    comment(work, "text")
    assert len(github.comments) == 1


def test_a_read_only_token_puts_the_report_in_the_summary(work, github):
    github.faults = {"POST": [lambda _: FORBIDDEN]}
    assert "may not comment" in comment(work, "the report").err
    assert work.lines("summary") == ["the report"]


def test_the_token_does_not_follow_a_link_to_another_server(work, github, serve):
    elsewhere = serve(Scripted())
    github.link_origin = elsewhere.url
    for _ in range(101):
        github.add_comment("remark")
    comment(work, "first")
    comment(work, "second")
    assert (github.writes(), elsewhere.requests) == (["POST", "PATCH"], [])


@pytest.mark.parametrize(
    ("unset", "words"),
    [
        ("GITHUB_TOKEN", "$GITHUB_TOKEN"),
        ("GITHUB_EVENT_PATH", "--pull-request"),
        ("GITHUB_API_URL", "$GITHUB_API_URL"),
    ],
)
def test_what_is_lacking_is_named(work, github, unset, words):
    assert words in comment(work, "text", env={unset: "", "GH_TOKEN": ""}, status=2).err
    assert not github.requests
