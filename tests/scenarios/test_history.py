"""The newest run against earlier ones. tests/unit/test_trend.c has the method's own cases."""

import json
import random
from datetime import date, timedelta

import pytest
from workspace import emit


def nights(values, name="a", **more):
    """A value may be a dictionary of fields, or None for a night without the row."""
    return [
        {"row": name, "run": f"r{i}", "commit": f"c{i}", "date": str(date(2025, 1, 1) + timedelta(days=i))}
        | more
        | (value if isinstance(value, dict) else {"value": value})
        for i, value in enumerate(values)
        if value is not None
    ]


@pytest.fixture(params=["--history", "--store"])
def judge(work, request):
    """Every verdict must be the same from a file and from a store."""

    def run(rows, *options, status=0):
        source = work.write_rows("past", rows)
        if request.param == "--store":
            source = f"store{len(work.background)}"
            work.tool("upload-results", "--rows", "past", "--store", source)
        return work.compare(request.param, source, *options, status=status)

    return run


def test_a_slowdown_is_suspect_then_fails_once_and_stays_flagged(judge):
    rows = nights([10] * 8 + [12] * 5)
    assert judge(rows, "--run", "r8").verdicts == {"a": "suspect"}
    series = judge(rows, "--run", "r9", status=1)["a"]
    assert (series["since"], series["commit_before"], series["commit_after"]) == ("r8", "c7", "c8")
    assert (series["change"], series["base"]) == (0.2, pytest.approx(10))
    series = judge(rows)["a"]
    assert (series["verdict"], series["since"], series["fails"]) == ("slower", "r8", False)
    judge(rows, "--strict", status=1)


def test_a_small_slowdown_fails_on_its_third_night(judge):
    rows = nights([10] * 8 + [10.6] * 3)
    series = judge(rows, "--run", "r9")["a"]
    assert (series["verdict"], series["since"]) == ("suspect", "r8")
    assert judge(rows, status=1)["a"]["since"] == "r8"


def test_two_steps_on_two_nights_blame_both_and_no_later_commit(judge):
    rows = nights([10] * 8 + [15, 25, 25, 25])
    first, second = (judge(rows, "--run", run, status=1)["a"] for run in ("r9", "r10"))
    assert [(s["commit_before"], s["commit_after"]) for s in (first, second)] == [("c7", "c8"), ("c8", "c9")]
    judge(rows)


def test_a_series_that_is_too_wild_to_judge_is_no_pass(judge):
    report = judge(nights([10, 6, 11, 6, 7, 11, 6, 10, 6, 11, 14]))
    assert (report.verdict, report.verdicts) == ("inconclusive", {"a": "inconclusive"})
    assert "too noisy to show a change under" in report["a"]["reason"]


def test_runs_are_ordered_by_date_and_else_as_they_appear(judge):
    rows = nights([10] * 8 + [12] * 2)
    random.Random(1).shuffle(rows)
    assert judge(rows, status=1)["a"]["since"] == "r8"
    undated = [
        {"row": "a", "run": str(20 - i), "value": value} for i, value in enumerate([10] * 8 + [12] * 2)
    ]
    assert judge(undated, status=1)["a"]["since"] == "12"


def test_trials_are_neither_judged_nor_a_baseline(judge):
    trial = {"value": 12, "trial": True}
    assert judge(nights([10] * 8 + [trial, 12, trial])).verdicts == {"a": "suspect"}


def test_a_driver_change_is_named(judge):
    rows = nights([{"value": 10, "driver": "570"}] * 8 + [{"value": 12, "driver": "580"}] * 2)
    assert "driver changed from 570 to 580 in run r8" in judge(rows, status=1)["a"]["reason"]


@pytest.mark.parametrize("field", ["device", "revision"])
def test_other_conditions_start_a_history_of_their_own(judge, field):
    rows = nights(
        [{"value": 10, field: "A"}] * 8 + [{"value": 20, field: "B"}] * 2 + [{"value": 10, field: "A"}]
    )
    series = judge(rows, "--run", "r8", status=int(field == "device"))["a"]
    assert (series["verdict"], series["reason"]) == ("incomparable", f"the {field} changed from A to B")
    series = judge(rows, "--run", "r9")["a"]
    assert series["verdict"] == "same"
    assert "from A to B" in series["reason"]
    assert judge(rows).verdicts == {"a": "same"}


def test_units_are_converted_and_gaps_passed_over(judge):
    values = [{"value": 0.01, "unit": "s"}] * 6 + [12, {"status": "crashed"}, None, 12]
    assert judge(nights(values) + nights([1] * 10, "b"), status=1)["a"]["since"] == "r6"


def test_a_row_that_vanished_is_broken(judge):
    rows = (
        nights([1] * 5)
        + nights([1] * 4, "gone")
        + nights([1] * 2, "long gone")
        + nights([1], "x", platform="other")
    )
    assert judge(rows, status=1).verdicts == {"gone": "broken", "a": "same"}


def test_having_no_baseline_is_said_aloud(judge):
    report = judge(nights([1]))
    assert (report.verdict, report.verdicts) == ("inconclusive", {"a": "new"})
    assert "no baseline" in report.notes
    assert judge(nights([1, 2])).verdicts == {"a": "inconclusive"}


def test_a_change_that_all_series_share_fails_and_is_pointed_at(judge):
    rows = [row for name in "abcdefgh" for row in nights([10] * 8 + [12] * 2, name)]
    assert "8 of 8 series got worse at once" in judge(rows, status=1).notes


def test_a_waiver_can_name_one_slowdown(work, judge):
    work.write("waivers", [{"row": "a", "since": "r8", "reason": "exact now"}])
    rows = nights([10] * 8 + [12] * 8 + [15] * 2)
    assert judge(rows, "--run", "r9", "--waivers", "waivers").verdicts == {"a": "waived"}
    series = judge(rows, "--waivers", "waivers", status=1)["a"]
    assert (series["since"], series["change"]) == ("r16", 0.25)


def test_a_planned_run_is_not_its_own_confirmation(work):
    place = {"suite": "suite", "platform": "local"}
    work.write_rows(
        "past", nights([1] * 8, **place) + nights([1] * 8, "b", **place) + nights([1] * 8, "c", **place)
    )
    work.tool("upload-results", "--rows", "past", "--store", "store")
    work.plan({"command": emit(), "variants": ["a", {"name": "b", "threshold": "60%"}]})
    work.run_shard()
    work.upload()
    for head in ([], ["--plan", "plan.json", "--results", "results"]):
        assert work.compare(*head, "--store", "store").verdicts == {
            "a": "suspect",
            "b": "same",
            "c": "removed",
        }


def test_a_file_is_judged_against_a_history_that_names_no_place(work):
    work.write_rows("past", nights([10] * 8 + [12]))
    work.write_rows("head", [{"row": "a", "value": 12, "suite": "s", "platform": "p"}])
    assert work.compare("--head", "head", "--history", "past", status=1)["a"]["since"] == "r8"


def test_the_replay_fails_exactly_the_runs_that_the_gate_would_have(work):
    noise = random.Random(4)
    levels = {"a": [10] * 10 + [13] * 4 + [10] * 16, "b": [10] * 20 + [12] * 10, "c": [10] * 30}
    work.write_rows(
        "past",
        [
            row
            for name, values in levels.items()
            for row in nights([v * noise.gauss(1, 0.004) for v in values], name)
        ],
    )
    replay = json.loads(work.tool("compare-results", "--history", "past", "--replay", "--format", "json").out)
    found = [(alarm["run"], alarm["row"], alarm["recovered"], alarm["lasted"]) for alarm in replay["alarms"]]
    assert found == [("r11", "a", True, 4), ("r21", "b", False, 10)]
    for night in range(9, 24):
        work.compare("--history", "past", "--run", f"r{night}", status=int(night in (11, 21)))
    assert (
        "2 of 30 runs would have failed" in work.tool("compare-results", "--history", "past", "--replay").out
    )


def test_a_series_goes_on_whichever_runner_measured_it(work, judge):
    rows = nights([{"value": value, "node": f"runner{i}"} for i, value in enumerate([10] * 8 + [12] * 2)])
    assert judge(rows, "--run", "r7").verdicts == {"a": "same"}
    assert judge(rows, status=1)["a"]["since"] == "r8"
    assert "1 of 10 runs" in work.tool("compare-results", "--history", "past", "--replay").out


def test_each_node_of_a_fleet_has_its_own_history(judge):
    rows = nights([10] * 10, node="well") + nights([10] * 8 + [12] * 2, node="sick")
    report = judge(rows, status=1)
    assert [(s["node"], s["verdict"]) for s in report.series] == [("sick", "slower"), ("well", "same")]
