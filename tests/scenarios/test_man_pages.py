"""Man pages and completion follow from the option tables. tests/install tries them in real shells."""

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
        assert re.findall(r"^\.TP\n\\fB--([\w-]+)", page, re.MULTILINE)[: len(options)] == options
        for file, pattern in (
            ("bash-completion/completions/{}", "[ ']--{}[ ']"),
            ("zsh/site-functions/_{}", r"--{}=?\["),
            ("fish/vendor_completions.d/{}.fish", " -l {} "),
        ):
            text = (work / "share" / file.format(command[0])).read_text()
            assert all(re.search(pattern.format(option), text) for option in options)


def test_one_page_describes_a_program_and_all_its_subcommands(work, build):
    assert generate(work, build / "tests/kitchen").returncode == 0
    page = (work / "share/man/man1/kitchen.1").read_text()
    assert "kitchen \\- makes meals\n" in page and ".B boil\nBoils files\n" in page
    boil = page.partition('.SH "KITCHEN BOIL"')[2].partition('.SH "KITCHEN REST"')[0]
    assert "the cook\\(aqs [own] choice: a\\eb\n.br\nchoices: low, high\n" in boil
    assert "\n\\&.where to put it\n" in boil
    assert [path.name for path in (work / "share/man/man7").iterdir()] == ["kernlap-overview.7"]


def test_a_program_that_cannot_run_is_named(work, build):
    work.script("needs-python", "exit 3")
    warned = generate(work, work / "needs-python", build / "bin/run-shard")
    assert warned.returncode == 0 and "needs-python does not run here" in warned.stderr
    assert (work / "share/man/man1/run-shard.1").exists()
