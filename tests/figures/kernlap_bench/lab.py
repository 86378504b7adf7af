"""Runs the tools in a scratch folder, and says what each run cost."""

import json
import os
import resource
import subprocess
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, TypeVar

Row = dict[str, Any]
Size = TypeVar("Size")


class BenchError(Exception):
    """A figure cannot be measured."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Lab:
    programs: Path
    folder: Path
    durations: list[Path]
    histories: list[Path]
    smoke: bool

    def size(self, real: Size, *, smoke: Size) -> Size:
        return smoke if self.smoke else real

    def environment(self, more: Mapping[str, str] | None = None) -> dict[str, str]:
        """A workflow's variables would make trials of the runs, and send reports to its summary."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        ours = {"PATH": f"{self.programs}:{kept['PATH']}", "KERNLAP_LOCK_FILE": str(self.folder / "lock")}
        return kept | ours | dict(more or {})

    def run(self, *command: object, env: Mapping[str, str] | None = None, verdict: bool = False) -> Path:
        """Returns the file with its output. With `verdict`, exit 1 is an answer and not a failure."""
        words, output = [str(word) for word in command], self.folder / "output"
        with output.open("w") as file:
            try:
                ran = subprocess.run(
                    words, cwd=self.folder, env=self.environment(env), stdout=file, stderr=subprocess.PIPE
                )
            except FileNotFoundError as error:
                raise BenchError(f"{words[0]} is missing; 'make setup' installs what is needed") from error
        if ran.returncode not in ((0, 1) if verdict else (0,)):
            said = ran.stderr.decode(errors="replace")[-2000:]
            raise BenchError(f"{' '.join(words)} ended with {ran.returncode}:\n{said}")
        return output

    def cost(self, *command: object, verdict: bool = False) -> Cost:
        """GNU time starts the command, since a child of Python would count Python's memory as its own."""
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        self.run("time", "--quiet", "--format=%M", "--output=peak", *command, verdict=verdict)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Cost(cpu, wall, int((self.folder / "peak").read_text()) * 1024 / 1e6)

    def judge(self, *options: object) -> Any:
        return json.loads(self.run("compare-results", *options, "--format=json", verdict=True).read_text())

    def plan(self, suite: Mapping[str, object], *options: object) -> Any:
        """Leaves suite.yml and plan.json."""
        (self.folder / "suite.yml").write_text(json.dumps(suite))
        self.run("compute-matrix", "suite.yml", "--out=plan.json", *options)
        return json.loads((self.folder / "plan.json").read_text())

    def result_lines(self, *command: object, env: Mapping[str, str] | None = None) -> list[Row]:
        results = self.folder / "results.jsonl"
        results.unlink(missing_ok=True)
        self.run(*command, env={"KERNLAP_RESULTS": str(results), **(env or {})})
        return read_lines(results)

    def write_lines(self, name: str, rows: Iterable[Row]) -> Path:
        with (self.folder / name).open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        return self.folder / name


def read_lines(path: Path) -> list[Row]:
    with path.open() as file:
        return [json.loads(line) for line in file]


def nights(count: int) -> list[Row]:
    """The run and date of each, oldest first. They end today, as planning reads only recent months."""
    today = datetime.now(timezone.utc).replace(hour=0, minute=0, second=0, microsecond=0)
    return [
        {"run": f"n{i}", "date": (today - timedelta(days=count - 1 - i)).isoformat()} for i in range(count)
    ]
