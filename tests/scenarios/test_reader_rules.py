"""What holds for every format that is read: directions, dates, and values that are no measurement."""

import pytest
from result_samples import (
    SAMPLES,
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

TIMED = {
    "rows": lambda time: {"row": "a", "value": time, "unit": "ms"},
    "csv": lambda time: f"row,value,unit\na,{time},ms\n",
    "google-benchmark": lambda time: google_benchmark(repetition("a", time, items_per_second=1)),
    "nvbench": lambda time: nvbench(nvbench_state(cold__time__gpu__mean=time)),
    "pytest-benchmark": lambda time: {"benchmarks": [{"fullname": "a", "stats": {"median": time}}]},
    "hyperfine": lambda time: {"results": [{"command": "a", "median": time, "times": [time, time]}]},
    "triton": lambda time: f"N,Ours (ms)\n256.0,{time}.0\n",
    "helionbench": lambda time: helion("a", ["S"], helion_latency_ms=[time]),
    "megatron": lambda time: {"batch_1": {"avg_latency_ms": time}},
    "superbench": lambda time: {"node": "n", "ib-traffic/write_lat": time},
    "github-action-benchmark": lambda time: [{"name": "a", "value": time, "unit": "ms"}],
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_zero_or_negative_time_is_failed(work, name):
    for time in (0, -1):
        assert pick(convert(work, TIMED[name](time)).rows, "status", "value") == [("failed", None)]
    assert convert(work, TIMED[name](1)).rows[0]["status"] == "ok"


def test_a_negative_rate_is_failed_even_if_only_an_option_says_that_it_is_one(work):
    assert convert(work, "N,Ours (TFLOPS)\n256.0,-1.0\n").rows[0]["status"] == "failed"
    rows = convert(work, "row,metric,value\na,speed,-1\nb,speed,0\n", "--unit", "GB/s").rows
    assert pick(rows, "status") == [("failed",), ("ok",)]


def test_a_units_zero_time_fails_its_shard(work):
    work.write("out", TIMED["hyperfine"](0))
    work.plan({"command": "cat out", "format": "hyperfine", "variants": ["a"]})
    work.run_shard(status=1)
    assert "its time is 0 s" in work.expected(status=1)["a"]["reason"]


def test_a_zero_time_that_is_already_stored_is_read_as_it_is(work):
    work.tool(
        "upload-results", "--rows", work.write_rows("r", [{"row": "a", "value": 7}]), "--store", "store"
    )
    ref = work.git("for-each-ref", "--format=%(refname)")
    stream = work.git("fast-export", ref).replace('"value":7', '"value":0') + "\n"
    work.git("fast-import", "--force", input=stream)
    assert pick(work.rows("--store", "store"), "status", "value") == [("ok", 0)]


@pytest.mark.parametrize("name", SAMPLES)
def test_better_wins_over_the_unit(work, name):
    for better in ("lower", "higher"):
        assert {row["better"] for row in convert(work, SAMPLES[name], "--better", better).rows} == {better}


def test_a_rate_that_should_be_low_fails_the_gate_when_it_rises(work):
    runs = [entry(day, f"c{day}", ("allocation", 100 if day < 4 else 300, "MB/s")) for day in range(6)]
    history = ["--history", work.write("data.js", data_js(B=runs))]
    assert work.compare(*history, "--better", "lower", status=1).verdicts == {"allocation": "slower"}
    assert "the unit and customSmallerIsBetter disagree" in work.tool("compare-results", *history).err


def test_a_direction_for_a_counter_never_turns_the_time_round(work):
    document = google_benchmark(repetition("a", 5, widgets=3, gadgets=4))
    assert "--better widgets=higher" in convert(work, document, "--better", "higher", status=2).err
    for better in ("widgets=higher,gadgets=lower", "lower,widgets=higher"):
        rows = convert(work, document, "--better", better).rows
        assert pick(rows, "metric", "better") == [
            ("time", "lower"),
            ("widgets", "higher"),
            ("gadgets", "lower"),
        ]
    assert "METRIC=lower" in work.tool("convert-results", "file", "--better", "widgets=more", status=2).err


def test_a_suite_gives_directions_too(work):
    work.write("out", google_benchmark(repetition("a", 5, widgets=3)))
    suite = {"command": "cat out", "format": "google-benchmark", "variants": ["a"]}
    work.plan(suite | {"format-options": {"better": "widgets=higher"}})
    work.run_shard()
    assert pick(work.rows(), "metric", "better") == [("time", "lower"), ("widgets", "higher")]


def test_a_unit_from_an_option_replaces_a_guess_but_not_the_files_word(work):
    table = "row,value,better\na,1,\nb,1,higher\n"
    assert pick(convert(work, table, "--unit", "widgets").rows, "better") == [(None,), ("higher",)]
    assert pick(convert(work, table, "--unit", "ms").rows, "better") == [("lower",), ("higher",)]


def test_a_cost_gets_a_direction_and_keeps_its_series(work):
    rows = convert(work, [{"name": "a", "value": 1, "unit": "B/op"}]).rows
    assert pick(rows, "metric", "better") == [("value", "lower")]
    rows = convert(work, "N,Ours (MB),Torch (MB)\n64.000000,1.5,2.5\n").rows
    assert pick(rows[:1], "params", "metric", "unit", "better") == [
        ({"N": "64", "line": "Ours (MB)"}, "value", "", "lower")
    ]
    rows = convert(work, "N,Ours,Ours (low memory)\n64.0,1.5,2.5\n", "--from", "triton").rows
    assert pick(rows, "better") == [(None,), (None,)]


def test_the_actions_tool_decides_for_a_cost(work):
    ran = convert(work, data_js(B=[entry(0, "c", ("fits", 1, "GB"), tool="customBiggerIsBetter")]))
    assert ran.rows[0]["better"] == "higher" and "disagree" in ran.err


@pytest.mark.parametrize(
    "content",
    [
        google_benchmark(repetition("a", 1)) | {"context": {"date": "2026-11-03 10:00:00"}},
        google_benchmark(repetition("a", 1)) | {"context": {"date": "2026/11/03-10:00:00"}},
        TIMED["pytest-benchmark"](1) | {"datetime": "2026-11-03T10:00:00"},
        TIMED["rows"](1) | {"date": "2026-11-03T10:00:00"},
        "row,value,unit,date\na,1,ms,2026-11-03 10:00:00\n",
    ],
)
def test_a_date_with_no_zone_is_kept(work, content):
    assert convert(work, content).rows[0]["date"] == "2026-11-03T10:00:00Z"


def test_a_date_that_cannot_be_read_is_pointed_out(work):
    ran = convert(work, google_benchmark(repetition("a", 1)) | {"context": {"date": "11/03/26 10:00:00"}})
    assert "date" not in ran.rows[0] and "the run has no date" in ran.err


def test_a_misspelt_status_column_hides_no_wrong_answer(work):
    assert 'did you mean "status"' in convert(work, "row,value,stauts\na,1,incorrect\n", status=2).err
    assert convert(work, "row,value,stages\na,1,3\n").rows[0]["params"] == {"stages": "3"}
