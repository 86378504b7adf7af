"""Shards, timeouts and warnings, and what the planner learns from a store."""

import json

import pytest
from workspace import emit, units_of


def sizes(plan):
    return sorted(len(shard["units"]) for shard in plan["shards"])


def outputs(work):
    return dict(line.split("=", 1) for line in work.lines("outputs"))


def test_each_variant_gets_a_shard_and_is_split_only_if_it_must_be(work):
    variants = [{"name": "kda", "estimate": "2h"}, {"name": "gla", "estimate": "1h"}]
    plan = work.plan({"command": "x", "axes": {"shape": list("abcde")}, "variants": variants})
    assert sizes(plan) == [1, 2, 2, 5]
    assert all(len({unit["variant"] for unit in shard["units"]}) == 1 for shard in plan["shards"])
    assert "warning" not in work.planning.err


def test_the_matrix_and_the_table_name_every_shard(work):
    platform = {"runs-on": ["gpu", "x64"], "container": {"image": "cuda:13", "options": "--gpus all"}}
    work.write("platforms.yml", {"h100": platform})
    suite = {
        "command": "x",
        "platforms": ["h100"],
        "estimate": "171m",
        "variants": ["ns::gemm<f16>", "ns gemm f16"],
    }
    work.plan(suite, env={"GITHUB_OUTPUT": "outputs"})
    ids = ["h100-ns-gemm-f16", "h100-ns-gemm-f16-2"]
    common = {"platform": "h100", "timeout-minutes": 360, "suites": ["suite"], "vars": {}}
    jobs = [{"shard": id} | common | platform for id in ids]
    assert json.loads(work.planning.out) == {"include": jobs}
    assert outputs(work) == {"matrix": work.planning.out.strip(), "count": "2", "max-parallel": "2"}
    assert work.planning.err.splitlines()[2].split()[-5:] == ["2h51m", "declared", "5h42m", "50%", "6h"]


def test_setup_takes_room_in_every_shard(work):
    suite = {"command": "x", "estimate": "2h", "axes": {"n": [1, 2]}, "variants": ["a"], "setup": "make"}
    assert sizes(work.plan(suite)) == [2]
    assert [s["estimate_seconds"] for s in work.plan(suite | {"setup-estimate": "2h"})["shards"]] == [
        14400
    ] * 2


def test_the_job_timeout_covers_the_worst_case_and_no_more(work):
    suite = {"command": "x", "timeout": "20m", "retries": 1, "variants": ["a"]}
    (shard,) = work.plan(suite)["shards"]
    assert 40 * 60 < shard["deadline_seconds"] < 75 * 60
    assert 18 + 180 <= shard["timeout_minutes"] - shard["deadline_seconds"] / 60 < 19 + 180
    (shard,) = work.plan(suite, "--earlier-steps", "10m")["shards"]
    assert 18 + 10 <= shard["timeout_minutes"] - shard["deadline_seconds"] / 60 < 19 + 10


def test_max_shards_balances_whatever_the_order_in_the_file(work):
    minutes = dict(zip("abcdefghi", [7, 7, 6, 6, 5, 5, 4, 4, 4], strict=True))
    plans = [
        work.plan(
            {"command": "x", "variants": [{"name": n, "estimate": f"{minutes[n]}m"} for n in order]},
            "--max-shards",
            4,
        )
        for order in ("abcdefghi", "ibgdhfeca")
    ]
    assert [shard["estimate_seconds"] for shard in plans[0]["shards"]] == [720] * 4
    assert plans[0]["shards"] == plans[1]["shards"]


def test_the_budget_wins_over_max_shards(work):
    suite = {"command": "x", "estimate": "2h", "variants": list("abcdefg")}
    plan = work.plan(suite, "--max-shards", 2, env={"GITHUB_OUTPUT": "outputs"})
    assert sizes(plan) == [1, 2, 2, 2]
    assert "2 shards of 5h42m cannot hold the work" in work.planning.err
    assert (outputs(work)["max-parallel"], outputs(work)["count"]) == ("2", "4")


def test_256_jobs_are_shared_among_platforms(work):
    work.write("platforms.yml", "a:\nb:\n")
    suite = {"command": "x", "platforms": ["a", "b"], "variants": [f"v{i}" for i in range(260)]}
    plan = work.plan(suite)
    assert (len(plan["shards"]), len(units_of(plan)), sizes(plan)[-1]) == (256, 520, 3)
    work.write("suite.yml", suite | {"estimate": "4h"})
    assert "needs 520 jobs" in work.tool("compute-matrix", "suite.yml", "--out", "p.json", status=2).err


@pytest.mark.parametrize(("estimate", "words"), [("5h", "88% of the 5h42m"), ("7h", "a shard to itself")])
def test_a_unit_near_the_budget_is_named_and_fails_strict(work, estimate, words):
    suite = {"command": "x", "variants": [{"name": "kda", "estimate": estimate}, "gla"]}
    plan = work.plan(suite, "--max-shards", 1, "--strict", status=1)
    assert f"warning: kda on local needs {estimate}" in work.planning.err and words in work.planning.err
    assert sizes(plan) == ([2] if estimate == "5h" else [1, 1])


@pytest.mark.parametrize(("runners", "warned"), [(1, True), (2, False)])
def test_shards_that_would_queue_for_a_day_are_named(work, runners, warned):
    work.write("platforms.yml", {"gpu": {"runners": runners}})
    work.plan({"command": "x", "platforms": ["gpu"], "estimate": "4h30m", "variants": list("abcdefg")})
    assert ("1 shard would queue for up to 27h" in work.planning.err) == warned
    assert ("(gpu-g)" in work.planning.err) == warned


def test_a_skipped_variant_takes_no_runner(work):
    plan = work.plan({"command": "x", "variants": ["a", {"name": "b", "skip": "compiler bug"}]})
    assert [(len(shard["units"]), shard["estimate_seconds"]) for shard in plan["shards"]] == [(2, 600)]


def test_a_platform_that_is_skipped_whole_gets_no_job_but_keeps_its_rows(work):
    work.write("platforms.yml", "up:\ndown: {runners: 1}\n")
    plan = work.plan(
        {"command": "x", "platforms": {"up": None, "down": {"skip": "in repair"}}, "variants": ["a"]}
    )
    assert [job["platform"] for job in json.loads(work.planning.out)["include"]] == ["up"]
    assert len(units_of(plan)) == 2


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"estimate": "57m", "axes": {"n": list("abcdef")}}, "a slow night"),
        ({"estimate": "1h", "timeout": "1m"}, "its timeout is 1m"),
    ],
)
def test_a_plan_that_is_bound_to_time_out_fails_strict(work, keys, words):
    work.plan({"command": "x", "variants": ["a"]} | keys, "--strict", status=1)
    assert words in work.planning.err


def store_night(work, suite, run, seconds, *options):
    """Really runs the suite, then rewrites how long the journal says that each variant took."""
    variant_of = {unit["id"]: unit["variant"] for unit in units_of(work.plan(suite, "--run", run, *options))}
    work.start_shard(out=run).communicate()
    events = [json.loads(line) for line in work.journal(run).read_text().splitlines()]
    for event in events:
        if event.get("event") == "end":
            event["seconds"] = seconds[variant_of[event["unit"]]]
    work.journal(run).write_text("".join(json.dumps(event) + "\n" for event in events))
    work.upload(run)


def test_the_planner_learns_from_successes_and_timeouts_on_that_platform_only(work):
    work.write("platforms.yml", "h100:\nb200:\n")
    variants = [
        "good",
        {"name": "dies", "command": "exit 1"},
        {"name": "hangs", "command": "sleep 60", "timeout": "50ms"},
    ]
    suite = {"command": emit(), "estimate": "1h", "platforms": ["h100", "b200"], "variants": variants}
    store_night(work, suite, "first", {"good": 100, "dies": 2, "hangs": 7200}, "--platform", "h100")
    units = {(u["platform"], u["variant"]): u for u in units_of(work.plan(suite, "--store", "store"))}
    assert [units["h100", name]["estimate_seconds"] for name in ("good", "dies", "hangs")] == [
        100,
        3600,
        7200,
    ]
    assert units["h100", "good"]["timeout_seconds"] == 900
    assert (
        units["b200", "good"]["estimate_seconds"] == 3600 and "timeout_seconds" not in units["b200", "good"]
    )


def test_shrinking_headroom_is_announced_before_the_unit_is_near_the_budget(work):
    suite = {"command": emit(), "variants": ["grows", "steady"]}
    for night in range(4):
        store_night(work, suite, f"n{night}", {"grows": 9000 + 1500 * night, "steady": 13500})
    work.plan(suite, "--store", "store")
    (warning,) = (line for line in work.planning.err.splitlines() if "warning" in line)
    assert "grows on local needs 3h45m, and its headroom is shrinking" in warning


def test_a_new_revision_is_not_held_to_the_old_ones_duration(work):
    suite = {"command": emit(), "estimate": "3h", "variants": ["a"]}
    store_night(work, suite, "old", {"a": 1})
    (unit,) = units_of(work.plan(suite | {"revision": 2}, "--store", "store"))
    assert unit["estimate_seconds"] == 10800 and "timeout_seconds" not in unit


def test_only_lacking_plans_what_the_latest_run_of_each_unit_lacks(work):
    suite = {"command": '[ -e "$variant" ]; ' + emit(), "variants": ["good", "mended", "broken"]}
    for present, options in [("good", []), ("mended", ["--only-lacking", "--store", "store"])]:
        work.write(present, "")
        plan = work.plan(suite, *options)
        work.run_shard(status=1)
        work.upload()
    assert [unit["variant"] for unit in units_of(plan)] == ["broken", "mended"] and plan["run"]["partial"]
    suite["variants"].append("new")
    assert [unit["variant"] for unit in units_of(work.plan(suite, *options))] == ["broken", "new"]
    assert work.plan(suite, *options, "--variants", "good", env={"GITHUB_OUTPUT": "outputs"})["shards"] == []
    assert outputs(work) == {"matrix": '{"include":[]}', "count": "0", "max-parallel": "1"}


def test_the_first_night_needs_no_store(work):
    work.plan({"command": "x", "variants": ["a"]}, "--store", "store", "--strict")
    assert "no runs yet" in work.planning.err and not (work / "store").exists()


def test_the_drop_in_deals_names_round(work):
    ran = work.tool("compute-matrix", "--kernels", "A, B,,C ", "--max-runners", 2)
    assert ran.out == '{"kernels":["A,C","B"]}\n'
    assert (
        work.tool("compute-matrix", "--kernels", 'a"b', "--max-runners", 8).out == '{"kernels":["a\\"b"]}\n'
    )
    assert "empty" in work.tool("compute-matrix", "--kernels", " , ", "--max-runners", 2, status=2).err
    assert "--max-runners" in work.tool("compute-matrix", "--kernels", "a", status=2).err


def test_the_drop_in_balances_by_stored_durations(work):
    store_night(work, {"command": emit(), "variants": list("abc")}, "n", {"a": 900, "b": 100, "c": 200})
    ran = work.tool("compute-matrix", "--kernels", "a,b,c,new", "--max-runners", 2, "--store", "store")
    assert json.loads(ran.out) == {"kernels": ["a", "b,c,new"]}


@pytest.mark.parametrize(
    ("event", "ref", "trial"),
    [
        ("schedule", "refs/heads/trunk", False),
        ("workflow_dispatch", "refs/heads/trunk", False),
        ("push", "refs/heads/main", True),
        ("push", "refs/tags/trunk", True),
        ("pull_request", "refs/pull/7/merge", True),
        ("pull_request_target", "refs/heads/trunk", True),
    ],
)
def test_only_the_default_branch_makes_baselines(work, event, ref, trial):
    work.write("event.json", {"repository": {"default_branch": "trunk"}})
    env = {"RUN_ID": "42", "SHA": "abc", "EVENT_NAME": event, "REF": ref, "EVENT_PATH": "event.json"}
    run = work.plan({"command": "x", "variants": ["a"]}, env={f"GITHUB_{k}": v for k, v in env.items()})[
        "run"
    ]
    assert (run["id"], run["commit"], run.get("trial", False)) == ("42", "abc", trial)


def test_outside_a_workflow_the_checkout_names_the_commit(work):
    suite = {"command": "x", "variants": ["a"]}
    work.git("init", "-b", "topic", store=".")
    work.git("commit", "--allow-empty", "-m", "first", store=".")
    first = work.plan(suite)["run"]
    assert (first["commit"], first["branch"]) == (work.git("rev-parse", "HEAD", store="."), "topic")
    work.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main", store=".")
    second = work.plan(suite)["run"]
    assert second["trial"] and "trial" not in first and second["id"] != first["id"]


def test_a_long_job_limit_is_refused_only_where_github_would_end_the_job(work):
    suite, in_workflow = {"command": "x", "variants": ["a"]}, {"GITHUB_ACTIONS": "true"}
    work.plan(suite, "--job-limit", "12h")
    work.plan(suite, "--job-limit", "12h", env=in_workflow, out="plan.json", status=2)
    assert 'platform "local" has a job-limit of 12h' in work.planning.err
    work.write("platforms.yml", {"local": {"runs-on": ["self-hosted", "ubuntu-22.04"], "job-limit": "5d"}})
    work.plan(suite, env=in_workflow)


@pytest.mark.parametrize(
    ("runners", "options", "added"),
    [
        (8, "--gpus all", " -e CUDA_VISIBLE_DEVICES"),
        (8, '--gpus=all --label "a b"', " -e CUDA_VISIBLE_DEVICES"),
        (8, "--device /dev/kfd --device /dev/dri", " -e ROCR_VISIBLE_DEVICES"),
        (8, "--device /dev/kfd --device /dev/dri/renderD129", ""),
        (8, "--gpus all -e CUDA_VISIBLE_DEVICES", ""),
        (8, "--gpus device=1", ""),
        (1, "--gpus all", ""),
    ],
)
def test_a_runners_choice_of_gpu_reaches_a_container_that_has_them_all(work, runners, options, added):
    container = {"image": "x", "options": options, "volumes": ["/a:/b"]}
    work.write("platforms.yml", {"local": {"runners": runners, "container": container}})
    work.plan({"command": "x", "variants": ["a"]}, "--strict")
    (job,) = json.loads(work.planning.out)["include"]
    assert job["container"] == container | {"options": options + added}


def test_a_matrix_that_is_too_large_for_a_jobs_output_is_refused(work):
    work.write("platforms.yml", {"local": {"container": {"image": "x", "options": "x" * 10_000}}})
    suite = {"command": "x", "estimate": "1h", "variants": [f"v{number}" for number in range(50)]}
    work.plan(suite, "--max-shards", "40")
    work.plan(suite, env={"GITHUB_OUTPUT": "outputs"}, status=2)
    assert "make fewer jobs with --max-shards" in work.planning.err and not work.lines("outputs")
