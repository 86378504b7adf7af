"""make install, uninstall, dist and deb, while the clone is there."""

import pytest
from checkout import run


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def test_destdir_gets_every_program_readable_by_all_and_uninstall_leaves_only_others_files(
    checkout, tmp_path
):
    stage = tmp_path / "it's a stage"
    where = [f"DESTDIR={stage}", "PREFIX=/opt/kernlap tools"]
    prefix = stage / "opt/kernlap tools"
    checkout.make("install", *where)
    assert files_in(prefix / "bin") == files_in(checkout.folder / "build/bin")
    assert files_in(prefix / "share/kernlap/matrix") == files_in(checkout.folder / "matrix")
    assert {path.stat().st_mode & 0o7777 for path in stage.rglob("*")} == {0o644, 0o755}
    assert not run("git", "status", "--porcelain", cwd=checkout.folder).stdout

    others = {"bin/other-tool", "share/kernlap/matrix/mine.yml"}
    for name in others:
        (prefix / name).touch()
    checkout.make("uninstall", *where)
    assert files_in(prefix) == others and not (prefix / "share/doc/kernlap").exists()
    assert "Nothing to remove" in checkout.make("uninstall", *where).stdout


def test_an_upgrade_removes_what_only_the_old_version_had(checkout):
    suite = checkout.folder / "matrix/retired.yml"
    suite.touch()
    assert "on your PATH" in checkout.make("install", "PREFIX=~/.local").stdout
    before = files_in(checkout.home / ".local")
    suite.unlink()
    checkout.make("install", "PREFIX=~/.local")
    assert before - files_in(checkout.home / ".local") == {"share/kernlap/matrix/retired.yml"}


def test_a_tilde_is_the_home_folder_whatever_its_name(checkout, tmp_path):
    home = tmp_path / "R&D home"
    checkout.make("install", f"HOME={home}", "PREFIX=~/.local")
    assert list(tmp_path.iterdir()) == [home] and (home / ".local/bin/run-shard").exists()
    checkout.make("uninstall", f"HOME={home}", "DESTDIR=~/", "PREFIX=/.local")
    assert not files_in(home / ".local")


def test_uninstall_stops_at_a_damaged_list(checkout, tmp_path):
    (tmp_path / "notes").touch()
    (tmp_path / "prefix/share/kernlap").mkdir(parents=True)
    (tmp_path / "prefix/share/kernlap/installed-files").write_text("share/../../notes\n")
    refused = checkout.make("uninstall", f"PREFIX={tmp_path}/prefix", status=2)
    assert "not a file of an installation" in refused.stderr and (tmp_path / "notes").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["install", "PREFIX=", "DESTDIR=stage"], "PREFIX is empty"),
        (["install", "DESTDIR=stage", "PREFIX=usr"], "must be an absolute path"),
        (["install", "PREFIX=Makefile/below"], "cannot write to"),
        (["dist", "SANITIZE=1"], "not installed or packaged"),
        (["tools", "LIBRARY_PREFIX=absent"], "absent/include"),
    ],
)
def test_a_wrong_setting_is_explained(checkout, arguments, message):
    assert message in checkout.make(*arguments, status=2).stderr


def test_a_library_prefix_is_used_and_remembered_until_it_is_cleared(checkout, tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/git2.h").write_text("#error the other libgit2\n")
    build = [f"BUILD={tmp_path}/build", f"{tmp_path}/build/obj/tools/lib/store/objects.o"]
    checkout.make(*build)
    assert "the other libgit2" in checkout.make(*build, f"LIBRARY_PREFIX={tmp_path}", status=2).stderr
    assert "the other libgit2" in checkout.make(*build, status=2).stderr
    checkout.make(*build, "LIBRARY_PREFIX=")
    assert "objects.c" not in checkout.make(*build).stdout


def test_packaging_twice_gives_the_same_bytes(checkout):
    results = []
    for _ in range(2):
        checkout.make("dist", "deb")
        results.append(run("sha256sum", checkout.built("*.tar.gz"), checkout.built("*.deb")).stdout)
    assert results[0] == results[1]
