"""The manual's job array, on a Slurm of one node. tests/workflows/run keeps it in a network of its own."""

import os
import re
import shutil
import socket
import subprocess

import pytest
from projects import Project
from workspace import PROJECT, emit, wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@pytest.fixture
def slurm(work):
    if os.geteuid() or not all(map(shutil.which, ["munged", "slurmctld", "slurmd", "sbatch", "jq"])):
        pytest.skip("this needs root, jq, munge and Slurm")
    folder = work / "slurm"
    work.write(
        "slurm/slurm.conf", CONFIGURATION.format(host=socket.gethostname().split(".")[0], folder=folder)
    )
    (folder / "key").write_bytes(os.urandom(64))
    (folder / "key").chmod(0o600)
    work.env |= {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": f"{work.build / 'bin'}:{work.env['PATH']}"}
    # With no other address than this one, the resolver refuses even 127.0.0.1.
    subprocess.run(["ip", "address", "replace", "127.0.0.2/8", "dev", "lo"], check=True)
    files = {"socket": "munge.socket", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}
    munge = [
        "munged",
        "--foreground",
        "--force",
        *(f"--{name}={folder / file}" for name, file in files.items()),
    ]
    with (folder / "log").open("w") as log:
        daemons = [subprocess.Popen(munge, env=work.env, stdout=log, stderr=log)]
        try:
            wait_until((folder / "munge.socket").exists, "munge")
            for program in ("slurmctld", "slurmd"):
                daemons.append(subprocess.Popen([program, "-D"], env=work.env, stdout=log, stderr=log))
            state = ["sinfo", "--noheader", "--format=%T"]
            wait_until(
                lambda: b"idle" in subprocess.run(state, env=work.env, capture_output=True).stdout, "the node"
            )
            yield
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


def test_the_manuals_job_array_runs_every_shard_and_accounts_for_one_that_fails(work, slurm):
    command = f'[ "$variant" != broken ]; [ "$(cat built)" = "$SLURM_JOB_ID" ]; {emit()}'
    suite = {"setup": 'echo "$SLURM_JOB_ID" > built', "command": command, "variants": ["a", "b", "broken"]}
    project = Project(work, {"kernlap.yml": suite})
    (script,) = re.findall(r"```sh\n(.*?)```", (PROJECT / "docs/reference/slurm.md").read_text(), re.DOTALL)
    night = subprocess.run(
        ["bash", "-uc", script], cwd=project.folder, env=work.env, capture_output=True, text=True, timeout=240
    )
    assert night.returncode == 1, night.stderr
    rows = work.rows("--store", "store")
    assert {row["row"]: row["status"] for row in rows} == {"a": "ok", "b": "ok", "broken": "failed"}
    assert not any(row.get("trial") for row in rows)
