"""What `make gpu-check` runs, with stand-ins for the benchmark program, the sanitizer and a peer."""

import json
import os
import subprocess
import sys

import pytest
from kernel_programs import PROJECT

# Each stand-in logs its call, and then does what the first matching line of `script` says.
STAND_IN = """#!/usr/bin/env bash
call="${0##*/} $*"
echo "$call" >>calls
while IFS='|' read -r pattern action; do
    [[ $call != $pattern ]] || { eval "$action"; exit; }
done <script
"""
CHECKS = """# A comment, and then a blank line.

verify toy --size 1
time roofline
peer rival
time toy --size 9"""


def measured(row, samples, *rates, **fields):
    common = {"row": row, **fields, "device": "Toy GPU", "driver": "1.2"}
    return [common | {"metric": "time", "samples": samples, "unit": "ms"}] + [
        common | {"metric": metric, "value": value, "unit": unit} for metric, value, unit in rates
    ]


RESULTS = {
    "kernlap-cuda roofline": measured("memory", [1], ("throughput", 2000, "GB/s"))
    + measured("tensor-cores", [1], ("throughput", 500, "TFLOP/s")),
    "kernlap-cuda toy --size 9": measured(
        "toy", [9, 2, 1], ("throughput", 50, "TFLOP/s"), ("bandwidth", 800, "GB/s"), ("clock", 1980, "MHz")
    )
    + measured("toy", [1e-2, 3e-2], ("throughput", 300, "TFLOP/s"), params={"kind": "dense"})
    + [{"row": "best", "metric": "time", "value": 4, "unit": "ms", "reason": "no gain (by grid cap)"}]
    + [{"row": "fp8", "status": "skipped", "reason": "no FP8 [yet]", "device": "Toy GPU", "driver": "1.2"}],
    "rival toy --size 9": [{"row": "toy", "samples": [3, 3], "unit": "ms"}],
}


@pytest.fixture
def gpu_check(tmp_path):
    for name in ("kernlap-cuda", "kernlap-hip", "sanitizer", "rival"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)

    def check(*script, checks=CHECKS, backend="cuda", **env):
        script = list(script)
        for number, (call, lines) in enumerate(RESULTS.items()):
            (tmp_path / f"{number}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
            script.append(f'{call.replace("cuda", "*")}|cat {number}.jsonl >>"$KERNLAP_RESULTS"')
        (tmp_path / "script").write_text("\n".join(script) + "\n")
        (tmp_path / "checks").write_text(checks)
        done = subprocess.run(
            [PROJECT / "kernels/scripts/gpu-check", f"./kernlap-{backend}", "./checks"],
            cwd=tmp_path,
            env=os.environ | {"COMPUTE_SANITIZER": "./sanitizer"} | env,
            capture_output=True,
            text=True,
            timeout=120,
        )
        calls = tmp_path / "calls"
        done.calls = calls.read_text().splitlines() if calls.exists() else []
        done.lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
        return done

    return check


def test_everything_is_verified_then_timed_then_compared(gpu_check):
    done = gpu_check()
    assert (done.returncode, done.stderr) == (0, "")
    assert done.calls == [
        "kernlap-cuda roofline --check",
        "kernlap-cuda toy --size 1 --check",
        *(
            f"sanitizer --tool {tool} --error-exitcode 1 ./kernlap-cuda toy --size 1 --check"
            for tool in ("memcheck", "racecheck", "synccheck")
        ),
        *RESULTS,
    ]
    assert done.lines[-1].startswith("gpu-check: 6 passed, 0 failed")


def test_the_share_is_of_whichever_roof_is_nearer(gpu_check):
    lines = gpu_check().lines
    assert "Toy GPU, driver 1.2" in lines
    assert lines[lines.index("toy --size 9") + 1 :][:5] == [
        "toy 2 50.0 800 40% 1980 3 1.50x",
        "toy kind: dense 0.02 300.0 - 60% - - -",
        "best 4 - - - - - -",
        "no gain (by grid cap)",
        "fp8 skipped: no FP8 [yet]",
    ]


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        ("kernlap-cuda toy --size 1*|echo wrong; exit 1", ["not ok - toy --size 1", "wrong"]),
        ("sanitizer*racecheck*|echo hazard; exit 1", ["not ok - toy --size 1, under racecheck", "hazard"]),
        ("kernlap-cuda toy --size 9|echo no rows", ["not ok - toy --size 9, timed", "no rows"]),
    ],
)
def test_a_failure_is_shown_and_the_rest_still_runs(gpu_check, script, failure):
    done = gpu_check(script)
    assert done.returncode == 1 and done.calls[-1] == "rival toy --size 9"
    assert done.lines[done.lines.index(failure[0]) :][:2] == failure
    assert done.lines[-1].startswith("gpu-check: 5 passed, 1 failed")


@pytest.mark.parametrize(
    ("status", "note"), [(77, "No peer: it is absent"), (1, "The peer failed on toy --size 9: it is absent")]
)
def test_a_peers_trouble_is_only_a_note(gpu_check, status, note):
    done = gpu_check(f"rival*|echo it is absent >&2; exit {status}")
    assert done.returncode == 0 and note in done.lines
    assert "toy 2 50.0 800 40% 1980 - -" in done.lines


def test_without_a_device_nothing_else_runs(gpu_check):
    done = gpu_check("* roofline --check|echo no usable GPU >&2; exit 3")
    assert (done.returncode, len(done.calls)) == (3, 1) and "no usable GPU" in done.stderr


def test_cuda_fails_without_its_sanitizer_and_hip_says_that_it_has_none(gpu_check):
    cuda = gpu_check(COMPUTE_SANITIZER="./absent")
    assert cuda.returncode == 1 and "not ok - compute-sanitizer is installed" in cuda.lines
    hip = gpu_check(backend="hip")
    assert hip.returncode == 0 and "No sanitizer was run" in hip.stdout


def test_a_hang_ends_with_the_time_limit(gpu_check):
    done = gpu_check("kernlap-cuda toy --size 1*|exec sleep 100", GPU_CHECK_SECONDS="3")
    assert done.returncode == 1 and "the 3 s are up; GPU_CHECK_SECONDS allows more" in done.lines


@pytest.mark.parametrize("line", ["verfiy toy", "time"])
def test_a_bad_line_is_refused_before_anything_runs(gpu_check, line):
    done = gpu_check(checks=f"verify toy\n{line}\n")
    assert (done.returncode, done.calls) == (2, []) and "./checks:2: expected verify" in done.stderr


def test_every_gpu_benchmark_is_verified_and_timed(build):
    usage = subprocess.check_output([build / "tests/emulated-gpu-32", "--help"], text=True)
    benchmarks = {line.split()[0] for line in usage.split("own --help:\n")[1].splitlines() if line}
    lines = [
        line.split()
        for file in PROJECT.glob("kernels/*/gpu/checks")
        for line in file.read_text().partition("\nprogram ")[0].splitlines()
    ]
    for verb in ("verify", "time"):
        assert {words[1] for words in lines if words[:1] == [verb]} == benchmarks


def test_the_fla_peer_says_when_it_is_not_installed():
    peer = [sys.executable, "-I", "-S", PROJECT / "kernels/linattn/gpu/time_fla.py"]
    done = subprocess.run([*peer, "linattn", "--shape", "ragged_T64_H1_D8"], capture_output=True, text=True)
    assert done.returncode == 77 and "cannot be imported" in done.stderr


def test_a_benchmark_with_a_program_of_its_own_is_timed_if_that_was_built(gpu_check, tmp_path):
    checks = "time roofline\nprogram team\ntime toy --size 9"
    done = gpu_check(checks=checks, backend="hip")
    assert done.returncode == 0 and "kernlap-team-hip is not built" in done.stdout
    assert done.calls == ["kernlap-hip roofline --check", "kernlap-hip roofline"]
    (tmp_path / "kernlap-team-hip").symlink_to("kernlap-hip")
    done = gpu_check("kernlap-team-hip *|exit 1", checks=checks, backend="hip")
    assert done.returncode == 1 and "not ok - toy --size 9, timed" in done.lines
    assert done.calls[-1] == "kernlap-team-hip toy --size 9"


def test_the_models_run_where_there_is_a_pytorch_for_the_device(gpu_check, tmp_path):
    checks = "time roofline\nmodels --variant lstm"
    (tmp_path / "kernlap-models").symlink_to("kernlap-hip")
    done = gpu_check("kernlap-models *--check|echo no PyTorch; exit 3", checks=checks)
    assert done.returncode == 0 and "The models were not checked: no PyTorch" in done.lines
    done = gpu_check("kernlap-models --backend cuda --variant lstm|exit 1", checks=checks)
    assert done.returncode == 1 and "not ok - models --variant lstm" in done.lines


def test_a_line_whose_rows_are_all_skipped_does_not_count_as_passed(gpu_check, tmp_path):
    (tmp_path / "skip").write_text('{"row":"sum","status":"skipped","reason":"one device"}\n')
    done = gpu_check('* sum|cat skip >>"$KERNLAP_RESULTS"', checks="time roofline\ntime sum")
    assert 'Not checked: every row of "sum" was skipped.' in done.lines
    assert "ok - sum, timed" not in done.lines
