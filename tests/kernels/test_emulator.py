"""The emulator catches the faults that it claims to."""

import subprocess

import pytest
from kernel_programs import PROJECT, run

WRONG_RESULT = ""
FAULTS = {
    "missing_barrier": WRONG_RESULT,
    "missing_wait": WRONG_RESULT,
    "unwritten_shared": WRONG_RESULT,
    "divergent_barrier": "does not reach the same barrier",
    "lane_leaves": "thread 5: it is missing from an instruction that needs its whole warp",
    "misaligned_copy": "a misaligned address is given to copy_async",
    "shared_overrun": "heap-buffer-overflow",
    "global_overrun": "global-buffer-overflow",
}
BARRIERS = [
    f"{source.relative_to(PROJECT)}:{number}"
    for source in sorted(PROJECT.glob("kernels/linattn/gpu/*.cu*"))
    for number, line in enumerate(source.read_text().splitlines(), 1)
    if "block_barrier();" in line
]


def plant(build, lanes, fault):
    program = build / f"tests/planted-faults-{lanes}"
    return subprocess.run([program, fault], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("lanes", [32, 64])
def test_the_kernel_is_right_without_a_fault(build, lanes):
    assert plant(build, lanes, "nothing").returncode == 0


@pytest.mark.parametrize("lanes", [32, 64])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(build, lanes, fault):
    done = plant(build, lanes, fault)
    if FAULTS[fault] == WRONG_RESULT:
        assert (done.returncode, done.stderr) == (1, "")
    else:
        assert done.returncode != 0 and FAULTS[fault] in done.stderr


def test_assuming_32_lanes_fails_only_with_64(build):
    assert [plant(build, lanes, "assumes_32_lanes").returncode for lanes in (32, 64)] == [0, 1]


def is_wrong_without(barrier, options, build, tmp_path):
    program = build / "tests/emulated-gpu-32"
    ran = run(
        program, tmp_path, "linattn", "--check", *options.split(), env={"EMULATOR_OMIT_BARRIER": barrier}
    )
    return ran.status == 1 and "incorrect" in ran.out


@pytest.mark.parametrize("barrier", BARRIERS or ["none was found"])
def test_no_barrier_of_linattn_can_be_left_out_unseen(build, tmp_path, barrier):
    problems = [
        "--variant gated_delta_rule,kda_fused --shape B1_T20_H2_D40",
        "--variant kda_fused --shape B1_T20_H2_D40 --path plain",
        "--variant delta_rule --shape B1_T64_H1_D40 --spans 4",
    ]
    assert any(is_wrong_without(barrier, options, build, tmp_path) for options in problems)


def test_each_path_runs_its_own_loop(build, tmp_path):
    """Each loop has one barrier, and the plain path's comes first in the file."""
    barriers = [barrier for barrier in BARRIERS if "sweep.cuh" in barrier]
    for path, needed in {"--path plain": [True, False], "": [False, True]}.items():
        options = f"--variant kda_fused --shape B1_T20_H1_D40 {path}"
        assert [is_wrong_without(barrier, options, build, tmp_path) for barrier in barriers] == needed
