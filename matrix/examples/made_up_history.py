"""Prints a made-up data.js of github-action-benchmark: 24 nights, with a slowdown after the twelfth."""

import json
import random
import time

NIGHTS = 24
DAY_MILLISECONDS = 86_400_000

draw = random.Random(3)
first_night = int(time.time() * 1000) - NIGHTS * DAY_MILLISECONDS
entries = []
for night in range(NIGHTS):
    milliseconds = (2.0 if night < NIGHTS / 2 else 2.4) * draw.gauss(1, 0.004)
    entries.append(
        {
            "commit": {"id": draw.randbytes(20).hex()},
            "date": first_night + night * DAY_MILLISECONDS,
            "tool": "customSmallerIsBetter",
            "benches": [{"name": "matmul", "unit": "ms", "value": round(milliseconds, 3)}],
        }
    )
print("window.BENCHMARK_DATA =", json.dumps({"entries": {"Benchmark": entries}}))
