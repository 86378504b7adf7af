"""`kernlap init`, `run` and `show`, as a newcomer uses them."""

import json
import os
import pty
import shlex
import shutil
import signal

import pytest
from projects import REPORT, Project
from result_samples import SAMPLES
from workspace import wait_until

WORKFLOWS = [".github/workflows/kernlap-nightly.yml", ".github/workflows/kernlap-pull-request.yml"]
LINE = '{"row": "%s", "value": 2, "unit": "ms"}'


def test_with_no_arguments_it_says_how_to_start(work):
    assert "kernlap init -- " in work.tool("kernlap").out
    assert '"diff"' in work.tool("kernlap", "dif", status=2).err


@pytest.mark.parametrize(
    ("script", "keys"),
    [
        (f"echo '{LINE % 'a: b'}' >> $KERNLAP_RESULTS", ['  - "a: b"']),
        (f"echo '{LINE % '${x}'}'", ["format: rows"]),
        ("cat sample", ["format: google-benchmark"]),
        (
            "mkdir -p out; cp sample out/run-$(date +%s%N).json",
            ["format: google-benchmark", '"out/run-*.json"'],
        ),
    ],
)
def test_init_writes_a_suite_that_gives_the_rows_which_it_showed(work, script, keys):
    project = Project(work, {"it's.sh": script, "sample": SAMPLES["google-benchmark"]})
    shown = project.kernlap("init", "--uses", "acme/kernlap@v9", "--", "bash", project.folder / "it's.sh").out
    suite = (project.folder / "kernlap.yml").read_text()
    assert all(key in suite for key in keys)
    assert str(project.folder) not in suite
    for name in WORKFLOWS:
        text = (project.folder / name).read_text()
        assert "uses: acme/kernlap/.github/workflows/" in text
        assert len(text.splitlines()) <= 30
    series = project.judge("run").series
    assert series
    assert all(each["verdict"] == "new" and each["row"] in shown for each in series)


def test_init_overwrites_nothing(work):
    project = Project(work, {"b.sh": REPORT % 1, WORKFLOWS[0]: "mine"})
    assert "Kept" in project.kernlap("init", "--", "bash", "b.sh").out
    assert (project.folder / WORKFLOWS[0]).read_text() == "mine"
    before = project.contents()
    assert "there already" in project.kernlap("init", "--", "bash", "b.sh", status=2).err
    assert project.contents() == before


def test_with_no_rows_init_shows_what_it_saw_and_its_offer_works(work):
    project = Project(work, {"b.sh": "echo 'Benchmark Time CPU   Iterations'; echo hello > notes.txt"})
    said = project.kernlap("init", "--", "bash", "b.sh", status=1).out
    assert all(part in said for part in ("| Benchmark Time", "notes.txt", "--benchmark_format=json"))
    assert "no such kernel" in project.kernlap("init", "--", "echo no such kernel; false", status=1).out
    assert not (project.folder / "kernlap.yml").exists()
    project.kernlap(*said.splitlines()[-1].partition(": kernlap ")[2].split())
    assert project.judge("run")["b"]["unit"] == "s"


def test_init_says_to_build_a_program_that_is_not_there(work):
    project = Project(work, {"fails.sh": "exit 1"})
    assert "build it" in project.kernlap("init", "--", "./bench", status=1).out
    assert "build it" not in project.kernlap("init", "--", "bash", "./fails.sh", status=1).out


def test_the_offer_to_time_a_script_can_be_pasted(work):
    project = Project(work, {})
    said = project.kernlap("init", "--setup", "echo 1 > a", "--", "cat a; cat a > b", status=1).out
    offer = shlex.split(said.splitlines()[-1].partition(": kernlap ")[2])
    assert offer == ["init", "--timed", "--setup", "echo 1 > a", "--", "cat a; cat a > b"]


@pytest.mark.parametrize("remark", ["a: b", "\x01", "${x} 'y' é"])
def test_any_text_in_a_command_survives_in_the_suite(work, remark):
    project = Project(work, {})
    project.kernlap("init", "--", f"echo '{LINE % 'a'}' # {remark}")
    assert project.judge("run")["a"]["head"] == 2


def test_init_writes_no_path_of_this_machine(work):
    project = Project(work, {"b.py": f"print('{LINE % 'b'}')", ".gitignore": ".venv"})
    project.shell("python3 -m venv --without-pip .venv")
    command = [".venv/bin/python3", "b.py", f"--root={project.folder}"]
    said = project.kernlap("init", "--setup", f"ls '{project.folder}'", "--", *command).out
    suite = (project.folder / "kernlap.yml").read_text()
    assert "command: python3 b.py --root=.\n" in suite
    assert str(work / "") not in suite
    assert "Activate it" in said


def test_init_can_be_run_again_after_it_could_not_write(work):
    project = Project(work, {"b.sh": REPORT % 1, ".github": ""})
    project.kernlap("init", "--", "bash", "b.sh", status=3)
    (project.folder / ".github").unlink()
    assert project.kernlap("init", "--", "bash", "b.sh").out.count("Wrote") == 3


# It also notes where in its page of memory its code lies.
SOURCE = r"""#include <stdio.h>
#include <stdlib.h>
void place(void) {}
int main(void) {
    puts("{\"value\": %d, \"unit\": \"ms\"}");
    if (getenv("KERNLAP_SIDE"))
        fprintf(fopen(getenv("PLACES"), "a"), "%%lu\n", (unsigned long)&place & 4095);
}"""
CMAKE = """cmake_minimum_required(VERSION 3.13)
project(toy C)
option(TOY_BENCHMARKS "" OFF)
if(TOY_BENCHMARKS)
  add_executable(bench bench.c)
endif()
"""


@pytest.mark.parametrize(
    ("files", "first_build", "program"),
    [
        ({"Makefile": "all:\nbench: bench.c\n\t$(CC) $(LDFLAGS) $< -o $@\n"}, "make bench", "./bench"),
        ({"CMakeLists.txt": CMAKE}, "cmake -B out -DTOY_BENCHMARKS=ON && cmake --build out", "out/bench"),
    ],
)
def test_the_setup_that_init_proposes_builds_each_side(work, files, first_build, program):
    if not shutil.which(first_build.split()[0]):
        pytest.skip("CMake is not installed")
    work.env["PLACES"] = str(work / "places")
    project = Project(work, files | {"bench.c": SOURCE % 10})
    project.shell(first_build)
    project.kernlap("init", "--", program)
    assert "-falign-functions=64" in (project.folder / "kernlap.yml").read_text()
    assert project.judge("run")["bench"]["head"] == 10
    project.write({"bench.c": SOURCE % 15})
    assert project.judge("diff", status=1)["bench"]["change"] == 0.5
    assert len(set(work.lines("places"))) == 2


def test_the_setup_that_init_proposes_never_removes_a_script(work):
    project = Project(
        work, {"Makefile": ".PHONY: bench\nbench:\n", "bench": f"#!/bin/sh\necho '{LINE % 'b'}'"}
    )
    (project.folder / "bench").chmod(0o755)
    project.kernlap("init", "--", "./bench")
    assert project.judge("run").verdicts == {"b": "new"}


def test_init_proposes_pip_for_a_python_package(work):
    project = Project(work, {"pyproject.toml": "[project]\nname = 'toy'\n", "b.py": f"print('{LINE % 'b'}')"})
    project.kernlap("init", "--", "python3", "b.py")
    assert "setup: python3 -m pip install -e .\n" in (project.folder / "kernlap.yml").read_text()


@pytest.fixture
def project(work):
    suite = {"command": REPORT % "$(cat cost)", "results": "stdout", "variants": ["gemm"]}
    return Project(work, {"cost": "10", "kernlap.yml": suite})


def test_run_keeps_its_own_store_and_dashboard_and_leaves_the_checkout_alone(project):
    before = project.contents()
    ran = project.kernlap("run")
    page = ran.err.splitlines()[-1].removeprefix("The dashboard: ")
    assert os.path.isfile(page)
    assert project.judge("run").verdicts == {"gemm": "same"}
    assert project.contents() == before
    project.commit({"cost": "oops"})
    assert "The logs: " in project.kernlap("run", status=1).err


def test_what_a_killed_run_had_measured_is_stored_by_the_next(work, project):
    hang = {
        "name": "hang",
        "command": f"{REPORT % 7} >> $KERNLAP_RESULTS; touch ../started; sleep 600".replace("\n", ""),
    }
    project.write({"other.yml": {"variants": [hang]}})
    running = project.start("run", "other.yml", "--store", "../store")
    wait_until((work / "started").exists, "the unit")
    running.send_signal(signal.SIGKILL)
    running.communicate(timeout=60)
    wait_until(
        lambda: any('"value": 7' in path.read_text() for path in (work / "home").rglob("*hang.jsonl")), "it"
    )
    project.kernlap("run", "--store", "../store")
    assert [(row["row"], row["value"]) for row in work.rows("--store", "store")] == [
        ("hang", 7),
        ("gemm", 10),
    ]


def test_run_says_how_to_measure_a_command(project):
    assert "kernlap init -- " in project.kernlap("run", "--", "bash", "b.sh", status=2).err


def test_run_asks_which_platform_this_machine_is(project):
    project.write(
        {
            "s.yml": {"command": "x", "variants": ["a"], "platforms": ["a", "b"]},
            "platforms.yml": {"a": {}, "b": {}},
        }
    )
    assert "--platform" in project.kernlap("run", "s.yml", status=2).err


def test_a_terminal_gets_one_line_with_the_time_left(project):
    suite = json.loads((project.folder / "kernlap.yml").read_text())
    project.commit(
        {"kernlap.yml": suite | {"variants": ["a", "b", "c"], "command": "sleep 0.2; " + suite["command"]}}
    )
    ours, theirs = pty.openpty()
    project.kernlap("run", stderr=theirs, env={"TERM": "xterm"})
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "\r\x1b[K  running: 0s, about " in shown


def test_show_lists_the_series_and_plots_one_with_its_changes(work, project):
    assert "kernlap run" in project.kernlap("show", status=2).err
    rows = [
        {"row": row, "value": value, "run": str(n), "date": f"2026-03-{n + 1:02}", "commit": f"{n:x}" * 40}
        for n in range(16)
        for row, value in (("gemm", 10 if n < 10 else 12), ("scan", 3))
    ]
    work.tool("upload-results", "--rows", work.write_rows("rows", rows), "--store", "store")
    listing = project.kernlap("show", "--store", "../store").out.splitlines()
    assert "▁" * 10 + "█" * 6 in listing[1]
    assert listing[2].split()[:5] == ["scan", "time", "16", "3", "ms"]
    plot = project.kernlap("show", "gemm", "--store", "../store").out
    assert f"12 ms ┤{' ' * 20}{' •' * 6}\n" in plot
    assert f"10 ms ┤{' •' * 10}\n" in plot
    assert plot.split()[-4:] == ["2026-03-11", "slower", "+20.0%", "9999999999..aaaaaaaaaa"]
    assert 'did you mean "gemm"' in project.kernlap("show", "gem", "--store", "../store", status=2).err
