"""How evenly compute-matrix fills shards, beside the two rules that people write by hand."""

import heapq
import json
import random
from collections.abc import Iterator
from pathlib import Path

from .lab import BenchError, Lab
from .table import Table

SHARD_COUNTS = (2, 4, 8, 16)


def by_kernlap(lab: Lab, seconds: list[float], count: int) -> float:
    variants = [{"name": str(i), "estimate": f"{each:.3f}s"} for i, each in enumerate(seconds)]
    plan = lab.plan({"command": ["true"], "variants": variants}, "--max-shards", count, "--job-limit=120h")
    if len(plan["shards"]) > count:
        raise BenchError(f"these durations do not fit {count} jobs of 120 h")
    return max(sum(seconds[int(unit["variant"])] for unit in shard["units"]) for shard in plan["shards"])


def longest_first(seconds: list[float], count: int) -> float:
    loads = [0.0] * count
    for each in sorted(seconds, reverse=True):
        heapq.heapreplace(loads, loads[0] + each)
    return max(loads)


def round_robin(seconds: list[float], count: int) -> float:
    return max(sum(seconds[first::count]) for first in range(count))


def lower_bound(seconds: list[float], count: int) -> float:
    """Of the longest count + 1 units, two must share a shard."""
    ranked = sorted(seconds, reverse=True)
    return max(sum(ranked) / count, ranked[0], ranked[count - 1] + ranked[count])


def read_durations(path: Path) -> list[float]:
    try:
        return [max(round(float(value), 3), 0.001) for value in json.loads(path.read_text()).values()]
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise BenchError(f"{path}: expected a JSON object of names and their seconds: {error}") from error


def sources(lab: Lab) -> Iterator[tuple[str, list[float]]]:
    draw = random.Random(1)
    yield "generated", [round(draw.lognormvariate(5, 0.6), 3) for _ in range(lab.size(50, smoke=6))]
    for path in lab.durations:
        yield path.stem, read_durations(path)


def measure(lab: Lab) -> list[Table]:
    rows = []
    for name, seconds in sources(lab):
        cases = [(count, lower_bound(seconds, count)) for count in SHARD_COUNTS if len(seconds) >= 2 * count]
        if not cases:
            raise BenchError(f"{name}: {len(seconds)} durations are too few to balance")
        excesses = [
            max(by_kernlap(lab, seconds, count) / bound for count, bound in cases),
            max(longest_first(seconds, count) / bound for count, bound in cases),
            max(round_robin(seconds, count) / bound for count, bound in cases),
        ]
        rows.append([name, f"{len(seconds):,}", *(f"{max(excess - 1, 0):.2%}" for excess in excesses)])
    return [
        Table("Balancing shards", ["Durations", "Units", "kernlap", "Longest first", "Round-robin"], rows)
    ]
