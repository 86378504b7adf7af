"""The action's step that runs a shard, given the input secret-env. Every secret here holds "madeup"."""

import subprocess

import pytest
from workspace import PROJECT, emit


def run_step(work, secret_env, command="true", status=0, **env):
    (work / "plan").mkdir()
    work.plan({"command": f"{command}; {emit()}", "variants": ["a"]}, out="plan/plan.json")
    unused = ("BASE_DIR", "HEAD_DIR", "BASE_ENV", "HEAD_ENV", "BENCHMARK_PATH")
    variables = {f"KERNLAP_{name}": "" for name in unused} | {
        "KERNLAP_MODE": "run",
        "KERNLAP_FOLDER": work.folder,
        "KERNLAP_BIN_DIR": work.build / "bin",
        "KERNLAP_SHARD": "all",
        "KERNLAP_SECRET_ENV": secret_env,
    }
    done = subprocess.run(
        [PROJECT / ".github/scripts/run"],
        cwd=work.folder,
        env=work.env | variables | env,
        capture_output=True,
        text=True,
        check=False,
    )
    console = done.stdout + done.stderr
    assert done.returncode == status, console
    assert "madeup" not in console
    assert not any(
        b"madeup" in path.read_bytes() for path in work.folder.glob("results/**/*.*") if path.is_file()
    )
    return console


def log_of(work):
    (log,) = work.folder.glob("results/*/*.log")
    return log.read_text()


def test_values_arrive_as_they_are_and_are_masked_whatever_their_names(work):
    values = {
        "SITE": "madeup=a<<b $(touch parsed) '\"\\n ",
        "lines": "madeup one\n\n  OTHER=madeup two",
        "EMPTY": "",
    }
    given = f"SITE={values['SITE']}\n\nlines<<END\n{values['lines']}\nEND\n  EMPTY=\n"
    saves = "; ".join(f"printenv {name} | tee got-{name}" for name in values)
    run_step(work, given, f"{saves}; env > inherited")
    assert {name: (work / f"got-{name}").read_text()[:-1] for name in values} == values
    assert "***" in log_of(work) and not (work / "parsed").exists()
    assert "KERNLAP_SECRET_ENV" not in (work / "inherited").read_text()


def test_the_runners_own_list_counts_too_and_names_stay_legible(work):
    env = {"KERNLAP_SECRETS": "LICENCE_HOST", "LICENCE_HOST": "madeup-host"}
    run_step(work, "SITE=madeup", 'echo "$KERNLAP_SECRETS: $LICENCE_HOST $SITE"', **env)
    assert log_of(work) == "LICENCE_HOST,SITE: *** ***\n"


def test_a_name_that_commands_never_inherit_is_pointed_out(work):
    assert "commands never inherit GH_TOKEN" in run_step(work, "GH_TOKEN=madeup")


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("madeup", "line 1 of secret-env"),
        ("KEY=madeup one\nmadeup two", "line 2 of secret-env"),
        ("SITE: madeup", "line 1 of secret-env"),
        ("KEY<<madeup\nmadeup one", "no line that ends it"),
    ],
)
def test_a_malformed_list_is_refused_without_quoting_it(work, given, complaint):
    assert complaint in run_step(work, given, "touch ran", status=2)
    assert not (work / "ran").exists()
