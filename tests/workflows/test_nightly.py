"""The nightly, from a consumer's repository: called, and as copied from release 0.1."""

import json
import os
import shutil
import signal

import pytest
from consumer import NIGHTLY, RELEASE_0_1
from servers.base import Reply, Scripted
from workspace import TWO_ROW_BENCHMARK, wait_until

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
    consumer.init("bench/suite.yml")
    consumer.workflow = NIGHTLY
    consumer.write("bench/suite.yml", SUITE)
    consumer.write("bench/platforms.yml", {"gpu": {"runs-on": ["self-hosted", "gpu"]}})
    consumer.write("bench/measure.sh", TWO_ROW_BENCHMARK)
    consumer.head = consumer.commit()
    return consumer


@pytest.fixture
def copied(repo):
    """With jobs of its own, which use the action's modes."""
    repo.copy_workflow("nightly.yml", RELEASE_0_1, SUITES="bench/suite.yml", SHIPPED_BENCHMARKS="false")
    repo.workflow = "nightly.yml"
    return repo


def scheduled(repo, run, **options):
    return repo.run(repo.workflow, "schedule", run, **options)


def dispatched(repo, run, inputs, **options):
    return repo.run(repo.workflow, "workflow_dispatch", run, inputs=inputs, **options)


def give_inputs(repo, mode, **inputs):
    lines = "".join(f"\n          {name.replace('_', '-')}: {value}" for name, value in inputs.items())
    repo.edit_workflow("nightly.yml", f"(mode: {mode})", rf"\1{lines}")


def test_what_init_wrote_runs_unchanged_and_the_suite_finds_only_its_own_files(consumer, work):
    consumer.init()
    look = '{ git status --porcelain --ignored; ls -A; } > "$SCRATCH/seen"'
    consumer.write("kernlap.yml", {"command": look, "format": "wall-time", "variants": ["scan"]})
    consumer.commit()
    night = consumer.run(NIGHTLY, "schedule", 1)
    assert night.process.returncode == 0 and consumer.stored(1) == {"scan": "ok"}
    assert json.loads(night.outputs("plan")["matrix"])["include"][0]["runs-on"] == "ubuntu-latest"
    assert sorted(work.lines("seen")) == [".git", ".github", "kernlap.yml"]


def test_benchmarks_get_submodules_lfs_and_secrets_and_no_secret_is_published(consumer, work):
    command = (
        'git config stand-in.lfs | tee "$SCRATCH/lfs"; echo "no seat at $SITE" | tee "$SCRATCH/site"; false'
    )
    consumer.add_submodule("vendor", {"suite.yml": {"command": command, "variants": ["scan"]}})
    consumer.init("vendor/suite.yml")
    secrets = {"secret-env": "SITE=${{ secrets.LICENCE }}\n"}
    consumer.configure(NIGHTLY, secrets, submodules="recursive", lfs=True)
    consumer.secrets["LICENCE"] = "madeup"
    consumer.commit()
    night = consumer.run(NIGHTLY, "schedule", 1)
    assert work.lines("lfs") == ["true"] and work.lines("site") == ["no seat at madeup"]
    (row,) = work.rows("--store", consumer.server.repository)
    assert "no seat at ***" in row["reason"] and "madeup" not in night.log
    assert not any(
        b"madeup" in path.read_bytes() for path in consumer.artifacts(1).rglob("*.*") if path.is_file()
    )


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


def test_a_golden_file_is_judged_by_the_callers_threshold_and_the_default_waivers(repo, work):
    repo.write("bench/suite.yml", SUITE | {"variants": [{"name": "gla", "tags": ["quick"]}, "kda"]})
    series = {"suite": "suite", "platform": "gpu", "params": {"shape": "small"}}
    work.write_rows("fast", [series | {"row": "gla", "value": 2.3}, series | {"row": "gla-bwd", "value": 1}])
    work.compare("--head", "fast", "--golden", "consumer/golden.json", "--update-golden")
    waiver = {"row": "gla-bwd", "up-to": "200%", "reason": "it is now exact"}
    repo.write(".github/benchmark-waivers.yml", [waiver])
    repo.configure(NIGHTLY, tags="quick", golden="golden.json", threshold="20%")
    tell = {"run": "echo ${{ needs.kernlap.outputs.verdict }} ${{ needs.kernlap.outputs.complete }}"}
    later_job = {"needs": "kernlap", "runs-on": "ubuntu-latest", "steps": [tell]}
    repo.edit_workflow(NIGHTLY, r"\Z", f"  later: {json.dumps(later_job)}\n")
    repo.commit()
    night = scheduled(repo, 1)
    assert "pass true" in night.said("later") and "it is now exact" in night.summary("collect")
    assert repo.stored(1) == {"gla": "ok", "gla-bwd": "ok"}


def test_every_job_uses_the_callers_store_and_its_token(repo, work, serve):
    other, endpoint = serve(type(repo.server)(work / "other")), serve(Scripted())
    repo.secrets |= {"STORE": other.WRITE_TOKEN, "POST": "sesame"}
    secrets = {"store-token": "${{ secrets.STORE }}", "post-token": "${{ secrets.POST }}"}
    repo.configure(NIGHTLY, secrets, store=other.store, post=endpoint.url, dashboard=True, name="second")
    night = dispatched(repo, 1, {"variants": "gla"})
    assert [night.results[job] for job in ("plan", "run", "collect", "dashboard")] == ["success"] * 4
    assert len(work.rows("--store", other.repository)) == 2
    assert all("/pages/" in request.path for request in repo.server.requests)
    assert [request.headers["Authorization"] for request in endpoint.requests] == ["Bearer sesame"]
    assert (repo.artifacts(1) / "second-plan").exists()


def test_a_dispatch_of_one_shard_with_an_axis_that_looks_like_shell(repo, work):
    shape = "$(touch $SCRATCH/injected)'\""
    inputs = {"platforms": "gpu", "variants": " kda, ", "axes": f"shape={shape},big;", "trial": True}
    night = dispatched(repo, 1, inputs)
    assert night.outputs("plan")["count"] == "1"
    assert night.results["collect"] == "success"
    rows = work.rows("--store", repo.server.repository)
    assert {(row["params"]["shape"], row["trial"]) for row in rows} == {(shape, True), ("big", True)}
    assert not (work / "injected").exists()


def test_running_failed_jobs_again_resumes_them(copied, work):
    give_inputs(copied, "plan", max_shards=1)
    work.write("kda", "exit 1")
    outputs = scheduled(copied, 1).outputs("plan")
    assert copied.stored(1) == ALL_OK | {"kda-bwd": "failed"}

    # GitHub keeps the plan job's outputs and does not run it again; act cannot, so the file is made to.
    kept = {name: outputs[name] for name in ("count", "max-parallel", "matrix")}
    plan_job = {"runs-on": "ubuntu-latest", "outputs": kept, "steps": [{"run": "true"}]}
    copied.edit_workflow(
        "nightly.yml", r"\n  plan:.*?\n  run:", lambda _: f"\n  plan: {json.dumps(plan_job)}\n  run:"
    )
    for name in ("kda", "started"):
        (work / name).unlink()
    assert scheduled(copied, 1, attempt=2).results["collect"] == "success"
    assert work.lines("started") == ["kda"]
    assert copied.stored(1) == ALL_OK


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
    night = repo.start(NIGHTLY, "workflow_dispatch", 1, inputs={"variants": "kda"})
    wait_until(lambda: work.lines("runner"), "the benchmark", seconds=300)
    os.kill(work.pid_in("runner"), signal.SIGINT)
    print(night.finish().text)
    assert repo.stored(1) == {"kda": "ok", "kda-bwd": "cancelled"}
    assert "cancelled by SIGINT" in night.errors("collect")


def test_a_night_with_every_shard_lost_is_stored_as_such(repo):
    night = dispatched(repo, 1, {"variants": "gla"}, env={"STAND_IN_LOSES": "results"})
    assert night.results["collect"] == "failure"
    assert repo.stored(1) == {"gla": "missing", "gla-bwd": "missing"}


def test_the_dashboard_is_published_after_a_bad_night_too(repo, work, serve):
    repo.configure(NIGHTLY, dashboard=True)
    work.write("kda", "echo illegal address; exit 1")
    api = serve(Scripted(Reply(body=b'{"status": "succeed"}')))
    repo.configure(NIGHTLY, issues=False)
    night = dispatched(repo, 1, {"variants": "kda"}, env={"GITHUB_API_URL": api.url})
    assert (night.results["collect"], night.results["dashboard"]) == ("failure", "success")
    assert "Pages has already deployed this commit" in night.said("dashboard")
    assert (work / "pages/index.html").exists()
    assert "illegal address" in (work / "pages/data/cells-0.js").read_text()

    # The dashboard reads the caller's waivers too.
    repo.write(".github/benchmark-waivers.yml", "- [")
    repo.commit()
    night = dispatched(repo, 2, {"variants": "kda"})
    assert "benchmark-waivers.yml" in night.said("dashboard") and night.results["dashboard"] == "failure"


def test_a_plan_that_fails_says_why_in_both_jobs(repo):
    night = dispatched(repo, 1, {"variants": "kdaa"})
    assert (night.results["plan"], night.results["collect"]) == ("failure", "failure")
    assert 'did you mean "kda"' in night.errors("plan")
    assert "there is no plan" in night.errors("collect")


def test_github_enterprise_server_is_refused_before_anything_is_measured(repo):
    night = dispatched(repo, 1, {}, env={"GITHUB_API_URL": repo.server.url + "/api/v3"})
    assert night.results["plan"] == "failure" and "GitHub Enterprise Server lacks" in night.errors("plan")


def test_a_refused_upload_fails_the_night_and_the_rows_are_still_reported(repo):
    night = dispatched(repo, 1, {"variants": "gla"}, token=repo.server.READ_TOKEN)
    assert night.results["collect"] == "failure"
    assert "contents: write" in night.errors("collect")
    assert "gla-bwd" in night.summary("collect")


def test_bin_dir_another_store_and_an_endpoint(copied, work, serve, build):
    endpoint, other_server = serve(Scripted()), serve(Scripted())
    give_inputs(copied, "plan", bin_dir=build / "bin", store=f"{other_server.url}/store")
    give_inputs(
        copied, "collect", bin_dir=build / "bin", store="none", post=endpoint.url, post_token="sesame"
    )
    night = dispatched(copied, 1, {"variants": "gla"})
    assert night.results["collect"] == "success"
    assert night.outputs("collect")["bin-dir"] == str(build / "bin")
    assert other_server.requests
    assert not copied.server.requests
    (posted,) = endpoint.requests
    assert (posted.headers["Authorization"], posted.body.count(b"\n")) == ("Bearer sesame", 2)


def test_old_months_are_pruned_on_request_and_failing_to_is_only_a_warning(repo, work):
    work.write_rows("old.jsonl", [{"row": "gla", "value": 1, "run": "old", "date": "2020-01-15T00:00:00Z"}])
    work.tool("upload-results", "--rows", "old.jsonl", "--store", repo.server.repository)
    repo.configure(NIGHTLY, keep_months="${{ vars.MONTHS }}")
    for run, months in enumerate(("", "a few", "12"), 1):
        repo.variables["MONTHS"] = months
        night = dispatched(repo, run, {"variants": "gla"})
        assert night.results["collect"] == "success"
        assert ("was not pruned" in night.said("collect")) == (months == "a few")
        assert bool(repo.stored("old")) == (months != "12")
    assert repo.stored(1) == repo.stored(3) == {"gla": "ok", "gla-bwd": "ok"}


@pytest.mark.parametrize("store", ["acme/results", "${{ github.workspace }}/store"])
def test_a_store_that_would_vanish_with_the_job_is_refused(copied, store):
    give_inputs(copied, "plan", store=store)
    assert "would not outlast this job" in dispatched(copied, 1, {}).errors("plan")


def test_the_jobs_token_goes_to_no_other_server(repo, work, serve):
    other = serve(type(repo.server)(work / "other"))
    repo.configure(NIGHTLY, store=other.store)
    night = dispatched(repo, 1, {"variants": "gla"})
    assert "the server wants a token" in night.errors("collect")
    assert not any("Authorization" in request.headers for request in other.requests)


def test_a_runner_of_another_architecture_builds_its_own_run_shard(copied, work, build):
    foreign = work / "foreign"
    shutil.copytree(build / "bin", foreign)
    # It runs where the plan job has it, and fails as a foreign binary would anywhere else.
    work.script("foreign/run-shard", f'[ "$0" = {foreign}/run-shard ] || exit 126')
    give_inputs(copied, "plan", bin_dir=foreign)
    copied.variables["KERNLAP_PAGES"] = "true"
    night = dispatched(copied, 1, {"variants": "gla"})
    assert "Building runner from source" in night.said("run") and (work / "pages/index.html").exists()
    assert copied.stored(1) == {"gla": "ok", "gla-bwd": "ok"}
