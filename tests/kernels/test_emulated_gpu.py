"""The GPU programs under the emulator, with warps of 32 and of 64 lanes, against the fp64 reference."""

import math
import re

import pytest
from kernel_programs import read_npy, run, write_npy


@pytest.fixture(params=[32, 64])
def gpu(request, build, tmp_path):
    program = build / f"tests/emulated-gpu-{request.param}"
    return lambda command, **options: run(program, tmp_path, *command.split(), **options)


def assert_right(ran, rows):
    """The limit is below the benchmark's own 0.02 and 0.05, so that a loss of accuracy shows here first."""
    errors = [float(error) for error in re.findall(r" ok: error (\S+)", ran.out)]
    assert (ran.status, ran.err, len(errors)) == (0, "", rows), ran.out
    assert max(errors) < 0.015, ran.out


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("--shape B1_T150_H2_D24", 16),  # two segments, and more chunks than stages
        ("--shape B3_T1_H1_D8 --variant retention,delta_rule,kda_fused", 5),
        ("--shape B2_T32_H1_D64 --variant simple_gla,kda", 4),
        ("--shape B2_T130_H2_D8 --variant full_gla,gated_delta_rule", 4),
        ("--shape B1_T35_H1_D128 --variant simple_gla,kda,kda_fused", 5),  # blocks of two warps
        ("--shape B1_T35_H3_D72 --variant full_gla,gated_delta_rule", 4),  # and of four
        ("--shape B1_T20_H1_D256 --variant simple_gla,kda,kda_fused", 5),
        ("--shape B1_T131_H1_D136 --variant gated_delta_rule", 2),
        ("--shape ragged_T200_H2_D40", 1),
        ("--shape uniform_T12_H1_D8", 1),
        ("--kernel recurrent --shape B1_T9_H2_D8", 16),
        ("--kernel recurrent --shape B2_T3_H1_D72 --variant gated_delta_rule", 2),
        ("--kernel recurrent --shape B1_T3_H1_D256 --variant kda", 2),
        ("--kernel recurrent --shape ragged_T30_H2_D8", 1),
    ],
)
def test_linattn_matches_the_reference(gpu, options, rows):
    ran = gpu(f"linattn --check {options}")
    assert_right(ran, rows)
    assert ("kernel=recurrent" in ran.out) == ("recurrent" in options)


@pytest.mark.parametrize(
    ("variant", "name", "edit"),
    [
        ("kda", "g", lambda i, g: 0),
        ("full_gla", "g", lambda i, g: -5),
        ("kda", "g", lambda i, g: g - 12),
        ("simple_gla", "g", lambda i, g: g - 12),
        ("full_gla", "g", lambda i, g: -200 if i % 29 == 0 else g / 10),
        ("gated_delta_rule", "g", lambda i, g: -3e38 if i % 7 == 0 else g),
        ("gated_delta_rule", "beta", lambda i, beta: i % 2),
        ("gated_delta_rule", "beta", lambda i, beta: beta * 1e-8),
        ("kda", "beta", lambda i, beta: 0),
        ("kda_fused", "g", lambda i, g: g + 500),
        ("kda_fused", "a_log", lambda i, a_log: 100),
        ("kda_fused", "k", lambda i, k: 0 if i < 40 else k),
        ("kda", "v", lambda i, v: v * 1.001),  # not bf16 any more
    ],
)
@pytest.mark.parametrize("kernel", ["chunked", "recurrent"])
def test_extreme_inputs_match_the_reference(gpu, build, tmp_path, kernel, variant, name, edit):
    options = f"linattn --variant {variant} --shape B1_T40_H1_D8 --save in"
    assert run(build / "bin/kernlap-cpu", tmp_path, *options.split()).status == 0
    shape, values = read_npy(tmp_path / f"in/{name}.npy")
    write_npy(tmp_path / f"in/{name}.npy", shape, [edit(i, value) for i, value in enumerate(values)])
    loading = f"linattn --variant {variant} --load in"
    assert_right(gpu(f"{loading} --kernel {kernel} --save gpu"), 1)
    assert run(build / "bin/kernlap-cpu", tmp_path, *loading.split(), "--save", "cpu").status == 0
    saved, expected = (read_npy(tmp_path / folder / "o.npy")[1] for folder in ("gpu", "cpu"))
    assert math.dist(saved, expected) < 0.015 * max(math.hypot(*expected), 1e-8)


def test_the_roofline_is_exact(gpu):
    ran = gpu("roofline --check --mebibytes 1 --steps 3")
    assert ran.status == 0
    assert ran.out == "memory 1 MiB ok: error 0.0e+00\ntensor-cores 3 steps ok: error 0.0e+00\n"


def test_the_emulator_gives_no_time(gpu):
    ran = gpu("linattn --variant kda_fused --shape B1_T1_H1_D8 --cache hot")
    assert ran.status == 3 and "the emulator keeps no time" in ran.err
    assert [(line["status"], line["params"]) for line in ran.lines] == [("failed", {"cache": "hot"})]


def test_no_device_is_status_3_and_no_row(gpu):
    ran = gpu("linattn", env={"EMULATOR_DEVICES": "0"})
    assert (ran.status, ran.out, ran.lines) == (3, "", [])
    assert "no usable GPU" in ran.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("linattn --shape B1_T1_H1_D12", "B1_T1_H1_D12: D is 12, but on a GPU it must be a multiple of 8"),
        ("linattn --shape B1_T1_H1_D264", "up to 256"),
        ("linattn --shape B2_T2000000000_H1_D8", "too many tokens"),
        ("linattn --shape B8_T2048_H32_D256 --variant kda", "GiB on the device, but only 1.0 GiB is free"),
        ("linattn --kernel chunkd", '--kernel: "chunkd" is unknown; did you mean "chunked"'),
        ("linattn --cache warm", '--cache: "warm" is unknown; choose from cold, hot'),
        ("linattn --least-clock 75", "--least-clock"),
        ("linattn --least-clock 100%", "would drop every sample"),
        ("roofline --steps 100000", "--steps: 100000 is more than"),
    ],
)
def test_bad_usage_is_status_2(build, tmp_path, command, message):
    ran = run(build / "tests/emulated-gpu-32", tmp_path, *command.split())
    assert (ran.status, ran.out, ran.lines) == (2, "", [])
    assert message in ran.err
