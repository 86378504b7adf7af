"""Fixtures that every scenario shares."""

import os
from pathlib import Path

import pytest
from servers.base import make_certificate
from workspace import Workspace


@pytest.fixture(scope="session")
def build():
    """The build under test: its programs are in bin/, and test-only ones in tests/."""
    default = Path(__file__).parent.parent / "build/sanitize"
    return Path(os.environ.get("KERNLAP_TESTED_BUILD", default)).resolve()


@pytest.fixture
def work(build, tmp_path):
    """A scratch folder in which a scenario drives the real tools."""
    workspace = Workspace(build, tmp_path)
    yield workspace
    workspace.end_background_tools()


@pytest.fixture
def serve():
    """Starts a server on loopback for the length of the test."""
    started = []

    def start(server):
        started.append(server.start())
        return server

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


def pytest_unconfigure(config):
    """Ends with one line of counts, which CI adds to those of the linters."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(name, [])) for name in ("passed", "failed", "error", "skipped")
        )
        print(f"tests: {passed} passed, {failed + errors} failed, {skipped} skipped")
