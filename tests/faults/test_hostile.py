"""A stranger's results folder or store cannot make a tool write outside its output, crash or hang."""

import hashlib
import json
import os
import shutil
import zlib

import pytest
from servers.git import GitServer
from workspace import emit

RESULTS = ["--plan", "plan.json", "--results", "results"]
MONTH = "refs/kernlap/2020-02"


@pytest.fixture
def outside(work):
    """A folder that the hostile inputs aim at. It must end as it began, and nothing may appear beside it."""
    work.write("outside/precious", json.dumps({"row": "a", "value": 666, "unit": "ms"}) + "\n")
    work.git("init", "--bare", "--template=", "outside/repository", store=".")
    os.mkfifo(work / "outside/pipe")
    work.env["KERNLAP_NETWORK_TIMEOUT"] = "50ms"

    def state():
        return {
            path: (path.stat().st_mtime_ns, path.stat().st_size) for path in (work / "outside").rglob("*")
        }

    before = state()
    yield work / "outside"
    assert state() == before
    inputs = {"outside", "suite.yml", "plan.json", "rows", "devices.lock"}
    assert set(os.listdir(work.folder)) <= inputs | {"results", "store", "site"}


def status_of(work, *command):
    process = work.start(*command)
    _, said = process.communicate(timeout=60)
    assert process.returncode in (0, 1, 2, 3), said
    return process.returncode


def nest(folder, depth):
    at = os.open(folder, os.O_RDONLY)
    for _ in range(depth):
        os.mkdir("d" * 50, dir_fd=at)
        inner = os.open("d" * 50, os.O_RDONLY, dir_fd=at)
        os.close(at)
        at = inner
    os.close(at)


def use_results(work):
    work.upload()
    work.tool("build-dashboard", "--store", "store", "--out", "site")
    rows = work.rows("--store", "store")
    work.run_shard()
    return [(row["row"], row.get("value")) for row in rows]


def test_links_pipes_and_depth_in_a_results_folder_cost_no_measurement(work, outside):
    work.plan({"command": emit(), "variants": ["a"]})
    work.run_shard()
    for name, target in {"loop": ".", "out": outside, "kernlap-journal.jsonl": outside / "pipe"}.items():
        (work / "results" / name).symlink_to(target)
    (work / "results/piped").mkdir()
    os.mkfifo(work / "results/piped/kernlap-journal.jsonl")
    nest(work / "results", 100)  # longer than a path may be
    assert use_results(work) == [("a", 1.5)]


def test_names_in_a_journal_lead_nowhere(work, outside):
    up = "../../outside/precious"
    work.plan({"command": emit(row=up), "variants": [{"name": "a", "rows": [up]}]}, "--run", up)
    work.run_shard()
    journal = work.journal()
    header, start = map(json.loads, journal.read_text().splitlines()[:2])
    header["job"] |= {"id": up, "shard": str(outside)}
    (journal.parent / "link").symlink_to(outside / "precious")
    os.mkfifo(journal.parent / "pipe")
    most = 2**31 - 2
    forged = [
        start | {"lines": name, "log": name, "job": name, "number": most, "job_attempt": most}
        for name in (up, str(outside / "precious"), "..", "link", "pipe")
    ]
    journal.write_text("".join(json.dumps(line) + "\n" for line in [header, *forged]))
    assert use_results(work) == [(up, None)]
    assert [row["value"] for row in work.rows()] == [1.5]


def test_a_journal_cannot_multiply_a_file_or_be_endless(work, outside):
    work.plan({"command": emit(), "variants": ["a"]})
    work.run_shard()
    journal = work.journal()
    header, start = journal.read_text().splitlines(keepends=True)[:2]
    journal.write_text(header + start * 5000)
    lines = journal.parent / json.loads(start)["lines"]
    lines.write_text(lines.read_text() * 20000)
    assert [row["sample_count"] for row in work.rows()] == [20000]
    os.truncate(journal, 1 << 40)
    assert "kernlap-journal.jsonl:5002: the line is longer" in work.upload(status=2).err


def upload(work, *months, store="store"):
    rows = [{"run": month, "date": f"{month}-01", "row": f"of {len(months)}", "value": 1} for month in months]
    return ["upload-results", "--rows", work.write_rows("rows", rows), "--store", store]


@pytest.fixture
def store(work, outside):
    work.tool(*upload(work, "2020-01", "2020-02"))
    return work / "store"


def use_store(work, store="store"):
    """The exit statuses of reading, adding and pruning."""
    return [
        status_of(work, "build-dashboard", "--store", store, "--out", "site"),
        status_of(work, *upload(work, "2020-02", store=store)),
        status_of(work, "prune-store", "--store", store, "--before", "2020-02", "--delete"),
    ]


def vacate(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pytest.mark.parametrize(
    ("name", "target"),
    [
        (".git", "repository"),
        ("objects", "repository/objects"),
        ("objects/00", "."),
        ("refs/kernlap", "repository/refs/heads"),
        (f"{MONTH}.lock", "precious"),
        (f"logs/{MONTH}", "precious"),
    ],
)
def test_a_link_in_a_store_is_not_written_through(work, store, outside, name, target):
    work.git("config", "core.logAllRefUpdates", "always")
    vacate(store / name).symlink_to(outside / target)
    assert use_store(work)[1:] == [2, 2]


def test_a_store_cannot_stand_for_another_repository(work, store, outside):
    work.write("store/commondir", str(outside / "repository"))
    assert use_store(work)[1:] == [2, 2]


def test_a_half_made_store_is_not_finished_elsewhere(work, outside):
    work.write("store/kernlap-unfinished", "")
    for name in ("hooks", "info", "description", "refs"):
        (work / "store" / name).symlink_to(outside)
    work.tool(*upload(work, "2020-02"), status=2)
    (work / "store/refs").unlink()
    work.tool(*upload(work, "2020-02"))


@pytest.mark.parametrize("name", ["config", "packed-refs", "objects/info/alternates", MONTH, "its commit"])
def test_a_pipe_in_a_store_is_not_waited_for(work, store, name):
    commit = work.git("rev-parse", MONTH)
    os.mkfifo(vacate(store / (f"objects/{commit[:2]}/{commit[2:]}" if name == "its commit" else name)))
    assert use_store(work) == [3 if name == "its commit" else 2, 2, 2]


def test_loops_and_depth_among_the_refs_are_refused(work, store):
    for name in "ab":
        (store / "refs" / name).symlink_to(".")
    assert use_store(work) == [2, 2, 2]
    for name in "ab":
        (store / "refs" / name).unlink()
    nest(store / "refs", 70)
    assert use_store(work) == [2, 2, 2]


def test_hooks_config_and_alternates_run_and_write_nothing(work, store, outside):
    touch = f"touch '{outside}/touched'"
    for hook in ("reference-transaction", "pre-receive", "update", "post-update", "pre-auto-gc"):
        work.script(f"store/hooks/{hook}", touch)
    settings = {"bare": "false", "worktree": outside, "fsmonitor": touch, "alternateRefsCommand": touch}
    work.write("store/config", "[core]\n" + "".join(f"{key} = {value}\n" for key, value in settings.items()))
    work.write("store/objects/info/alternates", f"{outside}/repository/objects\n.\n../objects\n")
    assert use_store(work) == [0, 0, 0]


def test_a_pipe_that_the_config_includes_is_given_up_on(work, store, outside):
    work.git("config", "include.path", outside / "pipe")
    assert use_store(work)[1] == 3


@pytest.mark.parametrize("contents", ["", "12ab", "ref: ../../outside/precious\n"])
def test_a_damaged_month_is_not_passed_over(work, store, contents):
    (store / MONTH).write_text(contents)
    assert use_store(work) == [3, 3, 3]


def put(store, kind, body, claimed_size=None):
    """Writes an object as git itself would refuse to."""
    whole = f"{kind} {claimed_size or len(body)}\0".encode() + body
    name = hashlib.sha1(whole).hexdigest()
    vacate(store / "objects" / name[:2] / name[2:]).write_bytes(zlib.compress(whole))
    return name


def tree(store, entries):
    body = b"".join(f"{mode} {name}\0".encode() + bytes.fromhex(oid) for mode, name, oid in entries)
    return put(store, "tree", body)


def forge_month(work, runs, *extra):
    store = work / "store"
    entries = [(100644, "format.json", work.git("rev-parse", f"{MONTH}:format.json"))]
    root = tree(store, [*entries, (40000, "runs", tree(store, runs)), *extra])
    who = "x <x@invalid> 1 +0000"
    commit = put(store, "commit", f"tree {root}\nauthor {who}\ncommitter {who}\n\nforged\n".encode())
    (store / MONTH).write_text(commit + "\n")


def stored_run(work):
    return work.git("ls-tree", f"{MONTH}:runs").split()[2]


def test_the_names_in_a_stores_trees_are_never_paths(work, store, outside):
    names = ["..", "../../outside/precious", ".git", str(outside / "new")]
    link = put(store, "blob", str(outside).encode())
    forge_month(work, [(40000, name, stored_run(work)) for name in names], (120000, "site", link))
    assert use_store(work)[0] == 0


def test_a_giant_file_in_a_store_is_refused_unread(work, store):
    giant = put(store, "blob", b"{", claimed_size=1 << 36)
    forge_month(work, [(40000, "run", tree(store, [(100644, "run.json", giant)]))])
    assert "larger than the limit" in work.tool("convert-results", "--store", "store", status=3).err


@pytest.mark.parametrize(("depth", "width", "adding"), [(70, 1, 3), (30, 10, 0)], ids=["deep", "wide"])
def test_a_tower_of_trees_is_not_climbed(work, serve, outside, depth, width, adding):
    server = serve(GitServer(work.folder, name="store"))
    work.env |= {"KERNLAP_STORE_TOKEN": server.WRITE_TOKEN, "KERNLAP_NETWORK_TIMEOUT": "1m"}
    work.tool(*upload(work, "2020-01", "2020-02"))
    tower = stored_run(work)
    for _ in range(depth):
        tower = tree(work / "store", [(40000, f"d{i}", tower) for i in range(width)])
    forge_month(work, [(40000, "run", stored_run(work))], (40000, "tower", tower))
    assert use_store(work, server.store) == [0, adding, 0]
