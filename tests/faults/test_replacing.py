"""How a plan, a report or a golden file takes the place of the old one."""

import fcntl
import json
import os

SUITE = {"command": "true", "variants": ["a"]}


def test_a_link_and_the_files_permissions_are_kept(work):
    (work / work.write("real.json", "old")).chmod(0o600)
    (work / "plan.json").symlink_to("real.json")
    assert work.plan(SUITE)["shards"]
    assert (work / "plan.json").is_symlink() and (work / "real.json").stat().st_mode & 0o777 == 0o600


def test_standard_output_is_written_to_and_not_replaced(work):
    work.write("suite.yml", SUITE)
    with open(work / "printed", "a+") as printed:
        work.tool("compute-matrix", "suite.yml", "--out", "/dev/stdout", stdout=printed)
        printed.seek(0)
        assert json.JSONDecoder().raw_decode(printed.read())[0]["format"] == "kernlap-plan"


def test_abandoned_drafts_go_but_not_a_live_one_or_what_a_link_names(work):
    drafts = [f".plan.json.kernlap-draft-{i}" for i in range(3)]
    (work / drafts[1]).symlink_to(work.write("precious", "mine"))
    work.write(drafts[2], "abandoned")
    with open(work / work.write(drafts[0], "live")) as live:
        fcntl.flock(live, fcntl.LOCK_EX)
        work.plan(SUITE)
    assert sorted(name for name in os.listdir(work.folder) if "draft" in name) == drafts[:2]
    assert (work.lines(drafts[0]), work.lines("precious")) == (["live"], ["mine"])
