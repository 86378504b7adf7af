"""A store on a real git server."""

import json
import random
import re
import ssl
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from servers.base import HANG_UP, STAY_SILENT, Reply, Scripted
from servers.git import GitServer, is_push
from servers.proxy import Proxy
from workspace import emit, units_of

SUITE = {"command": emit(), "variants": ["a"], "estimate": "1h"}


@pytest.fixture
def git(work, serve, certificate):
    server = serve(GitServer(work / "server", certificate))
    (work / "tmp").mkdir()
    work.env |= {
        "KERNLAP_STORE_TOKEN": server.WRITE_TOKEN,
        "SSL_CERT_FILE": str(certificate),
        "TMPDIR": str(work / "tmp"),
        "HOME": str(work.folder),
    }
    work.plan(SUITE, "--run", "first")
    work.run_shard()
    return server


def stored_runs(work, git):
    return sorted(row["run"] for row in work.rows("--store", git.repository))


def intercept_pushes(git, replacement):
    """`replacement(request, proceed)` answers each authenticated push."""
    real = git.run_backend
    git.run_backend = lambda request: replacement(request, real) if is_push(request) else real(request)


def test_a_run_goes_up_over_https_and_teaches_the_next_plan(work, git):
    assert "stored run first" in work.upload(store=git.store).err
    assert "nothing new" in work.upload(store=git.store).err
    assert [row["value"] for row in work.rows("--store", git.store)] == [1.5]
    assert units_of(work.plan(SUITE, "--store", git.store))[0]["estimate_seconds"] < 600
    assert not list((work / "tmp").iterdir())


def test_the_workspace_is_never_touched(work, git):
    work.git("init", "--quiet", store=".")
    before = {path: path.stat().st_mtime_ns for path in (work / ".git").rglob("*")}
    work.upload(store=git.store)
    assert {path: path.stat().st_mtime_ns for path in (work / ".git").rglob("*")} == before


def test_sixteen_uploads_at_once_keep_sixteen(work, git):
    names = [f"run{number:02}" for number in range(16)]
    for name in names:
        work.write(
            name, json.dumps({"run": name, "date": "2026-03-01", "row": "a", "value": 1, "unit": "ms"})
        )
    for upload in [work.start("upload-results", "--rows", name, "--store", git.store) for name in names]:
        work.finish(upload)
    assert stored_runs(work, git) == names


def test_the_proxy_is_used_unless_the_host_is_exempt(work, git, serve):
    proxy = serve(Proxy(git))
    work.rows("--store", git.store)
    work.tool(
        "convert-results", "--store", git.store, env={"https_proxy": proxy.url, "no_proxy": "localhost"}
    )
    assert not proxy.requests
    work.upload(store=git.store, env={"https_proxy": proxy.url})
    assert set(proxy.requests) == {git.url.removeprefix("https://")}
    assert stored_runs(work, git) == ["first"]


@pytest.mark.parametrize(
    ("token", "words"),
    [
        ("", "the server wants a token"),
        ("a-wrong-token", "the server refused $KERNLAP_STORE_TOKEN"),
        (GitServer.READ_TOKEN, "contents: write"),
    ],
)
def test_a_token_that_will_not_do_is_explained_and_not_shown(work, git, token, words):
    failed = work.upload(store=git.store, env={"KERNLAP_STORE_TOKEN": token}, status=3)
    assert words in failed.err
    assert not token or token not in failed.err
    assert stored_runs(work, git) == []


def test_a_refused_push_is_a_failure_in_the_servers_words(work, git):
    git.hook("pre-receive", f"echo this ref is protected from {git.WRITE_TOKEN}; exit 1")
    failed = work.upload(store=git.store, status=3)
    assert "this ref is protected from ***" in failed.err
    assert "stored run" not in failed.err


def test_a_writer_that_gets_in_during_the_push_is_not_overwritten(work, git):
    work.write("other", json.dumps({"run": "other", "row": "a", "value": 1, "unit": "ms"}))
    race = SimpleNamespace(over=False)

    def let_another_in_first(request, proceed):
        if not race.over:
            race.over = True
            work.tool("upload-results", "--rows", "other", "--store", git.repository)
        return proceed(request)

    intercept_pushes(git, let_another_in_first)
    work.upload(store=git.store)
    assert stored_runs(work, git) == ["first", "other"]


@pytest.mark.parametrize("push_gets_in", [False, True])
def test_a_connection_that_drops_in_mid_push_is_tried_again(work, git, push_gets_in):
    drops = [True]

    def drop_once(request, proceed):
        if not drops:
            return proceed(request)
        drops.pop()
        if push_gets_in:
            proceed(request)
        return HANG_UP

    intercept_pushes(git, drop_once)
    work.upload(store=git.store)
    assert not drops
    assert stored_runs(work, git) == ["first"]


def test_an_upload_waits_out_an_outage_but_not_for_ever(work, git):
    real, outage = git.run_backend, [Reply(503)] * 3
    git.run_backend = lambda request: outage.pop() if outage else real(request)
    work.upload(store=git.store)
    assert stored_runs(work, git) == ["first"]
    git.run_backend = lambda _: Reply(503)
    assert "503" in work.upload(store=git.store, env={"KERNLAP_NETWORK_TIMEOUT": "500ms"}, status=3).err


def test_a_proxys_password_is_not_shown(work, git, serve):
    address = serve(Proxy(git)).url.removeprefix("http://")
    work.upload(store=git.store, env={"https_proxy": f"me:sesame@{address}"})
    failed = work.upload(store=git.store, env={"https_proxy": f"http://me:ses#ame@{address}x"}, status=3)
    assert "ses#ame" not in failed.err


def test_a_push_that_is_never_confirmed_is_a_failure(work, git):
    empty = Reply(body=b"0000", headers={"Content-Type": "application/x-git-receive-pack-result"})
    intercept_pushes(git, lambda *_: empty)
    work.upload(store=git.store, env={"KERNLAP_NETWORK_TIMEOUT": "500ms"}, status=3)


def test_an_unknown_certificate_is_refused_before_the_token_is_sent(work, git):
    failed = work.upload(store=git.store, env={"SSL_CERT_FILE": ""}, status=3)
    assert "certificate" in failed.err and "$SSL_CERT_FILE" in failed.err
    assert not git.requests


def test_the_token_does_not_follow_a_redirect_to_another_host(work, git, serve):
    moved = Reply(301, headers={"Location": f"{git.store}/info/refs?service=git-upload-pack"})
    front = serve(Scripted(moved))  # 127.0.0.1, where the store is on localhost
    work.upload(store=f"{front.url}/acme/kernels", status=3)
    assert not any("Authorization" in request.headers for request in git.requests)


def test_credentials_in_a_url_are_refused_without_being_shown(work, git):
    failed = work.upload(store=git.store.replace("//", "//me:hunter2-secret@"), status=2)
    assert "KERNLAP_STORE_TOKEN" in failed.err
    assert "hunter2" not in failed.err


@pytest.mark.parametrize("reply", [HANG_UP, STAY_SILENT, Reply(503)], ids=["dropped", "silent", "503"])
def test_without_its_store_the_planner_warns_and_uses_declared_estimates(work, serve, reply):
    store = serve(Scripted(reply)).url + "/store"
    plan = work.plan(SUITE, "--store", store, env={"KERNLAP_NETWORK_TIMEOUT": "200ms"})
    assert units_of(plan)[0]["estimate_seconds"] == 3600
    assert "planning with declared estimates" in work.planning.err


def test_the_planner_fetches_only_recent_months(work, git):
    rows = [
        {"run": f"m{m}", "date": f"2025-{m:02}-01", "row": "a", "value": m, "unit": "ms"} for m in range(1, 9)
    ]
    work.write("history", "\n".join(map(json.dumps, rows)))
    work.tool("upload-results", "--rows", "history", "--store", git.repository)
    work.plan(SUITE, "--store", git.store)
    assert (
        sum(request.body.count(b"want ") for request in git.requests if "Authorization" in request.headers)
        == 3
    )


def test_the_token_is_in_no_file_or_message(work, git):
    work.plan({"command": "env; exit 1", "variants": ["a"]}, "--store", git.store)
    said = work.planning.err + work.run_shard(status=1).err + work.upload(store=git.store).err
    said += work.tool("convert-results", "--store", git.store).out
    written = b"".join(path.read_bytes() for path in work.folder.rglob("*") if path.is_file())
    assert b"KERNLAP_RESULTS=" in written
    assert git.WRITE_TOKEN not in said
    assert git.WRITE_TOKEN.encode() not in written
    assert not any(git.WRITE_TOKEN in request.path for request in git.requests)


def test_a_missing_file_of_authorities_is_named_at_once(work, git):
    assert "$SSL_CERT_FILE" in work.upload(store=git.store, env={"SSL_CERT_FILE": "absent"}, status=3).err


def test_a_server_with_only_tls_1_3_takes_an_upload(work, git):
    git.tls.minimum_version = ssl.TLSVersion.TLSv1_3
    work.upload(store=git.store)
    assert stored_runs(work, git) == ["first"]


def test_the_token_goes_with_the_first_request(work, git):
    real = git.answer
    git.answer = lambda request: real(request) if "Authorization" in request.headers else Reply(429)
    work.upload(store=git.store)
    assert all("Authorization" in request.headers for request in git.requests)
    assert all(request.headers["User-Agent"].startswith("git/") for request in git.requests)


def test_a_large_run_goes_up_and_comes_back(work, git):
    numbers = random.Random(1)
    rows = [{"row": f"{numbers.getrandbits(512):x}", "value": 1 + numbers.random()} for _ in range(5000)]
    work.tool("upload-results", "--rows", work.write_rows("many", rows), "--store", git.store)
    back = work.rows("--store", git.store)
    assert {row["row"]: row["value"] for row in back} == {row["row"]: row["value"] for row in rows}


def test_a_renamed_repository_is_followed(work, git):
    real = git.answer

    def redirect(request):
        moved = Reply(301, headers={"Location": request.path.replace("/old/name", "/acme/kernels")})
        return moved if request.path.startswith("/old/name") else real(request)

    git.answer = redirect
    work.upload(store=f"{git.url}/old/name/")
    assert stored_runs(work, git) == ["first"]


def test_a_page_that_is_not_gits_is_no_empty_store(work, serve):
    login_page = serve(Scripted(Reply(body=b"0000", headers={"Content-Type": "text/html"})))
    assert "not that of a git server" in work.tool("convert-results", "--store", login_page.url, status=3).err


@pytest.mark.parametrize("variable", ["all_proxy", "HTTPS_PROXY", "http.proxy"])
def test_a_proxy_that_wants_a_login_is_given_it(work, git, serve, variable):
    proxy = serve(Proxy(git, login="me:sesame"))

    def upload(login, status):
        address = proxy.url.replace("//", f"//{login}@")
        if variable == "http.proxy":
            work.write(".gitconfig", f"[http]\nproxy = {address}\n")
        return work.upload(store=git.store, env={variable: address}, status=status)

    refused = upload("me:wrong-one", 3)
    assert "the proxy refused" in refused.err and "wrong-one" not in refused.err
    upload("me:sesame", 0)
    assert stored_runs(work, git) == ["first"]


def test_no_proxy_may_hold_spaces(work, git, serve):
    proxy = serve(Proxy(git))
    work.upload(store=git.store, env={"https_proxy": proxy.url, "no_proxy": "intranet.invalid, localhost"})
    assert not proxy.requests


def rewrite(work, old, new, key="insteadOf"):
    work.write(".gitconfig", f'[url "{new}"]\n{key} = {old}\n')


@pytest.mark.parametrize("key", ["insteadOf", "pushInsteadOf"])
@pytest.mark.parametrize("encrypted", [False, True])
def test_the_token_follows_no_rewriting_to_another_server(work, git, serve, certificate, key, encrypted):
    other = serve(GitServer(work / "other", certificate if encrypted else None))
    rewrite(work, git.url, other.url, key)
    assert "insteadOf" in work.upload(store=git.store, status=3).err
    assert other.requests
    assert not any("Authorization" in request.headers for request in other.requests)


def test_the_token_follows_no_rewriting_to_plain_http_on_its_own_host(work, serve):
    plain = serve(GitServer(work / "server"))
    given = plain.store.replace("http:", "https:")
    rewrite(work, "https://", "http://")
    env = {"HOME": str(work.folder), "KERNLAP_STORE_TOKEN": plain.WRITE_TOKEN}
    work.tool("convert-results", "--store", given, env=env, status=3)
    assert [request.headers.get("Authorization") for request in plain.requests] == [None]


def test_rewriting_within_the_server_keeps_the_token(work, git):
    rewrite(work, f"{git.url}/alias", git.store)
    work.upload(store=f"{git.url}/alias")
    assert stored_runs(work, git) == ["first"]


def test_rewriting_may_bring_a_login_of_its_own(work, git):
    rewrite(work, git.url, git.url.replace("//", f"//me:{git.WRITE_TOKEN}@"))
    work.upload(store=git.store, env={"KERNLAP_STORE_TOKEN": git.READ_TOKEN})
    assert stored_runs(work, git) == ["first"]


def test_an_upload_is_not_rewritten_to_a_path(work, git):
    rewrite(work, git.store, git.repository)
    assert "give that path as the store" in work.upload(store=git.store, status=2).err


def test_a_servers_sha_256_repository_is_refused_before_a_push(work, git, serve, certificate):
    other = serve(GitServer(work / "other", certificate, init_options=["--object-format=sha256"]))
    assert "object-format=sha256" in work.upload(store=other.store, status=2).err
    assert not any(is_push(request) for request in other.requests)


@pytest.mark.parametrize(
    "command",
    [
        ["upload-results", "--plan", "plan.json", "--results", "results", "--store"],
        ["compute-matrix", "suite.yml", "--out", "again.json", "--store"],
        ["convert-results", "--store"],
        ["compare-results", "--store"],
        ["prune-store", "--keep-months", "1", "--store"],
        ["build-dashboard", "--out", "site", "--allow-empty", "--store"],
        ["upload-results", "--store", "store", "--rows"],
        ["convert-results", "--stor"],
    ],
    ids=lambda command: f"{command[0]} {command[-1]}",
)
def test_no_message_shows_a_urls_query(work, git, command):
    in_a_job = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary"}
    said = ""
    for token in ("a-wrong-token", git.READ_TOKEN):
        env = in_a_job | {"KERNLAP_STORE_TOKEN": token}
        tool = work.start(*command[:-1], f"{command[-1]}={git.store}?key=open-sesame", env=env)
        said += "".join(tool.communicate())
    assert said
    assert "sesame" not in said + "".join(work.lines("summary"))


def nights_until_yesterday(count, slow=0):
    days = [date.today() - timedelta(days=count - i) for i in range(count)]
    return [
        {"row": "a", "value": 20 if count - i <= slow else 10, "run": str(day), "date": str(day)}
        for i, day in enumerate(days)
    ]


def test_the_gate_fetches_only_the_months_that_it_needs(work, git):
    work.tool(
        "upload-results",
        "--rows",
        work.write_rows("rows", nights_until_yesterday(400)),
        "--store",
        git.repository,
    )
    wanted, real = set(), git.run_backend

    def note_wants(request):
        wanted.update(re.findall(rb"want ([0-9a-f]{40})", request.body))
        return real(request)

    git.run_backend = note_wants
    assert work.compare("--store", git.store, "--dry-run").verdicts == {"a": "same"}
    assert len(wanted) == 5


def test_a_platform_that_has_long_been_idle_keeps_its_baseline(work, git):
    rows = nights_until_yesterday(400, slow=2)
    idle = [row | {"platform": "idle"} for row in rows[:8] + rows[-2:]]
    work.tool(
        "upload-results", "--rows", work.write_rows("rows", rows[8:-2] + idle), "--store", git.repository
    )
    assert work.compare("--store", git.store, status=1).verdicts == {"a": "slower"}


def test_the_ledger_is_replaced_whole_and_needs_the_right_to_write(work, git):
    work.tool(
        "upload-results",
        "--rows",
        work.write_rows("rows", nights_until_yesterday(10, slow=2)),
        "--store",
        git.store,
    )
    work.env["KERNLAP_STORE_TOKEN"] = git.READ_TOKEN
    assert "will fail again" in work.compare("--store", git.store, status=1).notes
    work.env["KERNLAP_STORE_TOKEN"] = git.WRITE_TOKEN
    assert "will fail again" not in work.compare("--store", git.store, status=1).notes
    runs = [row["run"] for row in nights_until_yesterday(4)]
    for process in [
        work.start("kernlap", "discard", run, "--reason", "x", "--store", git.store) for run in runs
    ]:
        work.finish(process)
    ledger = json.loads(work.git("show", "refs/kernlap/ledger:ledger.json", store=git.repository))
    assert (len(ledger["incidents"]), len(ledger["discards"])) == (1, 4)
    assert work.git("rev-list", "--count", "refs/kernlap/ledger", store=git.repository) == "1"
