"""kernlap tell keeps a mock GitHub and a mock webhook in step with a ledger."""

import json
import re

import pytest
from projects import REPORT, Project
from servers.base import HANG_UP, Reply, Scripted
from servers.github import FORBIDDEN, PERSON, GitHub

GOOD, SLOW, SLOWER, HEAD = (digit * 40 for digit in "abcd")
SECRET_PATH = "/services/T0AAAAAAA/B0BBBBBBB/made1up2secret3path"


def mark(run, commit):
    return {"id": str(run), "commit": commit, "date": f"2025-03-{run:02}T00:00:00Z"}


def culprit(commit=SLOW, **fields):
    paired = {"change": 0.2, "low": 0.18, "high": 0.22, "pairs": 8}
    return {"commits": [commit], "parent": GOOD, "subject": "Use fp32", "author": "Ada"} | paired | fields


def slowdown(row, *culprits, **fields):
    series = {"suite": "kernels", "platform": "h100", "row": row, "metric": "time", "unit": "ms"}
    runs = {"last_good": mark(1, GOOD)} | dict.fromkeys(("since", "confirmed", "told"), mark(2, HEAD))
    rest = {"id": row, "kind": "slowdown", "state": "open", "better": "lower", "before": 10, "after": 12}
    evidence = {"evidence": {"ruling": "confirmed", "culprits": culprits}} if culprits else {}
    return series | runs | rest | evidence | fields


def broken(unit, **fields):
    names = {"id": unit, "suite": "kernels", "platform": "h100", "row": unit, "rows": [f"{unit}-bwd"]}
    runs = {"last_good": mark(1, GOOD), "since": mark(2, HEAD), "confirmed": mark(2, HEAD)}
    return names | runs | {"kind": "broken", "state": "open", "reason": "illegal address"} | fields


class Team:
    """A store whose ledger a test writes, and the two places where people hear of it."""

    def __init__(self, work, serve):
        self.work, self.github, self.webhook = work, serve(GitHub()), serve(Scripted(Reply(200, b"ok")))
        self.issues, self.ledger = self.github.issues, {"format": "kernlap-ledger", "version": 1}
        work.git("init", "--quiet", "--bare", "store", store=".")
        work.env |= {
            "GITHUB_API_URL": self.github.url,
            "GITHUB_SERVER_URL": "https://forge.invalid",
            "GITHUB_REPOSITORY": "acme/kernels",
            "GITHUB_TOKEN": "token-7f3a9c11",
            "GITHUB_STEP_SUMMARY": str(work / "summary"),
            "KERNLAP_WEBHOOK": self.webhook.url + SECRET_PATH + "\n",
        }

    def record(self, *incidents):
        git = self.work.git
        blob = git("hash-object", "-w", "--stdin", input=json.dumps(self.ledger | {"incidents": incidents}))
        tree = git("mktree", input=f"100644 blob {blob}\tledger.json\n")
        git("update-ref", "refs/kernlap/ledger", git("commit-tree", "-m", "Ledger", tree))

    def start(self, **options):
        return self.work.start("kernlap", "tell", "--store", "store", "--issues", **options)

    def tell(self, *incidents, **options):
        """Returns what it printed."""
        if incidents:
            self.record(*incidents)
        said = self.work.finish(self.start(**options)).err
        self.ledger = json.loads(self.work.git("show", "refs/kernlap/ledger:ledger.json"))
        return said

    def states(self):
        return [issue["state"] for issue in self.issues]

    def messages(self):
        return [json.loads(request.body)["text"] for request in self.webhook.requests]


@pytest.fixture
def team(work, serve):
    return Team(work, serve)


def waivers_in(issue):
    return re.search(r"^(`{3,})yaml\n(.*?)^\1$", issue["body"], re.MULTILINE | re.DOTALL)[2]


def test_a_culprit_has_one_issue_for_all_its_series_until_the_last_recovers(team, work):
    kernels = [{"name": "gemm_kernel", "base_us": 100, "head_us": 150}]
    blamed = culprit(files=["src/gemm.cu"], file_count=3, reproduce="kernlap diff --base a", kernels=kernels)
    team.github.commits.append({"sha": SLOW, "author": {"login": "ada"}})
    team.github.pulls[SLOW] = [{"number": 40}, {"number": 41, "merged_at": "2025-03-01T12:00:00Z"}]
    team.tell(slowdown("gemm", blamed), slowdown("scan", blamed, after=11))
    (issue,) = team.issues
    assert re.fullmatch(r"gemm.* and 1 more are up to 20.0% slower since b{10}: Use fp32", issue["title"])
    facts = [f"/commit/{SLOW})", "`@ada`", "#41", "src/gemm.cu and 2 more", "8 pairs)", "gemm_kernel"]
    assert [fact for fact in [*facts, "kernlap diff --base a"] if fact not in issue["body"]] == []
    assert team.messages() == [
        f"New: `{issue['title']}`, by `ada`, in pull request 41. <{issue['html_url']}|Issue 1>"
    ]

    before = len(team.github.requests), work.git("rev-parse", "refs/kernlap/ledger")
    assert "nothing new" in team.tell()
    assert (len(team.github.requests), work.git("rev-parse", "refs/kernlap/ledger")) == before

    team.tell(slowdown("gemm", blamed, state="recovered"), slowdown("scan", blamed))
    assert team.states() == ["open"] and "| recovered |" in issue["body"] and "gemm" not in waivers_in(issue)
    team.tell(slowdown("gemm", blamed, state="recovered"), slowdown("scan", blamed, state="waived"))
    assert (team.states(), issue["state_reason"]) == (["closed"], "completed")
    assert [comment["body"].splitlines()[1] for comment in team.github.comments] == [
        "This is over: 1 recovered, 1 waived."
    ]
    assert [message.split(":")[0] for message in team.messages()] == ["New", "Over (1 recovered, 1 waived)"]


def test_a_culprit_that_is_found_later_takes_over_the_issue_and_a_second_gets_its_own(team):
    left = {"reason": "time ran out", "left": {"good": GOOD, "bad": SLOWER}}
    team.tell(slowdown("gemm", evidence=left))
    assert "time ran out" in team.issues[0]["body"] and f"{GOOD}...{SLOWER}" in team.issues[0]["body"]
    team.tell(slowdown("gemm", culprit(change=0.05), culprit(SLOWER, change=0.14)))
    assert [re.search(r"\S+% slower since \w+", issue["title"])[0] for issue in team.issues] == [
        "5.0% slower since bbbbbbbbbb",
        "14.0% slower since cccccccccc",
    ]
    assert [message.split(":")[0] for message in team.messages()] == ["New", "Culprit found", "New"]


def test_two_issues_that_prove_to_have_one_culprit_become_one(team):
    later = {"last_good": mark(2, HEAD), "since": mark(3, SLOWER)}
    team.tell(slowdown("gemm", culprit()), slowdown("scan", **later))
    team.tell(slowdown("gemm", culprit()), slowdown("scan", culprit(), **later))
    assert team.states() == ["open", "closed"]
    assert "| scan |" in team.issues[0]["body"] and "same culprit as #1" in team.issues[1]["body"]


def test_units_that_broke_together_share_an_issue(team):
    team.tell(broken("gla"), broken("kda"))
    (issue,) = team.issues
    assert "and 1 more are broken since run 2" in issue["title"] and "illegal address" in issue["body"]
    assert re.findall(r'row: "(.*)"', waivers_in(issue)) == ["gla-bwd", "kda-bwd"]


def test_a_shift_and_what_never_failed_a_run_are_told_to_nobody(team):
    untold = slowdown("scan")
    del untold["told"]
    team.tell(slowdown("gemm", kind="shift"), untold, slowdown("sort", state="waived"))
    assert not team.github.requests and not team.messages()


def test_a_slowdown_that_proves_to_be_a_shift_closes_its_issue(team):
    team.tell(slowdown("gemm"))
    shift = slowdown("gemm", kind="shift")
    del shift["told"]
    team.tell(shift)
    assert team.states() == ["closed"]
    assert [message.split(":")[0] for message in team.messages()] == ["New", "Over (put down to the machine)"]


def test_an_issue_reopens_when_its_waiver_ends_unless_a_person_closed_it(team):
    for state, expected in [("open", "open"), ("waived", "closed"), ("open", "open")]:
        team.tell(slowdown("gemm", state=state))
        assert team.states() == [expected]
    team.issues[0]["state"] = "closed"
    writes = team.github.writes()
    for state in ("open", "waived", "open"):
        team.tell(slowdown("gemm", culprit(), state=state), env={"KERNLAP_WEBHOOK": ""})
    assert (team.states(), team.github.writes()) == (["closed"], writes)


def test_a_persons_title_stays_and_a_deleted_issue_is_not_made_again(team):
    team.tell(slowdown("gemm"))
    team.issues[0]["title"] = "Mine"
    team.tell(slowdown("gemm", culprit()))
    assert team.issues[0]["title"] == "Mine" and SLOW in team.issues[0]["body"]
    team.issues.clear()
    assert "warning" not in team.tell(slowdown("gemm", culprit(), after=13))
    assert not team.issues


def test_retiring_a_platform_closes_its_issues(team, work):
    row = {"row": "gemm", "suite": "kernels", "platform": "h100", "value": 1, "date": "2025-03-02"}
    work.tool("upload-results", "--rows", work.write_rows("rows", [row]), "--store", "store")
    team.tell(slowdown("gemm"))
    work.tool("kernlap", "retire", "--platform", "h100", "--store", "store")
    team.tell()
    assert (team.states(), team.issues[0]["state_reason"]) == (["closed"], "not_planned")


def test_names_and_messages_stay_text_and_mention_nobody(team):
    text = "@everyone <!channel> <img src=x> [a](b) `\n| fixes #1 ```"
    blamed = culprit(subject=text, author=text, files=[text], reproduce=f"echo '\n```\n{text}'")
    team.tell(slowdown(text, blamed, params={text: text}))
    (issue,), (message,) = team.issues, team.messages()
    prose = re.sub(r"^(`{3,})\w+\n.*?^\1$", "", issue["body"], flags=re.MULTILINE | re.DOTALL)
    prose = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", prose)
    assert "everyone" in issue["body"] and "everyone" not in prose and "#1" not in prose
    assert "\n" not in issue["title"] and "@everyone" not in issue["title"] + message
    assert re.findall(r"<.*?>", message) == [f"<{issue['html_url']}|Issue 1>"]


def test_hundreds_of_long_names_fit_one_issue(team):
    blamed = culprit(subject="é" * 5000, files=["ü" * 400] * 100)
    others = (slowdown(f"{number} " + "ß" * 400, culprit()) for number in range(300))
    team.tell(slowdown("worst", blamed, after=20), *others)
    (issue,) = team.issues
    assert "more do not fit" in issue["body"] and 'row: "*"' in waivers_in(issue)
    assert len(team.messages()[0]) < 3000


def test_a_flood_is_spread_over_runs(team):
    incidents = [slowdown(f"row{number}", culprit(f"{number:040}")) for number in range(11)]
    assert "1 to tell" in team.tell(*incidents)
    assert len(team.issues) == len(team.messages()) == 10
    team.tell()
    assert len({issue["title"] for issue in team.issues}) == len(team.messages()) == 11


@pytest.mark.parametrize("gets_in", [True, False])
def test_a_creation_whose_answer_is_lost_makes_one_issue(team, gets_in):
    for _ in range(120):
        team.github.add_issue("Other", "a\0b", PERSON)
    team.github.faults = {"POST": [lambda usual: usual() and HANG_UP if gets_in else Reply(502)]}
    team.tell(slowdown("gemm"))
    team.tell()
    assert len(team.issues) == 121 and len(team.messages()) == 1


def test_a_strangers_copy_of_the_marker_is_not_taken_for_the_issue(team):
    team.github.faults = {"POST": [lambda _: FORBIDDEN]}
    team.tell(slowdown("gemm"))
    team.github.add_issue("Copy", json.loads(team.github.requests[-1].body)["body"], PERSON)
    team.tell()
    assert team.ledger["notices"][0]["issue"]["number"] == 2


def test_two_runs_at_once_tell_once(team, work):
    team.record(slowdown("gemm"), broken("kda"))
    for process in [team.start(), team.start()]:
        work.finish(process)
    assert len(team.issues) == len(team.messages()) == 2


@pytest.mark.parametrize(("refusal", "words"), [(FORBIDDEN, "`issues: write`"), (Reply(410), "switched off")])
def test_where_issues_cannot_be_written_there_is_a_note_and_the_next_run_tries_again(team, refusal, words):
    team.github.faults = {"POST": [lambda _: refusal]}
    said = team.tell(slowdown("gemm"), broken("kda"))
    assert said.count(words) == 1 and "warning" not in said and words in team.work.lines("summary")[0]
    assert not team.issues and len(team.messages()) == 2
    team.tell()
    assert len(team.issues) == len(team.messages()) == 2


def test_a_webhook_that_fails_is_tried_again_and_its_url_is_never_shown(team, work):
    url = team.webhook.url + SECRET_PATH
    limited = Reply(429, url.encode(), {"Retry-After": "1"})
    team.webhook.replies[:0] = [limited, Reply(404, f"no_service {url} made1up2secret3path".encode())]
    said = team.tell(slowdown("gemm"))
    assert "no_service" in said and len(team.issues) == 1
    assert not any(part in said + json.dumps(team.ledger) for part in ("made1up", "T0AAAAAAA", "127.0.0.1"))
    team.tell()
    team.tell()
    assert [request.path for request in team.webhook.requests] == [SECRET_PATH] * 3


def test_bad_settings_are_named(team, work):
    said = team.tell(
        slowdown("gemm"), env={"KERNLAP_WEBHOOK": SECRET_PATH, "GITHUB_TOKEN": "", "GH_TOKEN": ""}
    )
    assert "starts with https://" in said and "$GITHUB_TOKEN" in said and "made1up" not in said
    alone = work.tool("kernlap", "tell", "--store", "store", env={"KERNLAP_WEBHOOK": ""}, status=2)
    assert "nobody to tell" in alone.err


@pytest.mark.parametrize(
    ("change", "words"), [(REPORT % 13, "30.0% slower"), ("exit 1", "broken")], ids=["slow", "broken"]
)
def test_a_night_tells_by_itself_and_the_offered_waiver_closes_the_issue(team, work, change, words):
    look = f'echo "${{KERNLAP_WEBHOOK-unset}}" >> "{work.folder}/seen"'
    command = f'{look}; sh "$variant.sh" | sed \'s/{{/{{"row": "\'$variant\'-bwd", /\' > "$KERNLAP_RESULTS"'
    suite = {"command": command, "rows": ["${variant}-bwd"], "variants": ["gemm", "scan"]}
    suite["axes"] = {"shape": ['a: "b"']}
    project = Project(work, {"kernlap.yml": suite, "gemm.sh": REPORT % 10, "scan.sh": REPORT % 10})
    night = ["run", "--issues", "--store", work / "store"]
    for _ in range(5):
        project.kernlap(*night)
    commit = project.commit({"gemm.sh": change})
    project.kernlap(*night, status=1)
    (issue,) = team.issues
    assert f"{words} since {commit[:10]}" in issue["title"] and issue["title"] in team.messages()[0]
    assert set(work.lines("seen")) == {"unset"}
    project.commit({".github/benchmark-waivers.yml": waivers_in(issue)})
    project.kernlap(*night)
    assert team.states() == ["closed"]
