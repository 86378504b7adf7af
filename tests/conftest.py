"""Fixtures that every scenario shares."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    """The build under test: its programs are in bin/, and test-only ones in tests/."""
    default = Path(__file__).parent.parent / "build/sanitize"
    return Path(os.environ.get("KERNLAP_BUILD", default)).resolve()
