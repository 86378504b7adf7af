"""Times one operation on a list, and reports it as a result line."""

import json
import os
import random
import sys
import time
from collections.abc import Callable

OPERATIONS: dict[str, Callable[[list[float]], object]] = {"sort": sorted, "dedupe": set}
WARM_UPS, SAMPLES = 3, 15


def milliseconds(operation: str, values: list[float]) -> float:
    start = time.perf_counter()
    OPERATIONS[operation](values)
    return (time.perf_counter() - start) * 1000


def main(operation: str, size: int) -> None:
    generator = random.Random(0)
    values = [generator.random() for _ in range(size)]
    samples = [milliseconds(operation, values) for _ in range(WARM_UPS + SAMPLES)][WARM_UPS:]
    with open(os.environ["KERNLAP_RESULTS"], "a") as results:
        print(json.dumps({"samples": samples, "unit": "ms"}), file=results)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
