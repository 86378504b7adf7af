"""The pull-request gate, beside holding each side's value to the threshold alone."""

import math
import random
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import mean
from typing import Any

from .lab import Lab, read_lines
from .table import Table

PEER_RUNS, SLOWDOWN = 12, 1.05
MOST_PROCESSES = 2 * 48 * 2  # both sides of every pair, in two builds
ROWS_OF_UNITS = {"a": 50, "b": 50, "c": 50, "d": 50, "slowed": 4}
# Each process takes the next of its unit's scripted results, as its own side would have measured them.
SCRIPTED = """read -r call <"script/$variant"; echo $((call + 1)) >"script/$variant"
cat "script/$variant-$call-${KERNLAP_SIDE:-$side}" >>"$KERNLAP_RESULTS"
"""


@dataclass
class Tally:
    trials: int = 0
    false_alarms: int = 0
    processes: list[float] = field(default_factory=list)
    unchanged: Counter[str] = field(default_factory=Counter)
    slowed: Counter[str] = field(default_factory=Counter)

    def add(self, report: Any, processes: float) -> None:
        self.processes.append(processes)
        unchanged = Counter(series["verdict"] for series in report["series"] if series["row"] != "slowed")
        self.slowed.update(series["verdict"] for series in report["series"] if series["row"] == "slowed")
        self.unchanged += unchanged
        self.false_alarms += unchanged["slower"] > 0
        self.trials += 1

    def row(self, name: str) -> list[str]:
        caught = f"{self.slowed['slower'] / self.slowed.total():.0%}" if self.slowed else ""
        unsure = self.unchanged["inconclusive"] / self.unchanged.total()
        return [
            name,
            f"{self.false_alarms} of {self.trials}",
            f"{unsure:.0%}",
            caught,
            f"{mean(self.processes):.0f}",
        ]


def heavy_tailed(draw: random.Random) -> float:
    """Student's t with four degrees of freedom, scaled to a variance of 1."""
    return draw.gauss(0, 1) / math.sqrt(draw.gammavariate(2, 1))


def script_pull_request(lab: Lab, draw: random.Random) -> None:
    """Also leaves each side's first values, as taken in the order base, head, head, base, in SIDE-samples."""
    samples: defaultdict[tuple[str, str, int], list[float]] = defaultdict(list)
    for unit, rows in ROWS_OF_UNITS.items():
        phase = draw.uniform(0, math.tau)
        for call in range(MOST_PROCESSES):
            drift = 1 + 0.04 * math.sin(phase + call / 6)
            level = drift * draw.gauss(1, 0.005) * (1.2 if draw.random() < 1 / 50 else 1)
            base = [level * math.exp(0.0087 * heavy_tailed(draw)) for _ in range(rows)]
            sides = {"base": base, "head": [value * (SLOWDOWN if unit == "slowed" else 1) for value in base]}
            for side, values in sides.items():
                lines = ({"params": {"n": n}, "value": value, "unit": "ms"} for n, value in enumerate(values))
                lab.write_lines(f"script/{unit}-{call}-{side}", lines)
            if call < 2 * PEER_RUNS:
                side = "head" if call % 4 in (1, 2) else "base"
                for n, value in enumerate(sides[side]):
                    samples[side, unit, n].append(value)
    for side in "base", "head":
        lab.write_lines(
            f"{side}-samples",
            (
                {"row": unit, "params": {"n": n}, "samples": values, "unit": "ms"}
                for (owner, unit, n), values in samples.items()
                if owner == side
            ),
        )


def run_plan(lab: Lab, plan: str, results: str, side: str = "") -> list[str]:
    shutil.rmtree(lab.folder / results, ignore_errors=True)
    lab.run("run-shard", "--plan", plan, "--shard=all", "--out", results, env={"side": side})
    return ["--plan", plan, "--results", results]


def processes_of_a_unit(lab: Lab) -> float:
    (journal,) = (lab.folder / "results").rglob("kernlap-journal.jsonl")
    return mean(
        Counter(event["unit"] for event in read_lines(journal) if event.get("event") == "end").values()
    )


def judge_pairs(lab: Lab) -> tuple[Any, float]:
    return lab.judge(*run_plan(lab, "paired.json", "results")), processes_of_a_unit(lab)


def judge_one_run_each(lab: Lab) -> tuple[Any, float]:
    for side in "base", "head":
        lab.run("convert-results", *run_plan(lab, "plan.json", "results", side)).rename(lab.folder / side)
    return lab.judge("--base=base", "--head=head"), 2


def plan_both_ways(lab: Lab, suite: dict[str, object]) -> None:
    lab.plan(suite, "--paired", "--max-shards=1")
    (lab.folder / "plan.json").rename(lab.folder / "paired.json")
    lab.plan(suite, "--max-shards=1")


def simulated(lab: Lab) -> list[list[str]]:
    plan_both_ways(lab, {"command": SCRIPTED, "variants": list(ROWS_OF_UNITS), "estimate": "1s"})
    (lab.folder / "script").mkdir()
    paired, single, medians, draw = Tally(), Tally(), Tally(), random.Random(1)
    for _ in range(lab.size(100, smoke=1)):
        script_pull_request(lab, draw)
        for tally, judge in (paired, judge_pairs), (single, judge_one_run_each):
            for unit in ROWS_OF_UNITS:
                (lab.folder / "script" / unit).write_text("0\n")
            tally.add(*judge(lab))
        medians.add(lab.judge("--base=base-samples", "--head=head-samples"), 2 * PEER_RUNS)
    return [
        paired.row("Simulated: kernlap"),
        medians.row(f"Simulated: medians of {PEER_RUNS} runs a side"),
        single.row("Simulated: one run a side"),
    ]


def real(lab: Lab) -> list[list[str]]:
    options = lab.size("--max-time 50ms", smoke="--max-time 1ms --shape B1_T8_H1_D8")
    suite: dict[str, object] = {
        "command": f'kernlap-cpu linattn --variant "$variant" --threads 1 {options}',
        "variants": lab.size(["simple_gla", "kda"], smoke=["kda"]),
        "rows": ["${variant}", "${variant}-bwd"],
    }
    plan_both_ways(lab, suite | {"estimate": "1s"})
    paired, single = Tally(), Tally()
    for _ in range(lab.size(20, smoke=1)):
        paired.add(*judge_pairs(lab))
        single.add(*judge_one_run_each(lab))
    return [paired.row("Real: kernlap"), single.row("Real: one run a side")]


def measure(lab: Lab) -> list[Table]:
    columns = [
        "Trial",
        "Failed falsely",
        "Unchanged rows inconclusive",
        "Slowdowns caught",
        "Processes a unit",
    ]
    return [Table("The pull-request gate", columns, simulated(lab) + real(lab))]
