"""Which commit a run records, and when it is a trial."""

import json
import os
import signal

import pytest
from workspace import emit

SUITE = {"command": emit(), "variants": ["a"]}


class Checkout:
    """The workspace as a checkout of main, with one tracked file."""

    def __init__(self, work, *init_options):
        self.work = work
        work.env["HOME"] = str(work.folder)
        self.git("init", "--initial-branch=main", *init_options)
        work.write("src/kernel.c", "fast")
        self.git("add", "src")
        self.first = self.commit()

    def git(self, *args):
        return self.work.git("-c", "protocol.file.allow=always", *args, store=".")

    def commit(self):
        self.git("commit", "--allow-empty", "--all", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def run(self, **more):
        """The planned run, with what the planner said of it."""
        run = {"trial": False, "dirty": False} | self.work.plan(SUITE, **more)["run"]
        self.said = self.work.planning.err
        assert ("this run is a trial" in self.said) == run["trial"]
        return run

    def run_in_workflow(self, event_name, event=None, **variables):
        self.work.write("event.json", {"repository": {"default_branch": "main"}} | (event or {}))
        context = {"ACTIONS": "true", "SHA": self.first, "REF": "refs/heads/main", "REF_NAME": "main"}
        context |= {"EVENT_NAME": event_name, "EVENT_PATH": "event.json"} | variables
        return self.run(env={f"GITHUB_{name}": value for name, value in context.items()})


@pytest.fixture
def checkout(work):
    return Checkout(work)


def facts(run, *names):
    return tuple(run.get(name) for name in names or ("commit", "trial", "dirty"))


def test_a_folder_in_no_checkout_is_a_baseline_and_needs_no_git(work):
    assert facts(work.plan(SUITE, env={"PATH": "/nonexistent"})["run"]) == (None, None, None)


def test_untracked_and_merely_touched_files_change_nothing(work, checkout):
    work.write("src/notes.txt", "later")
    os.utime(work / "src/kernel.c", (1, 1))
    assert facts(checkout.run()) == (checkout.first, False, False)


@pytest.mark.parametrize(
    "edit",
    [
        lambda work, checkout: work.write("src/kernel.c", "slow"),
        lambda work, checkout: (work / "src/kernel.c").unlink(),
        lambda work, checkout: (work / "src/kernel.c").chmod(0o755),
        lambda work, checkout: checkout.git("add", work.write("src/new file.c", "")),
    ],
    ids=["edited", "deleted", "made-executable", "staged"],
)
def test_a_changed_tracked_file_makes_a_trial(work, checkout, edit):
    edit(work, checkout)
    assert facts(checkout.run()) == (checkout.first, True, True)
    assert "not committed" in checkout.said


def test_an_edit_is_stored_as_one_and_moves_no_baseline(work, checkout):
    for night in range(7):
        if night == 5:
            work.write("src/kernel.c", "slow")
        work.plan({"command": emit(value=10 if night < 5 else 20), "variants": ["a"]}, "--run", night)
        work.run_shard(out=f"results{night}")
        work.upload(f"results{night}")
    assert work.compare("--store", "store").verdicts == {"a": "same"}
    work.tool("build-dashboard", "--store", "store", "--out", "site")
    assert (work / "site/data/runs.js").read_text().count('"dirty":true') == 2


def test_a_side_branch_is_a_trial_even_with_no_origin(checkout):
    checkout.git("switch", "--create", "topic")
    assert facts(checkout.run(), "branch", "trial") == ("topic", True)
    assert "the default branch is main" in checkout.said
    checkout.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/topic")
    assert not checkout.run()["trial"]


def test_a_detached_head_is_a_baseline_only_at_the_default_branchs_tip(checkout):
    checkout.git("switch", "--detach")
    assert facts(checkout.run(), "commit", "branch", "trial") == (checkout.first, None, False)
    newer = checkout.commit()
    assert facts(checkout.run()) == (newer, True, False)
    checkout.git("update-ref", "refs/remotes/origin/main", newer)
    assert facts(checkout.run()) == (newer, False, False)


@pytest.mark.parametrize("event", ["schedule", "push", "workflow_dispatch", "issue_comment", "workflow_run"])
def test_only_a_workflows_own_commit_is_a_baseline(checkout, event):
    assert facts(checkout.run_in_workflow(event), "commit", "branch", "trial") == (
        checkout.first,
        "main",
        False,
    )
    checkout.git("switch", "--detach")
    proposal = checkout.commit()
    assert facts(checkout.run_in_workflow(event), "commit", "branch", "trial") == (proposal, None, True)
    assert "::warning::this run is a trial" in checkout.said


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("issue_comment", {"issue": {"pull_request": {"url": "x"}}}),
        ("workflow_run", {"workflow_run": {"event": "pull_request"}}),
    ],
)
def test_an_event_about_a_pull_request_is_a_trial_whatever_is_checked_out(checkout, name, event):
    assert checkout.run_in_workflow(name, event)["trial"]


def test_a_pull_request_records_the_commit_that_it_measures(checkout):
    checkout.git("switch", "--detach")
    head = checkout.commit()
    run = checkout.run_in_workflow("pull_request", REF="refs/pull/3/merge", HEAD_REF="topic")
    assert facts(run, "commit", "branch", "trial") == (head, "topic", True)
    assert "::warning" not in checkout.said


def test_a_workflow_that_patches_its_files_still_makes_baselines(work, checkout):
    work.write("src/kernel.c", "patched")
    assert facts(checkout.run_in_workflow("schedule")) == (checkout.first, False, True)


def test_a_checkout_that_cannot_be_read_is_a_trial_with_no_commit(work, checkout):
    assert facts(checkout.run(env={"PATH": "/nonexistent"})) == (None, True, False)
    assert "git: it is not installed" in checkout.said
    work.write(".git/HEAD", "damaged")
    assert facts(checkout.run_in_workflow("schedule")) == (None, True, False)
    assert "the checkout cannot be read" in checkout.said


def test_a_checkout_with_sha_256_is_read(work):
    checkout = Checkout(work, "--object-format=sha256")
    assert facts(checkout.run()) == (checkout.first, False, False)


def test_a_sparse_partial_clone_is_read(work, checkout):
    checkout.git("config", "uploadpack.allowFilter", "true")
    checkout.git("clone", "--sparse", "--filter=blob:none", f"file://{work.folder}", "clone")
    work.folder /= "clone"
    checkout.git("remote", "set-url", "origin", "/nonexistent")
    assert not (work / "src").exists()
    assert facts(checkout.run()) == (checkout.first, False, False)


def test_a_worktrees_subfolder_is_read_whatever_a_hook_has_set(work, checkout):
    hooks_variables = {"GIT_DIR": str(work / ".git"), "GIT_INDEX_FILE": str(work / "absent")}
    checkout.git("worktree", "add", "-b", "topic", "other")
    work.folder /= "other/src"
    assert facts(checkout.run(env=hooks_variables), "branch", "dirty") == ("topic", False)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_another_owners_checkout_is_read(work, checkout):
    for path in [work.folder, *work.folder.rglob("*")]:
        os.chown(path, 12345, 12345)
    assert facts(checkout.run_in_workflow("schedule")) == (checkout.first, False, False)


def add_submodule(work, checkout):
    checkout.git("clone", ".", "upstream")
    checkout.git("submodule", "add", work / "upstream", "library")
    checkout.git("config", "submodule.library.ignore", "all")
    checkout.commit()


def test_an_edit_in_a_submodule_makes_a_trial(work, checkout):
    add_submodule(work, checkout)
    assert not checkout.run()["dirty"]
    work.write("library/src/kernel.c", "slow")
    assert facts(checkout.run(), "trial", "dirty") == (True, True)


def test_reading_writes_nothing_and_runs_nothing_that_the_repository_configures(work, checkout):
    add_submodule(work, checkout)
    work.script("configured", f"touch '{work / 'ran'}'; cat")
    for folder in (".", "library"):
        work.write(f"{folder}/.gitattributes", "*.c filter=mine diff=mine\n")
        for name in ("core.fsmonitor", "diff.external", "diff.mine.textconv", "filter.mine.clean"):
            work.git("config", name, work / "configured", store=folder)
        work.git("config", "filter.mine.required", "true", store=folder)
        os.utime(work / folder / "src/kernel.c", (1, 1))
    before = {path: path.stat().st_mtime_ns for path in [work / ".git", *(work / ".git").rglob("*")]}
    assert facts(checkout.run(), "trial", "dirty") == (False, False)
    assert not (work / "ran").exists()
    assert {path: path.stat().st_mtime_ns for path in before} == before
    checkout.git("status")
    assert (work / "ran").exists()


def test_the_users_own_filter_still_says_what_has_changed(work, checkout):
    work.write(".gitconfig", '[filter "capitals"]\nclean = tr a-z A-Z\n')
    checkout.git(
        "add", work.write(".gitattributes", "*.bin filter=capitals\n"), work.write("weights.bin", "abc")
    )
    checkout.commit()
    os.utime(work / "weights.bin", (1, 1))
    assert not checkout.run()["dirty"]


def test_the_checkout_is_read_by_a_process_that_ignores_its_children(checkout):
    run = checkout.run(preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert facts(run) == (checkout.first, False, False)


def test_pytest_benchmarks_word_on_its_checkout_is_kept(work):
    document = {
        "benchmarks": [{"fullname": "a", "stats": {"median": 1}}],
        "commit_info": {"id": "abc", "dirty": True},
    }
    work.tool("upload-results", "--rows", work.write("b.json", document), "--store", "store")
    ref = work.git("for-each-ref", "--format=%(refname)")
    folder = work.git("ls-tree", "--name-only", f"{ref}:runs")
    assert json.loads(work.git("show", f"{ref}:runs/{folder}/run.json"))["dirty"]
