"""How often a job sends, on a simulated clock."""

import json
import subprocess
from itertools import pairwise

import pytest
from workspace import PROJECT


@pytest.mark.parametrize(("hours", "longest_gap"), [(6, 3), (20, 3), (120, 18)])
def test_snapshots_last_to_a_jobs_end_and_stay_well_within_githubs_limit(kit, work, hours, longest_gap):
    command = [kit / "node/bin/node", PROJECT / "tests/runner/simulate-job.cjs", str(hours)]
    minutes = json.loads(subprocess.check_output(command, cwd=work.folder))
    assert len(minutes) <= 400
    assert max(b - a for a, b in pairwise([0, *minutes, hours * 60])) == pytest.approx(longest_gap)


@pytest.mark.parametrize(
    ("retry_after", "wanted"),
    [
        ("20", [[20], "listed"]),
        ("Sun, 01 Mar 2026 08:00:30 GMT", [[30], "listed"]),
        ("soon", [[0.5], "listed"]),
        ("3600", [[], "gave up"]),
    ],
)
def test_the_client_pauses_for_as_long_as_the_service_asks_within_reason(kit, retry_after, wanted):
    command = [kit / "node/bin/node", PROJECT / "tests/runner/simulate-refusal.cjs", retry_after]
    assert json.loads(subprocess.check_output(command)) == wanted
