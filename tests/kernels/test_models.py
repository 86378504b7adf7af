"""kernlap-models and its suite. The tests that need PyTorch skip without it."""

import json
import os
import shutil
import statistics
import subprocess
import sys

import pytest
from kernel_programs import PROJECT, run

SUITE = PROJECT / "matrix/models.yml"
BRIEFLY = ("--backend", "cpu", "--batch", 2, "--warmup", 0, "--threads", 1)


@pytest.fixture
def models(build, tmp_path):
    """Runs a copy, as the action's cache does."""
    program = shutil.copy(build / "bin/kernlap-models", tmp_path)
    return lambda *arguments, **options: run(program, tmp_path, *arguments, **options)


@pytest.fixture(scope="session")
def pytorch():
    """A Python that has it."""
    probe = "from importlib.util import find_spec; assert find_spec('torch') and find_spec('torchvision')"
    named = os.environ.get("KERNLAP_PYTHON")
    for python in [named] if named else ["python3", "/usr/bin/python3"]:
        if shutil.which(python) and not subprocess.run([python, "-c", probe], capture_output=True).returncode:
            return python
    pytest.skip("PyTorch and torchvision are not installed")


@pytest.fixture
def without_pytorch(tmp_path):
    python = tmp_path / "bare-python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    python.chmod(0o755)
    return {"KERNLAP_PYTHON": str(python)}


@pytest.fixture
def broken_pytorch(tmp_path):
    """It is found, but fails when it is imported."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/torch.py").write_text("raise OSError('libtorch.so is missing')")
    return {"KERNLAP_PYTHON": sys.executable, "PYTHONPATH": str(tmp_path / "site")}


def test_version_and_help_need_no_pytorch(models, without_pytorch):
    version, usage = (models(option, env=without_pytorch) for option in ("--version", "--help"))
    assert version.status == 0 and version.out.startswith("kernlap-models (kernlap) ")
    assert usage.status == 0 and "densenet201" in usage.out


def test_missing_pytorch_is_named_despite_a_folder_called_torch(models, without_pytorch, tmp_path):
    (tmp_path / "torch").mkdir()
    ran = models("--backend", "cpu", "--variant", "lstm", env=without_pytorch)
    assert (ran.status, ran.lines) == (3, [])
    assert "bare-python" in ran.err and "that has PyTorch" in ran.err


def test_a_broken_pytorch_is_named(models, broken_pytorch):
    ran = models("--backend", "cpu", "--check", env=broken_pytorch)
    assert ran.status == 3 and "cannot import torch: libtorch.so is missing" in ran.err


def test_a_later_python_on_the_path_is_found(models, tmp_path):
    for name, modules in {"first": [], "second": ["torch", "torchvision"]}.items():
        folder = tmp_path / name
        folder.mkdir()
        for module in modules:
            (folder / f"{module}.py").write_text(f"raise OSError('reached the {name}')")
        (folder / "python3").write_text(f'#!/bin/sh\nPYTHONPATH="{folder}" exec "{sys.executable}" -S "$@"\n')
        (folder / "python3").chmod(0o755)
    path = f"{tmp_path}/first:{tmp_path}/second:{os.environ['PATH']}"
    ran = models("--backend", "cpu", "--check", env={"PATH": path, "KERNLAP_PYTHON": ""})
    assert "reached the second" in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--variant resnet51", '--variant: "resnet51" is not one of resnet50,'),
        ("--variant lstm --steps 0", '--steps: "0" is not a whole number from 1'),
        ("--variant vgg11 --size 31", "--size is 31, but vgg11 needs at least 32"),
        ("--variant bert-base --size 513", "--size is 513, but bert-base takes at most 512"),
        ("--variant vgg11 --layers 2", "--layers does not apply to vgg11"),
        ("--variant resnet50 --batch 1 --size 32", "batch normalization in resnet50 needs --batch 2"),
        ("--variant lstm --backend cuda --threads 2", "--threads is only for --backend cpu"),
    ],
)
def test_a_bad_option_is_refused_before_pytorch_is_imported(models, broken_pytorch, arguments, message):
    ran = models("--backend", "cpu", *arguments.split(), env=broken_pytorch)
    assert ran.status == 2 and message in ran.err


def test_a_bad_results_path_is_refused_at_once(models, broken_pytorch):
    ran = models(*BRIEFLY, "--variant", "lstm", results="absent/results", env=broken_pytorch)
    assert ran.status == 3 and 'cannot write KERNLAP_RESULTS, "absent/results"' in ran.err


@pytest.mark.parametrize(("platform", "precisions"), [("h100", 3), ("b200", 3), ("mi350x", 2), ("cpu", 2)])
def test_the_suite_owes_two_rows_for_each_model_and_precision(work, platform, precisions):
    listed = work.tool("expand-expected", SUITE, "--platform", platform, "--format", "json")
    rows = json.loads(listed.out)["rows"]
    assert len({row["row"] for row in rows}) == 13 * 2
    assert len(rows) == 13 * 2 * precisions


def test_the_suite_fails_clearly_without_pytorch(work, without_pytorch):
    work.tool("compute-matrix", SUITE, "--platform", "cpu", "--variants", "lstm", "--out", "plan.json")
    shard = work.finish(work.start_shard(env=without_pytorch), status=1)
    assert "that has PyTorch" in shard.out + shard.err
    listed = work.tool(
        "expand-expected", "--plan", "plan.json", "--results", "results", "--format=json", status=1
    )
    assert {row["status"] for row in json.loads(listed.out)["rows"]} == {"not-run"}


@pytest.mark.parametrize(
    ("names", "shape", "steps"),
    [("resnet50", {"size": "32"}, 1), ("bert-base,gpt2-small,lstm", {"size": "4", "layers": "1"}, 2)],
)
def test_each_family_reports_time_and_then_throughput(models, pytorch, names, shape, steps):
    options = [f"--{name}={value}" for name, value in shape.items()]
    ran = models(*BRIEFLY, "--variant", names, "--steps", steps, *options)
    assert ran.status == 0, ran.err
    times, rates = ran.lines[::2], ran.lines[1::2]
    rows = [f"{name}-{mode}" for name in names.split(",") for mode in ("inference", "train")]
    for row, time, rate in zip(rows, times, rates, strict=True):
        assert (time["row"], time["metric"], time["unit"], len(time["samples"])) == (row, "time", "ms", steps)
        assert (rate["row"], rate["metric"], rate["unit"]) == (row, "throughput", "samples/s")
        assert rate["value"] == pytest.approx(2000 / statistics.median(time["samples"]), rel=1e-3)
        assert time["params"] == rate["params"] == {"precision": "fp32", "batch": "2", **shape}


def test_a_precision_that_the_device_lacks_is_skipped(models, pytorch):
    ran = models(*BRIEFLY, "--variant", "vgg11", "--precision", "tf32", "--mode", "train")
    assert ran.status == 0
    assert [(line["row"], line["status"], line["reason"]) for line in ran.lines] == [
        ("vgg11-train", "skipped", "tf32 needs NVIDIA's tensor cores")
    ]


def test_running_out_of_memory_is_a_failed_row(models, pytorch):
    ran = models(*BRIEFLY, "--variant", "lstm", "--layers", 1, "--batch", 2_000_000_000, "--mode", "train")
    (line,) = ran.lines
    assert (ran.status, line["status"]) == (1, "failed")
    assert line["reason"].startswith("out of memory on ") and "batch 2000000000" in line["reason"]


def test_a_gpu_backend_never_falls_back_to_the_cpu(models, pytorch):
    hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    ran = models("--backend", "cuda", "--variant", "lstm", env=hidden)
    assert (ran.status, ran.lines) == (3, [])
    assert "is not built for CUDA" in ran.err or "no usable CUDA device" in ran.err


def test_the_models_and_their_checks_from_inside(pytorch, tmp_path):
    env = {"PYTHONPATH": str(PROJECT / "kernels/models"), "OMP_NUM_THREADS": "1"}
    ran = run(pytorch, tmp_path, "-B", PROJECT / "tests/kernels/models_in_pytorch.py", env=env)
    assert ran.status == 0, ran.err
    assert "passed: check_a_nan_is_incorrect" in ran.out
