"""A suite's `format` and `results`: other tools' benchmarks, run unchanged."""

import json
import shutil

import pytest
from result_samples import SAMPLES, google_benchmark, helion, pick, repetition
from workspace import PROJECT, emit


def run(work, status=0, **suite):
    work.plan({"variants": ["v"]} | suite)
    return work.run_shard(status=status)


def custom(name, value=1):
    return json.dumps([{"name": name, "value": value, "unit": "ms"}])


def test_every_format_works_in_a_suite(work):
    for name, text in SAMPLES.items():
        (work / name).write_bytes(text.encode())
    names = {"rows": ["b"], "csv": ["b"], "helionbench": ["kda"]}
    variants = [
        {"name": name, "format": name} | ({"rows": names[name]} if name in names else {}) for name in SAMPLES
    ]
    run(work, command='cp "$variant" out', results="out", variants=variants)
    values = sorted(row["value"] for row in work.rows())
    assert values == sorted(row["value"] for row in work.rows(*SAMPLES))
    assert {"node": "b"} in [row["params"] for row in work.rows()]


@pytest.mark.parametrize("results", ["out/r.json", "out/*.json", "out"])
def test_an_earlier_file_is_neither_read_nor_lost(work, results):
    work.write("out/r.json", custom("stale"))
    command = f"[ $variant = silent ] || echo '{custom('fresh')}' >> out/r.json"
    run(work, 1, command=command, results=results, rows=["fresh"], variants=["appends", "silent"])
    assert pick(work.rows(), "row", "status", "reason") == [
        ("fresh", "ok", None),
        ("fresh", "missing", f"the command ended well but did not write {results}"),
    ]
    assert [path.read_text() for path in (work / "out").iterdir()] == [custom("stale")]
    assert [path.read_text().strip() for path in (work / "results").glob("*/*.json")] == [custom("fresh")]


@pytest.mark.parametrize(
    ("earlier", "fresh"),
    [
        ('{"row":"v","value":99}\n{"row":"w","va', '{"row":"v","value":1}'),
        ("row,value,unit\nv,99,ms", "row,value,unit\nv,1,ms"),
        ("row,value,unit\nv,99,ms\nw,9", "row,value,unit\nv,1,ms"),
    ],
)
def test_an_earlier_file_that_was_cut_short_is_not_read_either(work, earlier, fresh):
    work.write("out/r", earlier)
    run(work, command=f"echo '{fresh}' >> out/r", results="out/*")
    assert pick(work.rows(), "row", "value") == [("v", 1)]
    assert (work / "out/r").read_text() == earlier


def test_a_wildcard_leaves_the_commands_inputs_alone(work):
    work.write("settings.json", {"size": 3})
    work.write("kept/own", custom("v"))
    run(work, command="test -f settings.json; ln -s kept/own r.json", results="*.json")
    assert work.statuses() == {"v": "ok"} and (work / "settings.json").exists() and (work / "r.json").exists()


def test_a_name_in_the_path_is_text_and_not_a_wildcard(work):
    command = f"echo '{custom('a')}' > \"$n.json\"; echo broken > other.json"
    run(work, command=command, results="${n}.json", format="github-action-benchmark", axes={"n": ["*"]})
    assert pick(work.rows(), "row", "params") == [("a", {"n": "*"})]


def test_a_folder_of_triton_plots_gives_a_row_for_each(work):
    work.write("table", "N,K,Ours\n8.0,2.0,1.5\n")
    command = "mkdir plots; for f in fwd.csv bwd.csv fwd.png results.html; do cp table plots/$f; done"
    suite = {"command": command, "format": "triton", "results": "plots", "rows": ["fwd", "bwd"]}
    assert '--axis-columns (in a suite, under "format-options")' in run(work, 1, **suite).err
    shutil.rmtree(work / "plots")
    run(work, **suite, **{"format-options": {"axis-columns": ["N", "K"], "unit": "us"}})
    assert pick(work.rows(), "row", "params", "unit") == [
        (name, {"N": "8", "K": "2", "line": "Ours"}, "us") for name in ("bwd", "fwd")
    ]


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("echo noise >&2; cat r", {}),
        ("echo noise >&2; cat r", {"results": "stdout"}),
        ('echo noise; cp r "$KERNLAP_RESULTS"', {}),
    ],
)
def test_results_may_be_on_standard_output_or_in_kernlaps_file(work, command, more):
    work.write("r", SAMPLES["hyperfine"])
    run(work, command=command, format="hyperfine", **more)
    assert pick(work.rows(), "row", "value") == [("sleep 1", 1.5)]
    assert "noise" in next((work / "results").glob("*/*.log")).read_text()


def test_a_vanished_benchmark_is_noticed_among_longer_names(work):
    names = ["BM_sort/8", "BM_copy<int>/8", "t.py::T::test_a[1]", "gzip -9 file", "BM_scanner/8", "BM_n/1024"]
    work.write("r", google_benchmark(*(repetition(name, 1) for name in names)))
    present, absent = ["BM_sort", "BM_copy", "test_a", "gzip -9"], ["gzip", "BM_scan", "BM_n/1"]
    run(work, 1, command="cat r", format="google-benchmark", rows=present + absent)
    assert work.statuses(status=1) == dict.fromkeys(present, "ok") | dict.fromkeys(absent, "missing")
    work.upload()
    assert [row["row"] for row in work.rows("--store", "store")] == names + absent


def test_helion_rows_are_expected_by_their_exact_name(work):
    work.write("r", helion("other", helion_latency_ms=[1, 2]))
    run(work, 1, command="cat r", format="helionbench")
    assert work.statuses(status=1) == {"v": "missing"}


def test_two_units_that_write_one_row_give_two_series(work):
    work.write("r", SAMPLES["megatron"])
    run(work, command="cat r", format="megatron", variants=["small", "large"])
    work.upload()
    rows = [row for row in work.rows("--store", "store") if row["row"] == "batch_1"]
    assert {row["params"]["by_variant"] for row in rows} == {"small", "large"}


@pytest.mark.parametrize(
    ("content", "ending", "kept", "status", "reason"),
    [
        (custom("a"), "kill -SEGV $$", ["a"], "crashed", "signal 11"),
        (custom("a")[:-3], "sleep 60", [], "timeout", "timeout"),
        (custom("a")[:-3], "true", [], "failed", "out:1: not valid JSON"),
        ("row,value\na,1\nb,12", "exit 3", ["a"], "failed", "exit status 3"),
        ('{"row":"a","value":1}\n{"row":"b","va', "exit 3", ["a"], "failed", "exit status 3"),
    ],
)
def test_only_what_is_whole_is_kept_of_a_unit_that_broke_off(work, content, ending, kept, status, reason):
    work.write("r", content)
    timeout = "300ms" if status == "timeout" else "1m"
    run(work, 1, command=f"cp r out; {ending}", results="out", rows=["a", "b"], timeout=timeout)
    rows = work.rows()
    assert [row["row"] for row in rows if "value" in row] == kept
    assert rows[-1]["status"] == status and reason in rows[-1]["reason"]


def test_one_series_in_two_files_is_not_pooled(work):
    command = f"echo '{custom('v', 1)}' > a.json; echo '{custom('v', 9)}' > b.json"
    run(work, 1, command=command, results="?.json")
    assert "hold v twice" in work.expected(status=1)["v"]["reason"]


def test_wall_time_times_a_command_only_if_it_succeeds(work):
    variants = [
        {"name": "good", "command": emit(metric="memory", unit="MB")},
        {"name": "bad", "command": "exit 1"},
    ]
    run(work, 1, format="wall-time", variants=variants)
    rows = work.rows()
    assert pick(rows, "row", "metric", "unit", "status") == [
        ("bad", None, None, "failed"),
        ("good", "time", "s", "ok"),
        ("good", "memory", "MB", "ok"),
    ]
    events = [json.loads(line) for line in work.journal().read_text().splitlines()]
    (recorded,) = (e["seconds"] for e in events if e.get("event") == "end" and e["ending"] == "ok")
    assert rows[1]["value"] == pytest.approx(recorded, abs=0.001)


def test_a_plan_keeps_a_list_as_it_is_and_one_that_joined_it_still_runs(work):
    work.write("table", "N,K,Ours\n8.0,2.0,1.5\n")
    suite = {"command": "cp table out.csv", "format": "triton", "results": "out.csv", "variants": ["v"]}
    options = {"axis-columns": ["N", "K"], "better": ["a=lower,b=higher", "c=lower"], "unit": "us"}
    plan = work.plan(suite | {"format-options": options})
    (unit,) = plan["shards"][0]["units"]
    assert unit["format_options"] == options
    unit["format_options"] = {"axis-columns": "N,K", "unit": "us"}
    work.write("plan.json", plan)
    work.run_shard()
    assert pick(work.rows(), "params", "unit") == [({"N": "8", "K": "2", "line": "Ours"}, "us")]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("format: hyperfin", 'did you mean "hyperfine"'),
        ("results: ${shap}.json", "unknown name ${shap}"),
        ("format-options: {unit: ms}", 'needs "format" or "results"'),
        ("format-options: {decimal: dot}", "choose from point, comma"),
        ("format-options: {axis-columns: [N, [K]]}", "must be text or a list of texts"),
        ("format-options: {units: ms}", 'unknown option "units"'),
    ],
)
def test_a_bad_key_is_refused_at_its_line(work, keys, message):
    work.write("s.yml", f"command: x\nvariants: [v]\n{keys}\n")
    error = work.tool("expand-expected", "s.yml", status=2).err
    assert "s.yml:3" in error and message in error


def test_the_real_hyperfine(work):
    command = [
        "hyperfine",
        "-N",
        "-i",
        "--runs=3",
        "-L",
        "n",
        "1,2",
        "--export-json=r.json",
        "echo {n}",
        "false {n}",
    ]
    run(work, 1, command=command, format="hyperfine", results="r.json", rows=["echo", "false"])
    assert work.statuses(status=1) == {"echo": "ok", "false": "failed"}
    results = json.loads(next((work / "results").glob("*/*.json")).read_text())["results"]
    assert pick([row for row in work.rows() if "value" in row], "row", "params", "value", "sample_count") == [
        (r["command"], r["parameters"], r["median"], 3) for r in results if r["command"].startswith("echo")
    ]


EXAMPLES = {
    "python-script": {(name, "time") for name in ("sort", "dedupe")},
    "printing-script": {(name, metric) for name in ("sort", "sum") for metric in ("time", "throughput")},
    "google-benchmark": {
        (f"BM_{name}/{size}", "time") for name in ("copy", "sum") for size in (4096, 262144)
    },
    "helion-style": {(name, "speedup") for name in ("prefix_sum", "prefix_sum-bwd", "running_max")},
}


@pytest.mark.parametrize(
    "suite", sorted((PROJECT / "matrix/examples").glob("*.yml")), ids=lambda path: path.stem
)
def test_each_example_runs(work, suite):
    shutil.copytree(suite.parent, work / "matrix/examples")
    work.tool("compute-matrix", f"matrix/examples/{suite.name}", "--out", "plan.json")
    assert "warning" not in work.run_shard().err + work.upload().err
    rows = work.rows()
    assert EXAMPLES[suite.stem] <= set(pick(rows, "row", "metric"))
    assert all(row["status"] == "ok" and row["value"] > 0 for row in rows)
    if suite.stem == "google-benchmark":
        outputs = (json.loads(path.read_text())["benchmarks"] for path in (work / "results").glob("*/*.out"))
        medians = {
            b["run_name"]: b["real_time"] for out in outputs for b in out if b["name"].endswith("_median")
        }
        assert {row["row"]: row["value"] for row in rows if row["metric"] == "time"} == pytest.approx(medians)
