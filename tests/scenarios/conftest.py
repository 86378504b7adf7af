"""A scratch folder in which a scenario drives the real tools."""

import pytest
from workspace import Workspace


@pytest.fixture
def work(build, tmp_path):
    workspace = Workspace(build, tmp_path)
    yield workspace
    workspace.end_background_tools()
