"""The jobs of one run of a workflow. The runner knows a job at a time, so their order is the test's."""

from worker import Job
from workspace import TWO_ROW_BENCHMARK, wait_until

SUITE = {
    "command": ["bash", "measure.sh"],
    "rows": ["${variant}", "${variant}-bwd"],
    "variants": list("abcd"),
}
ALL_OK = {name + end: "ok" for name in SUITE["variants"] for end in ("", "-bwd")}


class WorkflowRun:
    def __init__(self, work, service, kit):
        self.work, self.service, self.kit = work, service, kit
        work.write("suite.yml", SUITE)
        work.write("measure.sh", TWO_ROW_BENCHMARK)

    def start(self, mode, attempt=1, **inputs):
        usual = {"mode": mode, "head_dir": self.work.folder, "bin_dir": self.work.build / "bin"}
        usual |= {"store": self.work / "store", "send_every": "0.005"}
        return Job(self.work, self.service, self.kit, usual | inputs, attempt)

    def job(self, mode, conclusion="succeeded", **inputs):
        return self.start(mode, **inputs).finish(conclusion)

    def plan(self, shards=1):
        """Leaves what a plan job does, in less time. Returns the shards' ids."""
        plan = self.work.plan(SUITE, "--max-shards", shards, env={"GITHUB_RUN_ID": "1"})
        files = {"plan.json": self.work / "plan.json", "run-shard": self.work.build / "bin/run-shard"}
        self.service.add("kernlap-plan", {name: path.read_bytes() for name, path in files.items()})
        return [shard["id"] for shard in plan["shards"]]

    def start_until_c_hangs(self, shard, **inputs):
        """Units a and b have then finished, and c has written its first row."""
        self.work.write("c", 'touch "$SCRATCH/hanging"; sleep 600')
        job = self.start("run", shard=shard, **inputs)
        wait_until(lambda: (self.work / "hanging").exists() or job.process.poll() is not None, "unit c", 200)
        assert job.process.returncode is None, job.finish("failed").log
        (self.work / "c").unlink()
        return job

    def wait_for_snapshot(self, text):
        def is_sent():
            return any(text in file for a in self.service.finished("journal.") for file in a.files().values())

        wait_until(is_sent, f"a snapshot with {text}", seconds=200)

    def stored(self):
        return {row["row"]: row["status"] for row in self.work.rows("--store", "store")}
