"""The nightly gate on whole histories: what it catches, and how often it cries wolf."""

import json
import math
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import NormalDist, median, quantiles

from .lab import BenchError, Lab, Row, nights, read_lines
from .table import Table

WINDOW, LEAST_PAST = 62, 20
SLOWDOWNS = (1.0, 1.05, 1.1, 1.25)
# The size of a step between two runs with normal noise is below this many deviations, four times in five.
STEP_DEVIATIONS = NormalDist().inv_cdf(0.9) * math.sqrt(2)


@dataclass(frozen=True)
class Window:
    """Costs are times, or the reciprocals of rates. The last two runs are the ones on trial."""

    past: list[float]
    last: list[float]
    better: str


def generate(lab: Lab) -> Path:
    """Series with 0.5% to 4% of noise, in which one run in 30 is disturbed."""
    draw = random.Random(1)
    noises = [draw.uniform(0.005, 0.04) for _ in range(lab.size(20, smoke=2))]

    def value(noise: float) -> float:
        return draw.lognormvariate(0, noise) * (1.15 if draw.random() < 1 / 30 else 1)

    rows = (
        night | {"row": f"s{i}", "value": value(noise), "unit": "ms"}
        for night in nights(lab.size(150, smoke=35))
        for i, noise in enumerate(noises)
    )
    return lab.write_lines("generated.jsonl", rows)


def windows_of(lab: Lab, history: Path) -> Iterator[Window]:
    """Those in whose last two runs, with hindsight, no lasting slowdown began."""
    costs: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for row in sorted(read_lines(lab.run("convert-results", history)), key=lambda row: row.get("date", "")):
        if row.get("value", 0) > 0 and "better" in row:
            name = json.dumps([row.get(field) for field in ("suite", "platform", "row", "params", "metric")])
            costs[name, row["better"]].append(row["value"] if row["better"] == "lower" else 1 / row["value"])
    for (_, better), series in costs.items():
        for end in range(LEAST_PAST + 2, len(series) - 4):
            past = series[max(end - WINDOW, 0) : end - 2]
            if median(series[end : end + 5]) <= 1.025 * median(past[-5:]):
                yield Window(past, series[end - 2 : end], better)


def rows_of(window: Window, slowdown: float, runs: list[Row]) -> Iterator[Row]:
    costs = window.past + [cost * slowdown for cost in window.last]
    for run, cost in zip(runs[-len(costs) :], costs, strict=True):
        yield run | {"value": cost if window.better == "lower" else 1 / cost, "better": window.better}


def gate_alarms(lab: Lab, windows: list[Window], slowdown: float) -> int:
    """Each window becomes a series of one history. An older slowdown that is still listed does not count."""
    runs = nights(WINDOW)
    rows = (
        row | {"row": str(i)} for i, window in enumerate(windows) for row in rows_of(window, slowdown, runs)
    )
    recent = [run["run"] for run in runs[-3:]]
    verdicts = lab.judge("--history", lab.write_lines("windows.jsonl", rows))["series"]
    return sum(series["verdict"] == "slower" and series["since"] in recent for series in verdicts)


def simple_limit(past: list[float]) -> float:
    steps = [abs(math.log(after / before)) for before, after in pairwise(past[-30:])]
    deviation = quantiles(steps, n=5, method="inclusive")[-1] / STEP_DEVIATIONS
    return median(past[-5:]) * max(math.exp(3 * deviation), 1.03)


def rates(alarms: list[int], count: int) -> list[str]:
    false, *caught = (each / count for each in alarms)
    return [f"{false:.2%}", ", ".join(f"{share:.0%}" for share in caught)]


def replay(lab: Lab, history: Path) -> list[str]:
    report = lab.judge("--history", history, "--replay")
    recovered = sum(bool(alarm.get("recovered")) for alarm in report["alarms"])
    counts = report["series"], report["runs"], report["failed_runs"], len(report["alarms"]), recovered
    return [f"{count:,}" for count in counts]


def measure(lab: Lab) -> list[Table]:
    trials, replays = [], []
    for history in [generate(lab), *lab.histories]:
        windows = list(windows_of(lab, history))
        if not windows:
            raise BenchError(f"{history}: no series has the {LEAST_PAST + 7} runs that a window needs")
        margins = [min(window.last) / simple_limit(window.past) for window in windows]
        ours = [gate_alarms(lab, windows, slowdown) for slowdown in SLOWDOWNS]
        simple = [sum(margin * slowdown > 1 for margin in margins) for slowdown in SLOWDOWNS]
        count = len(windows)
        trials.append([history.stem, f"{count:,}", *rates(ours, count), *rates(simple, count)])
        replays.append([history.stem, *replay(lab, history)])
    columns = ["History", "Windows", "False alarms", "Caught at 5%, 10%, 25%"]
    return [
        Table("The history gate", [*columns, "Simple rule: false alarms", "Caught"], trials),
        Table(
            "Replays", ["History", "Series", "Runs", "Runs failed", "Slowdowns", "Later recovered"], replays
        ),
    ]
