"""Pressing Tab in real shells, on a terminal."""

import os
import pty
import select
import subprocess

import pytest
from workspace import wait_until

# Each finds the installation's scripts by its own rules.
SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source /usr/share/bash-completion/bash_completion"),
    "zsh": (
        ["zsh", "-f", "-i"],
        'fpath=("$XDG_DATA_DIRS/zsh/site-functions" $fpath); autoload compinit; compinit -u -D; bindkey -e',
    ),
    "fish": (["fish", "-i"], "true"),
}

LINES = {
    "compute-matrix --max-s": "compute-matrix --max-shards",
    "compute-matrix sui": "compute-matrix suite.yml",
    "run-shard --plan sui": "run-shard --plan suite.yml",
    "run-shard --out su": "run-shard --out summaries/",
    "run-shard --shard sui": "run-shard --shard sui",
    "run-shard sui": "run-shard sui",
    "convert-results --to hel": "convert-results --to helionbench",
    "convert-results --from=nvb": "convert-results --from=nvbench",
    "compare-results --better h": "compare-results --better higher",
    "top-kernels --by t": "top-kernels --by total",
    "kernlap-cpu lin": "kernlap-cpu linattn",
    "kernlap-cpu linattn --isa p": "kernlap-cpu linattn --isa portable",
    "kernlap-cpu bandwidth --meb": "kernlap-cpu bandwidth --mebibytes",
    "kernlap-cpu linattn --meb": "kernlap-cpu linattn --meb",
    "kernlap-collectives-cpu matmul --ran": "kernlap-collectives-cpu matmul --ranks",
    "kernlap-models --backend cu": "kernlap-models --backend cuda",
    "kernlap-models --variant gpt2-x": "kernlap-models --variant gpt2-xl",
}


@pytest.mark.parametrize("installed", ["make install"], indirect=True)
@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_options_values_benchmarks_and_paths(installed, shell):
    command, setup = SHELLS[shell]
    installed.write("suite.yml", "")
    (installed / "summaries").mkdir()
    environment = {"PATH": installed.env["PATH"], "HOME": installed.folder, "TERM": "vt100"}
    environment["XDG_DATA_DIRS"] = installed.build / "share"
    keyboard, terminal = pty.openpty()
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    process = subprocess.Popen(
        ["setsid", "--ctty", *command], cwd=installed.folder, env=environment, **streams
    )
    installed.background.append(process)

    def enter(keys):
        """Returns the line that the keys add to a file."""
        count = len(installed.lines("typed"))
        os.write(keyboard, keys.encode() + b" >>typed\n")

        def has_run():
            while select.select([keyboard], [], [], 0)[0]:
                os.read(keyboard, 4096)
            return len(installed.lines("typed")) > count

        wait_until(has_run, keys)
        return installed.lines("typed")[-1]

    enter(f"{setup}; echo ready")
    for typed, wanted in LINES.items():
        # Control-A and Control-E put `echo` in front of the completed line.
        # zsh ends an option with = and no folder with /.
        assert enter(f"{typed}\t\x01echo \x05").rstrip("=/") == wanted.rstrip("/")
    os.close(terminal)
    os.close(keyboard)
