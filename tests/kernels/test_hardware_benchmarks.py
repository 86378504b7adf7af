"""gemm, blas, latency and bandwidth: on the CPU, and on the emulated GPU over a mock of hipBLAS."""

import ctypes.util
import re
import statistics

import pytest
from kernel_programs import PROJECT, QUICKLY, read_npy, run

needs_openblas = pytest.mark.skipif(
    not ctypes.util.find_library("openblas"), reason="OpenBLAS is not installed"
)
SMALL_CALLS = [
    "sgemm --shape M7_N5_K3_NT",
    "sgemm_strided_batched --shape M7_N5_K3_B4_TT",
    "gemm_ex --shape M7_N5_K3_NN",
    "gemm_strided_batched_ex --shape M7_N5_K3_B4_TN",
    "cgemm --shape M7_N5_K3_TT",
]


@pytest.fixture
def cpu(build, tmp_path):
    return lambda command, **options: run(
        build / "bin/kernlap-cpu", tmp_path, *command.split(), *QUICKLY, **options
    )


@pytest.fixture
def gpu(build, tmp_path):
    def check(command, lanes=32, **env):
        env["LD_LIBRARY_PATH"] = str(build / "tests/mocks")
        return run(build / f"tests/emulated-gpu-{lanes}", tmp_path, *command.split(), "--check", env=env)

    return check


def outcomes(ran):
    """Each checked row's "ok", "own" for our kernel's ok, or what it said instead."""
    found = re.findall(
        r"^(\S+) .*?( kernel=own)? (ok|skipped: .*|incorrect: .*)(?:: error .*)?$", ran.out, re.M
    )
    return {row: "own" if own and outcome == "ok" else outcome for row, own, outcome in found}


def work_of(lines, row):
    """Operations or bytes in one call, as the row's rate and time imply."""
    time, rate = (line for line in lines if line["row"] == row)
    return pytest.approx(rate["value"] * statistics.median(time["samples"]) * 1e6, rel=1e-4)


@needs_openblas
def test_the_cpu_times_two_precisions_and_says_why_not_the_others(cpu):
    ran = cpu("gemm --shape M30_N20_K10")
    skipped = {line["row"]: line["reason"] for line in ran.lines if line.get("status") == "skipped"}
    assert ran.status == 0 and len(skipped) == 9
    assert "no fp16" in skipped["fp16"] and "no tensor cores" in skipped["int4_tc"]
    assert work_of(ran.lines, "fp64") == 2 * 30 * 20 * 10 and work_of(ran.lines, "fp32") == 2 * 30 * 20 * 10


@needs_openblas
@pytest.mark.parametrize("call", [*SMALL_CALLS, "cgemm3m_strided_batched --shape M7_N5_K3_B4_NT"])
def test_each_function_is_right_on_the_cpu(cpu, call):
    ran = cpu(f"blas --variant {call}")
    work = 7 * 5 * 3 * (8 if "cgemm" in call else 2) * (4 if "batched" in call else 1)
    assert ran.status == 0 and work_of(ran.lines, call.split()[0]) == work


@needs_openblas
def test_a_shapes_letters_are_the_transposes_of_blas(cpu, tmp_path):
    assert cpu("blas --variant sgemm --shape M2_N3_K4_TN --save out").status == 0
    a, b, c = (read_npy(tmp_path / f"out/{name}.npy")[1] for name in "abc")
    expected = [sum(a[4 * i + k] * b[4 * j + k] for k in range(4)) for j in range(3) for i in range(2)]
    assert c == pytest.approx(expected, abs=1e-6)


def test_without_openblas_only_the_products_fail(cpu):
    env = {"KERNLAP_OPENBLAS": "libabsent.so"}
    ran = cpu("gemm", env=env)
    assert (ran.status, ran.lines) == (3, []) and "install OpenBLAS" in ran.err and "libabsent.so" in ran.err
    assert "has no cblas_sgemm" in cpu("blas", env={"KERNLAP_OPENBLAS": "libm.so.6"}).err
    assert cpu("linattn --variant kda --shape B1_T4_H1_D4", env=env).status == 0


def test_a_copy_that_goes_wrong_while_it_is_timed_is_incorrect(build, tmp_path):
    ran = run(build / "tests/wrong-kernels", tmp_path, "copy_wrong_while_timed", "--mebibytes", 1, *QUICKLY)
    assert ran.status == 1 and [line["status"] for line in ran.lines] == ["incorrect"]
    assert ran.lines[0]["reason"].startswith("copy[262143] is 1.")


def test_dispatch_and_copy_on_the_cpu(cpu):
    assert cpu("latency --threads 3").status == 0
    ran = cpu("bandwidth --mebibytes 1 --threads 3")
    assert ran.status == 0 and work_of(ran.lines, "copy") == 2 << 20
    assert (ran.lines[0]["row"], ran.lines[0]["metric"]) == ("pool_dispatch", "time")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("gemm --variant fp31", '--variant: unknown variant "fp31"; did you mean "fp32"'),
        ("gemm --shape M0_N1_K1", "--shape: fp64 takes one like M2048_N2048_K2048"),
        ("gemm --shape M1_N1_K4294967297", "K4294967297 must be from 1 to 2147483647"),
        ("gemm --shape M1_N1_K1_NN", 'not "M1_N1_K1_NN"'),
        ("gemm --isa portable", "--isa: OpenBLAS chooses its own kernels"),
        ("blas --shape M1_N1_K1_NN", "--shape needs --variant"),
        ("blas --variant sgemm --shape M1_N1_K1_NN_half", "like M1024_N7168_K1024_TN"),
        ("blas --variant sgemm_strided_batched --shape M1_N1_K1_NN", "like M64_N224_K224_B512_NN"),
        pytest.param(
            "gemm --shape M2147483647_N2147483647_K2147483647", "GiB of memory", marks=needs_openblas
        ),
    ],
)
def test_bad_usage_is_status_2(cpu, command, message):
    ran = cpu(command)
    assert (ran.status, ran.lines) == (2, []) and message in ran.err


@pytest.mark.parametrize(("platform", "sustained"), [("h100", True), ("cpu", False)])
def test_the_suite_keeps_only_a_gpu_busy_for_seconds(work, tmp_path, platform, sustained):
    chosen = ("--platform", platform, "--variants", "bf16_tc")
    work.tool("compute-matrix", PROJECT / "matrix/gemm.yml", *chosen, "--out", "plan.json")
    assert ("--max-time" in (tmp_path / "plan.json").read_text()) == sustained


def test_the_suite_has_the_19_default_cases():
    table, suite = (
        re.findall(r"M\d+_N\d+_K\d+(?:_B\d+)?_[NT]{2}\w*", (PROJECT / path).read_text())
        for path in ("kernels/gemm/cases.c", "matrix/gemm.yml")
    )
    assert table == suite and len(suite) == 19


@pytest.mark.parametrize(
    ("lanes", "variant", "shape"),
    [
        (32, "fp64", "M130_N3_K9"),
        (64, "fp32", "M70_N131_K9"),
        (32, "fp16", "M129_N5_K18"),
        (32, "int4_tc", "M130_N67_K32"),
        (32, "int4_tc", "M67_N130_K544"),  # each stage is used again
    ],
)
def test_own_kernels_are_right_and_labelled(gpu, lanes, variant, shape):
    ran = gpu(f"gemm --own-kernels --variant {variant} --shape {shape}", lanes)
    assert (ran.status, outcomes(ran)) == (0, {variant: "own"})


@pytest.mark.parametrize(("file", "variant"), [("fma.cuh", "fp32"), ("int4.cuh", "int4_tc")])
def test_the_emulator_would_notice_each_barrier_of_theirs_missing(gpu, file, variant):
    path = f"kernels/gemm/gpu/{file}"
    lines = [
        n for n, line in enumerate((PROJECT / path).read_text().splitlines(), 1) if "block_barrier" in line
    ]
    command = f"gemm --own-kernels --variant {variant} --shape M20_N20_K32"
    assert {gpu(command, EMULATOR_OMIT_BARRIER=f"{path}:{line}").status for line in lines} == {1}


def test_each_precision_takes_its_route_on_amd(gpu):
    ran = gpu("gemm --shape M9_N7_K6", 64)
    assert ran.status == 0
    assert outcomes(ran) == {
        **dict.fromkeys(["fp64", "fp32", "fp16"], "own"),
        **dict.fromkeys(["fp64_tc", "fp32_tc", "fp16_tc", "bf16_tc", "int8_tc"], "ok"),
        "tf32_tc": "skipped: hipBLAS has no TF32 compute type on AMD",
        "fp8_tc": "skipped: hipBLAS has no FP8 product",
        "int4_tc": "skipped: AMD's matrix cores have no INT4",
    }


@pytest.mark.parametrize(
    ("variant", "k", "major", "reason"),
    [
        ("int4_tc", 32, 9, "compute capability 9.0"),
        ("int4_tc", 48, 8, "multiple of 32"),
        ("fp16", 3, 8, "even K"),
    ],
)
def test_what_an_own_kernel_cannot_do_is_skipped(gpu, variant, k, major, reason):
    ran = gpu(f"gemm --variant {variant} --shape M8_N8_K{k}", EMULATOR_MAJOR=str(major))
    assert ran.status == 0 and "skipped" in ran.out and reason in ran.out


def test_a_product_whose_check_would_pass_zeros_is_not_run(gpu):
    ran = gpu("gemm --variant fp16 --shape M1_N1_K42000")
    assert ran.status == 0 and "skipped: K is too long" in ran.out


@pytest.mark.parametrize("call", [*SMALL_CALLS, "gemm_ex --shape M7_N5_K3_TN_half"])
def test_hipblas_is_given_each_product_and_a_wrong_answer_is_caught(gpu, call):
    assert outcomes(gpu(f"blas --variant {call}")) == {call.split()[0]: "ok"}
    wrong = gpu(f"blas --variant {call}", MOCK_HIPBLAS="short")
    assert wrong.status == 1 and "wrong columns, from column 0 of matrix 0" in wrong.out


def test_a_call_that_hipblas_refuses_is_status_3(gpu):
    ran = gpu("gemm --variant bf16_tc --shape M1_N1_K1", MOCK_HIPBLAS="refuse")
    assert ran.status == 3 and "HIPBLAS_STATUS_NOT_SUPPORTED" in ran.err


def test_launches_and_transfers_are_right(gpu):
    assert outcomes(gpu("latency")) == {"launch_event": "ok", "launch_wall": "ok"}
    rows = ["copy", "host_to_device", "device_to_host"]
    assert outcomes(gpu("bandwidth --mebibytes 1")) == dict.fromkeys(rows, "ok")
