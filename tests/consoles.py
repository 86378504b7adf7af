"""Runs a page's `console` blocks as a reader would, and holds what they print against the page.

A page starts in an empty folder, and its commands share one shell. A block of another language whose first
line is a comment with a file's name is saved as that file. `<!-- $ COMMAND -->` is a step that the reader
does not see. A command whose output is shown as nothing, or as only `...`, must succeed.
"""

import re
import subprocess
from dataclasses import dataclass

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$|^<!-- \$ (.*?) -->$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")
END = "--- end of step, status "

# What differs from one run to the next: runs' ids, hashes, plots, and numbers with any unit of time.
VARYING = re.compile(
    r"\d[\dT:-]*Z-\w+"
    r"|\b(?=\d*[a-f])[0-9a-f]{7,}\b"
    r"|[▁-█]+"
    r"|[-+]?\d+(?:[.,]\d+)*(?:e[-+]\d+)?(?: ?[num]?s\b)?"
)

# In place of the clock, Python counts its calls. So the examples' verdicts do not depend on the machine.
STEADY_CLOCK = """
import sys, time
events = 0
def count(frame, event, argument):
    global events
    events += 1
def perf_counter():
    sys.setprofile(count)
    return events * 1e-7
time.perf_counter = perf_counter
"""


@dataclass
class Step:
    command: str
    shown: str
    printed: str = ""
    status: int = -1


def steps_of(text):
    steps = []
    for language, body, hidden in BLOCK.findall(text):
        if hidden:
            steps.append(Step(hidden, "...\n"))
        elif language == "console":
            steps += [Step(*found) for found in COMMAND.findall(body)]
        elif name := FILE_NAME.match(body):
            save = f"mkdir -p $(dirname {name[1]}) && cat > {name[1]} <<'END_OF_FILE'\n{body}END_OF_FILE"
            steps.append(Step(save, ""))
    return steps


def run(steps, folder, env):
    # `echo $?` in the next step must see this one's status.
    ending = f"\nlast=$?; echo {END}$last; (exit $last)\n"
    script = "".join(step.command + ending for step in steps)
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    printed = subprocess.run(["bash", "-c", script], cwd=folder, env=env, text=True, timeout=600, **options)
    outcomes = re.findall(rf"(.*?){END}(\d+)\n", printed.stdout, re.DOTALL)
    for step, (output, status) in zip(steps, outcomes, strict=True):
        step.printed, step.status = output, int(status)


def steadied(text):
    """A line that is only a number, such as an exit status, stays as it is."""
    lines = (" ".join(line.split()) for line in text.splitlines() if line.strip())
    return [line if line.isdigit() else VARYING.sub("N", line) for line in lines]


def is_as_shown(step):
    """`...` stands for any lines, or within a line for any text."""
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, re.split(r" ?\.\.\. ?", line))) + "\n"
        for line in steadied(step.shown)
    )
    may_fail = step.shown not in ("", "...\n")
    printed = "".join(line + "\n" for line in steadied(step.printed))
    return (may_fail or step.status == 0) and re.fullmatch(pattern, printed) is not None
