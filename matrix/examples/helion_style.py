"""Checks and times two scans against plain loops, and appends the results to a helionbench.json.

It knows nothing of kernlap, and needs no GPU.
"""

import argparse
import json
import operator
import platform
import random
import statistics
import timeit
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path

Combine = Callable[[int, int], int]
Scan = Callable[[list[int], Combine], list[int]]

SHAPES = {"N512": 512, "N8192": 8192}
KERNELS: dict[str, Combine] = {"prefix_sum": operator.add, "running_max": max}


def kernel_scan(values: list[int], combine: Combine) -> list[int]:
    return list(accumulate(values, combine))


def baseline_scan(values: list[int], combine: Combine) -> list[int]:
    scanned = values[:1]
    for value in values[1:]:
        scanned.append(combine(scanned[-1], value))
    return scanned


def measure(combine: Combine, size: int, backward: bool) -> dict[str, float]:
    values = random.Random(size).choices(range(1000), k=size)

    def run(scan: Scan) -> list[int]:
        # A prefix sum's gradient is the same scan from the other end.
        return scan(values[::-1], combine)[::-1] if backward else scan(values, combine)

    def milliseconds(scan: Scan) -> float:
        return statistics.median(timeit.repeat(lambda: run(scan), number=1, repeat=9)) * 1000

    latency = milliseconds(kernel_scan)
    return {
        "helion_accuracy": float(run(kernel_scan) == run(baseline_scan)),
        "helion_latency_ms": latency,
        "helion_speedup": milliseconds(baseline_scan) / latency,
    }


def records(kernel: str, backward: bool) -> Iterator[object]:
    by_shape = [measure(KERNELS[kernel], size, backward) for size in SHAPES.values()]
    for metric in by_shape[0]:
        yield {
            "benchmark": {"name": "Scans", "extra_info": {"device": platform.machine()}},
            "model": {"name": f"{kernel}-bwd" if backward else kernel},
            "metric": {"name": metric, "benchmark_values": [shape[metric] for shape in by_shape]},
            "shape": list(SHAPES),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernel", choices=KERNELS, required=True)
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_args()
    written: list[object] = json.loads(options.output.read_text()) if options.output.exists() else []
    written += records(options.kernel, backward=False)
    if options.kernel == "prefix_sum":
        written += records(options.kernel, backward=True)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(json.dumps(written, indent=2))


if __name__ == "__main__":
    main()
