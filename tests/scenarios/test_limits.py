"""Each limit of docs/reference/limits.md, at its value and past it, and small inputs that stand for much."""

import gzip
import json
import re

import pytest
from result_samples import convert, google_benchmark, helion, nvbench, nvbench_state, repetition

MIB = 1 << 20
ROW = '{"row":"a","value":1}\n'


def names(count, prefix="n"):
    return [f"{prefix}{i}" for i in range(count)]


def ones(count):
    return dict.fromkeys(names(count), 1)


def suite(platform=None, **keys):
    files = {"suite.yml": {"command": "true", "variants": ["a"]} | keys}
    return files | ({"platforms.yml": platform} if platform else {}), ["expand-expected", "suite.yml"]


def results(content, *options):
    return {"file": content}, ["convert-results", "file", *options]


def gate(option, content, *options):
    files = {"rows": '{"row":"b/a","value":1,"node":"n"}\n', "file": content}
    return files, ["compare-results", "--head", "rows", option, "file", *options]


def rules(*patterns):
    rule = {"function": "value", "criteria": "lambda x: x > 1", "metrics": ["b/a", *patterns]}
    return gate("--rules", {"superbench": {"rules": {"r": rule}}}, "--fleet")


def waiver(**keys):
    return gate("--waivers", [{"row": "a", "reason": "why"} | keys], "--base", "rows")


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def aliased(values):
    """A rules file of this many values, keys included. Keys beside "superbench" may hold anything."""
    files, command = rules()
    thousands, rest = divmod(values - 1019, 1000)
    padding = f"a: &a [{'x,' * 999}], b: [{'*a,' * thousands}{'x,' * (rest + 2)}]"
    files["file"] = f"{json.dumps(files['file'])[:-1]}, {padding}}}"
    return files, command


def hyperfine(**more):
    return {"results": [{"command": "a", "median": 1} | more]}


# What is limited, its limit, an input of any size, and the refusal of one that is larger.
LIMITS = {
    "yaml depth": (
        32,
        lambda n: gate("--rules", rules()[0]["file"] | {"a": nested(n)}, "--fleet"),
        "more than 32 deep",
    ),
    "yaml values": (2_000_000, aliased, "more than 2000000 values"),
    "rows": (10_000, lambda n: suite(rows=names(n)), '"rows" has more than 10000'),
    "variables": (1000, lambda n: suite(env=ones(n)), '"env" has more than 1000'),
    "retries": (100, lambda n: suite(retries=n), "from 0 to 100"),
    "duration": (365, lambda n: suite(timeout=f"{n}d"), "longer than a year"),
    "platforms": (256, lambda n: suite(dict.fromkeys(names(n)), platforms=names(n)), "more than 256 entries"),
    "labels": (100, lambda n: suite({"local": {"runs-on": names(n)}}), '"runs-on" has more than 100'),
    "container": (16384, lambda n: suite({"local": {"container": "x" * (n - 2)}}), "the limit is 16 KiB"),
    "params": (
        4096,
        lambda n: results({"row": "a", "value": 1, "params": ones(n)}),
        "more than 4096 entries",
    ),
    "hyperfine's params": (
        4096,
        lambda n: results(hyperfine(parameters=ones(n))),
        'more than 4096 "parameters"',
    ),
    "nvbench's axes": (
        4096,
        lambda n: results(nvbench(nvbench_state(None, [{"name": name} for name in names(n)]))),
        "more than 4096 axes",
    ),
    "waiver's params": (4096, lambda n: waiver(params=ones(n)), "more than 4096 entries"),
    "row's text": (
        2 * MIB,
        lambda n: results(hyperfine(command="x" * (n - len("times")))),
        "more than 2 MiB",
    ),
    "line": (
        16 * MIB,
        lambda n: results(ROW + ROW[:-1].ljust(n - 1) + "\n"),
        "file:2: the line is longer than 16 MiB",
    ),
    "json depth": (64, lambda n: results(hyperfine() | {"a": nested(n - 1)}), "nested more than 64 deep"),
    "columns": (
        4096,
        lambda n: results(",".join(["row", "value", *names(n - 2)]) + "\na" + ",1" * (n - 1) + "\n"),
        "file:1: has more than 4096 columns",
    ),
    "cell": (MIB, lambda n: results(f"row,value\n{'x' * n},1\n"), "file:2: a cell is longer than 1 MiB"),
    "quoted cell": (
        MIB,
        lambda n: results(f'row,value\n"{"x" * n}",1\n'),
        "file:2: a quote is not closed within 1 MiB",
    ),
    "header's line": (
        100,
        lambda n: results("title\n" * (n - 1) + "row,value\na,1\n", "--from", "csv"),
        "first 100 lines",
    ),
    "helionbench's metrics": (
        256,
        lambda n: results(
            [{"row": "a", "metric": name, "value": 1} for name in names(n)], "--to", "helionbench"
        ),
        "a has more than 256 metrics",
    ),
    "patterns": (2000, lambda n: rules(*["b/a"] * (n - 1)), 'more than 2000 "metrics"'),
    "waivers": (
        5000,
        lambda n: gate("--waivers", [{"row": "a", "reason": "b"}] * n, "--base", "rows"),
        "more than 5000 waivers",
    ),
}

LONG = "x" * MIB
AXES = {name: list(range(10)) for name in names(5)}
EXPANDS = "come to more than 256 MiB in all"
GROWS = "more than 100 times the file's size"
REFUSED = {
    "a script for each unit": (lambda: suite(command=LONG, axes=AXES), EXPANDS),
    "a tag for each unit": (lambda: suite(tags=[LONG], axes=AXES), EXPANDS),
    "a value for each ${name}": (lambda: suite(command=["${a}"] * 300, axes={"a": [LONG]}), EXPANDS),
    "a text for each alias": (
        lambda: gate("--rules", f"[&a {LONG}, {'*a,' * 256}]", "--fleet"),
        "256 MiB of text",
    ),
    "a name for each counter": (lambda: results(google_benchmark(repetition(LONG, 1, **ones(200)))), GROWS),
    "a name for each shape": (lambda: results(helion(LONG, names(200), m=[1] * 200)), GROWS),
    "a header for each line": (lambda: results(f"row,value,{LONG}\n" + "a,1,1\n" * 200), GROWS),
    "gzip": (lambda: results(gzip.compress(b" " * MIB) * 33), "unpacks to more than 300 times its size"),
    "a golden file's values": (
        lambda: gate("--golden", '{"format":"kernlap-golden","a":[' + "0," * 10_000_000),
        "more than 10000000 values",
    ),
    "a suite's size": (
        lambda: ({"s.yml": " " * (16 * MIB + 1)}, ["expand-expected", "s.yml"]),
        "limit of 16 MiB",
    ),
    "a unit for each node": (
        lambda: suite({"local": {"nodes": names(201)}}, axes={"a": names(1000)}),
        "more than 200000 units",
    ),
}


def attempt(work, case, status):
    files, command = case
    for name, content in files.items():
        if isinstance(content, bytes):
            (work / name).write_bytes(content)
        else:
            work.write(name, content)
    ran = work.tool(*command, status=status)
    if status:
        place = "helionbench" if "--to" in command else "|".join(files)
        assert not ran.out and re.search(place, ran.err.splitlines()[-1])
    return ran.err


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_reached_and_not_passed(work, name):
    limit, of_size, refusal = LIMITS[name]
    attempt(work, of_size(limit), status=0)
    assert refusal in attempt(work, of_size(limit + 1), status=2)


@pytest.mark.parametrize("name", REFUSED)
def test_what_would_take_too_long_is_refused(work, name):
    case, refusal = REFUSED[name]
    assert refusal in attempt(work, case(), status=2)


@pytest.mark.parametrize("command", [["convert-results"], ["expand-expected"]])
def test_an_endless_device_is_refused(work, command):
    assert "/dev/zero:1: control characters" in work.tool(*command, "/dev/zero", status=2).err


def test_a_unit_cannot_write_a_row_that_the_store_could_not_give_back(work):
    work.write("line", json.dumps({"value": 1, "params": ones(4096)}) + "\n")
    work.plan({"command": 'cp line "$KERNLAP_RESULTS"', "variants": ["a"], "axes": {"size": [1]}})
    work.run_shard(status=1)
    work.upload()
    (row,) = work.rows("--store", "store")
    assert row["status"] == "failed" and "more than 4096 params" in row["reason"]


def test_a_date_that_would_be_written_in_the_year_9999_is_refused(work):
    row = {"row": "a", "value": 1}
    assert convert(work, row | {"date": "9998-12-31T23:59:59Z"}).rows[0]["date"] == "9998-12-31T23:59:59Z"
    assert "is not a date" in convert(work, row | {"date": "9998-12-31T23:59:59-01:00"}, status=2).err
