"""Writes each row as result lines, and as a line of the table."""

from __future__ import annotations

import json
import os
import statistics

from .catalog import MODELS, Case
from .errors import Unusable


def append(lines: list[dict[str, object]]) -> None:
    path = os.environ.get("KERNLAP_RESULTS")
    if not path:
        return
    try:
        with open(path, "a", encoding="utf-8") as results:
            results.write("".join(json.dumps(line) + "\n" for line in lines))
    except OSError as error:
        raise Unusable(f'cannot write KERNLAP_RESULTS, "{path}": {error.strerror}') from error


class Report:
    def __init__(self, case: Case, device: str) -> None:
        self.case, self.device = case, device
        self.params = {"precision": case.precision, "batch": str(case.batch), "size": str(case.size)}
        if case.model.layers != MODELS[case.name].layers:
            self.params["layers"] = str(case.model.layers)
        self.all_well = True

    def measured(self, mode: str, milliseconds: list[float]) -> None:
        median = statistics.median(milliseconds)
        rate = self.case.batch / median * 1e3
        spread = f"{min(milliseconds):.2f} to {max(milliseconds):.2f} ms"
        self.write(
            mode,
            f"{median:10.2f} ms {rate:10.2f} samples/s   ({spread})",
            {"metric": "time", "samples": [round(sample, 5) for sample in milliseconds], "unit": "ms"},
            {"metric": "throughput", "value": rate, "unit": "samples/s", "better": "higher"},
        )

    def unmeasured(self, mode: str, status: str, reason: str) -> None:
        self.all_well &= status == "skipped"
        self.write(mode, f"{status}: {reason}", {"status": status, "reason": reason})

    def write(self, mode: str, text: str, *lines: dict[str, object]) -> None:
        row = f"{self.case.name}-{mode}"
        append([{"row": row, "params": self.params, **line, "device": self.device} for line in lines])
        print(f"  {row:24}{text}", flush=True)
