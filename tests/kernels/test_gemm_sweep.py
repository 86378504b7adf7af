"""The GEMM sweep's two suites, from the plan to top-kernels."""

import json
import re

import pytest
from kernel_programs import PROJECT
from workspace import units_of

OURS, YOURS = (PROJECT / f"matrix/{name}.yml" for name in ("gemm-sweep", "gemm-sweep-command"))
LEAVE_A_TRACE = """printf '[{"ph":"X","cat":"cpu_op","name":"aten::mm","ts":0,"dur":%d}]' "$OMP_NUM_THREADS" \
    > "$KERNLAP_FILES/rank0.json" """


def plan(work, suite, *options):
    work.tool("compute-matrix", suite, *options, "--out", "plan.json", "--strict")
    return json.loads((work / "plan.json").read_text())


def cells(work, *options, status=0):
    ran = work.tool(
        "top-kernels", "--plan", "plan.json", "results", "--format", "json", *options, status=status
    )
    return {cell["cell"]: cell for cell in json.loads(ran.out)["cells"]}


@pytest.mark.parametrize("suite", [OURS, YOURS])
@pytest.mark.parametrize(
    ("platform", "threads"),
    [("h100", "NCCL_NTHREADS"), ("b200", "NCCL_NTHREADS"), ("mi350x", "RCCL_THREADS_PER_BLOCK")],
)
def test_each_vendor_gets_its_own_variables_in_one_job(work, suite, platform, threads):
    made = plan(work, suite, "--platform", platform)
    assert len(made["shards"]) == 1
    assert sorted(
        sorted(pair for pair in unit["env"].items() if "CCL_" in pair[0]) for unit in units_of(made)
    ) == [[("NCCL_MAX_NCHANNELS", c), (threads, t)] for c in ("28", "56") for t in ("256", "512")]


def test_the_settings_reach_open_mpi_and_each_cell_leaves_its_ranks_traces(work, build):
    if not (build / "bin/kernlap-collectives-cpu").exists():
        pytest.skip("it needs Open MPI and OpenBLAS, which `make setup` installs")
    quick = "layer, --ranks, 2, --shape, N8_K4_M6, --elements, 1000, --traced-calls, 2, --max-time, 2ms]"
    work.write("suite.yml", OURS.read_text().replace("layer]\n    estimate", f"{quick}\n    estimate"))
    work.write("platforms.yml", (PROJECT / "matrix/platforms.yml").read_text())
    plan(work, "suite.yml", "--platform", "cpu", "--axis", "yield=1")
    counting = {"pml": "ob1,monitoring", "pml_monitoring_enable": "2", "pml_monitoring_enable_output": "1"}
    env = {f"OMPI_MCA_{name}": value for name, value in counting.items()}
    work.run_shard(env=env | {"ASAN_OPTIONS": "detect_leaks=0"})  # Open MPI leaks

    # Open MPI counts messages by size: none, then from 1, 2, 4 bytes and so on. A ring sends halves.
    for algorithm, size in (("recursive_doubling", 4000), ("ring", 2000)):
        (log,) = work.journal().parent.glob(f"*-{algorithm}-*.log")
        counts = re.search(r"^I\t0\t1\t.*\t([\d,]+)", log.read_text(), re.MULTILINE)[1].split(",")
        assert max(i for i, count in enumerate(counts) if int(count or 0)) == size.bit_length()
        cell = cells(work)[f"algorithm={algorithm} yield=1"]
        assert (cell["status"], cell["reason"]) == ("ok", None)
        assert [kernel["count"] for kernel in cell["kernels"]] == [2 * 2 * 6] * 3


def test_your_own_command_needs_only_leave_traces(work):
    plan(work, YOURS, "--platform", "cpu")
    work.run_shard(env={"SWEEP_COMMAND": LEAVE_A_TRACE})
    assert "give --cpu" in cells(work, status=1)["threads=2"]["reason"]
    assert cells(work, "--cpu")["threads=2"]["kernels"][0]["change"] == 1


def test_without_a_command_no_cell_runs(work):
    plan(work, YOURS, "--platform", "cpu")
    ran = work.run_shard(env={"SWEEP_COMMAND": ""}, status=1)
    assert "set it to your profiled training command" in ran.out + ran.err
    assert {cell["status"] for cell in cells(work, status=1).values()} == {"not-run"}
