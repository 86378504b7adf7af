"""The nightly confirms a slowdown, finds its commit, and tells of it."""

import json

import pytest
from consumer import NIGHTLY, RELEASE_0_1
from servers.base import Scripted
from servers.github import GitHub

SUITE = {"suite": "kernels", "setup": "cp cost built", "command": "sh bench.sh", "variants": ["gemm"]}
BENCHMARK = """\
env >> "$SCRATCH/environment"
echo '{"value": '$(cat built)', "unit": "ms"}' >> "$KERNLAP_RESULTS"
"""


@pytest.fixture
def github(serve):
    return serve(GitHub())


@pytest.fixture
def repo(consumer, work):
    """Its store has twenty quiet nights. Since then, the second of three commits has made it slower."""
    consumer.init()
    consumer.write("kernlap.yml", SUITE)
    consumer.write("bench.sh", BENCHMARK)
    consumer.write(".gitignore", "built\n")
    row = {"suite": "kernels", "platform": "local", "row": "gemm", "value": 10, "commit": land(consumer, 10)}
    work.write_rows("past", [row | {"date": f"2025-03-{day:02}"} for day in range(1, 21)])
    work.tool("upload-results", "--rows", "past", "--store", consumer.server.repository)
    _, consumer.culprit, _ = (land(consumer, cost) for cost in (10, 13, 13))
    return consumer


def land(repo, cost):
    repo.write("cost", str(cost))
    commit = repo.commit()
    repo.git("push", "--quiet", repo.server.repository, "main")
    return commit


def night_of(repo, github, workflow=NIGHTLY, **env):
    return repo.run(workflow, "schedule", repo.runs + 1, env=env | {"GITHUB_API_URL": github.url})


def read_verdict_in_a_later_job(repo):
    step = {"run": "echo the verdict is ${{ needs.kernlap.outputs.verdict }}"}
    job = {"needs": "kernlap", "runs-on": "ubuntu-latest", "steps": [step]}
    repo.edit_workflow(NIGHTLY, r"\Z", f"  later: {json.dumps(job)}\n")


def test_a_slow_commit_gets_one_issue_which_its_fix_closes(repo, github, work, serve):
    webhook = serve(Scripted())
    repo.secrets["WEBHOOK"] = webhook.url + "/made-up-secret"
    repo.configure(NIGHTLY, {"webhook": "${{ secrets.WEBHOOK }}"})
    read_verdict_in_a_later_job(repo)
    night = night_of(repo, github)
    assert [night.results[job] for job in ("collect", "inquire", "verdict")] == ["success"] * 2 + ["failure"]
    assert night.outputs("verdict")["verdict"] == "fail"
    (issue,) = github.issues
    assert f"30.0% slower since {repo.culprit[:10]}" in issue["title"] and issue["state"] == "open"
    seen = (work / "environment").read_text()
    assert repo.server.WRITE_TOKEN not in seen and "made-up-secret" not in seen

    land(repo, 10)
    night_of(repo, github)  # a recovery takes two good runs
    night = night_of(repo, github)
    assert night.process.returncode == 0 and "the verdict is pass" in night.said("later")
    assert "Check out" not in night.said("inquire") + night.said("verdict")
    assert [issue["state"] for issue in github.issues] == ["closed"]
    assert [json.loads(request.body)["text"].split(":")[0] for request in webhook.requests] == [
        "New",
        "Over (recovered)",
    ]


def test_after_a_lost_inquiry_history_decides_and_a_caller_that_grants_no_issues_gets_a_note(repo, github):
    github.may_write = False
    repo.configure(NIGHTLY, bisect=False, confirm_time="10m")
    read_verdict_in_a_later_job(repo)
    nights = [night_of(repo, github, STAND_IN_LOSES=artifact) for artifact in ("answers", "inquiry")]
    assert "deadline in 10m" in nights[0].said("inquire") and "is a culprit" not in nights[0].said("inquire")
    assert "there is no inquiry" in nights[1].errors("inquire")
    assert [night.results["verdict"] for night in nights] == ["success", "failure"]
    assert "| suspect |" in nights[0].summary("verdict")
    assert "the verdict is pass" in nights[0].said("later")
    assert "`issues: write`" in nights[1].summary("verdict") and not github.issues


def test_a_workflow_copied_from_0_1_has_its_verdict_in_collect(repo, github):
    repo.copy_workflow("nightly.yml", RELEASE_0_1, SUITES="kernlap.yml", SHIPPED_BENCHMARKS="false")
    night = night_of(repo, github, "nightly.yml")
    assert night.outputs("collect")["verdict"] == "pass" and "| suspect |" in night.summary("collect")
