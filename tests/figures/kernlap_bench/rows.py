"""What each tool costs for one unit of very many rows."""

import shutil

from .lab import Cost, Lab
from .table import Table


def night_costs(lab: Lab, row_count: int) -> dict[str, Cost]:
    """Of the last of three nights. The suite names every row."""
    names, store = [f"kernel{i}" for i in range(row_count)], f"--store=wide{row_count}"
    lab.write_lines("lines", ({"row": name, "value": 1.5, "unit": "ms"} for name in names))
    lab.plan({"command": 'cat lines >>"$KERNLAP_RESULTS"', "variants": ["wide"], "rows": names})
    night = ["--plan=plan.json", "--results=results"]
    steps: dict[str, list[str]] = {
        "compute-matrix": ["suite.yml", "--out=plan.json", store],
        "run-shard": ["--plan=plan.json", "--shard=all", "--out=results"],
        "expand-expected": night,
        "convert-results": night,
        "upload-results": [*night, store],
        "compare-results": [*night, store],
        "build-dashboard": [store, f"--out=site{row_count}"],
    }
    for _ in range(3):
        shutil.rmtree(lab.folder / "results", ignore_errors=True)
        costs = {f"`{tool}`": lab.cost(tool, *options) for tool, options in steps.items()}
    return costs


def measure(lab: Lab) -> list[Table]:
    row_count = lab.size(1000, smoke=1)
    small, large = (night_costs(lab, row_count * times) for times in (1, 10))
    rows = [[tool, f"{small[tool].cpu_seconds:.2f} s", f"{large[tool].cpu_seconds:.2f} s"] for tool in large]
    return [Table("A unit of many rows", ["Tool", "1,000 rows", "10,000 rows"], rows)]
