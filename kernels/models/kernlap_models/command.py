"""The wiring and exit status of kernlap-models."""

import os
import sys

from . import report
from .errors import Unusable
from .options import parse


def configure_cpu_threads(count: int) -> None:
    """PyTorch and its BLAS may each have a pool, and read these only when they are loaded."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = str(count)
    # Otherwise the idle pool spins on the cores that the other needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def run(arguments: list[str]) -> int:
    options, cases = parse(arguments)
    if cases:
        report.append([])  # a bad path should not wait for the first measurement
    if options.backend == "cpu":
        configure_cpu_threads(options.threads or len(os.sched_getaffinity(0)))

    # These import PyTorch, which --help and a bad option do without.
    from .benchmark import run_case
    from .device import open_device
    from .measure import Sampling
    from .pytorch import torch

    device = open_device(options.backend)
    print(f"{device.description}; PyTorch {torch.__version__} of {sys.executable}", flush=True)
    sampling = Sampling(options.warmup, options.steps, device.wait)
    went_well = [run_case(case, device, options.mode, sampling, options.seed) for case in cases]
    return 0 if all(went_well) else 1


def main(arguments: list[str]) -> int:
    try:
        return run(arguments)
    except Unusable as error:
        print(f"kernlap-models: {error}", file=sys.stderr)
        return 3
