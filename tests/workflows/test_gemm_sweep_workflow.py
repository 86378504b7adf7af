"""The shipped GEMM sweep workflow, with the shipped suites."""

import json
import re
import shutil

import pytest
from workspace import PROJECT

WORKFLOW = "gemm-sweep.yml"
# Stands for a profiled training run: one matmul, whose kernel takes as long as the settings say.
TRAIN = """\
[ ! -e "$SCRATCH/fails-$NCCL_MAX_NCHANNELS" ] || exit 7
printf %s "$SWEEP_CONFIG" > "$SCRATCH/config"
time=$((NCCL_MAX_NCHANNELS * RCCL_THREADS_PER_BLOCK / 256 * ${SLOWDOWN:-1}))
cat > "$KERNLAP_FILES/rank0.json" <<END
[{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "ts": 0, "dur": 9, "args": {"Input Dims": [[8,2], [2,4]]}},
 {"ph": "X", "cat": "cuda_runtime", "name": "launch", "ts": 1, "dur": 1, "args": {"correlation": 1}},
 {"ph": "X", "cat": "kernel", "name": "Cijk_", "ts": 9, "dur": $time, "args": {"correlation": 1}}]
END
"""


def prepare(consumer):
    consumer.variables["KERNLAP_SWEEP"] = "true"
    (consumer.folder / "matrix").mkdir()
    for name in ("gemm-sweep.yml", "gemm-sweep-command.yml", "platforms.yml"):
        shutil.copy(PROJECT / "matrix" / name, consumer.folder / "matrix")


@pytest.fixture
def repo(consumer):
    prepare(consumer)
    consumer.copy_workflow(
        WORKFLOW,
        SUITE="matrix/gemm-sweep-command.yml",
        SWEEP_COMMAND="bash train.sh",
        SHIPPED_BENCHMARKS="false",
    )
    # The stand-in for download-artifact knows one run's folder only.
    consumer.edit_workflow(
        WORKFLOW,
        r"(        with:\n          run-id: ([^\n]*))",
        rf"        env:\n          STAND_IN_ARTIFACTS: {consumer.artifacts('')}/\2\n\1",
    )
    consumer.write("train.sh", TRAIN)
    consumer.commit()
    return consumer


def dispatch(repo, run, inputs, **options):
    return repo.run(WORKFLOW, "workflow_dispatch", run, inputs=inputs, **options)


def page(repo, run):
    (only,) = (repo.artifacts(run) / "top-kernels.html").iterdir()
    return only.read_text()


def stored_cells(repo, run):
    rows = [row for row in repo.work.rows("--store", repo.server.repository) if row["run"] == str(run)]
    return {(row["params"]["channels"], row["params"]["threads"]): row["status"] for row in rows}


def test_a_sweep_is_stored_and_published_and_a_later_one_is_compared_with_it(repo):
    first = repo.run(WORKFLOW, "schedule", 1)
    assert [first.results[job] for job in ("plan", "run", "report")] == ["success"] * 3
    assert stored_cells(repo, 1) == {(c, t): "ok" for c in ("28", "56") for t in ("256", "512")}
    assert "| +300.0% |" in first.summary("report") and "+300.0%" in page(repo, 1)

    second = dispatch(repo, 2, {"channels": "28", "threads": "512", "base-run": "1"}, env={"SLOWDOWN": 3})
    assert second.results["report"] == "success" and stored_cells(repo, 2) == {("28", "512"): "ok"}
    assert re.search(r'slower"[^>]*>\+200.0%', page(repo, 2))
    assert "only the base has this cell" in page(repo, 2)
    limits = [
        json.loads(n.outputs("plan")["matrix"])["include"][0]["timeout-minutes"] for n in (first, second)
    ]
    assert limits[1] < limits[0] < 240


def test_a_failed_cell_fails_the_run_and_the_others_are_reported(repo, work):
    work.write("fails-42", "")
    config = 'a b\'; touch "$SCRATCH/parsed" #$(touch "$SCRATCH/parsed")'
    night = dispatch(repo, 1, {"channels": "28, 42,70", "threads": "256", "config": config})
    assert [night.results[job] for job in ("run", "report")] == ["failure"] * 2
    assert stored_cells(repo, 1) == {("28", "256"): "ok", ("42", "256"): "failed", ("70", "256"): "ok"}
    assert "No figures for 1 of 3 cells" in page(repo, 1) and "| +150.0% |" in night.summary("report")
    assert (work / "config").read_text() == config and not (work / "parsed").exists()
    assert all(row["trial"] for row in work.rows("--store", repo.server.repository))


def test_a_base_that_is_gone_fails_the_run_after_this_sweep_is_published(repo):
    night = dispatch(repo, 2, {"channels": "28", "threads": "256", "base-run": "1"})
    assert night.results["report"] == "failure" and "left no sweep" in night.errors("report")
    assert "mm 8x4x2" in page(repo, 2)


def test_the_shipped_workload_runs_on_the_cpu(consumer):
    if not shutil.which("mpirun"):
        pytest.skip("it needs Open MPI and OpenBLAS, which `make setup` installs")
    prepare(consumer)
    # On a busy machine each message waits for the other rank's turn, and full-sized ones would time out.
    suite = consumer.folder / "matrix/gemm-sweep.yml"
    small = suite.read_text().replace("-cpu, layer]", "-cpu, layer, --kernels, 1, --elements, 1000]")
    assert small != suite.read_text()
    suite.write_text(small)
    consumer.copy_workflow(WORKFLOW, PLATFORM="cpu")
    consumer.commit()
    night = dispatch(consumer, 1, {"axes": "algorithm=ring", "top": "2"})
    assert [night.results[job] for job in ("plan", "run", "report")] == ["success"] * 3
    assert "Top 2 matmuls" in night.summary("report") and "algorithm=ring yield=1 rank 1" in page(consumer, 1)
