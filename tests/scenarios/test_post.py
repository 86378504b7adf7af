"""upload-results --post."""

import json

import pytest
from servers.base import HANG_UP, STAY_SILENT, Reply, Scripted
from servers.proxy import Proxy
from workspace import emit

TOKEN = "post-token-3be01c77"


@pytest.fixture
def post(work):
    work.plan({"command": f'[ "$variant" = a ] || [ -e mended ]; {emit()}', "variants": ["a", "b"]})
    work.run_shard(status=1)
    work.env["KERNLAP_POST_TOKEN"] = TOKEN + "\n"

    def send(url, *options, **more):
        source = ["--plan", "plan.json", "--results", "results"]
        return work.tool("upload-results", *source, "--post", url, *options, **more)

    return send


def keys(server):
    return [request.headers["Idempotency-Key"] for request in server.requests]


def test_the_rows_arrive_over_https_through_a_proxy(work, post, serve, certificate):
    server = serve(Scripted(certificate=certificate))
    proxy = serve(Proxy(server))
    post(server.url + "/rows", env={"https_proxy": proxy.url, "SSL_CERT_FILE": str(certificate)})
    (request,) = server.requests
    assert proxy.requests
    assert request.headers["Authorization"] == f"Bearer {TOKEN}"
    assert request.headers["User-Agent"].startswith("kernlap/")
    assert [json.loads(line) for line in request.body.splitlines()] == work.rows()


def test_the_key_changes_only_when_the_rows_do(work, post, serve):
    server = serve(Scripted())
    post(server.url)
    post(server.url)
    work.write("mended", "")
    work.run_shard()
    post(server.url)
    first, repeat, mended = keys(server)
    assert first == repeat != mended


def test_passing_faults_are_tried_again_with_one_key(post, serve):
    server = serve(Scripted(HANG_UP, STAY_SILENT, Reply(204)))
    post(server.url, env={"KERNLAP_NETWORK_TIMEOUT": "1s"})
    assert len(keys(server)) == 3
    assert len(set(keys(server))) == 1


def test_retry_after_sets_the_pause(post, serve):
    server = serve(Scripted(Reply(429, headers={"Retry-After": "1"}), Reply()))
    assert "HTTP 429; trying again in 1s" in post(server.url).err


def test_a_wait_that_is_too_long_is_not_waited(post, serve):
    server = serve(Scripted(Reply(503, headers={"Retry-After": "3600"})))
    assert "too long to wait" in post(server.url, status=3).err
    assert len(server.requests) == 1


def test_the_tries_are_bounded(post, serve):
    server = serve(Scripted(Reply(500, b"out of order")))
    assert "gave up after 5 tries: HTTP 500: out of order" in post(server.url, status=3).err
    assert len(server.requests) == 5


def test_a_refusal_is_final_and_shows_no_secret(work, post, serve):
    server = serve(Scripted(Reply(400, f"{TOKEN} may not post to /hook/s3cr3t".encode())))
    failed = post(server.url + "/hook/s3cr3t", "--store", "store", status=3)
    assert "HTTP 400: *** may not post to ***" in failed.err
    assert "s3cr3t" not in failed.err
    assert len(server.requests) == 1
    assert len(work.rows("--store", "store")) == 2


def test_a_redirect_is_not_a_delivery(post, serve):
    elsewhere = serve(Scripted())
    server = serve(Scripted(Reply(307, headers={"Location": elsewhere.url})))
    assert "a redirect" in post(server.url, status=3).err
    assert not elsewhere.requests


def test_a_broken_store_does_not_stop_the_post(work, post, serve):
    server = serve(Scripted())
    post(server.url, "--store", work.write("file", "") + "/store", status=3)
    assert len(server.requests) == 1


def test_a_token_for_this_machine_does_not_go_through_a_proxy(post, serve):
    server, proxy = serve(Scripted()), serve(Scripted())
    post(server.url, env={"http_proxy": proxy.url})
    assert (len(server.requests), len(proxy.requests)) == (1, 0)


def test_a_token_is_not_sent_in_the_clear(post, serve):
    proxy = serve(Scripted())  # so that not even a broken guard lets a request leave
    failed = post("http://results.invalid/rows", env={"http_proxy": proxy.url}, status=2)
    assert "use https" in failed.err
    assert not proxy.requests


def test_a_key_in_the_query_is_not_quoted_back(work, serve):
    server = serve(Scripted(Reply(400, b"the key open-sesame has expired")))
    rows = work.write_rows("rows", [{"row": "a", "value": 1}])
    failed = work.tool(
        "upload-results", "--rows", rows, "--post", f"{server.url}/?v=1&key=open-sesame", status=3
    )
    assert "the key *** has expired" in failed.err
