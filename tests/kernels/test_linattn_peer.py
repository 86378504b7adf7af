"""time_fla.py, with stand-ins for PyTorch and flash-linear-attention."""

import fcntl
import json
import runpy
import subprocess
import sys
from unittest import mock

import pytest
from kernel_programs import PROJECT

PEER = PROJECT / "kernels/linattn/gpu/time_fla.py"
SMALL = ("linattn", "--shape", "B1_T8_H1_D8")


@pytest.fixture
def peer(monkeypatch, tmp_path):
    """One mock is both libraries, so that it has their calls in order."""
    libraries = mock.MagicMock()
    libraries.cuda.Event().elapsed_time.return_value = 1.5
    results = tmp_path / "results.jsonl"
    monkeypatch.setenv("KERNLAP_RESULTS", str(results))
    libraries.__version__ = "1"
    for name in ("torch", "fla", "fla.ops", "triton", "triton.testing"):
        monkeypatch.setitem(sys.modules, name, libraries)

    def run(*arguments):
        results.write_text("")
        monkeypatch.setattr(sys, "argv", ["time_fla.py", *arguments])
        assert runpy.run_path(str(PEER))["main"]() == 0
        return [json.loads(line) for line in results.read_text().splitlines()]

    return libraries, run


def test_a_refused_backward_costs_only_its_own_row(peer):
    libraries, run = peer
    libraries.autograd.grad.side_effect = RuntimeError("not on Hopper\nand more")
    lines = run(*SMALL, "--variant", "simple_gla,kda_fused", "--path", "plain")
    assert [(line["row"], line.get("metric") or line["reason"]) for line in lines] == [
        ("simple_gla", "time"),
        ("simple_gla", "wall"),
        ("simple_gla-bwd", "RuntimeError: not on Hopper"),
        ("kda_fused", "time"),
        ("kda_fused", "wall"),
    ]


def test_the_time_to_launch_a_call_is_hidden_from_the_samples_but_not_from_wall(peer):
    libraries, run = peer
    run(*SMALL, "--variant", "kda_fused")
    sample = ["empty().zero_", "cuda._sleep", "cuda.Event().record", "chunk_kda", "cuda.Event().record"]
    calls = [name for name, _, _ in libraries.mock_calls if name in sample]
    assert calls == 30 * sample + 25 * ["chunk_kda"]


def test_retentions_decays_are_made_before_the_timing(peer):
    libraries, run = peer
    run(*SMALL, "--variant", "retention")
    libraries.tensor.assert_called_once_with([pytest.approx(-0.0317487)], device="cuda")
    assert libraries.chunk_simple_gla.call_args.kwargs["g_gamma"] is libraries.tensor()


def test_preparing_starts_a_process_for_each_variant_of_each_shipped_line(peer, monkeypatch):
    libraries, run = peer
    libraries.cuda.mem_get_info.return_value = (80 << 30, 80 << 30)
    started = []
    monkeypatch.setattr(subprocess, "call", started.append)
    checks = (PEER.parent / "checks").read_text().splitlines()
    lines = [line.partition(" ")[2] for line in checks if line.startswith("compare ")]
    assert run("--prepare", *lines) == []
    tasks = {(command[command.index("--shape") + 1], command[-3]) for command in started}
    assert len(tasks) == len(started) and len({variant for _, variant in tasks}) == 9
    assert {shape for shape, _ in tasks} == {line.split()[2] for line in lines}


def test_tuning_compiles_at_any_time_but_tries_only_in_its_turn(peer, tmp_path):
    libraries, run = peer
    lock, locked = tmp_path / "lock", []
    lock.touch()

    def kernel():
        with lock.open() as other:
            try:
                fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
                locked.append(False)
            except BlockingIOError:
                locked.append(True)

    libraries.do_bench = lambda call, **_: call()
    libraries.chunk_kda.side_effect = lambda **_: libraries.do_bench(kernel, quantiles=[0.5])
    assert run(*SMALL, "--variant", "kda_fused", "--tune", str(lock)) == []
    assert locked == [False, True]


def test_it_says_when_it_is_not_installed():
    done = subprocess.run([sys.executable, "-I", "-S", PEER, "--prepare"], capture_output=True, text=True)
    assert done.returncode == 77 and "cannot be imported" in done.stderr
