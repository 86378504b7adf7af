"""Fixtures that every scenario shares."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build():
    """The build under test: its programs are in bin/, and test-only ones in tests/."""
    default = Path(__file__).parent.parent / "build/sanitize"
    return Path(os.environ.get("KERNLAP_BUILD", default)).resolve()


def pytest_unconfigure(config):
    """Ends with one line of counts, which CI adds to those of the linters."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        passed, failed, errors, skipped = (
            len(reporter.stats.get(name, [])) for name in ("passed", "failed", "error", "skipped")
        )
        print(f"tests: {passed} passed, {failed + errors} failed, {skipped} skipped")
