"""The ragged sort beside a real all-gather: over Open MPI, and on the emulator with scripted times."""

import json
import os
import shutil
import statistics

import pytest
from kernel_programs import PROJECT, QUICKLY, run

SUITE = PROJECT / "matrix/ragged-sort.yml"
SMALL = ("ragged-sort", "--shape", "T5_H8_E4_K2")  # the tokens do not divide among three ranks
ROWS = ["dispatch", "combine", "combine-bwd", "dispatch-bwd", "sort", "all-gather", "both", "best-budget"]
ONE_UNIT = ["--variants", "mixtral-collective", "--axis", "shape=T16_H16_E8_K2", "--axis", "routing=skewed"]
# Open MPI leaks from plug-ins that it has unloaded, which no suppression can name.
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture
def on_gpus(build, tmp_path, monkeypatch):
    """Each has 36 multiprocessors. A kernel takes 2 ms, and a collective 5."""
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def start(*options, devices=2, **env):
        env |= {"EMULATOR_DEVICES": str(devices), "EMULATOR_UNITS": "36", "STAND_IN_KERNEL_MS": "2"}
        return run(build / "tests/emulated-collectives", tmp_path, *SMALL, *QUICKLY, *options, env=env)

    return start


@pytest.fixture
def over_mpi(build):
    path = build / "bin/kernlap-collectives-cpu"
    if not path.exists() or len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs Open MPI, OpenBLAS and two CPUs")
    return path


def series(ran):
    return {(line["row"], *sorted(line["params"].items())) for line in ran.lines}


def test_the_sort_runs_beside_the_collective_and_both_are_waited_for(on_gpus):
    ran = on_gpus("--half")
    assert ran.status == 0 and "asked 18, granted 24, all-gather on any, by CU mask" in ran.out
    times = {line["row"]: statistics.median(line["samples"]) for line in ran.lines if "samples" in line}
    assert [times[row] for row in ("sort", "all-gather", "both")] == pytest.approx([8, 20, 20], rel=1e-3)
    (overlap,) = (line["value"] for line in ran.lines if line["metric"] == "overlap")
    assert overlap == pytest.approx(100, rel=1e-3)
    assert ran.lines[-1]["row"] == "best-budget"
    assert ran.lines[-1]["params"] == {"cache": "hot", "ranks": "2", "all-gather": "collective"}


def test_parts_in_the_wrong_order_are_incorrect_and_no_budget_is_chosen(on_gpus):
    ran = on_gpus("--half", devices=3, STAND_IN_FAULT="order")
    wrong = {line["row"]: line["reason"] for line in ran.lines if line.get("status") == "incorrect"}
    assert ran.status == 1 and [*wrong] == ["all-gather", "both"] and "best-budget" not in ran.out
    assert wrong["both"].startswith("rank 1: gathered-beside-dispatch[0,0] is ")
    assert ran.lines[-1]["row"] == "both"


def test_what_one_rank_is_refused_none_keeps(on_gpus):
    refusal = {"EMULATOR_REFUSE": "mask", "EMULATOR_REFUSE_ON": "1,0"}
    ran = on_gpus("--half", **refusal)
    assert ran.status == 0 and "granted 18, all-gather on any, by grid cap (rank 1 was refused)" in ran.out
    assert {line["params"]["confine"] for line in ran.lines} == {"cap"}
    assert on_gpus("--half", "--confine", "reserve", **refusal).status == 3


def test_one_gpu_skips_every_row(on_gpus):
    ran = on_gpus("--half", devices=1)
    assert ran.status == 0
    assert [(line["row"], line["status"]) for line in ran.lines] == [(row, "skipped") for row in ROWS]


def test_the_name_must_come_before_the_options(build, tmp_path):
    ran = run(build / "tests/emulated-collectives", tmp_path, "--check", "ragged-sort")
    assert ran.status == 2 and "ragged-sort must come first" in ran.err


def test_three_ranks_are_right_and_share_no_series_with_the_copy(over_mpi, build, tmp_path):
    options = (*SMALL, *QUICKLY, "--threads", 2)
    real = run(over_mpi, tmp_path, *options, "--ranks", 3, env=NO_LEAK_CHECK)
    copy = run(build / "bin/kernlap-cpu", tmp_path, *options, results="copy.jsonl")
    assert real.status == copy.status == 0 and "over Open MPI" in real.out
    assert {line["row"] for line in real.lines} == {*ROWS}
    assert not series(real) & series(copy)


def test_the_suite_measures_the_collective(over_mpi, work):
    work.env |= NO_LEAK_CHECK
    work.tool("compute-matrix", SUITE, "--platform", "cpu", "--out", "plan.json", *ONE_UNIT)
    work.run_shard()
    work.upload()
    assert work.statuses() == dict.fromkeys(ROWS, "ok")
    stored = work.rows("--store", "store")
    assert {row["params"]["all-gather"] for row in stored if row["row"] == "both"} == {"collective"}


def test_the_suite_skips_the_collective_where_it_is_not_built(work, build, tmp_path):
    plan, results = tmp_path / "plan.json", tmp_path / "out"
    work.tool("compute-matrix", SUITE, "--platform", "cpu", "--out", plan, *ONE_UNIT)
    alone = shutil.copy(build / "bin/run-shard", tmp_path)
    ran = run(alone, tmp_path, "--plan", plan, "--shard", "all", "--out", results, env={"PATH": os.defpath})
    assert ran.status == 0
    listed = work.tool("expand-expected", "--plan", plan, "--results", results, "--format", "json")
    assert [(row["status"], row["reason"]) for row in json.loads(listed.out)["rows"]] == [
        ("skipped", "kernlap-collectives-cpu is not built")
    ] * len(ROWS)
