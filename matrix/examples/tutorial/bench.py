"""Times the two kernels and prints the times. It knows nothing of kernlap."""

import sys
import time
from collections.abc import Callable

# The guides commit every file, and a committed __pycache__ would count as a change in each run.
sys.dont_write_bytecode = True

from kernels import matmul, softmax  # noqa: E402

SIZE = 32
CALLS = 10


def best_milliseconds(call: Callable[[], object]) -> float:
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


a = [[(i + j) / SIZE for j in range(SIZE)] for i in range(SIZE)]
print(f"matmul: {best_milliseconds(lambda: matmul(a, a)):.4f} ms")
print(f"softmax: {best_milliseconds(lambda: softmax(a)):.4f} ms")
