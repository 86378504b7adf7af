"""Gives each fuzz target its seeds, among which is what fuzzing has found. It needs no clang."""

from pathlib import Path

import pytest

SEEDS = Path(__file__).parent / "seeds"
TARGETS = sorted(folder.name for folder in SEEDS.iterdir())


def replay(work, *arguments):
    return work.tool("../tests/fuzz-replay", *arguments, env={"TMPDIR": str(work.folder)}, errors="replace")


def test_every_target_has_seeds(work):
    """A new reader is a target at once, so this fails until it has a sample."""
    assert sorted(replay(work).out.split()) == TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_properties_hold_of_the_seeds(work, target):
    seeds = sorted((SEEDS / target).iterdir())
    assert replay(work, target, *seeds).err.count("replaying ") == len(seeds) > 0
