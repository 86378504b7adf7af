#!/usr/bin/env python3
"""Times flash-linear-attention on the rows of `kernlap-cuda linattn`, as the peer in `make gpu-check`.

The inputs have the same types and distributions, and a sample is also one call between two events, queued
behind an emptying of L2 and a wait. That hides the time that Python takes to launch it, which at small shapes
is most of what a user waits for. So `wall` is the host's time for one of many calls in a row. Outputs are not
checked.

It follows the source of flash-linear-attention 0.5.2.
"""

import argparse
import fcntl
import importlib
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

NOT_INSTALLED = 77
WARM_UP_CALLS, SAMPLES, FILLER_BYTES = 5, 25, 256 << 20
WAIT_CYCLES = 20_000_000  # about 10 ms: Python can take longer to launch a call than the GPU to run it
TUNING_BYTES = 8 << 30  # of the device, for one process at the suite's largest shapes
TUNING_MILLISECONDS = {"warmup": 5, "rep": 20}  # a fifth of Triton's own, as there are thousands of trials
FUNCTIONS = {
    "vanilla_linear_attn": "chunk_linear_attn",
    "simple_gla": "chunk_simple_gla",
    "retention": "chunk_simple_gla",
    "full_gla": "chunk_gla",
    "delta_rule": "chunk_delta_rule",
    "gated_delta_rule": "chunk_gated_delta_rule",
    "kda": "chunk_kda",
    "kda_fused": "chunk_kda",
    "kda_varlen": "chunk_kda",
}
FORWARD_ONLY = ("kda_fused", "kda_varlen")
LAYOUTS = {"fixed": [8192], "ragged": [1300, 547, 2048, 963, 271, 3063], "uniform": [1024] * 8}


class Shape(NamedTuple):
    sizes: tuple[int, int, int, int]  # B, T, H, D
    starts: list[int] | None  # of packed sequences, and their end


def parse_shape(label: str) -> Shape:
    found = re.fullmatch(rf"(?:B(\d+)|({'|'.join(LAYOUTS)}))_T(\d+)_H(\d+)_D(\d+)", label)
    if not found:
        raise argparse.ArgumentTypeError(f'"{label}" is not like B2_T512_H4_D64 or ragged_T512_H4_D64')
    sizes = (int(found[1] or 1), int(found[3]), int(found[4]), int(found[5]))
    if not found[2]:
        return Shape(sizes, None)
    lengths = LAYOUTS[found[2]]
    return Shape(
        sizes, sorted({sum(lengths[:n]) * sizes[1] // sum(lengths) for n in range(len(lengths) + 1)})
    )


def parse_variants(names: str) -> list[str]:
    for name in names.split(","):
        if name not in FUNCTIONS:
            raise argparse.ArgumentTypeError(f'unknown variant "{name}"')
    return names.split(",")


def make_inputs(torch: Any, variant: str, shape: Shape) -> dict[str, Any]:
    functional = torch.nn.functional
    vectors, scalars = shape.sizes, shape.sizes[:3]
    inputs = {name: torch.randn(vectors, device="cuda") for name in "qkv"}
    if variant in FORWARD_ONLY:
        inputs |= {"g": torch.randn(vectors, device="cuda"), "beta": torch.randn(scalars, device="cuda")}
    if variant in ("delta_rule", "gated_delta_rule", "kda"):
        inputs["k"] = functional.normalize(inputs["k"], dim=-1)
        inputs["beta"] = torch.randn(scalars, device="cuda").sigmoid()
    if variant in ("simple_gla", "gated_delta_rule", "full_gla"):
        inputs["g"] = functional.logsigmoid(
            torch.randn(vectors if variant == "full_gla" else scalars, device="cuda")
        )
    if variant == "kda":
        inputs["g"] = -0.1 * torch.rand(vectors, device="cuda")
    return {
        name: tensor.bfloat16().requires_grad_(variant not in FORWARD_ONLY) for name, tensor in inputs.items()
    }


def make_options(torch: Any, variant: str, shape: Shape) -> dict[str, Any]:
    if variant == "vanilla_linear_attn":
        return {"normalize": False}
    heads, dim = shape.sizes[2:]
    if variant == "retention":
        # chunk_retention only adds these decays. Its copy of them to the device would sit out the wait.
        return {
            "g_gamma": torch.tensor([math.log1p(-(2.0 ** (-5 - h))) for h in range(heads)], device="cuda")
        }
    if variant not in FORWARD_ONLY:
        return {}
    draw = torch.rand if variant == "kda_varlen" else torch.zeros
    return {
        "use_qk_l2norm_in_kernel": True,
        "use_beta_sigmoid_in_kernel": True,
        "use_gate_in_kernel": True,
        "safe_gate": True,
        "lower_bound": -5.0,
        "A_log": draw(heads, device="cuda"),
        "dt_bias": draw(heads * dim, device="cuda"),
        "cu_seqlens": torch.tensor(shape.starts, device="cuda") if shape.starts else None,
    }


def make_calls(torch: Any, operators: Any, variant: str, shape: Shape) -> dict[str, Callable[[], object]]:
    """One for each of the variant's rows."""
    function = getattr(operators, FUNCTIONS[variant])
    inputs, options = make_inputs(torch, variant, shape), make_options(torch, variant, shape)

    def forward() -> None:
        with torch.no_grad():
            function(**inputs, **options)

    if variant in FORWARD_ONLY:
        return {variant: forward}
    d_output = torch.randn_like(inputs["v"])

    def both() -> None:
        torch.autograd.grad(function(**inputs, **options)[0], list(inputs.values()), d_output)

    return {variant: forward, f"{variant}-bwd": both}


def device_samples(torch: Any, call: Callable[[], object]) -> list[float]:
    filler = torch.empty(FILLER_BYTES, dtype=torch.int8, device="cuda")
    events = [
        [torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(WARM_UP_CALLS + SAMPLES)
    ]
    for start, end in events:
        filler.zero_()
        torch.cuda._sleep(WAIT_CYCLES)
        start.record()
        call()
        end.record()
    torch.cuda.synchronize()
    return [start.elapsed_time(end) for start, end in events[WARM_UP_CALLS:]]


def wall_milliseconds(torch: Any, call: Callable[[], object]) -> float:
    began = time.perf_counter()
    for _ in range(SAMPLES):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - began) * 1e3 / SAMPLES


def report(row: str, **fields: object) -> None:
    with open(os.environ.get("KERNLAP_RESULTS") or "/dev/stdout", "a") as results:
        print(json.dumps({"row": row, **fields}), file=results)


def time_variant(torch: Any, operators: Any, variant: str, shape: Shape) -> None:
    for row, call in make_calls(torch, operators, variant, shape).items():
        try:
            report(row, metric="time", samples=device_samples(torch, call), unit="ms")
            report(row, metric="wall", value=wall_milliseconds(torch, call), unit="ms")
        except Exception as error:  # with Triton 3.4 to 3.7.0 it refuses two backwards on Hopper, and says so
            reason = str(error).strip().partition("\n")[0].replace('"', "'")
            report(row, status="failed", reason=f"{type(error).__name__}: {reason}")


def tune(torch: Any, operators: Any, variant: str, shape: Shape, lock: str) -> None:
    """Triton compiles and tries many forms of a kernel at its first call, and keeps the choice on disk.
    Processes compile side by side, but take turns to try, or each would choose by the others' noise."""
    testing: Any = importlib.import_module("triton.testing")
    do_bench = testing.do_bench

    def in_turn(call: Callable[[], object], **options: object) -> object:
        call()
        with open(lock) as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            return do_bench(call, **(options | TUNING_MILLISECONDS))

    testing.do_bench = in_turn
    for call in make_calls(torch, operators, variant, shape).values():
        call()
    torch.cuda.synchronize()


def parse_line(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog='--prepare "ARGUMENTS"... tunes for several such lines at once.'
    )
    parser.add_argument("benchmark", choices=["linattn"])
    parser.add_argument("--shape", type=parse_shape, required=True)
    parser.add_argument("--variant", type=parse_variants, help="A,B; default: all that take the shape")
    parser.add_argument("--tune", metavar="LOCK", help="time nothing, and tune in turns by this file")
    for option in ("--path", "--max-time"):
        parser.add_argument(option, help="kernlap's own, and ignored")
    line = parser.parse_args(words)
    line.variant = line.variant or (["kda_varlen"] if line.shape.starts else list(FUNCTIONS))
    return line


def prepare(torch: Any, lines: list[str]) -> None:
    """A process that fails costs only time: what it left is tuned when it is timed."""
    tasks = [
        [*line.split(), "--variant", name] for line in lines for name in parse_line(line.split()).variant
    ]
    workers = max(1, min(len(os.sched_getaffinity(0)), torch.cuda.mem_get_info()[0] // TUNING_BYTES))
    with tempfile.NamedTemporaryFile() as lock, ThreadPoolExecutor(workers) as pool:
        list(
            pool.map(
                subprocess.call, [[sys.executable, __file__, *task, "--tune", lock.name] for task in tasks]
            )
        )


def main() -> int:
    line = None if sys.argv[1:2] == ["--prepare"] else parse_line(sys.argv[1:])
    try:
        torch, operators = importlib.import_module("torch"), importlib.import_module("fla.ops")
    except ImportError as error:
        print(f"flash-linear-attention cannot be imported: {error}", file=sys.stderr)
        return NOT_INSTALLED
    if line is None:
        for name in ("torch", "triton", "fla"):
            print(name, importlib.import_module(name).__version__, flush=True)
        prepare(torch, sys.argv[2:])
        return 0
    torch.manual_seed(1)
    for variant in line.variant:
        if line.tune:
            tune(torch, operators, variant, line.shape, line.tune)
        else:
            time_variant(torch, operators, variant, line.shape)
    return 0


if __name__ == "__main__":
    sys.exit(main())
