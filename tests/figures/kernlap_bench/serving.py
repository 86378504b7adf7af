"""The bias that cold workers leave in a server's figure, with a narrow warm-up and with ours."""

import re
import subprocess

from .lab import BenchError, Lab
from .table import Table

WORKERS = 8


def throughput(lab: Lab, warmed_workers: int) -> float:
    """Of a server that has only just started."""
    pace = lab.size([], smoke=["--cold-start=1ms", "--token-time=1ms"])
    command = [str(lab.programs / "kernlap-example-server"), f"--workers={WORKERS}", *pace]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline() if server.stdout else "")
            if not url:
                raise BenchError("the example server did not start")
            lines = lab.result_lines(
                "kernlap-serving", "--url", url[0], "--batch=1", "--workers", warmed_workers
            )
        finally:
            server.terminate()
    return float(next(line["value"] for line in lines if line["metric"] == "throughput"))


def measure(lab: Lab) -> list[Table]:
    widths = {"As wide as the batch: `--workers 1`": 1, f"Of every worker: `--workers {WORKERS}`": WORKERS}
    rows = [[name, f"{throughput(lab, width):.0f}"] for name, width in widths.items()]
    return [Table("Cold workers", ["Warm-up", "tok/s"], rows)]
