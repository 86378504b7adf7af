"""The two sides of a pair are really two: their packages, their caches and their results."""

import json
import os
import shutil
import subprocess
import sys

import pytest

REPORT = 'import json, below, toy; print(json.dumps({"value": toy.COST, "unit": "ms"}))'
# A build back end that needs no download. It installs the folder `src`, as a copy or by its path.
BACK_END = """
import pathlib, zipfile

def wheel(folder, files):
    files |= {
        "toy-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: toy\\nVersion: 1\\n"
        "Requires-Dist: below\\n",
        "toy-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
    }
    files["toy-1.dist-info/RECORD"] = "".join(f"{name},,\\n" for name in [*files, "toy-1.dist-info/RECORD"])
    with zipfile.ZipFile(f"{folder}/toy-1-py3-none-any.whl", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return "toy-1-py3-none-any.whl"

def build_wheel(folder, *_, **__):
    return wheel(folder, {"toy.py": pathlib.Path("src/toy.py").read_text()})

def build_editable(folder, *_, **__):
    return wheel(folder, {"toy.pth": str(pathlib.Path("src").resolve())})
"""
PROJECT = '[build-system]\nrequires = []\nbuild-backend = "back_end"\nbackend-path = ["."]\n'


@pytest.fixture(scope="module")
def pip_folder():
    return os.path.dirname(os.path.dirname(pytest.importorskip("pip").__file__))


@pytest.fixture
def environment(work, pip_folder):
    """An active virtual environment with pip, and a package `below` that no index has."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", work / "venv"], check=True)
    (packages,) = (work / "venv").glob("lib/*/site-packages")
    (packages / "pip").symlink_to(f"{pip_folder}/pip")
    work.write(packages / "below.py", "")
    work.write(packages / "below-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: below\nVersion: 1\n")
    work.write(
        "venv/bin/pip", f"#!{work / 'venv/bin/python'}\nfrom pip._internal.cli.main import *\nexit(main())"
    )
    (work / "venv/bin/pip").chmod(0o755)
    work.env |= {"VIRTUAL_ENV": str(work / "venv"), "PATH": f"{work / 'venv/bin'}:{work.env['PATH']}"}
    work.env |= {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "HOME": str(work / "home"), "XDG_CACHE_HOME": ""}
    for side, cost in (("base", 1), ("head", 2)):
        work.write(f"{side}/src/toy.py", f"COST = {cost}\n")
        work.write(f"{side}/back_end.py", BACK_END)
        work.write(f"{side}/pyproject.toml", PROJECT)
    return packages


def pair(work, *options, status=1, **keys):
    suite = {"command": f"python -c '{REPORT}' >> \"$KERNLAP_RESULTS\"", "variants": ["a"]} | keys
    work.plan(suite, "--paired", "--pairs", 4)
    work.run_shard("--base-dir", "base", "--head-dir", "head", *options)
    return work.compare("--plan", "plan.json", "--results", "results", status=status)


@pytest.mark.parametrize("installer", ["pip", "python -m pip", "uv pip"])
@pytest.mark.parametrize("how", ["-e .", "."])
def test_each_side_imports_what_its_setup_installed(work, environment, installer, how):
    if installer == "uv pip" and not shutil.which("uv"):
        pytest.skip("uv is not installed")
    before = sorted(environment.iterdir())
    assert pair(work, setup=f"{installer} install {how}")["a"]["change"] == 1
    assert sorted(path for path in environment.iterdir() if path.name != "__pycache__") == before


def install_from_head(work, how):
    subprocess.run(f"pip install -q {how}", shell=True, cwd=work / "head", env=work.env, check=True)


@pytest.mark.parametrize("how", ["-e .", "."])
def test_a_sides_own_install_wins_over_the_one_below(work, environment, how):
    install_from_head(work, how)
    assert pair(work, setup="pip install -e .")["a"]["change"] == 1


@pytest.mark.parametrize("how", ["-e .", "."])
def test_what_an_earlier_step_installed_is_imported_from_each_sides_folder(work, environment, how):
    install_from_head(work, how)
    assert pair(work)["a"]["change"] == 1


def test_a_path_from_setup_does_not_hide_what_an_earlier_step_installed(work, environment):
    install_from_head(work, ".")
    assert pair(work, setup='echo "PATH=$PWD/bin:$PATH" >> "$KERNLAP_ENV"')["a"]["change"] == 1


@pytest.mark.parametrize("how", ["-e .", "."])
def test_a_suite_that_goes_round_the_layer_still_has_two_sides(work, environment, how):
    python = work / "venv/bin/python"
    command = f"{python} -c '{REPORT}' >> \"$KERNLAP_RESULTS\""
    assert pair(work, setup=f"{python} -m pip install {how}", command=command)["a"]["change"] == 1


def test_what_only_the_head_has_compiled_is_not_taken_for_a_broken_base(work, environment):
    install_from_head(work, "-e .")
    work.write("head/src/toy_kernels.so", "")
    series = pair(work)["a"]
    assert series["verdict"] == "inconclusive"
    assert "both sides would import the one toy" in series["reason"]


def test_kernel_caches_are_apart_and_downloads_are_shared(work):
    work.env |= {
        "HOME": "/home/u",
        "XDG_CACHE_HOME": "",
        "TRITON_CACHE_DIR": "/triton",
        "UV_CACHE_DIR": "/uv",
    }
    for name in ("HF_HOME", "PIP_CACHE_DIR", "CCACHE_DIR"):
        work.env.pop(name, None)
    script = 'env > $KERNLAP_SIDE.env; echo \'{"value": 1}\' >> "$KERNLAP_RESULTS"'
    work.plan({"command": script, "variants": ["a"], "env": {"DG_JIT_CACHE_DIR": "/dg"}}, "--paired")
    work.run_shard("--head-env", "CUDA_CACHE_PATH=/mine")
    base, head = (dict(line.partition("=")[::2] for line in work.lines(f"{s}.env")) for s in ("base", "head"))
    apart = ["XDG_CACHE_HOME", "TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "TORCH_EXTENSIONS_DIR"]
    for name in [*apart, "FLASHINFER_WORKSPACE_BASE", "DG_JIT_CACHE_DIR"]:
        assert base[name] != head[name]
        assert len(base[name]) == len(head[name])
    assert head["CUDA_CACHE_PATH"] == "/mine" != base["CUDA_CACHE_PATH"]
    shared = {"HF_HOME": "huggingface", "PIP_CACHE_DIR": "pip", "CCACHE_DIR": "ccache"}
    assert all(base[name] == head[name] == f"/home/u/.cache/{folder}" for name, folder in shared.items())
    assert base["UV_CACHE_DIR"] == head["UV_CACHE_DIR"] == "/uv"


def test_the_base_is_set_up_first_and_gets_a_second_try(work):
    setup = 'echo $KERNLAP_SIDE >> setups; [ "$(wc -l < setups)" -gt 1 ]'
    work.plan(
        {"setup": setup, "command": "echo '{\"value\": 1}' >> $KERNLAP_RESULTS", "variants": ["a"]},
        "--paired",
    )
    work.run_shard()
    assert work.lines("setups") == ["base", "base", "head"]
    assert work.compare("--plan", "plan.json", "--results", "results").verdicts == {"a": "same"}


COST = {
    "command": 'echo "{\\"value\\": ${MS:-$(cat override 2>/dev/null || cat cost)}}" >> "$KERNLAP_RESULTS"'
}


def commit(work, folder, cost):
    work.write(f"{folder}/cost", str(cost))
    work.git("init", "-q", "-b", "main", store=folder)
    work.git("add", "cost", store=folder)
    work.git("commit", "-qm", "Change", store=folder)
    return work.git("rev-parse", "HEAD", store=folder)


def test_the_report_names_the_commits_and_says_first_when_they_are_one(work):
    first = commit(work, "head", 10)
    work.git("clone", "-q", "head", "base", store=".")
    head = ["--plan", "plan.json", "--results", "results"]
    pair(work, status=0, **COST)
    for form in ("text", "markdown"):
        opening = work.tool("compare-results", *head, "--format", form).out.splitlines()[0]
        assert f"Both sides are the same: commit {first[:10]}" in opening
    second = commit(work, "head", 20)
    assert (
        f"The base is commit {first[:10]}, and the head is commit {second[:10]}." in pair(work, **COST).notes
    )
    report = json.loads(work.tool("compare-results", *head, "--format", "json", status=1).out)
    assert (report["base_commit"], report["head_commit"]) == (first, second)


@pytest.mark.parametrize("change", ["variable", "edit", "commit", "untracked"])
def test_resuming_measures_again_what_has_changed(work, change):
    commit(work, "base", 10)
    commit(work, "head", 10)
    pair(work, status=0, **COST)
    sides = ["--base-dir", "base", "--head-dir", "head"]
    assert "nothing to run" in work.run_shard(*sides).err
    if change == "edit":
        work.write("head/cost", "20")
    elif change == "untracked":
        work.write("head/override", "20")
    elif change == "commit":
        commit(work, "head", 20)
    work.run_shard(*sides, *(["--head-env", "MS=20"] if change == "variable" else []))
    series = work.compare("--plan", "plan.json", "--results", "results", status=1)["a"]
    assert (series["change"], series["pairs"]) == (1, 4)


def test_a_run_of_other_code_than_was_planned_is_a_trial_of_that_code(work):
    commit(work, ".", 10)
    work.plan(COST | {"variants": ["a"]})
    later = commit(work, ".", 20)
    assert "trial" in work.run_shard().err
    (row,) = work.rows()
    assert (row["commit"], row["trial"]) == (later, True)


def test_a_secret_may_not_stand_in_the_suite(work):
    work.write("suite.yml", COST | {"variants": ["a"], "secrets": ["LICENCE"], "env": {"LICENCE": "abc"}})
    assert "plan would publish it" in work.tool("compute-matrix", "suite.yml", "--out", "p", status=2).err
