"""The limits and traps of GitHub's runner, which act does not reproduce."""

import json
import os
import re
import time

import pytest
from workspace import PROJECT, emit

HOSTILE = "::error::forged\r::add-mask::x ##[warning]forged"


@pytest.fixture
def job(work):
    """The workspace, inside what looks like a step of a scheduled run."""
    (work / "runner/_temp").mkdir(parents=True)
    work.env |= {
        "GITHUB_ACTIONS": "true",
        "GITHUB_RUN_ID": "77",
        "GITHUB_SHA": "c0ffee",
        "GITHUB_REF": "refs/heads/main",
        "GITHUB_EVENT_NAME": "schedule",
        "GITHUB_OUTPUT": str(work / "outputs"),
        "GITHUB_STEP_SUMMARY": str(work / "summary"),
        "RUNNER_TEMP": str(work / "runner/_temp"),
    }
    return work


def outputs(job):
    return dict(line.split("=", 1) for line in job.lines("outputs"))


def commands(*texts):
    """The lines that the runner would obey."""
    lines = re.split(r"[\r\n]", "\n".join(texts))
    return [line for line in lines if line.lstrip().startswith("::") or "##[" in line]


def judge(job, status=1):
    return job.tool("expand-expected", "--plan", "plan.json", "--results", "results", status=status)


def test_the_plan_sets_outputs_and_a_summary(job):
    plan = job.plan({"command": "true", "variants": ["a", "b|<b>"]})
    assert json.loads(outputs(job)["matrix"]) == json.loads(job.planning.out)
    assert (outputs(job)["count"], outputs(job)["max-parallel"]) == ("2", "2")
    summary = (job / "summary").read_text()
    assert all(shard["id"] in summary.replace("\\", "") for shard in plan["shards"])
    assert "b|<b>" not in summary


def test_the_largest_matrix_fits_a_job_output_and_an_environment_string(job):
    job.plan({"command": "true", "variants": [f"{n}{'x' * 180}" for n in range(400)], "estimate": "1m"})
    assert outputs(job)["count"] == "256"
    assert len(outputs(job)["matrix"]) < 131_000


def test_shard_ids_are_fit_for_artifact_names(job):
    plan = job.plan({"command": "true", "variants": ["ns::gemm<f16>", "ns::gemm<F16>", 'a/b\\c*?"']})
    ids = {shard["id"].lower() for shard in plan["shards"]}
    assert len(ids) == 3
    assert all(re.fullmatch(r"[a-z0-9_][a-z0-9_.-]*", name) for name in ids)


@pytest.mark.parametrize(
    ("event", "ref", "trial"),
    [
        ("schedule", "refs/heads/anything", False),
        ("workflow_dispatch", "refs/heads/trunk", False),
        ("workflow_dispatch", "refs/heads/main", True),
        ("push", "refs/tags/v1", True),
        ("pull_request", "refs/pull/3/merge", True),
        ("pull_request_target", "refs/heads/trunk", True),
    ],
)
def test_only_the_default_branch_makes_baselines(job, event, ref, trial):
    job.write("event.json", {"repository": {"default_branch": "trunk"}})
    context = {"GITHUB_EVENT_NAME": event, "GITHUB_REF": ref, "GITHUB_EVENT_PATH": "event.json"}
    job.plan({"command": emit(), "variants": ["a"]}, env=context)
    job.run_shard()
    (row,) = job.rows()
    assert (row["run"], row["commit"], row.get("trial", False)) == ("77", "c0ffee", trial)


def test_a_runs_link_holds_no_login(job):
    env = {"GITHUB_SERVER_URL": "https://ci:sesame@git.invalid", "GITHUB_REPOSITORY": "a/b"}
    url = job.plan({"command": "true", "variants": ["a"]}, env=env)["run"]["url"]
    assert url == "https://***@git.invalid/a/b/actions/runs/77"


def test_a_bad_suite_is_annotated_at_its_line(job):
    job.write("a,b.yml", "command: x\nvariants: [a]\nestimat: 100%\n")
    failed = job.tool("compute-matrix", "a,b.yml", "--out", "plan.json", status=2)
    (annotation,) = commands(failed.err)
    assert annotation.startswith("::error file=a%2Cb.yml,line=3::")


def test_annotations_stop_at_ten_and_count_the_rest(job):
    job.plan({"command": 'echo "$variant is 100% broken"; exit 1', "variants": [f"v{n}" for n in range(14)]})
    for said in (job.run_shard(status=1).err, judge(job).err):
        shown = commands(said)
        assert len(shown) == 10
        assert "100%25 broken" in shown[0]
        assert shown[-1] == "::error::5 more are in the log"
    assert [outputs(job)[name] for name in ("complete", "expected", "lacking")] == ["false", "14", "14"]


def test_a_summary_too_large_for_github_is_cut_with_the_problems_kept(job):
    rows = [f"row-{n}-{'x' * 150}" for n in range(9000)]
    fine = {"name": "fine", "rows": rows, "skip": "quarantined"}
    job.plan({"command": "exit 4", "variants": [fine, "wrong"]})
    job.run_shard(status=1)
    (job / "summary").unlink()
    judge(job)
    summary = (job / "summary").read_bytes()
    assert 1_000_000 < len(summary) <= 1_048_576
    assert b"exit status 4" in summary
    assert summary.rstrip().endswith(b"is in the log.")


def test_a_benchmark_cannot_command_the_runner(job):
    job.write("hostile", HOSTILE + "\n   ::stop-commands::x\n" + HOSTILE)
    line = emit(row=HOSTILE, status="failed", reason=HOSTILE, params={HOSTILE: HOSTILE})
    job.plan({"command": f"{line}; cat hostile; cat hostile >&2; exit 1", "variants": ["a"]})
    said = [job.run_shard(status=1), judge(job), job.upload()]
    obeyed = commands(*(done.out + done.err for done in said))
    assert "forged" in said[0].err
    assert obeyed
    assert all(re.match(r"::error::[^:]", line) and "##[" not in line for line in obeyed)
    assert not any(line.startswith("::error::forged") for line in obeyed)


def test_a_benchmark_inherits_no_token_and_no_command_file(job):
    private = ["GITHUB_TOKEN", "GH_TOKEN", "KERNLAP_STORE_TOKEN", "KERNLAP_POST_TOKEN", "GITHUB_ENV"]
    private += ["GITHUB_PATH", "GITHUB_STATE", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"]
    job.plan({"setup": "env > seen", "command": f"env >> seen; {emit()}", "variants": ["a"]})
    job.run_shard(env=dict.fromkeys(private, "secret") | {"RUNNER_TRACKING_ID": "job-5"})
    seen = [line.partition("=")[0] for line in job.lines("seen")]
    assert not set(seen) & {*private, "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"}
    assert seen.count("RUNNER_TRACKING_ID") == 2  # by which the runner sweeps up after a job


@pytest.mark.parametrize(
    ("minutes_used", "deadline_minutes"),
    [(0, 90), (3, 90), (40, 55), (5000, 90)],
    ids=["new", "within-the-reserve", "slow-set-up", "left-by-an-earlier-job"],
)
def test_the_deadline_counts_the_time_that_the_job_has_used(job, minutes_used, deadline_minutes):
    job.write("platforms.yml", {"p": {"job-limit": "100m", "reserve": "10m"}})
    job.plan({"command": emit(), "variants": ["a"], "platforms": ["p"]})
    (job / "runner/_actions").mkdir()
    began = time.time() - 60 * minutes_used
    os.utime(job / "runner/_actions", (began, began))
    job.run_shard("--count-job-time", shard="p-a")
    header = json.loads(job.journal().read_text().splitlines()[0])
    assert header["job"]["deadline_seconds"] == pytest.approx(60 * deadline_minutes, abs=60)


# The reusable ones inherit their caller's permissions, and tests/workflows/test_callers.py checks those.
OWN_WORKFLOWS = [path for path in (PROJECT / ".github/workflows").iterdir() if "reusable" not in path.name]


@pytest.mark.parametrize("workflow", sorted(OWN_WORKFLOWS), ids=lambda path: path.name)
def test_no_job_that_runs_benchmarks_can_write(workflow):
    """act ignores permissions."""
    _, *jobs = re.split(
        r"\n  (?=[a-z-]+:\n)", workflow.read_text().replace("\njobs:", "\0", 1).split("\0")[1]
    )
    assert "\npermissions: {}\n" in workflow.read_text()
    assert jobs
    for text in jobs:
        assert "permissions:" in text
        if "mode: run" in text:
            assert not re.search(r": write|secrets\.", text)
            assert text.count("actions/checkout") == text.count("persist-credentials: false")
