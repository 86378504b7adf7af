"""The action's step that finds its programs, given a release of stand-in programs."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from releases import Releases
from servers.base import Reply
from test_release_workflow import VERSION
from workspace import PROJECT

NAME = f"kernlap-{VERSION}-linux-{os.uname().machine}"
TARBALL = f"{NAME}.tar.gz"
PROGRAMS = [path.stem for path in (PROJECT / "tools").glob("*.c")] + ["kernlap-cpu"]


def digest(content):
    return hashlib.sha256(content).hexdigest()


class Step:
    def __init__(self, work, github, certificate):
        self.work, self.github, self.certificate = work, github, certificate
        self.publish("true")

    def publish(self, script):
        for program in PROGRAMS:
            self.work.script(f"{NAME}/bin/{program}", script)
        tarball = Path(shutil.make_archive(self.work / NAME, "gztar", self.work.folder, NAME)).read_bytes()
        sums = f"{digest(tarball)}  {TARBALL}\n".encode()
        self.url = self.github.publish({TARBALL: tarball, "SHA256SUMS": sums})
        self.pinned = f"{self.url}@sha256:{digest(sums)}"

    def run(self, release, status=0, mode="plan", **env):
        folder = Path(tempfile.mkdtemp(dir=self.work.folder))
        (folder / "plan").mkdir()
        (folder / "plan/plan.json").touch()
        (folder / "plan/run-shard").write_text("#!/bin/sh\nexit 126\n")  # as of another architecture
        variables = {
            "KERNLAP_MODE": mode,
            "KERNLAP_RELEASE": release,
            "KERNLAP_FOLDER": folder,
            "KERNLAP_BIN_DIR": "",
            "KERNLAP_BENCHMARKS": "true",
            "GITHUB_OUTPUT": folder / "outputs",
            "RUNNER_TOOL_CACHE": self.work / "cache",
            "CURL_CA_BUNDLE": self.certificate,
            "GPU_BACKENDS": "none",
        }
        done = subprocess.run(
            [PROJECT / ".github/scripts/find-tools"],
            env=self.work.env | variables | env,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        if status == 0:
            self.outputs = dict(line.split("=", 1) for line in (folder / "outputs").read_text().splitlines())
        return done.stdout + done.stderr


@pytest.fixture
def step(work, serve, certificate):
    return Step(work, serve(Releases(certificate)), certificate)


def test_it_outlasts_a_server_error_and_a_pinned_release_then_comes_from_the_cache(step, work):
    step.github.faults.append(Reply(503))
    assert step.pinned in step.run(step.url + "/")
    step.github.requests.clear()
    step.run(step.pinned)
    assert step.outputs["bin-dir"].startswith(str(work / "cache")) and not step.github.requests


@pytest.mark.parametrize("cache", ["cache", "/dev/null/cannot-be-made"])
def test_a_shard_job_takes_its_benchmarks_and_a_runner_that_works_from_it(step, work, cache):
    assert "Building" not in step.run(step.pinned, mode="run", RUNNER_TOOL_CACHE=work / cache)
    assert Path(step.outputs["benchmark-path"], "kernlap-cpu").exists()
    assert subprocess.call([Path(step.outputs["bin-dir"], "run-shard")]) == 0


def test_a_runner_with_a_gpu_toolkit_builds_the_benchmarks_that_the_release_lacks(step):
    said = step.run(step.pinned, status=2, mode="run", GPU_BACKENDS="cuda", NVCC="false", CC="false")
    assert "no program for this runner's GPU toolkit" in said and "cannot build benchmarks" in said


def test_a_changed_tarball_is_neither_run_nor_cached(step, work):
    sums = step.github.assets["SHA256SUMS"]
    pinned = step.pinned
    step.publish(f"touch {work}/ran")
    assert "but the input release says" in step.run(pinned, status=2)
    step.github.assets["SHA256SUMS"] = sums
    for release in (pinned, step.url):
        assert "but SHA256SUMS says" in step.run(release, status=2)
    assert not (work / "ran").exists() and not (work / "cache").exists()


def test_without_a_pin_it_is_not_sent_on_to_plain_http(step, serve):
    plain = serve(Releases())
    step.github.faults.append(Reply(302, headers={"Location": f"{plain.url}/storage/SHA256SUMS"}))
    assert "cannot download" in step.run(step.url, status=2) and not plain.requests
    mirror = plain.publish(step.github.assets)
    assert "use https, or add @sha256" in step.run(mirror, status=2)
    step.run(step.pinned.replace(step.url, mirror))


def test_what_is_wrong_with_a_release_is_said(step):
    assert "must be a URL" in step.run("v0.1.0", status=2)
    assert "sesame" not in step.run(step.url.replace("//", "//me:sesame@"), status=2)
    assert "64 hexadecimal digits" in step.run(step.pinned[:-1], status=2)
    assert "404); is that release published" in step.run(step.url + "0", status=2)
    step.publish("echo version GLIBC_2.35 not found >&2; exit 1")
    assert "GLIBC_2.35 not found" in step.run(step.url, status=2)
    step.github.assets["SHA256SUMS"] = f"{digest(b'')}  kernlap-0.0.1-linux-s390x.tar.gz\n".encode()
    said = step.run(step.url, status=2)
    assert f"has no {TARBALL}" in said and "It lists: kernlap-0.0.1-linux-s390x.tar.gz" in said
