"""For each way in which a tool writes: a scene, the command, and what a reader then finds.

`look` maps each thing that must change as a whole to its contents.
"""

import json
import os
import re
import shutil

from servers.git import GitServer
from workspace import emit

KILLED = (137, -9)


class Drill:
    store = "store"

    def __init__(self, work):
        self.work = work
        (work / "scene/tmp").mkdir(parents=True)
        self.saved, work.folder = work / "saved", work / "scene"
        work.env["TMPDIR"] = str(work / "tmp")

    def rehearse(self):
        self.prepare()
        shutil.copytree(self.work.folder, self.saved, symlinks=True)
        self.before = self.look()
        self.work.tool(*self.command())
        self.after, self.names = self.look(), self.file_names()
        assert self.before != self.after
        return self

    def reset(self):
        for entry in self.work.folder.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(self.saved, self.work.folder, symlinks=True, dirs_exist_ok=True)
        self.work.background.clear()

    def file_names(self):
        """Less a benchmark's own file, and those that differ from run to run by design."""
        names = (str(path.relative_to(self.work.folder)) for path in self.work.folder.rglob("*"))
        return {name for name in names if not re.search(r"^out.csv|^results/|/objects/[0-9a-f]{2}\b", name)}

    def check(self, ended):
        """The three promises, after a command that met a fault."""
        assert ended.returncode in (0, 3, *KILLED), ended.err
        found = self.look()
        for name in found.keys() | self.before.keys() | self.after.keys():
            assert found.get(name) in (self.before.get(name), self.after.get(name)), f"{name} is half-written"
        assert ended.returncode or found == self.after, "it said that it was done"
        for path in self.work.folder.rglob("*"):  # a day passes, so no lock is waited for
            os.utime(path, (path.lstat().st_mtime - 86400,) * 2, follow_symlinks=False)
        self.work.tool(*self.command())
        assert self.look() == self.after, "running it again did not complete it"
        assert not (litter := self.file_names() - self.names), f"left behind: {litter}"


class Plan(Drill):
    def prepare(self):
        self.work.plan({"command": "true", "variants": ["old"]})
        self.work.write("suite.yml", {"command": "true", "variants": ["a", "b"]})

    def command(self):
        return ["compute-matrix", "suite.yml", "--out", "plan.json", "--run", "r"]

    def look(self):
        return {"plan": self.work.tool("expand-expected", "--plan", "plan.json").out}


class Golden(Drill):
    """The golden file is behind a link, as where several suites share one."""

    def prepare(self):
        self.work.write_rows("head", [{"row": "a", "value": 1}])
        self.work.tool("compare-results", "--head", "head", "--golden", "shared.json", "--update-golden")
        (self.work / "golden.json").symlink_to("shared.json")
        self.work.write_rows("head", [{"row": "a", "value": 2}])

    def command(self):
        return ["compare-results", "--head", "head", "--golden", "golden.json", "--update-golden"]

    def look(self):
        return {"values": json.loads((self.work / "shared.json").read_text())["platforms"][0]["values"]}


class Report(Drill):
    def prepare(self):
        self.work.write_rows("rows", [{"row": "a", "value": 1}])

    def command(self):
        return ["compare-results", "--base", "rows", "--head", "rows", "--report", "report.md"]

    def look(self):
        return {"report": self.work.lines("report.md")}


class Shard(Drill):
    """A unit that writes two lines and a secret, and one that leaves a file of another format."""

    options = ()
    SECRET = "madeup1111"

    def prepare(self):
        table = "printf 'row,value,unit\\nc,1234,ms\\n' > out.csv"
        lines = emit(value=1234, device=self.SECRET) + "; " + emit(row="b", value=5678)
        files = 'echo "$A_TOKEN"; mkdir "$KERNLAP_FILES"; echo "$A_TOKEN" > "$KERNLAP_FILES/note"'
        self.work.env["A_TOKEN"] = self.SECRET
        variants = [
            {"name": "a", "rows": ["a", "b"], "command": f"{files}; {lines}"},
            {"name": "c", "command": table, "format": "csv", "results": "out.csv"},
        ]
        self.work.plan({"setup": "echo ready", "variants": variants}, *self.options)
        (self.work / "results").mkdir()

    def command(self):
        return ["run-shard", "--plan", "plan.json", "--shard", "all", "--out", "results"]

    def look(self):
        return {row["row"]: row["value"] for row in self.work.rows() if row["status"] == "ok"}

    def check(self, ended):
        kept = [path for path in (self.work / "results").rglob("*") if path.is_file()]
        assert not any(self.SECRET in path.read_text() for path in kept), "a secret is in the results"
        if ended.returncode == 1:  # the fault struck the benchmark, whose failure now counts
            assert self.look() != self.after
            ended.returncode = 3
        else:
            shown = set(re.findall(r"(?:\d|head)\] (\w)\b.*\n +ok\b", ended.err))
            assert shown <= self.look().keys(), "a unit that was shown as ok is lost"
        super().check(ended)


class PairedShard(Shard):
    options = ("--paired", "--pairs", "4")

    def command(self):
        return [*super().command(), "--base-dir", "."]


class Upload(Drill):
    """Extends a stored run, adds one to its month, and starts another month."""

    def import_rows(self, *dates, row="a"):
        rows = [{"run": date, "date": date, "row": row, "value": 1234} for date in dates]
        return ["upload-results", "--rows", self.work.write_rows("rows", rows), "--store"]

    def prepare(self):
        self.work.tool(*self.import_rows("2020-01-01", "2020-02-01"), "store")
        self.upload = self.import_rows("2020-02-01", "2020-02-02", "2020-03-01", row="b")

    def command(self):
        return [*self.upload, self.store]

    def look(self):
        reader = self.work.start("convert-results", "--store", "store")
        out, err = reader.communicate(timeout=60)
        assert reader.returncode == 0 or "there is no store there" in err, err
        runs = {}
        for row in map(json.loads, out.splitlines()):
            runs.setdefault(row["run"], []).append(row)
        return runs

    def check(self, ended):
        super().check(ended)
        self.work.git("fsck", "--strict", "--no-dangling")


class FirstUpload(Upload):
    def prepare(self):
        self.work.plan({"command": emit(), "variants": ["a", "b"]})
        self.work.run_shard()
        self.upload = ["upload-results", "--plan", "plan.json", "--results", "results", "--store"]


class Prune(Upload):
    """One month is packed, one is loose over an older packed state, and one is loose."""

    def prepare(self):
        self.work.tool(*self.import_rows("2020-01-01", "2020-02-01"), "store")
        self.work.git("update-ref", "refs/heads/code", "refs/kernlap/2020-01")
        self.work.git("pack-refs", "--all")
        self.work.tool(*self.import_rows("2020-02-01", "2020-03-01", "2020-04-01", row="b"), "store")

    def command(self):
        return ["prune-store", "--before", "2020-04", "--delete", "--store", self.store]

    def look(self):
        return super().look() | {"code": self.work.git("rev-parse", "code")}


class Fetch(Upload):
    """It writes only its private copy, and must print all of the store or fail."""

    def command(self):
        return ["convert-results", "--store", self.store]

    def rehearse(self):
        self.prepare()
        shutil.copytree(self.work.folder, self.saved)
        self.whole = self.work.tool("convert-results", "--store", "store").out
        return self

    def check(self, ended):
        assert ended.returncode in (3, *KILLED) or (ended.returncode, ended.out) == (0, self.whole), ended.err
        assert self.work.tool(*self.command()).out == self.whole
        assert not os.listdir(self.work / "tmp"), "its private copy was left behind"


class Dashboard(Upload):
    def prepare(self):
        super().prepare()
        self.work.tool(*self.command())
        self.work.tool(*self.upload, "store")

    def command(self):
        return ["build-dashboard", "--store", "store", "--out", "site"]

    def look(self):
        site = self.work / "site"
        if not (site / "index.html").exists():
            return {}
        data = {path.relative_to(site): path.read_text() for path in site.glob("data/**/*.js")}
        builds = {text.split('"')[3] for text in data.values()}
        assert len(builds) == 1, "the data is not that of one build"
        build = builds.pop()
        data = {name: text.replace(build, "") for name, text in data.items()}
        page = {path: path.read_bytes() for path in [site / "index.html", *site.glob("page/**/[!.]*.*")]}
        return {"data": data, "page": page}

    check = Drill.check


class FirstDashboard(Dashboard):
    prepare = Upload.prepare


AT_A_PATH = [Plan, Golden, Report, Shard, PairedShard, FirstUpload, Upload, Prune, FirstDashboard, Dashboard]
BEHIND_A_URL = [Upload, Prune, Fetch]


def put_behind_url(drill, serve):
    server = serve(GitServer(drill.work.folder, name="store"))
    drill.work.env |= {"KERNLAP_STORE_TOKEN": server.WRITE_TOKEN, "KERNLAP_NETWORK_TIMEOUT": "20s"}
    drill.store = server.store
    return server
