"""A fault in a trace's JSON costs at most the event that holds it."""

import json
import random

import pytest
from trace_samples import calls, event, kernel

LAYOUTS = {
    "compact": lambda events: json.dumps({"traceEvents": events}, separators=(",", ":")),
    "indented": lambda events: json.dumps({"traceEvents": events, "traceName": "t.json"}, indent=2),
    "sorted": lambda events: json.dumps({"traceEvents": events}, sort_keys=True),
    "bare": json.dumps,
}
BAD_VALUES = [
    '"step "warm""',
    '"5" disk"',
    r'"lib\model.py(3): \u00zz"',
    '"C:\\work\\"',
    '"tab\there,\x01 a NUL\x00 and a\nnew line"',
    '"<lambda>({"device": "cpu", "dtype": "half"})"',
    '""default_pg""',
    '"unclosed',
    "undefined",
    "N/A",
    "-inf",
    "",
    "[nan, [1, 2], torch.float32]",
    "1,",
]


def analyse(work, text):
    (work / "trace.json").write_bytes(text.encode())
    return json.loads(work.tool("top-kernels", "trace.json", "--format", "json").out)["traces"][0]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("value", BAD_VALUES)
def test_an_event_with_a_bad_value_still_counts(work, layout, value):
    """The first event is an operator and the last a collective, so losing any would change the figures."""
    events = [*calls(3, 4), kernel("nccl", 12, 30, **{"Collective name": "allreduce"})]
    whole = analyse(work, LAYOUTS[layout](events))
    events[0]["args"] = {"kwarg": "BAD"} | events[0]["args"]
    events[1]["name"] = "BAD"
    events[-1]["args"]["Process Group Description"] = "BAD"
    mended = analyse(work, LAYOUTS[layout](events).replace('"BAD"', value))
    (note,) = mended["notes"]
    assert note.endswith(": 3 events were repaired")
    assert mended | {"notes": []} == whole


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_damage_inside_an_event_spares_the_others(work, layout):
    chance = random.Random(layout)
    events = []
    for call in range(200):
        events += [*calls(5, start=1000 * call), event("python_function", "VICTIM", 7, 1, depth=[1, 2])]
    pieces = LAYOUTS[layout](events[:-1]).split("VICTIM")
    damage = ["".join(chance.choices('"\\{}[]:, \n\x00ab1', k=chance.randint(1, 9))) for _ in pieces[1:]]
    found = analyse(work, "".join(bad + piece for bad, piece in zip(["", *damage], pieces, strict=True)))
    assert [(k["count"], k["total_us"]) for k in found["kernels"]] == [(200, 1000)]


def test_an_event_beyond_mending_is_passed_over_and_its_line_is_named(work):
    lines = [json.dumps(item) for item in calls(3, 4)]
    lines.insert(3, '{"ph": "X", "args": {"dims": [1, 2}')
    found = analyse(work, '{"traceEvents": [\n' + ",\n".join(lines) + "\n]}")
    assert found["kernels"][0]["total_us"] == 7
    assert found["notes"] == [
        "the JSON is not valid, first at line 5: 1 malformed part was passed over (36 bytes)"
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"host": my machine, "distributedInfo": {"rank": 3}, "traceEvents": [EVENTS]}',
        '{"distributedInfo": {"rank": 3, "pg": [{"a": ,}, {"b": 1}]}, "traceEvents": [EVENTS]}',
        r'{"traceEvents": [EVENTS], "traceName": "C:\logs\t.json", "distributedInfo": {"rank": 3}}',
        r'{"distributedInfo": {"rank": 3}, "traceEvents": [EVENTS], "traceName": "C:\logs"}',
        '{"distributedInfo": {"rank": 3}, "traceEvents": [,EVENTS,]}',
        '{"distributedInfo": {"rank": 3}, "traceEvents": [{"ph": "M"} EVENTS]}',
    ],
)
def test_a_fault_outside_the_events_costs_none_of_them(work, text):
    found = analyse(work, text.replace("EVENTS", json.dumps(calls(3, 4))[1:-1]))
    assert (found["rank"], found["kernels"][0]["total_us"]) == (3, 7)
    assert "passed over" in found["notes"][0]


def test_events_are_mended_across_the_chunks_in_which_a_file_is_read(work):
    events = calls(*[2] * 3000)
    for item in events:
        item["args"]["padding"] = "x" * 200
        item["args"]["value"] = "BAD"
    found = analyse(work, LAYOUTS["indented"](events).replace('"BAD"', "nan"))
    assert found["kernels"][0]["count"] == 3000 and "9000 events were repaired" in found["notes"][0]
