"""Paired runs, from the plan to the verdict."""

import json
import os
import random
import re
import signal

import pytest
from workspace import emit, units_of

# Reports $TIME, times the next line of the file `noise` if there is one, and notes each call.
MEASURE = """
echo "$variant $KERNLAP_SIDE" >> "$SCRATCH/calls"
factor=$(sed -n "$(grep -c "^$variant " "$SCRATCH/calls")p" "$SCRATCH/noise" 2>/dev/null || true)
value=$(awk "BEGIN {print ${TIME:-10} * ${factor:-1}}")
printf '{"value": %s, "unit": "%s"}\\n' "$value" "${UNIT:-ms}" >> "$KERNLAP_RESULTS"
"""


@pytest.fixture(autouse=True)
def scratch(work):
    work.env["SCRATCH"] = str(work.folder)


def plan(work, *options, **keys):
    return work.plan({"command": MEASURE, "variants": ["a"], "estimate": "1s"} | keys, "--paired", *options)


def judge(work, *options, status=0):
    return work.compare("--plan", "plan.json", "--results", "results", *options, status=status)


def sides(work, variant="a"):
    return "".join(line.split()[1][0] for line in work.lines("calls") if line.split()[0] == variant)


def test_the_plan_budgets_for_twelve_pairs_and_both_setups(work):
    made = plan(work, estimate="1m", setup="true", **{"setup-estimate": "5m"})
    assert made["shards"][0]["estimate_seconds"] == 24 * 60 + 2 * 300
    assert made["run"]["trial"]
    assert units_of(plan(work, "--pairs", 6, estimate="1m"))[0]["estimate_seconds"] == 12 * 60


@pytest.mark.parametrize(("estimate", "pairs"), [("10m", 12), ("20m", 6), ("1h", 2)])
def test_a_long_unit_is_planned_the_pairs_that_a_job_holds(work, estimate, pairs):
    made = plan(work, "--strict", estimate=estimate)
    assert units_of(made)[0]["processes"] == 2 * pairs
    assert made["shards"][0]["estimate_seconds"] <= made["shards"][0]["budget_seconds"]


def test_units_that_must_share_a_shard_are_planned_fewer_pairs(work):
    made = plan(work, "--max-shards", 1, "--strict", estimate="10m", variants=["a", "b", "c"])
    assert [unit["processes"] for unit in units_of(made)] == [8] * 3


def test_each_unit_stops_once_it_is_clear_and_only_a_small_slowdown_is_built_again(work):
    slowed = [{"name": name, "command": f"TIME=${name.upper()}; {MEASURE}"} for name in "bc"]
    plan(work, variants=["a", *slowed])
    work.run_shard("--head-env", "B=10.5", "--head-env", "C=20")
    assert [sides(work, name) for name in "abc"] == ["bhhb" * 2, "bhhb" * 4, "bhhb" * 4]
    report = judge(work, status=1)
    assert report.verdicts == {"c": "slower", "b": "slower", "a": "same"}
    assert report["b"]["change"] == pytest.approx(0.05)
    assert (report["b"]["base"], report["b"]["head"], report["b"]["pairs"]) == (10, 10.5, 4)
    assert (report["b"]["reason"], report["c"]["pairs"]) == ("the first build gave +5.0%", 8)


def test_the_second_build_starts_afresh_and_can_clear_the_first(work):
    kept = '"$TRITON_CACHE_DIR/kept" "$VIRTUAL_ENV/kept"'
    note = f'echo "{{}} $KERNLAP_SIDE $KERNLAP_BUILD $(ls {kept} 2>/dev/null | wc -l)" >> steps'
    setup = f'mkdir -p "$TRITON_CACHE_DIR"; {note.format("up")}; touch {kept}'
    unlucky = '[ "$KERNLAP_SIDE $KERNLAP_BUILD" != "head 1" ] || TIME=12\n'
    plan(work, setup=setup, cleanup=note.format("down"), command=unlucky + MEASURE)
    work.run_shard()
    order = ["up base {} 0", "up head {} 0", "down head {} 2", "down base {} 2"]
    assert work.lines("steps") == [step.format(build) for build in (1, 2) for step in order]
    events = map(json.loads, work.journal().read_text().splitlines()[1:])
    assert [event["build"] for event in events if event["event"] == "end"] == [1] * 8 + [2] * 8
    series = judge(work)["a"]
    assert (series["verdict"], series["change"], series["reason"]) == (
        "same",
        0,
        "the first build gave +20.0%",
    )


@pytest.mark.parametrize("side", ["base", "head"])
def test_a_slowdown_whose_second_build_fails_does_not_pass_and_a_resumed_job_builds_it(work, side):
    setup = f'echo $KERNLAP_BUILD >> builds; [ -e go ] || [ "$KERNLAP_SIDE $KERNLAP_BUILD" != "{side} 2" ]'
    plan(work, setup=setup, variants=["a", {"name": "b", "command": f"TIME=10; {MEASURE}"}])
    work.run_shard("--head-env", "TIME=11")
    report = judge(work, status=1)
    assert report.verdicts == {"a": "inconclusive", "b": "same"}
    assert f"the {side} could not be set up again" in report["a"]["reason"]
    work.write("go", "")
    work.write("builds", "")
    work.run_shard("--head-env", "TIME=11")
    assert work.lines("builds") == ["2", "2"]
    assert judge(work, status=1).verdicts == {"a": "slower", "b": "same"}


def test_a_night_is_the_first_build(work):
    work.plan({"setup": "echo $KERNLAP_BUILD > build", "command": MEASURE, "variants": ["a"]})
    work.run_shard()
    assert work.lines("build") == ["1"]


@pytest.mark.parametrize(
    ("head", "verdict", "fails"),
    [(10, "inconclusive", False), (11.5, "inconclusive", True), (90, "slower", True)],
)
def test_a_unit_with_time_for_only_two_pairs_passes_only_if_it_looks_no_slower(work, head, verdict, fails):
    work.write("noise", "\n".join(["1", "1.04", "1", "1.03"] * 2))
    made = plan(work, estimate="1h")
    made["paired"]["spare_seconds"] = 0.001  # as if each process had taken its hour
    work.write("plan.json", made)
    work.run_shard("--head-env", f"TIME={head}")
    series = judge(work, status=int(fails))["a"]
    assert (series["verdict"], series["pairs"]) == (verdict, 2)


@pytest.mark.parametrize(
    ("unit", "slowdown", "verdict"), [("ms", 1, "same"), ("ms", 1.05, "slower"), ("GB/s", 1.05, "slower")]
)
def test_the_best_iterations_decide_where_the_medians_are_too_noisy(work, unit, slowdown, verdict):
    draw = random.Random(1)
    for call in range(1, 97):
        for side, factor in (("base", 1), ("head", slowdown)):
            times = [factor * draw.gauss(1, 0.002), *[factor * draw.uniform(1, 3)] * 4]
            samples = times if unit == "ms" else [1 / time for time in times]
            work.write(f"script/{side}{call}", json.dumps({"samples": samples, "unit": unit}) + "\n")
    plan(work, command='echo >> calls; cat "script/$KERNLAP_SIDE$(wc -l < calls)" >> "$KERNLAP_RESULTS"')
    work.run_shard()
    series = judge(work, status=int(verdict == "slower"))["a"]
    assert series["verdict"] == verdict
    assert verdict == "same" or "best iterations" in series["reason"]


def test_a_steady_drift_larger_than_the_threshold_cancels(work):
    work.write("noise", "\n".join(str(1.04**call) for call in range(24)))
    plan(work)
    work.run_shard()
    assert judge(work)["a"]["change"] == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(("head", "verdict"), [(10, "same"), (10.6, "slower")])
def test_two_disturbed_processes_change_nothing(work, head, verdict):
    work.write(
        "noise", "\n".join({1: "3", 7: "2.5"}.get(call, str(1 + call % 5 / 1000)) for call in range(24))
    )
    plan(work)
    work.run_shard("--head-env", f"TIME={head}")
    assert judge(work, status=int(verdict == "slower")).verdicts == {"a": verdict}


def test_noise_is_inconclusive_and_fails_only_if_strict(work):
    work.write("noise", "\n".join(str(1 + call * 7 % 23 / 15) for call in range(96)))
    plan(work)
    work.run_shard()
    report = judge(work)
    assert (report.verdict, report["a"]["reason"]) == ("inconclusive", "too noisy to decide in 48 pairs")
    judge(work, "--strict", status=1)


@pytest.mark.parametrize(("unit", "head", "verdict"), [("ms", 9, "faster"), ("tok/s", 9, "slower")])
def test_the_unit_gives_the_direction(work, unit, head, verdict):
    plan(work, env={"UNIT": unit})
    work.run_shard("--head-env", f"TIME={head}")
    series = judge(work, status=int(verdict == "slower"))["a"]
    assert (series["verdict"], series["change"]) == (verdict, pytest.approx(-0.1))


def test_the_suites_threshold_wins_over_the_command_lines(work):
    plan(work, variants=["a", {"name": "b", "threshold": "10%"}])
    work.run_shard("--head-env", "TIME=10.5")
    assert judge(work, "--threshold", "4%", status=1).verdicts == {"a": "slower", "b": "same"}
    assert judge(work, "--threshold", "6%").verdicts == {"a": "same", "b": "same"}


def test_the_plans_metrics_decide_when_to_stop_and_what_is_gated(work):
    plan(work, "--metrics", "time", command=f"{emit(metric='steady')}\n{MEASURE}")
    work.run_shard("--head-env", "TIME=11")
    series = judge(work, status=1)["a"]
    assert (series["metric"], series["pairs"]) == ("time", 4)


def test_each_side_has_its_folder_and_is_set_up_and_cleaned_once(work):
    for side, time in (("old", 10), ("new", 20)):
        work.script(f"{side}/measure", f"TIME={time}; test -e built\n{MEASURE}")
    note = 'echo "$KERNLAP_SIDE {} ${{PWD##*/}}" >> "$SCRATCH/steps"'
    steps = {"setup": "touch built; " + note.format("up"), "cleanup": note.format("down")}
    plan(work, command=["./measure"], variants=["a", "b"], **steps)
    work.run_shard("--base-dir", "old", "--head-dir", "new")
    assert work.lines("steps") == ["base up old", "head up new", "head down new", "base down old"]
    assert judge(work, status=1).verdicts == {"a": "slower", "b": "slower"}


def test_a_sides_path_comes_before_our_own_folder(work):
    work.script("old/convert-results", MEASURE)
    work.script("new/convert-results", f"TIME=20\n{MEASURE}")
    plan(work, command=["convert-results"])
    paths = {side: f"PATH={work / side}:{os.environ['PATH']}" for side in ("old", "new")}
    work.run_shard("--base-env", paths["old"], "--head-env", paths["new"])
    assert judge(work, status=1)["a"]["change"] == 1


def test_another_tools_results_are_read_from_each_sides_folder(work):
    for side, time in (("old", 1), ("new", 2)):
        work.write(f"{side}/kept.json", [{"name": "a", "unit": "ms", "value": time}])
    plan(work, command="cp kept.json out.json", format="github-action-benchmark", results="out.json")
    work.run_shard("--base-dir", "old", "--head-dir", "new")
    assert judge(work, status=1).verdicts == {"a": "slower"}


BASE_FAULT = '[ "$KERNLAP_SIDE" = head ] || { echo no such kernel; exit 1; }\n'


def test_a_base_that_cannot_be_set_up_fails_and_the_report_gives_the_waiver(work):
    plan(work, setup=BASE_FAULT)
    work.run_shard()
    series = judge(work, "--report", "report.md", status=1)["a"]
    assert (series["verdict"], series["fails"]) == ("inconclusive", True)
    assert "no such kernel" in series["reason"]
    (waiver,) = re.findall(r"`(- \{row.*?)`", (work / "report.md").read_text())
    assert judge(work, "--waivers", work.write("waivers.yml", waiver)).verdicts == {"a": "waived"}


def test_a_head_that_mends_a_broken_unit_does_not_fail_and_is_said_aloud(work):
    plan(work, command=BASE_FAULT + MEASURE)
    work.run_shard()
    report = judge(work)
    assert (report.verdict, report.verdicts) == ("inconclusive", {"a": "new"})
    assert "no such kernel" in report["a"]["reason"]
    assert "no baseline" in report.notes
    assert len(sides(work)) <= 2


def test_a_head_that_fails_in_a_later_pair_is_broken(work):
    plan(work, command=f'{MEASURE}\n[ "$(wc -l < calls)" != 6 ]')
    work.run_shard(status=1)
    assert sides(work) == "bhhbbh"
    assert "broken" in [series["verdict"] for series in judge(work, status=1).series]


def test_a_row_that_the_head_lacks_is_broken_and_one_that_the_base_lacks_is_new(work):
    line = emit(row="NAME").replace("NAME", "'$variant-$KERNLAP_SIDE'")
    variants = [{"name": "a", "rows": ["a", "a-head"]}, {"name": "b", "rows": ["b", "b-base"]}]
    plan(work, command=f"{MEASURE}\n{line}", variants=variants)
    work.run_shard(status=1)
    verdicts = judge(work, status=1).verdicts
    assert [verdicts[name] for name in ("a", "a-head", "a-base", "b-base")] == [
        "same",
        "new",
        "broken",
        "broken",
    ]


def test_out_of_time_fails_and_a_resumed_job_finishes(work):
    stall = '[ -e go ] || [ "$(wc -l < calls)" -lt 5 ] || sleep 600'
    plan(work, command=f"touch calls; {stall}\n{MEASURE}", variants=["a", "b"])
    work.run_shard("--deadline", "4s")
    report = judge(work, status=1)
    assert set(report.verdicts.values()) == {"inconclusive"}
    assert report["a"]["reason"] == "out of time after 1 pair"
    work.write("go", "")
    work.run_shard()
    assert {(s["verdict"], s["pairs"]) for s in judge(work).series} == {("same", 4)}
    assert "nothing to run" in work.run_shard().err


def test_a_head_that_hangs_is_broken_and_the_units_that_it_starved_are_not(work):
    plan(work, command=f'[ "$KERNLAP_SIDE" = base ] || sleep 600\n{MEASURE}', variants=["a", "b"])
    work.run_shard("--deadline", "4s", status=1)
    assert sorted(judge(work, status=1).verdicts.values()) == ["broken", "inconclusive"]


def test_a_run_with_no_measurement_never_passes(work):
    plan(work, command="echo $$ > pid; sleep 600")
    shard = work.start_shard()
    work.pid_in("pid")
    shard.send_signal(signal.SIGTERM)
    work.finish(shard, 1)
    assert "Nothing was compared" in judge(work, status=1).notes


def test_the_store_gets_the_heads_median_as_a_trial(work):
    work.write("noise", "\n".join(["1", "1", "1.001", "1", "1", "1.002", "1.003", "1"]))
    plan(work)
    work.run_shard("--base-env", "TIME=50")
    work.upload()
    (row,) = work.rows("--store", "store")
    assert (row["value"], row["sample_count"], row["trial"]) == (10.015, 4, True)


def test_the_base_runs_its_own_suite_on_its_own_terms(work):
    old = [{"name": "a", "threshold": "5%"}, "gone", "revised", "parked"]
    work.write("base/suite.yml", {"command": MEASURE, "variants": old})
    new = [{"name": "a", "threshold": "50%"}, "added", {"name": "revised", "revision": 2}]
    plan(
        work,
        "--base-dir",
        "base",
        command=f"TIME=11; {MEASURE}",
        variants=[*new, {"name": "parked", "skip": "flaky"}],
    )
    work.run_shard("--base-dir", "base")
    report = judge(work, status=1)
    wanted = {
        "a": "slower",
        "added": "new",
        "gone": "removed",
        "revised": "incomparable",
        "parked": "skipped",
    }
    assert report.verdicts == wanted
    assert sides(work, "added") == sides(work, "revised") == "h"
    for words in ("from 5% to 50%", "gone on local is no longer", "new revision", "now skipped: flaky"):
        assert words in report.review


@pytest.mark.parametrize(("base_suite", "verdict"), [(None, "new"), ("variants: [", "inconclusive")])
def test_a_new_suite_passes_and_one_that_the_base_cannot_read_does_not(work, base_suite, verdict):
    work.write("base/suite.yml" if base_suite else "base/other", base_suite or "")
    plan(work, "--base-dir", "base")
    work.run_shard("--base-dir", "base")
    assert judge(work, status=int(verdict != "new")).verdicts == {"a": verdict}


def test_a_suite_that_the_head_deleted_is_listed(work):
    for path in ("base/suite.yml", "base/old.yml"):
        work.write(path, {"command": MEASURE, "variants": [path[5]]})
    plan(work, "old.yml", "--base-dir", "base", variants=["s"])
    work.run_shard("--base-dir", "base")
    assert judge(work).verdicts == {"o": "removed", "s": "same"}


def test_misuse_is_named(work):
    work.plan({"command": MEASURE, "variants": ["a"]})
    assert "--paired" in work.run_shard("--base-env", "A=1", status=2).err
    work.run_shard()
    assert (
        "--paired"
        in work.tool("compare-results", "--plan", "plan.json", "--results", "results", status=2).err
    )
    work.plan(json.loads((work / "suite.yml").read_text()), "--paired")
    assert "NAME=VALUE" in work.run_shard("--head-env", "A", status=2).err
    assert "--base-dir nowhere" in work.run_shard("--base-dir", "nowhere", status=2).err
    assert (
        "even"
        in work.tool("compute-matrix", "suite.yml", "--out", "p", "--paired", "--pairs", 5, status=2).err
    )


def test_a_head_that_turns_better_round_is_not_faster(work):
    plan(work, command=f'[ "$KERNLAP_SIDE" = head ] && {emit(value=3, better="higher")} || {emit()}')
    work.run_shard()
    series = judge(work, status=1)["a"]
    assert (series["verdict"], series["reason"]) == ("incomparable", '"better" changed to higher')


def test_a_base_that_hangs_leaves_time_for_the_head_that_cures_it(work):
    plan(work, command=f'[ "$KERNLAP_SIDE" = head ] || sleep 600\n{MEASURE}', estimate="10ms")
    work.run_shard("--deadline", "12s")
    series = judge(work)["a"]
    assert series["verdict"] == "new"
    assert "in the base, timeout" in series["reason"]


@pytest.mark.parametrize(("estimate", "verdict"), [("1m", "inconclusive"), ("10ms", "broken")])
def test_a_new_unit_that_the_deadline_stops_has_hung_only_if_it_is_far_past_its_estimate(
    work, estimate, verdict
):
    work.write("base/suite.yml", {"command": MEASURE, "variants": ["a"]})
    slow = {"name": "b", "command": "sleep 600", "estimate": estimate}
    plan(work, "--base-dir", "base", variants=["a", slow])
    work.run_shard("--base-dir", "base", "--deadline", "3s", shard="local-b", status=1)
    work.run_shard("--base-dir", "base", shard="local-a")
    assert judge(work, status=1).verdicts == {"a": "same", "b": verdict}
