"""The nightly gate by whole nights, as users meet it: how often it cries wolf, and what it catches."""

import json
import math
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import NormalDist, mean, median, quantiles

from .lab import BenchError, Lab, nights, read_lines
from .table import Table

Series = dict[int, float]  # the logarithm of a time, or of a rate's inverse, by night, oldest first
Alarms = set[tuple[int, int]]  # of a series' index, and a night
Rule = Callable[[list[Series]], Alarms]

THRESHOLD = math.log(1.03)
SLOWDOWNS = (1.05, 1.1, 1.25)
LEAST_PAST, STRETCH, RECENT, WEEK, PLANTED_PAST = 12, 10, 15, 7, 70
# The size of a step between two runs with normal noise is below this many deviations, four times in five.
STEP_DEVIATIONS = NormalDist().inv_cdf(0.9) * math.sqrt(2)


@dataclass(frozen=True)
class Score:
    red_nights: int
    false_nights: int
    caught: list[float]  # the share of each of SLOWDOWNS
    delays: list[int]


def generate(lab: Lab) -> list[Series]:
    """Series with 0.5% to 4% of noise, in which one run in 30 is disturbed."""
    draw = random.Random(1)
    noises = [draw.uniform(0.005, 0.04) for _ in range(lab.size(20, smoke=2))]
    return [
        {
            night: draw.gauss(0, noise) + (math.log(1.15) if draw.random() < 1 / 30 else 0)
            for night in range(lab.size(150, smoke=25))
        }
        for noise in noises
    ]


def read_history(lab: Lab, file: Path) -> list[Series]:
    night_of: dict[str, int] = {}
    history: defaultdict[str, Series] = defaultdict(dict)
    for row in sorted(read_lines(lab.run("convert-results", file)), key=lambda row: row.get("date", "")):
        if row.get("value", 0) > 0 and "better" in row:
            name = json.dumps([row.get(field) for field in ("suite", "platform", "row", "params", "metric")])
            night = night_of.setdefault(row.get("run", ""), len(night_of))
            history[name][night] = math.log(row["value"]) * (1 if row["better"] == "lower" else -1)
    return [dict(sorted(series.items())) for series in history.values() if nights_with_hindsight(series)]


def kernlap_alarms(lab: Lab, history: list[Series]) -> Alarms:
    runs = nights(1 + max(night for series in history for night in series))
    rows = (
        runs[night] | {"row": str(index), "value": math.exp(cost), "unit": "ms"}
        for index, series in enumerate(history)
        for night, cost in series.items()
    )
    alarms = lab.judge("--history", lab.write_lines("history.jsonl", rows), "--replay")["alarms"]
    night_of = {run["run"]: night for night, run in enumerate(runs)}
    return {(int(alarm["row"]), night_of[alarm["run"]]) for alarm in alarms}


def is_two_slow_runs(costs: list[float]) -> bool:
    past, rise = costs[:-2], min(costs[-2:]) - median(costs[-7:-2])
    if rise <= THRESHOLD:
        return False
    steps = [abs(after - before) for before, after in pairwise(past[-30:])]
    return rise > 3 * quantiles(steps, n=5, method="inclusive")[-1] / STEP_DEVIATIONS


def simple_alarms(history: list[Series]) -> Alarms:
    """The median takes three runs to follow a step, so an alarm silences that many."""
    alarms = set()
    for index, series in enumerate(history):
        costs, next_run = list(series.values()), WEEK
        for run, night in enumerate(series):
            if run >= next_run and is_two_slow_runs(costs[: run + 1]):
                alarms.add((index, night))
                next_run = run + 3
    return alarms


def nights_with_hindsight(series: Series) -> list[int]:
    return list(series)[LEAST_PAST:-STRETCH]


def stands_above(later: list[float], earlier: list[float]) -> bool:
    low, high = median(earlier), median(later)
    middle = (low + high) / 2
    strays = sum(cost >= middle for cost in earlier), sum(cost <= middle for cost in later)
    return high - low >= THRESHOLD and max(strays) <= 2


def is_real(series: Series, night: int) -> bool:
    costs, run = list(series.values()), list(series).index(night)
    later = costs[run + 1 :][:STRETCH]
    ends = range(max(STRETCH, run + 1 - RECENT), run + 1)
    return any(stands_above(later, costs[end - STRETCH : end]) for end in ends)


def planted_delays(
    history: list[Series], rule: Rule, usual: Alarms, onset: int, slowdown: float
) -> list[int | None]:
    """The nights until each series has a new alarm. No series bears on another, so all slow at once."""
    slowed = [
        {
            night: cost + math.log(slowdown) * (night >= onset)
            for night, cost in series.items()
            if onset - PLANTED_PAST <= night < onset + WEEK
        }
        for series in history
    ]
    fresh = rule(slowed) - usual
    return [
        next((delay for delay in range(WEEK) if (index, onset + delay) in fresh), None)
        for index, series in enumerate(history)
        if onset in nights_with_hindsight(series)
    ]


def score(history: list[Series], rule: Rule, onsets: list[int]) -> Score:
    usual = rule(history)
    real_by_night = defaultdict(list)
    for index, night in usual:
        if night in nights_with_hindsight(history[index]):
            real_by_night[night].append(is_real(history[index], night))
    trials = [
        [delay for onset in onsets for delay in planted_delays(history, rule, usual, onset, slowdown)]
        for slowdown in SLOWDOWNS
    ]
    return Score(
        red_nights=len(real_by_night),
        false_nights=sum(mean(real) < 0.5 for real in real_by_night.values()),
        caught=[mean(delay is not None for delay in delays) for delays in trials],
        delays=[delay for delays in trials for delay in delays if delay is not None],
    )


def row_of(lab: Lab, name: str, history: list[Series]) -> list[str]:
    scored = sorted({night for series in history for night in nights_with_hindsight(series)})
    if not scored:
        raise BenchError(f"{name}: no series has the {LEAST_PAST + 1 + STRETCH} runs that a score needs")
    onsets = scored[:: math.ceil(len(scored) / lab.size(12, smoke=1))]
    ours, simple = (score(history, rule, onsets) for rule in (partial(kernlap_alarms, lab), simple_alarms))

    def rates(of: Score) -> list[str]:
        return [f"{of.false_nights / len(scored):.1%}", ", ".join(f"{share:.0%}" for share in of.caught)]

    counts = [f"{count:,}" for count in (len(history), len(scored), ours.red_nights)]
    return [name, *counts, *rates(ours), f"{mean(ours.delays):.1f}" if ours.delays else "", *rates(simple)]


def measure(lab: Lab) -> list[Table]:
    rows = [row_of(lab, "generated", generate(lab))]
    rows += [row_of(lab, file.stem, read_history(lab, file)) for file in lab.histories]
    ours = ["Red nights", "Falsely red", "Caught at 5%, 10%, 25%", "Delay"]
    columns = ["History", "Series", "Nights", *ours, "Simple rule: falsely red", "Caught"]
    return [Table("The history gate", columns, rows)]
