"""Runs a benchmark program, and reads and writes its files."""

import array
import ast
import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

PROJECT = Path(__file__).resolve().parents[2]
QUICKLY = ("--max-time", "2ms")


class Ran(NamedTuple):
    status: int
    out: str
    err: str
    lines: list


def run(program, folder, *arguments, results="results.jsonl", env=None, **options):
    """Runs in `folder`. `lines` has every result line that is there afterwards."""
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [program, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"KERNLAP_RESULTS": results} | (env or {}),
        stderr=subprocess.PIPE,
        text=True,
        timeout=120,
        **options,
    )
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    path = Path(folder, results)
    lines = [json.loads(line) for line in path.read_text().splitlines()] if path.is_file() else []
    return Ran(done.returncode, done.stdout, done.stderr, lines)


def write_npy(path, shape, values, descr="<f4"):
    header = repr({"descr": descr, "fortran_order": False, "shape": tuple(shape)}).encode() + b"\n"
    elements = array.array({"<f4": "f", "<f8": "d", "<i4": "i"}[descr], values)
    path.write_bytes(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + elements.tobytes())


def read_npy(path):
    """The shape and the flat values."""
    raw = path.read_bytes()
    assert raw[:8] == b"\x93NUMPY\1\0"
    end = 10 + int.from_bytes(raw[8:10], "little")
    header = ast.literal_eval(raw[10:end].decode())
    assert header["fortran_order"] is False
    return header["shape"], list(array.array({"<f4": "f", "<i4": "i"}[header["descr"]], raw[end:]))
