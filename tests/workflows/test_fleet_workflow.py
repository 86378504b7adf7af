"""The shipped fleet workflow."""

SUITE = {
    "command": 'cat "$SCRATCH/$KERNLAP_NODE" >> "$KERNLAP_RESULTS"',
    "variants": ["gemm"],
    "platforms": ["h100"],
}


def test_the_slow_node_and_the_lost_node_are_named(consumer, work):
    rates = {"alpha": 700, "beta": 702, "gamma": 610, "delta": 699, "omega": 700}
    for node, rate in rates.items():
        work.write_rows(node, [{"value": rate, "unit": "TFLOP/s"}])
    consumer.copy_workflow("fleet.yml", SUITES="bench/suite.yml", SHIPPED_BENCHMARKS="false")
    consumer.variables["KERNLAP_FLEET"] = "true"
    consumer.write("bench/suite.yml", SUITE)
    consumer.write("bench/platforms.yml", {"h100": {"runs-on": "self-hosted", "nodes": list(rates)}})
    consumer.commit()
    night = consumer.run("fleet.yml", "schedule", 1, env={"STAND_IN_LOSES": "omega"})
    assert night.results["collect"] == "failure"
    for words in ("2 of 5 nodes are defective", "gamma: gemm -12.9%", "omega: gemm broken"):
        assert words in night.summary("collect")
    assert [row["trial"] for row in work.rows("--store", consumer.server.repository)] == [True] * 5
