"""The manual against the product: its links, its options, its first example and its figures."""

import re
import shutil
import subprocess
import sys

import pytest
from projects import Project
from workspace import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", FENCED.sub("", page.read_text()))
    return [target.partition("#")[::2] for target in targets if "://" not in target]


def test_every_link_leads_to_a_file_and_a_heading():
    dead = []
    for page in PAGES:
        for path, anchor in links(page):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{page.name}: {path}#{anchor}")
    assert dead == []


def test_the_readme_lists_every_page():
    listed = {PROJECT / path for path, _ in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_every_option_in_a_command_is_one_that_its_program_has(work):
    checked, unknown, helps = 0, [], {}
    for page in PAGES:
        for program, rest in re.findall(r"^(?:\$ | {4})?([a-z]+-[a-z-]+) ([^#|\n]*)", page.read_text(), re.M):
            if not (work.build / "bin" / program).exists():
                continue
            command = (program, *re.findall(r"^[a-z][a-z-]*(?= )", rest)[: program.startswith("kernlap-")])
            if command not in helps:
                helps[command] = re.findall(r"--[a-z-]+", work.tool(*command, "--help").out)
            for option in re.findall(r"(?<!\S)--[a-z-]+", rest):
                checked += 1
                if option not in helps[command]:
                    unknown.append(f"{page.name}: {program} {option}")
    assert checked > 50
    assert unknown == []


def test_the_readmes_example_runs_as_it_stands(work):
    blocks = FENCED.findall(PAGES[0].read_text())
    commands = [
        text for language, text in blocks if language == "sh" and "kernlap" in text and "make" not in text
    ]
    project = Project(work, {"bench.py": """print('{"row": "gemm", "value": 3.12, "unit": "ms"}')"""})
    (work / "bin").mkdir()
    (work / "bin/python").symlink_to(sys.executable)
    work.env["PATH"] = f"{work.build}/bin:{work / 'bin'}:{work.env['PATH']}"
    assert len(commands) == 2
    project.shell("set -e\n" + "".join(commands))
    assert {(row["row"], row["value"]) for row in work.rows("--store", project.folder / "store")} == {
        ("gemm", 3.12)
    }
    assert (project.folder / "site/index.html").exists()


def bench(work, *options):
    command = [sys.executable, "-B", "-m", "kernlap_bench", *options, "--smoke", "--bin", work.build / "bin"]
    env = work.env | {"PYTHONPATH": str(PROJECT / "tests/figures"), "TMPDIR": str(work.folder)}
    return subprocess.run(command, cwd=work.folder, env=env, capture_output=True, text=True)


def test_make_bench_measures_a_table_for_each_section_of_the_figures(work):
    page = shutil.copy(PROJECT / "docs/figures.md", work / "figures.md")
    before = page.read_text()
    ran = bench(work, "--update", page)
    assert ran.returncode == 0, ran.stderr
    assert re.findall(r"^## (.*)", ran.stdout, re.M) == re.findall(r"^##+ (.*)", before, re.M)
    after = page.read_text()
    assert all(line in after for line in ran.stdout.splitlines() if line.startswith("|"))
    titles_and_prose = r"^(?:[^|\n].*|\|.*(?=\n\|---))"
    assert re.findall(titles_and_prose, after, re.M) == re.findall(titles_and_prose, before, re.M)


@pytest.mark.parametrize(
    ("durations", "expected"),
    [
        # Longest-first gives 7 and 5, where 6 and 6 is possible.
        ({"a": 3, "b": 3, "c": 2, "d": 2, "e": 2}, "| mine | 5 | 0.00% | 16.67% | 16.67% |"),
        (["a"], "mine.json: expected a JSON object of names and their seconds"),
    ],
)
def test_make_bench_takes_a_users_durations(work, durations, expected):
    ran = bench(work, "packing", "--durations", work.write("mine.json", durations))
    assert expected in ran.stdout + ran.stderr
    assert ran.returncode == (0 if isinstance(durations, dict) else 1)
