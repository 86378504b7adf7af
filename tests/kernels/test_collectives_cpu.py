"""The collectives over Open MPI's ranks, and their suite."""

import json
import os
import shutil

import pytest
from kernel_programs import PROJECT, QUICKLY, run

SUITE = PROJECT / "matrix/collectives.yml"
ROWS = [
    *(
        f"{kernel}-{how}"
        for kernel in ("mul", "matmul")
        for how in ("alone", "all-reduce-alone", "overlapped")
    ),
    "sharded-all-reduce",
    "sharded-all-gather",
]
# Open MPI leaks from plug-ins that it has unloaded, which no suppression can name.
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture
def program(build):
    path = build / "bin/kernlap-collectives-cpu"
    if not path.exists():
        pytest.skip("it needs Open MPI and OpenBLAS, which `make setup` installs")
    return path


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ("mul --shape N7_K9 --kernels 3 --elements 100003", ROWS[:3]),
        ("matmul --shape N7_K9_M11 --kernels 3 --elements 5", ROWS[3:6]),
        ("sharded-all-reduce --shape N20_K31_M17", ROWS[6:7]),
        ("sharded-all-gather --shape N20_K31_M17", ROWS[7:]),
    ],
)
def test_three_ranks_are_right_at_sizes_that_do_not_divide(program, tmp_path, arguments, rows):
    ran = run(program, tmp_path, *arguments.split(), "--ranks", 3, *QUICKLY, env=NO_LEAK_CHECK)
    assert ran.status == 0 and "over Open MPI" in ran.out
    assert [(line["row"], line["metric"], line["params"]["ranks"]) for line in ran.lines] == [
        (row, metric, "3") for row in rows for metric in ("time", "throughput")
    ]


def test_one_cpu_is_skipped_with_the_reason(program, tmp_path):
    one_cpu = {min(os.sched_getaffinity(0))}
    ran = run(
        program,
        tmp_path,
        "sharded-all-gather",
        env=NO_LEAK_CHECK,
        preexec_fn=lambda: os.sched_setaffinity(0, one_cpu),
    )
    assert ran.status == 0 and [line["status"] for line in ran.lines] == ["skipped"]
    assert "only one CPU" in ran.lines[0]["reason"]


def test_a_rank_that_fails_alone_ends_the_run_with_its_status(program, tmp_path):
    ran = run(program, tmp_path, "mul", "--ranks", 2, results="absent/results.jsonl", env=NO_LEAK_CHECK)
    assert ran.status == 3 and "rank 0: absent/results.jsonl: cannot write results" in ran.err


def test_a_missing_mpirun_is_named(program, tmp_path):
    ran = run(program, tmp_path, "mul", env={"PATH": str(tmp_path)})
    assert ran.status == 3 and "cannot run mpirun" in ran.err


@pytest.mark.parametrize("platform", ["h100", "b200", "mi350x", "cpu"])
def test_every_platform_owes_the_same_rows(work, platform):
    work.tool("compute-matrix", SUITE, "--platform", platform, "--out", "plan.json", "--strict")
    rows = json.loads(work.tool("expand-expected", "--plan", "plan.json", "--format", "json").out)["rows"]
    assert sorted(row["row"] for row in rows) == sorted(ROWS)


def test_the_suite_says_what_a_missing_program_needs(work, build, tmp_path):
    work.tool("compute-matrix", SUITE, "--platform", "cpu", "--out", tmp_path / "plan.json")
    alone = shutil.copy(build / "bin/run-shard", tmp_path)
    ran = run(
        alone, tmp_path, "--plan", "plan.json", "--shard", "all", "--out", "out", env={"PATH": os.defpath}
    )
    assert ran.status == 1 and "It needs Open MPI and OpenBLAS" in ran.out + ran.err
