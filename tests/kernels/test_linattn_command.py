"""kernlap-cpu linattn as a suite and a person use it."""

import os
import re
import resource
import statistics

import pytest
from kernel_programs import QUICKLY, run

ADDITIVE = ["vanilla_linear_attn", "simple_gla", "retention", "full_gla"]
TRAINABLE = [*ADDITIVE, "delta_rule", "gated_delta_rule", "kda"]
ROWS = [name + suffix for name in TRAINABLE for suffix in ("", "-bwd")] + ["kda_fused", "kda_varlen"]
SMALL = ("linattn", "--variant", "kda", "--shape", "B1_T20_H2_D8", *QUICKLY)


@pytest.fixture
def cpu(build, tmp_path):
    return lambda *arguments, **options: run(build / "bin/kernlap-cpu", tmp_path, *arguments, **options)


def test_sixteen_rows_each_have_a_time_and_then_a_throughput(cpu):
    ran = cpu("linattn", "--shape", "B2_T20_H3_D8", *QUICKLY)
    assert (ran.status, ran.err) == (0, "")
    assert [(line["row"], line["metric"]) for line in ran.lines] == [
        (row, metric) for row in ROWS for metric in ("time", "throughput")
    ]
    for time, rate in zip(ran.lines[::2], ran.lines[1::2], strict=True):
        assert (time["unit"], rate["unit"]) == ("ms", "GFLOP/s")
        assert len(time["samples"]) >= 3 and time["stopped"] in ("stable", "time-limit")
        assert time["device"] == rate["device"] != "" and time["device"] in ran.out
        assert not {"params", "status"} & (time.keys() | rate.keys())
        per_cell = 4 if time["row"].removesuffix("-bwd") in ADDITIVE else 6
        operations = per_cell * 8 * 8 * 2 * 20 * 3 * (3 if time["row"].endswith("-bwd") else 1)
        assert rate["value"] * statistics.median(time["samples"]) * 1e6 == pytest.approx(operations, rel=1e-4)
    assert [line.split()[0] for line in ran.out.splitlines()[2:]] == ROWS


def test_results_are_appended(cpu):
    first = cpu(*SMALL).lines
    both = cpu(*SMALL).lines
    assert len(both) == 8 and both[:4] == first


def test_without_a_results_file_there_is_only_the_table(cpu, tmp_path):
    ran = cpu(*SMALL, results="")
    assert ran.status == 0 and "kda-bwd" in ran.out
    assert not list(tmp_path.iterdir())


def test_a_check_covers_every_row_and_times_none(cpu):
    ran = cpu("linattn", "--shape", "B1_T20_H2_D8", "--check")
    assert (ran.status, ran.lines) == (0, [])
    assert re.findall(r"^(\S+) B1_T20_H2_D8 ok: ", ran.out, re.MULTILINE) == ROWS


def test_a_packed_shape_selects_kda_varlen(cpu):
    ran = cpu("linattn", "--shape", "ragged_T64_H2_D8", *QUICKLY)
    assert ran.status == 0 and {line["row"] for line in ran.lines} == {"kda_varlen"}
    assert "12 of 12 heads" in ran.out


def test_threads_default_to_the_cpus_allowed(cpu):
    one_cpu = {min(os.sched_getaffinity(0))}
    assert ", 1 thread)" in cpu(*SMALL, preexec_fn=lambda: os.sched_setaffinity(0, one_cpu)).out
    assert "(portable, 5 threads)" in cpu(*SMALL, "--threads", 5, "--isa", "portable").out


def test_the_widest_instruction_set_is_the_default_and_a_missing_one_is_refused(cpu):
    present = []
    for isa in ("avx512", "avx2", "portable"):
        ran = cpu(*SMALL, "--isa", isa)
        if ran.status == 0:
            present.append(isa)
        else:
            assert ran.status == 2 and f"does not have {isa}" in ran.err
    assert present[-1] == "portable"
    assert f"({present[0]}, " in cpu(*SMALL).out


def test_help_and_version(cpu):
    assert "linattn" in cpu("--help").out
    words = set(re.findall(r"[\w-]+", cpu("linattn", "--help").out))
    assert {"--variant", "--shape", "--threads", "--isa", "--load", "--save"} <= words
    assert {row.removesuffix("-bwd") for row in ROWS} <= words
    for command in (["--version"], ["linattn", "--version"]):
        ran = cpu(*command)
        assert ran.status == 0 and re.fullmatch(r"kernlap-cpu.* \d+\.\d+\.\d+\n", ran.out)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "name a benchmark first: linattn"),
        ("--variant kda", "name a benchmark first"),
        ("linatn --variant kda", 'unknown benchmark "linatn"; did you mean "linattn"'),
        ("linattn kda", 'unexpected argument "kda"'),
        ("linattn --varient kda", "unknown option --varient"),
        ("linattn --variant kda,simple_gal", '--variant: unknown variant "simple_gal"'),
        ("linattn --shape B2_T512_H4", '--shape: "B2_T512_H4" is not like'),
        ("linattn --shape B2_T-5_H4_D8", "is not like"),
        ("linattn --shape B2_T5_H4_D8x", "is not like"),
        ("linattn --shape B2_T0_H4_D8", "T0 must be from 1 to"),
        ("linattn --shape B99999999999999999999_T4_H4_D8", "must be from 1 to 2147483647"),
        ("linattn --shape B4096_T65536_H1024_D128", "GiB of memory, but only"),
        ("linattn --shape B1_T1_H1_D1000000", "GiB of memory, but only"),
        ("linattn --variant kda --shape ragged_T512_H4_D64", "is for kda_varlen"),
        ("linattn --threads 0", "--threads"),
        ("linattn --threads 100000", "--threads: 100000 is more than"),
        ("linattn --isa sse9", '--isa: "sse9" is unknown'),
        ("linattn --max-time 5", "--max-time"),
        ("linattn --precision 0.01", "--precision"),
        ("linattn --load in", "--load needs --variant"),
        ("linattn --save out", "--save takes one case, but the options select 9"),
        ("linattn --variant kda --load in --shape B1_T1_H1_D1", "--shape cannot go with --load"),
    ],
)
def test_bad_usage_is_status_2(cpu, command, message):
    ran = cpu(*command.split())
    assert (ran.status, ran.out, ran.lines) == (2, "", [])
    assert message in ran.err


@pytest.mark.parametrize(
    ("path", "cause"), [("absent/results.jsonl", "No such file"), ("/dev/full", "No space left")]
)
def test_unwritable_results_are_status_3(cpu, path, cause):
    ran = cpu(*SMALL, results=path)
    assert ran.status == 3 and f"{path}: cannot write results: {cause}" in ran.err


def test_a_write_that_is_cut_short_leaves_only_whole_lines(cpu, tmp_path):
    earlier = cpu(*SMALL).lines
    limit = (tmp_path / "results.jsonl").stat().st_size + 30
    ran = cpu(*SMALL, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert ran.status == 3 and ran.lines == earlier


def test_an_unwritable_table_is_status_3_and_loses_no_result(cpu):
    with open("/dev/full", "w") as full:
        ran = cpu(*SMALL, stdout=full)
    assert ran.status == 3 and "standard output" in ran.err and len(ran.lines) == 4
