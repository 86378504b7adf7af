"""Times steps, and checks what each computes."""

import time
from collections.abc import Callable
from typing import NamedTuple

from .errors import Incorrect
from .learning import require_lower_loss
from .pytorch import Tensor, torch
from .workload import Workload


class Sampling(NamedTuple):
    warmup: int
    steps: int
    wait: Callable[[], None]  # until the device is idle


def require_finite(tensor: Tensor, what: str) -> None:
    if not torch.isfinite(tensor).all():
        raise Incorrect(f"{what} is not finite")


def time_steps(step: Callable[[], Tensor], result_name: str, sampling: Sampling) -> list[float]:
    milliseconds = []
    for number in range(1, sampling.warmup + sampling.steps + 1):
        sampling.wait()
        start = time.perf_counter()
        result = step()
        sampling.wait()
        milliseconds.append((time.perf_counter() - start) * 1e3)
        require_finite(result, f"the {result_name} of step {number}")
    return milliseconds[sampling.warmup :]


def time_inference(workload: Workload, sampling: Sampling) -> list[float]:
    workload.prepare_inference()
    return time_steps(workload.infer, "output", sampling)


def time_training(workload: Workload, sampling: Sampling) -> list[float]:
    workload.prepare_training()
    first_loss = workload.steady_loss()
    milliseconds = time_steps(workload.train, "loss", sampling)
    # No loss has seen the last update.
    for name, weight in workload.network.named_parameters():
        require_finite(weight.detach(), f"{name} after the last step")
    print(f"  {require_lower_loss(workload, first_loss)}")
    return milliseconds
