"""What each tool costs for some work, and for ten times as much."""

import json
import random
import shutil
import sys
from collections.abc import Iterator
from functools import partial

from .git_meter import bytes_sent
from .lab import BenchError, Cost, Lab, Row, nights
from .table import Table

PARSE_LINES = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
ONE_RESULT = """#!/bin/sh\necho '{"value":1,"unit":"ms"}' >>"$KERNLAP_RESULTS"\n"""


def history(night_count: int, series_count: int) -> Iterator[Row]:
    draw = random.Random(1)
    for night in nights(night_count):
        for i in range(series_count):
            place = {"suite": "suite", "platform": f"gpu{i % 4}", "row": f"kernel{i // 20}"}
            value = round(draw.lognormvariate(i % 7, 0.01), 4)
            yield night | place | {"params": {"shape": i // 4 % 5}, "value": value, "unit": "ms"}


def least_cost(lab: Lab, *command: object) -> Cost:
    """For commands so short that one disturbance would double them."""
    return min((lab.cost(*command) for _ in range(3)), key=lambda cost: cost.cpu_seconds)


def store_costs(lab: Lab, night_count: int) -> dict[str, Cost]:
    rows = lab.write_lines("rows.jsonl", history(night_count, lab.size(1000, smoke=8)))
    store = f"--store=store{night_count}"
    return {
        "Peer: Python parses the rows, and keeps none": lab.cost(sys.executable, "-c", PARSE_LINES, rows),
        "`convert-results --to csv`": lab.cost("convert-results", rows, "--to=csv"),
        "`upload-results --rows`": lab.cost("upload-results", "--rows", rows, store),
        "`build-dashboard`": lab.cost("build-dashboard", store, "--out=site"),
        "`compare-results --store`": lab.cost("compare-results", store, verdict=True),
    }


def planning_cost(lab: Lab, unit_count: int) -> dict[str, Cost]:
    draw = random.Random(1)
    variants = [{"name": f"v{i}", "estimate": f"{draw.uniform(0.1, 60):.2f}s"} for i in range(unit_count)]
    lab.plan({"command": ["true"], "variants": variants}, "--max-shards=64")
    cost = least_cost(lab, "compute-matrix", "suite.yml", "--max-shards=64", "--out=plan.json")
    return {"`compute-matrix --max-shards 64`": cost}


def aged_planning_cost(lab: Lab, night_count: int) -> dict[str, Cost]:
    """Of a suite with a new unit, for whose durations the planner searches as far back as it ever does."""
    variants, store = [f"v{i}" for i in range(lab.size(10, smoke=1))], f"--store=runs{night_count}"
    for night in nights(night_count):
        plan = lab.plan(
            {"command": ["true"], "format": "wall-time", "variants": variants},
            "--run",
            night["run"],
            "--max-shards=1",
        )
        plan["run"]["date"] = night["date"]
        (lab.folder / "plan.json").write_text(json.dumps(plan))
        shutil.rmtree(lab.folder / "results", ignore_errors=True)
        lab.run("run-shard", "--plan=plan.json", "--shard=all", "--out=results")
        lab.run("upload-results", "--plan=plan.json", "--results=results", store)
    plan = lab.plan({"command": ["true"], "variants": [*variants, "new"]}, store)
    if not any(
        unit.get("estimate_source") == "measured" for shard in plan["shards"] for unit in shard["units"]
    ):
        raise BenchError("the planner found no duration in the store")
    return {
        "`compute-matrix --store`": least_cost(lab, "compute-matrix", "suite.yml", store, "--out=plan.json")
    }


def growth(lab: Lab) -> Table:
    night_count, unit_count = lab.size((100, 1000), smoke=(1, 3))
    small, large = (
        store_costs(lab, night_count * times)
        | aged_planning_cost(lab, night_count * times)
        | planning_cost(lab, unit_count * times)
        for times in (1, 10)
    )
    rows = [
        [
            task,
            f"{small[task].cpu_seconds:.3g} s",
            f"{cost.cpu_seconds:.3g} s",
            f"{cost.cpu_seconds / small[task].cpu_seconds:.1f}",
            f"{cost.peak_megabytes:.0f} MB",
        ]
        for task, cost in large.items()
    ]
    return Table("Scale", ["Task", "CPU time", "With ten times the work", "Ratio", "Peak memory then"], rows)


def unit_cost(lab: Lab) -> Table:
    count, script = lab.size(500, smoke=3), lab.folder / "one-result"
    script.write_text(ONE_RESULT)
    script.chmod(0o755)
    variants = [f"v{i}" for i in range(count)]
    lab.plan({"command": [str(script)], "variants": variants, "estimate": "1s"}, "--max-shards=1")
    loop = f"for _ in $(seq {count}); do KERNLAP_RESULTS=looped ./one-result; done"
    ours, looped = [], []
    for _ in range(lab.size(5, smoke=1)):
        shutil.rmtree(lab.folder / "results", ignore_errors=True)
        ours.append(lab.cost("run-shard", "--plan=plan.json", "--shard=all", "--out=results").wall_seconds)
        looped.append(lab.cost("sh", "-c", loop).wall_seconds)
    times = {"`run-shard`": min(ours), "A shell loop": min(looped)}
    rows = [[runner, f"{seconds / count * 1000:.1f} ms"] for runner, seconds in times.items()]
    return Table("The cost of a unit", ["Run by", "Time for each unit"], rows)


def judge_remote(lab: Lab, store: str, server: str) -> None:
    lab.run("compare-results", "--store", f"{server}/{store}", "--dry-run", verdict=True)


def fetched(lab: Lab) -> Table:
    rows = []
    for night_count in lab.size((180, 365, 730), smoke=(2, 3, 4)):
        store = f"aged{night_count}"
        lab.run(
            "upload-results",
            "--rows",
            lab.write_lines("rows.jsonl", history(night_count, lab.size(200, smoke=8))),
            "--store",
            store,
        )
        size = bytes_sent(lab.folder, partial(judge_remote, lab, store))
        rows.append([f"{night_count}", f"{size / 1000:.0f} kB"])
    return Table("What the gate fetches", ["Nights in the store", "Fetched"], rows)


def measure(lab: Lab) -> list[Table]:
    return [growth(lab), unit_cost(lab), fetched(lab)]
