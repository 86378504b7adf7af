"""A wrong ragged kernel never gets a time, in fp32 or in bf16. The faults are in wrong-ragged.c."""

import re

import pytest
from kernel_programs import QUICKLY, run

OPTIONS = ["--shape", "T48_H16_E8_K4", "--shard", "0/2"]
PHASES = {"dispatch", "combine", "combine-bwd", "dispatch-bwd"}
WRONG = r"\[\d+,\d+\] is \S+, but should be "


@pytest.fixture
def wrong(build, tmp_path):
    def run_fault(fault, *options, emulated=False):
        device = ("--check",) if emulated else ("--threads", 2, *QUICKLY)
        env = {"ON_EMULATOR": "1"} if emulated else {}
        return run(build / "tests/wrong-ragged", tmp_path, fault, *OPTIONS, *device, *options, env=env)

    return run_fault


def reasons(ran, budget):
    return dict(re.findall(rf"^(\S+) .* budget={budget}(?: confine=cap)? +incorrect: (.*)", ran.out, re.M))


@pytest.mark.parametrize("emulated", [False, True])
def test_without_a_fault_all_is_right(wrong, emulated):
    assert wrong("nothing", emulated=emulated).status == 0


@pytest.mark.parametrize("emulated", [False, True])
@pytest.mark.parametrize(
    ("fault", "phases", "reason", "adjoint"),
    [
        ("swaps_two_rows", {"dispatch"}, "y" + WRONG, None),
        ("unstable_sort", PHASES, WRONG, None),
        ("unweighted_backward", {"combine-bwd"}, "dz" + WRONG, "combine"),
        ("forgets_last_slot", {"dispatch-bwd"}, "dx" + WRONG, "dispatch"),
        ("multiplies_padding_by_zero", {"combine", "dispatch-bwd"}, "is NaN", None),
        ("clears_padding", {"dispatch", "combine-bwd"}, "is padding, but was written", None),
        ("sums_in_bf16", {"combine", "dispatch-bwd"}, WRONG, None),
    ],
)
def test_a_fault_spoils_the_rows_that_have_it(wrong, emulated, fault, phases, reason, adjoint):
    ran = wrong(fault, "--half", emulated=emulated)
    found = reasons(ran, "half")
    assert ran.status == 1 and set(found) == phases | {"sort", "both"}
    assert all(re.search(reason, text) for text in found.values())
    if adjoint:
        assert f"{adjoint}-bwd is not the adjoint of {adjoint}" in found["sort"]
    assert not [line for line in ran.lines if line["row"] in found and line.get("status") != "incorrect"]


def test_a_token_that_has_no_row_must_still_be_written(wrong):
    ran = wrong("skips_unrouted_tokens", "--half", "--capacity", "10%")
    assert ran.status == 1 and "was never written" in reasons(ran, "half")["combine"]


def test_a_budget_that_only_rounds_differently_is_wrong_and_nothing_is_chosen(wrong):
    ran = wrong("order_depends_on_budget")
    assert ran.status == 1 and not reasons(ran, "all")
    assert reasons(ran, "half")["combine"] == "out is not identical to the one first made, with budget all"
    assert "best" not in {line.get("metric") for line in ran.lines}


def test_the_all_gather_is_checked_too(wrong):
    found = reasons(wrong("short_gather", "--half"), "half")
    assert set(found) == {"all-gather", "both"} and "differs from its source" in found["both"]


def test_a_fault_that_begins_while_timing_is_found(wrong):
    assert reasons(wrong("wrong_while_timed", "--half"), "half")["dispatch"].startswith("y[0,0] is 7, but")
