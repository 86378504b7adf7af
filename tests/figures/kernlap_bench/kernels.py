"""The CPU benchmarks' speed. Each takes turns with its peer, so that a busy spell touches both."""

from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import geometric_mean, median

from .lab import Lab
from .openblas import Sgemm
from .table import Table

THREADS = 2
PROJECT = Path(__file__).resolve().parents[3]
RELEASE_0_1 = "038337e"
TRAINABLE = [
    "vanilla_linear_attn",
    "simple_gla",
    "retention",
    "full_gla",
    "delta_rule",
    "gated_delta_rule",
    "kda",
]
STREAMING_MEMCPY = {"GLIBC_TUNABLES": "glibc.cpu.x86_non_temporal_threshold=0x400000"}
DISPATCH_SHAPES = [
    "T512_H1024_E8_K2",
    "T8192_H4096_E8_K2",
    "T4096_H2048_E128_K8",
    "T8192_H7168_E256_K8 --shard 0/8 --capacity 125%",
]


def throughputs(lab: Lab, *options: object, program: Path | str = "kernlap-cpu") -> dict[str, float]:
    lines = lab.result_lines(program, *options, "--max-time", lab.size("200ms", smoke="1ms"))
    return {line["row"]: line["value"] for line in lines if line.get("metric") == "throughput"}


def linattn(lab: Lab) -> Table:
    shape = lab.size("B2_T1024_H8_D64", smoke="B1_T8_H1_D8")
    sgemm, peak = Sgemm(lab.size(1536, smoke=8), THREADS), 0.0
    runs: dict[str, defaultdict[str, list[float]]] = {
        isa: defaultdict(list) for isa in ("", "--isa=portable")
    }
    for _ in range(lab.size(5, smoke=1)):
        for isa, rates in runs.items():
            for row, rate in throughputs(
                lab, "linattn", "--shape", shape, "--threads", THREADS, *isa.split()
            ).items():
                rates[row].append(rate)
            peak = max(peak, *sgemm.rates(10))
    columns = [
        {
            row.removesuffix("-bwd"): median(each)
            for row, each in rates.items()
            if row.endswith("-bwd") == backward
        }
        for rates in runs.values()
        for backward in (False, True)
    ]
    rows = [
        [f"`{name}`", *(f"{each[name]:.0f}" if name in each else "" for each in columns)]
        for name in columns[0]
    ]
    shares = [geometric_mean(each[name] for name in columns[1]) / peak for each in columns]
    rows.append([f"Share of `sgemm`'s {peak:.0f}", *(f"{share:.0%}" for share in shares)])
    return Table("Linear attention", ["GFLOP/s", "Forward", "`-bwd`", "`portable`", "`-bwd`"], rows)


def build_first_release(lab: Lab) -> Path:
    archive, tree = lab.folder / "release.tar", lab.folder / "release"
    tree.mkdir()
    lab.run("git", "-C", PROJECT, "archive", f"--output={archive}", RELEASE_0_1)
    lab.run("tar", "-xf", archive, "-C", tree)
    lab.run("make", "-C", tree, f"-j{THREADS}", "BUILD=build", "build/bin/kernlap-cpu")
    return tree / "build/bin/kernlap-cpu"


def speedups(lab: Lab, old: Path, shape: str) -> dict[str, float]:
    """Each row's median ratio over pairs of processes, which take turns to go first."""
    programs = [old, lab.programs / "kernlap-cpu"]
    ratios: defaultdict[str, list[float]] = defaultdict(list)
    for pair, variant in product(range(lab.size(9, smoke=1)), TRAINABLE):
        options = ["linattn", "--variant", variant, "--shape", shape, "--threads", THREADS]
        order = (0, 1) if pair % 2 == 0 else (1, 0)
        rates = {side: throughputs(lab, *options, program=programs[side]) for side in order}
        for row, rate in rates[1].items():
            ratios[row].append(rate / rates[0][row])
    return {row: median(each) for row, each in ratios.items()}


def beside_first_release(lab: Lab) -> Table:
    old = lab.programs / "kernlap-cpu" if lab.smoke else build_first_release(lab)
    rows = []
    for shape in lab.size(["B2_T1024_H8_D64", "B1_T4096_H1_D128"], smoke=["B1_T8_H1_D8"]):
        ratios = speedups(lab, old, shape)
        groups = (TRAINABLE, [f"{name}-bwd" for name in TRAINABLE], list(ratios))
        rows.append(
            [f"`{shape}`", *(f"{geometric_mean(ratios[row] for row in each):.2f}" for each in groups)]
        )
    return Table("Beside release 0.1", ["Times as fast at", "Forward", "`-bwd`", "Both"], rows)


def gemm(lab: Lab) -> Table:
    side = lab.size(1024, smoke=16)
    options = ["gemm", "--variant=fp32", f"--shape=M{side}_N{side}_K{side}", "--threads=1"]
    sgemm, ours, direct = Sgemm(side, threads=1), [], []
    for _ in range(lab.size(21, smoke=1)):
        ours.append(throughputs(lab, *options)["fp32"])
        direct.append(median(sgemm.rates(8)))
    rows = [
        ["`kernlap-cpu gemm`", f"{median(ours):.0f}", f"{min(ours):.0f} to {max(ours):.0f}"],
        ["A loop over `cblas_sgemm`", f"{median(direct):.0f}", f"{min(direct):.0f} to {max(direct):.0f}"],
    ]
    return Table("GEMM", ["Timed by", "GFLOP/s", "Range"], rows)


def dispatch(lab: Lab, shape: str, threads: int, env: dict[str, str]) -> dict[str, float]:
    command = ["kernlap-cpu", "ragged-sort", "--phase=dispatch", "--budget=all", "--gather-mebibytes=1"]
    time = lab.size("300ms", smoke="1ms")
    lines = lab.result_lines(
        *command, "--shape", *shape.split(), "--threads", threads, "--max-time", time, env=env
    )
    return {line["metric"]: line["value"] for line in lines if line["row"] == "dispatch" and "value" in line}


def ragged_dispatch(lab: Lab) -> Table:
    rows = []
    for shape, threads in product(lab.size(DISPATCH_SHAPES, smoke=["T8_H16_E4_K2"]), (1, THREADS)):
        usual, streaming = (
            [dispatch(lab, shape, threads, env) for _ in range(lab.size(3, smoke=1))]
            for env in ({}, STREAMING_MEMCPY)
        )
        shares = (f"{median(run['of-memcpy'] for run in runs):.0f}%" for runs in (usual, streaming))
        rows.append(
            [f"`{shape}`", str(threads), f"{median(run['throughput'] for run in usual):.0f}", *shares]
        )
    return Table(
        "Ragged dispatch", ["Shape", "Threads", "GB/s", "Of `memcpy`'s rate", "Of a streaming one's"], rows
    )


def measure(lab: Lab) -> list[Table]:
    return [linattn(lab), beside_first_release(lab), gemm(lab), ragged_dispatch(lab)]
