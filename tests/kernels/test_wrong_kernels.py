"""A wrong kernel never gets a time. The faults are in wrong-kernels.c."""

import pytest
from kernel_programs import QUICKLY, read_npy, run


@pytest.fixture
def wrong(build, tmp_path):
    def run_fault(fault, *arguments, variant="kda", shape="B2_T20_H2_D8"):
        options = ("--variant", variant, "--shape", shape, *QUICKLY, *arguments)
        return run(build / "tests/wrong-kernels", tmp_path, fault, *options)

    return run_fault


def statuses(ran):
    return [(line["row"], line.get("status", "ok")) for line in ran.lines]


def test_without_a_fault_both_rows_are_measured(wrong):
    ran = wrong("nothing")
    assert ran.status == 0 and statuses(ran) == [("kda", "ok")] * 2 + [("kda-bwd", "ok")] * 2


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("wrong_value", "o has relative error 0."),
        ("nan_value", "o[1,19,1,7] is NaN"),
        ("infinite_value", "o[1,19,1,7] is infinite"),
        ("unwritten_value", "o[1,19,1,7] was never written"),
        ("stale_value", "o[1,19,1,7] was never written"),
        ("wrong_after_first_call", "o has relative error 0."),
        ("nan_while_timed", "o[1,19,1,7] is NaN"),
        ("overrun", "the memory after o was overwritten"),
        ("underrun", "the memory before v was overwritten"),
        ("overread", "o[1,19,1,7] is NaN"),
    ],
)
def test_a_wrong_forward_makes_both_rows_incorrect(wrong, fault, reason):
    ran = wrong(fault)
    assert ran.status == 1 and statuses(ran) == [("kda", "incorrect"), ("kda-bwd", "incorrect")]
    for line in ran.lines:
        assert line["reason"].startswith(reason) and line["device"]
        assert not {"value", "samples"} & line.keys()
    assert f"incorrect: {reason}" in ran.out


@pytest.mark.parametrize("gradient", ["dq", "dk", "dv", "dg", "dbeta"])
def test_one_wrong_gradient_spoils_only_the_backward_row(wrong, gradient):
    ran = wrong(f"wrong_{gradient}")
    assert ran.status == 1 and statuses(ran) == [("kda", "ok"), ("kda", "ok"), ("kda-bwd", "incorrect")]
    assert ran.lines[-1]["reason"].startswith(f"{gradient} has relative error")
    assert ";" not in ran.lines[-1]["reason"]


def test_a_right_variant_after_a_wrong_one_does_not_clear_the_status(wrong):
    ran = wrong("wrong_dbeta_if_gated", variant="kda,delta_rule")
    assert ran.status == 1 and statuses(ran)[2:4] == [("kda-bwd", "incorrect"), ("delta_rule", "ok")]
    assert statuses(ran)[-1] == ("delta_rule-bwd", "ok")


def test_a_sampled_shape_has_its_last_head_compared_and_every_head_finite(wrong):
    large = {"variant": "kda_fused", "shape": "B1_T32_H160_D128"}  # the sample passes over every fifth head
    assert "128 of 160 heads" in wrong("nothing", **large).out
    assert wrong("wrong_value", **large).lines[-1]["reason"].startswith("o has relative error")
    assert wrong("nan_in_fifth_head", **large).lines[-1]["reason"] == "o[0,0,4,0] is NaN"


def test_a_launch_that_fails_keeps_the_earlier_row(wrong):
    ran = wrong("failing_backward")
    assert ran.status == 3 and statuses(ran) == [("kda", "ok"), ("kda", "ok"), ("kda-bwd", "failed")]
    assert ran.lines[-1]["reason"] == 'the "device" was lost'


def test_a_wrong_output_is_saved_and_is_status_1(wrong, tmp_path):
    assert wrong("nothing", "--save", "right").status == 0
    ran = wrong("wrong_value", "--save", "wrong")
    assert ran.status == 1 and "incorrect: o has relative error" in ran.out
    right, spoiled = (read_npy(tmp_path / folder / "o.npy")[1] for folder in ("right", "wrong"))
    assert spoiled[-1] == pytest.approx(right[-1] + 1, abs=1e-6)


def test_the_shipped_program_has_no_wrong_kernel(build, tmp_path):
    ran = run(build / "bin/kernlap-cpu", tmp_path, "wrong_value")
    assert ran.status == 2 and "unknown benchmark" in ran.err
