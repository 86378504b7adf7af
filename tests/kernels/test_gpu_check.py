"""The stages of `make gpu-check`, with stand-ins for the build, the programs, the sanitizer and a peer."""

import gzip
import json
import os
import shutil
import subprocess

import pytest
from kernel_programs import PROJECT

# Each stand-in logs its call, and then does what the first matching line of `script` says.
STAND_IN = """#!/usr/bin/env bash
call="$0 $*" call=${call//$PWD\\/build\\/gpu-check/.}
call=${call//.\\//} call=${call#kernels/*/} call=${call#gpu/}
echo "$call" >>calls
while IFS='|' read -r pattern action; do
    [[ $call != $pattern ]] || { eval "$action"; exit; }
done <script
"""
BUILDS = [
    "build-gpu * benchmarks|mkdir -p $2; cp $0 $2/kernlap-$1",
    "build-gpu * collectives|cp $0 $2/kernlap-collectives-$1",
    "build-gpu * models|cp $0 $2/kernlap-models",
    "build-gpu * copy *|mkdir -p $2/$4; cp $0 $2/$4/kernlap-$1",
]
CHECKS = """# A comment, and then a blank line.

verify toy --size {1,2}
peer rival
compare toy --size 9 --path {new,old}
time other
models --variant lstm
noise hum toy --size 3
setting -DTILE={4,8}
search toy --size 5
program collectives
verify sum
time sum"""

# Each line that a stage gives to a C program, after that program's name.
SHIPPED_LINES = """source kernels/scripts/gpu-checks.sh
for file in kernels/*/gpu/checks; do read_checks "$file"; done
printf '%s\\n' "${verifications[@]/%/ --check}" "${timings[@]}" "${searches[@]/#/benchmarks }"
for line in "${comparisons[@]}" "${noises[@]}"; do expand "benchmarks ${line#* }"; done"""


def measured(row, samples, *rates, **fields):
    common = {"row": row, **fields, "device": "Toy GPU", "driver": "1.2"}
    return [common | {"metric": "time", "samples": samples, "unit": "ms"}] + [
        common | {"metric": metric, "value": value, "unit": unit} for metric, value, unit in rates
    ]


RESULTS = {
    "kernlap-* roofline": measured("memory", [1], ("throughput", 2000, "GB/s"))
    + measured("tensor-cores", [1], ("throughput", 500, "TFLOP/s")),
    "kernlap-* --path new": measured(
        "toy", [9, 2, 1], ("throughput", 50, "TFLOP/s"), ("bandwidth", 800, "GB/s"), ("clock", 1980, "MHz")
    )
    + measured("toy-bwd", [1])
    + measured("toy-fused", [1]),
    "kernlap-* --path old": measured("toy", [4, 8], ("throughput", 300, "TFLOP/s"), params={"path": "old"}),
    "rival toy*": measured("toy", [3, 3], ("wall", 7, "ms"))
    + [{"row": "toy-bwd", "status": "failed", "reason": "not on this card"}]
    + measured("toy-fused", [6]),
    "kernlap-* other": [
        {"row": "best", "metric": "time", "value": 4, "unit": "ms", "reason": "no gain (by grid cap)"},
        {"row": "fp8", "status": "skipped", "reason": "no FP8 [yet]"},
    ],
    "kernlap-* sum": measured("sum", [5]),
    "kernlap-models *lstm": measured("lstm-train", [8]),
    "*toy --size 3": measured("toy", [0.25, 0.5, 1e-05]) + measured("toy-bwd", [7]),
    "setting-1/*": measured("toy", [1]),
    "*toy --size 5": measured("toy", [2]),
}


@pytest.fixture
def gpu_check(tmp_path):
    shutil.copytree(PROJECT / "kernels/scripts", tmp_path / "kernels/scripts")
    (tmp_path / "kernels/toy/gpu").mkdir(parents=True)
    for name in ("kernels/scripts/build-gpu", "kernels/toy/gpu/rival", "sanitizer"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)

    def check(stages, *script, checks=CHECKS, **env):
        script = [*script, *BUILDS]
        for number, (call, lines) in enumerate(RESULTS.items()):
            (tmp_path / f"{number}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
            script.append(f'{call}|cat {number}.jsonl >>"$KERNLAP_RESULTS"')
        (tmp_path / "script").write_text("\n".join(script) + "\n")
        (tmp_path / "kernels/toy/gpu/checks").write_text(checks)
        (tmp_path / "calls").write_text("")
        settings = {
            "COMPUTE_SANITIZER": "./sanitizer",
            "GPU_CHECK_PROCESSES": "3",
            "GPU_BACKENDS": "cuda hip",
        }
        toolkit = {"NVCC": "true", "HIPCC": "true", "CUDA_ARCHS": "90", "HIP_ARCHS": "gfx950", "BUILD": ""}
        done = subprocess.run(
            [tmp_path / "kernels/scripts/gpu-check", *stages.split()],
            env=os.environ | settings | toolkit | env,
            capture_output=True,
            text=True,
            timeout=120,
        )
        done.calls = (tmp_path / "calls").read_text().splitlines()
        done.lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
        done.folders = sorted(tmp_path.glob("build/gpu-check/results/*"))
        return done

    return check


def after(done, line, count):
    return done.lines[done.lines.index(line) + 1 :][:count]


def test_the_stages_run_in_order_and_each_keeps_its_own_results(gpu_check):
    done = gpu_check("")
    assert (done.returncode, done.stderr) == (0, "") and done.lines[-1].endswith(" passed, 0 failed")
    assert done.calls[:14] == [
        "build-gpu cuda . benchmarks",
        "kernlap-cuda latency --check",
        "kernlap-cuda toy --size 1 --check",
        "kernlap-cuda toy --size 2 --check",
        "build-gpu cuda . collectives",
        "kernlap-collectives-cuda sum --check",
        "kernlap-cuda roofline",
        "kernlap-cuda toy --size 9 --path new",
        "kernlap-cuda toy --size 9 --path old",
        "rival --prepare toy --size 9 --path {new,old}",
        "rival toy --size 9 --path new",
        "kernlap-cuda roofline",
        "kernlap-cuda other",
        "build-gpu cuda . collectives",
    ]
    assert sorted(done.calls[-6:]) == [
        f"sanitizer --tool {tool} --error-exitcode 1 kernlap-cuda toy --size {size} --check"
        for tool in ("memcheck", "racecheck", "synccheck")
        for size in (1, 2)
    ]
    assert [folder.name[:7] for folder in done.folders] == [f"stage-{number}" for number in range(1, 7)]
    assert "".join((folder / "report.txt").read_text() for folder in done.folders) in done.stdout
    raw = (done.folders[1] / "002-toy-size-9-path-new.jsonl").read_text()
    assert json.loads(raw.splitlines()[0])["samples"] == [9, 2, 1]


def test_a_stage_runs_alone_and_again_without_losing_its_earlier_results(gpu_check):
    gpu_check("6")
    done = gpu_check("6")
    assert done.returncode == 0 and len(done.calls) == 2 + 6 and len(done.folders) == 2


def test_each_path_stands_beside_the_peer_and_the_nearer_roof(gpu_check):
    done = gpu_check("2")
    assert "Toy GPU, driver 1.2" in done.lines
    assert after(done, "toy --size 9 --path {new,old}", 7) == [
        "toy 2 50.0 800 40% 1980 3 7 1.50x",
        "toy-bwd 1 - - - - - - -",
        "the peer: not on this card",
        "toy-fused 1 - - - - 6 - 6.00x",
        "toy path: old 6 300.0 - 60% - 3 7 0.50x",
        "Geometric mean of 2 speed-ups: 3.00x",
        "Geometric mean of 1 speed-ups with path: old: 0.50x",
    ]


@pytest.mark.parametrize(
    ("script", "note"),
    [
        ("rival*|echo it is absent >&2; exit 77", "No peer: it is absent"),
        ("rival toy*|echo it broke; exit 1", "The peer failed on toy --size 9 --path {new,old}: it broke"),
    ],
)
def test_a_peers_trouble_is_only_a_note(gpu_check, script, note):
    done = gpu_check("2", script)
    assert done.returncode == 0 and note in done.lines and "toy 2 50.0 800 40% 1980 - - -" in done.lines


def test_the_third_stage_has_the_other_programs_and_the_models(gpu_check):
    assert after(gpu_check("3"), "other", 7) == [
        "best 4 - - - - - - -",
        "no gain (by grid cap)",
        "fp8 skipped: no FP8 [yet]",
        "sum",
        "sum 5 - - - - - - -",
        "models",
        "lstm-train 8 - - - - - - -",
    ]


def test_the_first_stage_ends_with_the_small_models(gpu_check):
    checks = "small-models --precision {tf32,bf16} --variant lstm\nverify toy"
    done = gpu_check("1", "* tf32 *|echo too far; exit 1", checks=checks)
    assert after(done, "ok - toy", 3) == [
        "not ok - --backend cuda --precision tf32 --variant lstm, timed",
        "too far",
        "ok - --backend cuda --precision bf16 --variant lstm, timed",
    ]


def test_a_peer_is_run_by_the_python_that_has_pytorch(gpu_check):
    done = gpu_check("2", checks="peer rival.py\ncompare toy", KERNLAP_PYTHON="./sanitizer")
    peer = "sanitizer kernels/toy/gpu/rival.py"
    assert done.calls[-2:] == [f"{peer} --prepare toy", f"{peer} toy"]


def test_a_stage_that_is_interrupted_reports_the_rows_that_it_has(gpu_check):
    end_the_stay = "rival*|kill $(cut -d' ' -f4 /proc/$PPID/stat); sleep 1000"
    done = gpu_check("2 3", end_the_stay)
    assert done.returncode == 130 and "toy 2 50.0 800 40% 1980 - - -" in done.lines
    assert done.lines[-1].startswith("The stage was cut short")
    assert [(folder / "report.txt").read_text() for folder in done.folders] == [done.stdout]


@pytest.mark.parametrize(
    ("stage", "script", "note"),
    [
        ("3", "kernlap-models *--check|echo no PyTorch; exit 3", "The models were not checked: no PyTorch"),
        ("3", "build-gpu * collectives|echo it needs nccl; exit 77", "Not checked: it needs nccl"),
        ("3", '* sum|sed 1d 4.jsonl >>"$KERNLAP_RESULTS"', 'Not checked: every row of "sum" was skipped.'),
        (
            "1",
            "* sum --check|echo sum N1 skipped: one device",
            'Not checked: every row of "sum" was skipped.',
        ),
    ],
)
def test_what_could_not_be_checked_is_said_and_not_counted(gpu_check, stage, script, note):
    done = gpu_check(stage, script)
    assert done.returncode == 0 and note in done.lines
    assert not [
        line
        for line in done.lines
        if line.startswith("ok") and ("lstm" if "PyTorch" in note else "sum") in line
    ]


def test_noise_is_a_line_of_samples_for_each_process_and_a_file_for_each_build(gpu_check):
    done = gpu_check("4")
    recordings = {file.name: gzip.decompress(file.read_bytes()) for file in done.folders[0].glob("noise/*")}
    names = ["hum-processes", *(f"hum-builds-{number}" for number in range(1, 5))]
    assert recordings == {f"{name}.txt.gz": b"0.25 0.5 1e-05\n" * 3 for name in names}
    assert [call[:7] for call in done.calls[-12:]] == 3 * [f"build-{number}" for number in range(1, 5)]
    assert "hum-processes.txt.gz: 3 processes, median 0.25 ms, 90% of them from +0.0% to +0.0%" in done.lines


def test_a_process_that_fails_leaves_the_noise_before_it(gpu_check):
    third_fails = 'kernlap-cuda toy*|(($(grep -c toy calls) < 3)) && cat 7.jsonl >>"$KERNLAP_RESULTS"'
    done = gpu_check("4", third_fails)
    assert done.returncode == 1 and "not ok - hum-processes" in done.lines and "ok - hum-builds" in done.lines
    assert gzip.decompress((done.folders[0] / "noise/hum-processes.txt.gz").read_bytes()).count(b"\n") == 2


def test_each_setting_is_compared_with_the_ordinary_build(gpu_check):
    done = gpu_check("5")
    assert "build-gpu cuda . copy setting-2 -DTILE=8" in done.calls
    assert after(done, "toy --size 5", 2) == [
        "toy -DTILE=4 1 - - - - 2 - 2.00x",
        "toy -DTILE=8 2 - - - - 2 - 1.00x",
    ]
    done = gpu_check("5", "build-gpu *-DTILE=4|exit 3")
    assert "not ok - build -DTILE=4" in done.lines
    assert after(done, "toy --size 5", 1) == ["toy -DTILE=8 2 - - - - 2 - 1.00x"]


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        ("kernlap-cuda toy --size 1*|echo why; exit 1", "not ok - toy --size 1"),
        ("kernlap-cuda * --path new|echo why", "not ok - toy --size 9 --path new, timed"),
        ("build-gpu * models|echo why; exit 3", "not ok - build models"),
        ("sanitizer*racecheck*size 1*|echo why; exit 1", "not ok - toy --size 1, under racecheck"),
    ],
)
def test_a_failure_is_shown_and_costs_only_itself(gpu_check, script, failure):
    done = gpu_check("1 2 3 6", script)
    assert done.returncode == 1 and after(done, failure, 1) == ["why"]
    assert done.lines[-1].endswith(" 1 failed") and done.lines[-3] == "ok - toy --size 2, under synccheck"


def test_a_step_that_hangs_is_ended_with_its_children_and_keeps_its_rows(gpu_check, tmp_path):
    hang = 'kernlap-cuda hang|cat 5.jsonl >>"$KERNLAP_RESULTS"; flock held sleep 1000'
    checks = "time hang\n" + "program collectives\n" + 200 * "time sum\n"
    done = gpu_check(
        "3 1", hang, "build-gpu * collectives|exit 77", checks=checks + "verify sum", GPU_CHECK_SECONDS="200"
    )
    assert (
        done.returncode == 1 and "GPU_CHECK_SECONDS allows more" in after(done, "not ok - hang, timed", 1)[0]
    )
    assert done.calls[-1] == "build-gpu cuda . collectives" and done.lines[-1].endswith(" 1 failed")
    assert after(done, "hang", 1) == ["sum 5 - - - - - - -"]
    subprocess.run(["flock", "--timeout", "60", tmp_path / "held", "true"], check=True)


def test_even_if_every_step_hangs_each_gets_a_turn_within_the_stages_time():
    turns = """source kernels/scripts/gpu-steps.sh; unset SECONDS; SECONDS=0; begin_stage . 540; steps_left=6
        for _ in {1..6}; do take_turn 1; echo $limit; SECONDS=$((SECONDS + limit)); done"""
    limits = [int(word) for word in subprocess.check_output(["bash", "-c", turns], cwd=PROJECT).split()]
    assert sum(limits) == 540 and min(limits) > 0 and limits[0] < 540 / 2


@pytest.mark.parametrize(
    ("script", "cause", "calls"),
    [
        ("build-gpu*|echo why; exit 3", "the build failed: why", 1),
        ("* latency*|echo why; exit 3", "not work: why", 2),
    ],
)
def test_without_a_program_or_a_device_nothing_else_runs(gpu_check, script, cause, calls):
    done = gpu_check("", script)
    assert (done.returncode, len(done.calls)) == (3, calls) and cause in done.stderr


def test_cuda_fails_without_its_sanitizer_and_hip_says_that_it_has_none(gpu_check):
    cuda = gpu_check("6", COMPUTE_SANITIZER="./absent")
    assert cuda.returncode == 1 and "not ok - compute-sanitizer is installed" in cuda.lines
    hip = gpu_check("6", NVCC="")
    assert hip.returncode == 0 and "No sanitizer was run" in hip.stdout


@pytest.mark.parametrize(
    ("stages", "options", "error"),
    [
        ("1", {"checks": "verify toy\nverfiy toy\n"}, 'gpu/checks:2: "verfiy toy" is none of the forms'),
        ("1", {"checks": "compare toy\n"}, "gpu/checks:1: compare needs a peer"),
        ("1 7", {}, '"7" is no stage'),
        ("1", {"GPU_CHECK_SECONDS": "5m"}, 'GPU_CHECK_SECONDS is "5m"'),
        ("1", {"GPU_BACKENDS": "none"}, "it needs nvcc or hipcc"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(gpu_check, stages, options, error):
    done = gpu_check(stages, **options)
    assert (done.returncode, done.calls) == (2, []) and error in done.stderr


def test_every_gpu_benchmark_is_verified_and_timed(build, gpu_check):
    usage = subprocess.check_output([build / "tests/emulated-gpu-32", "--help"], text=True)
    benchmarks = {line.split()[0] for line in usage.split("own --help:\n")[1].splitlines() if line}
    files = sorted(PROJECT.glob("kernels/*/gpu/checks"))
    checks = "".join(file.read_text().partition("\nprogram ")[0] + "\n" for file in files)
    calls = [
        call.split() for call in gpu_check("1 2 3", checks=checks).calls if call.startswith("kernlap-cuda")
    ]
    assert {words[1] for words in calls[1:] if words[-1] == "--check"} == benchmarks
    assert {words[1] for words in calls if words[-1] != "--check"} == benchmarks


def test_the_programs_accept_every_shipped_line(build):
    """A line that they refuse would otherwise be found only on a GPU."""
    lines = subprocess.check_output(["bash", "-c", SHIPPED_LINES], cwd=PROJECT, text=True).splitlines()
    programs = {"benchmarks": "emulated-gpu-32", "collectives": "emulated-collectives"}
    assert {line.split()[0] for line in lines} == set(programs)
    for program, *arguments in map(str.split, lines):
        done = subprocess.run(
            [build / "tests" / programs[program], *arguments],
            env=os.environ | {"EMULATOR_FULL": "1", "EMULATOR_UNITS": "132"},
            capture_output=True,
            text=True,
        )
        assert done.returncode in (0, 3) or "on the device, but only" in done.stderr, (arguments, done.stderr)
