"""The GPU collectives on the emulator, with stand-in libraries whose times are scripted and not measured."""

import json
import statistics

import pytest
from kernel_programs import QUICKLY, run

# No size is a multiple of the ranks or of a block.
OVERLAP = ("--kernels", 2, "--elements", 1001)
SIZES = {
    "mul": ("--shape", "N37_K31", *OVERLAP),
    "matmul": ("--shape", "N5_K7_M11", *OVERLAP),
    "layer": ("--shape", "N5_K7_M11", *OVERLAP),
    "sharded-all-reduce": ("--shape", "N5_K7_M11"),
    "sharded-all-gather": ("--shape", "N5_K7_M11"),
}


@pytest.fixture
def collectives(build, tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def start(benchmark, *options, devices=3, **env):
        arguments = [benchmark, *SIZES[benchmark], *QUICKLY, *options]
        env["EMULATOR_DEVICES"] = str(devices)
        return run(build / "tests/emulated-collectives", tmp_path, *arguments, env=env)

    return start


def medians(ran):
    return {line["row"]: statistics.median(line["samples"]) for line in ran.lines if "samples" in line}


def rates(ran):
    return {line["row"]: line["value"] for line in ran.lines if line.get("metric") == "throughput"}


def reasons(ran, status):
    return {line["row"]: line["reason"] for line in ran.lines if line.get("status") == status}


def test_squares_are_right_and_a_check_writes_no_result(collectives):
    ran = collectives("mul", "--check")
    assert (ran.status, ran.out.count(" ok: error "), ran.lines) == (0, 3, [])


def test_the_slowest_rank_counts_and_the_collective_runs_beside_the_products(collectives):
    ran = collectives("matmul")
    assert ran.status == 0 and {line["params"]["ranks"] for line in ran.lines} == {"3"}
    expected = {"matmul-alone": 2 * 3, "matmul-all-reduce-alone": 5, "matmul-overlapped": 6}
    assert medians(ran) == pytest.approx(expected, rel=1e-3)
    assert rates(ran) == pytest.approx(
        {
            "matmul-alone": 2 * (2 * 5 * 7 * 11) / 6e-3 / 1e12,
            "matmul-all-reduce-alone": 1001 * 4 * (2 * 2 / 3) / 5e-3 / 1e9,
            "matmul-overlapped": (6 + 5) / 6,
        },
        rel=1e-3,
    )


@pytest.mark.parametrize("benchmark", ["sharded-all-reduce", "sharded-all-gather"])
def test_a_sharded_product_is_timed_until_its_collective_ends(collectives, benchmark):
    ran = collectives(benchmark)
    assert ran.status == 0 and medians(ran) == pytest.approx({benchmark: 3 + 5}, rel=1e-3)


@pytest.mark.parametrize(
    ("benchmark", "fault", "wrong", "reason"),
    [
        ("matmul", "sum", ["all-reduce-alone", "overlapped"], "rank 1: sum[0,1000] has error"),
        ("matmul", "late-sum", ["all-reduce-alone", "overlapped"], "rank 1: sum[0,1000] has error"),
        ("matmul", "timed-sum", ["all-reduce-alone", "overlapped"], "rank 1: sum[0,1000] has error"),
        ("matmul", "unwritten", ["all-reduce-alone", "overlapped"], "rank 1: sum[0,0] was never written"),
        ("matmul", "product", ["alone", "overlapped"], "of c has error"),
        ("layer", "product", ["alone", "overlapped"], "of weight_gradient.c has error"),
        ("sharded-all-reduce", "sum", [""], "rank 1: row 4 of c has error"),
        ("sharded-all-reduce", "product", [""], "wrong on 3 of 3 ranks"),
        ("sharded-all-gather", "order", [""], "wrong on 1 of 3 ranks"),
    ],
)
def test_a_fault_on_one_rank_makes_its_rows_incorrect(collectives, benchmark, fault, wrong, reason):
    ran = collectives(benchmark, STAND_IN_FAULT=fault)
    found = reasons(ran, "incorrect")
    assert ran.status == 1 and list(found) == [f"{benchmark}-{row}".rstrip("-") for row in wrong]
    assert all(reason in text for text in found.values()) and not found.keys() & medians(ran).keys()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("error", "rank 1: matmul-all-reduce-alone: ncclAllReduce: the link is down"),
        ("killed", "rank 1 was ended by a signal"),
    ],
)
def test_a_rank_that_fails_ends_those_that_wait_for_it(collectives, fault, message):
    ran = collectives("matmul", STAND_IN_FAULT=fault)
    assert ran.status == 3 and message in ran.err and list(medians(ran)) == ["matmul-alone"]


@pytest.mark.parametrize(
    ("env", "orders"),
    [({}, ["0,1,2", "1,2,0"]), ({"CUDA_VISIBLE_DEVICES": "5,GPU-ab,3"}, ["5,GPU-ab,3", "GPU-ab,3,5"])],
)
def test_each_rank_has_its_own_gpu_first_and_sees_the_rest(collectives, env, orders):
    ran = collectives("sharded-all-gather", "--check", "--ranks", 2, **env)
    assert ran.status == 0
    assert sorted(ran.err.splitlines()) == [
        f"stand-in: rank {i} sees {order}" for i, order in enumerate(orders)
    ]


def test_throttled_gpus_are_measured_and_show_their_clock(collectives):
    ran = collectives("sharded-all-gather", STAND_IN_THROTTLED="1")
    assert ran.status == 0 and list(medians(ran)) == ["sharded-all-gather"]
    assert [line["value"] for line in ran.lines if line["metric"] == "clock"] == pytest.approx([0.002])


def test_one_gpu_skips_every_row_with_the_reason(collectives):
    ran = collectives("mul", devices=1)
    assert ran.status == 0 and len(ran.lines) == 3
    assert set(reasons(ran, "skipped").values()) == {
        "a collective needs two devices, but only one GPU is visible"
    }


@pytest.mark.parametrize(
    ("options", "devices", "status", "message"),
    [
        ((), 0, 3, "no usable GPU"),
        (("--ranks", 4), 3, 2, "--ranks is 4, but only 3 GPUs are visible"),
        (("--ranks", 257), 3, 2, "--ranks: 257 is more than the limit"),
        (("--kernels", 2), 2, 2, "--kernels is for mul, matmul and layer"),
        (("--traces", "here"), 2, 2, "--traces is for layer"),
    ],
)
def test_what_cannot_run_is_refused(collectives, options, devices, status, message):
    ran = collectives("sharded-all-reduce", *options, devices=devices)
    assert (ran.status, ran.lines) == (status, []) and message in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name one benchmark: mul, matmul"),
        ("matmull", 'did you mean "matmul"'),
        ("mul --shape N4_K4_M4", "is not of the form N640_K1024"),
        ("matmul --shape N4_K4", "is not of the form N640_K1024_M1880"),
        ("matmul --shape N4_K0_M4", "K0 must be from 1 to"),
        ("layer --traces here --traced-calls 20000", "may be 100000 at most"),
        ("sharded-all-reduce --shape N4_K1_M4", "K cannot be split over 2 ranks"),
        ("sharded-all-gather --shape N2000000000_K2000000000_M4", "GiB on the device"),
    ],
)
def test_bad_input_is_named(build, tmp_path, arguments, message):
    ran = run(
        build / "tests/emulated-collectives", tmp_path, *arguments.split(), env={"EMULATOR_DEVICES": "2"}
    )
    assert ran.status == 2 and message in ran.err


def test_each_rank_traces_its_products_and_collectives_by_the_devices_clock(collectives, work, tmp_path):
    ran = collectives("layer", "--traced-calls", 3, devices=2, KERNLAP_FILES=str(tmp_path / "files"))
    assert ran.status == 0 and medians(ran)["layer-overlapped"] == pytest.approx(3 * 5, rel=1e-3)
    traces = json.loads(work.tool("top-kernels", tmp_path / "files", "--format", "json").out)["traces"]
    assert [(trace["rank"], trace["method"], trace["notes"]) for trace in traces] == [
        (0, "operator", []),
        (1, "operator", []),
    ]
    for trace, product_us in zip(traces, (1000, 2000), strict=True):
        assert {(k["m"], k["n"], k["k"]) for k in trace["kernels"]} == {(5, 11, 7), (5, 7, 11), (7, 11, 5)}
        for kernel in trace["kernels"]:
            assert (kernel["count"], kernel["overlapped_count"], kernel["slowest_collective"]) == (
                6,
                6,
                "allreduce",
            )
            assert [kernel["min_us"], kernel["max_us"]] == pytest.approx([product_us] * 2, rel=1e-3)
        expected = [18 * product_us, 9 * 5000 - 18 * product_us, 9 * 5000]
        assert [trace["timeline_us"][name] for name in ("compute", "exposed_comm", "total")] == pytest.approx(
            expected, rel=1e-3
        )


@pytest.mark.parametrize(
    ("options", "fault", "status", "rows"),
    [(["--check"], "", 0, 0), ([], "sum", 1, 1), ([], "traced-sum", 1, 3)],
)
def test_only_calls_that_were_timed_and_right_leave_a_trace(
    collectives, tmp_path, options, fault, status, rows
):
    ran = collectives("layer", "--traces", "files", *options, devices=2, STAND_IN_FAULT=fault)
    assert (ran.status, len(medians(ran))) == (status, rows) and not (tmp_path / "files").exists()
    assert ("incorrect while it was traced: rank 1: forward.sum" in ran.err) == (fault == "traced-sum")


def test_a_trace_that_cannot_be_written_loses_no_row(collectives):
    ran = collectives("layer", "--traces", "results.jsonl/files", devices=2)
    assert (ran.status, len(medians(ran))) == (3, 3) and "cannot make the folder" in ran.err
