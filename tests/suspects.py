"""A project whose speed is set by its commits and by its machine, for tests of confirming and bisecting."""

import json

from projects import Project
from workspace import Report

QUIET = 5
BENCHMARK = """[ ! -e "crashes-$variant" ] || exit 3
printf . >> "$MACHINE/processes"
echo '{"value": '$(( $(cat %s) * $(cat "$MACHINE/percent") ))', "unit": "us"}' >> "$KERNLAP_RESULTS"
"""
SUITE = {
    "command": "bash bench.sh",
    "setup": 'printf . >> "$MACHINE/builds"; test ! -e unbuildable; cp cost built',
    "variants": ["gemm"],
    "estimate": "1s",
}


class Library(Project):
    """`setup` builds `cost` into `built`, and the machine runs everything at its own percentage of that."""

    def __init__(self, work, measured="built", **keys):
        self.suite = {key: value for key, value in (SUITE | keys).items() if value is not None}
        files = {"kernlap.yml": self.suite, ".gitignore": "built\n", "bench.sh": BENCHMARK % measured}
        super().__init__(work, files | {"cost": "100"})
        # With no Python, no build waits for an environment of its own.
        work.script("machine/python3", "exit 127")
        work.env |= {"MACHINE": str(work / "machine"), "PATH": f"{work / 'machine'}:{work.env['PATH']}"}
        self.store = work / "store"
        self.set_machine(100)

    def set_machine(self, percent):
        self.work.write("machine/percent", str(percent))

    def take_count(self, what):
        """How many `builds` or `processes` there have been since the last call."""
        path = self.work / "machine" / what
        count = len(path.read_text()) if path.exists() else 0
        path.write_text("")
        return count

    def idle(self, count=1):
        return [self.commit({}) for _ in range(count)][-1]

    def land(self, files, message="Change"):
        """Commits the change between two that do nothing."""
        self.idle()
        commit = self.commit(files, message)
        self.idle()
        return commit

    def night(self, *options):
        self.idle()
        process = self.start("run", "--store", self.store, "--format", "json", *options)
        out, err = process.communicate(timeout=120)
        assert process.returncode in (0, 1), err
        report = Report(out)
        assert process.returncode == any(series["fails"] for series in report.series)
        return report

    def nights(self, count, *options):
        return [self.night(*options)["gemm"] for _ in range(count)]

    def incidents(self):
        ledger = self.work.git("show", "refs/kernlap/ledger:ledger.json", store=self.store)
        return json.loads(ledger).get("incidents", [])


def culprits(series):
    return [culprit["commits"] for culprit in series.get("culprits", [])]


def failures(nights):
    return [series["fails"] for series in nights]
