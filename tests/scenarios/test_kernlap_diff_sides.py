"""Each side of `kernlap diff` measures its own code: never the checkout's, nor what an old build left."""

import os
import shutil

import pytest
from projects import REPORT, Project

BENCH = REPORT % '$(cat "$(dirname "$0")/cost")'
SOURCE = '#include <stdio.h>\nint main(void) { puts("{\\"value\\": %d}"); }'


def change_of(project, *options, status=1):
    (series,) = project.judge("diff", "--pairs", 6, *options, status=status).series
    return series["change"]


@pytest.fixture
def project(work):
    project = Project(work, {"cost": "10", "bench.sh": BENCH})
    project.write({"cost": "12"})
    return project


@pytest.mark.parametrize(
    "words",
    [
        ["bash '{top}/bench.sh'"],
        ["cd {escaped} && bash bench.sh"],
        ["bash ~/link/bench.sh"],
        ["bash", "{work}/home/link/bench.sh"],
        ["bash", "../my project/bench.sh"],
        ["env", "SCRIPT={top}/bench.sh", "bash", "-c", 'bash "$SCRIPT"'],
    ],
)
def test_a_path_into_the_checkout_leads_each_side_to_its_own_files(work, project, words):
    (work / "home").mkdir(exist_ok=True)
    (work / "home/link").symlink_to(project.folder)
    top = str(project.folder)
    places = {"top": top, "escaped": top.replace(" ", "\\ "), "work": project.folder.parent}
    assert change_of(project, "--", *(word.format(**places) for word in words)) == 0.2


def test_a_path_beside_the_checkout_stays_as_it_is(work, project):
    work.write(work / "my project 2/bench.sh", REPORT % "$(cat cost)")
    assert change_of(project, "--", "bash", "../my project 2/bench.sh") == 0.2


def test_a_program_behind_a_launcher_is_each_sides_own_build(work):
    project = Project(work, {"bench.c": SOURCE % 10, ".gitignore": "bench"})
    project.shell("make bench")
    project.write({"bench.c": SOURCE % 15})
    before = project.contents()
    setup = f"make -C '{project.folder}' bench"
    assert change_of(project, "--setup", setup, "--", "nice", project.folder / "bench") == 0.5
    assert project.contents() == before


def test_a_search_path_into_the_checkout_leads_each_side_to_its_own_files(work):
    script = "import toy\nprint('{\"value\": %d}' % toy.COST)"
    project = Project(work, {"src/toy.py": "COST = 10", "bench.py": script})
    project.write({"src/toy.py": "COST = 150"})
    work.env["PYTHONPATH"] = f"/absent:{project.folder}/src"
    assert change_of(project, "--", "python3", "bench.py") == 14


@pytest.mark.parametrize("is_active", [False, True])
def test_a_python_environment_in_the_checkout_serves_both_sides(work, project, is_active):
    project.commit({"cost": "10", "bench.py": "import probe\nprint('{\"value\": %s}' % open('cost').read())"})
    project.write({"cost": "12"})
    project.shell("python3 -m venv --without-pip env")
    (next(project.folder.glob("env/lib/*/site-packages")) / "probe.py").touch()
    if is_active:
        work.env["PATH"] = f"{project.folder}/env/bin:{work.env['PATH']}"
    assert change_of(project, "--", "python3" if is_active else "env/bin/python3", "bench.py") == 0.2


def test_a_suite_that_names_the_checkout_is_refused(project):
    project.write({"kernlap.yml": {"command": ["bash", str(project.folder / "bench.sh")], "variants": ["a"]}})
    assert "make it relative" in project.kernlap("diff", status=2).err


def test_ignored_data_is_reached_by_a_variable(project):
    project.write({".gitignore": "data", "data": "1"})
    assert "$KERNLAP_CHECKOUT" in project.kernlap("diff", "--", "cat data", status=1).err
    assert change_of(project, "--", 'test -s "$KERNLAP_CHECKOUT/data" && bash bench.sh') == 0.2


def test_the_same_variable_serves_init_and_run(project):
    project.write({".gitignore": "data", "data": "1"})
    project.kernlap("init", "--", 'test -s "$KERNLAP_CHECKOUT/data" && bash bench.sh')
    assert "1 new" in project.kernlap("run").out


def test_a_stale_product_that_git_does_not_ignore_is_built_again(work):
    project = Project(work, {"cost.in": "10", "Makefile": "cost: cost.in\n\tcp $< $@\n", "bench.sh": BENCH})
    project.shell("make")
    os.utime(project.folder / "cost", (1, 1))
    project.write({"cost.in": "15"})
    options = ["--setup", "make", "--", "bash", "bench.sh"]
    assert change_of(project, *options) == 0.5
    assert change_of(project, *options) == 0.5


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
@pytest.mark.parametrize("folder", ["out", "."])
def test_a_cmake_build_that_git_does_not_ignore_stays_behind(work, folder):
    lists = "cmake_minimum_required(VERSION 3.13)\nproject(toy C)\nadd_executable(bench bench.c)\n"
    project = Project(work, {"CMakeLists.txt": lists, "bench.c": SOURCE % 10})
    build = f"cmake -B {folder} && cmake --build {folder}"
    project.shell(build)
    project.write({"bench.c": SOURCE % 15})
    before = project.contents()
    assert change_of(project, "--setup", build, "--", f"{folder}/bench") == 0.5
    assert project.contents() == before


def test_what_another_setup_built_is_not_used(project):
    project.commit({"Makefile": "built: cost\n\techo $(FACTOR)$$(cat cost) > $@\n", "cost": "10"})
    command = ["--", REPORT % "$(cat built)"]
    assert change_of(project, "--setup", "make FACTOR=1", *command, status=0) == 0
    project.write({"cost": "12"})
    assert change_of(project, "--setup", "make", *command) == 0.2


def test_in_a_commit_hook_a_setup_cannot_reach_the_checkouts_index(work, project):
    before = project.contents()
    work.env["GIT_INDEX_FILE"] = str(project.folder / ".git/index")
    assert change_of(project, "--setup", "touch junk; git add junk", "--", "bash", "bench.sh") == 0.2
    assert project.contents() == before
