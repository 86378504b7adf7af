"""The release workflow, and a nightly that uses what it published."""

import hashlib
import re
import shutil
import subprocess

import pytest
from consumer import NIGHTLY, Consumer
from releases import Releases
from servers.git import GitServer
from source_copy import copy_source
from workspace import PROJECT, Workspace

(VERSION,) = re.findall(r"^VERSION := (.*)", (PROJECT / "Makefile").read_text(), re.MULTILINE)


@pytest.fixture
def github(serve, certificate):
    return serve(Releases(certificate))


@pytest.fixture
def push_tag(build, work, serve, github, certificate, action, runner_home):
    """Runs the workflow in kernlap's own repository."""
    (work / "upstream").mkdir()
    upstream = Workspace(build, work / "upstream")
    kernlap = Consumer(upstream, serve(GitServer(upstream / "server")), action, runner_home)
    copy_source(kernlap.folder)
    # There is no Docker, and no aarch64 runner.
    kernlap.edit_workflow("release.yml", r"    container:\n.*?\n|, ubuntu-[0-9.]+-arm", "")
    kernlap.commit()
    env = {"GITHUB_SERVER_URL": github.url, "SSL_CERT_FILE": certificate, "GPU_BACKENDS": "none"}
    yield lambda tag: kernlap.run(
        "release.yml", "push", 1, payload={"ref": f"refs/tags/{tag}"}, env=env, token=github.TOKEN
    )
    upstream.end_background_tools()


def test_a_tag_is_published_with_checksums_and_a_nightly_then_builds_nothing(
    push_tag, github, consumer, certificate
):
    assert push_tag(f"v{VERSION}").results["publish"] == "success"
    assert (github.release["tag_name"], github.release["draft"]) == (f"v{VERSION}", False)
    sums = dict(reversed(line.split()) for line in github.assets["SHA256SUMS"].decode().splitlines())
    assert sorted(name.rpartition(".")[2] for name in sums) == ["deb", "gz"]
    assert sums == {
        name: hashlib.sha256(content).hexdigest()
        for name, content in github.assets.items()
        if name != "SHA256SUMS"
    }

    (release,) = re.findall(r"release: (\S+@sha256:\S+)", github.release["body"])
    consumer.init("matrix/linattn.yml")
    consumer.configure(NIGHTLY, release=release, benchmarks=True, dashboard=True)
    shutil.copytree(PROJECT / "matrix", consumer.folder / "matrix")
    consumer.commit()
    github.requests.clear()
    env = {"CURL_CA_BUNDLE": certificate, "NVCC": "", "HIPCC": ""}
    night = consumer.run(
        NIGHTLY, "workflow_dispatch", 1, inputs={"platforms": "cpu", "variants": "kda"}, env=env
    )
    for job in ("plan", "run", "collect", "dashboard"):
        assert night.results[job] == "success"
        assert f"of {release}" in night.said(job) and "Building" not in night.said(job)
    assert consumer.stored(1) == {"kda": "ok", "kda-bwd": "ok"}
    assert github.requests and not any("Authorization" in request.headers for request in github.requests)


def test_a_tag_that_is_not_the_version_publishes_nothing(push_tag, github):
    night = push_tag("v99.0.0")
    assert f"the Makefile has VERSION := {VERSION}" in night.errors("package")
    assert not github.requests


def test_a_published_release_is_never_replaced(work, github, certificate):
    env = work.env | {
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_REPOSITORY": "acme/kernels",
        "HOME": work.folder,
    }
    env |= {"GITHUB_REF_NAME": "v1", "GH_TOKEN": github.TOKEN, "SSL_CERT_FILE": certificate}
    for content, status in (("first", 0), ("second", 1)):
        for name in ("kernlap-1.tar.gz", "kernlap_1.deb"):
            work.write(name, content)
        assert (
            subprocess.call([PROJECT / ".github/scripts/publish-release"], cwd=work.folder, env=env) == status
        )
        assert (github.assets["kernlap_1.deb"], github.release["draft"]) == (b"first", False)
