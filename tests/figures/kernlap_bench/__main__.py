"""The command behind `make bench`."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import history, kernels, machine, packing, paired, rows, scale, serving, traces
from .lab import BenchError, Lab
from .table import Table

FIGURES: dict[str, Callable[[Lab], list[Table]]] = {
    "machine": machine.measure,
    "paired": paired.measure,
    "history": history.measure,
    "packing": packing.measure,
    "scale": scale.measure,
    "rows": rows.measure,
    "traces": traces.measure,
    "kernels": kernels.measure,
    "serving": serving.measure,
}


def existing(name: str) -> Path:
    if not Path(name).exists():
        raise argparse.ArgumentTypeError(f"{name} does not exist")
    return Path(name).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description="Measures the manual's figures.")
    parser.add_argument("figures", nargs="*", help=f"by default all: {', '.join(FIGURES)}")
    parser.add_argument("--bin", type=existing, required=True, help="the folder of the programs")
    parser.add_argument("--durations", type=existing, nargs="*", default=[], help="JSON: names and seconds")
    parser.add_argument("--histories", type=existing, nargs="*", default=[], help="results of many runs")
    parser.add_argument("--update", type=existing, metavar="PAGE", help="also replace this page's tables")
    parser.add_argument("--smoke", action="store_true", help="tiny sizes, only to see that it works")
    options = parser.parse_args()
    for name in options.figures:
        if name not in FIGURES:
            parser.error(f'there is no figure "{name}"; choose from {", ".join(FIGURES)}')
    return options


def main() -> int:
    options, status = parse_options(), 0
    for name in options.figures or FIGURES:
        try:
            with tempfile.TemporaryDirectory(prefix="kernlap-bench-") as folder:
                lab = Lab(options.bin, Path(folder), options.durations, options.histories, options.smoke)
                tables = FIGURES[name](lab)
            for table in tables:
                print(f"## {table.heading}\n\n{table.markdown()}", flush=True)
                if options.update:
                    options.update.write_text(table.put_in(options.update.read_text("utf-8")), "utf-8")
        except BenchError as error:
            print(f"make bench: {name}: {error}", file=sys.stderr)
            status = 1
    return status


sys.exit(main())
