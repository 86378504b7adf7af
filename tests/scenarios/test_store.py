"""upload-results into a git store, and convert-results back out of it."""

import json
import os
import resource

import pytest
from workspace import emit

STORE = ["--store", "store"]


def night(work, *options, command=None, out="results", plan="plan.json", status=0):
    work.plan({"command": command or emit(), "variants": ["a"]}, *options, out=plan)
    work.run_shard(plan=plan, out=out, status=status)


def import_rows(work, rows, *options, **more):
    work.write(
        "rows.jsonl", "".join(json.dumps({"row": "a", "value": 1, "unit": "ms"} | r) + "\n" for r in rows)
    )
    return work.tool("upload-results", "--rows", "rows.jsonl", *STORE, *options, **more)


def test_the_store_gives_back_what_the_results_held_failures_included(work):
    variants = [
        {"name": "a", "command": emit(value=None, samples=[3, 1, 2])},
        {"name": "b", "command": "exit 4"},
        "lost",
    ]
    work.plan({"command": "x", "revision": 3, "variants": variants}, "--run", "r1", "--trial")
    work.run_shard(shard="local-a")
    work.run_shard(shard="local-b", status=1)
    work.upload()
    stored = work.rows(*STORE)
    assert stored == work.rows()
    assert [(row["status"], row.get("value")) for row in stored] == [
        ("ok", 2),
        ("failed", None),
        ("missing", None),
    ]
    assert all((row["run"], row["trial"], row["revision"]) == ("r1", True, "3") for row in stored)
    assert work.git("for-each-ref", "--format=%(refname)") == "refs/kernlap/" + stored[0]["date"][:7]
    work.git("fsck", "--strict")


def test_sixteen_uploads_at_once_to_an_absent_store_keep_sixteen(work):
    for i in range(16):
        night(work, command=emit(value=i + 1), out=f"r{i}", plan=f"p{i}")
    uploads = [
        work.start("upload-results", "--plan", f"p{i}", "--results", f"r{i}", *STORE) for i in range(16)
    ]
    for upload in uploads:
        work.finish(upload)
    assert sorted(row["value"] for row in work.rows(*STORE)) == list(range(1, 17))
    work.git("fsck", "--strict")


def test_writers_that_cannot_take_turns_still_lose_nothing(work):
    """They lock two folders of one repository, so half miss the others' turns, as another host would."""
    work.git("init", "store", store=".")
    for i in range(8):
        work.write(f"rows{i}", json.dumps({"row": "a", "value": i + 1, "run": i}))
    doors = ["store", "store/.git"]
    for upload in [
        work.start("upload-results", "--rows", f"rows{i}", "--store", doors[i % 2]) for i in range(8)
    ]:
        work.finish(upload)
    assert sorted(row["value"] for row in work.rows(*STORE)) == list(range(1, 9))


def test_shards_of_one_run_may_be_uploaded_apart_and_at_once(work):
    plan = work.plan({"command": emit(), "variants": list("abcd")})
    ids = [shard["id"] for shard in plan["shards"]]
    for shard in ids:
        work.run_shard(shard=shard, out=shard)
    for upload in [
        work.start("upload-results", "--plan", "plan.json", "--results", id, *STORE) for id in ids
    ]:
        work.finish(upload)
    assert [(row["row"], row["status"]) for row in work.rows(*STORE)] == [(name, "ok") for name in "abcd"]


def test_a_later_attempt_adds_and_a_repeat_changes_nothing(work):
    night(work, command="[ -e mended ]; " + emit(), out="first", status=1)
    work.upload("first")
    work.write("mended", "")
    work.run_shard(out="second")
    assert "added to run" in work.upload("second").err
    refs = work.git("for-each-ref")
    assert all("nothing new" in work.upload(folder).err for folder in ("second", "first"))
    assert work.git("for-each-ref") == refs
    assert [row["status"] for row in work.rows(*STORE)] == ["ok"]


def test_history_is_imported_in_date_order_with_a_ref_for_each_month(work):
    rows = [
        {"run": "feb", "date": "2025-02-01T00:30:00Z", "value": 2},
        {"run": "jan", "date": "2025-02-01T00:30:00+02:00", "commit": "c1"},
        {"run": "feb", "row": "b", "status": "timeout", "value": None},
    ]
    import_rows(work, rows)
    assert [(r["run"], r["row"], r["status"]) for r in work.rows(*STORE)] == [
        ("jan", "a", "ok"),
        ("feb", "a", "ok"),
        ("feb", "b", "timeout"),
    ]
    assert work.git("for-each-ref", "--format=%(refname:lstrip=2)%(parent)").split() == ["2025-01", "2025-02"]
    assert "0 new, 0 added to, 2 already there" in import_rows(work, rows).err
    import_rows(work, [{"run": "feb", "date": "2025-03-01", "row": "b"}])
    assert [(r["row"], r["status"]) for r in work.rows(*STORE)][1:] == [("a", "ok"), ("b", "ok")]


def test_runs_without_ids_or_dates_keep_their_order(work):
    rows = [{"commit": "c9"}, {"commit": "c1", "value": 2}, {"value": 3}]
    import_rows(work, rows)
    import_rows(work, rows)
    assert [(row["value"], row.get("date")) for row in work.rows(*STORE)] == [(1, None), (2, None), (3, None)]


def test_a_reused_run_id_keeps_commits_and_trials_apart(work):
    import_rows(work, [{"run": "nightly", "commit": "c1"}])
    import_rows(
        work,
        [
            {"run": "nightly", "commit": "c2", "value": 2},
            {"run": "nightly", "commit": "c1", "value": 3, "trial": True},
        ],
    )
    assert [(row["value"], "trial" in row) for row in work.rows(*STORE)] == [
        (1, False),
        (2, False),
        (3, True),
    ]


def test_an_export_imports_to_the_same_rows(work):
    night(work, "--trial", command=emit() + "; " + emit(value=2, status="incorrect"), status=1)
    work.upload()
    work.write("export", work.tool("convert-results", *STORE).out)
    for store in ("copy", "store"):
        work.tool("upload-results", "--rows", "export", "--store", store)
        assert work.rows("--store", store) == work.rows("export") == work.rows()


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"date": "01/02/2026"}, 'rows.jsonl:2: "date"'),
        ({"row": None}, 'rows.jsonl:2: "row" is missing'),
        ({"value": 2}, "rows.jsonl:2: a differs from line 1"),
    ],
)
def test_a_bad_rows_file_stores_nothing(work, second, message):
    first = {"run": "r", "commit": "c1"}
    assert message in import_rows(work, [first, first | second], status=2).err
    assert not (work / "store").exists()


def test_a_bad_rows_file_prints_nothing(work):
    ran = work.tool("convert-results", work.write("cut", '{"row":"a","value":1}\n{"row":"b","val'), status=2)
    assert "cut:2: not valid JSON" in ran.err and not ran.out


def test_the_store_can_share_a_checkout_without_touching_it(work):
    work.git("init", "store", store=".")
    work.git("commit", "--allow-empty", "-m", "code")
    head = work.git("rev-parse", "HEAD")
    import_rows(work, [{}], "--store-refs", "refs/bench/gpu/")
    work.git("gc", "--prune=now")
    import_rows(work, [{"value": 2}], "--store-refs", "refs/bench/gpu")
    assert (work.git("rev-parse", "HEAD"), work.git("status", "--short")) == (head, "")
    assert (len(work.rows(*STORE, "--store-refs", "refs/bench/gpu")), work.rows(*STORE)) == (2, [])


def test_a_worktree_is_refused_with_the_way_to_its_repository(work):
    work.git("init", "code", store=".")
    work.git("commit", "--allow-empty", "-m", "code", store="code")
    work.git("worktree", "add", "../store", store="code")
    assert "git rev-parse --git-common-dir" in import_rows(work, [{}], status=2).err
    (work / "link").symlink_to(work.git("rev-parse", "--git-common-dir"))
    work.tool(
        "upload-results", "--rows", work.write_rows("rows", [{"row": "a", "value": 1}]), "--store", "link"
    )
    assert len(work.rows("--store", "code")) == 1


@pytest.mark.parametrize(
    ("shared", "mode"), [("false", 0o700), ("group", 0o770), ("all", 0o775), ("0640", 0o750)]
)
def test_a_shared_repository_stays_open_to_those_who_share_it(work, shared, mode):
    work.git("init", "--bare", f"--shared={shared}", "store", store=".")
    import_rows(work, [{"date": "2025-01-01"}], umask=0o077)
    folders = [work / "store/refs/kernlap", *(work / "store/objects").glob("??")]
    assert {folder.stat().st_mode & 0o777 for folder in folders} == {mode}
    assert (work / "store/refs/kernlap/2025-01").stat().st_mode & 0o777 == mode & 0o666


def test_a_newer_store_is_refused_by_name_and_left_alone(work):
    night(work)
    work.upload()
    blob = work.git("hash-object", "-w", "--stdin", input='{"format":"kernlap-store","version":2}')
    tree = work.git("mktree", input=f"100644 blob {blob}\tformat.json\n")
    work.git("update-ref", "refs/kernlap/2099-01", work.git("commit-tree", tree, "-m", "from the future"))
    refs = work.git("for-each-ref")
    for command in (
        ["convert-results"],
        ["compute-matrix", "suite.yml", "--out", "p.json"],
        ["upload-results", "--plan", "plan.json", "--results", "results"],
    ):
        ran = work.tool(*command, *STORE, status=2)
        assert "kernlap-store version 2 is newer" in ran.err and not ran.out
    assert work.git("for-each-ref") == refs


def test_a_damaged_store_does_not_cost_the_night(work):
    night(work)
    work.upload()
    commit = work.git("for-each-ref", "--format=%(objectname)")
    (work / "store/objects" / commit[:2] / commit[2:]).unlink()
    work.plan({"command": "x", "variants": ["a"]}, *STORE)
    assert "planning with declared estimates" in work.planning.err
    work.tool("convert-results", *STORE, status=3)


def test_a_full_disk_is_exit_3_and_the_store_stays_whole(work):
    import_rows(work, [{"run": "first"}])
    many = [{"run": "second", "row": f"r{i}", "value": i**0.5} for i in range(2000)]
    import_rows(
        work, many, status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))
    )
    assert len(work.rows(*STORE)) == 1
    import_rows(work, many)
    assert len(work.rows(*STORE)) == 2001


def test_what_a_killed_writer_left_does_not_block_the_next(work):
    work.write("store/kernlap-unfinished", "")
    work.write("store/config.lock", "")
    import_rows(work, [{"date": "2025-01-01"}])
    os.utime(work / work.write("store/refs/kernlap/2025-01.lock", ""), (0, 0))
    import_rows(work, [{"date": "2025-01-02"}])
    assert len(work.rows(*STORE)) == 2


def test_places_that_cannot_be_stores_are_named(work):
    night(work)
    work.write("papers/thesis.tex", "")
    assert "/dev/null/store" in work.upload(store="/dev/null/store", status=3).err
    assert "papers: is not a git repository" in work.upload(store="papers", status=2).err
    assert os.listdir(work / "papers") == ["thesis.tex"]
    assert "typo: there is no store" in work.tool("convert-results", "--store", "typo", status=2).err
    assert "--store-refs" in import_rows(work, [{}], "--store-refs", "bad..name", status=2).err


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def make_repository(work, *settings):
    work.git("init", "--bare", "store", store=".")
    for name, value in [("core.repositoryformatversion", "1"), *settings]:
        work.git("config", "--file", "store/config", name, value, store=".")


@pytest.mark.parametrize(
    "setting",
    [
        ("extensions.refStorage", "reftable"),
        ("extensions.objectFormat", "sha256"),
        ("extensions.compatObjectFormat", "sha256"),
        ("extensions.ofTomorrow", "true"),
        ("core.repositoryformatversion", "2"),
    ],
)
def test_a_repository_that_would_be_written_wrongly_is_refused_untouched(work, setting):
    make_repository(work, setting)
    before = files_in(work / "store")
    assert "=".join(setting).lower() in import_rows(work, [{}], status=2).err
    work.tool("prune-store", *STORE, "--keep-months", "1", "--delete", status=2)
    work.tool("convert-results", *STORE, status=2)  # or it would pass for a store with no runs
    assert files_in(work / "store") == before


def test_the_format_of_a_checkout_is_checked_too(work):
    work.git("init", "--object-format=sha256", "store", store=".")
    assert "sha256" in import_rows(work, [{}], status=2).err


def test_harmless_extensions_are_no_obstacle(work):
    names = {
        "worktreeConfig": "true",
        "preciousObjects": "true",
        "objectFormat": "sha1",
        "refStorage": "files",
    }
    make_repository(work, *((f"extensions.{name}", value) for name, value in names.items()))
    import_rows(work, [{}])
    assert [row["value"] for row in work.rows(*STORE)] == [1]


def test_a_run_too_large_for_one_file_on_github_is_kept_in_pieces(work):
    names = [f"{number:03}" + "x" * 1_000_000 for number in range(101)]
    work.write_rows("large", [{"row": name, "value": 1} for name in names])
    work.tool("upload-results", "--rows", "large", "--store", "store")
    month = work.git("for-each-ref", "--format=%(refname)", "refs/kernlap/2*")
    sizes = work.git("ls-tree", "-r", "--format=%(objectsize)", month).split()
    assert max(map(int, sizes)) <= 100_000_000
    assert [row["row"] for row in work.rows("--store", "store")] == names
