"""The suite keys that say what is gated: metrics, competitors, min-speedup and renamed-from."""

import json

import pytest
from checkouts import (
    SKIPPED,
    by_file,
    by_golden,
    by_history,
    by_nights,
    by_pairs,
    gemm,
    measure,
    ms,
    night,
    side,
)
from site_files import build_site, events_by_row
from workspace import emit, units_of

METRICS = {"time": "3%", "memory": "1%", "compile_time": "30%"}


def measures(time=10, memory=500, compile_time=5):
    lines = [
        ms(time),
        {"metric": "memory", "value": memory, "unit": "MB"},
        {"metric": "compile_time", "value": compile_time, "unit": "s"},
    ]
    return [line for line in lines if line["value"]]


def with_metrics(lines, metrics=METRICS):
    return side(lines, variants=gemm(metrics=metrics))


def by_metric(report):
    return [(s["metric"], s["verdict"]) for s in report.series if s["row"] == "gemm"]


def by_three_nights(work, base, head):
    """A small slowdown needs a third."""
    by_nights(work, base, head)
    return night(work, "third", head)


@pytest.mark.parametrize("gate", [by_pairs, by_file, by_three_nights])
def test_each_metric_has_its_own_threshold(work, gate):
    options = gate(work, with_metrics(measures()), with_metrics(measures(10.2, 512, 6)))
    report = work.compare(*options, status=1)
    assert dict(by_metric(report)) == {"memory": "slower", "time": "same", "compile_time": "same"}


def test_the_replay_and_the_dashboard_go_by_each_metrics_threshold(work):
    by_three_nights(work, with_metrics(measures()), with_metrics(measures(10.2, 512, 6)))
    replay = json.loads(work.tool("compare-results", "--store", "store", "--replay", "--format", "json").out)
    assert [alarm["metric"] for alarm in replay["alarms"]] == ["memory"]
    work.tool("build-dashboard", "--store", "store", "--out", "site")
    cells = (work / "site/data/cells-0.js").read_text()
    assert '"slower","memory"' in cells
    assert '"same","compile_time"' in cells


def test_a_fleet_goes_by_each_metrics_threshold(work):
    work.write("platforms.yml", {"gpu": {"nodes": ["a", "b", "c"]}})
    memory = emit(metric="memory", value=0, unit="MB").replace(": 0", ": '$(cat $KERNLAP_NODE)'")
    for node, value in {"a": 500, "b": 500, "c": 510}.items():
        work.write(node, str(value))
    suite = {"command": f"{emit()}; {memory}", "variants": ["gemm"], "platforms": ["gpu"]}
    for shard in work.plan(suite | {"metrics": {"memory": "1%"}})["shards"]:
        work.run_shard(shard=shard["id"])
    report = work.compare("--plan", "plan.json", "--results", "results", "--fleet", status=1)
    assert [(s["node"], s["metric"]) for s in report.series if s["fails"]] == [("c", "memory")]


@pytest.mark.parametrize("memory", [[], [SKIPPED | {"metric": "memory"}]])
def test_a_named_metric_is_owed_on_the_first_night(work, memory):
    options = night(work, "first", with_metrics(measures(memory=None) + memory))
    report = work.compare(*options, status=1)
    assert dict(by_metric(report)) == {"memory": "broken", "time": "new", "compile_time": "new"}
    row = work.expected("first", status=1, plan="first.json")["gemm"]
    assert (row["status"], "memory" in row["reason"]) == ("missing", True)


@pytest.mark.parametrize("gate", [by_pairs, by_golden, by_history, by_file])
def test_a_named_metric_that_vanishes_is_told_once(work, gate):
    report = work.compare(
        *gate(work, with_metrics(measures()), with_metrics(measures(memory=None))), status=1
    )
    assert [pair for pair in by_metric(report) if pair[1] == "broken"] == [("memory", "broken")]


@pytest.mark.parametrize("gate", [by_pairs, by_golden, by_history])
def test_a_metric_leaves_the_gate_when_the_suite_drops_it(work, gate):
    work.compare(*gate(work, with_metrics(measures()), with_metrics(measures(memory=None), ["time"])))


def test_a_pull_request_cannot_loosen_a_metric_but_can_add_one(work):
    base = with_metrics(measures(), {"time": "3%", "memory": "1%"})
    head = with_metrics(measures(11, 512, 6), {"time": "50%", "compile_time": "30%"})
    report = work.compare(*by_pairs(work, base, head), status=1)
    assert dict(by_metric(report)) == {"time": "slower", "memory": "slower", "compile_time": "same"}
    assert "from time 3%, memory 1% to time 50%, compile_time 30%" in report.review


def test_a_variant_adds_to_the_suites_metrics_or_drops_one(work):
    variant = {"name": "a", "metrics": {"power": "5%", "memory": False, "time": "9%"}}
    (unit,) = units_of(
        work.plan({"command": "true", "metrics": ["time", "memory", "size"], "variants": [variant]})
    )
    assert unit["metrics"] == [
        {"name": "time", "threshold": 0.09},
        {"name": "size"},
        {"name": "power", "threshold": 0.05},
    ]


RIVALS = {"competitors": {"line": ["torch", "cublas"]}}
LIMIT = RIVALS | {"min-speedup": 0.95}


def line(name, value=10, **fields):
    return ms(value, params={"line": name} | fields.pop("params", {}), **fields)


def by_line(report):
    return [(s["params"]["line"], s["verdict"]) for s in report.series if "line" in s["params"]]


MISHAPS = {
    "is slower": [line("torch", 30)],
    "fails": [line("torch", status="failed")],
    "is wrong": [line("torch", 1, status="incorrect")],
    "skips itself": [line("torch", **SKIPPED)],
    "vanishes": [],
    "falls back to the CPU": [line("torch", device="cpu")],
}


@pytest.mark.parametrize("gate", [by_pairs, by_golden, by_history])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_competitors_row_never_fails(work, gate, mishap):
    base = side([line("ours"), line("torch", device="H100")], **LIMIT)
    options = gate(work, base, side([line("ours"), *MISHAPS[mishap]], **LIMIT))
    assert dict(by_line(work.compare(*options, "--strict")))["ours"] == "same"
    work.tool("expand-expected", *options[:4])


@pytest.mark.parametrize("paired", [[], ["--paired"]])
def test_a_competitor_with_a_process_of_its_own_may_crash(work, paired):
    command = f'echo >> "$line"; [ "$line" = ours ] || kill -SEGV $$; {emit()}'
    work.plan(
        {"command": command, "variants": ["gemm"], "axes": {"line": ["ours", "torch"]}, "retries": 1} | LIMIT,
        *paired,
    )
    work.run_shard()
    assert len(work.lines("torch")) >= 2
    work.expected()
    work.upload()
    report = work.compare(
        "--plan", "plan.json", "--results", "results", *([] if paired else ["--store", "store"])
    )
    (torch,) = (s for s in report.series if s["params"]["line"] == "torch")
    assert "crashed" in torch["reason"]
    assert "no competitor's value" in report.notes


TYPOS = {
    "a value": ({"line": ["troch"]}, 'line=troch, which no row has; did you mean "torch"?'),
    "a param": ({"lien": ["torch"]}, 'the param "lien", and no row matches it'),
    "a variant": ({"by_variant": ["ohter"]}, 'did you mean "other"?'),
}


@pytest.mark.parametrize(
    ("gate", "typo"), [(by_pairs, "a value"), (by_golden, "a param"), (by_history, "a variant")]
)
def test_competitors_that_match_no_row_fail_the_gate(work, gate, typo):
    competitors, cause = TYPOS[typo]
    lines = [line("ours"), line("torch")]
    base = side(lines, **LIMIT | {"competitors": competitors})
    options = gate(work, side(lines) if gate is by_golden else base, base)
    failures = [series for series in work.compare(*options, status=1).series if series["fails"]]
    assert {series["verdict"] for series in failures} == {"inconclusive"}
    assert all(cause in series["reason"] for series in failures)


@pytest.mark.parametrize(
    ("competitors", "cause"),
    [
        ({"line": ["torch", "cublass"]}, 'line=cublass, which no row has; did you mean "cublas"?'),
        ({"line": ["torch"], "lien": ["cublas"]}, '"lien", which no row has; did you mean "line"?'),
        ({"line": ["torch"], "by_varaint": ["other"]}, 'did you mean "by_variant"?'),
    ],
)
def test_a_misspelt_competitor_beside_a_right_one_fails_the_gate(work, competitors, cause):
    suite = side([line("ours"), line("torch"), line("cublas", 5)], **LIMIT | {"competitors": competitors})
    failures = [s for s in work.compare(*by_history(work, suite, suite), status=1).series if s["fails"]]
    assert "ours" in {series["params"].get("line") for series in failures}
    assert all(series["verdict"] == "inconclusive" and cause in series["reason"] for series in failures)


@pytest.mark.parametrize(("own", "absent"), [(["ours", "ours-fp8"], "hipblas"), (["fa3"], "fa2")])
def test_a_competitor_that_this_platform_lacks_is_no_misspelling(work, own, absent):
    lines = [line(name) for name in [*own, "torch"]]
    suite = side(lines, **LIMIT | {"competitors": {"line": ["torch", absent]}})
    report = work.compare(*by_history(work, suite, suite))
    assert dict(by_line(report)) == dict.fromkeys([*own, "torch"], "same")


def test_the_pull_request_that_mends_misspelt_competitors_passes(work):
    lines = [line("ours"), line("torch")]
    work.compare(
        *by_pairs(work, side(lines, **LIMIT | {"competitors": {"line": "troch"}}), side(lines, **LIMIT))
    )


def test_a_competing_variant_may_be_left_out_of_a_run_but_must_know_that_it_competes(work):
    keys = {"competitors": {"by_variant": "other"}, "min-speedup": 1}
    work.compare(*night(work, "part", side(rows=["gemm"], **keys), "--variants", "gemm"))
    report = work.compare(*night(work, "whole", side(variants=gemm(**keys))), status=1)
    assert "by_variant=other must have `competitors` too" in report.series[0]["reason"]


def test_a_pull_request_cannot_call_its_own_row_a_competitor_or_lower_the_limit(work):
    base = side([line("ours"), line("torch", 11)], **LIMIT)
    head = side([line("ours", 20), line("torch", 11)], competitors={"line": ["ours"]})
    report = work.compare(*by_pairs(work, base, head), status=1)
    assert by_line(report) == [("ours", "slower"), ("ours", "behind"), ("torch", "same")]
    assert "from 0.95 to none" in report.review


@pytest.mark.parametrize("gate", [by_pairs, by_golden, by_history, by_file])
def test_a_row_is_held_against_the_best_competitor_of_its_own_shape(work, gate):
    times = {"1": (10, 12, 8), "2": (100, 120, 99)}
    lines = [
        line(name, value, params={"n": n})
        for n, values in times.items()
        for name, value in zip(("ours", "torch", "cublas"), values, strict=True)
    ]
    options = gate(work, side(lines, **LIMIT), side(lines, **LIMIT))
    report = work.compare(*options, status=1)
    (behind,) = (series for series in report.series if series["fails"])
    assert (behind["verdict"], behind["params"]) == ("behind", {"line": "ours", "n": "1"})
    assert (behind["base"], behind["change"]) == (8, 0.25)
    assert "over line=cublas is 0.8" in behind["reason"]
    assert len(report.series) == 7
    waiver = work.write("waivers.yml", [{"row": "gemm", "reason": "a new kernel is due", "up-to": "30%"}])
    work.compare(*options, "--waivers", waiver)


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        ({"value": 950}, "new"),
        ({"value": 940}, "inconclusive"),
        ({"value": 900}, "behind"),
        ({"samples": [800, 850, 900, 950, 1000]}, "inconclusive"),
        ({"samples": [100, 300, 500, 700, 900]}, "behind"),
    ],
)
def test_a_shortfall_that_may_be_noise_is_inconclusive(work, ours, verdict):
    lines = [ours | {"unit": "GFLOPS", "params": {"line": "ours"}}, line("torch", 1, unit="TFLOP/s")]
    report = work.compare(*night(work, "first", side(lines, **LIMIT)), status=int(verdict == "behind"))
    assert dict(by_line(report))["ours"] == verdict


def test_a_whole_variant_can_be_the_competitor(work):
    keys = {"rows": ["fwd"], "competitors": {"by_variant": "other"}, "min-speedup": 1}
    report = work.compare(
        *night(work, "first", side([ms(12, row="fwd")], [ms(10, row="fwd")], **keys)), status=1
    )
    assert (report.series[0]["variant"], report.series[0]["verdict"]) == ("gemm", "behind")


def named_after(variant, value=10, **keys):
    """Rows that the suite names after the variant, that only the script does, and that nothing does."""
    lines = [ms(value), *(ms(value, row=row) for row in (f"{variant}-bwd", f"extra-{variant}", "gemm-like"))]
    variants = [{"name": variant, "rows": ["${variant}", "${variant}-bwd"]} | keys, "other"]
    return side(variants=variants) | {variant: lines}


@pytest.mark.parametrize("gate", [by_pairs, by_golden, by_nights, by_file])
def test_a_renamed_variant_keeps_its_baseline_and_its_rows_follow(work, gate):
    head = named_after("matmul", 20, **{"renamed-from": "gemm"})
    report = work.compare(*gate(work, named_after("gemm"), head), status=1)
    slower = dict.fromkeys(["matmul", "matmul-bwd", "extra-matmul", "gemm-like"], "slower")
    assert report.verdicts == slower | {"other": "same"}


@pytest.mark.parametrize("gate", [by_pairs, by_golden, by_history])
def test_a_rename_excuses_no_row_that_is_lost_with_it(work, gate):
    head = named_after("matmul", **{"renamed-from": ["mm", "gemm"]})
    del head["matmul"][2]
    report = work.compare(*gate(work, named_after("gemm"), head), status=1)
    assert [series["row"] for series in report.series if series["fails"]] == ["extra-gemm"]


def test_a_variant_that_is_selected_by_its_new_name_is_paired_with_its_old_one(work):
    by_pairs(work, named_after("gemm"), named_after("gemm"))
    head, sides = named_after("matmul", 20, **{"renamed-from": "gemm"}), ["--base-dir", "base"]
    options = measure(work, "selected", head, "--paired", "--variants", "matmul", *sides, shard_options=sides)
    report = work.compare(*options, status=1)
    assert set(report.verdicts.values()) == {"slower"}
    assert "compared with the base's gemm" in report.review


def shown(work):
    """The cells of each line of `kernlap show`."""
    listing = work.tool("kernlap", "show", "--store", "store").out.partition("\n\n")[0]
    return [text.split() for text in listing.splitlines()[1:]]


def test_show_says_what_is_broken_now(work):
    def show(*arguments):
        return work.tool("kernlap", "show", "--store", "store", *arguments).out

    good = [ms(10), ms(10, row="gemm-bwd")]
    night(work, "good", side(good))
    work.compare(
        *night(work, "bad", side([ms(10), ms(10, row="gemm-bwd", status="incorrect", reason="off by 3")])),
        status=1,
    )
    assert {cells[2] for cells in shown(work) if "broken" in cells} == {"gemm-bwd"}
    for text in (show(), show("gemm-bwd")):
        assert " is broken, since " in text and "off by 3" in text
    assert "broken" not in show("other")
    work.compare(*night(work, "mended", side(good)))
    assert "broken" not in show()


def test_show_the_replay_and_the_dashboard_follow_a_variant_through_two_renames(work):
    for number in range(3):
        night(work, f"quiet{number}", named_after("gemm"))
    night(work, "renamed", named_after("mm", **{"renamed-from": "gemm"}))
    for name in ("first", "second"):
        night(work, name, named_after("matmul", 20, **{"renamed-from": ["mm", "gemm"]}))
    slower = ["extra-matmul", "gemm-like", "matmul", "matmul-bwd"]

    listed = [(cells[2], cells[4], cells[-2]) for cells in shown(work)]
    assert listed == [*((row, "6", "slower") for row in slower), ("other", "6", "same")]
    replay = json.loads(work.tool("compare-results", "--store", "store", "--replay", "--format", "json").out)
    assert sorted(alarm["row"] for alarm in replay["alarms"]) == slower
    build_site(work)
    changes = {row: [(e["point"], e["change"]) for e in some] for row, some in events_by_row(work).items()}
    assert [changes[row] for row in slower] == [[(4, 1)]] * 4
    assert changes["gemm"] == []


def test_a_former_name_that_comes_back_is_a_series_of_its_own(work):
    night(work, "old", named_after("gemm"))
    night(work, "renamed", named_after("matmul", **{"renamed-from": "gemm"}))
    night(work, "reverted", named_after("gemm"))
    runs = {cells[2]: cells[4] for cells in shown(work)}
    assert (runs["gemm"], runs["matmul"]) == ("2", "1")


def test_show_waives_a_slower_competitor_as_the_gate_does(work):
    base, head = (side([line("ours", value), line("torch", value)], **RIVALS) for value in (10, 20))
    report = work.compare(*by_nights(work, base, head), status=1)
    listed = {cells[3]: cells[-2] for cells in shown(work) if cells[2] == "gemm"}
    assert listed == {f"line={name}": verdict for name, verdict in by_line(report)}
    assert listed == {"line=ours": "slower", "line=torch": "waived"}


def test_a_renamed_variant_keeps_its_durations(work):
    night(work, "first", side())
    suite = side(variants=[{"name": "matmul", "renamed-from": "gemm"}, "fresh"])["suite"]
    sources = {
        unit["variant"]: unit["estimate_source"] for unit in units_of(work.plan(suite, "--store", "store"))
    }
    assert sources == {"matmul": "measured", "fresh": "declared"}
