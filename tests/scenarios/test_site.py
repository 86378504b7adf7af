"""What build-dashboard does to its folder. tests/dashboard has the page itself."""

import os
import re
import resource

import pytest
from nights import Nights, report
from workspace import PROJECT


@pytest.fixture
def build_site(work):
    nights = Nights(work)
    nights.run(gpu={"a 1": 1, "b 1": "exit 1"})
    nights.run("--variants", "a", gpu={"a 1": 2})
    return lambda *options, **more: work.tool(
        "build-dashboard", "--store", "store", "--out", "site", *options, **more
    )


def files_of(work):
    return {
        path.relative_to(work / "site"): path.read_bytes()
        for path in (work / "site").rglob("*")
        if path.is_file()
    }


def test_the_site_has_every_file_of_the_page_and_uplots_licence(work, build_site):
    assert build_site().out == "site/index.html\n"
    source = PROJECT / "tools/dashboard"
    for path in (source / "page").rglob("*"):
        assert path.is_dir() or (work / "site" / path.relative_to(source)).read_bytes() == path.read_bytes()
    linked = re.findall(r'(?:src|href)="(page/.*?)"', (work / "site/index.html").read_text())
    assert linked
    assert all((work / "site" / name).exists() for name in linked)


def test_a_rebuild_drops_old_data_and_keeps_other_files(work, build_site):
    work.write("site/CNAME", "benchmarks.example.org")
    build_site()
    work.write("site/data/rows/old.js", "")
    build_site()
    assert (work / "site/CNAME").exists()
    assert not (work / "site/data/rows/old.js").exists()


@pytest.mark.parametrize("name", ["index.html", "data/precious"])
def test_someone_elses_site_is_not_overwritten(work, build_site, name):
    work.write(f"site/{name}", "mine")
    assert "choose another folder" in build_site(status=2).err
    assert list(files_of(work).values()) == [b"mine"]


def test_a_build_that_fails_leaves_the_old_site(work, build_site):
    build_site()
    before = files_of(work)
    failed = build_site(status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "cannot write" in failed.err
    assert files_of(work) == before


def test_a_mistyped_store_is_refused_but_a_first_night_is_not(work, build_site):
    build_site()
    before = files_of(work)
    assert "typo: there is no store" in build_site("--store", "typo", status=2).err
    assert files_of(work) == before
    (work / "new").mkdir()
    assert "warning: new has no runs under refs/kernlap" in build_site("--store", "new", "--out", "first").err
    build_site("--store", "new", "--out", "first")


@pytest.mark.parametrize("options", [["--store", "empty"], ["--store-refs", "refs/typo"]])
def test_a_store_with_no_runs_replaces_a_site_only_if_it_is_told_to(work, build_site, options):
    (work / "empty").mkdir()
    build_site()
    before = files_of(work)
    assert "--allow-empty" in build_site(*options, status=2).err
    assert files_of(work) == before
    build_site(*options, "--allow-empty")
    assert '"runCount":0' in (work / "site/data/index.js").read_text()


def test_a_workflow_gets_no_empty_site_to_publish(work, build_site):
    build_site("--store-refs", "refs/typo", env={"GITHUB_ACTIONS": "true"}, status=2)
    assert not (work / "site/index.html").exists()


@pytest.mark.parametrize(
    "address",
    [
        "https://me:sesame@git.invalid/a/b",
        "https://sesame@git.invalid/a/b",
        "https://me:sesame/x@git.invalid/a/b",
        "https://git.invalid/a/b?token=sesame",
    ],
)
def test_a_secret_in_the_repositorys_address_is_refused_and_not_shown(work, build_site, address):
    assert "sesame" not in build_site("--repository", address, status=2).err
    assert not (work / "site").exists()


def test_builds_into_one_folder_take_turns(work, build_site):
    build_site()
    names = files_of(work).keys()
    for build in [work.start("build-dashboard", "--store", "store", "--out", "site") for _ in range(6)]:
        work.finish(build)
    assert files_of(work).keys() == names


def test_memory_does_not_grow_with_the_square_of_the_suites(work):
    work.env["ASAN_OPTIONS"] += ":quarantine_size_mb=0"  # or freed memory would count

    def peak(suites):
        rows = [
            {"run": f"r{run}", "suite": f"s{run % suites}", "row": f"k{row}", "value": 1}
            for run in range(400)
            for row in range(20)
        ]
        work.tool("upload-results", "--rows", work.write_rows("past", rows), "--store", f"store{suites}")
        build = work.start("build-dashboard", "--store", f"store{suites}", "--out", "site")
        _, status, usage = os.wait4(build.pid, 0)
        build.communicate()
        assert status == 0
        return usage.ru_maxrss

    assert peak(400) < 2 * peak(100)


def test_what_a_good_row_says_of_itself_reaches_the_page(work):
    Nights(work).run(gpu={"a 1": report(1, reason="the best budget is half")})
    work.tool("build-dashboard", "--store", "store", "--out", "site")
    assert "the best budget is half" in (work / "site/data/cells-0.js").read_text()
