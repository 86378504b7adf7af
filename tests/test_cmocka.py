"""Runs each cmocka program once, and reports each of its cases as a test."""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest

SOURCES = sorted(Path(__file__).parent.glob("*/test_*.c"))
CASES = [
    (source.stem, case)
    for source in SOURCES
    for case in re.findall(r"cmocka_unit_test\w*\(\s*(\w+)", source.read_text())
]


@functools.cache
def run(program):
    environment = os.environ | {"CMOCKA_MESSAGE_OUTPUT": "STDOUT"}
    done = subprocess.run([program], env=environment, capture_output=True, text=True, timeout=600)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(("program", "case"), CASES)
def test_case(build, program, case):
    _, output = run(build / "tests" / program)
    assert f"[       OK ] {case}\n" in output, output


@pytest.mark.parametrize("program", [source.stem for source in SOURCES])
def test_program_ends_cleanly(build, program):
    """A leak shows only here, after every case has passed."""
    status, output = run(build / "tests" / program)
    assert status == 0, output
