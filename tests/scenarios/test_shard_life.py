"""A shard as a whole: its suite's commands, signals, the deadline, resuming, and sharing a host."""

import os
import random
import resource
import shutil
import signal
import subprocess
from collections import Counter

import pytest
from workspace import emit, is_running, wait_until

NOTE = 'echo "$variant" >> ran; '
THIRD_HANGS = NOTE + 'if [ "$(wc -l < ran)" = 3 ]; then echo $$ > pid; exec sleep 60; fi; ' + emit()
FIVE = list("abcde")


def test_setup_health_and_cleanup_frame_the_units(work):
    suite = {
        "setup": 'echo "setup $platform $MODE" >> ran; sleep 60 & echo $! > server',
        "health": "echo health >> ran",
        "cleanup": 'kill -0 "$(cat server)"; echo cleanup >> ran',
        "command": 'kill -0 "$(cat server)"; echo unit >> ran; ' + emit(),
        "env": {"MODE": "fast", "NAME": "${variant}"},
        "variants": ["a", "b"],
    }
    work.plan(suite)
    work.run_shard()
    assert work.lines("ran") == ["setup local fast", "health", "unit", "unit", "cleanup"]
    assert not is_running(work.pid_in("server"))


def test_a_failed_setup_leaves_its_own_suite_unrun_and_is_cleaned_up(work):
    work.write("other.yml", {"command": emit(), "variants": ["c"]})
    suite = {
        "setup": "echo no nvcc; exit 2",
        "cleanup": "touch cleaned",
        "command": emit(),
        "variants": ["a", "b"],
    }
    work.plan(suite, "other.yml", "--max-shards", 1)
    work.run_shard(status=1)
    rows = work.expected(status=1)
    assert [rows[name]["status"] for name in "abc"] == ["not-run", "not-run", "ok"]
    assert rows["a"]["reason"] == "setup failed: exit status 2: no nvcc" and (work / "cleaned").exists()


@pytest.mark.parametrize("failure", ["exit 1", emit(status="failed", reason="CUDA error")])
def test_one_dead_device_is_one_failure(work, failure):
    health = "[ ! -e dead ] || { echo GPU has fallen off the bus; exit 1; }"
    work.plan({"health": health, "command": "touch dead; " + failure, "retries": 3, "variants": FIVE})
    work.run_shard(status=1)
    rows = work.expected(status=1).values()
    assert Counter(row["status"] for row in rows) == {"failed": 1, "not-run": 4}
    assert all(
        "health failed" in r["reason"] and "off the bus" in r["reason"]
        for r in rows
        if r["status"] == "not-run"
    )


def test_a_failed_cleanup_is_shown_but_loses_nothing(work):
    work.plan({"cleanup": "echo busy; exit 1", "command": emit(), "variants": ["a"]})
    assert "cleanup failed: exit status 1: busy" in work.run_shard().err


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_loses_nothing_and_the_shard_resumes(work, sent):
    work.plan({"setup": "sleep 60 & echo $! > server", "command": THIRD_HANGS, "variants": FIVE})
    runner = work.start_shard()
    processes = [work.pid_in("pid"), work.pid_in("server")]
    runner.send_signal(sent)
    work.finish(runner, status=-sent if sent == signal.SIGKILL else 1)
    wait_until(lambda: not any(map(is_running, processes)), "the benchmark and the server to end")
    rest = {"missing": 3} if sent == signal.SIGKILL else {"cancelled": 1, "not-run": 2}
    assert Counter(work.statuses(status=1).values()) == {"ok": 2} | rest
    work.run_shard()
    assert sorted(work.lines("ran")[3:]) == sorted(set(FIVE) - set(work.lines("ran")[:2]))
    assert set(work.statuses().values()) == {"ok"}


def test_a_signal_cuts_short_commands_that_ignore_it(work):
    stubborn = "trap '' INT TERM; echo $$ > {}; sleep 7; touch too-late"
    work.plan({"command": stubborn.format("unit"), "cleanup": stubborn.format("cleanup"), "variants": ["a"]})
    runner = work.start_shard()
    unit = work.pid_in("unit")
    runner.send_signal(signal.SIGINT)
    work.finish(runner, status=1)
    wait_until(lambda: not is_running(unit) and not is_running(work.pid_in("cleanup")), "both to end")
    assert work.statuses(status=1) == {"a": "cancelled"} and not (work / "too-late").exists()


def test_a_row_survives_the_runner_being_killed_in_mid_unit(work):
    work.plan({"command": emit() + "; echo $$ > pid; sleep 60", "rows": ["a", "a-bwd"], "variants": ["a"]})
    runner = work.start_shard()
    work.pid_in("pid")
    runner.kill()
    runner.communicate()
    assert [(r["row"], r["status"], r.get("value")) for r in work.rows()] == [
        ("a", "ok", 1.5),
        ("a-bwd", "missing", None),
    ]


def test_a_journal_cut_anywhere_resumes(work):
    work.plan({"command": NOTE + emit(), "variants": list("abc")})
    work.run_shard(out="whole")
    whole = work.journal("whole").read_bytes()
    for cut in [0, *random.Random(1).sample(range(len(whole)), 12)]:
        shutil.copytree(work / "whole", work / f"cut{cut}")
        work.journal(f"cut{cut}").write_bytes(whole[:cut])
        recorded = sum(b'"event":"end"' in line and line.endswith(b"}") for line in whole[:cut].splitlines())
        work.write("ran", "")
        work.run_shard(out=f"cut{cut}")
        assert len(work.lines("ran")) == 3 - recorded
        assert work.statuses(f"cut{cut}") == dict.fromkeys("abc", "ok")


def test_the_deadline_stops_the_shard_and_cleanup_still_runs(work):
    work.plan({"command": THIRD_HANGS, "cleanup": "touch cleaned", "variants": FIVE})
    ran = work.run_shard("--deadline", "3s", status=1)
    assert Counter(work.statuses(status=1).values()) == {"ok": 2, "timeout": 1, "not-run": 2}
    assert "[3/5]" in ran.err and " left" in ran.err and (work / "cleaned").exists()


def test_without_a_deadline_the_plans_applies(work):
    plan = work.plan({"command": "sleep 600", "estimate": "100ms", "variants": ["a"]}, "--job-limit", "1s")
    work.run_shard(shard=plan["shards"][0]["id"], status=1)
    assert "deadline" in work.expected(status=1)["a"]["reason"]


def test_all_shards_have_their_own_time_on_a_laptop_but_share_one_jobs_in_a_workflow(work):
    work.plan({"command": "sleep 60", "estimate": "100ms", "variants": list("abc")}, "--job-limit", "500ms")
    assert "deadline in 1.4s" in work.run_shard(status=1, out="laptop").err
    assert "ran past its timeout of 475ms" in work.journal("laptop").read_text()
    assert "deadline in 475ms" in work.run_shard(status=1, env={"GITHUB_ACTIONS": "true"}).err


def test_a_command_dies_even_if_its_keeper_is_killed_with_the_runner(work):
    work.plan({"command": "echo $PPID > keeper; echo $$ > pid; exec sleep 600", "variants": ["a"]})
    runner = work.start_shard()
    pid = work.pid_in("pid")
    runner.send_signal(signal.SIGSTOP)
    os.kill(work.pid_in("keeper"), signal.SIGKILL)
    runner.kill()
    wait_until(lambda: not is_running(pid), "the command to die")


def test_the_order_changes_from_night_to_night(work):
    last = set()
    for night in range(8):
        work.plan({"command": NOTE + emit(), "variants": FIVE}, "--run", 1000 + night)
        work.run_shard()
        last.add(work.lines("ran")[-1])
    assert len(work.lines("ran")) == 40 and len(last) >= 3


def test_with_a_store_what_was_cut_runs_first(work):
    suite = {"command": THIRD_HANGS, "variants": FIVE}
    work.plan(suite, "--max-shards", 1)
    runner = work.start_shard()
    work.pid_in("pid")
    runner.terminate()
    work.finish(runner, status=1)
    work.upload()
    unrun = set(FIVE) - set(work.lines("ran"))
    work.plan(suite, "--max-shards", 1, "--store", "store")
    work.run_shard()
    assert unrun <= set(work.lines("ran")[3:6])


UUID = "GPU-12345678-1234-1234-1234-123456789ab"


@pytest.mark.parametrize(
    ("first", "second", "waits"),
    [
        (None, None, True),
        ("0,1", "1", True),
        ("0", None, True),
        ("0", UUID + "c", True),
        ("0", "1", False),
        (UUID + "c", UUID + "d", False),
    ],
)
def test_two_jobs_never_share_a_device(work, first, second, waits):
    def sees(devices):
        return {"CUDA_VISIBLE_DEVICES": devices} if devices else {}

    work.plan({"command": "echo $$ > pid; sleep 60", "variants": ["holder"]}, out="holder.json")
    holder = work.start_shard(plan="holder.json", out="holder", env=sees(first))
    pid = work.pid_in("pid")
    work.plan({"command": f"[ ! -e /proc/{pid} ] || touch overlapped; {emit()}", "variants": ["a"]})
    other = work.start_shard(env=sees(second))
    if waits:
        assert any("waiting" in line for line in other.stderr)
        holder.kill()
    work.finish(other)
    assert (work / "overlapped").exists() != waits


def test_a_job_that_never_gets_the_device_says_so(work):
    work.plan({"command": "echo $$ > pid; sleep 60", "variants": ["a"]})
    work.start_shard(out="holder")
    work.pid_in("pid")
    work.run_shard("--deadline", "200ms", status=1)
    row = work.expected(status=1)["a"]
    assert row["status"] == "not-run" and "another job on this host held the device" in row["reason"]


def test_a_full_disk_is_exit_3_and_what_was_recorded_stays(work):
    work.plan({"command": emit(), "variants": [f"v{i}" for i in range(20)]})
    ran = work.run_shard(status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert "kernlap-journal.jsonl: cannot write" in ran.err
    counts = Counter(work.statuses(status=1).values())
    assert counts["ok"] >= 3 and set(counts) == {"ok", "missing"}
    work.run_shard()
    assert set(work.statuses().values()) == {"ok"}


def test_a_unit_that_fails_on_a_full_disk_is_not_blamed(work):
    private = ["unshare", "--user", "--map-root-user", "--mount"]
    if subprocess.run(
        [*private, "mount", "-t", "tmpfs", "none", work.folder], capture_output=True
    ).returncode:
        pytest.skip("this system does not let a test mount a small disk of its own")
    work.plan({"command": "cat /dev/zero > disk/filler 2>/dev/null", "variants": ["a", "b"]})
    script = 'mkdir disk; mount -t tmpfs -o size=256k none disk; "$@"; echo $? > status; cp -r disk/results .'
    shard = [work.build / "bin/run-shard", "--plan", "plan.json", "--shard", "all", "--out", "disk/results"]
    subprocess.run([*private, "sh", "-c", script, "sh", *shard], cwd=work.folder, env=work.env, check=True)
    assert work.lines("status") == ["3"]
    assert all("No space left" in row["reason"] for row in work.expected(status=1).values())


def test_results_that_a_command_deletes_are_not_called_recorded(work):
    work.plan({"command": emit(), "cleanup": "rm -r results", "variants": ["a"]})
    assert "a command deleted it" in work.run_shard(status=3).err


def test_a_reader_that_stops_reading_does_not_hold_the_shard_up(work):
    work.plan({"command": "seq -f '%0300.0f' 30; exit 1", "variants": [f"v{i}" for i in range(20)]})
    assert work.start_shard().wait(60) == 1
    assert Counter(work.statuses(status=1).values()) == {"failed": 20}


def test_a_reader_of_the_messages_that_goes_away_does_not_end_the_shard(work):
    work.plan({"command": "while [ ! -e go ]; do sleep 0.01; done; " + emit(), "variants": FIVE})
    runner = work.start_shard()
    runner.stderr.close()
    work.write("go", "")
    assert runner.wait(60) == 0


def test_bad_requests_are_refused(work):
    work.write("platforms.yml", "h100:\nb200:\n")
    work.plan({"command": emit(), "platforms": ["h100", "b200"], "variants": ["kda"]})
    assert "needs a plan of one platform" in work.run_shard(status=2).err
    assert 'did you mean "h100-kda"' in work.run_shard(shard="h100-kd", status=2).err
    assert "/dev/null/x" in work.run_shard(shard="h100-kda", out="/dev/null/x", status=3).err
    assert "suite.yml: is not a kernlap-plan" in work.run_shard(plan="suite.yml", status=2).err
    work.write("cut.json", (work / "plan.json").read_text()[:200])
    assert "cut.json: not valid JSON" in work.run_shard(plan="cut.json", status=2).err


@pytest.mark.parametrize("results", ["out/times.csv", "out/*.csv", "out"])
def test_a_file_that_a_killed_job_had_set_aside_comes_back(work, results):
    earlier = "row,value,unit\na,1,ms\n"
    work.write("out/times.csv", earlier)
    hang_once = "[ -e pid ] || { echo $PPID > keeper; echo $$ > pid; exec sleep 60; }"
    command = f"{hang_once}; printf 'row,value,unit\\na,2,ms\\n' > out/times.csv"
    work.plan({"command": command, "format": "csv", "results": results, "variants": ["a"]})
    shard = work.start_shard()
    work.pid_in("pid")
    shard.send_signal(signal.SIGSTOP)
    os.kill(work.pid_in("keeper"), signal.SIGKILL)  # or it would bring the file back itself
    shard.kill()
    work.run_shard()
    assert [row["value"] for row in work.rows()] == [2]
    assert {path.name: path.read_text() for path in (work / "out").iterdir()} == {"times.csv": earlier}


CUT_TABLE = "printf 'row,value,unit\\na,1,ms\\nb,2,ms\\nc,3'"


@pytest.mark.parametrize("victim", ["run-shard", "keeper"])
@pytest.mark.parametrize(
    ("command", "keys"),
    [
        (f"{CUT_TABLE} >> out/times.csv", {"results": "out/times.csv"}),
        (f"{CUT_TABLE} > out/new.csv", {"results": "out", "format": "csv"}),
        (CUT_TABLE, {"format": "csv"}),
        (f'{CUT_TABLE} > "$KERNLAP_RESULTS"', {"format": "csv"}),
        (f"{emit(row='a', value=1)}; {emit(row='b', value=2)}", {"format": "rows"}),
        (f"printf 'row,value\\na,1\\n' > out/new.csv; {emit(row='b', value=2)}", {"results": "out/new.csv"}),
    ],
)
def test_rows_in_any_format_survive_a_kill_and_earlier_files_come_back(work, victim, command, keys):
    earlier = "row,value,unit\nc,99,ms\n"
    work.write("out/times.csv", earlier)
    command += "; echo $PPID > keeper; echo $$ > pid; sleep 60"
    if victim == "keeper":  # standard output is safe only once the keeper has taken it from the pipe
        command = command.replace("; echo $PPID", "; sleep 0.3; echo $PPID")
    work.plan({"command": command, "rows": list("abc"), "variants": ["v"]} | keys)
    runner = work.start_shard()
    work.pid_in("pid")
    os.kill(work.pid_in("keeper") if victim == "keeper" else runner.pid, signal.SIGKILL)
    runner.communicate()
    assert [(row["row"], row.get("value"), row.get("sample_count")) for row in work.rows()] == [
        ("a", 1, None),
        ("b", 2, None),
        ("c", None, None),
    ]
    assert {path.name: path.read_text() for path in (work / "out").iterdir()} == {"times.csv": earlier}
