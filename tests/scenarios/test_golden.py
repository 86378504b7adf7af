"""Golden values."""

import json

import pytest
from workspace import emit


def rate(value, platform="h100", name="a", **more):
    return {"row": name, "platform": platform, "metric": "throughput", "value": value, "unit": "tok/s"} | more


def update(work, rows, status=0):
    return work.tool(
        "compare-results",
        "--head",
        work.write_rows("head", rows),
        "--golden",
        "golden.json",
        "--update-golden",
        status=status,
    )


def judge(work, rows, *options, status=0):
    return work.compare(
        "--head", work.write_rows("head", rows), "--golden", "golden.json", *options, status=status
    )


def golden(work):
    return json.loads((work / "golden.json").read_text())


@pytest.mark.parametrize(
    ("unit", "value", "verdict"),
    [("tok/s", 90, "same"), ("tok/s", 89.9, "slower"), ("tok/s", 120, "same"), ("tok/s", 120.1, "stale")]
    + [("ms", 110, "same"), ("ms", 110.1, "slower"), ("ms", 80, "same"), ("ms", 79.9, "stale")],
)
def test_ten_percent_worse_and_twenty_better(work, unit, value, verdict):
    update(work, [rate(100, unit=unit)])
    assert judge(work, [rate(value, unit=unit)], status=int(verdict != "same")).verdicts == {"a": verdict}


def test_an_update_touches_one_platform_keeps_tolerances_and_records_its_source(work):
    update(work, [rate(100), rate(5, name="b")])
    update(work, [rate(200, "b200")])
    edited = golden(work)
    edited["platforms"][0]["values"][0]["tolerance"] = "50%"
    (work / "golden.json").write_text(json.dumps(edited), encoding="utf-16")
    source = {"run": "9", "commit": "abc", "date": "2026-02-01T00:00:00Z"}
    update(
        work,
        [rate(130, driver="580", **source), {"row": "b", "platform": "h100", "status": "skipped"} | source],
    )
    h100, b200 = golden(work)["platforms"]
    assert b200 == edited["platforms"][1]
    assert h100["source"] == source
    values = {value["row"]: value for value in h100["values"]}
    assert (values["a"]["value"], values["a"]["driver"], values["b"]["value"]) == (130, "580", 5)
    assert judge(work, [rate(70), rate(5, name="b")], "--threshold", "1%").verdicts == {
        "a": "same",
        "b": "same",
    }
    assert (
        judge(work, [rate(130), rate(5.3, name="b")], "--stale-threshold", "5%", status=1).verdicts["b"]
        == "stale"
    )


@pytest.mark.parametrize(
    "other",
    [[], [rate(5, name="b", status="incorrect")], [{"row": "b", "platform": "h100", "status": "timeout"}]],
)
def test_an_incomplete_or_wrong_run_updates_nothing(work, other):
    update(work, [rate(100), rate(5, name="b")])
    before = golden(work)
    assert "was not changed" in update(work, [rate(130), *other], status=1).out
    assert golden(work) == before


def test_a_plan_says_what_is_expected_and_a_selection_leaves_the_rest(work):
    head = ["--plan", "plan.json", "--results", "results", "--golden", "golden.json"]

    def measure(variants, *options):
        work.plan({"command": emit(), "variants": variants}, *options)
        work.run_shard()

    measure(["a", "b", "c"])
    work.tool("compare-results", *head, "--update-golden")
    measure(["a", "b", "c"], "--variants", "a")
    work.tool("compare-results", *head, "--update-golden")
    assert work.compare(*head).verdicts == {"a": "same"}
    measure(["a", "b", "d"])
    assert work.compare(*head).verdicts == {"a": "same", "b": "same", "c": "removed", "d": "new"}


def test_a_platform_with_no_values_does_not_pass(work):
    update(work, [rate(100)])
    assert "no series of the head has a baseline" in judge(work, [rate(100, "b200")], status=1).notes


def test_megatrons_own_files(work):
    def batches(throughput, latency):
        return {"batch_1": {"batch_size": 1, "throughput_tok_per_sec": throughput, "avg_latency_ms": latency}}

    work.write("golden.json", {"h100": batches(40, 100), "b200": batches(80, 50)})
    options = ["--head", work.write("results.json", batches(41, 120)), "--golden", "golden.json"]
    assert "--as-platform" in work.tool("compare-results", *options, status=2).err
    assert work.compare(*options, "--as-platform", "h100").verdicts == {"batch_1": "same"}
    work.compare(*options, "--as-platform", "h100", "--metrics", "avg_latency", status=1)
    refused = work.tool("compare-results", *options, "--as-platform", "h100", "--update-golden", status=2)
    assert "another tool's format" in refused.err


def test_a_pull_request_is_judged_by_the_bases_values(work):
    update(work, [rate(100)])
    work.write("base/golden.json", golden(work))
    update(work, [rate(50)])
    report = judge(work, [rate(50)], "--base-dir", "base", status=1)
    assert "golden.json has changed" in report.review


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda file: file.update(version=2), "version 2"),
        (lambda file: file.update(tolerance="10"), "not a percentage"),
        (lambda file: file["platforms"].append(file["platforms"][0]), "two values"),
        (lambda file: file["platforms"][0]["values"][0].pop("value"), '"value"'),
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(work, damage, words):
    update(work, [rate(100)])
    damaged = golden(work)
    damage(damaged)
    work.write("golden.json", damaged)
    said = update(work, [rate(100)], status=2).err
    assert "golden.json" in said
    assert words in said
    assert golden(work) == damaged
