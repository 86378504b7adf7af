"""Small checkouts, and each gate that can hold one against another."""

import json

COMMAND = 'cat "$variant.jsonl" >> "$KERNLAP_RESULTS"'
SKIPPED = {"status": "skipped", "reason": "import failed"}


def ms(value, **fields):
    return {"value": value, "unit": "ms"} | fields


def shapes(*sizes, value=10):
    return [ms(value, params={"n": size}) for size in sizes]


def side(gemm=None, other=None, **keys):
    """A checkout: its suite, and the lines that each of its two variants reports."""
    suite = {"command": COMMAND, "variants": ["gemm", "other"], "estimate": "1s"} | keys
    return {"suite": suite, "gemm": gemm or [ms(10)], "other": other or [ms(10)]}


def lay_out(work, checkout, folder="."):
    work.write(f"{folder}/suite.yml", checkout["suite"])
    for variant in checkout.keys() - {"suite"}:
        work.write(
            f"{folder}/{variant}.jsonl", "".join(json.dumps(line) + "\n" for line in checkout[variant])
        )


def measure(work, name, checkout, *options, shard_options=()):
    lay_out(work, checkout)
    work.tool("compute-matrix", "suite.yml", "--out", f"{name}.json", "--run", name, *options)
    work.start_shard(*shard_options, plan=f"{name}.json", out=name).communicate(timeout=120)
    return ["--plan", f"{name}.json", "--results", name]


def night(work, name, checkout, *options):
    head = measure(work, name, checkout, *options)
    work.tool("upload-results", *head, "--store", "store")
    return [*head, "--store", "store"]


def by_pairs(work, base, head):
    lay_out(work, base, "base")
    sides = ["--base-dir", "base"]
    return measure(work, "pairs", head, "--paired", "--pairs", 4, *sides, shard_options=sides)


def by_golden(work, base, head):
    work.tool("compare-results", *measure(work, "old", base), "--golden", "golden.json", "--update-golden")
    return [*measure(work, "new", head), "--golden", "golden.json"]


def by_history(work, base, head):
    night(work, "old", base)
    return night(work, "new", head)


def gemm(**keys):
    return [{"name": "gemm"} | keys, "other"]


def by_nights(work, base, head):
    """Enough of each for history to call a large slowdown."""
    for number in range(4):
        night(work, f"quiet{number}", base)
    night(work, "first", head)
    return night(work, "second", head)


def by_file(work, base, head):
    work.write("old.jsonl", work.tool("convert-results", *measure(work, "old", base)).out)
    return [*measure(work, "new", head), "--base", "old.jsonl"]
