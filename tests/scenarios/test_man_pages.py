"""Man pages and completion follow from --help. tests/install renders them, and tries them in real shells."""

import re
import subprocess

from workspace import PROJECT


def generate(work, *programs):
    command = [PROJECT / "tools/package/manual/generate", work / "share", *programs]
    environment = work.env | {"KERNLAP_VERSION": "1"}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_every_option_of_every_program_and_benchmark_is_described(work, build):
    programs = sorted((build / "bin").iterdir())
    done = generate(work, *programs)
    assert (done.returncode, done.stderr) == (0, "")
    benchmarks = work.tool("kernlap-cpu", "--help").out.partition("Benchmarks")[2]
    commands = [["kernlap-cpu", name] for name in re.findall(r"^  (\S+)", benchmarks, re.MULTILINE)]
    assert commands
    for command in commands + [[program.name] for program in programs]:
        options = re.findall(r"^  (?:-h, )?--([\w-]+)", work.tool(*command, "--help").out, re.MULTILINE)
        page = (work / f"share/man/man1/{'-'.join(command)}.1").read_text().replace("\\-", "-")
        assert re.findall(r"^\.TP\n\\fB--([\w-]+)", page, re.MULTILINE) == options
        for file, pattern in (
            ("bash-completion/completions/{}", "[ ']--{}[ ']"),
            ("zsh/site-functions/_{}", r"--{}=?\["),
            ("fish/vendor_completions.d/{}.fish", " -l {} "),
        ):
            text = (work / "share" / file.format(command[0])).read_text()
            assert all(re.search(pattern.format(option), text) for option in options)


def test_a_help_that_cannot_be_read_fails_and_a_program_that_cannot_run_is_named(work, build):
    work.script("odd", r"printf 'Usage: odd\n\nIs odd.\n\nOptions:\n  --fine  fine\nstray\n'")
    refused = generate(work, work / "odd")
    assert refused.returncode == 2 and "the --help of odd: this is no option: stray" in refused.stderr
    work.script("needs-python", "exit 3")
    warned = generate(work, work / "needs-python", build / "bin/run-shard")
    assert warned.returncode == 0 and "needs-python does not run here" in warned.stderr
    assert (work / "share/man/man1/run-shard.1").exists()
