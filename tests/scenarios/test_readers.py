"""What each outside format becomes, and the traps that it holds."""

import json

import pytest
from result_samples import (
    aggregate,
    convert,
    data_js,
    entry,
    google_benchmark,
    helion,
    nvbench,
    nvbench_state,
    pick,
    repetition,
)

NAN, INFINITY = float("nan"), float("inf")


def test_google_benchmark_repetitions_are_samples_and_aggregates_are_not(work):
    counters = {"L2 hits: all": 7, "unbounded": INFINITY}
    document = google_benchmark(
        *(repetition("a", time, **counters) for time in (10, 90)),
        repetition("a", 0.02, time_unit="us", **counters),
        aggregate("a", "mean", 40),
        aggregate("a", "cv", 0.01, **{"L2 hits: all": NAN}),
        repetition("NaN/8", 2, time_unit="ms", bytes_per_second=5),
        {"name": "a_BigO", "run_name": "a", "run_type": "aggregate", "aggregate_name": "BigO"},
        {"name": "fit_RMS", "rms": 0.1},
    )
    rows = convert(work, document).rows
    assert pick(rows, "row", "metric", "value", "unit", "better", "sample_count") == [
        ("a", "time", 20, "ns", "lower", 3),
        ("a", "L2 hits: all", 7, "", None, 3),
        ("NaN/8", "time", 2, "ms", "lower", None),
        ("NaN/8", "bytes_per_second", 5, "B/s", "higher", None),
    ]
    assert rows[0]["date"] == "2026-03-01T08:00:00Z"


def test_google_benchmark_errors_and_skips_are_not_times(work):
    document = google_benchmark(
        repetition("flaky", 5),
        repetition("flaky", 0, error_occurred=True, error_message="out of memory"),
        repetition("absent", 0, skipped=True, skip_message="no tensor cores"),
        repetition("unset/manual_time", 0),
        aggregate("summarised", "mean", 9),
        aggregate("summarised", "median", 4),
        {"name": "old_mean", "real_time": 3},
        {"name": "old_stddev", "real_time": 1},
    )
    assert pick(convert(work, document).rows, "row", "status", "value", "reason") == [
        ("flaky", "failed", None, "out of memory"),
        ("absent", "skipped", None, "no tensor cores"),
        ("unset/manual_time", "failed", None, "its time is 0 ns, which is no measurement"),
        ("summarised", "ok", 4, None),
        ("old", "ok", 3, None),
    ]


def test_a_google_benchmark_counter_may_repeat_one_of_its_own_keys(work):
    own = '"threads": 1, "real_time": 5, "time_unit": "ns"'
    benchmarks = ", ".join(f'{{"name": "{name}", {own}, "real_time": 7, "threads": 256}}' for name in "ab")
    assert pick(convert(work, f'{{"benchmarks": [{benchmarks}]}}').rows, "metric", "value") == 2 * [
        ("time", 5),
        ("real_time_counter", 7),
        ("threads_counter", 256),
    ]


def test_two_results_with_one_name_are_kept_apart(work):
    ran = convert(
        work, google_benchmark(repetition("a", 1, family_index=0), repetition("a", 9, family_index=1))
    )
    assert pick(ran.rows, "params", "value") == [({}, 1), ({"repeat": "2"}, 9)]
    assert "more than once" in ran.err


def test_nvbench_goes_by_tag_and_device(work):
    axes = [{"name": "Wait", "type": "float64", "value": "0.00030000000000000000"}]
    cold = {"cold__time__cpu__mean": 9, "cold__time__gpu__stdev__relative": 0.01, "cold__time__gpu__mean": 2}
    quartiles = {f"cold__time__gpu__{name}": value for name, value in (("q1", 0.5), ("median", 1), ("q3", 3))}
    document = nvbench(
        nvbench_state(**cold),
        nvbench_state(1, axes, **cold, **quartiles, cold__sample_size=40),
        nvbench_state(1) | {"is_skipped": True, "skip_reason": "too small"},
        nvbench_state(0, axes) | {"is_skipped": True, "skip_reason": "Unexpected error: bad_alloc"},
    )
    rows = convert(work, document).rows
    assert pick(rows, "params", "device", "metric", "value", "q3", "status") == [
        ({"device": "0"}, "Card A", "time", 2, None, "ok"),
        ({"device": "0"}, "Card A", "cpu_time", 9, None, "ok"),
        ({"device": "1", "Wait": "0.0003"}, "Card B", "time", 1, 3, "ok"),
        ({"device": "1", "Wait": "0.0003"}, "Card B", "cpu_time", 9, None, "ok"),
        ({"device": "1"}, "Card B", None, None, None, "skipped"),
        ({"device": "0", "Wait": "0.0003"}, "Card A", None, None, None, "failed"),
    ]
    assert pick(rows[2:3], "unit", "sample_count") == [("s", 40)]


def test_pytest_benchmark_gives_its_own_median_under_the_full_name(work):
    stats = {"median": 2, "mean": 4, "q1": 1, "q3": 3, "rounds": 50, "outliers": "3;4"}
    benchmarks = [
        {"name": "test_a", "fullname": "x.py::test_a", "group": None, "stats": stats},
        {
            "name": "test_a",
            "fullname": "y.py::test_a",
            "params": None,
            "stats": stats | {"data": [9], "ops": 0.25},
        },
    ]
    run = {
        "datetime": "2026-03-01T08:00:00.5",
        "commit_info": {"id": "abc123"},
        "machine_info": {"node": "vm7"},
    }
    rows = convert(work, {"benchmarks": benchmarks} | run).rows
    assert pick(rows, "row", "value", "unit", "sample_count") == [
        ("x.py::test_a", 2, "s", 50),
        ("y.py::test_a", 2, "s", 50),
        ("y.py::test_a", 0.25, "iter/sec", None),
    ]
    assert set(pick(rows, "commit", "date", "node")) == {("abc123", "2026-03-01T08:00:00.500Z", None)}


def test_hyperfine_checks_the_exit_codes(work):
    results = [
        {"command": "a -j 2", "mean": 4, "times": [1, 2, 9], "exit_codes": [0] * 3, "parameters": {"j": "2"}},
        {"command": "once", "mean": 3, "median": 3, "stddev": None},
        {"command": "bad", "median": 0.001, "exit_codes": [0, 127]},
        {"command": "killed", "median": 0.001, "exit_codes": [None]},
    ]
    assert pick(convert(work, {"results": results}).rows, "row", "params", "value", "reason") == [
        ("a -j 2", {"j": "2"}, 2, None),
        ("once", {}, 3, None),
        ("bad", {}, None, "run 2 ended with exit status 127"),
        ("killed", {}, None, "a signal ended run 1"),
    ]


def test_custom_json_takes_each_direction_from_its_unit(work):
    document = [
        {"name": "rate", "value": "12.5", "unit": "tok/s", "range": "± 2"},
        {"name": "wait", "value": 3, "unit": "ms", "range": 0.5},
        {"name": "_gpus", "value": 8, "unit": ""},
    ]
    assert pick(convert(work, document).rows, "metric", "value", "better") == [
        ("throughput", 12.5, "higher"),
        ("time", 3, "lower"),
        ("value", 8, None),
    ]
    rows = convert(work, document, "--better", "value=higher").rows
    assert pick(rows[1:], "better") == [("lower",), ("higher",)]


def test_a_unit_that_gives_no_direction_is_pointed_out(work):
    assert 'better in "dB"; give --better' in convert(work, [{"name": "a", "value": 1, "unit": "dB"}]).err


def test_data_js_becomes_dated_runs_in_the_store(work):
    runs = [entry(day, commit, ("a", day + 1, "ms")) for day, commit in ((0, "c1"), (1, "c1"), (40, "c2"))]
    work.write("data.js", data_js(Old=runs, Other=[entry(2, "c1", ("a", 7, "ms"))]) + ";\n")
    upload = [
        "upload-results",
        "--rows",
        "data.js",
        "--store",
        "store",
        "--as-suite",
        "s",
        "--as-platform",
        "p",
    ]
    assert 'would mix "Old" with "Other"' in work.tool(*upload, status=2).err
    assert "3 new" in work.tool(*upload, "--suite", "Old").err
    assert "3 already there" in work.tool(*upload, "--suite", "Old").err
    rows = work.rows("--store", "store")
    assert pick(rows, "suite", "platform", "commit", "date", "value") == [
        ("s", "p", "c1", "2026-03-01T08:00:00Z", 1),
        ("s", "p", "c1", "2026-03-02T08:00:00Z", 2),
        ("s", "p", "c2", "2026-04-10T08:00:00Z", 41),
    ]
    assert len(set(pick(rows, "run"))) == 3 and "private" not in json.dumps(rows)


def test_data_js_continues_the_series_of_the_tool_behind_it(work):
    times = {"a_mean": 4, "a_median": 2, "a_cv": 0.1, "b_mean": 6, "b_median": 5, "errored": 0}
    times |= {"a_stddev": 3, "b_stddev": 1, "a_BigO": 1, "a_RMS": 0.1}
    benches = [("a", time, "ns/iter") for time in (1, 2, 9)] + [(n, t, "ns/iter") for n, t in times.items()]
    mixed = entry(1, "c", ("wait", 1, "ms"), ("hits", 2, "%"), ("_gpus", 8, ""), tool="customBiggerIsBetter")
    rows = convert(work, data_js(Cpp=[entry(0, "c", *benches, tool="googlecpp")], Mixed=[mixed])).rows
    assert pick(rows, "row", "value", "unit", "better", "status") == [
        ("a", 2, "ns", "lower", "ok"),
        ("b", 5, "ns", "lower", "ok"),
        ("errored", None, None, None, "failed"),
        ("wait", 1, "ms", "lower", "ok"),
        ("hits", 2, "%", "higher", "ok"),
        ("_gpus", 8, "", None, "ok"),
    ]


def test_data_js_keeps_benchmarks_that_are_only_named_like_aggregates(work):
    names = ["BM_reduce", "BM_reduce_mean", "BM_median", "BM_norm_RMS"]
    run = entry(0, "c", *((name, 1, "ns/iter") for name in names), tool="googlecpp")
    assert [row["row"] for row in convert(work, data_js(Cpp=[run])).rows] == names


def test_data_js_pools_go_repetitions_whose_unit_holds_other_metrics(work):
    run = entry(0, "c", *(("a", time, f"ns/op\t {time} B/op") for time in (1, 2, 9)), tool="go")
    assert pick(convert(work, data_js(Go=[run])).rows, "value", "unit") == [(2, "ns/op")]


def test_each_triton_cell_is_a_row_of_the_plot(work):
    table = "N,p,Ours (Time (ms)),Torch (FP8) (Time (ms)),Diff\n"
    table += "64.000000,0.100000,1.500000,,\n128.000000,0.1,0.0,2,2\n"
    assert pick(
        convert(work, table, name="norm.v2.csv").rows, "row", "params", "value", "unit", "status"
    ) == [
        ("norm.v2", {"N": "64", "p": "0.1", "line": "Ours"}, 1.5, "ms", "ok"),
        ("norm.v2", {"N": "64", "p": "0.1", "line": "Torch (FP8)"}, None, None, "failed"),
        ("norm.v2", {"N": "128", "p": "0.1", "line": "Ours"}, None, None, "failed"),
        ("norm.v2", {"N": "128", "p": "0.1", "line": "Torch (FP8)"}, 2, "ms", "ok"),
    ]


def test_a_triton_matmul_has_three_axes_and_no_unit(work):
    table = "M,N,K,cuBLAS,Triton (FP8)\n256.000000,256.000000,512.000000,4.096123,3.640889\n"
    ran = convert(work, table)
    assert [row["params"] for row in ran.rows] == [
        {"M": "256", "N": "256", "K": "512", "line": line} for line in ("cuBLAS", "Triton (FP8)")
    ]
    assert "better" not in ran.rows[0] and "--unit" in ran.err and "M, N, K are taken for the axes" in ran.err
    rows = convert(work, table, "--unit", "TFLOPS").rows
    assert set(pick(rows, "metric", "unit", "better")) == {("throughput", "TFLOPS", "higher")}


@pytest.mark.parametrize(
    ("table", "axes", "lines"),
    [
        ("N,Ours,Torch\n64.0,5.0,6.5\n", "N", ["Ours", "Torch"]),
        ("N,Ours,Torch\n64.000000,0.000000,6.512345\n", "N", ["Ours", "Torch"]),
        ("N,dropout,Ours\n64.000000,0.250000,6.512345\n", "N,dropout", ["Ours"]),
        ("Ours (ms),N\n1.512345,64.000000\n", "N", ["Ours"]),
        ("N,Torch,Ours (ms)\n64.000000,2.512345,1.512345\n", "N", ["Torch", "Ours"]),
        ("N,K,bytes\n64,8,512\n", "N,K", ["bytes"]),
    ],
)
def test_triton_axes_that_are_in_doubt_must_be_named(work, table, axes, lines):
    assert "--axis-columns" in convert(work, table, "--from", "triton", status=2).err
    assert [row["params"]["line"] for row in convert(work, table, "--axis-columns", axes).rows] == lines


def test_triton_lines_share_a_label_that_need_not_be_a_unit(work):
    table = "N,Ours (Memory (MB)),Torch (Memory (MB))\n64.000000,128.000000,256.531250\n"
    assert pick(convert(work, table).rows, "params", "value") == [
        ({"N": "64", "line": "Ours (Memory (MB))"}, 128),
        ({"N": "64", "line": "Torch (Memory (MB))"}, 256.53125),
    ]


def test_a_triton_line_may_stand_before_those_that_share_a_label(work):
    rows = convert(work, "N,cuBLAS,Ours (FP8),Torch (FP8)\n64.0,3.6,4.1,5.2\n", "--from", "triton").rows
    assert pick(rows, "value") == [(3.6,), (4.1,), (5.2,)]


def test_a_word_among_a_lines_measurements_does_not_make_it_an_axis(work):
    table = "N,Ours,Torch\n1.000000,1.234500,1.345678\n2.000000,OOM,1.234567\n"
    assert '"Ours" may be an axis' in convert(work, table, status=2).err


def test_helion_latency_comes_first_and_accuracy_sets_the_status(work):
    metrics = {"helion_accuracy": [1, 0, 0], "triton_latency_ms": [0, 4, 5], "helion_latency_ms": [1, 2, 0]}
    rows = convert(work, helion("k", ("good", "wrong", "dead"), **metrics, helion_speedup=[3, 2, 0])).rows
    assert pick(rows[:4], "metric", "value", "status") == [
        ("time", 1, "ok"),
        ("speedup", 3, "ok"),
        ("accuracy", 1, "ok"),
        ("triton_latency_ms", None, "skipped"),
    ]
    assert pick([row for row in rows if row["metric"] == "time"], "params", "value", "status", "device") == [
        ({"shape": "good"}, 1, "ok", "Card A"),
        ({"shape": "wrong"}, 2, "incorrect", "Card A"),
        ({"shape": "dead"}, None, "failed", "Card A"),
    ]


def test_of_appended_helion_records_the_last_counts(work):
    ran = convert(work, helion("k", helion_latency_ms=[1, 2]) + helion("k", ["L"], helion_latency_ms=[7]))
    assert pick(ran.rows, "value") == [(1,), (7,)] and "the last counts" in ran.err


def test_a_megatron_batch_has_throughput_first(work):
    batch = {"batch_size": 8, "avg_latency_ms": 20, "throughput_tok_per_sec": 300}
    expected = [("batch_8", "throughput", 300, "higher"), ("batch_8", "avg_latency", 20, "lower")]
    assert pick(convert(work, {"batch_8": batch}).rows, "row", "metric", "value", "better") == expected
    baseline = {"h100": {"batch_8": batch}, "b200": {"batch_8": batch | {"throughput_tok_per_sec": 0}}}
    assert pick(convert(work, baseline).rows[::2], "platform", "value", "status") == [
        ("h100", 300, "ok"),
        ("b200", None, "failed"),
    ]


def test_superbench_keys_become_rows_of_their_node(work):
    nodes = [
        {"node": "a", "nccl-bw:big/0/allreduce_8_time:3": 30, "models/pytorch-bert/fp16_train_throughput": 9},
        {"node": "b", "mem-bw/h2d_bw:0": 0, "mem-bw/return_code": 1, "kernel-launch/wall_time": 0.01},
        {"node": "c"},
    ]
    rows = convert(work, "".join(json.dumps(node) + "\n" for node in nodes)).rows
    assert pick(rows, "node", "row", "params", "value", "unit", "better", "status") == [
        ("a", "nccl-bw:big/0/allreduce_8_time", {"rank": "3"}, 30, "us", "lower", "ok"),
        ("a", "models/pytorch-bert/fp16_train_throughput", {}, 9, "samples/s", "higher", "ok"),
        ("b", "mem-bw/h2d_bw", {"rank": "0"}, None, None, None, "failed"),
        ("b", "mem-bw/return_code", {}, 1, "", "lower", "failed"),
        ("b", "kernel-launch/wall_time", {}, 0.01, "ms", "lower", "ok"),
        ("c", "superbench", {}, None, None, None, "failed"),
    ]
    assert pick(convert(work, {"mem-bw/h2d_bw": 25}).rows, "node", "unit") == [(None, "GB/s")]


def test_a_superbench_failure_is_never_a_measurement(work):
    node = {"m/bert/train_step_time": 3, "m/bert/return_code:0": 0, "m/bert/return_code:1": 4}
    node |= {"m/gpt/train_step_time": 3, "m/gpt/return_code:0": 0, "m/gpt/return_code:1": 0}
    node |= {"cublas-function/gemm_time": -1, "kernel-launch/wall_time": 0, "gemm-flops/fp64_flops": -1}
    rows = [row for row in convert(work, node).rows if row["metric"] != "return_code"]
    assert pick(rows, "value", "status") == [(None, "failed"), (3, "ok")] + [(None, "failed")] * 3


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "is empty"),
        ("Benchmark  Time\nBM_a  5 ns\n", [], "no format that can be recognised"),
        ("command,mean,stddev\nsleep 1,1.01,0.02\n", [], "has no format's signature"),
        ({"timings": [1]}, [], "no known format"),
        (google_benchmark(), [], "holds no rows"),
        (google_benchmark(repetition("a", 1)), ["--from", "nvbench"], "holds google-benchmark, not nvbench"),
        (google_benchmark(repetition("a", 1, time_unit="ticks")), [], '"ticks" is unknown'),
        (google_benchmark(repetition("a", 1, run_type="warm-up")), [], '"warm-up" is unknown'),
        (helion("k", helion_latency_ms=[1]), [], "1 values for 2 shapes"),
        (
            [{"name": "a", "value": 1}, {"name": "b", "value": "1,5"}],
            [],
            'benchmark 2: "value": must be a number',
        ),
        ([{"name": "a", "value": 1}], ["--platform", "p"], "leave no row; the first has no platform"),
        ("[" * 65 + "]" * 65, [], "nested more than 64 deep"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_by_name(work, content, options, message):
    assert message in convert(work, content, *options, status=2).err


def test_one_bad_file_among_several_prints_nothing(work):
    good = work.write("good", [{"name": "a", "value": 1}])
    ran = work.tool("convert-results", good, work.write("bad", "{"), status=2)
    assert "bad:1" in ran.err and not ran.out
