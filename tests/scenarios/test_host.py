"""Which device a job records, and what it does when nvidia-smi cannot say."""

import json
import os

import pytest
from workspace import emit

TWO_CARDS = "echo '0, GPU-aaaa, NVIDIA A100, 580.1'; echo '1, GPU-bbbb, NVIDIA H100, 580.1'"
NO_DRIVER = "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18"


def plan_on_host(work, script, **suite):
    work.script("bin/nvidia-smi", script)
    work.env["PATH"] = f"{work / 'bin'}:{os.environ['PATH']}"
    work.plan({"setup": "touch ran", "command": emit(), "variants": ["a", "b"]} | suite)


def sees(devices):
    return {} if devices is None else {"CUDA_VISIBLE_DEVICES": devices}


def recorded_host(work):
    return json.loads(work.journal().read_text().splitlines()[0])["job"]["host"]


@pytest.mark.parametrize(
    ("script", "devices", "cause"),
    [
        (NO_DRIVER, None, "failed with exit status 18: Failed to initialize NVML"),
        (TWO_CARDS + "; exit 15", "0", "failed with exit status 15"),
        ("kill -SEGV $$", None, "was killed by signal 11"),
        ("true", None, "lists no GPU"),
        (TWO_CARDS, "2,3", "lists none of this job's GPUs (2,3)"),
        (TWO_CARDS, "GPU-cccc", "lists none of this job's GPUs (GPU-cccc)"),
        ("sleep 60", None, "gave no answer in"),
    ],
)
def test_a_failing_nvidia_smi_is_a_fault_of_the_host(work, script, devices, cause):
    plan_on_host(work, script)
    ran = work.run_shard("--deadline", "4s", env=sees(devices), status=1)
    rows = work.expected(status=1).values()
    assert [row["status"] for row in rows] == ["not-run"] * 2
    assert all(f"nvidia-smi {cause}" in row["reason"] for row in rows)
    assert "set CUDA_VISIBLE_DEVICES=-1" in ran.err
    assert "device" not in recorded_host(work) and not (work / "ran").exists()


def test_a_mended_host_resumes_on_its_gpu(work):
    plan_on_host(work, NO_DRIVER)
    work.run_shard(status=1)
    work.script("bin/nvidia-smi", TWO_CARDS)
    work.run_shard(env=sees("1"))
    assert [row["device"] for row in work.rows()] == ["NVIDIA H100"] * 2


@pytest.mark.parametrize(
    ("devices", "device"),
    [("GPU-bb", "NVIDIA H100"), ("1,5", "NVIDIA H100"), ("MIG-1234", "NVIDIA A100 MIG")],
)
def test_any_name_for_a_listed_card_will_do(work, devices, device):
    plan_on_host(work, TWO_CARDS)
    work.run_shard(env=sees(devices))
    assert recorded_host(work)["device"] == device


@pytest.mark.parametrize("script", [NO_DRIVER, TWO_CARDS])
@pytest.mark.parametrize(("devices", "suite"), [("", {}), ("NoDevFiles", {}), ("0", {"env": sees("-1")})])
def test_a_job_that_hides_every_gpu_runs_on_the_cpu(work, script, devices, suite):
    plan_on_host(work, script, **suite)
    work.run_shard(env=sees(devices))
    host = recorded_host(work)
    assert host["device"] == host["cpu"]


def test_without_nvidia_smi_the_device_is_the_cpu(work):
    work.plan({"command": ["/bin/sh", "-c", emit()], "variants": ["a"]})
    work.run_shard(env={"PATH": str(work / "empty")})
    host = recorded_host(work)
    assert host["device"] == host["cpu"]
