"""What top-kernels needs for a large trace, beside loading it whole."""

import json
import sys
from pathlib import Path

from .lab import BenchError, Cost, Lab
from .table import Table

LOAD_WHOLE = "import json, sys; json.load(open(sys.argv[1]))"


def event(category: str, name: str, start: int, duration: int, args: str) -> str:
    place = '"pid":0,"tid":7' if category == "kernel" else '"pid":9,"tid":1'
    times = f'"ts":{start},"dur":{duration}'
    return f'{{"ph":"X","cat":"{category}","name":"{name}",{place},{times},"args":{{{args}}}}},\n'


def write_trace(path: Path, calls: int) -> None:
    with path.open("w") as file:
        file.write('{"traceEvents":[\n')
        for call in range(calls):
            start, link = 1_700_000_000_000_000 + 100 * call, f'"correlation":{call + 1}'
            shapes = f'"Input Dims":[[{64 << call % 8},512],[512,512]],"Input type":["float","float"]'
            file.write(event("cpu_op", "aten::mm", start, 20, shapes))
            file.write(event("cuda_runtime", "cudaLaunchKernel", start + 5, 5, link))
            file.write(event("kernel", "sgemm_128x64_nn", start + 30, 40 + call % 13, f'{link},"device":0'))
            if call % 100 == 0:
                file.write(event("kernel", "ncclDevKernel_AllReduce", start + 35, 300, '"device":0'))
        file.write('{"ph":"M"}]}\n')


def analyse(lab: Lab, trace: Path, calls: int) -> Cost:
    cost = lab.cost("top-kernels", trace, "--top=8", "--format=json")
    (report,) = json.loads((lab.folder / "output").read_text())["traces"]
    if sum(kernel["count"] for kernel in report["kernels"]) != calls:
        raise BenchError(f"top-kernels did not find all {calls} calls")
    return cost


def measure(lab: Lab) -> list[Table]:
    rows, trace, few = [], lab.folder / "trace.json", lab.size(300_000, smoke=10)
    for calls in few, 10 * few:
        write_trace(trace, calls)
        costs = {"`top-kernels`": analyse(lab, trace, calls)}
        if calls == few:  # the larger would take most of a machine's memory
            costs["Peer: Python's `json.load` alone"] = lab.cost(sys.executable, "-c", LOAD_WHOLE, trace)
        size = [f"{calls:,}", f"{trace.stat().st_size / 1e6:,.0f} MB"]
        for reader, cost in costs.items():
            rows.append([reader, *size, f"{cost.cpu_seconds:.1f} s", f"{cost.peak_megabytes:,.0f} MB"])
    return [Table("Large traces", ["Read by", "Matmul calls", "File", "CPU time", "Peak memory"], rows)]
