"""A benchmark that only prints, as many do. printing-script.yml reads it unchanged."""

import random
import timeit
from collections.abc import Callable
from functools import partial

KERNELS: dict[str, Callable[[list[float]], object]] = {"sort": sorted, "sum": sum}

for size in (1000, 20000):
    generator = random.Random(size)
    numbers = [generator.random() for _ in range(size)]
    print(f"size={size}")
    for name, kernel in KERNELS.items():
        seconds = min(timeit.repeat(partial(kernel, numbers), number=5, repeat=5)) / 5
        print(f"  {name:4} : {seconds * 1e6:.2f} us, {size / seconds / 1e6:.2f} Mitems/s")
