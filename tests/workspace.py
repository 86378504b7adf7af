"""Runs the tools as a user would, and reads what they leave."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

PROJECT = Path(__file__).parent.parent
SANITIZER_STATUS = 86

# A file in $SCRATCH, named for a variant, says what else that variant does between its two rows.
TWO_ROW_BENCHMARK = """\
echo "$variant" >> "$SCRATCH/started"
row() { echo "{\\"row\\": \\"$1\\", \\"value\\": 2.5, \\"unit\\": \\"ms\\"}" >> "$KERNLAP_RESULTS"; }
row "$variant"
if [ -e "$SCRATCH/$variant" ]; then . "$SCRATCH/$variant"; fi
row "$variant-bwd"
"""


def emit(**fields):
    """A shell command that writes one result line."""
    line = json.dumps({"value": 1.5, "unit": "ms"} | fields)
    return f"echo '{line}' >> \"$KERNLAP_RESULTS\""


def wait_until(condition, what, seconds=60):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def units_of(plan):
    return [unit for shard in plan["shards"] for unit in shard["units"]]


class Report:
    """What compare-results printed. `report[name]` is the series of that row."""

    def __init__(self, text):
        whole = json.loads(text)
        self.verdict, self.series = whole["verdict"], whole["series"]
        self.notes, self.review = ("\n".join(whole.get(name, [])) for name in ("notes", "review"))
        self.verdicts = {series["row"]: series["verdict"] for series in self.series}

    def __getitem__(self, name):
        (series,) = (series for series in self.series if series["row"] == name)
        return series


class Workspace:
    def __init__(self, build, folder):
        self.build, self.folder, self.background = build, folder, []
        hidden = ("GITHUB_", "KERNLAP_", "RUNNER_", "GIT_", "CUDA_VISIBLE", "HIP_VISIBLE", "ROCR_VISIBLE")
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(hidden) and not name.lower().endswith("_proxy")
        }
        self.env = inherited | {
            "KERNLAP_LOCK_FILE": str(folder / "devices.lock"),
            # A sanitizer's default status, 1, would pass for a verdict.
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "LSAN_OPTIONS": f"suppressions='{PROJECT}/tests/leaks.supp':print_suppressions=0",
        }

    def __truediv__(self, name):
        return self.folder / name

    def start(self, tool, *args, env=None, **options):
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "cwd": self.folder,
        }
        command = [self.build / "bin" / tool, *map(str, args)]
        process = subprocess.Popen(command, env=self.env | (env or {}), text=True, **streams | options)
        self.background.append(process)
        return process

    def finish(self, process, status=0):
        process.out, process.err = process.communicate(timeout=120)
        assert process.returncode == status, process.err
        return process

    def tool(self, tool, *args, status=0, **options):
        return self.finish(self.start(tool, *args, **options), status)

    def end_background_tools(self):
        for process in self.background:
            if process.poll() is None:
                process.send_signal(signal.SIGKILL)
                process.wait()

    def write(self, name, content):
        """Writes text as it is, and anything else as JSON, which is YAML too."""
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return name

    def script(self, name, text):
        (self / self.write(name, f"#!/bin/sh\n{text}\n")).chmod(0o755)

    def lines(self, name):
        return (self / name).read_text().splitlines() if (self / name).exists() else []

    def pid_in(self, name):
        wait_until(lambda: self.lines(name), name)
        return int(self.lines(name)[0])

    def plan(self, suite, *options, out="plan.json", **more):
        """Plans a suite, given as keys or as text. What was printed is kept in `planning`."""
        self.write("suite.yml", suite)
        self.planning = self.tool("compute-matrix", "suite.yml", "--out", out, *options, **more)
        return json.loads((self / out).read_text())

    def start_shard(self, *options, shard="all", out="results", plan="plan.json", **more):
        return self.start("run-shard", "--plan", plan, "--shard", shard, "--out", out, *options, **more)

    def run_shard(self, *options, status=0, **more):
        return self.finish(self.start_shard(*options, **more), status)

    def expected(self, results="results", status=0, plan="plan.json"):
        """The expected rows by name."""
        options = ["--plan", plan, "--results", results, "--format", "json"]
        return {
            r["row"]: r for r in json.loads(self.tool("expand-expected", *options, status=status).out)["rows"]
        }

    def statuses(self, results="results", status=0, plan="plan.json"):
        return {name: row["status"] for name, row in self.expected(results, status, plan).items()}

    def upload(self, results="results", store="store", plan="plan.json", **more):
        return self.tool("upload-results", "--plan", plan, "--results", results, "--store", store, **more)

    def rows(self, *source):
        source = source or ("--plan", "plan.json", "--results", "results")
        return [json.loads(line) for line in self.tool("convert-results", *source).out.splitlines()]

    def write_rows(self, name, rows):
        """Rows are times in milliseconds unless they say otherwise."""
        return self.write(name, "".join(json.dumps({"unit": "ms"} | row) + "\n" for row in rows))

    def compare(self, *options, status=0):
        report = Report(self.tool("compare-results", *options, "--format", "json", status=status).out)
        assert (report.verdict == "fail") == (status == 1)
        return report

    def journal(self, results="results"):
        (path,) = (self / results).rglob("kernlap-journal.jsonl")
        return path

    def git(self, *args, store="store", **options):
        identity = ["-c", "user.name=test", "-c", "user.email=test@invalid"]
        command = ["git", "-C", self / store, *identity, *args]
        done = subprocess.run(command, env=self.env, check=True, capture_output=True, text=True, **options)
        return done.stdout.strip()
