"""OpenBLAS's sgemm, called directly: the yardstick for the CPU kernels."""

import ctypes
import os
import random
import time

from .lab import BenchError

COLUMN_MAJOR, AS_IT_IS, TRANSPOSED = 102, 111, 112


class Sgemm:
    """The product AᵀB of two square matrices."""

    def __init__(self, side: int, threads: int) -> None:
        try:
            self.library = ctypes.CDLL(os.environ.get("KERNLAP_OPENBLAS", "libopenblas.so.0"))
        except OSError as error:
            raise BenchError(f"OpenBLAS is missing; 'make setup' installs it: {error}") from error
        self.side, self.threads = side, threads
        draw, matrix = random.Random(1), ctypes.c_float * (side * side)
        self.a, self.b, self.c = (matrix(*(draw.uniform(-1, 1) for _ in range(side * side))) for _ in "abc")

    def rates(self, calls: int) -> list[float]:
        """In GFLOP/s, of each call after one to warm up."""
        self.library.openblas_set_num_threads(self.threads)
        return [2 * self.side**3 / self.seconds() / 1e9 for _ in range(calls + 1)][1:]

    def seconds(self) -> float:
        n, one, zero = self.side, ctypes.c_float(1), ctypes.c_float(0)
        start = time.perf_counter()
        self.library.cblas_sgemm(
            COLUMN_MAJOR, TRANSPOSED, AS_IT_IS, n, n, n, one, self.a, n, self.b, n, zero, self.c, n
        )
        return time.perf_counter() - start
