"""`kernlap diff`: two revisions, built away from the user's checkout."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from projects import REPORT, Project
from workspace import units_of, wait_until


@pytest.fixture
def project(work):
    return Project(work, {"cost": "10", "bench.sh": REPORT % "$(cat cost)"})


def change_of(project, *options, status=1):
    (series,) = project.judge("diff", *options, status=status).series
    return series["change"]


BENCH = ["--", "bash", "bench.sh"]
LOCAL_SUBMODULES = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "protocol.file.allow",
    "GIT_CONFIG_VALUE_0": "always",
}


@pytest.mark.parametrize(("options", "planned", "spare_seconds"), [([], 6, 180), (["--pairs", 20], 20, None)])
def test_more_pairs_than_a_few_are_taken_only_for_minutes_unless_asked_for(
    project, options, planned, spare_seconds
):
    project.commit(
        {
            "kernlap.yml": {
                "command": "bash bench.sh",
                "results": "stdout",
                "variants": ["a"],
                "estimate": "1s",
            }
        }
    )
    project.judge("diff", *options)
    (path,) = (project.work / "home/.cache").rglob("plan.json")
    plan = json.loads(path.read_text())
    assert (units_of(plan)[0]["processes"], plan["paired"].get("spare_seconds")) == (
        2 * planned,
        spare_seconds,
    )


def test_the_head_is_the_working_tree_and_the_base_is_where_it_forked(project):
    project.git("checkout", "-qb", "work")
    project.commit({"cost": "11"})
    project.git("checkout", "-q", "main")
    project.commit({"cost": "50"})
    project.git("checkout", "-q", "work")
    assert change_of(project, *BENCH) == 0.1
    project.write({"cost": "15"})
    before = project.contents()
    assert change_of(project, *BENCH) == 0.5
    assert change_of(project, "--head", "work", *BENCH) == 0.1
    assert change_of(project, "--base", "main", "--head", "work~1", *BENCH, status=0) == -0.8
    assert project.contents() == before


def test_commits_that_are_not_pushed_yet_are_the_change(work, project):
    clone = project.clone()
    clone.commit({"cost": "12"})
    assert change_of(clone, *BENCH) == 0.2


def test_new_deleted_and_staged_files_are_part_of_the_head(project):
    project.commit({"bench.sh": REPORT % "$(cat *.part | wc -c)", "a.part": "aa", "b.part": "bb"})
    (project.folder / "a.part").unlink()
    project.write(
        {"new file.part": "1234", "staged.part": "12", "ignored.part": "x" * 99, ".gitignore": "ign*"}
    )
    project.git("add", "staged.part")
    assert change_of(project, *BENCH) == 1
    (project.folder / "new file.part").unlink()
    assert change_of(project, *BENCH, status=0) == 0


def test_a_second_diff_builds_only_what_changed(work, project):
    rule = "%.o: %.src\n\tcp $< $@; echo $$KERNLAP_SIDE $< >> $$LOG\n"
    project.commit({"Makefile": rule, "a.src": "10", "b.src": "1", "bench.sh": REPORT % "$(cat a.o)"})
    work.env["LOG"] = str(work / "built")
    options = ["--setup", "make a.o b.o", *BENCH]
    project.write({"a.src": "12"})
    assert change_of(project, *options) == 0.2
    (work / "built").unlink()
    assert change_of(project, *options) == 0.2
    assert work.lines("built") == []
    project.write({"a.src": "13"})
    assert change_of(project, *options) == 0.3
    assert work.lines("built") == ["head a.src"]


def test_a_stale_program_in_the_checkout_is_not_taken_for_the_heads_build(project):
    source = '#include <stdio.h>\nint main(void) { puts("{\\"value\\": %d}"); }'
    project.commit({"bench.c": source % 10})
    subprocess.run(["make", "-s", "bench"], cwd=project.folder, check=True)
    project.write({"bench.c": source % 20})
    assert "--setup" in project.kernlap("diff", "--", "./bench", status=2).err
    assert change_of(project, "--setup", "make bench", "--", project.folder / "bench") == 1


def test_a_command_that_reports_nothing_is_timed_whole_and_the_report_says_so_first(project):
    project.write({"cost": "11"})
    ran = project.kernlap("diff", "--threshold", "900%", "--pairs", 4, "--", "echo", "hello")
    assert "timed whole" in ran.out.splitlines()[0]


def test_the_base_borrows_a_script_that_it_does_not_have(project):
    project.write({"new.sh": REPORT % "$(cat cost)", "cost": "12"})
    report = project.judge("diff", "--", "bash", "new.sh", status=1)
    assert report["new"]["change"] == 0.2
    assert "The base has no new.sh" in report.notes


def test_it_runs_where_it_was_started_and_finds_the_suite_from_anywhere(project):
    project.commit({"sub/cost": "10", "sub/bench.sh": REPORT % "$(cat cost)"})
    project.write(
        {
            "sub/cost": "13",
            "cost": "11",
            "kernlap.yml": "{command: bash bench.sh, results: stdout, variants: [a]}",
        }
    )
    project.here = project.folder / "sub"
    assert change_of(project, *BENCH) == 0.3
    assert change_of(project) == 0.1


def test_a_submodule_is_checked_out_for_each_side_with_its_uncommitted_changes(work, project):
    library = Project(work, {"cost": "10"}, name="library")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.folder, "lib")
    project.commit({"bench.sh": REPORT % "$(cat lib/cost)"})
    project.write({"lib/cost": "14"})
    before = project.contents()
    assert change_of(project, *BENCH) == 0.4
    assert project.contents() == before
    project.git("-C", "lib", "commit", "-qam", "Slow it")
    project.commit({})
    clone = project.clone()  # which has not fetched its submodule
    work.env |= LOCAL_SUBMODULES
    library.git("fetch", "-q", project.folder / "lib", "HEAD:slow")
    assert change_of(clone, "--base", "HEAD~1", "--head", "HEAD", *BENCH) == 0.4


@pytest.fixture
def with_submodule(work, project):
    library = Project(work, {"cost": "10"}, name="library")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.folder, "lib")
    project.commit({"bench.sh": REPORT % "$(cat lib/cost || echo 20)"})
    work.env |= LOCAL_SUBMODULES
    return project


def test_a_commit_without_a_submodule_does_not_see_its_files(with_submodule):
    assert change_of(with_submodule, *BENCH, status=0) == 0
    with_submodule.git("rm", "-q", "lib")
    with_submodule.commit({})
    assert change_of(with_submodule, "--base", "HEAD~1", *BENCH) == 1


def test_a_submodule_may_give_way_to_plain_files(with_submodule):
    with_submodule.git("rm", "-q", "lib")
    with_submodule.write({"lib/cost": "13"})
    assert change_of(with_submodule, *BENCH) == 0.3


def test_a_new_file_of_a_submodule_is_not_lent_to_the_base(with_submodule):
    with_submodule.write({"lib/new.sh": REPORT % 1})
    report = with_submodule.judge("diff", "--", "bash", "lib/new.sh")
    assert report.verdicts == {"new": "new"}


def test_both_sides_have_the_line_ends_of_the_checkout(project):
    project.git("config", "core.autocrlf", "true")
    project.commit({"text": "a\r\n"})
    os.utime(project.folder / "text", (1, 1))
    assert change_of(project, "--", REPORT % "$(wc -c < text)", status=0) == 0


needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")


@needs_lfs
def test_pointers_give_way_to_contents_once_lfs_is_installed(project):
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "cost")
    project.commit({"cost": "1234"})
    project.commit({"cost": "123456"})
    clone = project.clone()
    options = ["--base", "HEAD~1", "--", REPORT % "$(wc -c < cost)"]
    assert change_of(clone, *options, status=0) == 0
    clone.git("lfs", "install", "--local")
    clone.git("lfs", "pull")
    assert change_of(clone, *options) == 0.5


@needs_lfs
def test_lfs_files_have_their_contents_on_both_sides(project):
    project.git("lfs", "install", "--local")
    project.git("lfs", "track", "cost")
    project.commit({"cost": "20"})
    project.commit({"cost": "22"})
    assert "oid sha256" in project.git("show", "HEAD:cost")
    project.write({"cost": "30"})
    assert change_of(project, "--base", "HEAD~1", *BENCH) == 0.5
    assert change_of(project, "--base", "HEAD~1", "--head", "HEAD", *BENCH) == 0.1


@pytest.mark.parametrize("clone_option", ["--depth=1", "--filter=blob:none"])
def test_a_shallow_clone_is_told_to_fetch_and_a_partial_one_does(project, clone_option):
    project.git("config", "uploadpack.allowFilter", "true")
    project.commit({"cost": "12"})
    clone = project.clone(clone_option)
    if "depth" in clone_option:
        assert "git fetch --unshallow" in clone.kernlap("diff", "--base", "HEAD~1", *BENCH, status=2).err
        clone.write({"cost": "15"})
        assert change_of(clone, *BENCH) == 0.25
    else:
        assert change_of(clone, "--base", "HEAD~1", *BENCH) == 0.2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_diff_leaves_the_checkout_alone_and_the_next_one_works(work, project, stop):
    project.write({"cost": "12"})
    before = project.contents()
    running = project.start("diff", "--setup", f"touch junk {work / 'started'}; sleep 600", *BENCH)
    wait_until((work / "started").exists, "the setup")
    os.kill(running.pid, stop)
    running.communicate(timeout=60)
    assert running.returncode != 0
    assert project.contents() == before
    assert change_of(project, *BENCH) == 0.2


def test_the_trees_of_a_deleted_project_are_removed(work, project):
    other = project.clone()
    change_of(other, *BENCH, status=0)
    shutil.rmtree(other.folder)
    change_of(project, *BENCH, status=0)
    assert len(list((work / "home/.cache/kernlap").iterdir())) == 1


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--base", "mian", *BENCH], 'did you mean "main"'),
        ([], "kernlap init"),
        (["suite.yml", *BENCH], "not both"),
        (["--base", "release-7", *BENCH], "fetch it"),
        (["main"], "--base and --head"),
        (["v1..v2"], "--base and --head"),
        (["bash", "bench.sh"], "goes after --"),
        (["--waivers", "absent.yml", *BENCH], "absent.yml"),
    ],
)
def test_an_error_says_what_to_do(project, words, advice):
    assert advice in project.kernlap("diff", *words, status=2).err


def test_a_clean_tree_is_the_same_on_both_sides_whatever_paths_lead_into_it(project):
    project.work.env["PYTHONPATH"] = str(project.folder)
    assert "Both sides are the same" in project.judge("diff", *BENCH).notes
