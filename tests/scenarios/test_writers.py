"""convert-results --to csv, helionbench and pytorch-v3."""

import csv
import io
import json

import pytest
from result_samples import convert, helion
from workspace import emit


def lines(*rows):
    return "".join(json.dumps({"row": "k", "value": 1, "unit": "ms"} | row) + "\n" for row in rows)


def by_metric(text):
    """Each record's (shape, value) pairs. No record may stand twice, as Helion would keep only the last."""
    records = json.loads(text)
    found = {
        (r["model"]["name"], r["metric"]["name"]): list(
            zip(r["shape"], r["metric"]["benchmark_values"], strict=True)
        )
        for r in records
    }
    assert len(found) == len(records)
    return found


def to_helion(work, content, *options):
    ran = convert(work, content, "--to", "helionbench", *options)
    return by_metric(ran.out), ran


def test_csv_holds_no_formula_and_reads_back_the_same(work):
    names = ["=1+1", "+x", "-x", "@x", "\t=x", " =x", "'=x", "a;=b", 'a,"b"\nc', "plain "]
    run = {"run": "7", "date": "2026-03-01T08:00:00Z", "trial": True, "samples": [1, 2, 4], "value": -0.1}
    run["unit"] = "dB"
    content = lines(*({"row": name, "params": {name: name, "e": ""}, "device": name} | run for name in names))
    content += lines({"value": None, "unit": None, "status": "timeout", "reason": "=late"})
    rows, sheet = convert(work, content).rows, convert(work, content, "--to", "csv").out
    cells = {cell for line in csv.reader(io.StringIO(sheet)) for cell in line}
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} == {"-0.1"}
    assert '"a;=b"' in sheet and convert(work, sheet).rows == rows


def test_helionbench_survives_a_round_trip_with_its_failures(work):
    records = helion(
        "k",
        ("good", "good", "wrong", "dead"),
        helion_accuracy=[1, 1, 0, 0],
        helion_latency_ms=[0.1, 1 / 3, 2, 0],
        helion_speedup=[1.5, 0, 3, 0],
        helion_compile_time_s=[4, 5, 6, 7],
        triton_speedup=[0, 1, 2, 3],
        triton_accuracy=[0, 1, 1, 1],
    )
    found, ran = to_helion(work, convert(work, records).out)
    assert found == by_metric(json.dumps(records)) and not ran.err
    assert json.loads(ran.out)[0]["benchmark"] == records[0]["benchmark"]


def test_helionbench_merges_shards_and_writes_a_lost_shape_as_zeros(work):
    cases = f"fast) {emit(value=3, unit='us')};; wrong) {emit(status='incorrect')};; "
    cases += f"off) {emit(status='skipped')};;"
    suite = {"command": f'case "$shape" in {cases} *) exit 1;; esac', "variants": ["k"]}
    plan = work.plan(suite | {"axes": {"shape": ["fast", "wrong", "dead", "off"]}}, "--max-shards", 4)
    assert len(plan["shards"]) == 4
    for shard in plan["shards"]:
        work.start_shard(shard=shard["id"]).communicate()
    ran = work.tool("convert-results", "--plan", "plan.json", "--results", "results", "--to", "helionbench")
    assert {metric: dict(values) for (_, metric), values in by_metric(ran.out).items()} == {
        "helion_latency_ms": {"fast": 0.003, "wrong": 1.5, "dead": 0},
        "helion_speedup": {"fast": 0, "wrong": 0, "dead": 0},
        "helion_accuracy": {"fast": 1, "wrong": 0, "dead": 0},
    }
    assert "reads as unknown, for 2 shapes" in ran.err


def test_a_speed_up_is_the_rows_own_or_else_against_the_baseline(work):
    rate = {"row": "rate", "metric": "throughput", "unit": "GB/s"}
    work.write("old", lines({"value": 0.004, "unit": "s"}, {"row": "own", "value": 9}, rate | {"value": 10}))
    own = {"row": "own", "metric": "speedup", "value": 5, "unit": "x"}
    new = lines({"value": 2}, {"row": "own"}, own, rate | {"value": 30})
    found, ran = to_helion(work, new, "--baseline", "old", "--extra-info", "device=Card", "--title", "T")
    speedups = {row: values[0][1] for (row, metric), values in found.items() if metric == "helion_speedup"}
    assert speedups == {"k": 2, "own": 5, "rate": 3} and not ran.err
    assert json.loads(ran.out)[0]["benchmark"] == {"name": "T", "extra_info": {"device": "Card"}}


def test_a_shape_that_the_baseline_lacks_gets_no_speed_up(work):
    work.write("old", lines({"params": {"shape": "S"}, "value": 4}))
    new = lines({"params": {"shape": "S"}, "value": 2}, {"params": {"shape": "L"}, "value": 7})
    found, ran = to_helion(work, new, "--baseline", "old")
    assert found["k", "helion_speedup"] == [("S", 2), ("L", 0)]
    read_back = {(r["params"]["shape"], r["metric"]): r.get("value") for r in convert(work, ran.out).rows}
    assert (read_back["L", "time"], read_back["L", "speedup"]) == (7, None)


@pytest.mark.parametrize("field", ["platform", "run", "node", "suite"])
def test_helionbench_never_mixes_two_places_or_runs(work, field):
    content = lines({field: "a"}, {field: "b", "value": 2, "params": {"shape": "S"}})
    ran = work.tool("convert-results", work.write("two", content), "--to", "helionbench", status=2)
    assert f"--{field}" in ran.err and not ran.out
    assert to_helion(work, content, f"--{field}", "b")[0]["k", "helion_latency_ms"] == [("S", 2)]


def test_helionbench_takes_a_stores_newest_real_run(work):
    runs = [{"run": f"r{n}", "value": n, "date": f"2026-0{n}-01", "trial": n == 3} for n in (1, 2, 3)]
    work.tool("upload-results", "--rows", work.write("history", lines(*runs)), "--store", "store")
    for options, value in (([], 2), (["--run", "r1"], 1)):
        ran = work.tool("convert-results", "--store", "store", "--to", "helionbench", *options)
        assert by_metric(ran.out)["k", "helion_latency_ms"] == [("default", value)]


def test_pytorch_v3_has_a_record_for_each_measured_shape(work):
    run = {"suite": "s", "platform": "h100", "run": "123", "commit": "c1", "date": "2026-03-01T08:00:00Z"}
    shapes = [{"params": {"n": 1}, "samples": [1, 2, 3]}, {"params": {"n": 2}}, {"status": "incorrect"}]
    ran = convert(work, lines(*(run | shape | {"value": 2} for shape in shapes)), "--to", "pytorch-v3")
    first, second = json.loads(ran.out)
    spread = {"q1": "1.5", "q3": "2.5", "sample_count": "3"}
    assert first == {
        "timestamp": 1772352000,
        "schema_version": "v3",
        "name": "s",
        "head_sha": "c1",
        "workflow_id": 123,
        "runners": [{"type": "h100"}],
        "benchmark": {"name": "s", "extra_info": {"suite": "s", "run": "123"}},
        "model": {"name": "k"},
        "inputs": {"params": {"extra_info": {"n": "1"}}},
        "metric": {
            "name": "time",
            "benchmark_values": [2],
            "extra_info": {"unit": "ms", "better": "lower"} | spread,
        },
    }
    assert second["inputs"]["params"]["extra_info"] == {"n": "2"} and "left out: 1 incorrect" in ran.err


@pytest.mark.parametrize("run", [{}, {"run": "local-7", "commit": "", "branch": ""}, {"run": "0"}])
def test_pytorch_v3_leaves_unknown_metadata_to_the_uploader(work, run):
    (record,) = json.loads(convert(work, lines(run), "--to", "pytorch-v3").out)
    assert set(record) == {"schema_version", "name", "benchmark", "model", "metric"}


AGAINST_FLA = {
    "name": "Linear attention",
    "extra_info": {"device": "Card A", "backend": "cute", "baseline_label": "FLA"},
}


def against_fla(model):
    return [record | {"benchmark": AGAINST_FLA} for record in helion(model, helion_speedup=[2, 0])]


def benchmarks(ran):
    return {record["model"]["name"]: record["benchmark"] for record in json.loads(ran.out)}


@pytest.mark.parametrize("by_way_of", ["rows", "csv"])
def test_helions_labels_come_back_and_name_no_series(work, by_way_of):
    converted = convert(work, against_fla("k"), "--to", by_way_of).out
    assert {tuple(row["params"]) for row in convert(work, converted).rows} == {("shape",)}
    assert benchmarks(to_helion(work, converted)[1]) == {"k": AGAINST_FLA}
    overridden = to_helion(work, converted, "--title", "T", "--extra-info", "backend=triton")[1]
    assert benchmarks(overridden)["k"]["name"] == "T"
    assert benchmarks(overridden)["k"]["extra_info"] == AGAINST_FLA["extra_info"] | {"backend": "triton"}


def test_helions_labels_outlast_the_store_and_a_crash_of_the_first_row(work):
    work.write("k.json", against_fla("k"))
    suite = {"command": 'cp "$variant.json" out.json', "format": "helionbench", "results": "out.json"}
    work.plan(suite | {"variants": ["crashes", "k"]})
    work.run_shard(status=1)
    work.tool("upload-results", "--plan", "plan.json", "--results", "results", "--store", "store")
    found = benchmarks(work.tool("convert-results", "--store", "store", "--to", "helionbench"))
    assert found == {"crashes": AGAINST_FLA, "k": AGAINST_FLA}


def test_rows_with_other_labels_keep_them_and_suites_of_them_are_not_merged(work):
    records = against_fla("k") + helion("add", helion_speedup=[1, 2])
    ran = to_helion(work, records)[1]
    assert benchmarks(ran) == {"k": AGAINST_FLA, "add": records[1]["benchmark"]}
    assert 'k and add differ in "baseline_label"' in ran.err
    suites = "".join(json.dumps(row | {"suite": row["row"]}) + "\n" for row in convert(work, records).rows)
    ran = work.tool("convert-results", work.write("suites", suites), "--to", "helionbench", status=2)
    assert "--suite" in ran.err and not ran.out


def test_one_failed_shape_does_not_fail_the_others_of_a_row_without_times(work):
    table = "row,shape,metric,value,unit,status\nk,S,throughput,5,GB/s,ok\nk,L,,,,failed\n"
    exported = convert(work, table, "--to", "helionbench").out
    rows = [row for row in convert(work, exported).rows if row["metric"] == "accuracy"]
    assert {(row["params"]["shape"], row["status"]) for row in rows} == {
        ("S", "ok"),
        ("L", "failed"),
    }
