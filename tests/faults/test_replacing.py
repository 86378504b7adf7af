"""How a plan, a report or a golden file takes the place of the old one."""

import fcntl
import json
import os
import socket

import pytest

SUITE = {"command": "true", "variants": ["a"]}


def test_a_link_and_the_files_permissions_are_kept(work):
    (work / work.write("real.json", "old")).chmod(0o600)
    (work / "plan.json").symlink_to("real.json")
    assert work.plan(SUITE)["shards"]
    assert (work / "plan.json").is_symlink() and (work / "real.json").stat().st_mode & 0o777 == 0o600


def assert_plan_then_matrix(text):
    plan, end = json.JSONDecoder().raw_decode(text)
    assert plan["format"] == "kernlap-plan" and json.loads(text[end:])["include"]


@pytest.mark.parametrize(("mode", "name"), [("w", "/dev/stdout"), ("a", "/dev/stdout"), ("a", "link")])
def test_standard_output_is_added_to_and_not_replaced(work, mode, name):
    work.write("suite.yml", SUITE)
    (work / "link").symlink_to("/dev/stdout")
    with open(work / "printed", mode) as printed:
        print("earlier", file=printed, flush=True)
        work.tool("compute-matrix", "suite.yml", "--out", name, stdout=printed)
    earlier, rest = (work / "printed").read_text().split("\n", 1)
    assert earlier == "earlier"
    assert_plan_then_matrix(rest)


def test_standard_output_may_be_a_socket(work):
    """As it is under systemd, and for a child of Node."""
    ours, theirs = socket.socketpair()
    with ours, ours.makefile() as printed:
        with theirs:
            work.tool("compute-matrix", work.write("suite.yml", SUITE), "--out", "/dev/stdout", stdout=theirs)
        assert_plan_then_matrix(printed.read())


def test_abandoned_drafts_go_but_not_a_live_one_or_what_a_link_names(work):
    drafts = [f".plan.json.kernlap-draft-{i}" for i in range(3)]
    (work / drafts[1]).symlink_to(work.write("precious", "mine"))
    work.write(drafts[2], "abandoned")
    with open(work / work.write(drafts[0], "live")) as live:
        fcntl.flock(live, fcntl.LOCK_EX)
        work.plan(SUITE)
    assert sorted(name for name in os.listdir(work.folder) if "draft" in name) == drafts[:2]
    assert (work.lines(drafts[0]), work.lines("precious")) == (["live"], ["mine"])
