"""The shipped linear-attention suite, from plan to store."""

import json
from collections import Counter

import pytest
from workspace import PROJECT

SUITE = PROJECT / "matrix/linattn.yml"
TRAINABLE = [
    "vanilla_linear_attn",
    "simple_gla",
    "retention",
    "full_gla",
    "delta_rule",
    "gated_delta_rule",
    "kda",
]
ROWS = {*TRAINABLE, *(f"{name}-bwd" for name in TRAINABLE), "kda_fused", "kda_varlen"}


@pytest.mark.parametrize("platform", ["h100", "b200", "mi350x"])
def test_a_gpu_owes_sixteen_rows_at_six_shapes_from_nine_jobs(work, platform):
    ran = work.tool("compute-matrix", SUITE, "--platform", platform, "--out", "plan.json", "--strict")
    assert len(json.loads(ran.out)["include"]) == 9
    rows = json.loads(work.tool("expand-expected", "--plan", "plan.json", "--format", "json").out)["rows"]
    assert Counter(row["row"] for row in rows) == dict.fromkeys(ROWS, 6)


def test_the_cpu_measures_and_stores_all_sixteen(work):
    small = ["--axis", "shape=B1_T48_H2_D16"]
    work.tool("compute-matrix", SUITE, "--platform", "cpu", "--out", "plan.json", *small)
    work.run_shard()
    work.upload()
    assert work.statuses() == dict.fromkeys(ROWS, "ok")
    measured = {(row["row"], row["metric"]) for row in work.rows("--store", "store") if row["value"] > 0}
    assert measured == {(row, metric) for row in ROWS for metric in ("time", "throughput")}
