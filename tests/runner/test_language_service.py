"""GitHub's own validator, on the action and the workflows."""

import subprocess

from workspace import PROJECT


def findings(kit, *files):
    command = [kit / "node/bin/node", kit / "validate.cjs", *files]
    return subprocess.run(
        command, cwd=PROJECT, check=True, capture_output=True, text=True
    ).stdout.splitlines()


def test_the_action_and_the_workflows_are_valid(kit):
    assert findings(kit, "action.yml", *(PROJECT / ".github/workflows").iterdir()) == []


def test_the_validator_finds_a_mistake_in_each_kind_of_file(kit, work):
    work.write("action.yml", (PROJECT / "action.yml").read_text().replace("continue-on-error", "go-on", 1))
    nightly = (PROJECT / ".github/workflows/nightly.yml").read_text()
    work.write(".github/workflows/nightly.yml", nightly.replace("  suites:", "  suits:"))
    found = "\n".join(findings(kit, work / "action.yml", work / ".github/workflows/nightly.yml"))
    assert "go-on" in found and "suits" in found
