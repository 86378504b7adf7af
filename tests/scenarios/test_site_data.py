"""What build-dashboard works out for the page: changes, incidents, verdicts and forecasts."""

import json

from checkouts import by_pairs, ms, side
from nights import Nights, imported, report
from site_files import build_site, events_by_row, site_file
from suspects import QUIET, Library
from workspace import emit


def told(events):
    return [(event["kind"], round(100 * event["change"], 1), *event["commits"]) for event in events]


def test_a_rows_changes_have_their_own_sizes_and_commits_in_the_site_and_in_show(work):
    levels = {
        "twice": [10] * 4 + [12] * 4 + [15] * 2,
        "mended": [10] * 10 + [12] * 10 + [10] * 10,
        "spiked": [10] * 10 + [12, 20] + [12] * 4,
        "drifting": [10] * 10 + [10 * 1.01**run for run in range(1, 21)],
    }
    imported(
        work,
        [
            [{"row": row, "value": values[n]} for row, values in levels.items() if n < len(values)]
            for n in range(30)
        ],
    )
    build_site(work)
    events = events_by_row(work)
    assert told(events["twice"]) == [("slower", 20, "c3", "c4"), ("slower", 25, "c7", "c8")]
    assert told(events["mended"]) == [("slower", 20, "c9", "c10"), ("faster", -16.7, "c19", "c20")]
    assert told(events["spiked"]) == [("slower", 20, "c9", "c10")]
    (drift,) = events["drifting"]
    assert (round(drift["change"], 2), drift["text"]) == (0.22, "a drift, until run r29")
    shown = work.tool("kernlap", "show", "mended", "--store", "store").out
    assert shown.split()[-3:] == ["faster", "-16.7%", "c19..c20"]


def test_show_calls_a_series_that_is_too_wild_to_judge_inconclusive(work):
    imported(work, [[{"row": "a", "value": value}] for value in [10, 6, 11, 6, 7, 11, 6, 10, 6, 11, 14]])
    assert " inconclusive " in work.tool("kernlap", "show", "--store", "store").out


def test_show_gives_the_verdicts_that_pairs_have_settled(work):
    library = Library(work)
    library.nights(QUIET)
    library.set_machine(120)
    verdicts = [library.nights(2)[-1]["verdict"]]
    listings = [library.kernlap("show", "--store", library.store).out]
    library.land({"cost": "110"})
    verdicts.append(library.night()["gemm"]["verdict"])
    listings.append(library.kernlap("show", "--store", library.store).out)
    assert [listing.splitlines()[1].split()[-2] for listing in listings] == verdicts == ["shifted", "slower"]


def test_devices_that_take_turns_each_have_their_own_change(work):
    def night(n):
        machine = {"device": "AB"[n % 2], "driver": "AB"[n % 2]}
        return [{"row": "a", "value": (10, 7)[n % 2] * (1.2 if n >= 20 else 1)} | machine]

    imported(work, [night(n) for n in range(30)])
    build_site(work)
    *changes, mark = events_by_row(work)["a"]
    assert told(changes) == [("slower", 20, "c18", "c20"), ("slower", 20, "c19", "c21")]
    assert [change["text"] for change in changes] == ["on A", "on B"]
    assert (mark["kind"], mark["point"]) == ("device", 1)


def test_a_rate_that_falls_is_slower_and_a_new_revision_is_no_change(work):
    def night(n):
        rate = {"row": "rate", "value": 100 if n < 5 else 80, "unit": "GB/s"}
        return [rate, {"row": "redone", "value": 1 if n < 5 else 9, "revision": "1" if n < 5 else "2"}]

    imported(work, [night(n) for n in range(10)])
    build_site(work)
    events = events_by_row(work)
    assert told(events["rate"]) == [("slower", -20, "c4", "c5")]
    assert [event["kind"] for event in events["redone"]] == ["revision"]


def test_what_pairs_measured_overrides_the_fit(work):
    library = Library(work)
    library.nights(QUIET)
    culprit = library.land({"cost": "110"}, "Use fp32")
    library.set_machine(130)
    library.nights(3)
    build_site(work)
    events = {event["kind"]: event for event in events_by_row(work)["gemm"]}
    assert len(events_by_row(work)["gemm"]) == 2
    assert told([events["slower"]]) == [("slower", 10, library.git("rev-parse", f"{culprit}^"), culprit)]
    assert told([events["shifted"]]) == [("shifted", 30, "", "")]
    assert [(story["verdict"], story["open"]) for story in site_file(work, "incidents")] == [
        ("slower", True),
        ("shifted", False),
    ]
    assert "Use fp32" in library.kernlap("show", "gemm", "--store", library.store).out


def test_plotted_values_keep_seven_digits_at_any_size(work):
    values = [0, 1, 1000, 0.1, 123.4567, 9.9999999, -2.5, 1.234567e-30, 7e120]
    imported(work, [[{"row": "a", "metric": "loss", "unit": "", "value": value}] for value in values])
    build_site(work)
    ((key, _),) = site_file(work, "catalogue")["rows"]
    plotted = site_file(work, f"rows/{key}")["metrics"][0]["points"][1::4]
    assert plotted == [float(f"{value:.7g}") for value in values]


def test_a_retired_platform_has_no_open_incident_and_no_shard(work):
    nights = Nights(work)
    nights.run(gpu={"a 1": "exit 1"}, old={"a 1": "exit 1"})
    work.compare("--store", "store", status=1)
    work.tool("kernlap", "retire", "--platform", "gpu", "--store", "store")
    work.tool("kernlap", "retire", "--platform", "old", "--store", "store")
    build_site(work)
    assert [story["state"] for story in site_file(work, "incidents")] == ["retired"]
    assert [shard["current"] for shard, _ in site_file(work, "capacity")] == [False, False]


def test_a_gates_verdicts_are_kept_and_outlive_another_upload(work):
    def lines(time, memory):
        return [ms(time), {"metric": "memory", "value": memory, "unit": "MB"}]

    head = by_pairs(work, side(lines(10, 100)), side(lines(13, 200)))
    said = work.compare(*head, "--keep", "store", status=1)["gemm"]
    work.tool("upload-results", *head, "--store", "store")
    work.compare(*head, "--keep", "store", status=1)
    build_site(work)
    assert [run["verdict"] for run in site_file(work, "runs")] == ["fail"]
    time, other, memory = site_file(work, "runs/0-verdicts")["series"]
    for field in ("verdict", "change", "low", "high", "pairs"):
        assert time[field] == said[field]
    assert (other["verdict"], memory["metric"], memory["gated"], memory["change"]) == (
        "same",
        "memory",
        False,
        1,
    )


def test_a_store_that_refuses_the_verdicts_changes_no_verdict(work):
    head = by_pairs(work, side(), side())
    work.write("store", "a file")
    assert "verdicts were not stored" in work.tool("compare-results", *head, "--keep", "store").err
    refused = work.tool("compare-results", *head, "--keep", "other", "--store", "other", status=2)
    assert "--keep is for a paired run" in refused.err


def timed_night(work, number, seconds, crashes=False):
    """Runs a unit that has a timeout of 3s, and stores it as if it had taken so long."""
    suite = {
        "command": f"test ! -e crashes && {emit()}",
        "variants": ["slow"],
        "timeout": "3s",
        "estimate": "1s",
    }
    work.plan(suite, "--run", f"n{number}")
    if crashes:
        work.write("crashes", "")
    results = f"results{number}"
    work.run_shard(out=results, status=int(crashes))
    events = [json.loads(line) for line in work.journal(results).read_text().splitlines()]
    for event in events:
        if event.get("event") == "end":
            event["seconds"] = seconds
    work.journal(results).write_text("".join(json.dumps(event) + "\n" for event in events))
    work.upload(results)
    return suite


def test_a_unit_near_its_timeout_has_the_planners_forecast_whatever_crashes(work):
    for number, seconds in enumerate([1.9, 2.2, 2.5, 2.8]):
        timed_night(work, number, seconds)
    suite = timed_night(work, 4, 0.01, crashes=True)
    build_site(work)
    ((shard, _),) = site_file(work, "capacity")
    (unit,) = shard["units"]
    assert unit == {
        "label": "slow",
        "outlook": "tight",
        "seconds": 2.8,
        "limit": 3,
        "runsLeft": 1,
        "byTimeout": True,
        "timedOut": False,
    }
    assert shard["forecast"]["seconds"] >= 2.8
    work.plan(suite, "--store", "store")
    assert "slow on local needs 2.8s, and its timeout is 3s" in work.planning.err


def test_a_runs_base_is_the_newest_earlier_run_that_shares_its_series(work):
    nights = Nights(work)
    nights.run(gpu={"a 1": 1, "b 1": 1})
    nights.run(gpu={"z 1": report(1)})
    nights.run("--trial", gpu={"a 1": 1})
    nights.run(gpu={"a 1": "exit 1"})
    build_site(work)
    runs = site_file(work, "runs")
    assert {run["id"]: runs[run["base"]]["id"] for run in runs if "base" in run} == {"4": "1", "3": "1"}
