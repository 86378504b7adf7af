"""The action on GitHub's runner, with GitHub's artifact client."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from servers.actions import refuse
from servers.base import HANG_UP, Reply
from worker import CANCEL, JOB_TOKEN, SHUT_DOWN
from workflow_run import ALL_OK

ODD_FILES = """\
mkdir -p "$KERNLAP_FILES/at 12:00" && cd "$KERNLAP_FILES"
for name in 'at 12:00/trace' 'a<b>|"?*\\' $'two\\nlines\\r' $'latin\\xe9' 'a:' 'a?'
do echo kept > "$name"; done
ln -s /nowhere dangling; ln -s . loop; mkfifo pipe
"""


def test_a_whole_night_with_odd_files_and_a_secret(run, work):
    work.write("a", ODD_FILES)
    work.write("b", 'cat /proc/[0-9]*/environ > "$SCRATCH/seen"; sleep 1')
    line = json.dumps({"row": "c", "metric": "x", "status": "skipped", "reason": "'$SITE'"})
    work.write("c", f"""echo '{line}' | tee -a "$KERNLAP_RESULTS" """)
    plan = run.job("plan", suites="suite.yml", max_shards=1, store="none")
    (entry,) = json.loads(plan.outputs["matrix"])["include"]
    shard = run.job("run", shard=entry["shard"], secret_env="SITE=made-up-licence")
    collect = run.job("collect")
    assert ALL_OK.items() - run.stored().items() <= {("c", "ok")} and len(work.rows("--store", "store")) == 9
    assert "##[warning]kernlap" not in shard.log + collect.log and "last snapshot" not in collect.log

    (whole,), (snapshot,) = run.service.finished("kernlap-results-"), run.service.finished("journal.")
    assert list(whole.files().values()).count(b"kept\n") == 6
    assert not any(b"made-up-licence" in file for a in (whole, snapshot) for file in a.files().values())
    assert sum(name.startswith("journal.") for name in run.service.created) > 1
    for artifact in run.service.finished():
        assert datetime.fromisoformat(artifact.expires) < datetime.now(UTC) + timedelta(days=10, hours=2)

    # In no process of the machine, and so not in the benchmark either.
    seen = (work / "seen").read_text()
    assert "SITE=made-up-licence" in seen and shard.token not in seen and JOB_TOKEN not in seen


@pytest.mark.parametrize("message", [CANCEL, SHUT_DOWN], ids=["cancel", "shutdown"])
def test_a_cancel_or_a_shutdown_loses_nothing_even_before_the_first_snapshot(run, message):
    (shard,) = run.plan()
    job = run.start_until_c_hangs(shard, send_every=60)
    job.tell(message)
    job.finish("canceled")
    assert bool(run.service.finished("kernlap-results-")) == (message == CANCEL)
    run.job("collect", "failed")
    assert run.stored() == ALL_OK | {"c-bwd": "cancelled", "d": "not-run", "d-bwd": "not-run"}


def test_a_dead_machine_loses_only_the_rest_of_its_unit_and_a_re_run_resumes(run, work):
    (shard,) = run.plan()
    job = run.start_until_c_hangs(shard)
    run.wait_for_snapshot(b'"row": "c"')
    job.pull_the_plug()
    run.job("collect", "failed")
    assert run.stored() == ALL_OK | dict.fromkeys(["c-bwd", "d", "d-bwd"], "missing")

    run.job("run", shard=shard, attempt=2)
    run.job("collect", attempt=2)
    assert sorted(work.lines("started")) == list("abccd") and run.stored() == ALL_OK


def test_failed_uploads_and_downloads_cost_no_result(run):
    first, second, third = run.plan(shards=3)
    lasting = {
        ("CreateArtifact", f"kernlap-results-{first}.1"): refuse(403, "the quota has been hit"),
        ("GetSignedArtifactURL", f"kernlap-results-{second}.1"): refuse(404, "it is gone"),
    }
    once = {("PUT", f"journal.kernlap-results-{first}.1.1"): HANG_UP}
    run.service.fault = lambda *call: lasting.get(call) or once.pop(call, None)
    for job in [run.start("run", shard=shard, send_every=60) for shard in (first, second, third)]:
        job.finish()

    once["GetSignedArtifactURL", "kernlap-plan"] = refuse(404, "not yet")
    snapshot = run.service.artifacts[f"journal.kernlap-results-{second}.1.1"]
    once["GET", snapshot.name] = Reply(body=snapshot.data[:100])
    assert "did not all download" in run.job("collect").log
    assert run.stored() == ALL_OK and not once


def test_without_snapshots_the_results_still_leave_when_the_job_ends(run):
    (shard,) = run.plan()
    run.service.fault = lambda _, name: (
        refuse(400, "no\n::error::way") if name.startswith("journal.") else None
    )
    log = run.job("run", shard=shard).log
    assert log.count("the results so far were not sent") == 1 and "##[error]" not in log
    run.job("collect")
    assert run.stored() == ALL_OK


def test_every_journal_and_an_inquirys_answers_are_sent_and_no_file_of_a_unit(run, work):
    script = """\
[ "$1" != --version ] || exit 0
cd "$KERNLAP_OUT" && mkdir -p gpu0/1.files deeper/gpu1
for file in gpu0/1.files/kernlap-journal.jsonl gpu0/1.log gpu0/kernlap-answers.json; do echo {} > $file; done
echo {} | tee gpu0/kernlap-journal.jsonl deeper/gpu1/kernlap-journal.jsonl
ln -s "$SCRATCH/suite.yml" deeper/kernlap-journal.jsonl
exit 3"""
    run.service.add("kernlap-plan", {"plan.json": "{}", "run-shard": f"#!/bin/sh\n{script}"})
    run.service.add("kernlap-inquiry", {"inquiry.json": "{}"})
    run.job("inquire", "failed", shard="gpu")
    (snapshot,) = run.service.finished("journal.kernlap-answers-gpu.1.")
    assert sorted(snapshot.files()) == [
        "deeper/gpu1/kernlap-journal.jsonl",
        "gpu0/kernlap-answers.json",
        "gpu0/kernlap-journal.jsonl",
    ]
