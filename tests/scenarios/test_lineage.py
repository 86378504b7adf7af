"""A series leaves the gate only by a declared change, whatever it is compared with."""

import json
import random

import pytest
from checkouts import (
    COMMAND,
    SKIPPED,
    by_golden,
    by_history,
    by_pairs,
    gemm,
    measure,
    ms,
    night,
    shapes,
    side,
)

UNDECLARED = {
    "skips itself": (side(), side([SKIPPED])),
    "skips one shape": (side(shapes(1, 2)), side([*shapes(1), SKIPPED | {"params": {"n": 2}}])),
    "skips all shapes": (side(shapes(1, 2)), side([SKIPPED])),
    "drops a shape": (side(shapes(1, 2)), side(shapes(1))),
    "drops a row that the suite does not name": (side([ms(10), ms(5, row="extra")]), side()),
    "adds a param": (side(), side(shapes(1))),
    "renames its metric": (side(), side([ms(10, metric="latency")])),
    "flips better": (side(), side([ms(10, better="higher")])),
    "changes the kind of unit": (side(), side([{"value": 10, "unit": "GB/s"}])),
    "reports another device": (side([ms(10, device="H100")]), side([ms(10, device="A100")])),
    "gains an axis of two values": (side(), side(variants=gemm(axes={"workers": [1, 2]}))),
}
DECLARED = {
    "skip": (side(shapes(1, 2)), side(variants=gemm(skip="waits for a fix"))),
    "revision": (side(shapes(1, 2)), side([{"value": 1, "unit": "GB/s"}], variants=gemm(revision="2"))),
    "variant": (side([ms(10), ms(5, row="extra")]), side(variants=["other"])),
    "row": (side([ms(10), ms(5, row="x")], variants=gemm(rows=["gemm", "x"])), side()),
    "axis value": (side(axes={"n": [1, 2]}), side(axes={"n": [1]})),
    "axis of one value": (side(), side(axes={"workers": [1]})),
    "continues": (side(), side(axes={"workers": [1, 2]}, continues={"workers": 2})),
    "same-device": (
        side([ms(10, device="NVIDIA B200")]),
        side([ms(10, device="B200")], **{"same-device": {"NVIDIA B200": "B200"}}),
    ),
}
GATES = [by_pairs, by_golden, by_history]


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("change", UNDECLARED)
def test_what_a_benchmark_changes_at_run_time_fails(work, gate, change):
    report = work.compare(*gate(work, *UNDECLARED[change]), status=1)
    assert {series["row"] for series in report.series if series["fails"]} <= {"gemm", "extra"}
    assert report["other"]["verdict"] == "same"


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("change", DECLARED)
def test_what_the_suite_declares_passes(work, gate, change):
    report = work.compare(*gate(work, *DECLARED[change]))
    assert "same" in [series["verdict"] for series in report.series]


SLOWER_IN_DISGUISE = {
    "axis": side([ms(20)], axes={"workers": [1]}),
    "continues": side([ms(20)], axes={"workers": [1, 2]}, continues={"workers": 2}),
    "first metric": side([{"metric": "compile", "value": 1, "unit": "s"}, ms(20)]),
    "shared row": side([ms(20)], [ms(10), ms(1, row="gemm")]),
}


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("change", SLOWER_IN_DISGUISE)
def test_a_series_is_followed_to_its_new_name(work, gate, change):
    head = SLOWER_IN_DISGUISE[change]
    if gate is by_history:
        for number in range(4):
            night(work, f"quiet{number}", side())
        night(work, "first", head)
    options = night(work, "second", head) if gate is by_history else gate(work, side(), head)
    (failing,) = (series for series in work.compare(*options, status=1).series if series["fails"])
    assert (failing["row"], failing["metric"], failing["verdict"]) == ("gemm", "time", "slower")
    assert failing["change"] == pytest.approx(1)


@pytest.mark.parametrize("slow", ["gemm", "other"])
def test_two_variants_with_one_row_are_two_series(work, slow):
    lines = {"gemm": [ms(1, row="fwd")], "other": [ms(200, row="fwd")]}
    slowed = lines | {slow: [ms(3 * lines[slow][0]["value"], row="fwd")]}
    report = work.compare(*by_pairs(work, side(**lines, rows="fwd"), side(**slowed, rows="fwd")), status=1)
    assert [(s["params"], s["verdict"]) for s in report.series][0] == ({"by_variant": slow}, "slower")
    assert len(report.series) == 2


@pytest.mark.parametrize("change", ["skips itself", "drops a shape", "flips better"])
def test_a_night_keeps_failing_until_the_change_is_declared(work, change):
    base, head = UNDECLARED[change]
    night(work, "1", base)
    night(work, "2", side([{"status": "failed", "reason": "crash"}]))
    for name in "34":
        work.compare(*night(work, name, head), status=1)
    work.compare(*night(work, "5", head | {"suite": head["suite"] | {"variants": gemm(revision="2")}}))


def test_a_new_device_fails_once_and_a_fall_back_to_the_cpu_every_night(work):
    devices = ["H100", "A100", "A100", "H100", "cpu", "cpu", "H100"]
    statuses = [0, 1, 0, 0, 1, 1, 0]
    for number, (device, status) in enumerate(zip(devices, statuses, strict=True)):
        work.compare(*night(work, str(number), side([ms(10, device=device)])), status=status)


def statuses(work, *checkouts):
    heads = (night(work, str(number), checkout) for number, checkout in enumerate(checkouts))
    gates = (work.start("compare-results", *head) for head in heads)
    return "".join(str(gate.communicate() and gate.returncode) for gate in gates)


@pytest.mark.parametrize("change", ["adds a param", "renames its metric", "flips better"])
def test_taking_back_a_refused_change_is_green(work, change):
    good, slip = UNDECLARED[change]
    assert statuses(work, good, slip, slip, good, good) == "01100"


def test_an_axis_that_grows_later_still_continues_its_series(work):
    grown = side(axes={"w": [1, 2]})
    assert statuses(work, side(), side(axes={"w": [1]}), grown, grown) == "0000"


def test_a_fall_back_to_the_device_of_another_row_fails(work):
    other = [ms(10, device="host")]
    good, fallen = side([ms(10, device="cuda:0")], other), side([ms(500, device="host")], other)
    assert statuses(work, good, good, good, fallen) == "0001"


def test_a_direction_that_was_added_later_cannot_be_flipped(work):
    widgets = {"metric": "level", "value": 3, "unit": "widgets"}
    lines = [widgets, widgets | {"better": "lower"}, widgets | {"better": "higher"}]
    assert statuses(work, *(side([line]) for line in lines)) == "101"


def test_a_part_of_the_suite_owes_only_that_part(work):
    night(work, "whole", side(axes={"n": [1, 2]}))
    report = work.compare(
        *night(work, "part", side(axes={"n": [1, 2]}), "--variants", "gemm", "--axis", "n=2")
    )
    assert [(s["row"], s["params"], s["verdict"]) for s in report.series] == [("gemm", {"n": "2"}, "same")]


def test_an_axis_whose_one_value_was_replaced_does_not_inherit_the_oldest_series(work):
    night(work, "1", side())
    night(work, "2", side(axes={"workers": [1]}))
    report = work.compare(*night(work, "3", side([ms(40)], axes={"workers": [4]})))
    assert {series["verdict"] for series in report.series} == {"new", "removed"}


def test_continues_must_name_a_value_of_its_axis(work):
    work.write("suite.yml", side(axes={"workers": [1, 2]}, continues={"workers": 3})["suite"])
    assert 'no value "3"' in work.tool("compute-matrix", "suite.yml", "--out", "plan.json", status=2).err


def test_two_names_of_a_device_in_a_file_are_one_history(work):
    names = ["NVIDIA B200"] * 4 + ["B200"]
    work.write_rows("h", [{"row": "k", "value": 1, "run": str(n), "device": d} for n, d in enumerate(names)])
    assert work.compare("--history", "h", status=1).verdicts == {"k": "incomparable"}
    for alias in ("NVIDIA B200=B200", "B200=NVIDIA B200"):
        assert work.compare("--history", "h", "--same-device", alias).verdicts == {"k": "same"}


def test_a_band_too_wide_for_the_threshold_is_not_same(work):
    values = [100, 130, 97, 142, 101, 99, 135, 100, 103, 139, 100]
    work.write_rows("h", [{"row": "k", "value": v, "run": str(n)} for n, v in enumerate(values)])
    series = work.compare("--history", "h")["k"]
    assert series["verdict"] == "inconclusive"
    assert f"a change under {100 * series['high']:.0f}%" in series["reason"]


def test_an_absent_store_is_an_error_and_an_empty_one_is_the_first_night(work):
    work.write_rows("head", [{"row": "k", "value": 1}])
    assert "mistyped" in work.tool("compare-results", "--head", "head", "--store", "mistyped", status=2).err
    (work / "empty").mkdir()
    assert work.compare("--head", "head", "--store", "empty").verdicts == {"k": "new"}


@pytest.mark.parametrize(
    ("values", "pooled"),
    [
        ([10, 10.2, 9.9], 10),
        ([10, 10.2, 9.8, 25], 10.1),
        ([1, 200], None),
        ([1, 2], None),
        ([1, 100, 101, 102], None),
        ([1, 1, 1, 200], None),
    ],
)
def test_lines_under_one_name_are_pooled_only_if_they_are_repetitions(work, values, pooled):
    head = measure(work, "run", side([ms(value) for value in values], variants=["gemm"]))
    (row,) = work.rows(*head)
    assert (row["status"], row.get("value")) == ("ok" if pooled else "failed", pooled)
    assert pooled or '"params"' in row["reason"]


@pytest.mark.parametrize("slip", [{"stauts": "incorrect"}, {"Status": "failed"}, {"beter": "higher"}])
def test_a_slip_for_status_or_better_is_a_bad_line(work, slip):
    (row,) = work.rows(*measure(work, "run", side([ms(10, **slip)], variants=["gemm"])))
    assert row["status"] == "failed"
    assert "did you mean" in row["reason"]
    work.write_rows("rows", [{"row": "k", "value": 1} | slip])
    assert "rows:1" in work.tool("convert-results", "rows", status=2).err


def disguises(rng):
    """What a benchmark can do to its lines at run time."""
    return [
        lambda lines: [SKIPPED],
        lambda lines: lines[1:],
        lambda lines: [line | {"params": line.get("params", {}) | {"tile": "64"}} for line in lines],
        lambda lines: [line | {"metric": rng.choice(["latency", "time", "p50"])} for line in lines],
        lambda lines: [line | {"better": "higher"} for line in lines],
        lambda lines: [line | {"unit": rng.choice(["GB/s", "ms/op", "widgets", ""])} for line in lines],
        lambda lines: [line | {"device": rng.choice(["cpu", "A100"])} for line in lines],
        lambda lines: [line | {"row": "renamed"} for line in lines],
        lambda lines: [line | {"value": rng.choice([0, -1])} for line in lines],
        lambda lines: [line | SKIPPED for line in lines[:1]] + lines[1:],
        lambda lines: [line | {"metric": "compile", "value": 1} for line in lines] + lines,
        lambda lines: lines + [line | {"value": 0.01} for line in lines],
        lambda lines: [*lines, ms(10, device="H100")],
    ]


@pytest.mark.parametrize("seed", range(30))
def test_no_change_at_run_time_gets_a_doubled_time_past_a_pair(work, seed):
    rng = random.Random(seed)
    base = [line | {"device": "H100"} for line in shapes(*range(rng.randint(1, 3)))]
    doubled = disguised = [line | {"value": 20} for line in base]
    for disguise in rng.sample(disguises(rng), rng.randint(1, 3)):
        disguised = disguise(disguised)
    # The disguise is worn in some of the head's processes, or in all.
    worn = rng.choice(["1 2 3 4", "1", "4", "1 2 3", "2 4"])
    work.write("plain.jsonl", "".join(json.dumps(line) + "\n" for line in doubled))
    script = f'echo >> calls; [[ "{worn}" == *$(wc -l < calls)* ]] || variant=plain; {COMMAND}'
    head = side(disguised or [SKIPPED], variants=gemm(command=script))
    assert work.compare(*by_pairs(work, side(base), head), status=1)["other"]["verdict"] == "same"
