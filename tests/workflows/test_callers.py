"""What GitHub demands of a call, and act does not; and what this project's own workflows queue."""

import re
import subprocess

import pytest
from consumer import GATE, NIGHTLY, WORKFLOWS
from source_copy import copy_source
from workspace import PROJECT

CALLED = {NIGHTLY: "reusable-nightly.yml", GATE: "reusable-pull-request.yml"}


def section(text, key, indent):
    """The lines below each such key."""
    margin = " " * indent
    return "".join(re.findall(rf"^{margin}{key}:.*\n((?:{margin} .*\n|\n)*)", text, re.MULTILINE))


def entries(text, indent):
    return dict(re.findall(rf"^ {{{indent}}}([\w-]+): *(\S*)", text, re.MULTILINE))


def jobs_of(text):
    jobs = section(text, "jobs", 0)
    return {name: section(jobs, name, 2) for name in entries(jobs, 2)}


def permissions_of(job):
    return entries(section(job, "permissions", 4), 6)


@pytest.fixture(params=CALLED)
def call(request, consumer):
    """The text of a caller that init wrote, and of the workflow that it calls."""
    consumer.init()
    caller = consumer.folder / ".github/workflows" / request.param
    return caller.read_text(), (WORKFLOWS / CALLED[request.param]).read_text()


def test_a_caller_is_short_and_grants_all_that_any_job_names(call):
    caller, called = call
    assert len(caller.splitlines()) <= 30
    granted = permissions_of(jobs_of(caller)["kernlap"])
    assert "permissions" not in entries(called, 0)
    for job in jobs_of(called).values():
        for scope, level in permissions_of(job).items():
            assert granted.get(scope) in (level, "write")


def test_jobs_on_the_benchmarks_runners_can_write_nothing(call):
    _, called = call
    measuring = [job for job in jobs_of(called).values() if "matrix.runs-on" in job]
    assert measuring
    assert called.count("actions/checkout@") == called.count("persist-credentials: false")
    for job in measuring:
        assert permissions_of(job) == {"contents": "read"}
        assert set(re.findall(r"secrets\.([\w-]+)", job)) == {"secret-env", "checkout-token"}


def test_every_setting_is_handed_on_to_an_input_that_exists_and_is_in_the_manual(call):
    _, called = call
    settings = entries(section(called, "(?:inputs|secrets)", 4), 6)
    assert set(settings) == set(re.findall(r"\b(?:inputs|secrets)\.([\w-]+)", called))
    manual = (PROJECT / "docs/reference/workflows.md").read_text()
    assert [name for name in settings if f"`{name}`" not in manual] == []

    actions_inputs = entries(section((PROJECT / "action.yml").read_text(), "inputs", 0), 2)
    steps = re.findall(r"uses: \./kernlap\n +with:\n((?: {10}.*\n)+)", called)
    assert len(steps) == len(jobs_of(called))
    for step in steps:
        assert set(entries(step, 10)) <= set(actions_inputs)
        assert all(key == source for key, source in re.findall(r"(\S+): \S+ (?:inputs|secrets)\.(\S+)", step))


def test_the_required_check_has_the_name_that_the_caller_gives(consumer):
    consumer.init()
    caller = (consumer.folder / ".github/workflows" / GATE).read_text()
    (calling_job,) = jobs_of(caller)
    gate = jobs_of((WORKFLOWS / CALLED[GATE]).read_text())["gate"]
    assert calling_job == "kernlap" and "name: Performance gate #" in gate
    assert '"kernlap / Performance gate"' in caller


def test_the_callers_pass_the_linters(consumer):
    consumer.init()

    def lint(*command):
        done = subprocess.run(command, cwd=consumer.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    lint("actionlint")
    lint("zizmor", "--offline", "--strict-collection", ".github/workflows")

    # actionlint checks a call's inputs only against a workflow in the same repository.
    for caller, called in CALLED.items():
        consumer.write(f".github/workflows/{called}", (WORKFLOWS / called).read_text())
        consumer.edit_workflow(caller, r"uses: \S+", f"uses: ./.github/workflows/{called}")
    lint("actionlint", "-config-file", PROJECT / ".github/actionlint.yaml")


def test_a_runner_that_cannot_tell_kernlaps_version_says_so(consumer):
    consumer.init()
    consumer.commit()
    consumer.variables.clear()
    night = consumer.run(NIGHTLY, "schedule", 1)
    assert (night.results["plan"], night.results["collect"]) == ("failure", "failure")
    assert "set the variables KERNLAP_REPOSITORY and KERNLAP_REF" in night.errors("plan")


def test_this_projects_schedules_need_only_githubs_runners(consumer):
    copy_source(consumer.folder)
    consumer.commit()
    scheduled = {path.name for path in WORKFLOWS.iterdir() if "schedule:" in path.read_text()}
    for workflow in scheduled - {"nightly.yml"}:
        night = consumer.run(workflow, "schedule", 1)
        assert night.process.returncode == 0 and set(night.results.values()) <= {"skipped"}

    inputs, env = {"variants": "kda,kda_fused"}, {"NVCC": "", "HIPCC": ""}
    night = consumer.run("nightly.yml", "workflow_dispatch", 1, inputs=inputs, env=env)
    assert night.results["collect"] == "success"
    assert "self-hosted" not in night.outputs("plan")["matrix"]
    assert consumer.stored(1) == {"kda": "ok", "kda-bwd": "ok", "kda_fused": "ok"}
