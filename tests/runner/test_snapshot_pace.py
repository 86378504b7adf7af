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
