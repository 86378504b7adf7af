"""What the ragged sort asks of a device, what it reports of the answer, and which budget it chooses."""

import json
import os
import re
from collections import Counter, defaultdict

import pytest
from kernel_programs import PROJECT, QUICKLY, run

SMALL = ("--shape", "T16_H16_E4_K2")
PHASES = ["dispatch", "combine", "combine-bwd", "dispatch-bwd"]
ROWS = [*PHASES, "sort", "all-gather", "both"]
MECHANISMS = {32: "green context", 64: "CU mask"}
SUITE = PROJECT / "matrix/ragged-sort.yml"


def values(ran, row, metric):
    """By budget."""
    chosen = [line for line in ran.lines if (line["row"], line.get("metric")) == (row, metric)]
    return {line["params"]["budget"]: line["value"] for line in chosen}


@pytest.fixture
def on_cpus(build, tmp_path):
    def run_on(count, *options):
        cpus = sorted(os.sched_getaffinity(0))[:count]
        if len(cpus) < count:
            pytest.skip(f"it needs {count} CPUs")
        command = ("ragged-sort", *SMALL, *QUICKLY, *options)
        return run(
            build / "bin/kernlap-cpu", tmp_path, *command, preexec_fn=lambda: os.sched_setaffinity(0, cpus)
        )

    return run_on


def test_each_phase_reports_what_it_asked_and_got(on_cpus):
    ran = on_cpus(2, "--budget", "all/half/1/9")
    assert ran.status == 0
    found = [[*values(ran, phase, metric).values()] for metric in ("asked", "granted") for phase in PHASES]
    assert found == [[2], [1], [1], [9], [2], [1], [1], [2]]
    assert [values(ran, phase, "reserved")["all/half/1/9"] for phase in PHASES] == [0, 1, 1, 0]
    notes = {line["row"]: line["reason"] for line in ran.lines if line["metric"] == "time"}
    assert notes["combine"] == (
        "budget all/half/1/9 of 2 threads: asked 1, granted 1, all-gather on the other 1, by pinned threads"
    )
    assert notes["best-budget"] == f"no choice: all/half/1/9 is the only budget. {notes['both']}"
    assert "dispatch-bwd: asked 9, granted 2, all-gather on the same 2" in notes["both"]


def test_the_half_switch_confines_all_four(on_cpus):
    ran = on_cpus(2, "--half")
    assert [values(ran, phase, "granted") for phase in PHASES] == [{"half": 1}] * 4


def test_one_cpu_has_nothing_to_divide(on_cpus):
    ran = on_cpus(1)
    assert ran.status == 0 and values(ran, "both", "best") == {"all": 1, "half": 0}
    assert "budget half of 1 thread: asked 1, granted 1, all-gather on the same 1" in ran.out
    assert "none: the same units" in ran.out and "no gain" in ran.out


def test_more_threads_than_cpus_are_only_capped(on_cpus):
    ran = on_cpus(1, "--threads", 4, "--half", "--check")
    assert (
        "granted 2, all-gather on the other 2, by thread cap (4 threads cannot each have one of 1 CPU)"
        in ran.out
    )
    ran = on_cpus(1, "--threads", 4, "--half", "--confine", "reserve")
    assert (ran.status, ran.lines) == (2, []) and "cannot reserve 2 threads" in ran.err


def test_a_fall_back_to_a_cap_is_the_series_of_a_cap(on_cpus):
    def series(count, *options):
        lines = on_cpus(count, "--threads", 2, "--half", *options).lines
        return [(line["row"], line["params"]) for line in lines if line["metric"] == "time"][-9:]

    fallen, forced, pinned = series(1), series(2, "--confine", "cap"), series(2)
    assert fallen == forced and not any(each in pinned for each in fallen)


def test_bytes_count_each_token_and_row_once_and_memcpy_has_as_many(on_cpus):
    """Every token goes to experts 0 and 1, and the buffer holds 4 of expert 0's rows."""
    ran = on_cpus(1, "--budget", "all", "--routing", "collapsed", "--shard", "0/2", "--capacity", "25%")
    times = {line["row"]: sorted(line["samples"]) for line in ran.lines if "samples" in line}
    medians = {row: (each[len(each) // 2] + each[(len(each) - 1) // 2]) / 2 for row, each in times.items()}
    rows_moved = {
        row: round(values(ran, row, "throughput")["all"] * ms * 1e6 / 64) for row, ms in medians.items()
    }
    assert rows_moved == dict(zip(["memcpy", *ROWS], [8, 8, 20, 8, 20, 56, 128, 184], strict=True))


def test_a_subset_of_phases_and_a_forced_cap_are_series_of_their_own(on_cpus):
    ran = on_cpus(1, "--half", "--phase", "combine,dispatch-bwd", "--confine", "cap")
    params = {line["row"]: line["params"] for line in ran.lines}
    assert [*params] == ["combine", "dispatch-bwd", "sort", "all-gather", "both", "best-budget"]
    assert params["combine"] == {"budget": "half", "confine": "cap"}
    assert params["both"] == params["combine"] | {"phases": "combine+dispatch-bwd", "all-gather": "memcpy"}
    assert params["best-budget"] | {"budget": "half"} == params["both"] != params["best-budget"]


@pytest.fixture
def scripted(build, tmp_path):
    def run_scripted(budgets="all,half,1", threads=4, **milliseconds):
        (tmp_path / "results.jsonl").unlink(missing_ok=True)
        options = (*SMALL, *QUICKLY, "--threads", threads, "--budget", budgets)
        env = {f"MS_{name}": str(ms) for name, ms in milliseconds.items()}
        ran = run(build / "tests/wrong-ragged", tmp_path, "scripted_times", *options, env=env)
        assert ran.status == 0
        return ran

    return run_scripted


def test_the_best_budget_has_the_least_combined_time_and_not_the_most_overlap(scripted):
    times = {"all": (4, 4, 8), "half": (5, 4, 6), "1": (7, 4, 7)}
    script = {f"{row}_{budget}": each[i] for budget, each in times.items() for i, row in enumerate(ROWS[4:])}
    ran = scripted(dispatch_all=2, **script)
    assert values(ran, "both", "overlap") == {"all": 0, "half": 75, "1": 100}
    assert values(ran, "both", "sort-slowdown") == {"all": 1, "half": 1.25, "1": 1.75}
    assert values(ran, "both", "joint-slowdown") == {"all": 2, "half": 1.2, "1": 1}
    assert values(ran, "both", "gain") == {"all": 0, "half": 25, "1": 12.5}
    assert values(ran, "both", "best") == {"all": 0, "half": 1, "1": 0}
    assert values(ran, "dispatch", "of-memcpy") == {"all": 50, "half": 100, "1": 100}
    assert "best budget: half, whose combined time is 25.0% below that of all" in ran.out
    outcome = ran.lines[-1]
    assert (outcome["row"], outcome["value"], outcome["unit"]) == ("best-budget", 6, "ms")
    assert outcome["reason"].startswith("best budget: half, whose combined time is 25.0% below that of all. ")
    assert "budget 1 of 4 threads: asked 1, granted 1, all-gather on the other 3, by " in outcome["reason"]


@pytest.mark.parametrize(
    "script",
    [
        {"both_half": 1.5},
        {"both_half": 0.98},  # steady, but small
        {"both_half": "0.7 1.3 0.7 1.3 0.7"},  # a good median, within the noise
        {"both_half": 0.5, "threads": 1},  # the same units cannot be faster
    ],
)
def test_no_gain_is_a_result(scripted, script):
    ran = scripted("all,half", **script)
    assert "no gain" in ran.out and values(ran, "both", "best") == {"all": 1, "half": 0}
    assert ran.lines[-1]["reason"].startswith("no gain")


def test_a_gain_that_sinks_into_the_noise_is_no_slowdown(scripted):
    clear, noisy = (scripted("all,half", both_half=ms).lines[-1] for ms in (0.7, "0.7 1.3 0.7 1.3 0.7"))
    assert clear["reason"].startswith("best budget") and noisy["reason"].startswith("no gain")
    assert clear["value"] == noisy["value"] == 0.7


def test_the_winner_changes_neither_a_series_nor_the_gate(scripted, work):
    """Between the two, `half` only stops winning because `all` got faster."""
    runs = [scripted("all,half", both_all=ms) for ms in (2, 1)]
    assert [values(ran, "both", "best")["half"] for ran in runs] == [1, 0]
    for name, ran in zip(("base", "head"), runs, strict=True):
        work.write(name, "".join(json.dumps(line) + "\n" for line in ran.lines))
    series = json.loads(
        work.tool("compare-results", "--base", "base", "--head", "head", "--format", "json").out
    )["series"]
    assert Counter((each["metric"], each["verdict"]) for each in series) == {
        ("time", "same"): 16,
        ("time", "faster"): 1,
    }


@pytest.fixture(params=MECHANISMS)
def gpu(request, build, tmp_path):
    """It has 36 multiprocessors, and checks one budget."""

    def check(budget, *options, shape="T4_H8_E4_K2", refuse=""):
        env = {"EMULATOR_UNITS": "36", "EMULATOR_TRACE": "1", "EMULATOR_REFUSE": refuse}
        command = ("ragged-sort", "--shape", shape, "--budget", budget, "--save", "out", *options)
        return run(build / f"tests/emulated-gpu-{request.param}", tmp_path, *command, env=env)

    check.lanes, check.mechanism = request.param, MECHANISMS[request.param]
    return check


def replay(trace):
    """The launches of the last call, each with its units, its blocks, and the others that it must follow."""
    units, before, launches, call = {}, defaultdict(set), [], []
    for verb, stream, *rest in map(str.split, trace.splitlines()):
        if verb == "part":
            units[stream] = range(int(rest[0]), int(rest[0]) + int(rest[1]))
        elif verb == "record":
            before[rest[0]] = set(before[stream])
        elif verb == "wait":
            before[stream] |= before[rest[0]]
        elif verb == "launch":
            launches.append(
                {"units": units.get(stream), "blocks": int(rest[0]), "follows": set(before[stream])}
            )
            before[stream].add(len(launches) - 1)
        elif verb == "synchronize" and launches:
            assert before[stream] == set(range(len(launches))), (
                "the timer's stream does not wait for every kernel"
            )
            call, launches = launches, []
            before.clear()
    return call


def test_each_phase_runs_on_its_own_part_beside_the_all_gather(gpu):
    ran = gpu("half/8/all/1")
    assert ran.status == 0 and "all-gather=copy-kernel" in ran.out
    assert f"dispatch: asked 18, granted 24, all-gather on the other 12, by {gpu.mechanism};" in ran.out
    assert "combine-bwd: asked 36, granted 36, all-gather on the same 36, unconfined;" in ran.out
    launches = replay(ran.err)
    assert [launch["units"] for launch in launches[1::2]] == [range(24), range(8), None, range(8)]
    assert [launch["units"] for launch in launches[::2]] == [range(24, 36), range(8, 36), None, range(8, 36)]
    assert [launch["follows"] for launch in launches] == [set(range(i - i % 2)) for i in range(8)]


def test_a_stream_records_only_events_of_its_own_context(gpu):
    ran = gpu("half/8/all/1")
    contexts, recorded_in = {}, set()
    for verb, handle, *rest in map(str.split, ran.err.splitlines()):
        if verb == "context":
            contexts[handle] = rest[0]
        elif verb == "record":
            assert contexts.get(handle) == contexts.get(rest[0])
            recorded_in.add(contexts.get(handle))
    assert len(recorded_in - {None}) == (6 if gpu.lanes == 32 else 0)
    assert "confine=" not in ran.out


def test_a_row_names_the_amounts_that_fell_back(build, tmp_path):
    options = (*SMALL, "--check", "--budget", "all,8/33/8/all")
    ran = run(
        build / "tests/emulated-gpu-32", tmp_path, "ragged-sort", *options, env={"EMULATOR_UNITS": "36"}
    )
    assert re.findall(r"^(\S+) .* confine=(\S+)", ran.out, re.M) == [
        ("combine", "cap"),
        *((row, "cap-for-33") for row in ROWS[4:]),
    ]


def test_a_cap_limits_both_grids(gpu):
    ran = gpu("2", "--confine", "cap", "--phase", "combine", shape="T100_H8_E4_K2")
    assert ran.status == 0 and "granted 2, all-gather on the other 34, by grid cap\n" in ran.out
    assert [(launch["units"], launch["blocks"]) for launch in replay(ran.err)] == [(None, 1), (None, 2)]
    ran = gpu("35", "--confine", "cap", "--phase", "combine", "--gather-mebibytes", 1)
    assert ran.status == 0 and [launch["blocks"] for launch in replay(ran.err)] == [1, 1]


REFUSALS = {
    32: {
        "old-driver": "the driver has no cuGreenCtxStreamCreate",
        "cuGreenCtxCreate": "cuGreenCtxCreate: CUDA_ERROR_INVALID_VALUE",
        "cuEventCreate": "cuEventCreate: CUDA_ERROR_INVALID_VALUE",
        "cuGreenCtxStreamCreate": "cuGreenCtxStreamCreate: CUDA_ERROR_INVALID_VALUE",
    },
    64: {"ExtStreamCreateWithCUMask": "ExtStreamCreateWithCUMask: ", "mask": "units outside its mask"},
}


def test_a_refusal_leaves_a_cap_with_its_reason_and_no_leak(gpu):
    for refuse, reason in (REFUSALS[gpu.lanes] | {"launch": "spin: "}).items():
        ran = gpu("3", refuse=refuse)
        assert ran.status == 0 and reason in ran.out and " confine=cap " in ran.out
        assert f"asked 3, granted 3, all-gather on the other 33, by grid cap (no {gpu.mechanism}: " in ran.out


def test_a_part_that_would_round_up_to_the_whole_is_a_cap(gpu):
    assert "granted 33, all-gather on the other 3, by grid cap (no " in gpu("33").out
    ran = gpu("33", "--confine", "reserve")
    assert ran.status == 3 and f"cannot reserve 33 multiprocessors: no {gpu.mechanism}" in ran.err


def test_a_mask_is_reported_as_it_was_read_back(gpu):
    assert f"asked 8, granted {7 if gpu.lanes == 64 else 8}," in gpu("8", refuse="unit-0").out


@pytest.mark.parametrize("platform", ["h100", "b200", "mi350x"])
def test_a_gpu_owes_eight_rows_for_three_models_two_routings_and_two_all_gathers(work, platform):
    work.tool("compute-matrix", SUITE, "--platform", platform, "--out", "plan.json", "--strict")
    rows = json.loads(work.tool("expand-expected", "--plan", "plan.json", "--format", "json").out)["rows"]
    assert Counter(row["row"] for row in rows) == dict.fromkeys([*ROWS, "best-budget"], 12)


def test_the_suite_stores_both_budgets_and_the_choice(work):
    one = ["--variants", "mixtral", "--axis", "shape=T16_H16_E8_K2", "--axis", "routing=skewed"]
    work.tool("compute-matrix", SUITE, "--platform", "cpu", "--out", "plan.json", *one)
    work.run_shard()
    work.upload()
    assert work.statuses() == dict.fromkeys(["memcpy", *ROWS, "best-budget"], "ok")
    stored = work.rows("--store", "store")
    assert sorted(row["value"] for row in stored if row["metric"] == "best") == [0, 1]
    assert {row["params"]["budget"] for row in stored if row["metric"] == "granted"} == {"all", "half"}
    (outcome,) = (row["reason"] for row in stored if row["row"] == "best-budget")
    assert outcome.startswith(("best budget: half", "no gain")) and "budget half of " in outcome
    summary = work.tool(
        "expand-expected", "--plan", "plan.json", "--results", "results", "--format", "markdown"
    )
    assert outcome in summary.out and "by pinned threads" in outcome
