"""A real git server: `git http-backend` behind token authentication."""

import base64
import os
import subprocess

from servers.base import Reply, Server


def is_push(request):
    return request.path.endswith("/git-receive-pack")


class GitServer(Server):
    WRITE_TOKEN = "write-token-51c1f0b2"
    READ_TOKEN = "read-token-9d27e6aa"

    def __init__(self, root, certificate=None, name="acme/kernels", init_options=()):
        super().__init__(certificate)
        self.root, self.repository, self.store = root, root / name, f"{self.url}/{name}"
        subprocess.run(["git", "init", "--quiet", "--bare", *init_options, self.repository], check=True)

    def hook(self, name, script):
        path = self.repository / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def answer(self, request):
        given = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic "))
        token = given.decode().partition(":")[2]
        if token not in (self.WRITE_TOKEN, self.READ_TOKEN):
            return Reply(401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        if token == self.READ_TOKEN and "git-receive-pack" in request.path:
            return Reply(403)
        return self.run_backend(request)

    def run_backend(self, request):
        path, _, query = request.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": self.root,
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "token",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "CONTENT_LENGTH": str(len(request.body)),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=request.body, env=variables, capture_output=True, check=False
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        headers.pop("Content-Length", None)
        return Reply(int(headers.pop("Status", "200").split()[0]), body, headers)
