"""What a snapshot of a running job saves."""

import subprocess

from scripted_gpus import nvidia_host
from workspace import PROJECT, emit, wait_until

COPY_SNAPSHOT = """
const { takeSnapshot } = require(process.argv[1]);
for (const { name, bytes } of takeSnapshot("results", new Set())) {
  fs.mkdirSync(path.dirname(`sent/${name}`), { recursive: true });
  fs.writeFileSync(`sent/${name}`, bytes);
}"""


def test_a_job_that_spreads_sends_the_rows_of_every_running_unit(kit, work):
    def ended():
        journals = (work / "results").rglob("kernlap-journal.jsonl")
        return any('"end"' in journal.read_text() for journal in journals)

    def with_rows():
        return [path for path in (work / "results").glob("*/*gpu*.jsonl") if path.stat().st_size]

    nvidia_host(work, *["NVIDIA H100"] * 3)
    command = f'{emit(value=1, unit="ms")}; [ "$variant" = quick ] || sleep 600'
    work.plan({"command": command, "variants": ["a", "b", "quick"]})
    job = work.start_shard("--spread")
    wait_until(lambda: ended() and len(with_rows()) == 3, "a row of each unit")
    snapshot = PROJECT / ".github/scripts/journals/snapshot.cjs"
    subprocess.run([kit / "node/bin/node", "-e", COPY_SNAPSHOT, snapshot], cwd=work.folder, check=True)
    job.terminate()
    job.communicate(timeout=120)

    rows = work.rows("--plan", "plan.json", "--results", "sent")
    assert {row["row"]: row.get("value") for row in rows} == {"a": 1, "b": 1, "quick": 1}
    assert not list((work / "sent").glob("*/*quick*"))
