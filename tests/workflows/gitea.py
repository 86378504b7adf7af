"""A real Gitea on loopback, with one repository."""

import json
import os
import socket
import subprocess
import urllib.request

from workspace import wait_until

SETTINGS = """\
WORK_PATH = {root}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = {root}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, root):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.root, self.url = root, f"http://127.0.0.1:{self.port}"
        self.store = self.repository = f"{self.url}/acme/kernels"
        (root / "app.ini").write_text(SETTINGS.format(root=root, port=self.port))
        # Gitea is for an ordinary user, and in the tests' namespaces we are root.
        self.command = [
            "unshare",
            "--map-user=65534",
            "--map-group=65534",
            "gitea",
            "--config",
            root / "app.ini",
        ]
        self.env = {"PATH": os.environ["PATH"], "HOME": root}

    def run(self, *args):
        done = subprocess.run(
            [*self.command, *args], env=self.env, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def make_token(self, user, scopes):
        options = ["--username", user, "--token-name", scopes, "--scopes", scopes, "--raw"]
        return self.run("admin", "user", "generate-access-token", *options).splitlines()[-1]

    def is_up(self):
        assert self.process.poll() is None, (self.root / "output").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self):
        self.run("migrate")
        for user in ("acme", "visitor"):
            account = ["--username", user, "--email", f"{user}@example.org", "--random-password"]
            self.run("admin", "user", "create", *account, "--must-change-password=false")
        self.WRITE_TOKEN = self.make_token("acme", "all")
        self.READ_TOKEN = self.make_token("acme", "read:repository,read:issue,read:user")
        self.VISITOR_TOKEN = self.make_token("visitor", "all")
        with (self.root / "output").open("w") as log:
            self.process = subprocess.Popen([*self.command, "web"], env=self.env, stdout=log, stderr=log)
        wait_until(self.is_up, "Gitea")
        self.api("/user/repos", {"name": "kernels", "auto_init": True, "default_branch": "main"})
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()

    def api(self, path, body=None, token=None):
        headers = {"Authorization": f"token {token or self.WRITE_TOKEN}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            self.url + "/api/v1" + path, body and json.dumps(body).encode(), headers
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def open_pull_request(self, branch):
        change = {"new_branch": branch, "content": "Cg==", "message": "Change"}
        self.api(f"/repos/acme/kernels/contents/{branch}", change)
        return self.api("/repos/acme/kernels/pulls", {"base": "main", "head": branch, "title": branch})[
            "number"
        ]

    def comments(self, number):
        return [comment["body"] for comment in self.api(f"/repos/acme/kernels/issues/{number}/comments")]
