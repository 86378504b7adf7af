"""Small files in other tools' formats, and a way to read them."""

import json


def convert(work, content, *options, name="file", status=0):
    """Converts bytes, text, or anything else as JSON. The rows that were printed are in `rows`."""
    if isinstance(content, bytes):
        (work / name).write_bytes(content)
    else:
        work.write(name, content)
    ran = work.tool("convert-results", name, *options, status=status)
    if status:
        assert name in ran.err and not ran.out
    ran.rows = [] if "--to" in options else [json.loads(line) for line in ran.out.splitlines()]
    return ran


def pick(rows, *fields):
    return [tuple(row.get(field) for field in fields) for row in rows]


def repetition(name, time, **more):
    return {
        "name": name,
        "run_name": name,
        "run_type": "iteration",
        "real_time": time,
        "time_unit": "ns",
    } | more


def aggregate(name, kind, time, **more):
    fields = {"name": f"{name}_{kind}", "run_type": "aggregate", "aggregate_name": kind}
    return repetition(name, time) | fields | more


def google_benchmark(*entries):
    return {"context": {"date": "2026-03-01T09:00:00+01:00"}, "benchmarks": entries}


def nvbench_state(device=0, axes=None, **summaries):
    tagged = [
        {"tag": "nv/" + tag.replace("__", "/"), "data": [{"name": "value", "value": str(value)}]}
        for tag, value in summaries.items()
    ]
    return {"device": device, "axis_values": axes, "summaries": tagged or None, "is_skipped": False}


def nvbench(*states):
    devices = [{"id": 0, "name": "Card A"}, {"id": 1, "name": "Card B"}]
    return {"devices": devices, "benchmarks": [{"name": "copy", "states": states}]}


def helion(model, shapes=("S", "L"), **metrics):
    return [
        {
            "benchmark": {"name": "Helion Benchmark", "extra_info": {"device": "Card A"}},
            "model": {"name": model},
            "metric": {"name": name, "benchmark_values": values},
            "shape": list(shapes),
        }
        for name, values in metrics.items()
    ]


def data_js(**suites):
    return "window.BENCHMARK_DATA = " + json.dumps({"lastUpdate": 1, "entries": suites}, indent=1)


def entry(day, commit, *benches, tool="customSmallerIsBetter"):
    return {
        "commit": {"id": commit, "author": {"email": "private@example.invalid"}},
        "date": 1772352000000 + day * 86400000,
        "tool": tool,
        "benches": [{"name": name, "value": value, "unit": unit} for name, value, unit in benches],
    }


def indented(document):
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


SAMPLES = {
    "rows": '{"row":"µ𝛼","value":1.5,"unit":"ms"}\n{"row":"b","value":2,"unit":"ms"}\n',
    "csv": "row,value,unit,status\nµ𝛼,1.5,ms,ok\nb,1234.25,ms,ok\n",
    "google-benchmark": indented(google_benchmark(repetition("BM_a/8", 1.5))),
    "nvbench": indented(nvbench(nvbench_state(cold__time__gpu__mean=0.5))),
    "pytest-benchmark": indented({"benchmarks": [{"fullname": "t.py::test_a", "stats": {"median": 0.5}}]}),
    "hyperfine": indented({"results": [{"command": "sleep 1", "median": 1.5}]}),
    "triton": "N,Ours (GB/s),Torch (GB/s)\n1024.000000,1261.446801,2.500000\n2048.000000,3.250000,4.125000\n",
    "helionbench": indented(helion("kda", helion_latency_ms=[1.5, 2])),
    "megatron": indented({"batch_1": {"throughput_tok_per_sec": 40.5}}),
    "superbench": '{"node":"a","mem-bw/h2d_bw":25.5}\n{"node":"b","mem-bw/h2d_bw":24.5}\n',
    "github-action-benchmark": data_js(Suite=[entry(0, "c1", ("a", 1.5, "ms"))]),
}
