"""A repository that uses kernlap's workflows or its action, run under act."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from source_copy import copy_source
from workspace import PROJECT

REPOSITORY, REF = "example/kernlap", "v1"
ACTION = f"{REPOSITORY}@{REF}"
NIGHTLY, GATE = "kernlap-nightly.yml", "kernlap-pull-request.yml"
WORKFLOWS = PROJECT / ".github/workflows"
# The workflows that release 0.1 had its users copy. They must keep working, so never change them.
RELEASE_0_1 = Path(__file__).parent / "release-0.1"
STAND_INS = Path(__file__).parent / "stand-ins"


def assert_no_network():
    routes = Path("/proc/self/net/route").read_text().splitlines()[1:]
    assert not routes, "act must have a network namespace of its own: use make test-workflows"


def publish(folder):
    """Returns a copy of the source, for act. Beside it is a repository, for the checkout stand-in."""
    source = copy_source(folder / "source")
    repository = folder / REPOSITORY
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = ["git", "--git-dir", repository, "--work-tree", source]
    git += ["-c", "user.name=test", "-c", "user.email=test@invalid"]
    steps = [["add", "--all"], ["commit", "--quiet", "--message", "Release"], ["tag", REF]]
    # The default branch moves on, so a job that took it in place of the version would fail.
    steps += [["rm", "--quiet", "--cached", "action.yml"], ["commit", "--quiet", "--message", "Break"]]
    for step in [*steps, ["gc", "--quiet"]]:
        subprocess.run([*git, *step], cwd=source, check=True)
    return source


class Night:
    """One run of a workflow."""

    def __init__(self, process, log):
        self.process, self.log_path = process, log

    def finish(self):
        self.process.wait(600)
        self.log = self.log_path.read_text()
        self.entries = [json.loads(line) for line in self.log.splitlines() if line.startswith("{")]
        self.results = {entry["jobID"]: entry["jobResult"] for entry in self.entries if "jobResult" in entry}
        told = [
            e for e in self.entries if e.get("raw_output") or e["level"] != "info" or "Failure" in e["msg"]
        ]
        self.text = "\n".join(f"[{entry.get('jobID')}] {entry['msg'].rstrip()}" for entry in told)
        return self

    def said(self, job):
        return "\n".join(entry["msg"] for entry in self.entries if entry.get("jobID") == job)

    def commands(self, job, name):
        return [e for e in self.entries if e.get("jobID") == job and e.get("command") == name]

    def outputs(self, job):
        return {entry["name"]: entry["arg"] for entry in self.commands(job, "set-output")}

    def errors(self, job):
        return "\n".join(entry["arg"] for entry in self.commands(job, "error"))

    def summary(self, job):
        return "\n".join(entry["content"] for entry in self.commands(job, "summary"))


class Consumer:
    def __init__(self, work, server, action, home):
        self.work, self.server, self.action, self.home = work, server, action, home
        self.folder, self.runs = work / "consumer", 0
        # act has no job.workflow_repository or job.workflow_sha.
        self.variables = {"KERNLAP_REPOSITORY": REPOSITORY, "KERNLAP_REF": REF}
        self.secrets = {}
        self.folder.mkdir()
        self.git("init", "--quiet", "--initial-branch", "main")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.git("remote", "add", "origin", server.store)

    def git(self, *args):
        return self.work.git(*args, store="consumer")

    def write(self, name, content):
        self.work.write(f"consumer/{name}", content)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def init(self, suite="kernlap.yml"):
        """Takes the two callers from a real `kernlap init` elsewhere, so that a test keeps its own suite."""
        elsewhere = Path(tempfile.mkdtemp(dir=self.work.folder))
        report = """echo '{"value": 1}'"""
        home = {"HOME": str(elsewhere), "XDG_CACHE_HOME": "", "XDG_DATA_HOME": ""}
        self.work.tool(
            "kernlap", "init", "--uses", f"{REPOSITORY}@{REF}", "--", report, cwd=elsewhere, env=home
        )
        for caller in (NIGHTLY, GATE):
            text = (elsewhere / ".github/workflows" / caller).read_text()
            self.write(f".github/workflows/{caller}", text.replace("'kernlap.yml'", f"'{suite}'"))

    def configure(self, caller, secrets=None, **inputs):
        """Adds to a caller's `with`, and gives it `secrets`."""
        lines = [f"      {name.replace('_', '-')}: {json.dumps(value)}" for name, value in inputs.items()]
        if secrets:
            lines.append(f"    secrets: {json.dumps(secrets)}")
        with (self.folder / ".github/workflows" / caller).open("a") as file:
            print(*lines, sep="\n", file=file)

    def add_submodule(self, name, files):
        """Returns a function that commits other files to it."""
        origin = self.work / f"origin-of-{name}"
        self.work.git("init", "--quiet", origin, store=".")

        def commit(files):
            for path, content in files.items():
                self.work.write(origin / path, content)
            self.work.git("add", "--all", store=origin)
            self.work.git("commit", "--quiet", "--message", "Change", store=origin)

        def update(files):
            commit(files)
            self.git("-C", name, "pull", "--quiet")

        commit(files)
        self.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", origin, name)
        return update

    def copy_workflow(self, name, source=WORKFLOWS, **settings):
        """Makes the changes that the file's first lines ask for, and no others."""
        text = re.sub(r"uses: \./(head)?\n", f"uses: {ACTION}\n", (source / name).read_text())
        for key, value in settings.items():
            text, count = re.subn(rf"^  {key}: .*", f"  {key}: {value}", text, flags=re.MULTILINE)
            assert count == 1, key
        self.write(f".github/workflows/{name}", text)

    def edit_workflow(self, name, pattern, replacement):
        path = self.folder / ".github/workflows" / name
        text, count = re.subn(pattern, replacement, path.read_text(), flags=re.DOTALL)
        assert count, pattern
        path.write_text(text)

    def artifacts(self, run):
        return self.work / "artifacts" / str(run)

    def start(self, workflow, event, run, attempt=1, inputs=None, env=None, payload=None, token=None):
        assert_no_network()
        self.runs += 1
        self.artifacts(run).mkdir(parents=True, exist_ok=True)
        variables = {
            "GITHUB_RUN_ID": run,
            "GITHUB_RUN_ATTEMPT": attempt,
            "GITHUB_REPOSITORY": "acme/kernels",
            "GITHUB_SERVER_URL": self.server.url,
            "GITHUB_API_URL": self.server.url + "/api/v1",
            "STAND_IN_ARTIFACTS": self.artifacts(run),
            "STAND_IN_ORIGIN": self.folder,
            "STAND_IN_REPOSITORIES": self.action.parent,
            "KERNLAP_LOCK_FILE": self.work / "devices.lock",
            "SCRATCH": self.work.folder,
        } | (env or {})
        inputs = {name: "true" if value is True else value for name, value in (inputs or {}).items()}
        payload = {"repository": {"default_branch": "main"}, "inputs": inputs} | (payload or {})
        command = [
            "act",
            event,
            "--json",
            "--no-skip-checkout",
            "--workflows",
            f".github/workflows/{workflow}",
        ]
        command += ["--eventpath", self.work / self.work.write("event.json", payload)]
        command += ["--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-"]
        command += ["--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"]
        command += ["--secret", f"GITHUB_TOKEN={token or self.server.WRITE_TOKEN}"]
        command += [f"--secret={name}={value}" for name, value in self.secrets.items()]
        command += [f"--platform={label}=-self-hosted" for label in ("ubuntu-latest", "self-hosted")]
        command += [f"--env={name}={value}" for name, value in variables.items()]
        command += [f"--var={name}={value}" for name, value in self.variables.items()]
        repositories = {
            ACTION: self.action,
            "actions/upload-pages-artifact@v4": STAND_INS / "upload-pages-artifact",
            "actions/deploy-pages@v4": STAND_INS / "deploy-pages",
            "actions/upload-pages-artifact@v5": STAND_INS / "upload-pages-artifact",
            "actions/deploy-pages@v5": STAND_INS / "deploy-pages",
            "actions/github-script@v8": STAND_INS / "github-script",
            "actions/checkout@v7": STAND_INS / "checkout",
            "actions/upload-artifact@v7": STAND_INS / "upload-artifact",
            "actions/download-artifact@v8": STAND_INS / "download-artifact",
        }
        command += [f"--local-repository={name}={folder}" for name, folder in repositories.items()]
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": self.home,
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{self.work / 'no-docker'}",
        }
        log = self.work / f"act-{self.runs}.log"
        with log.open("w") as out:
            process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
        self.work.background.append(process)
        return Night(process, log)

    def run(self, *args, **options):
        night = self.start(*args, **options).finish()
        print(night.text or night.log)  # pytest shows it if the test fails
        return night

    def stored(self, run):
        """The status of each stored row of a run."""
        rows = self.work.rows("--store", self.server.repository)
        rows = [row for row in rows if row["run"] == str(run) and row.get("metric", "time") == "time"]
        found = [(row["row"], row["status"]) for row in rows]
        assert len(dict(found)) == len(found)
        return dict(found)
