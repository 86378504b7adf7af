"""Stores that real runs of a scripted suite have filled."""

import json
from datetime import UTC, datetime, timedelta

COMMAND = '. "./script/$platform $variant $shape"'


class Nights:
    """A night maps "variant shape" to a time, or to a shell command that stands in for the benchmark."""

    def __init__(self, work):
        self.work, self.count = work, 0

    def run(self, *options, gpu, seconds=None, rows=None, env=None, skips=None, **other_platforms):
        work, platforms = self.work, {"gpu": gpu} | other_platforms
        self.count += 1
        shapes = {}
        for platform, units in platforms.items():
            for unit, outcome in units.items():
                variant, shape = unit.split()
                shapes.setdefault(variant, {})[shape] = None
                work.write(
                    f"script/{platform} {unit}", outcome if isinstance(outcome, str) else report(outcome)
                )
        work.write("platforms.yml", {name: {"job-limit": "100m", "reserve": "0s"} for name in platforms})
        variants = [{"name": name, "axes": {"shape": list(points)}} for name, points in shapes.items()]
        for variant in variants:
            if variant["name"] in (skips or {}):
                variant["skip"] = skips[variant["name"]]
        suite = {"command": COMMAND, "variants": variants, "platforms": list(platforms), "estimate": "1s"}
        context = {
            "GITHUB_RUN_ID": str(self.count),
            "GITHUB_SHA": f"{self.count:07}c0ffee",
            "GITHUB_REPOSITORY": "acme/kernels",
            "GITHUB_SERVER_URL": "https://forge.invalid",
        }
        plan = work.plan(suite | ({"rows": rows} if rows else {}), *options, env=context | (env or {}))
        results = f"results{self.count}"
        for shard in plan["shards"]:
            work.start_shard(shard=shard["id"], out=results).communicate(timeout=120)
        if seconds:  # as if the jobs had taken this long
            for journal in (work / results).rglob("kernlap-journal.jsonl"):
                with journal.open("a") as file:
                    print(json.dumps({"event": "finish", "elapsed": seconds}), file=file)
        work.upload(results)

    def repeat(self, count, **platforms):
        for _ in range(count):
            self.run(**platforms)


def imported(work, nights_of_rows, days_ago=0):
    start = datetime.now(UTC) - timedelta(days=len(nights_of_rows) + days_ago)
    rows = [
        {"run": f"r{night}", "commit": f"c{night}", "date": (start + timedelta(days=night)).isoformat()} | row
        for night, some in enumerate(nights_of_rows)
        for row in some
    ]
    work.tool("upload-results", "--rows", work.write_rows("past", rows), "--store", "store")


def report(value, **fields):
    line = json.dumps({"value": value, "unit": "ms"} | fields)
    return f"cat >> \"$KERNLAP_RESULTS\" <<'END'\n{line}\nEND\n"
