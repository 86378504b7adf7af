"""prune-store, at a path and behind a URL."""

import os
import subprocess
import time

import pytest
from servers.base import HANG_UP
from servers.git import GitServer, is_push

OLD = ["2019-11", "2019-12", "2020-01", "2020-03"]


def add(work, store, *months, run="r", options=()):
    rows = [
        {"run": f"{run}{month}", "date": f"{month}-09", "row": "a", "value": 1, "reason": os.urandom(4).hex()}
        for month in months
    ]
    work.tool("upload-results", "--rows", work.write_rows(f"{run}.jsonl", rows), "--store", store, *options)


def runs(work, store):
    return [row["run"] for row in work.rows("--store", store)]


def prune(work, store, *options, **more):
    return work.tool("prune-store", "--store", store, *options, **more)


@pytest.fixture
def git(work, serve):
    server = serve(GitServer(work.folder, name="store"))
    work.env["KERNLAP_STORE_TOKEN"] = server.WRITE_TOKEN
    add(work, "store", *OLD)
    return server


@pytest.mark.parametrize("place", ["loose", "packed", "url"])
def test_old_months_are_listed_and_go_only_with_delete(work, git, place):
    store = git.store if place == "url" else "store"
    if place == "packed":
        work.git("gc")
        add(work, "store", "2019-11", run="late")  # a loose ref over an older packed one
    refs = work.git("for-each-ref")
    listed = prune(work, store, "--keep-months", 2).out.splitlines()
    assert listed[1] == f"would remove 2019-12: 1 run, commit {work.git('rev-parse', 'kernlap/2019-12')}"
    assert (len(listed), work.git("for-each-ref")) == (2, refs)
    removed = prune(work, store, "--keep-months", 2, "--delete").out.splitlines()
    assert removed == [line.replace("would remove", "removed") for line in listed]
    assert runs(work, store) == ["r2020-01", "r2020-03"]
    assert "nothing to remove" in prune(work, store, "--before", "2020-01", "--delete").err
    work.git("update-ref", "refs/kernlap/2019-12", removed[1].split()[-1])
    assert runs(work, store) == ["r2019-12", "r2020-01", "r2020-03"]


def test_a_run_from_the_future_does_not_make_the_present_old(work):
    now = time.strftime("%Y-%m", time.gmtime())
    add(work, "store", "2020-01", now, "2999-01")
    prune(work, "store", "--keep-months", 1, "--delete")
    assert runs(work, "store") == [f"r{now}", "r2999-01"]


def test_slips_remove_nothing(work):
    add(work, "store", *OLD)
    for options, words in [
        ([], "either --keep-months or --before"),
        (["--keep-months", 1, "--before", "2020-01"], "either"),
        (["--keep-months", 0], "whole number"),
        (["--before", "2020-13"], "not a month"),
        (["--before", "2020-01-15"], "not a month"),
        (["--before", "2200-01"], "every month"),
        (["--before", "2020-01", "--dry-run"], "contradict"),
        (["--before", "2020-01", "--store-refs", "refs/typo"], "no store there"),
    ]:
        assert words in prune(work, "store", "--delete", *options, status=2).err
    assert len(runs(work, "store")) == len(OLD)
    prune(work, "typo", "--delete", "--keep-months", 1, status=2)
    assert not (work / "typo").exists()


def test_in_a_repository_of_code_only_the_stores_refs_change(work):
    work.git("init", "store", store=".")
    work.git("commit", "--allow-empty", "-m", "code")
    work.git("tag", "-a", "-m", "release", "2019-11")
    work.git("update-ref", "refs/kernlap/2019-11-notes", "HEAD")
    add(work, "store", *OLD)
    add(work, "store", "2019-11", options=["--store-refs", "refs/kernlap/other"])
    work.git("pack-refs", "--all")

    def files():
        return {path: path.read_bytes() for path in (work / "store").rglob("*") if path.is_file()}

    expected, packed = files(), work / "store/.git/packed-refs"
    lines = expected[packed].splitlines(keepends=True)
    expected[packed] = b"".join(line for line in lines if not line.endswith(b" refs/kernlap/2019-11\n"))
    prune(work, "store", "--before", "2019-12", "--delete")
    assert files() == expected
    assert runs(work, "store") == [f"r{month}" for month in OLD[1:]]


@pytest.mark.parametrize("kind", ["code", "tag", "symbolic"])
def test_a_ref_that_only_has_a_months_name_stops_everything(work, git, kind):
    ref = "refs/kernlap/2020-02"
    if kind == "code":
        work.git("update-ref", ref, work.git("commit-tree", work.git("mktree", input=""), "-m", "code"))
    elif kind == "tag":
        work.git("tag", "-a", "-m", "keep", "kept", "kernlap/2020-01")
        work.git("update-ref", ref, "refs/tags/kept")
    else:
        work.git("symbolic-ref", ref, "refs/kernlap/2020-03")
    refs = work.git("for-each-ref")
    for store in ["store"] if kind == "symbolic" else ["store", git.store]:
        ran = prune(work, store, "--before", "2020-03", "--delete", status=3 if kind == "code" else 2)
        assert "nothing was removed" in ran.err and ref in ran.err
    assert work.git("for-each-ref") == refs


def test_a_removal_that_fails_does_not_bring_an_older_state_to_light(work):
    add(work, "store", *OLD)
    work.git("pack-refs", "--all")
    add(work, "store", "2019-11", run="late")
    (work / "store/packed-refs.lock").mkdir()  # a stale lock that cannot be broken
    os.utime(work / "store/packed-refs.lock", (0, 0))
    prune(work, "store", "--before", "2019-12", "--delete", status=3)
    assert "late2019-11" in runs(work, "store")


def test_git_gc_then_frees_the_space(work):
    add(work, "store", *OLD)
    gone = [work.git("rev-parse", f"kernlap/2019-11{part}") for part in ("", ":runs")]
    for path in (work / "store/objects").rglob("*"):
        os.utime(path, (1e9, 1e9))  # as old as their months
    prune(work, "store", "--before", "2020-01", "--delete")
    work.git("gc")
    left = work.git("cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split()
    assert not set(gone) & set(left)
    assert len(left) == len(work.git("rev-list", "--objects", "--all").splitlines())
    prune(work, "store", "--before", "2020-03", "--delete")
    subprocess.run(
        ["flock", "store", "git", "-C", "store", "gc", "--quiet", "--prune=now"], cwd=work.folder, check=True
    )
    assert work.git("rev-list", "--count", "--all") == "1"
    assert work.git("cat-file", "--batch-all-objects", "--batch-check").count("commit") == 1
    assert runs(work, "store") == ["r2020-03"]


def once_before(git, wanted, action):
    real, pending = git.run_backend, [action]

    def answer(request):
        reply = pending.pop()(lambda: real(request)) if pending and wanted(request) else None
        return reply if reply is HANG_UP else real(request)

    git.run_backend = answer


def opens_push(request):
    return request.path.endswith("service=git-receive-pack")


@pytest.mark.parametrize("moment", [opens_push, is_push])
def test_a_month_that_an_upload_adds_to_meanwhile_is_kept(work, git, moment):
    once_before(git, moment, lambda _: add(work, "store", "2019-11", run="late"))
    assert "2019-11 is kept" in prune(work, git.store, "--before", "2020-01", "--delete").err
    assert sorted(runs(work, "store")) == ["late2019-11", "r2019-11", "r2020-01", "r2020-03"]


@pytest.mark.parametrize("moment", [opens_push, is_push])
def test_an_upload_to_a_month_that_goes_meanwhile_does_not_bring_it_back(work, git, moment):
    once_before(git, moment, lambda _: prune(work, "store", "--before", "2020-03", "--delete"))
    add(work, git.store, "2019-11", run="late")
    assert runs(work, "store") == ["late2019-11", "r2020-03"]


def test_uploads_beside_prunings_all_get_in(work):
    add(work, "store", *OLD)
    tools = []
    for i in range(4):
        work.write_rows(f"{i}.jsonl", [{"run": f"new{i}", "date": "2020-03-20", "row": "a", "value": 1}])
        tools.append(work.start("upload-results", "--rows", f"{i}.jsonl", "--store", "store"))
        tools.append(work.start("prune-store", "--store", "store", "--before", "2020-03", "--delete"))
    assert sum(work.finish(tool).out.count("removed") for tool in tools) == 3
    assert runs(work, "store") == ["r2020-03", "new0", "new1", "new2", "new3"]


def test_a_removal_whose_answer_is_lost_is_still_reported(work, git):
    once_before(git, is_push, lambda proceed: proceed() and HANG_UP)
    assert prune(work, git.store, "--before", "2020-01", "--delete").out.count("removed") == 2


def test_a_server_that_refuses_is_a_failure(work, git):
    git.hook("update", '[ "$1" = refs/kernlap/2019-11 ] || { echo protected; exit 1; }')
    ran = prune(work, git.store, "--before", "2020-03", "--delete", status=3)
    assert ran.out.startswith("removed 2019-11") and ran.out.count("\n") == 1 and "protected" in ran.err
    assert len(runs(work, "store")) == 3
