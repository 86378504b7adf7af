"""Nodes against each other, a baseline, and SuperBench's rules."""

import json
import random

import pytest

RULES = """\
superbench:
  rules:
    launch:
      function: variance
      criteria: 'lambda x: x > 0.05'
      categories: Launch
      metrics: ['kernel-launch/event_time:\\d+']
    codes: {function: failure_check, criteria: 'lambda x:x>0', metrics: [mem-bw/return_code]}
    floor: {function: value, criteria: 'lambda v: v < 20 or abs(v) >= 1e3', metrics: mem-bw/h2d}
"""
HEALTHY = {
    "kernel-launch/event_time:0": 0.006,
    "kernel-launch/event_time:1": 0.006,
    "mem-bw/h2d_bw": 25,
    "mem-bw/return_code": 0,
    "other/time": 1,
}


def rates(values, name="gemm", **more):
    return [
        {"node": f"n{i}", "row": name, "value": value, "unit": "TFLOP/s"} | more
        for i, value in enumerate(values)
        if value
    ]


def fleet(work, rows, *options, status=0):
    return work.compare("--fleet", "--head", work.write_rows("head", rows), *options, status=status)


def by_node(report):
    return {series["node"]: series["verdict"] for series in report.series if series["verdict"] != "same"}


def test_the_slow_node_and_the_one_that_lacks_a_row_are_named(work):
    report = fleet(work, rates([700, 701, 640, 699, 702]) + rates([1, 1, 1, None, 1], "copy"), status=1)
    assert by_node(report) == {"n2": "slower", "n3": "broken"}
    assert report.notes == "2 of 5 nodes are defective.\nn2: gemm -8.6%\nn3: copy broken"


def test_of_two_nodes_each_is_held_against_the_other(work):
    assert by_node(fleet(work, rates([100, 96]), status=1)) == {"n0": "faster", "n1": "slower"}
    assert "Nothing was compared" in fleet(work, rates([100]), status=1).notes


def test_a_fleets_own_spread_condemns_no_node(work):
    noise = random.Random(1)
    report = fleet(work, rates([noise.gauss(700, 20) for _ in range(63)] + [500]), status=1)
    assert [node for node, verdict in by_node(report).items() if verdict != "inconclusive"] == ["n63"]


def test_platforms_and_devices_are_kept_apart(work):
    odd = {
        "node": "odd",
        "row": "gemm",
        "value": 300,
        "unit": "TFLOP/s",
        "platform": "h100",
        "device": "A100",
    }
    others = [row | {"node": "b" + row["node"]} for row in rates([1500] * 2, platform="b200")]
    assert by_node(
        fleet(work, [odd, *rates([700] * 3, platform="h100", device="H100"), *others], status=1)
    ) == {"odd": "incomparable"}


def test_a_generated_baseline_leaves_out_the_defective_and_then_catches_a_whole_slow_fleet(work):
    work.write_rows("head", rates([700, 704, 702, 100, 701]))
    made = work.tool(
        "compare-results", "--fleet", "--head", "head", "--golden", "baseline.json", "--update-golden"
    )
    assert "n3: gemm" in made.err
    assert json.loads((work / "baseline.json").read_text())["platforms"][0]["values"][0]["value"] == 701.5
    fleet(work, rates([660] * 3))
    assert set(by_node(fleet(work, rates([660] * 3), "--golden", "baseline.json", status=1)).values()) == {
        "slower"
    }
    fleet(work, rates([660] * 3), "--golden", "baseline.json", "--threshold", "10%")


def test_rows_with_no_node_are_refused(work):
    work.write_rows("head", [{"row": "a", "value": 1}])
    assert "names no node" in work.tool("compare-results", "--fleet", "--head", "head", status=2).err


def superbench(work, nodes, rules=RULES):
    work.write("head", "".join(json.dumps({"node": node} | values) + "\n" for node, values in nodes.items()))
    work.write("baseline.json", {"kernel-launch/event_time": 0.006, "mem-bw/return_code": 0})
    return [
        "--fleet",
        "--head",
        "head",
        "--golden",
        "baseline.json",
        "--rules",
        work.write("rules.yaml", rules),
    ]


def test_superbenchs_rules_judge_only_what_they_name(work):
    nodes = {
        "fine": HEALTHY | {"kernel-launch/event_time:1": 0.00625, "other/time": 50},
        "late": HEALTHY | {"kernel-launch/event_time:1": 0.0064},
        "narrow": HEALTHY | {"mem-bw/h2d_bw": 12},
        "dead": HEALTHY | {"mem-bw/return_code": 1},
        "short": {key: value for key, value in HEALTHY.items() if not key.endswith(":1")},
    }
    report = work.compare(*superbench(work, nodes), status=1)
    assert by_node(report) == {"late": "slower", "narrow": "slower", "dead": "broken", "short": "broken"}
    assert "Launch, by rule launch: lambda x: x > 0.05" in [series.get("reason") for series in report.series]


def test_a_failure_check_that_matches_nothing_fails_every_node(work):
    options = superbench(
        work, {"a": HEALTHY, "b": HEALTHY}, RULES.replace("mem-bw/return_code", "ib/return_code")
    )
    assert by_node(work.compare(*options, status=1)) == {"a": "broken", "b": "broken"}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "lambda x: x > 0.05",
            'lambda x: __import__("os").system("touch ran")',
            'rules.yaml:3:5: rule "launch": the criteria',
        ),
        ("lambda x: x > 0.05", "lambda x: x > 0.05 and x < 1", "is not supported"),
        ("variance", "multi_rules", 'the function "multi_rules"'),
        ("categories: Launch", "store: true", '"store"'),
        ("\\d+", "(0", "is malformed after 27 bytes: missing closing parenthesis"),
        ("kernel-launch/event_time:\\d+", "other/time", "needs a baseline for other/time"),
    ],
)
def test_other_rules_are_refused_by_name_and_never_run(work, old, new, words):
    options = superbench(work, {"a": HEALTHY}, RULES.replace(old, new))
    assert words in work.tool("compare-results", *options, status=2).err
    assert not (work / "ran").exists()


def rule_for(pattern):
    rule = {"function": "value", "criteria": "lambda x: x > 1", "metrics": [pattern]}
    return {"superbench": {"rules": {"r": rule}}}


def test_a_pattern_may_count_and_look_ahead(work):
    nodes = {"a": {"b/x10": 2, "b/x01": 0, "b/x1": 0}, "b": {"b/x10": 0, "b/x01": 2, "b/x1": 2}}
    options = superbench(work, nodes, rule_for(r"b/x(?!0)\d{2}$"))
    assert by_node(work.compare(*options, status=1)) == {"a": "slower"}


def test_a_search_that_would_not_end_is_refused_and_not_taken_for_a_mismatch(work):
    options = superbench(work, {"a": {"b/aa": 0, f"b/{'a' * 60}!": 2}}, rule_for("b/(a+)+$"))
    assert (
        'rule "r": the pattern "b/(a+)+$" takes too much work'
        in work.tool("compare-results", *options, status=2).err
    )


def test_many_sick_nodes_do_not_hide_each_other(work):
    report = fleet(work, rates([350] * 4 + [700, 701, 702, 703, 704, 705]), status=1)
    assert by_node(report) == {f"n{i}": "slower" for i in range(4)}


def test_a_node_that_skips_what_the_others_ran_is_broken(work):
    skip = {"row": "gemm", "status": "skipped", "reason": "fewer than two devices"}
    skips = [skip | {"node": "lame", "device": "H100"}, skip | {"node": "bare", "device": "cpu"}]
    report = fleet(work, rates([700] * 3, device="H100", params={"ranks": 8}) + skips, status=1)
    assert by_node(report) == {"lame": "broken", "bare": "broken"}
    assert "fewer than two devices" in report.series[0]["reason"]


@pytest.mark.parametrize(("fast", "slow"), [(2, 2), (3, 5), (8, 8), (32, 32), (7, 13)])
def test_a_fleet_that_splits_in_two_blames_the_slow_group(work, fast, slow):
    values = [700 + n % 3 for n in range(fast)] + [560 + n % 3 for n in range(slow)]
    report = fleet(work, rates(values), status=1)
    assert by_node(report) == {f"n{n}": "slower" for n in range(fast, fast + slow)}


def test_the_nodes_that_fell_back_to_the_cpu_are_defective_even_if_they_are_most(work):
    rows = [row | {"device": "cpu" if n else "H100"} for n, row in enumerate(rates([700, 9, 9]))]
    report = fleet(work, rows, status=1)
    assert {s["node"] for s in report.series if s["fails"]} == {"n1", "n2"}
    assert "2 of 3 nodes are defective" in report.notes


@pytest.mark.parametrize("seed", range(5))
def test_a_split_shows_among_many_noisy_nodes_and_noise_alone_is_none(work, seed):
    rng = random.Random(seed)
    values = [700 * rng.gauss(1, 0.02) for _ in range(64)]
    assert "slower" not in by_node(fleet(work, rates(values))).values()
    report = fleet(work, rates(values[:32] + [value * 0.85 for value in values[32:]]), status=1)
    assert {s["node"] for s in report.series if s["fails"]} == {f"n{n}" for n in range(32, 64)}
