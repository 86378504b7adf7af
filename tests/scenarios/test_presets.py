"""The named formats that are presets of the mapping, and what keeps a file from being misread."""

import gzip
import json

import pytest
from printed_samples import (
    LLAMA_BENCH,
    NCCL_HEADER,
    PRESETS,
    VLLM_SERVE,
    cutlass,
    liger,
    nccl_line,
    ncu,
    ptxas,
)
from result_samples import convert, google_benchmark, nvbench, nvbench_state, pick, repetition


def of_metric(rows, metric="time"):
    return [row for row in rows if row["metric"] == metric]


@pytest.mark.parametrize("name", PRESETS)
def test_each_is_recognised_and_gives_its_gated_metric_first(work, name):
    text, first = PRESETS[name]
    ran = convert(work, text)
    assert pick(ran.rows, "row", "params", "metric", "value", "unit")[0] == first
    assert {row["status"] for row in ran.rows} == {"ok"} and ran.rows[0]["better"] and not ran.err
    saved = gzip.compress(text.replace("\n", "\r\n").encode("utf-16"))
    assert convert(work, saved).rows == convert(work, text, "--from", name).rows == ran.rows


@pytest.mark.parametrize("name", PRESETS)
def test_each_refuses_another_tools_output(work, name):
    convert(work, "hello,world\nno,results\n", "--from", name, status=2)
    convert(work, google_benchmark(repetition("a", 1)), "--from", name, status=2)


@pytest.mark.parametrize(
    "table",
    [
        "size,runtime,gflops\n512,0.021,12807.6\n",
        "size,read-latency,write-latency\n512,1.5,2.5\n",
        "size,Time (ms)\n512,1.5\n",
        "size,pid,Ours (ms)\n512,4711,1.5\n",
    ],
)
def test_a_table_is_not_known_by_its_shape(work, table):
    assert "no format's signature" in convert(work, table, "--unit", "ms", status=2).err


def test_options_replace_a_presets_name_and_params(work):
    rows = convert(work, PRESETS["cutlass"][0], "--name", "OperationKind", "--params", "cta_m").rows
    assert pick(rows, "row", "params")[0] == ("gemm", {"cta_m": "128"})


def test_tritonbench_says_which_shapes_are_wrong_or_did_not_run(work):
    table = (
        "x_val;a-latency;a-accuracy\n1;0.5;1.0\n2;0.5;0.0\n3;CUDA OOM;\n4;not supported;\naverage;0.5;0.5\n"
    )
    rows = of_metric(convert(work, table).rows)
    assert [row["status"] for row in rows] == ["ok", "incorrect", "failed", "skipped"]
    assert "CUDA OOM" in rows[2]["reason"]


def test_tritonbench_prints_and_saves_the_same_rows(work):
    printed = (
        "    (M, N)        ours-latency\n----------  ------------------\n  (64, 32)  0.250000 (±1.50%)\n"
        "   average\n"
    )
    saved = {
        "tritonbench_file[x_(64, 32)-ours]_latency": "0.25",
        "tritonbench_file[x_average-ours]_latency": 0.25,
        "tritonbench_file[ours]-latency-avg": 0.25,
    }
    assert (
        convert(work, printed).rows
        == convert(work, saved).rows
        == convert(work, PRESETS["tritonbench"][0]).rows[:1]
    )


def test_ligers_devices_and_modes_stay_apart(work):
    rows = convert(work, liger(("speed", "ms", 1, "Card A"), ("speed", "ms", 2, "Card B"))).rows
    assert [(row["params"]["device"], row["device"]) for row in rows] == [("Card A",) * 2, ("Card B",) * 2]
    params = convert(work, PRESETS["liger"][0].replace("dtype", "mode")).rows[0]["params"]
    assert (params["mode"], params["config_mode"]) == ("full", "bf16")


def test_cutlass_gives_each_kernels_disposition(work):
    table = cutlass(
        ("a", "not_verified", "success", 1),
        ("b", "incorrect", "success", 1),
        ("c", "failed", "internal error", 0),
        ("d", "not_run", "misaligned operand", 0),
    )
    rows = of_metric(convert(work, "=====\n\nCSV Results:\n\n" + table).rows)
    assert [row["status"] for row in rows] == ["ok", "incorrect", "failed", "skipped"]


def test_ncus_launches_are_samples_whatever_their_units(work):
    times = [("k", "Duration", *time) for time in (("usecond", "900"), ("msecond", "1.1"), ("us", "1,000.0"))]
    rows = convert(work, ncu(*times, ("k", "dram__bytes.sum", "Kbyte", "1.5"))).rows
    assert pick(rows, "value", "unit", "sample_count") == [(1000, "us", 3), (1500, "B", None)]


def test_ncus_raw_page_has_its_units_in_a_line(work):
    table = '"ID","Process ID","Kernel Name","gpu__time_duration.sum"\n"","","","ns"\n"0","47","k","2,500"\n'
    assert pick(convert(work, table).rows, "row", "params", "value", "unit") == [("k", {}, 2500, "ns")]


def test_nccls_messages_do_not_disturb_its_table(work):
    message = "node7:4711:4711 [3] NCCL INFO Connected all rings\n"
    line = nccl_line(1024, 30.5)
    clean = convert(work, NCCL_HEADER + line).rows
    assert convert(work, NCCL_HEADER + message + line[:52] + message + line[52:]).rows == clean


def test_nccls_wrong_and_unfinished_lines_are_not_ok(work):
    log = (
        NCCL_HEADER
        + nccl_line(0, 30)
        + nccl_line(0, 32)
        + nccl_line(8, 30, "2")
        + nccl_line(16, 30)[:60]
        + "\n"
    )
    rows = [row for row in of_metric(convert(work, log).rows) if row["params"]["placement"] == "out-of-place"]
    assert pick(rows, "value", "status") == [(31, "ok"), (30, "incorrect"), (None, "failed")]


def test_llama_bench_is_read_in_each_of_its_forms(work):
    test = LLAMA_BENCH | {"n_prompt": 0, "n_gen": 128, "n_depth": 512}
    table = ",".join(test) + "\n" + ",".join(f'"{value}"' for value in test.values()) + "\n"
    markdown = (
        "| model | size | backend | test | t/s |\n| --- | --: | --- | --: | --: |\n"
        "| tiny Q4 | 1.00 GiB | CUDA | tg128 @ d512 | 8000.50 ± 1.25 |\n\nbuild: 0a1b2c3 (5163)\n"
    )
    for content in (json.dumps(test), table, markdown):
        assert pick(convert(work, content).rows, "row", "value")[0] == ("tg128 @ d512", 8000.5)


def test_vllms_other_benchmarks_and_its_lost_requests(work):
    assert (
        convert(work, VLLM_SERVE | {"completed": 12}).rows[0]["reason"]
        == "requests: only 12 of 20 were completed"
    )
    throughput = {"num_requests": 9, "total_num_tokens": 90, "tokens_per_second": 45.5}
    latency = {"avg_latency": 3, "latencies": [1, 2, 6], "percentiles": {"50": 2}}
    assert pick(convert(work, throughput).rows, "metric", "value")[0] == ("throughput", 45.5)
    assert pick(convert(work, latency).rows, "metric", "value", "unit")[0] == ("time", 2, "s")


@pytest.mark.parametrize("name", ["liger", "flashinfer", "cutlass", "ncu"])
@pytest.mark.parametrize("retype", [str.upper, str.lower])
def test_a_retyped_header_and_a_line_of_totals_change_nothing(work, name, retype):
    text = PRESETS[name][0]
    header, rest = text.split("\n", 2)[2].split("\n", 1) if name == "ncu" else text.split("\n", 1)
    edited = f"{retype(header)}\n{rest}Total{',' * header.count(',')}\n"
    assert convert(work, edited).rows == convert(work, text).rows


def test_ncus_summary_gives_the_average_of_the_launches(work):
    table = (
        '"Process ID","Kernel Name","Invocations","Metric Name","Metric Unit","Minimum","Maximum","Average"\n'
        '"47","k","14","Duration","us","2.00","9.00","3.50"\n'
    )
    assert pick(convert(work, table).rows, "row", "metric", "value", "unit") == [("k", "time", 3.5, "us")]


def test_a_sweep_of_llama_bench_is_told_apart_by_its_setting(work):
    ran = convert(work, json.dumps([LLAMA_BENCH | {"no_op_offload": setting} for setting in (0, 1)]))
    assert [row["params"]["no_op_offload"] for row in of_metric(ran.rows)] == ["0", "1"] and not ran.err


def v3_record(metric, model="m", kind="OSS model", **extra_info):
    benchmark = {"name": "b", "extra_info": extra_info}
    return {"benchmark": benchmark, "model": {"name": model, "type": kind}, "metric": metric}


def test_torchinductors_checks_are_words(work):
    records = [
        v3_record({"name": "accuracy", "extra_info": {"benchmark_values": [outcome]}}, outcome)
        for outcome in ("pass", "pass_due_to_skip", "fail_accuracy", "fail_to_run")
    ]
    rows = convert(work, "".join(json.dumps(record) + "\n" for record in records)).rows
    assert pick(rows, "value", "status") == [(1, "ok"), (1, "ok"), (0, "incorrect"), (None, "failed")]


def test_pytorchs_operator_benchmarks_keep_their_unit_and_their_mode(work):
    metric = {"name": "latency", "unit": "us", "benchmark_values": [5]}
    rows = convert(work, json.dumps([v3_record(metric, use_compile=mode) for mode in (False, True)])).rows
    assert pick(rows, "params", "unit") == [({"use_compile": "false"}, "us"), ({"use_compile": "true"}, "us")]


def test_tritonbenchs_upload_keeps_its_shapes_and_its_faults(work):
    records = [
        v3_record(
            {"name": name, "benchmark_values": [value], "extra_info": {"input_shape": shape}},
            kind="tritonbench-oss",
        )
        for name, shape, value in [("latency", "8", 2), ("latency", "16", 0), ("accuracy", "32", 0)]
    ]
    assert pick(convert(work, json.dumps(records)).rows, "params", "status") == [
        ({"shape": "8"}, "ok"),
        ({"shape": "16"}, "failed"),
        ({"shape": "32"}, "incorrect"),
    ]


def test_our_own_pytorch_export_reads_back(work):
    row = {
        "row": "k",
        "params": {"n": "8"},
        "metric": "score",
        "value": 2,
        "unit": "points",
        "better": "higher",
    }
    exported = convert(work, row, "--to", "pytorch-v3").out
    assert pick(convert(work, exported).rows, *row) == [tuple(row.values())]


@pytest.mark.parametrize(
    ("base", "head", "metric"),
    [
        (ptxas(), ptxas(registers=48), "registers"),
        (ptxas(), ptxas(spills=8), "spill_stores"),
        (ptxas(more=""), ptxas(), "shared_memory"),
    ],
)
def test_a_kernel_that_needs_more_fails_the_gate(work, base, head, metric):
    options = ["--base", work.write("base", base), "--metrics", metric, "--head"]
    assert work.compare(*options, "base").verdicts == {"_Z4gemmPf": "same"}
    assert work.compare(*options, work.write("head", head), status=1).verdicts == {"_Z4gemmPf": "slower"}


def test_a_private_kernel_has_one_name_in_every_checkout(work):
    log = ptxas("_ZN34_GLOBAL__N__0123abcd_4_k_cu__Z1fPf3twoEPf")
    assert convert(work, log).rows[0]["row"] == "_ZN12_GLOBAL__N_13twoEPf"


def test_hips_remarks_give_resources_too(work):
    facts = [
        "Function Name: k",
        "    SGPRs: 68",
        "    VGPRs: 4",
        "    VGPRs Spill: 1",
        "    LDS Size [bytes/block]: 256",
    ]
    log = "".join(f"k.hip:3:1: remark: {fact} [-Rpass-analysis=kernel-resource-usage]\n" for fact in facts)
    expected = [("registers", 4), ("spills", 1), ("shared_memory", 256), ("scalar_registers", 68)]
    assert pick(convert(work, log).rows, "metric", "value") == expected


def test_a_printed_triton_table_that_pandas_shortened_is_refused(work):
    table = "scan:\n       N  a (ms)  ...  z (ms)\n0  128.0    0.25  ...     0.5\n"
    assert "save_path" in convert(work, table, status=2).err


def test_a_unit_in_a_triton_lines_name_counts_and_its_spread_is_no_line(work):
    rows = convert(work, "N,Ours-GB/s,Ours-cv\n256.000000,600.512345,0.021234\n").rows
    assert pick(rows, "metric", "unit") == [("throughput", "GB/s"), ("cv", "")]
    assert rows[0]["params"] == rows[1]["params"]


def test_an_address_is_no_part_of_a_name_but_a_mask_is(work):
    names = {
        "t[<function f at 0x7f10a0>]": "t[<function f>]",
        "p/0x7ffd5e8c1a20": "p/0x",
        "m/0xff00": "m/0xff00",
    }
    rows = convert(work, google_benchmark(*(repetition(name, 1) for name in names))).rows
    assert [row["row"] for row in rows] == list(names.values())


def test_nvbenchs_series_do_not_depend_on_the_devices_index(work):
    rows = convert(work, nvbench(nvbench_state(device=1, cold__time__gpu__mean=1))).rows
    assert pick(rows, "params", "device") == [({"device": "0"}, "Card B")]


def test_older_files_are_read_or_refused_as_such(work):
    nameless = {"name": "b_p90", "run_name": "b", "run_type": "aggregate", "real_time": 1, "time_unit": "ns"}
    percent = json.dumps(google_benchmark(repetition("a", 5), {"name": "a_RMS", "rms": 2})).replace(
        "2}", "2%}"
    )
    for content in (google_benchmark(repetition("a", 5), nameless), percent):
        ran = convert(work, content)
        assert pick(ran.rows, "row", "value") == [("a", 5)] and "warning" in ran.err
    assert convert(work, {"results": [{"command": "", "median": 0.5}]}).rows[0]["row"] == "unnamed"
    assert (
        "before 2022"
        in convert(work, nvbench() | {"benchmarks": [{"name": "a", "states": {}}]}, status=2).err
    )


def test_raw_timings_count_against_no_limit(work):
    timings = "1," * 10_000_001 + "1"
    text = (
        '{"benchmarks": [{"fullname": "a[\\"data\\": [1]]", "stats": {"data": ['
        + timings
        + '], "median": 2}}]}'
    )
    assert pick(convert(work, text).rows, "row", "value") == [('a["data": [1]]', 2)]
