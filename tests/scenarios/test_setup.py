"""What a suite's `setup` hands on, and what a workflow's own steps get from the plan."""

import json

import pytest
from workspace import emit, units_of


def test_setup_is_tried_again_as_often_as_the_suite_says(work):
    suite = {"setup": "echo x >> tries; [ $(wc -l < tries) -ge 3 ]", "command": emit(), "variants": ["a"]}
    work.plan(suite | {"retries": 1})
    work.run_shard(status=1)
    assert len(work.lines("tries")) == 2
    (work / "tries").unlink()
    work.plan(suite | {"retries": 5})
    work.run_shard()
    assert len(work.lines("tries")) == 3


@pytest.mark.parametrize("end", ["\\n", "\\r\\n"])
def test_variables_from_setup_reach_its_own_suite_only_and_secrets_among_them_are_masked(work, end):
    lines = end.join(["# a note", "MODE=a b=$c", "", "HUB_TOKEN=hunter2hunter2", "EMPTY="])
    show = 'echo "$MODE|${EMPTY-unset}" >> seen; echo "${HUB_TOKEN-}"'
    suite = {"command": f"{show}; {emit()}", "variants": ["a"], "env": {"MODE": "plain"}}
    work.write("other.yml", suite)
    work.write("exported", lines.encode().decode("unicode_escape"))
    work.plan(suite | {"setup": 'cat exported >> "$KERNLAP_ENV"', "cleanup": show}, "other.yml")
    work.run_shard()
    assert sorted(work.lines("seen")) == ["a b=$c|", "a b=$c|", "plain|unset"]
    assert not any(
        "hunter2" in path.read_text() for path in (work / "results").rglob("*.*") if path.is_file()
    )


def test_a_python_environment_that_setup_puts_on_path_is_the_one_that_each_side_runs(work):
    own_python = "mkdir -p env; echo 'touch \"ran-$KERNLAP_SIDE\"' > env/python3; chmod +x env/python3"
    setup = f'{own_python}; printf "%s\\n" "PATH=$PWD/env:$PATH" MODE=both >> "$KERNLAP_ENV"'
    command = f'python3 -V; echo "$MODE" >> modes; {emit()}'
    work.plan({"setup": setup, "command": command, "variants": ["a"]}, "--paired", "--pairs", 4)
    work.run_shard("--head-env", f"PATH={work.env['PATH']}", "--head-env", "MODE=head")
    assert (work / "ran-base").exists() and (work / "ran-head").exists()
    assert set(work.lines("modes")) == {"both", "head"}


def test_the_tools_folder_does_not_jump_the_queue_if_it_is_on_path_already(work):
    work.script("env/convert-results", "touch mine")
    work.plan({"command": f"convert-results --help; {emit()}", "variants": ["a"]})
    work.run_shard(env={"PATH": f"{work / 'env'}:{work.build / 'bin'}:{work.env['PATH']}"})
    assert (work / "mine").exists()


@pytest.mark.parametrize(
    ("line", "cause"), [("export A=1", 'no "export"'), ("A = 1", "no space"), ("A<<EOF", "on one line")]
)
def test_a_line_that_is_no_variable_fails_setup_with_its_place(work, line, cause):
    work.plan(
        {"setup": f"printf 'B=1\\n{line}\\n' >> \"$KERNLAP_ENV\"", "command": emit(), "variants": ["a"]}
    )
    work.run_shard(status=1)
    reason = work.expected(status=1)["a"]["reason"]
    assert "$KERNLAP_ENV:2" in reason and cause in reason


def test_versions_are_asked_after_setup_and_survive_the_store_and_an_export(work):
    versions = {
        "torch": "echo a warning >&2; cat installed",
        "nvcc": "printf 'release\\n  13.0\\n'",
        "java": "echo 21 >&2",
        "absent": "no-such-program --version",
    }
    work.plan({"setup": "echo 2.9 > installed", "versions": versions, "command": emit(), "variants": ["a"]})
    assert "the version of absent failed" in work.run_shard().err
    work.upload()
    (row,) = work.rows("--store", "store")
    assert row["versions"] == {"torch": "2.9", "nvcc": "release 13.0", "java": "21"}
    work.tool("upload-results", "--rows", work.write_rows("rows.jsonl", [row]), "--store", "copy")
    assert work.rows("--store", "copy")[0]["versions"] == row["versions"]


def test_a_variable_from_the_command_line_wins_and_makes_the_run_a_trial(work):
    suite = {"setup": 'echo "$MODE" > seen', "command": f'echo "$MODE" >> seen; {emit()}', "variants": ["a"]}
    plan = work.plan(suite | {"env": {"MODE": "slow"}, "axes": {"n": [1]}}, "--env", "MODE=a=b")
    assert plan["env"] == {"MODE": "a=b"} and plan["run"]["trial"]
    work.run_shard()
    assert work.lines("seen") == ["a=b"] * 2
    assert "--axis" in work.tool("compute-matrix", "suite.yml", "--out", "p", "--env", "n=2", status=2).err


def test_a_job_of_the_matrix_names_its_suites_and_its_platforms_variables(work):
    work.write("platforms.yml", {"h100": {"vars": {"backend": "cuda"}}})
    suite = {"command": "x", "platforms": ["h100"], "variants": ["a"]}
    work.plan(suite, work.write("other.yml", suite), "--max-shards", 1)
    (job,) = json.loads(work.planning.out)["include"]
    assert (job["suites"], job["vars"]) == (["other", "suite"], {"backend": "cuda"})


@pytest.mark.parametrize(
    ("minutes", "jobs"),
    [
        ([1, 1, 1, 1], ["abcd"]),
        ([30, 20, 1, 1], ["a", "bcd"]),
        ([30, 6, 6, 6, 6], ["a", "b.", "c."]),
        ([10, 10, 10], ["a", "b", "c"]),
    ],
)
def test_variants_share_a_job_where_another_would_cost_more_in_setup_than_it_saves(work, minutes, jobs):
    variants = [{"name": name, "estimate": f"{time}m"} for name, time in zip("abcde", minutes, strict=False)]
    plan = work.plan({"setup": "x", "setup-estimate": "10m", "command": "x", "variants": variants})
    assert [len(shard["units"]) for shard in plan["shards"]] == list(map(len, jobs))
    assert len(units_of(plan)) == len(minutes)


def test_one_platforms_overflow_does_not_throttle_the_others(work):
    work.write("platforms.yml", {"big": {}, "small": {"max-shards": 1}})
    suite = {"command": "x", "estimate": "3h", "platforms": ["big", "small"], "variants": list("abcd")}
    work.plan(suite, env={"GITHUB_OUTPUT": str(work / "outputs")})
    assert "max-parallel=5" in work.lines("outputs")


def test_a_good_line_after_an_oversized_one_is_kept(work):
    flood = """{ head -c 17000000 /dev/zero | tr '\\0' 1; echo; } >> "$KERNLAP_RESULTS" """
    work.plan({"command": f"{flood}; {emit(row='b')}", "rows": ["a", "b"], "variants": ["v"]})
    work.run_shard(status=1)
    rows = work.expected(status=1)
    assert rows["b"]["status"] == "ok" and "line 1 cannot be used: the line is longer" in rows["a"]["reason"]


def test_a_long_unit_shows_that_it_is_alive(work):
    work.plan({"command": "echo tuning 3 of 9; sleep 60", "variants": ["a"]})
    assert any("still running" in line and "tuning 3 of 9" in line for line in work.start_shard().stderr)


def test_a_shard_can_be_named_by_its_place_in_the_matrix(work):
    work.plan({"command": emit(), "variants": ["a", "b"]})
    work.tool("run-shard", "--plan", "plan.json", "--shard-number", 2, "--out", "results")
    assert work.statuses(status=1) == {"a": "missing", "b": "ok"}
    beyond = work.tool("run-shard", "--plan", "plan.json", "--shard-number", 3, "--out", "results", status=2)
    assert "the plan has 2 jobs" in beyond.err
