"""Opens the device that was asked for and no other, and knows which precisions it has."""

from __future__ import annotations

import platform
import re
import sys
from pathlib import Path

from . import memory
from .errors import Unusable
from .pytorch import torch


class Cpu:
    place = "cpu"

    def __init__(self) -> None:
        found = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
        self.name = found[1].strip() if found else platform.machine()
        self.description = f"{self.name}, {torch.get_num_threads()} threads"
        memory.keep_freed_blocks()
        memory.limit_to_available()

    def wait(self) -> None:
        """A CPU's operators have finished when they return."""

    def select(self, precision: str) -> str | None:
        """Makes it the precision in use, or says why it cannot be."""
        if precision == "tf32":
            return "tf32 needs NVIDIA's tensor cores"
        if precision == "fp32":
            return None
        # Without the instructions PyTorch either refuses or emulates, and emulation is not worth timing.
        is_native = getattr(torch.ops.mkldnn, f"_is_mkldnn_{precision}_supported", None)
        if is_native and is_native():
            return None
        return f"PyTorch {torch.__version__} has no native {precision} on this CPU"


class Gpu:
    place = "cuda"  # ROCm's PyTorch uses this name too

    def __init__(self, backend: str) -> None:
        self.backend, toolkit = backend, {"cuda": "CUDA", "hip": "ROCm"}[backend]
        build = f"PyTorch {torch.__version__} of {sys.executable}"
        if not getattr(torch.version, backend, None):
            raise Unusable(f"{build} is not built for {toolkit}; name one that is in KERNLAP_PYTHON")
        if not torch.cuda.is_available():
            raise Unusable(f"{build} finds no usable {toolkit} device")
        self.name: str = torch.cuda.get_device_name()
        self.description = f"{self.name}, {toolkit} {getattr(torch.version, backend)}"

    def wait(self) -> None:
        torch.cuda.synchronize()

    def select(self, precision: str) -> str | None:
        """Makes it the precision in use, or says why it cannot be."""
        if self.backend == "hip" and precision == "tf32":
            return "tf32 needs NVIDIA's tensor cores"
        if self.backend == "cuda" and precision in ("tf32", "bf16"):
            major, minor = torch.cuda.get_device_capability()
            if major < 8:
                return f"{precision} needs compute capability 8.0, and {self.name} has {major}.{minor}"
        # By default cuDNN would use TF32 for fp32.
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = precision == "tf32"
        return None


def open_device(backend: str) -> Cpu | Gpu:
    """Also multiplies on it: a build that lacks this GPU's code fails only at its first kernel."""
    try:
        device = Cpu() if backend == "cpu" else Gpu(backend)
        ones = torch.ones(64, 64, device=device.place)
        if not (ones @ ones == 64).all():
            raise Unusable(f"{device.name} multiplies matrices wrongly")
    except RuntimeError as error:
        raise Unusable(f"the {backend} device does not work: {error}") from error
    return device
