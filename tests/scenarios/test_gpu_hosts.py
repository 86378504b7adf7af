"""Hosts with several GPUs: which a job has and locks, spreading over them, and what disturbs them."""

import json
import signal

import pytest
from scripted_gpus import amd_host, nvidia_host
from workspace import emit, is_running, wait_until

H100 = "NVIDIA H100"
SLICES = "  MIG 3g.40gb     Device  0: (UUID: MIG-aaa)\n  MIG 1g.10gb     Device  1: (UUID: MIG-bbb)\n"
NOTE_GPU = 'echo "$variant $CUDA_VISIBLE_DEVICES${KERNLAP_SIDE:+ $KERNLAP_SIDE}" >> "$GPUS/../ran"'


def events(work):
    return [json.loads(line) for line in work.journal().read_text().splitlines()]


def attempts(work):
    return [event for event in events(work) if event.get("event") == "end"]


def meet(count):
    """Passes only if so many units run at once."""
    all_there = f"[ $(ls at-* | wc -l) -ge {count} ]"
    return f'touch "at-$variant"; for i in $(seq 600); do {all_there} && break; sleep .1; done; {all_there}'


def ran(work):
    return [line.split() for line in work.lines("ran")]


@pytest.mark.parametrize(
    ("first", "second", "waits"),
    [
        ({"SEES": "0", "CUDA_VISIBLE_DEVICES": "0"}, {"SEES": "1", "CUDA_VISIBLE_DEVICES": "0"}, False),
        ({"SEES": "1"}, {"SEES": "0"}, False),
        ({"SEES": "1", "CUDA_VISIBLE_DEVICES": "0"}, {"CUDA_VISIBLE_DEVICES": "1"}, True),
        ({"CUDA_VISIBLE_DEVICES": "GPU-11"}, {"CUDA_VISIBLE_DEVICES": "1"}, True),
        ({"NVIDIA_VISIBLE_DEVICES": "0"}, {"NVIDIA_VISIBLE_DEVICES": "1"}, False),
        ({"NVIDIA_VISIBLE_DEVICES": "all"}, {"CUDA_VISIBLE_DEVICES": "1"}, True),
        ({"CUDA_VISIBLE_DEVICES": "1,2", "ROCR_VISIBLE_DEVICES": "1,2"}, {"CUDA_VISIBLE_DEVICES": "1"}, True),
        ({"CUDA_VISIBLE_DEVICES": "MIG-aaa"}, {"CUDA_VISIBLE_DEVICES": "MIG-bbb"}, False),
        ({"CUDA_VISIBLE_DEVICES": "MIG-aaa"}, {"CUDA_VISIBLE_DEVICES": "2"}, True),
    ],
)
def test_locks_go_by_a_gpus_identity(work, first, second, waits):
    nvidia_host(work, H100, H100, H100)
    work.write("gpus/2.mig", SLICES)
    work.plan({"command": "echo $$ > pid; sleep 60", "variants": ["holder"]}, out="holder.json")
    holder = work.start_shard(plan="holder.json", out="holder", env=first)
    pid = work.pid_in("pid")
    work.plan({"command": f"[ ! -e /proc/{pid} ] || touch overlapped; {emit()}", "variants": ["a"]})
    other = work.start_shard(env=second)
    if waits:
        assert any("waiting" in line for line in other.stderr)
        holder.kill()
    work.finish(other)
    assert (work / "overlapped").exists() != waits


@pytest.mark.parametrize(
    "sees", [{"CUDA_VISIBLE_DEVICES": "MIG-bbb"}, {"NVIDIA_VISIBLE_DEVICES": "1:1"}], ids=["uuid", "index"]
)
def test_a_mig_slice_is_recorded_as_one(work, sees):
    nvidia_host(work, "NVIDIA A100", H100)
    work.write("gpus/1.mig", SLICES)
    work.plan({"command": emit(), "variants": ["a"]})
    work.run_shard(env=sees)
    assert work.rows()[0]["device"] == "NVIDIA H100 MIG 1g.10gb"


@pytest.mark.parametrize(
    ("models", "env", "device"),
    [
        (["MI300X", "MI350X"], {"ROCR_VISIBLE_DEVICES": "1"}, "MI350X"),
        (["MI300X", "MI350X"], {"ROCR_VISIBLE_DEVICES": "1,0", "HIP_VISIBLE_DEVICES": "1"}, "MI300X"),
        ([None], {"ROCM_PATH": "/opt/rocm"}, "AMD GPU 0x74b5"),
    ],
)
def test_an_amd_job_records_the_card_that_it_has(work, models, env, device):
    amd_host(work, *models)
    work.plan({"command": emit(), "variants": ["a"]})
    work.run_shard(env=env)
    assert work.rows()[0]["device"] == device


def test_a_platform_that_spreads_runs_a_unit_on_each_gpu_at_once_after_one_setup(work):
    nvidia_host(work, H100, H100, "NVIDIA T4", H100)
    work.write("platforms.yml", {"node": {"spread": True}})
    whole_host = {"name": "all", "env": {"CUDA_VISIBLE_DEVICES": "0,1,3"}}
    suite = {"setup": "echo x >> built", "command": f"{NOTE_GPU}; {meet(3)}; {emit()}", "platforms": ["node"]}
    (shard,) = work.plan(suite | {"variants": [*"abcde", whole_host]})["shards"]
    assert "is a NVIDIA T4" in work.run_shard(shard=shard["id"]).err
    *spread, last = ran(work)
    assert {gpu for _, gpu in spread} == {"GPU-000", "GPU-111", "GPU-333"} and len(spread) == 5
    assert last == ["all", "0,1,3"] and work.lines("built") == ["x"]
    assert set(work.statuses().values()) == {"ok"}
    assert len({attempt["log"] for attempt in attempts(work)}) == 6


def test_amds_variables_do_not_divide_nvidias_gpus(work):
    nvidia_host(work, H100, H100, H100)
    work.plan({"command": f"{NOTE_GPU}; {meet(2)}; {emit()}", "variants": ["a", "b"]})
    work.run_shard("--spread", env={f"{kind}_VISIBLE_DEVICES": "1,2" for kind in ("CUDA", "HIP", "ROCR")})
    assert sorted(gpu for _, gpu in ran(work)) == ["1", "2"]


def test_units_that_leave_one_file_take_turns(work):
    nvidia_host(work, H100, H100)
    command = """mkdir busy; echo "name,value,unit\n$variant,1,ms" > out.csv; sleep .2; rmdir busy"""
    work.plan({"command": command, "results": "out.csv", "variants": list("abc")})
    assert "must wait" in work.run_shard("--spread").err
    assert sorted(row["row"] for row in work.rows()) == list("abc")


def test_both_sides_of_a_pair_stay_on_one_gpu_also_in_a_second_build(work):
    nvidia_host(work, H100, H100)
    value = '$([ "$KERNLAP_SIDE$variant" = heada ] && echo 110 || echo 100)'
    command = f"""{NOTE_GPU}; echo '{{"value": '{value}', "unit": "ms"}}' >> "$KERNLAP_RESULTS" """
    work.plan({"setup": "true", "command": command, "variants": ["a", "b"]}, "--paired", "--pairs", 4)
    work.run_shard("--spread")
    report = work.compare("--plan", "plan.json", "--results", "results", status=1)
    assert report.verdicts == {"a": "slower", "b": "same"}
    assert {attempt["build"] for attempt in attempts(work)} == {1, 2}
    gpus = {}
    for attempt in attempts(work):
        gpus.setdefault((attempt["unit"], attempt["pair"]), set()).add(attempt["gpu"]["name"])
    assert {len(each) for each in gpus.values()} == {1} and set().union(*gpus.values()) == {
        "GPU-000",
        "GPU-111",
    }


@pytest.mark.parametrize("options", [[], ["--paired", "--pairs", 4]], ids=["night", "pairs"])
def test_a_gpu_that_dies_takes_only_itself_out(work, options):
    nvidia_host(work, H100, H100)
    dies = 'if [ "$CUDA_VISIBLE_DEVICES" = GPU-111 ]; then rm -f gpus/1; touch gpus/has-dead-gpu; exit 1; fi'
    work.plan({"command": f"{NOTE_GPU}; {meet(2)}; {dies}; {emit()}", "variants": list("abcd")}, *options)
    assert "no longer lists the GPU GPU-111" in work.run_shard("--spread").err
    assert set(work.statuses().values()) == {"ok"}
    assert [line[1] for line in ran(work)].count("GPU-111") == 1
    if options:
        assert set(work.compare("--plan", "plan.json", "--results", "results").verdicts.values()) == {"same"}


def test_a_gpu_that_is_dead_or_unhealthy_at_the_start_gets_no_unit(work):
    nvidia_host(work, H100, H100)
    work.write("gpus/has-dead-gpu", "")
    work.plan(
        {
            "command": f"{NOTE_GPU}; {emit()}",
            "health": '[ "$CUDA_VISIBLE_DEVICES" != 0 ]',
            "variants": list("abc"),
        }
    )
    work.run_shard("--spread", env={"CUDA_VISIBLE_DEVICES": "0,1,2"})
    assert {gpu for _, gpu in ran(work)} == {"1"}


@pytest.mark.parametrize("options", [[], ["--spread"]])
def test_with_no_gpu_left_the_other_units_are_not_blamed(work, options):
    nvidia_host(work, H100, H100)
    work.plan({"command": "rm -f gpus/0 gpus/1; exit 1", "variants": list("abcde")})
    work.run_shard(*options, status=1)
    unrun = [row for row in work.expected(status=1).values() if row["status"] == "not-run"]
    assert len(unrun) >= 3 and all("no longer lists the GPU" in row["reason"] for row in unrun)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, "cancelled"), (signal.SIGKILL, "missing")])
def test_a_signal_reaches_every_gpus_unit(work, number, status):
    nvidia_host(work, H100, H100)
    work.plan({"command": 'echo $$ > "$variant.pid"; sleep 60', "variants": ["a", "b"]})
    shard = work.start_shard("--spread")
    pids = [work.pid_in(f"{name}.pid") for name in "ab"]
    shard.send_signal(number)
    shard.communicate(timeout=60)
    wait_until(lambda: not any(map(is_running, pids)), "the units to end")
    assert work.statuses(status=1) == {"a": status, "b": status}


def once(disturbance):
    """A benchmark whose first run is disturbed, and so slow."""
    calm = "rm -f gpus/0.throttle gpus/0.users"
    return (
        f"if [ -e again ]; then {calm}; {emit(value=1)}; else touch again; {disturbance}; {emit(value=2)}; fi"
    )


def verdict_note(work):
    work.upload()
    return work.compare("--store", "store")["a"].get("reason", "")


@pytest.mark.parametrize(
    ("disturbance", "cause"),
    [
        ("echo 0x44 > gpus/0.throttle", "throttled for heat, at 61 C"),
        ("echo 0x88 > gpus/0.throttle", "power supply braked it"),
        ("echo '4000000, /usr/bin/train' > gpus/0.users", "another process was on it (train, pid 4000000)"),
    ],
)
def test_a_disturbed_unit_is_measured_again_once_and_its_verdict_says_so(work, disturbance, cause):
    nvidia_host(work, H100)
    work.plan({"command": once(disturbance), "variants": ["a"]})
    work.run_shard()
    assert len(attempts(work)) == 2 and work.rows()[0]["value"] == 1
    assert cause in verdict_note(work)


def test_throttling_that_is_over_by_the_units_end_is_seen_too(work):
    nvidia_host(work, H100)
    work.script(
        "bin/nvidia-smi", (work / "bin/nvidia-smi").read_text() + "[ ! -e 0.throttle ] || touch ../seen"
    )
    spell = "echo 0x20 > gpus/0.throttle; until [ -e seen ]; do sleep .1; done; sleep .5; rm gpus/0.throttle"
    work.plan({"command": once(spell), "variants": ["a"]})
    work.run_shard()
    assert attempts(work)[0]["gpu"]["clock_mhz"] == 1755
    assert verdict_note(work).startswith("measured again, as the GPU was disturbed")


def test_a_repeat_that_fails_does_not_cost_the_first_measurement(work):
    nvidia_host(work, H100)
    work.write("gpus/0.throttle", "0x40")
    work.plan({"command": f"[ ! -e again ]; touch again; {emit()}", "variants": ["a"]})
    work.run_shard()
    assert work.statuses() == {"a": "ok"} and "the GPU was disturbed" in verdict_note(work)


@pytest.mark.parametrize(
    "suite",
    [
        {"setup": "echo '4000000, vllm' > gpus/0.users", "command": emit()},
        {"command": f"echo '4000000, train' > gpus/1.users; echo 0x40 > gpus/1.throttle; {emit()}"},
        {"command": f"echo 0x40 > gpus/0.throttle; {emit(device='cpu')}"},
    ],
    ids=["its own server", "another GPU", "a benchmark on the CPU"],
)
def test_what_is_no_disturbance(work, suite):
    nvidia_host(work, H100, H100)
    work.plan(suite | {"variants": ["a"]})
    work.run_shard(env={"CUDA_VISIBLE_DEVICES": "0"})
    (attempt,) = attempts(work)
    assert attempt["gpu"] == {"temperature": 61}


@pytest.mark.parametrize("is_hot", [True, False])
def test_an_amd_card_is_watched_through_sysfs(work, is_hot):
    (card,) = amd_host(work, "MI300X")
    if is_hot:
        work.write(card / "hwmon/hwmon0/temp2_input", "101000\n")
    else:
        work.write("root/sys/class/kfd/kfd/proc/4000000/vram_500", "4096\n")
    work.plan({"command": emit(), "variants": ["a"]})
    work.run_shard()
    cause = "it was throttled for heat, at 101 C" if is_hot else "another process was on it (pid 4000000)"
    assert verdict_note(work).endswith(f"also when it was measured again: {cause}")


def test_the_planner_counts_on_the_gpus_that_are_declared_or_were_seen(work):
    def shards(platform, *options):
        work.write("platforms.yml", {"node": platform})
        suite = {"command": emit(), "estimate": "2h", "platforms": ["node"], "variants": list("abcdefgh")}
        return [shard["estimate_seconds"] / 3600 for shard in work.plan(suite, *options)["shards"]]

    assert shards({"spread": True, "gpus": 4}) == [5.5]
    assert shards({"spread": True}) == [4] * 4
    nvidia_host(work, *[H100] * 4)
    work.plan({"command": emit(), "platforms": ["node"], "variants": ["other"]})
    work.run_shard()
    work.upload()
    assert shards({"spread": True}, "--store", "store") == [5.5]
