"""kernlap-serving against mock servers, the example server and nginx."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time

import pytest
from servers.base import HANG_UP, STAY_SILENT, Handler, Reply
from servers.completions import Completions, completion
from workspace import PROJECT, is_running, wait_until

SUITE = PROJECT / "matrix/serving.yml"
METRICS = ["throughput", "latency", "p50_latency", "p99_latency", "tpot"]


def measure(work, *options, status=0, env=None):
    """Runs it with the prompts "0" to "19". Its result lines are in `lines`, by metric."""
    work.write("prompts", "".join(f"{i}\r\n\n" for i in range(20)))
    (work / "lines").unlink(missing_ok=True)
    env = {"KERNLAP_RESULTS": "lines"} | (env or {})
    ran = work.tool("kernlap-serving", "--prompts", "prompts", *options, status=status, env=env)
    ran.lines = {line.get("metric"): line for line in map(json.loads, work.lines("lines"))}
    return ran


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def after(seconds, reply):
    return lambda: time.sleep(seconds) or reply


@pytest.mark.parametrize(("batch", "workers", "width"), [(1, 8, 8), (8, 8, 8), (32, 8, 32), (1, 1, 1)])
def test_the_warm_up_widens_and_the_timed_prompts_stay(work, serve, batch, workers, width):
    everyone = threading.Barrier(width, timeout=60)  # passes only if the whole round is in flight at once
    server = serve(Completions(dict.fromkeys(range(2 * width), lambda: (everyone.wait(), completion())[1])))
    measure(work, "--url", server.url, "--batch", batch, "--workers", workers, "--rounds", 2)
    seen = server.prompts
    for first, count in [(0, width), (width, width), (2 * batch, batch), (3 * batch, batch)]:
        assert sorted(seen[:count]) == sorted(str(i % 20) for i in range(first, first + count))
        seen = seen[count:]
    assert not seen


def test_the_figures_follow_from_the_replies(work, serve):
    server = serve(Completions({0: completion(1000), 1: completion(1000), 2: completion(8)}))
    options = ["--model", "m", "--max-tokens", 9, "--extra", '{"top_p": 1, "cache_salt": null}']
    lines = measure(
        work, "--url", server.url, "--batch", 2, "--warmup-rounds", 1, "--rounds", 2, *options
    ).lines
    assert {"model": "m", "prompt": "5", "max_tokens": 9, "ignore_eos": True, "top_p": 1} in server.asked
    assert list(lines) == METRICS
    throughput, mean, p50, p99, tpot = (lines[metric]["value"] for metric in METRICS)
    latencies, rates = sorted(lines["latency"]["samples"]), lines["throughput"]["samples"]
    seconds = 12 / rates[0] + 8 / rates[1]
    assert (throughput, tpot) == pytest.approx((20 / seconds, 1000 * seconds / 2 / 5))
    assert (mean, p50, p99) == pytest.approx((sum(latencies) / 4, latencies[2], latencies[3]))


def test_generated_prompts_never_start_alike_but_do_the_same_work_in_every_run(work, serve):
    narrow, wide = serve(Completions()), serve(Completions())
    work.tool("kernlap-serving", "--url", narrow.url, "--prompt-words", 30)
    work.tool("kernlap-serving", "--url", wide.url, "--prompt-words", 30, "--workers", 8)
    words = [[prompt.split() for prompt in server.prompts] for server in (narrow, wide)]
    assert [prompt[8:] for prompt in words[0][-5:]] == [prompt[8:] for prompt in words[1][-5:]]
    assert len({tuple(prompt[:8]) for prompt in words[0] + words[1]}) == 7 + 21
    assert set(narrow.asked[0]) == {"prompt", "max_tokens", "ignore_eos"}
    assert len(set(wide.prompts)) == 21 and {len(prompt.split()) for prompt in wide.prompts} == {30}


def test_a_files_prompts_are_salted_anew_for_each_request(work, serve):
    server = serve(Completions())
    for _ in range(2):
        measure(work, "--url", server.url, "--workers", 8)
    assert len({request["cache_salt"] for request in server.asked}) == 2 * 21


def test_no_model_is_named_unless_one_is_given(work, serve):
    server = serve(Completions({0: Reply(400, b"field required"), 1: Reply(404, b"no such model")}))
    assert "may need --model" in measure(work, "--url", server.url, "--wait", "1m", status=1).err
    assert "--model" not in measure(work, "--url", server.url, "--model", "m", status=1).err
    assert server.asked[0] == {"prompt": "Hello", "max_tokens": 1} and server.asked[1]["model"] == "m"


class ClosesWhenReused(Handler):
    """As an idle connection does whose time runs out just then. It takes no notice of "Connection: close"."""

    def handle(self):
        self.handle_one_request()
        self.rfile.readline()


def test_a_server_may_close_its_idle_connections(work, serve):
    server = Completions()
    server.RequestHandlerClass = ClosesWhenReused
    assert list(measure(work, "--url", serve(server).url, "--batch", 2).lines) == METRICS
    assert len(server.asked) == 14


def ended(tokens, *reasons):
    return completion(tokens, choices=[{"finish_reason": reason} for reason in reasons])


def test_replies_of_any_length_are_timed_only_when_asked(work, serve):
    server = serve(Completions(dict.fromkeys(range(7), ended(3, "stop"))))
    lines = measure(work, "--url", server.url, "--extra", '{"ignore_eos": false}').lines
    assert lines["throughput"]["params"] == {"batch": "1"} and server.asked[0]["ignore_eos"] is False


@pytest.mark.parametrize(("asked", "params"), [(4, {}), (5, {"output_tokens": "4"})])
def test_short_replies_that_give_no_reason_are_another_series(work, serve, asked, params):
    lines = measure(work, "--url", serve(Completions()).url, "--max-tokens", asked).lines
    assert lines["throughput"]["params"] == {"batch": "1"} | params


def test_listed_workers_are_warmed_directly(work, serve):
    router, *workers = (serve(Completions()) for _ in range(4))
    listed = ["--worker-urls", ",".join(worker.url for worker in workers)]
    measure(work, "--url", router.url, *listed)
    assert [len(worker.asked) for worker in workers] == [2, 2, 2]
    assert router.prompts[-5:] == list("23456")
    measure(work, *listed, "--rounds", 3)
    assert [worker.prompts[4:] for worker in workers] == [["3"], ["4"], ["2"]]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(503, b"overloaded"), "HTTP 503: overloaded"),
        (Reply(307, headers={"Location": "/"}), "HTTP 307"),
        (HANG_UP, "dropped the connection"),
        (Reply(body=b"<html>"), "not JSON"),
        (Reply(body=b"{}"), "no usage.completion_tokens"),
        (completion(0), "one or more"),
        (completion(error={"message": "out of memory"}), "out of memory"),
        (completion(choices=[{"finish_reason": "abort"}]), "gave up"),
        (ended(3, "stop"), "after 3 of 128 tokens"),
        (ended(127, "length"), "after 127 of 128 tokens"),
        (ended(200, "length", "stop"), "after 200 of 256 tokens"),
    ],
)
def test_one_bad_reply_fails_the_row_and_is_not_sent_again(work, serve, reply, cause):
    server = serve(Completions({3: reply}))
    (line,) = measure(work, "--url", server.url, status=1).lines.values()
    assert line["status"] == "failed" and "value" not in line
    assert line["reason"].startswith("timed round 2: ") and cause in line["reason"]
    assert len(server.asked) == 4


def test_a_silent_server_fails_the_row(work, serve):
    server = serve(Completions({0: STAY_SILENT}))
    assert (
        "timed out"
        in measure(work, "--url", server.url, "--timeout", "100ms", status=1).lines[None]["reason"]
    )


def test_it_warns_only_if_the_first_round_looks_cold(work, serve):
    # Slowness is per token, so a huge count makes a round fast whatever the machine is doing.
    slow, fast = after(0.05, completion(1)), completion(10**8)
    options = ["--warmup-rounds", 0, "--rounds", 2]
    ran = measure(work, "--url", serve(Completions({0: slow, 1: fast})).url, *options)
    assert "looks cold" in ran.err and "looks cold" in ran.lines["throughput"]["reason"]
    assert not measure(work, "--url", serve(Completions({0: fast, 1: slow})).url, *options).err


def test_the_key_is_sent_and_never_shown(work, serve, certificate):
    key = "s3cret/key"
    echo = json.dumps({"error": f"{key} and {key}"}).replace("/", "\\/", 1)
    server = serve(Completions({0: Reply(401, echo.encode())}, certificate))
    env = {"KERNLAP_SERVING_API_KEY": key, "SSL_CERT_FILE": str(certificate)}
    ran = measure(work, "--url", server.url, status=1, env=env)
    assert server.requests[0].headers["Authorization"] == f"Bearer {key}"
    assert "HTTP 401" in ran.err and "s3cret" not in ran.out + ran.err + json.dumps(ran.lines)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--extra", "[]"], "no JSON object"),
        (["--extra", '{"stream": true}'], 'may not set "stream"'),
        (["--prompts", "empty"], "empty: it holds no prompt"),
        (["--prompts", "latin"], "latin:2: it is not UTF-8"),
        (["--warmup-rounds", "-1"], "--warmup-rounds"),
        (["--start", "true"], "needs --wait"),
        (["--worker-urls", "worker"], "starts with http"),
    ],
)
def test_bad_usage_sends_nothing(work, serve, options, message):
    server = serve(Completions())
    work.write("empty", "\n")
    (work / "latin").write_bytes(b"fine\ncaf\xe9\n")
    assert message in measure(work, "--url", server.url, *options, status=2).err
    assert not server.asked


def test_waiting_outlasts_a_loading_server_but_not_a_refusal(work, serve):
    loading = serve(Completions({0: HANG_UP, 1: Reply(503)}))
    assert not measure(work, "--url", loading.url, "--wait", "1m").lines
    assert len(loading.asked) == 3
    refusing = serve(Completions({0: Reply(404, b"no such model")}))
    assert "no such model" in measure(work, "--url", refusing.url, "--wait", "1h", status=1).err


def test_waiting_ends_with_the_time_or_the_servers_command(work, serve):
    never = ["--url", serve(Completions(dict.fromkeys(range(999), Reply(503)))).url]
    assert "not ready after 100ms" in measure(work, *never, "--wait", "100ms", status=1).err
    assert "exited with status 5" in measure(work, *never, "--wait", "1h", "--start", "exit 5", status=1).err


def test_a_leftover_server_is_not_taken_for_the_one_to_start(work, serve):
    ran = measure(
        work, "--url", serve(Completions()).url, "--wait", "1m", "--start", "touch started", status=1
    )
    assert "serves already" in ran.err and not (work / "started").exists()


def run_suite(work, platform, batches, env=None, status=0):
    work.tool(
        "compute-matrix", SUITE, "--platform", platform, "--axis", f"batch={batches}", "--out", "plan.json"
    )
    work.run_shard(env=env, status=status)
    return work.rows()


def test_the_cpu_platform_measures_the_example_server(work):
    rows = run_suite(work, "cpu", "128")
    assert [(row["row"], row["metric"]) for row in rows] == [("example-server", metric) for metric in METRICS]
    assert rows[1]["sample_count"] == 5 * 128


def test_the_suite_starts_the_users_server_once_and_ends_it(work):
    port = free_port()
    server = f"kernlap-example-server --port {port} --cold-start 1ms --token-time 1ms --workers 2"
    env = {
        "SERVING_URL": f"http://127.0.0.1:{port}/v1/completions",
        "SERVING_COMMAND": f"echo $$ >> pid; sleep 0.2; exec {server}",
        "SERVING_WORKERS": "2",
        "SERVING_EXTRA": '{"stop": "a b; $(c)"}',
    }
    rows = run_suite(work, "h100", "1,8", env)
    assert {(row["params"]["batch"], row["status"]) for row in rows} == {("1", "ok"), ("8", "ok")}
    assert len(work.lines("pid")) == 1 and not is_running(work.pid_in("pid"))


def test_the_suite_passes_the_key_on_and_needs_the_worker_count(work, serve):
    server = serve(Completions())
    env = {"SERVING_URL": server.url, "KERNLAP_SERVING_API_KEY": "s3cret-key"}
    (row,) = run_suite(work, "mi350x", "1", env, status=1)
    assert row["status"] == "not-run" and "SERVING_WORKERS" in row["reason"]
    work.run_shard(env=env | {"SERVING_WORKER_URLS": server.url})
    assert {request.headers["Authorization"] for request in server.requests} == {"Bearer s3cret-key"}


NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    upstream workers {{ {servers} }}
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://workers; }} }}
}}
"""
COLD_MS = 200


@pytest.fixture
def behind_nginx(work):
    """The URL of nginx in front of eight one-worker example servers, which log to "served"."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("nginx is not installed")
    options = ["--workers", 1, "--cold-start", f"{COLD_MS}ms", "--log"]
    with (work / "served").open("a") as log:
        workers = [work.start("kernlap-example-server", *options, stderr=log) for _ in range(8)]
    servers = " ".join(f"server {worker.stdout.readline().split('/')[2]};" for worker in workers)
    port = free_port()
    work.write("nginx.conf", NGINX.format(servers=servers, port=port))
    nginx = subprocess.Popen([program, "-p", work.folder, "-c", "nginx.conf", "-e", "stderr"])
    work.background.append(nginx)
    wait_until(
        lambda: work.lines("nginx.pid") or nginx.poll() is not None, "nginx"
    )  # written once it listens
    return f"http://127.0.0.1:{port}/v1/completions"


def timed_requests(work):
    return [line.split()[2:] for line in work.lines("served")[-5:]]


def test_behind_nginx_a_narrow_warm_up_times_cold_workers(work, behind_nginx):
    lines = measure(work, "--url", behind_nginx, "--workers", 1, "--max-tokens", 1).lines
    assert timed_requests(work) == [["cold", prompt] for prompt in "23456"]
    assert min(lines["latency"]["samples"]) >= COLD_MS  # load can only add to it


def test_behind_nginx_our_warm_up_leaves_no_worker_cold(work, behind_nginx):
    measure(work, "--url", behind_nginx, "--workers", 8, "--max-tokens", 1)
    assert timed_requests(work) == [["warm", prompt] for prompt in "23456"]
    assert sum("cold" in line for line in work.lines("served")) == 8


@pytest.mark.parametrize(
    ("path", "hinted"), [("", True), ("/v1/chat/completions", True), ("/v1/completions?a=b", False)]
)
def test_a_refusal_at_another_path_names_the_usual_one(work, serve, path, hinted):
    server = serve(Completions({0: Reply(404, b"")}))
    ran = measure(work, "--url", server.url.removesuffix("/v1/completions") + path, status=1)
    assert "HTTP 404" in ran.err and ("ends in /v1/completions" in ran.err) == hinted
