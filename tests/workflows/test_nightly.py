"""The shipped nightly workflow, from a consumer's repository."""

import json
import os
import shutil
import signal

import pytest
from servers.base import Scripted
from workspace import PROJECT, wait_until

# A file in $SCRATCH, named for a variant, says how that variant goes wrong.
BENCHMARK = """\
echo "$variant" >> "$SCRATCH/started"
row() { echo "{\\"row\\": \\"$1\\", \\"value\\": 2.5, \\"unit\\": \\"ms\\"}" >> "$KERNLAP_RESULTS"; }
row "$variant"
if [ -e "$SCRATCH/$variant" ]; then . "$SCRATCH/$variant"; fi
row "$variant-bwd"
"""
SUITE = {
    "command": ["bash", "bench/measure.sh"],
    "rows": ["${variant}", "${variant}-bwd"],
    "variants": ["gla", "kda", "retention", {"name": "delta", "timeout": "3s", "estimate": "1s"}],
    "axes": {"shape": ["small"]},
    "platforms": ["gpu"],
}
ALL_OK = {name + end: "ok" for name in ("gla", "kda", "retention", "delta") for end in ("", "-bwd")}


@pytest.fixture
def repo(consumer):
    consumer.copy_workflow("nightly.yml", SUITES="bench/suite.yml", SHIPPED_BENCHMARKS="false")
    consumer.write("bench/suite.yml", SUITE)
    consumer.write("bench/platforms.yml", {"gpu": {"runs-on": ["self-hosted", "gpu"]}})
    consumer.write("bench/measure.sh", BENCHMARK)
    consumer.head = consumer.commit()
    return consumer


def scheduled(repo, run, **options):
    return repo.run("nightly.yml", "schedule", run, **options)


def dispatched(repo, run, inputs, **options):
    return repo.run("nightly.yml", "workflow_dispatch", run, inputs=inputs, **options)


def give_inputs(repo, mode, **inputs):
    lines = "".join(f"\n          {name.replace('_', '-')}: {value}" for name, value in inputs.items())
    repo.edit_workflow("nightly.yml", f"(mode: {mode})", rf"\1{lines}")


def test_a_good_night_is_stored_and_the_next_plans_from_it(repo, work):
    night = scheduled(repo, 1)
    assert [night.results[job] for job in ("plan", "run", "collect")] == ["success"] * 3
    assert not (work / "pages").exists()
    assert night.outputs("plan")["count"] == "4"
    assert "Building" not in night.said("run")
    assert repo.stored(1) == ALL_OK
    rows = work.rows("--store", repo.server.repository)
    assert {(row["commit"], row.get("trial")) for row in rows} == {(repo.head, None)}
    assert "declared" in night.summary("plan")
    assert "retention-bwd" in night.summary("collect")

    night = scheduled(repo, 2)
    assert "Building" not in night.text
    assert "measured" in night.summary("plan")
    assert repo.stored(2) == ALL_OK
    for path in repo.artifacts(2).rglob("*"):
        assert path.is_dir() or repo.server.WRITE_TOKEN.encode() not in path.read_bytes()


def test_a_bad_night_loses_nothing_and_a_dispatch_makes_up_the_rest(repo, work):
    work.write("delta", "sleep 600")
    work.write("kda", "echo illegal address; kill -SEGV $$")
    night = scheduled(repo, 1, env={"STAND_IN_LOSES": "retention"})
    assert night.results["collect"] == "failure"
    lacking = {
        "delta-bwd": "timeout",
        "kda-bwd": "crashed",
        "retention": "missing",
        "retention-bwd": "missing",
    }
    assert repo.stored(1) == ALL_OK | lacking
    for words in ("ran past its timeout", "illegal address", "no results arrived from shard gpu-retention"):
        assert words in night.errors("collect")
        assert words in night.summary("collect")
    assert night.outputs("collect")["lacking"] == "4"

    for name in ("delta", "kda", "started"):
        (work / name).unlink()
    assert dispatched(repo, 2, {"only-lacking": True}).results["collect"] == "success"
    assert sorted(work.lines("started")) == ["delta", "kda", "retention"]
    assert set(repo.stored(2).values()) == {"ok"}

    night = dispatched(repo, 3, {"only-lacking": True})
    assert night.outputs("plan")["count"] == "0"
    assert (night.results["plan"], night.results["collect"]) == ("success", "success")
    assert not night.said("run").count("Run the shard")


def test_a_slowdown_is_suspect_then_fails_once_and_stays_flagged(repo, work):
    series = {"suite": "suite", "platform": "gpu", "row": "gla", "params": {"shape": "small"}, "unit": "ms"}
    past = [series | {"value": 2, "date": f"2025-03-{day:02}"} for day in range(1, 9)]
    work.write("past", "\n".join(map(json.dumps, past)))
    work.tool("upload-results", "--rows", "past", "--store", repo.server.repository)
    for run, result, verdict in [
        (1, "success", "suspect"),
        (2, "failure", "slower"),
        (3, "success", "slower"),
    ]:
        night = dispatched(repo, run, {"variants": "gla"})
        assert night.results["collect"] == result
        assert f"| {verdict} | gla |" in night.summary("collect")


def test_a_dispatch_of_one_shard_with_an_axis_that_looks_like_shell(repo, work):
    shape = "$(touch $SCRATCH/injected)'\""
    inputs = {"platforms": "gpu", "variants": " kda, ", "axes": f"shape={shape},big;", "trial": True}
    night = dispatched(repo, 1, inputs)
    assert night.outputs("plan")["count"] == "1"
    assert night.results["collect"] == "success"
    rows = work.rows("--store", repo.server.repository)
    assert {(row["params"]["shape"], row["trial"]) for row in rows} == {(shape, True), ("big", True)}
    assert not (work / "injected").exists()


def test_running_failed_jobs_again_resumes_them(repo, work):
    give_inputs(repo, "plan", max_shards=1)
    work.write("kda", "exit 1")
    outputs = scheduled(repo, 1).outputs("plan")
    assert repo.stored(1) == ALL_OK | {"kda-bwd": "failed"}

    # GitHub keeps the plan job's outputs and does not run it again; act cannot, so the file is made to.
    kept = {name: outputs[name] for name in ("count", "max-parallel", "matrix")}
    plan_job = {"runs-on": "ubuntu-latest", "outputs": kept, "steps": [{"run": "true"}]}
    repo.edit_workflow(
        "nightly.yml", r"\n  plan:.*?\n  run:", lambda _: f"\n  plan: {json.dumps(plan_job)}\n  run:"
    )
    for name in ("kda", "started"):
        (work / name).unlink()
    assert scheduled(repo, 1, attempt=2).results["collect"] == "success"
    assert work.lines("started") == ["kda"]
    assert repo.stored(1) == ALL_OK


def test_running_all_jobs_again_adds_to_the_run(repo, work):
    work.write("kda", "exit 1")
    scheduled(repo, 1)
    (work / "kda").unlink()
    (work / "started").unlink()
    scheduled(repo, 1, attempt=2, env={"STAND_IN_LOSES": "gla"})
    assert len(work.lines("started")) == 4
    assert repo.stored(1) == ALL_OK


def test_a_cancelled_shard_keeps_what_it_had_measured(repo, work):
    """act cancels by killing everything, so the signal that GitHub would send is sent from here."""
    work.write("kda", 'cut -d" " -f4 /proc/$PPID/stat > "$SCRATCH/runner"; sleep 600')
    night = repo.start("nightly.yml", "workflow_dispatch", 1, inputs={"variants": "kda"})
    wait_until(lambda: work.lines("runner"), "the benchmark", seconds=300)
    os.kill(work.pid_in("runner"), signal.SIGINT)
    print(night.finish().text)
    assert repo.stored(1) == {"kda": "ok", "kda-bwd": "cancelled"}
    assert "cancelled by SIGINT" in night.errors("collect")


def test_a_night_with_every_shard_lost_is_stored_as_such(repo):
    night = dispatched(repo, 1, {"variants": "gla"}, env={"STAND_IN_LOSES": "results"})
    assert night.results["collect"] == "failure"
    assert repo.stored(1) == {"gla": "missing", "gla-bwd": "missing"}


def test_the_dashboard_is_published_after_a_bad_night_too(repo, work):
    repo.variables["KERNLAP_PAGES"] = "true"
    work.write("kda", "echo illegal address; exit 1")
    night = dispatched(repo, 1, {"variants": "kda"})
    assert (night.results["collect"], night.results["dashboard"]) == ("failure", "success")
    assert (work / "pages/index.html").exists()
    assert "illegal address" in (work / "pages/data/cells-0.js").read_text()


def test_a_plan_that_fails_says_why_in_both_jobs(repo):
    night = dispatched(repo, 1, {"variants": "kdaa"})
    assert (night.results["plan"], night.results["collect"]) == ("failure", "failure")
    assert 'did you mean "kda"' in night.errors("plan")
    assert "there is no plan" in night.errors("collect")


def test_a_refused_upload_fails_the_night_and_the_rows_are_still_reported(repo):
    night = dispatched(repo, 1, {"variants": "gla"}, token=repo.server.READ_TOKEN)
    assert night.results["collect"] == "failure"
    assert "contents: write" in night.errors("collect")
    assert "gla-bwd" in night.summary("collect")


def test_bin_dir_another_store_and_an_endpoint(repo, work, serve, build):
    endpoint, other_server = serve(Scripted()), serve(Scripted())
    give_inputs(repo, "plan", bin_dir=build / "bin", store=f"{other_server.url}/store")
    give_inputs(repo, "collect", bin_dir=build / "bin", store="none", post=endpoint.url, post_token="sesame")
    night = dispatched(repo, 1, {"variants": "gla"})
    assert night.results["collect"] == "success"
    assert night.outputs("collect")["bin-dir"] == str(build / "bin")
    assert other_server.requests
    assert not repo.server.requests
    (posted,) = endpoint.requests
    assert (posted.headers["Authorization"], posted.body.count(b"\n")) == ("Bearer sesame", 2)


def test_old_months_are_pruned_on_request_and_failing_to_is_only_a_warning(repo, work):
    work.write_rows("old.jsonl", [{"row": "gla", "value": 1, "run": "old", "date": "2020-01-15T00:00:00Z"}])
    work.tool("upload-results", "--rows", "old.jsonl", "--store", repo.server.repository)
    give_inputs(repo, "collect", keep_months="${{ vars.MONTHS }}")
    for run, months in enumerate(("", "a few", "12"), 1):
        repo.variables["MONTHS"] = months
        night = dispatched(repo, run, {"variants": "gla"})
        assert night.results["collect"] == "success"
        assert ("was not pruned" in night.said("collect")) == (months == "a few")
        assert bool(repo.stored("old")) == (months != "12")
    assert repo.stored(1) == repo.stored(3) == {"gla": "ok", "gla-bwd": "ok"}


@pytest.mark.parametrize("store", ["acme/results", "${{ github.workspace }}/store"])
def test_a_store_that_would_vanish_with_the_job_is_refused(repo, store):
    give_inputs(repo, "plan", store=store)
    assert "would not outlast this job" in dispatched(repo, 1, {}).errors("plan")


def test_the_jobs_token_goes_to_no_other_server(repo, work, serve):
    other = serve(type(repo.server)(work / "other"))
    give_inputs(repo, "collect", store=other.store)
    night = dispatched(repo, 1, {"variants": "gla"})
    assert "the server wants a token" in night.errors("collect")
    assert not any("Authorization" in request.headers for request in other.requests)


def test_a_runner_of_another_architecture_builds_its_own_run_shard(repo, work, build):
    foreign = work / "foreign"
    shutil.copytree(build / "bin", foreign)
    # It runs where the plan job has it, and fails as a foreign binary would anywhere else.
    work.script("foreign/run-shard", f'[ "$0" = {foreign}/run-shard ] || exit 126')
    give_inputs(repo, "plan", bin_dir=foreign)
    night = dispatched(repo, 1, {"variants": "gla"})
    assert "Building runner from source" in night.said("run")
    assert repo.stored(1) == {"gla": "ok", "gla-bwd": "ok"}


def test_a_shard_job_gets_the_shipped_benchmarks(consumer):
    consumer.copy_workflow("nightly.yml")
    shutil.copytree(PROJECT / "matrix", consumer.folder / "matrix")
    consumer.commit()
    night = dispatched(
        consumer, 1, {"platforms": "cpu", "variants": "kda,kda_fused"}, env={"NVCC": "", "HIPCC": ""}
    )
    assert night.results["collect"] == "success"
    assert consumer.stored(1) == {"kda": "ok", "kda-bwd": "ok", "kda_fused": "ok"}
