"""time_fla.py, with stand-ins for PyTorch and flash-linear-attention."""

import json
import runpy
import sys
from unittest import mock

import pytest
from kernel_programs import PROJECT


@pytest.fixture
def peer(monkeypatch, tmp_path):
    """One mock is both libraries, so that it has their calls in order."""
    libraries = mock.MagicMock()
    libraries.cuda.Event().elapsed_time.return_value = 1.5
    results = tmp_path / "results.jsonl"
    monkeypatch.setenv("KERNLAP_RESULTS", str(results))
    for name in ("torch", "fla.ops"):
        monkeypatch.setitem(sys.modules, name, libraries)

    def run(variants):
        arguments = f"time_fla.py linattn --shape B1_T8_H1_D8 --variant {variants}"
        monkeypatch.setattr(sys, "argv", arguments.split())
        status = runpy.run_path(str(PROJECT / "kernels/linattn/gpu/time_fla.py"))["main"]()
        return status, [json.loads(line)["row"] for line in results.read_text().splitlines()]

    return libraries, run


def test_a_refused_variant_does_not_cost_the_later_ones(peer, capsys):
    libraries, run = peer
    libraries.chunk_simple_gla.side_effect = RuntimeError("not on Hopper\nand more")
    assert run("retention,simple_gla,kda_fused") == (1, ["retention", "retention-bwd", "kda_fused"])
    assert capsys.readouterr().err == "simple_gla: RuntimeError: not on Hopper\n"


def test_the_time_to_launch_a_call_is_hidden_behind_a_wait(peer):
    libraries, run = peer
    assert run("kda_fused") == (0, ["kda_fused"])
    sample = ["empty().zero_", "cuda._sleep", "cuda.Event().record", "chunk_kda", "cuda.Event().record"]
    calls = [name for name, _, _ in libraries.mock_calls if name in sample]
    assert calls[-len(sample) :] == sample
