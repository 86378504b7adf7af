"""Compare, Capacity and Sweeps say what the values mean."""

import csv
import io

from nights import imported, report


def saved(page, folder):
    return list(csv.DictReader(io.StringIO(page.download(folder))))


def test_the_base_follows_the_head_until_it_is_chosen(nights, show):
    nights.run(gpu={"a 1": 7})
    nights.run(gpu={"a 1": 10})
    nights.run(gpu={"a 1": 8}, env={"GITHUB_EVENT_NAME": "pull_request", "GITHUB_HEAD_REF": "topic"})
    page = show("view=compare").choose("head", "pull request")
    assert page.text("#sides").startswith("From run 2,")
    assert page.text("#aggregate").startswith("time: −20.0%, better")
    assert page.text("#differences tbody").endswith("10 ms 8 ms −20.0%")
    page.choose("base", "· 1 ·").choose("head", "· 2 ·").choose("head", "pull request")
    assert page.text("#sides").startswith("From run 1,")
    assert page.open("view=compare&q=nothing").text("#aggregate") == "No row matches the search."


def test_two_platforms_are_of_one_run_and_the_csv_names_both(work, show):
    def night(scale):
        rows = [
            {"row": "a", "platform": name, "value": scale * time} for name, time in (("old", 4), ("new", 2))
        ]
        return rows + [{"row": "b", "platform": name, "status": "crashed"} for name in ("old", "new")]

    imported(work, [night(5), night(1)])
    page = show("view=compare").choose("base-platform", "old").choose("head-platform", "new")
    assert "−50.0%, better" in page.text("#aggregate")
    assert "1 broken in both" in page.text("#aggregate")
    row = next(row for row in saved(page, work / "saved") if row["row"] == "a")
    sides = [row[side + part] for side in ("base", "head") for part in ("_run", "_platform", "")]
    assert sides == ["r1", "old", "4", "r1", "new", "2"]


def test_each_gated_metric_has_its_own_mean(work, show):
    def night(time, memory):
        return [{"row": "a", "value": time}, {"row": "a", "metric": "memory", "value": memory, "unit": "MB"}]

    def means():
        return [line.partition(", by")[0] for line in page.texts("#aggregate p")]

    imported(work, [night(10, 5), night(9, 10)])
    page = show("view=compare")
    assert means() == ["time: −10.0%, better"]
    page.choose("metric", "memory")
    assert means() == ["memory: +100.0%, worse"]
    show("view=compare", "--metrics", "time,memory")
    assert means() == ["memory: +100.0%, worse", "time: −10.0%, better"]


def test_a_unit_that_timed_out_is_named_first(work, show):
    variants = ["fine", {"name": "hangs", "command": "sleep 60", "timeout": "200ms"}]
    work.plan({"command": report(1), "variants": variants, "estimate": "100ms"})
    work.run_shard(status=1)
    work.upload()
    page = show("view=capacity")
    assert page.text("#units tbody").startswith("✕ timed out hangs")
    assert page.text(".card h3").endswith("✕ timed out")
    assert page.text(".readout").endswith(": hangs timed out")


def test_a_sweep_orders_sizes_converts_rates_and_stops_at_a_failure(work, show):
    def lines(size):
        point = {"row": "copy", "params": {"size": size}}
        if size == "1M":
            return [point | {"status": "crashed"}]
        rate = {"value": 1.5, "unit": "TB/s"} if size == "1G" else {"value": 900, "unit": "GB/s"}
        return [point | rate | {"metric": "rate"}, point | {"value": 1}]

    imported(work, [[line for size in ("16M", "1G", "1M", "4K", "512K", "64K") for line in lines(size)]])
    page = show("view=sweeps&metric=rate", "--metrics", "rate,time")
    assert page.texts("#sweep tr") == [
        "size 4K 64K 512K 1M 16M 1G",
        "rate 0.9 TB/s 0.9 TB/s 0.9 TB/s ✕ crashed 0.9 TB/s 1.5 TB/s",
    ]
    assert len(saved(page, work / "saved")) == 6
    page.watch_canvas().choose("form", "heat map").choose("form", "lines")
    assert "✕" in page.drawn_texts()
    assert page.evaluate("plots.at(-1).series[1]._paths.gaps.length") == 1
