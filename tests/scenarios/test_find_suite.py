"""Finding the shipped suites."""

import shutil
import subprocess

from workspace import PROJECT

MATRIX = (PROJECT / "matrix").resolve()


def test_it_lists_every_suite_and_names_one(work):
    lines = work.tool("find-suite").out.splitlines()
    assert len({line.index("/") for line in lines}) == 1
    listed = dict(line.split(maxsplit=1) for line in lines)
    assert listed == {path.stem: str(path) for path in MATRIX.glob("*.yml") if path.stem != "platforms"}
    for name in ("linattn", "linattn.yml", "matrix/linattn.yml"):
        assert work.tool("find-suite", name).out == f"{MATRIX}/linattn.yml\n"
    assert work.tool("find-suite", "--folder").out == f"{MATRIX}\n"


def test_a_wrong_name_prints_no_path(work):
    refused = work.tool("find-suite", "linatn", status=2)
    assert not refused.out and 'did you mean "linattn"' in refused.err
    assert "no shipped suite" in work.tool("find-suite", "platforms", status=2).err
    assert "one name" in work.tool("find-suite", "gemm", "--folder", status=2).err


def test_a_link_to_it_finds_the_suites_and_a_lone_copy_says_where_it_looked(work, build):
    (work / "bin").mkdir()
    (work / "bin/link").symlink_to(build / "bin/find-suite")
    shutil.copy(build / "bin/find-suite", work / "bin/copy")
    assert subprocess.check_output([work / "bin/link", "--folder"], text=True) == f"{MATRIX}\n"
    lost = subprocess.run([work / "bin/copy"], capture_output=True, text=True, check=False)
    assert lost.returncode == 3 and "share/kernlap/matrix: cannot find the shipped suites" in lost.stderr
