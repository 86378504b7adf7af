"""The shipped pull-request workflow, with Gitea as the forge."""

import shutil

import pytest
from consumer import Consumer
from gitea import Gitea
from workspace import PROJECT

LAUNCH = "pool_run(state->cpu->pool, run_head, &(struct call){state, kernels->forward, training}, tasks);"
IS_KDA = "state->linattn.problem.variant->delta"
SCRIPTED = {
    "command": 'printf \'{"value": %s, "unit": "ms"}\\n\' "$(cat "times/$variant")" >> "$KERNLAP_RESULTS"',
    "estimate": "1s",
    "tags": ["pull-request"],
    "variants": ["gemm", "softmax"],
}


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    server = Gitea(tmp_path_factory.mktemp("gitea")).start()
    yield server
    server.stop()


@pytest.fixture
def repo(work, gitea, action, runner_home, request):
    consumer = Consumer(work, gitea, action, runner_home)
    consumer.copy_workflow("pull-request.yml")
    consumer.number = gitea.open_pull_request(request.node.name[:40])
    return consumer


@pytest.fixture
def scripted(repo):
    repo.write(".github/benchmarks.yml", SCRIPTED)
    for name in SCRIPTED["variants"]:
        repo.write(f"times/{name}", "2")
    repo.commit()
    return repo


def push(repo, **options):
    """Proposes what is in the folder. As on GitHub, the workflow runs on a trial merge of it."""
    base = repo.git("rev-parse", "main")
    repo.git("checkout", "--quiet", "--detach")
    head = repo.commit()
    repo.git("checkout", "--quiet", "--detach", base)
    repo.git("merge", "--quiet", "--no-ff", "--message", "Merge", head)
    details = {
        "number": repo.number,
        "head": {"sha": head, "ref": "topic"},
        "base": {"sha": base, "ref": "main"},
    }
    payload = {"number": repo.number, "pull_request": details}
    return repo.run("pull-request.yml", "pull_request", repo.runs + 1, payload=payload, **options)


def test_a_slower_kernel_fails_by_name_and_a_comment_passes(repo, gitea):
    for name in ("kernels", "tools"):
        shutil.copytree(PROJECT / name, repo.folder / name)
    for name in ("Makefile", ".github/benchmarks.yml", ".github/platforms.yml"):
        shutil.copy(PROJECT / name, repo.folder / name)
    repo.commit()
    source = repo.folder / "kernels/linattn/cpu/launch.c"
    original = source.read_text()
    assert original.count(LAUNCH) == 1

    source.write_text(original.replace(LAUNCH, f"for (int i = 0; i < ({IS_KDA} ? 4 : 1); i++) {LAUNCH}"))
    night = push(repo)
    assert night.results["gate"] == "failure"
    assert "slower: kda shape=" in night.errors("gate")
    (comment,) = gitea.comments(repo.number)
    assert "| slower | kda |" in comment

    source.write_text(original + "/* A remark. */\n")
    assert push(repo).results["gate"] == "success"
    (comment,) = gitea.comments(repo.number)
    assert "| slower |" not in comment


def test_a_pull_request_cannot_loosen_its_own_gate_unseen(scripted, gitea):
    scripted.write("times/gemm", "2.2")
    scripted.write(".github/benchmarks.yml", SCRIPTED | {"threshold": "50%", "variants": ["gemm"]})
    night = push(scripted)
    assert night.results["gate"] == "failure"
    assert "softmax on local is no longer measured" in night.summary("gate")
    assert "from the default to 50%" in night.summary("gate")

    scripted.write(".github/benchmark-waivers.yml", [{"row": "gemm", "reason": "it is now exact"}])
    assert push(scripted).results["gate"] == "success"
    (comment,) = gitea.comments(scripted.number)
    assert "New waiver for gemm: it is now exact" in comment


def test_a_lost_shard_fails_the_gate(scripted):
    night = push(scripted, env={"STAND_IN_LOSES": "softmax"})
    assert night.results["gate"] == "failure"
    assert "no results arrived from shard local-softmax" in night.errors("gate")


def test_skipped_shards_fail_the_gate(scripted):
    scripted.edit_workflow("pull-request.yml", r"if: needs.plan.outputs.count != '0'", "if: false")
    assert push(scripted).results["gate"] == "failure"


def test_a_suite_that_does_not_load_fails_the_gate_and_takes_back_a_pass(scripted, gitea):
    push(scripted)
    scripted.write(".github/benchmarks.yml", "variants: [")
    night = push(scripted)
    assert (night.results["plan"], night.results["gate"]) == ("failure", "failure")
    (comment,) = gitea.comments(scripted.number)
    assert "could not be judged" in comment


def test_a_fork_gets_its_report_in_the_summary(scripted, gitea):
    night = push(scripted, token=gitea.READ_TOKEN)
    assert night.results["gate"] == "success"
    assert night.outputs("gate")["verdict"] == "pass"
    assert "### Pass: 2 same" in night.summary("gate")
    assert "may not comment" in night.said("gate")
    assert gitea.comments(scripted.number) == []


def test_a_strangers_copy_of_our_comment_is_left_alone(scripted, gitea):
    push(scripted)
    (ours,) = gitea.comments(scripted.number)
    scripted.number = gitea.open_pull_request("another")
    gitea.api(f"/repos/acme/kernels/issues/{scripted.number}/comments", {"body": ours}, gitea.VISITOR_TOKEN)
    push(scripted)
    theirs, new = gitea.comments(scripted.number)
    assert theirs == ours != new
