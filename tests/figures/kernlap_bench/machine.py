"""What the timings were taken on."""

import os
import platform
import re
from pathlib import Path

from .lab import Lab
from .table import Table


def measure(lab: Lab) -> list[Table]:
    processor = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", processor, re.MULTILINE)
    vectors = [name for name in ("avx2", "avx512f") if re.search(rf"\b{name}\b", processor)]
    row = [
        model[1] if model else platform.machine(),
        str(len(os.sched_getaffinity(0))),
        ", ".join(vectors) or "neither",
        lab.run(os.environ.get("CC", "cc"), "--version").read_text().splitlines()[0],
        platform.python_version(),
    ]
    return [Table("The machine", ["Processor", "CPUs", "AVX2, AVX-512", "Compiler", "Python"], [row])]
