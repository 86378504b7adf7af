"""A consumer repository and its git server. The runner's tool cache lasts from test to test."""

import pytest
from consumer import Consumer, publish
from servers.git import GitServer


@pytest.fixture(scope="session")
def action(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("kernlap"))


@pytest.fixture(scope="session")
def runner_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def consumer(work, serve, action, runner_home):
    return Consumer(work, serve(GitServer(work / "server")), action, runner_home)
