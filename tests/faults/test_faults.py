"""Whatever strikes a tool: nothing acknowledged is lost, nothing half-written is read as whole, and running
it again completes the job.

KERNLAP_FAULTS=all tries every point, and a number is the seed of another sample.
"""

import os
import random
import subprocess
import time

import pytest
from drills import AT_A_PATH, BEHIND_A_URL, Upload, put_behind_url
from servers.cutter import Cutter

CHOICE = os.environ.get("KERNLAP_FAULTS", "1")
EVERYTHING = CHOICE == "all"
IN_THE_SHORT_RUN = ("Golden", "Shard", "FirstUpload", "Prune", "Dashboard", "Fetch-url")
UNSUPPORTED = 77


def long_run_only(test):
    test.__test__ = EVERYTHING
    return test


def sample(points, few, many=None):
    count = (many or len(points)) if EVERYTHING else few
    return random.Random(CHOICE).sample(points, min(count, len(points)))


def try_each(drill, points, strike):
    failures = []
    for point in points:
        drill.reset()
        try:
            drill.check(strike(point))
        except (AssertionError, subprocess.SubprocessError, ValueError) as failure:
            failures.append(f"at {point}: {failure!r:.600}")
    print(f"{len(points)} trials")
    assert not failures, f"{len(failures)} of {len(points)}:\n" + "\n".join(failures[:8])


def outcome(process):
    process.out, process.err = process.communicate(timeout=120)
    return process


CASES = {kind.__name__: (kind, False) for kind in AT_A_PATH}
CASES |= {f"{kind.__name__}-url": (kind, True) for kind in BEHIND_A_URL}


@pytest.fixture(params=CASES if EVERYTHING else IN_THE_SHORT_RUN)
def drill(request, work, serve):
    kind, behind_url = CASES[request.param]
    drill = kind(work)
    if behind_url:
        put_behind_url(drill, serve)
    return drill.rehearse()


def test_a_fault_at_a_call_that_changes_the_disk(work, drill):
    def strike(point):
        tool, *options = drill.command()
        # The private copy's disk would be waited for, as a server is.
        impatient = {"KERNLAP_NETWORK_TIMEOUT": "1s"} if point[0] == "full" else {}
        return outcome(
            work.start("../tests/inject-fault", *point, work.build / "bin" / tool, *options, env=impatient)
        )

    drill.reset()
    unharmed = strike(("kill", 0))
    if unharmed.returncode == UNSUPPORTED:
        pytest.skip("this kernel or container has no seccomp listeners")
    assert unharmed.returncode == 0, unharmed.err
    calls = list(enumerate(unharmed.err.splitlines()[-1], 1))
    tears = [("tear", n) for n, kind in calls if kind == "w"]
    assert tears
    points = tears + [(fault, n) for fault in ("kill", "full", "error") for n, _ in calls]
    try_each(drill, sample(points, 2), strike)


# Puts the files of folder $1 on a tmpfs with $2 free pages, runs the command, and puts what it leaves back.
ON_A_SMALL_DISK = """
start=$PWD disk=$1 pages=$2; shift 2
cd "$disk" && mount -t tmpfs -o size=8m none "$disk" && cp -a . "$disk" || exit 77
fallocate -l $(($(stat -f -c '(%f - '$pages') * %S' "$disk"))) "$disk/filler" || exit 77
(cd "$start" && exec "$@"); status=$?
rm "$disk/filler" && find . -mindepth 1 -delete && cp -a "$disk/." . && exit $status
"""


@long_run_only
def test_a_disk_that_really_fills(work, drill):
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"], check=False).returncode:
        pytest.skip("this system has no mount namespaces")
    disk = work.folder if drill.store == "store" else work / "tmp"

    def strike(pages):
        tool, *options = drill.command()
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", ON_A_SMALL_DISK, "sh", disk, pages]
        command += [work.build / "bin" / tool, *options]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        env = work.env | {"KERNLAP_NETWORK_TIMEOUT": "1s"}
        return outcome(subprocess.Popen(list(map(str, command)), cwd=work.folder, env=env, **streams))

    for enough in (2**power for power in range(10)):
        drill.reset()
        if (status := strike(enough).returncode) == 0:
            break
    assert status == 0
    drill.reset()
    assert strike(0).returncode == 3
    try_each(drill, sample(range(enough), 0, 32), strike)


@long_run_only
@pytest.mark.parametrize("age", [0, -86400], ids=["fresh", "from the future"])
def test_a_lock_that_stays_is_waited_for_and_then_broken(work, age):
    drill = Upload(work).rehearse()
    drill.reset()
    os.utime(work / work.write("store/refs/kernlap/2020-02.lock", ""), (time.time() - age,) * 2)
    work.tool(*drill.command())
    assert drill.look() == drill.after


@long_run_only
def test_a_kill_at_a_random_moment(work, drill):
    def strike(seconds):
        process = work.start(*drill.command())
        time.sleep(seconds)
        process.kill()
        return outcome(process)

    drill.reset()
    began = time.monotonic()
    work.tool(*drill.command())
    usual = time.monotonic() - began
    try_each(drill, [random.uniform(0, usual) for _ in range(50)], strike)


@pytest.mark.parametrize("kind", BEHIND_A_URL if EVERYTHING else [Upload])
def test_a_connection_that_drops_after_any_byte(work, serve, kind):
    drill = kind(work)
    relay = serve(Cutter(put_behind_url(drill, serve)))
    drill.store = f"{relay.url}/store"
    drill.rehearse()

    def strike(offset):
        relay.cut_after(offset, rudely=offset and offset % 2)
        ended = work.tool(*drill.command())  # one drop is no reason to give up
        relay.limit = None
        return ended

    drill.reset()
    strike(None)
    try_each(drill, sample(range(relay.seen), 1, 200), strike)
