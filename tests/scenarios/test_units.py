"""Each way in which a benchmark can behave gets its own status and reason."""

import json
import os

import pytest
from workspace import emit, is_running

PUT = '>> "$KERNLAP_RESULTS"'


@pytest.mark.parametrize(
    ("keys", "status", "reason"),
    [
        ({"command": "echo 'CUDA out of memory' >&2; exit 7"}, "failed", "exit status 7: CUDA out of memory"),
        ({"command": "echo no torch; echo '[notice] To update, run: pip'; exit 1"}, "failed", "1: no torch"),
        ({"command": "false | true; " + emit()}, "failed", "exit status 1"),
        ({"command": ["no-such-benchmark"]}, "failed", "cannot start no-such-benchmark: No such file"),
        ({"command": "kill -SEGV $$"}, "crashed", "signal 11"),
        ({"command": "sh -c 'kill -ABRT $$'; echo never"}, "crashed", "signal 6"),
        ({"command": "kill -KILL $PPID; sleep 60"}, "crashed", "was killed"),
        ({"command": "kill -TERM 0"}, "crashed", "signal 15"),
        ({"command": "sleep 60", "timeout": "100ms"}, "timeout", "its timeout of 100ms"),
        ({"command": "true"}, "missing", "wrote nothing to $KERNLAP_RESULTS"),
        ({"command": emit(row="A")}, "missing", 'but wrote "A"'),
        ({"command": emit(value=float("nan"))}, "failed", "result line 1 cannot be used"),
        ({"command": f"printf '{{\"value\":1' {PUT}"}, "failed", "not valid JSON"),
        ({"command": emit(params={"n": 2}), "axes": {"n": [1]}}, "failed", "says n=2, but this unit is n=1"),
        ({"command": 'mkfifo "$KERNLAP_RESULTS"'}, "failed", "not a regular file"),
        ({"command": emit(status="incorrect", reason="error 0.3")}, "incorrect", "error 0.3"),
        ({"command": emit(status="failed", value=None, reason="no kernel")}, "failed", "no kernel"),
    ],
)
def test_a_bad_unit_is_named_and_its_neighbour_is_measured(work, keys, status, reason):
    work.plan({"variants": [{"name": "a"} | keys, {"name": "good", "command": emit()}]})
    ran = work.run_shard(status=1)
    rows = work.expected(status=1)
    assert (rows["a"]["status"], rows["good"]["status"]) == (status, "ok")
    assert reason in rows["a"]["reason"] and reason in ran.err


def test_skipping_is_fine_whoever_decides_it(work):
    variants = [
        {"name": "parked", "skip": "compiler bug", "command": "touch ran"},
        {"name": "unfit", "command": emit(status="skipped", value=None, reason="no FP8")},
    ]
    work.plan({"variants": variants})
    work.run_shard()
    rows = work.expected()
    assert [(r["status"], r["reason"]) for r in rows.values()] == [
        ("skipped", "no FP8"),
        ("skipped", "compiler bug"),
    ]
    assert not (work / "ran").exists()


def test_a_row_written_before_a_crash_keeps_its_status(work):
    work.plan({"command": emit() + "; kill -SEGV $$", "rows": ["kda", "kda-bwd"], "variants": ["kda"]})
    work.run_shard(status=1)
    assert [(r["row"], r["status"], r.get("value")) for r in work.rows()] == [
        ("kda", "ok", 1.5),
        ("kda-bwd", "crashed", None),
    ]


@pytest.mark.parametrize("after", ["exit 3", f"echo junk {PUT}", emit(row="extra", status="incorrect")])
def test_a_unit_that_goes_wrong_after_its_last_row_is_still_reported(work, after):
    work.plan({"command": f"{emit()}; {after}", "variants": ["a"]})
    work.run_shard(status=1)
    assert work.statuses(status=1) == {"a": "ok"}
    assert (
        "(unit a)"
        in work.tool("expand-expected", "--plan", "plan.json", "--results", "results", status=1).out
    )


def test_the_time_of_a_wrong_answer_is_never_ok(work):
    work.plan(
        {"command": emit() + "; " + emit(metric="error", status="incorrect", reason="0.3"), "variants": ["a"]}
    )
    work.run_shard(status=1)
    assert [(r["metric"], r["status"]) for r in work.rows()] == [
        ("time", "incorrect"),
        ("error", "incorrect"),
    ]


@pytest.mark.parametrize(
    "field", [{"max_error": float("nan")}, {"value": float("inf")}, {"samples": [float("nan")]}]
)
def test_a_wrong_answer_may_be_reported_with_its_nan(work, field):
    work.plan(
        {"command": emit() + "; " + emit(status="incorrect", reason="NaN in o", **field), "variants": ["a"]}
    )
    work.run_shard(status=1)
    assert {(r["status"], r["reason"]) for r in work.rows()} == {("incorrect", "NaN in o")}


def test_lines_add_params_and_metrics_and_repeats_are_pooled(work):
    lines = [emit(params={"n": 1}, value=v) for v in (1.9, 2.3, 2)] + [
        emit(params={"n": 2}, metric="rate", unit="GB/s")
    ]
    work.plan({"command": "; ".join(lines), "axes": {"dtype": ["bf16"]}, "variants": ["a"]})
    work.run_shard()
    assert [(r["params"], r["metric"], r["value"], r["better"]) for r in work.rows()] == [
        ({"dtype": "bf16", "n": "1"}, "time", 2, "lower"),
        ({"dtype": "bf16", "n": "2"}, "rate", 1.5, "higher"),
    ]


def test_a_failure_is_retried_with_a_fresh_results_file_but_a_wrong_answer_is_not(work):
    variants = [
        {
            "name": "flaky",
            "command": f"[ -e tried ] || {{ touch tried; {emit(value=99)}; exit 1; }}; {emit()}",
        },
        {"name": "dead", "command": "echo >> dead; exit 1"},
        {"name": "wrong", "command": f"echo >> wrong; {emit(status='incorrect')}; exit 1"},
    ]
    work.plan({"retries": 2, "variants": variants})
    work.run_shard(status=1)
    assert [r["value"] for r in work.rows() if r["row"] == "flaky"] == [1.5]
    assert (len(work.lines("dead")), len(work.lines("wrong"))) == (3, 1)


@pytest.mark.parametrize("ending", [emit(), "trap '' TERM; sleep 60"])
def test_no_descendant_outlives_its_unit(work, ending):
    escape = "(trap '' TERM; setsid env -i sleep 60 & echo $! > escaped) >/dev/null 2>&1; "
    work.plan({"command": escape + ending, "timeout": "2s", "variants": ["a"]})
    work.run_shard(status=0 if ending == emit() else 1)
    assert not is_running(work.pid_in("escaped"))


def test_a_timed_out_unit_may_write_its_rows_on_sigterm(work):
    work.script("bench", f"flush() {{ {emit()}; exit; }}\ntrap flush TERM\nsleep 60 &\nwait")
    work.plan({"command": ["./bench"], "timeout": "1s", "rows": ["a", "a-bwd"], "variants": ["a"]})
    work.run_shard(status=1)
    assert work.statuses(status=1) == {"a": "ok", "a-bwd": "timeout"}


def test_a_secret_in_a_reported_reason_is_not_kept(work):
    work.plan({"command": emit(status="failed", reason="401 for hf_0123456789"), "variants": ["a"]})
    work.run_shard(env={"HF_TOKEN": "hf_0123456789"}, status=1)
    assert work.rows()[0]["reason"] == "401 for ***"


def test_output_goes_to_a_bounded_log_and_a_failure_shows_its_tail(work):
    command = (
        "echo first; head -c 80000000 /dev/zero; seq 1000; printf '\\033[2J##[error]x\\n::stop\\n'; exit 1"
    )
    work.plan({"command": command, "variants": ["a"]})
    ran = work.run_shard(status=1)
    (log,) = (work / "results").rglob("*.log")
    text = log.read_bytes()
    assert text.startswith(b"first\n") and text.endswith(b"x\n::stop\n") and len(text) < 35e6
    assert "  | 1000\n  | \\x1b[2J## [error]x\n  | ::stop\n" in ran.err and "| 900\n" not in ran.err
    assert not ran.out


def test_values_reach_the_command_as_text(work):
    text = 'a b\'; touch injected $(touch injected) "é" ${variant}'
    variants = [
        {"name": "script", "command": f'printf %s "$text" > "$variant"; {emit()}'},
        {"name": "list", "command": ["sh", "-c", f'printf %s "$0" > list; {emit()}', "${text}"]},
    ]
    work.plan({"axes": {"text": [text]}, "variants": variants})
    work.run_shard()
    assert work.lines("script") == work.lines("list") == [text]
    assert not (work / "injected").exists()


def test_a_command_finds_the_tools_and_may_change_directory(work):
    work.plan({"command": f"run-shard --version > version; cd /; {emit()}", "variants": ["a"]})
    work.run_shard()
    assert work.lines("version")[0].startswith("run-shard (kernlap) ")


def test_secrets_reach_neither_the_unit_nor_the_record(work):
    env = {
        "GITHUB_TOKEN": "ghs_0123456789",
        "GITHUB_OUTPUT": "out",
        "HF_TOKEN": "hf_0123456789",
        "RUNNER_TRACKING_ID": "7",
    }
    work.plan({"command": 'env > seen; echo "denied for $HF_TOKEN"; exit 1', "variants": ["a"]})
    ran = work.run_shard(status=1, env=env)
    assert {line.split("=")[0] for line in work.lines("seen")} & set(env) == {
        "HF_TOKEN",
        "RUNNER_TRACKING_ID",
    }
    assert "0123456789" not in work.journal().read_text() + ran.err
    assert work.expected(status=1)["a"]["reason"] == "exit status 1: denied for ***"


def test_the_visible_device_and_its_driver_are_recorded(work):
    work.script("bin/nvidia-smi", "echo '0, GPU-a, NVIDIA A100, 580.1'; echo '1, GPU-b, NVIDIA H100, 580.1'")
    work.plan(
        {"variants": [{"name": "gpu", "command": emit()}, {"name": "own", "command": emit(device="Xeon")}]}
    )
    work.run_shard(env={"PATH": f"{work / 'bin'}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": "1"})
    assert [(r["device"], r.get("driver")) for r in work.rows()] == [("NVIDIA H100", "580.1"), ("Xeon", None)]
    host = json.loads(work.journal().read_text().splitlines()[0])["job"]["host"]
    assert (host["name"], host["env"]["CUDA_VISIBLE_DEVICES"]) == (os.uname().nodename, "1")
    assert "PATH" not in host["env"]
