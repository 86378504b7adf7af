#!/usr/bin/env python3
"""Times flash-linear-attention on the rows of `kernlap-cuda linattn`, as the peer in `make gpu-check`.

The inputs have the same types and distributions, and a sample is also one call between two events, queued
behind an emptying of L2 and a wait. Its outputs are not checked.
"""

import argparse
import importlib
import json
import os
import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

NOT_INSTALLED = 77
WARM_UP_CALLS, SAMPLES, FILLER_BYTES = 5, 25, 256 << 20
WAIT_CYCLES = 20_000_000  # about 10 ms: Python can take longer to launch a call than the GPU to run it
FUNCTIONS = {
    "vanilla_linear_attn": "chunk_linear_attn",
    "simple_gla": "chunk_simple_gla",
    "retention": "chunk_retention",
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
    if variant not in FORWARD_ONLY:
        return {}
    heads, dim = shape.sizes[2:]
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


def report(torch: Any, row: str, call: Callable[[], object]) -> None:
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
    samples = [start.elapsed_time(end) for start, end in events[WARM_UP_CALLS:]]
    with open(os.environ.get("KERNLAP_RESULTS") or "/dev/stdout", "a") as results:
        print(json.dumps({"row": row, "samples": samples, "unit": "ms"}), file=results)


def time_variant(torch: Any, operators: Any, variant: str, shape: Shape) -> None:
    function = getattr(operators, FUNCTIONS[variant])
    inputs, options = make_inputs(torch, variant, shape), make_options(torch, variant, shape)

    def forward() -> Any:
        return function(**inputs, **options)[0]

    with torch.no_grad():
        report(torch, variant, forward)
    if variant not in FORWARD_ONLY:
        d_output = torch.randn_like(inputs["v"])
        report(
            torch, f"{variant}-bwd", lambda: torch.autograd.grad(forward(), list(inputs.values()), d_output)
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["linattn"])
    parser.add_argument("--shape", type=parse_shape, required=True)
    parser.add_argument("--variant", type=parse_variants, help="A,B; default: all that take the shape")
    arguments = parser.parse_args()
    try:
        torch, operators = importlib.import_module("torch"), importlib.import_module("fla.ops")
    except ImportError as error:
        print(f"flash-linear-attention cannot be imported: {error}", file=sys.stderr)
        return NOT_INSTALLED
    torch.manual_seed(1)
    failures = []
    for variant in arguments.variant or (["kda_varlen"] if arguments.shape.starts else FUNCTIONS):
        try:
            time_variant(torch, operators, variant, arguments.shape)
        except Exception as error:  # it refuses some variants on some GPUs, and the others still count
            reason = str(error).strip().partition("\n")[0]
            failures.append(f"{variant}: {type(error).__name__}: {reason}")
    if failures:
        print("; ".join(failures), file=sys.stderr)  # gpu-check shows only the last line
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
