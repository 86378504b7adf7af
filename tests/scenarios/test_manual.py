"""The manual against the product: its links, its length, its options, its examples and its figures."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import consoles
import pytest
from workspace import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
MOST_WORDS = 30_000
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", FENCED.sub("", page.read_text()))
    return [target.partition("#")[::2] for target in targets if "://" not in target]


def test_every_link_leads_to_a_file_and_a_heading():
    dead = []
    for page in [*PAGES, PROJECT / "CHANGELOG.md"]:
        for path, anchor in links(page):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{page.name}: {path}#{anchor}")
    assert dead == []


def test_the_readme_or_the_benchmarks_page_lists_every_page():
    indexes = [PAGES[0], PROJECT / "docs/benchmarks/README.md"]
    listed = {index.parent / path for index in indexes for path, _ in links(index)}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in PAGES) <= MOST_WORDS


def test_the_code_names_only_pages_that_exist():
    folders = [PROJECT / name for name in ("tools", "kernels", "matrix", ".github")]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    named = {page for path in files for page in re.findall(rb"docs/[\w/-]+\.md", path.read_bytes())}
    assert named
    assert [page for page in named if not (PROJECT / page.decode()).exists()] == []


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
    assert checked > 30
    assert unknown == []


def name_of(page):
    return str(page.relative_to(PROJECT))


def has_commands_to_run(page):
    """The pages of single benchmarks need PyTorch, MPI or a port, or their output depends on the clock."""
    return "```console" in page.read_text() and (page.parent.name != "benchmarks" or page.name == "README.md")


@pytest.mark.parametrize("page", filter(has_commands_to_run, PAGES), ids=name_of)
def test_each_command_prints_what_its_page_shows(work, page):
    work.write("clock/sitecustomize.py", consoles.STEADY_CLOCK)
    work.write("home/.gitconfig", "[user]\nname = Your Name\nemail = you@example.org\n")
    (work / "reader").mkdir()
    env = {name: value for name, value in work.env.items() if not name.startswith("XDG_")} | {
        "HOME": str(work / "home"),
        "PATH": f"{work.build}/bin:{Path(sys.executable).parent}:{work.env['PATH']}",
        "PYTHONPATH": str(work / "clock"),
    }
    steps = consoles.steps_of(page.read_text())
    consoles.run(steps, work / "reader", env)
    for step in steps:
        assert consoles.is_as_shown(step), f"$ {step.command}\n{step.printed}\nThe page has:\n{step.shown}"


def test_a_guide_hides_no_step():
    guides = list((PROJECT / "docs/guides").glob("*.md"))
    assert guides
    for page in guides:
        assert "```console" in page.read_text() and "<!--" not in page.read_text(), page.name


@pytest.mark.parametrize(
    ("printed", "status", "fits"),
    [
        ("start\nslower  gemm  9.81 ms  +12.0%  culprit: 0c1d2e3f45\nFail\n", 1, True),
        ("start\nsame  gemm  9.81 ms  +12.0%  culprit: 0c1d2e3f45\nFail\n", 1, False),
        ("start\nslower  gemm  9.81 ms  +12.0%\nFail\n", 1, False),
        ("slower  gemm  9.81 ms  +12.0%  culprit: 0c1d2e3f45\nFail\nmore\n", 1, False),
    ],
)
def test_only_numbers_and_what_is_left_out_may_differ_from_a_page(printed, status, fits):
    shown = "...\nslower gemm 2 ms +5.5% culprit: 9a8b7c6d5e\nFail\n"
    assert consoles.is_as_shown(consoles.Step("kernlap run", shown, printed, status)) == fits
    assert not consoles.is_as_shown(consoles.Step("git commit", "...\n", printed, status))


def bench(work, *options):
    command = [sys.executable, "-B", "-m", "kernlap_bench", *options, "--smoke", "--bin", work.build / "bin"]
    env = work.env | {"PYTHONPATH": str(PROJECT / "tests/figures"), "TMPDIR": str(work.folder)}
    return subprocess.run(command, cwd=work.folder, env=env, capture_output=True, text=True)


def test_make_bench_measures_each_table_of_the_figures(work):
    page = shutil.copy(PROJECT / "docs/figures.md", work / "figures.md")
    before = page.read_text()
    ran = bench(work, "--update", page)
    assert ran.returncode == 0, ran.stderr
    sections = re.split(r"^##+ ", before, flags=re.M)[1:]
    with_tables = [section.partition("\n")[0] for section in sections if "\n|---" in section]
    assert re.findall(r"^## (.*)", ran.stdout, re.M) == with_tables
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
