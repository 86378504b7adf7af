"""What GitHub's runner talks to in one workflow run: it serves actions, and takes logs and artifacts."""

import base64
import hashlib
import io
import itertools
import json
import re
import threading
import time
import zipfile
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from servers.base import Reply, Server

RUN = "11111111-2222-3333-4444-555555555555"


def answer_with(message, status=200):
    return Reply(status, json.dumps(message).encode(), {"Content-Type": "application/json"})


def refuse(status, why):
    return answer_with({"msg": why}, status)


@dataclass
class Artifact:
    id: int
    name: str
    job: str
    expires: str = None
    data: bytes = b""
    is_final: bool = False
    blocks: dict = field(default_factory=dict)

    def files(self):
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


class ActionsService(Server):
    """`fault(call, name)` may give a Reply in place of the service's own."""

    def __init__(self, tarballs):
        super().__init__()
        self.tarballs, self.fault = tarballs, lambda call, name: None
        self.artifacts, self.created, self.jobs, self.logs, self.endings = {}, [], {}, {}, {}
        self.ids, self.lock = itertools.count(1), threading.Lock()

    def token_for(self, job, seconds=120):
        claims = {
            "scp": f"Actions.GenericRead:{RUN} Actions.Results:{RUN}:{job}",
            "exp": int(time.time()) + seconds,
        }
        parts = [json.dumps(part).encode() for part in ({"typ": "JWT", "alg": "HS256"}, claims)] + [
            b"made up"
        ]
        token = ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
        self.jobs[token] = job
        return token

    def add(self, name, files):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
        self.artifacts[name] = Artifact(next(self.ids), name, RUN, data=data.getvalue(), is_final=True)

    def finished(self, prefix=""):
        return [a for a in list(self.artifacts.values()) if a.is_final and a.name.startswith(prefix)]

    def answer(self, request):
        url = urlsplit(request.path)
        first, last = url.path.split("/")[1], url.path.split("/")[-1]
        job = self.jobs.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
        with self.lock:
            if first == "tarball":
                return Reply(body=self.tarballs[last])
            if first == "blob":
                return self.fault(request.method, last) or self.blob(request, last, parse_qs(url.query))
            if first == "log":
                self.logs[last] = self.logs.get(last, "") + request.body.decode(errors="replace")
                return Reply(201)
            if not job:
                return refuse(401, "no token")
            message = json.loads(request.body or "{}")
            if "ArtifactService" in url.path:
                return self.fault(last, message.get("name", "")) or self.artifact_call(last, message, job)
            return self.runner_call(last, message, job)

    def runner_call(self, call, message, job):
        if call == "actions":
            return answer_with({"actions": dict(map(self.resolve, message["actions"]))})
        if call == "completejob":
            self.endings[job] = message
        if call == "GetStepLogsSignedBlobURL":
            return answer_with({"logs_url": f"{self.url}/log/{job}", "soft_size_limit": 1 << 30})
        return answer_with(
            {"ok": True, "logs_url": f"{self.url}/log/other", "summary_url": f"{self.url}/log/other"}
        )

    def resolve(self, wanted):
        name, version = wanted["action"], wanted["version"]
        url = f"{self.url}/tarball/{name.split('/')[1]}@{version}"
        found = {"name": name, "resolved_name": name, "resolved_sha": "0" * 40, "version": version}
        return f"{name}@{version}", found | {"tar_url": url, "zip_url": url}

    def blob(self, request, name, query):
        """Azure's Put Blob, Put Block, Put Block List and Get Blob."""
        artifact, part = self.artifacts.get(name), query.get("comp")
        if not artifact or "Authorization" in request.headers:
            return Reply(403)
        if request.method == "GET":
            return Reply(body=artifact.data, headers={"Content-Type": "application/zip"})
        if part == ["block"]:
            artifact.blocks[query["blockid"][0]] = request.body
        elif part == ["blocklist"]:
            artifact.data = b"".join(
                map(artifact.blocks.get, re.findall(r"<Latest>(.*?)<", request.body.decode()))
            )
        elif request.headers.get("x-ms-blob-type") == "BlockBlob" and "Content-Length" in request.headers:
            artifact.data = request.body
        else:
            return Reply(400)
        return Reply(201)

    def artifact_call(self, call, message, job):
        """GitHub's client passes the same checks as ours, which keeps them honest."""
        if call == "ListArtifacts":
            listed = [a for a in self.finished() if message.get("name_filter", a.name) == a.name]
            listed = [a for a in listed if message.get("id_filter", str(a.id)) == str(a.id)]
            return answer_with({"artifacts": [self.describe(artifact) for artifact in listed]})
        name = message["name"]
        owner, url = message["workflow_job_run_backend_id"], f"{self.url}/blob/{name}?sig=made-up"
        if call == "CreateArtifact":
            if name in self.artifacts:
                return refuse(409, "an artifact with this name already exists on the workflow run")
            if (owner, message["version"], message["mime_type"]) != (job, 7, "application/zip"):
                return refuse(400, "malformed")
            self.artifacts[name] = Artifact(next(self.ids), name, job, message.get("expires_at"))
            self.created.append(name)
            return answer_with({"ok": True, "signed_upload_url": url})
        artifact = self.artifacts.get(name)
        if not artifact or (message["workflow_run_backend_id"], owner) != (RUN, artifact.job):
            return refuse(404, "artifact not found")
        if call == "FinalizeArtifact":
            digest = f"sha256:{hashlib.sha256(artifact.data).hexdigest()}"
            artifact.is_final = (message["size"], message["hash"]) == (str(len(artifact.data)), digest)
            return answer_with({"ok": artifact.is_final, "artifact_id": str(artifact.id)})
        if call == "DeleteArtifact":
            del self.artifacts[name]
            return answer_with({"ok": True, "artifact_id": str(artifact.id)})
        return answer_with({"signed_url": url})

    def describe(self, artifact):
        owner = {"workflow_run_backend_id": RUN, "workflow_job_run_backend_id": artifact.job}
        return owner | {
            "database_id": str(artifact.id),
            "name": artifact.name,
            "size": str(len(artifact.data)),
        }
