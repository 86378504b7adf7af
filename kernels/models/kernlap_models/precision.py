"""Checks a lower precision against the same network in fp32, on the host. None of this is timed."""

from __future__ import annotations

from .errors import Incorrect
from .pytorch import Module, Tensor, torch
from .workload import Workload, batch_norms, make_network_and_inputs

# Of the error's L2 norm, as a share of the reference's. The worst of the suite's 13 models, at its CPU sizes
# in PyTorch 2.13, was 0.17% in fp16 and 1.4% in bf16. Six times that leaves room for a GPU's other orders of
# summing. tf32 is not measured. It has fp16's 11 bits, but if they are cut off, the errors add up.
TOLERANCES = {"fp16": 0.01, "bf16": 0.08, "tf32": 0.04}


def first_sample(batch: Tensor) -> Tensor:
    """Outside training the samples are independent, and the host is too slow for a GPU's whole batch."""
    return batch[:1].to("cpu", torch.float32 if batch.is_floating_point() else batch.dtype, copy=True)


def make_reference(workload: Workload) -> Module:
    """It is drawn again from the seed, so it owes nothing to the cast, and takes no memory on a GPU."""
    reference, _ = make_network_and_inputs(workload.case._replace(batch=1), workload.seed)
    for name, statistics in workload.network.named_buffers():
        reference.get_buffer(name).copy_(statistics)
    return reference.eval()


def parts_to_compare(network: Module) -> dict[str, Module]:
    """With random weights, batch normalization magnifies any rounding from layer to layer: a sound ResNet-50
    in fp16 ends 35% from fp32. So there each layer is compared by itself, on the input that it got."""
    if not batch_norms(network):
        return {"": network}
    return {name: layer for name, layer in network.named_modules() if not any(True for _ in layer.children())}


class Comparison:
    """Follows the calls of one part, and keeps the error of each."""

    def __init__(self, part: Module, reference: Module) -> None:
        self.reference = reference
        self.errors: list[float] = []
        self.hooks = [part.register_forward_pre_hook(self.before), part.register_forward_hook(self.after)]

    def before(self, _: Module, inputs: tuple[Tensor]) -> None:
        """The part may overwrite its input."""
        self.expected = self.reference(first_sample(inputs[0]))

    def after(self, _: Module, _inputs: tuple[Tensor], output: Tensor) -> None:
        error = (first_sample(output) - self.expected).norm() / self.expected.norm().clamp(min=1e-8)
        self.errors.append(float(error.nan_to_num(nan=float("inf"), posinf=float("inf"))))
        del self.expected


def require_near_fp32(workload: Workload) -> str:
    """The weights must be untrained. Returns what was found, for a person."""
    workload.prepare_inference()
    references = dict(make_reference(workload).named_modules())
    parts = parts_to_compare(workload.network)
    comparisons = {name: Comparison(part, references[name]) for name, part in parts.items()}
    try:
        workload.infer()
    finally:
        for comparison in comparisons.values():
            for hook in comparison.hooks:
                hook.remove()
    tolerance = TOLERANCES[workload.case.precision]
    found = [
        (error, f"the output{name and ' of '}{name} is {error:.2%} from fp32's")
        for name, comparison in comparisons.items()
        for error in comparison.errors
    ]
    for error, text in found:
        if error > tolerance:
            raise Incorrect(f"{text}, but {workload.case.precision} may be {tolerance:.0%} off")
    return max(found)[1]
