"""Takes one case from its device to its rows."""

from __future__ import annotations

import sys

from . import memory
from .catalog import Case
from .device import Cpu, Gpu
from .errors import Incorrect, Unusable
from .measure import Sampling, time_inference, time_training
from .precision import require_near_fp32
from .report import Report
from .workload import Workload

# Inference is first, so that it never sees weights that training has spoiled.
TIMERS = {"inference": time_inference, "train": time_training}


def explain(error: Exception, case: Case, device: Cpu | Gpu) -> str:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    if memory.is_exhausted(error):
        return f"out of memory on {device.name} at batch {case.batch} and size {case.size}: {cause}"
    return cause


def prepare(case: Case, device: Cpu | Gpu, seed: int) -> Workload:
    workload = Workload(case, device.place, seed)
    print(f"  {sum(weight.numel() for weight in workload.network.parameters()):,} weights")
    if case.precision != "fp32":
        print(f"  {require_near_fp32(workload)}")
    return workload


def run_case(case: Case, device: Cpu | Gpu, modes: list[str], sampling: Sampling, seed: int) -> bool:
    """True if every row is ok or skipped."""
    report = Report(case, device.name)
    print(
        f"{case.name}: " + ", ".join(f"{name} {value}" for name, value in report.params.items()), flush=True
    )
    lacking = device.select(case.precision)
    workload = None
    for mode in (mode for mode in TIMERS if mode in modes):
        if lacking:
            report.unmeasured(mode, "skipped", lacking)
            continue
        try:
            workload = workload or prepare(case, device, seed)
            milliseconds = TIMERS[mode](workload, sampling)
        except (Incorrect, Unusable, MemoryError, RuntimeError, ValueError) as error:
            reason = explain(error, case, device)
            report.unmeasured(mode, "incorrect" if isinstance(error, Incorrect) else "failed", reason)
            print(f"kernlap-models: {case.name}-{mode}: {reason}", file=sys.stderr)
        else:
            report.measured(mode, milliseconds)
    return report.all_well
