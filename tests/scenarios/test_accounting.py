"""expand-expected on results folders as workflows really leave them."""

import json
import shutil

import pytest
from workspace import PROJECT, emit

SUITE = {"command": emit(), "variants": ["a", "b"]}
RESULTS = ["--plan", "plan.json", "--results", "results"]


def test_rows_are_declared_and_never_guessed(work):
    variants = ["kda", {"name": "fused", "rows": ["${variant}"]}]
    work.plan(
        {
            "command": "x",
            "rows": ["${variant}", "${variant}-bwd"],
            "axes": {"n": [1, 2]},
            "variants": variants,
        }
    )
    for source in (["--plan", "plan.json"], ["suite.yml"]):
        rows = json.loads(work.tool("expand-expected", *source, "--format", "json").out)["rows"]
        assert sorted((row["row"], row["params"]["n"]) for row in rows) == [
            (name, n) for name in ("fused", "kda", "kda-bwd") for n in "12"
        ]


def test_a_lost_shard_is_named_on_the_very_first_night(work):
    work.plan(SUITE)
    work.run_shard(shard="local-a")
    rows = work.expected(status=1)
    assert [row["status"] for row in rows.values()] == ["ok", "missing"]
    assert rows["b"]["reason"] == "no results arrived from shard local-b"
    text = work.tool("expand-expected", *RESULTS, status=1).out.splitlines()
    assert "missing" in text[1] and text[-1] == "2 expected rows: 1 ok, 1 missing"


def test_folders_may_be_merged_nested_and_copied_twice(work):
    work.plan(SUITE)
    for name in "ab":
        work.run_shard(shard=f"local-{name}", out=name)
        shutil.copytree(work / name, work / "results", dirs_exist_ok=True)
    shutil.copytree(work / "a", work / "results/deep/er")
    (work / "results/loop").symlink_to(work / "results")
    assert [(row["row"], row["status"]) for row in work.rows()] == [("a", "ok"), ("b", "ok")]


def test_a_cancelled_rerun_on_another_machine_takes_nothing_away(work):
    work.plan(SUITE | {"setup": "[ ! -e broken ]"})
    work.run_shard(out="results/first")
    work.write("broken", "")
    work.run_shard(out="results/second", status=1, env={"GITHUB_RUN_ATTEMPT": "2"})
    assert work.statuses() == {"a": "ok", "b": "ok"}


@pytest.mark.parametrize(("suite", "run"), [(SUITE, "tonight"), (SUITE | {"env": {"A": "1"}}, "yesterday")])
def test_another_plans_results_are_never_taken_for_this_ones(work, suite, run):
    work.plan(SUITE, "--run", "yesterday")
    work.run_shard()
    work.plan(suite, "--run", run)
    assert work.statuses(status=1) == {"a": "missing", "b": "missing"}
    assert "1 job of another plan" in work.tool("expand-expected", *RESULTS, status=1).err
    assert "[2/2]" in work.run_shard().err


def test_suites_are_judged_by_the_newest_run_in_the_folder(work):
    work.plan(SUITE)
    work.run_shard()
    work.plan(SUITE, "--variants", "a")
    work.run_shard()
    ran = work.tool("expand-expected", "suite.yml", "--results", "results", "--format", "json", status=1)
    assert [row["status"] for row in json.loads(ran.out)["rows"]] == ["ok", "missing"]


def test_each_node_of_a_fleet_owes_every_row(work):
    work.write("platforms.yml", {"gpu": {"runs-on": "h100", "nodes": ["n1", "n2"]}})
    work.plan(SUITE | {"platforms": ["gpu"]}, "--max-shards", 1)
    jobs = json.loads(work.planning.out)["include"]
    assert [job["runs-on"] for job in jobs] == [["h100", "n1"], ["h100", "n2"]]
    work.run_shard(shard=jobs[1]["shard"])
    work.upload()
    assert [(row["node"], row["status"]) for row in work.rows("--store", "store")] == (
        [("n1", "missing")] * 2 + [("n2", "ok")] * 2
    )


def test_names_and_reasons_stay_text_in_reports(work):
    reason = "a|b `c` <img src=x> @team\n::error::x"
    work.plan({"suite": "::warning::s", "command": emit(status="failed", reason=reason), "variants": ["*v*"]})
    work.run_shard(status=1)
    markdown = work.tool("expand-expected", *RESULTS, "--format", "markdown", status=1).out.splitlines()
    assert (
        markdown[-1]
        == "| `::warning::s` | local | `*v*` | failed | `` a\\|b `c` <img src=x> @team ::error::x `` |"
    )
    text = work.tool("expand-expected", *RESULTS, status=1).out
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    assert work.expected(status=1)["*v*"]["reason"] == reason


@pytest.mark.parametrize("name", ["plan", "journal"])
def test_a_newer_format_is_refused_by_name(work, name):
    work.plan(SUITE)
    work.run_shard()
    path = work / "plan.json" if name == "plan" else work.journal()
    path.write_text(
        path.read_text().replace('"version": 1', '"version": 2').replace('"version":1', '"version":2')
    )
    for tool, more in [
        ("expand-expected", []),
        ("upload-results", ["--store", "s"]),
        ("convert-results", []),
    ]:
        message = work.tool(tool, *RESULTS, *more, status=2).err
        assert f"kernlap-{name} version 2 is newer" in message and path.name in message


def test_a_journal_with_a_damaged_first_line_costs_only_its_own_shard(work):
    work.plan(SUITE)
    for name in "ab":
        work.run_shard(shard=f"local-{name}", out=f"results/{name}")
    work.journal("results/a").write_text(work.journal("results/a").read_text().replace('"shard"', '"shXrd"'))
    assert work.statuses(status=1) == {"a": "missing", "b": "ok"}
    assert "jsonl:1: " in work.tool("expand-expected", *RESULTS, status=1).err


def test_an_absent_results_folder_is_bad_input_and_an_empty_one_is_a_verdict(work):
    work.plan(SUITE)
    assert "results: there is no such folder" in work.tool("expand-expected", *RESULTS, status=2).err
    (work / "results").mkdir()
    assert set(work.statuses(status=1).values()) == {"missing"}


@pytest.mark.parametrize("tool", sorted(path.stem for path in PROJECT.glob("tools/*.c")))
def test_every_tool_explains_itself(work, tool):
    assert work.tool(tool, "--help").out.startswith(f"Usage: {tool} ")
    assert work.tool(tool, "--version").out.startswith(f"{tool} (kernlap) ")
    if tool not in ("find-suite", "kernlap"):  # given nothing, these list the suites and the commands
        assert "--help" in work.tool(tool, status=2).err
    with open("/dev/full", "w") as full:
        assert "standard output" in work.tool(tool, "--help", status=3, stdout=full).err
