"""One job on GitHub's Runner.Worker, to which this speaks as the runner's listener does."""

import json
import os
import shutil
import struct
import subprocess
import uuid
from pathlib import Path

from servers.actions import RUN

NEW_JOB, CANCEL, SHUT_DOWN = 1, 2, 4
JOB_TOKEN = "job-token-3f9a71c2"


def mapping(values):
    return {"type": 2, "map": [{"key": key, "value": str(value)} for key, value in values.items()]}


def context(value):
    if not isinstance(value, dict):
        return value
    return {"t": 2, "d": [{"k": key, "v": context(item)} for key, item in value.items()]}


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def install(kit, folder):
    """The runner works beside its own program, so each machine has a copy."""
    shutil.copytree(kit / "runner/lib/actions-runner/bin", folder / "bin", copy_function=link_or_copy)
    (folder / "externals").mkdir()
    (folder / "externals/node20").symlink_to(kit / "node")  # this runner is older than the label node24
    (folder / ".runner").write_text(json.dumps({"agentName": folder.name, "workFolder": "_work"}))


def job_message(service, job, token, inputs, attempt):
    """A job whose one step is the action."""
    github = {
        "repository": "acme/kernels",
        "repository_owner": "acme",
        "run_id": "1",
        "run_attempt": str(attempt),
        "retention_days": "10",
        "event_name": "schedule",
        "event": {"repository": {"default_branch": "main"}},
        "server_url": "http://github.localhost",  # any other is GitHub Enterprise Server to the client
        "api_url": service.url,
    }
    step = {
        "type": "action",
        "id": str(uuid.uuid4()),
        "name": "kernlap",
        "contextName": "kernlap",
        "condition": "success()",
        "reference": {
            "type": "repository",
            "repositoryType": "GitHub",
            "name": "example/kernlap",
            "ref": "v1",
        },
        "inputs": mapping({name.replace("_", "-"): value for name, value in inputs.items()}),
    }
    endpoint = {
        "name": "SystemVssConnection",
        "url": service.url,
        "authorization": {"scheme": "OAuth", "parameters": {"AccessToken": token}},
        "data": {"ResultsServiceUrl": service.url},
    }
    outputs = [
        {"key": name, "value": {"type": 3, "expr": f"steps.kernlap.outputs.{name}"}}
        for name in ("matrix", "verdict")
    ]
    return {
        "messageType": "RunnerJobRequest",
        "plan": {"planId": RUN, "planType": "actions", "version": 12},
        "timeline": {"id": str(uuid.uuid4())},
        "jobId": job,
        "jobName": "job",
        "jobDisplayName": inputs["mode"],
        "jobOutputs": {"type": 2, "map": outputs},
        "resources": {"endpoints": [endpoint]},
        "contextData": {"github": context(github), "strategy": None, "matrix": None},
        "variables": {
            "system.github.launch_endpoint": {"value": service.url},
            "system.github.results_endpoint": {"value": service.url},
            "system.github.token": {"value": JOB_TOKEN, "isSecret": True},
        },
        "steps": [step],
    }


class Job:
    """Its machine is a namespace of processes, which all die with the first."""

    def __init__(self, work, service, kit, inputs, attempt):
        routes = Path("/proc/self/net/route").read_text().splitlines()[1:]
        assert not routes, "the runner must have a network namespace of its own: use make test-runner"
        self.service, self.id = service, str(uuid.uuid4())
        self.token, machine = service.token_for(self.id), work / f"machine-{self.id[:8]}"
        install(kit, machine)
        (inward, self.channel), (self.unread, outward) = os.pipe(), os.pipe()
        command = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
        command += [machine / "bin/Runner.Worker", "spawnclient", str(inward), str(outward)]
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": machine,
            "SCRATCH": work.folder,
            "KERNLAP_LOCK_FILE": machine / "devices.lock",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "DOTNET_SYSTEM_GLOBALIZATION_PREDEFINED_CULTURES_ONLY": "false",
            "DOTNET_EnableDiagnostics": "0",
            "DOTNET_TieredPGO": "0",  # a job is over before it would pay
        }
        self.process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, pass_fds=(inward, outward)
        )
        work.background.append(self.process)
        os.close(inward)
        os.close(outward)
        self.tell(NEW_JOB, json.dumps(job_message(service, self.id, self.token, inputs, attempt)))

    def tell(self, kind, text=""):
        body = text.encode("utf-16-le")
        os.write(self.channel, struct.pack("<ii", kind, len(body)) + body)

    def pull_the_plug(self):
        self.process.kill()
        self.wait()

    def wait(self):
        self.process.wait(300)
        os.close(self.channel)
        os.close(self.unread)

    def finish(self, conclusion="succeeded"):
        self.wait()
        self.log = self.service.logs.get(self.id, "")
        print(self.log)  # pytest shows it if the test fails
        ending = self.service.endings[self.id]
        self.outputs = {name: output["value"] for name, output in ending.get("outputs", {}).items()}
        assert ending["conclusion"] == conclusion, ending["conclusion"]
        return self
