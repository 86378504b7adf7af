"""The pull-request gate, with Gitea as the forge: called, and as copied from release 0.1."""

import pytest
from consumer import GATE, RELEASE_0_1, Consumer
from gitea import Gitea
from site_files import site_file
from source_copy import copy_source

LAUNCH = "pool_run(state->cpu->pool, run_forward, &call, state->sharing.tasks);"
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
    consumer.workflow = GATE
    consumer.number = gitea.open_pull_request(request.node.name[:40])
    return consumer


@pytest.fixture
def scripted(repo):
    repo.init(".github/benchmarks.yml")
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
    return repo.run(repo.workflow, "pull_request", repo.runs + 1, payload=payload, **options)


def test_a_slower_kernel_fails_by_name_and_a_comment_passes(repo, gitea):
    """This is kernlap's own gate."""
    copy_source(repo.folder)
    repo.workflow = "pull-request.yml"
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


def test_the_pull_request_that_adds_what_init_wrote_is_green(repo, gitea):
    repo.write("times/gemm", "2")
    repo.commit()
    repo.init()
    repo.write("kernlap.yml", SCRIPTED | {"variants": ["gemm"]})
    night = push(repo)
    assert night.process.returncode == 0 and night.results["gate"] == "success"
    (comment,) = gitea.comments(repo.number)
    assert "1 new" in comment


def test_a_merge_queue_is_held_against_the_groups_base(scripted, gitea):
    """A queue that rebases puts the slow commit below the last."""
    base = scripted.git("rev-parse", "HEAD")
    scripted.write("times/gemm", "3")
    scripted.commit()
    group = {"base_sha": base, "head_sha": scripted.commit(), "base_ref": "refs/heads/main"}
    night = scripted.run(GATE, "merge_group", 1, payload={"merge_group": group})
    assert night.results["gate"] == "failure" and "slower: gemm" in night.errors("gate")
    assert gitea.comments(scripted.number) == []


def test_an_event_whose_checkout_lacks_the_change_fails_the_gate(scripted):
    scripted.edit_workflow(GATE, r"\[pull_request,", "[pull_request_target,")
    scripted.commit()
    night = scripted.run(GATE, "pull_request_target", 1)
    assert night.results["gate"] == "failure" and "not pull_request_target" in night.errors("plan")


def test_each_side_has_its_own_submodules_and_the_callers_settings_count(repo, gitea, work):
    update = repo.add_submodule("times", {"gemm": "2", "softmax": "2"})
    setup = 'echo "$KERNLAP_SIDE $(git config stand-in.lfs) $SITE" >> "$SCRATCH/sides"'
    repo.write("kernlap.yml", SCRIPTED | {"setup": setup})
    repo.init()
    secrets = {"secret-env": "SITE=${{ secrets.LICENCE }}"}
    settings = {"threshold": "20%", "comment": False, "keep": True, "max_shards": "1"}
    repo.configure(GATE, secrets, submodules="true", lfs=True, **settings)
    repo.secrets["LICENCE"] = "madeup"
    repo.commit()
    update({"gemm": "3", "softmax": "2.2"})
    night = push(repo)
    assert "slower: gemm" in night.errors("gate") and "softmax" not in night.errors("gate")
    assert set(work.lines("sides")) == {"base true madeup", "head true madeup"}
    assert repo.stored(1) == {"gemm": "ok", "softmax": "ok"}
    assert gitea.comments(repo.number) == []
    work.tool("build-dashboard", "--store", repo.server.repository, "--out", "site")
    (run,) = site_file(work, "runs")
    assert (run["verdict"], run["pullRequest"]) == ("fail", repo.number)
    assert [series["verdict"] for series in site_file(work, "runs/0-verdicts")["series"]] == [
        "slower",
        "same",
    ]


def test_a_pull_request_cannot_loosen_its_own_gate_unseen(scripted, gitea):
    scripted.write("times/gemm", "2.2")
    scripted.write(".github/benchmarks.yml", SCRIPTED | {"threshold": "50%", "variants": ["gemm"]})
    night = push(scripted)
    assert night.results["gate"] == "failure"
    assert "softmax on local is no longer measured" in night.summary("gate")
    assert "from the default to 50%" in night.summary("gate")

    waiver = {"row": "gemm", "up-to": "15%", "reason": "it is now exact"}
    scripted.write(".github/benchmark-waivers.yml", [waiver])
    assert push(scripted).results["gate"] == "success"
    (comment,) = gitea.comments(scripted.number)
    assert "New waiver for gemm, up to 15%: it is now exact" in comment


def test_a_lost_shard_fails_the_gate(scripted):
    night = push(scripted, env={"STAND_IN_LOSES": "softmax"})
    assert night.results["gate"] == "failure"
    assert "no results arrived from shard local-softmax" in night.errors("gate")


def test_a_copy_from_release_0_1_passes_and_its_skipped_shards_fail_the_gate(scripted):
    scripted.copy_workflow("pull-request.yml", RELEASE_0_1)
    scripted.workflow = "pull-request.yml"
    assert "### Pass: 2 same" in push(scripted).summary("gate")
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
