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
        ("--shape B1_T35_H1_D128 --variant simple_gla,kda,kda_fused", 5),
        ("--shape B1_T35_H3_D72 --variant full_gla,gated_delta_rule", 4),
        ("--shape B1_T20_H1_D256 --variant simple_gla,kda,kda_fused", 5),
        ("--shape B1_T131_H1_D136 --variant gated_delta_rule", 2),
        ("--shape ragged_T200_H2_D40", 1),
        ("--shape uniform_T12_H1_D8", 1),
        ("--path plain --shape B1_T150_H1_D24", 16),
        ("--path plain --shape B1_T35_H1_D128 --variant simple_gla,kda", 4),  # blocks of two warps
        ("--path plain --shape B1_T19_H3_D72 --variant gated_delta_rule", 2),  # and of four
        ("--path plain --shape B1_T19_H1_D136 --variant kda", 2),
        ("--path plain --shape ragged_T100_H1_D8", 1),
        ("--spans 4 --shape B1_T150_H1_D24", 16),  # the last span is one partial chunk
        ("--spans 2 --shape B2_T40_H2_D8 --variant retention,kda", 4),  # there is nothing to link
        ("--spans 5 --shape B2_T40_H2_D8 --variant retention,delta_rule", 4),  # two spans are empty
        ("--spans 3 --shape B1_T35_H1_D72 --variant retention,kda", 4),
        ("--spans 3 --shape B1_T33_H1_D136 --variant delta_rule", 2),
        ("--spans 3 --shape ragged_T200_H1_D8", 1),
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
    assert ("path=plain" in ran.out) == ("plain" in options)
    assert ("spans=" in ran.out) == ("spans" in options)


def edit_input(build, tmp_path, variant, shape, name, edit):
    """Leaves a problem's inputs in the folder `in`, with one of them changed."""
    options = f"linattn --variant {variant} --shape {shape} --save in"
    assert run(build / "bin/kernlap-cpu", tmp_path, *options.split()).status == 0
    extents, values = read_npy(tmp_path / f"in/{name}.npy")
    write_npy(tmp_path / f"in/{name}.npy", extents, [edit(i, value) for i, value in enumerate(values)])


@pytest.mark.parametrize("variant", ["simple_gla", "full_gla", "gated_delta_rule", "kda"])
def test_a_slow_decay_carries_the_state_across_every_span(gpu, build, tmp_path, variant):
    """With the usual gates, so little outlives a span that a wrong link would pass."""
    edit_input(build, tmp_path, variant, "B1_T77_H2_D32", "g", lambda i, g: g / 40)
    assert_right(gpu(f"linattn --variant {variant} --load in --spans 5 --save gpu"), 1)


@pytest.mark.parametrize(
    ("options", "units", "blocks"),
    [
        ("--shape B1_T2048_H1_D8", 8, [128, 12, 4, 4]),  # fold, summarise, link, and a sweep of four spans
        ("--shape B1_T2048_H1_D8 --path plain", 8, [128, 1]),
        ("--shape B1_T2032_H1_D8", 8, [127, 1]),  # too short
        ("--shape B1_T2048_H3_D8", 1, [384, 3]),  # heads enough
    ],
)
def test_only_a_long_sequence_with_few_heads_is_cut(build, tmp_path, options, units, blocks):
    command = f"linattn --check --variant kda_fused {options}"
    environment = {"EMULATOR_TRACE": "1", "EMULATOR_UNITS": str(units)}
    ran = run(build / "tests/emulated-gpu-32", tmp_path, *command.split(), env=environment)
    assert ran.status == 0, ran.out
    launches = [int(count) for count in re.findall(r"^launch \S+ (\d+)$", ran.err, re.M)]
    assert launches[1:] == blocks  # the first only tries the device


@pytest.mark.parametrize(
    ("variant", "saved"),
    [("vanilla_linear_attn", 3), ("retention", 3), ("simple_gla", 3), ("gated_delta_rule", 3), ("kda", 0)],
)
def test_a_scalar_decay_needs_no_room_for_copies_of_q_and_k(build, tmp_path, variant, saved):
    """At this shape a tensor is 1 GiB, and the refusal says how much the problem needs."""

    def gibibytes(path):
        command = f"linattn --variant {variant} --shape B8_T4096_H128_D128 --path {path}"
        ran = run(build / "tests/emulated-gpu-32", tmp_path, *command.split())
        return float(re.search(r"([\d.]+) GiB on the device", ran.err)[1])

    assert gibibytes("plain") - gibibytes("tuned") == pytest.approx(saved, abs=0.2)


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
@pytest.mark.parametrize("kernel", ["--path tuned", "--spans 3", "--path plain", "--kernel recurrent"])
def test_extreme_inputs_match_the_reference(gpu, build, tmp_path, kernel, variant, name, edit):
    edit_input(build, tmp_path, variant, "B1_T40_H1_D8", name, edit)
    loading = f"linattn --variant {variant} --load in"
    assert_right(gpu(f"{loading} {kernel} --save gpu"), 1)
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


def test_a_result_names_the_plain_path(gpu):
    ran = gpu("linattn --variant kda_fused --shape B1_T1_H1_D8 --path plain")
    assert [line["params"] for line in ran.lines] == [{"path": "plain"}]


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
        ("linattn --path fast", '--path: "fast" is unknown; choose from tuned, plain'),
        ("linattn --path plain --spans 2", "--spans cannot go with --path plain"),
        ("linattn --path plain --kernel recurrent", "--path plain is for --kernel chunked"),
        ("linattn --spans 2 --kernel recurrent", "--spans is for --kernel chunked"),
        ("linattn --spans 33", "--spans: 33 is more than 32"),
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
