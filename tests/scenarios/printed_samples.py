"""Small outputs of kernel repositories and GPU tools, laid out as their writers lay them out."""

# The tools print long lines.
# ruff: noqa: E501

import json

from result_samples import indented

NCCL_HEADER = """\
# Collective test starting: all_reduce_perf
#  Rank  0 Group  0 Pid   4711 on node7 device  3 [0000:1b:00] Card A
#
#                                                              out-of-place                       in-place
#       size         count      type   redop    root     time   algbw   busbw  #wrong     time   algbw   busbw  #wrong
#        (B)    (elements)                               (us)  (GB/s)  (GB/s)             (us)  (GB/s)  (GB/s)
"""


def nccl_line(size, time, wrong="0", in_place_time=31.5):
    case = f"{size:12}  {size // 4:12}     float     sum      -1"
    return f"{case}  {time:7}    2.00    3.50  {wrong:>6}  {in_place_time:7}    2.10    3.60       0\n"


def ncu(*launches):
    """Each launch is a kernel, a metric, a unit and a value."""
    header = ["ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Block Size", "Grid Size"]
    lines = [[*header, "Device", "Section Name", "Metric Name", "Metric Unit", "Metric Value"]]
    for number, (kernel, *measured) in enumerate(launches):
        lines.append(
            [number, 4711, "app", "node7", kernel, "(256, 1, 1)", "(8, 1, 1)", 3, "Speed", *measured]
        )
    table = "".join(",".join(f'"{cell}"' for cell in line) + "\n" for line in lines)
    return "==PROF== Connected to process 4711 (/opt/app)\n==PROF== Disconnected from process 4711\n" + table


def ptxas(kernel="_Z4gemmPf", registers=40, spills=0, more=", 4096 bytes smem"):
    return (
        "ptxas info    : 0 bytes gmem\n"
        f"ptxas info    : Compiling entry function '{kernel}' for 'sm_90'\n"
        f"ptxas info    : Function properties for {kernel}\n"
        f"    {spills} bytes stack frame, {spills} bytes spill stores, {spills} bytes spill loads\n"
        f"ptxas info    : Used {registers} registers, used 1 barriers{more}\n"
    )


def cutlass(*results):
    """Each result is a kernel, its disposition, its status and its time."""
    header = "Problem,Provider,OperationKind,Operation,Disposition,Status,m,cta_m,Bytes,Flops,Runtime,GB/s,GFLOPs\n"
    return header + "".join(
        f"1,CUTLASS,gemm,{kernel},{disposition},{status},512,128,1000,2000,{time},{'70.5,9000.5' if time else ','}\n"
        for kernel, disposition, status, time in results
    )


def liger(*results):
    """Each result is a metric, a unit, a value and a GPU."""
    header = (
        "kernel_name,kernel_provider,kernel_operation_mode,metric_name,metric_unit,x_name,x_label,x_value,"
        "y_value_50,y_value_20,y_value_80,extra_benchmark_config_str,gpu_name,timestamp,liger_version\n"
    )
    settings = '"{""M"": 2048, ""dtype"": ""bf16""}"'
    return header + "".join(
        f"norm,liger,full,{metric},{unit},H,hidden,1024,{value},0.1,99.9,{settings},{gpu},2026-03-01 09:00:00,0.8.0\n"
        for metric, unit, value, gpu in results
    )


VLLM_SERVE = {
    "date": "20260301-090000",
    "model_id": "acme/small",
    "num_prompts": 20,
    "request_rate": "inf",
    "max_concurrency": None,
    "completed": 20,
    "total_input_tokens": 2000,
    "request_throughput": 2.5,
    "output_throughput": 320.5,
    "median_ttft_ms": 41.5,
    "std_ttft_ms": 3.0,
}

LLAMA_BENCH = {
    "build_commit": "0a1b2c3",
    "gpu_info": "Card A",
    "model_type": "tiny Q4",
    "n_batch": 2048,
    "main_gpu": 3,
    "n_prompt": 512,
    "n_gen": 0,
    "n_depth": 0,
    "test_time": "2026-03-01T09:00:00Z",
    "avg_ns": 64000000,
    "avg_ts": 8000.5,
}

# Each has a format's name, a file, and the row, params, metric, value and unit that it gives first.
PRESETS = {
    "tritonbench": (
        "(M, N);ours-gbps;ours-latency;ours-accuracy\n(64, 32);12.5;0.25;1.0\naverage;12.5;0.25;1.0\n",
        ("file", {"impl": "ours", "shape": "(64, 32)"}, "time", 0.25, "ms"),
    ),
    "liger": (
        liger(("memory", "MB", 64.5, "Card A"), ("speed", "ms", 0.25, "Card A")),
        (
            "norm",
            {"provider": "liger", "mode": "full", "H": "1024", "M": "2048", "dtype": "bf16"},
            "time",
            0.25,
            "ms",
        ),
    ),
    "flashinfer": (
        "routine,median_time,std_time,tflops,tb_per_sec,backend,top_k,m,top_k,random_seed,repro_command\n"
        "moe,0.25,0.01,14.5,0.5,fa2,,,8,42,bench.py --sizes 1,2\n",
        ("moe", {"backend": "fa2", "top_k": "8"}, "time", 0.25, "ms"),
    ),
    "fla": (
        indented(
            {
                "machine_info": {"gpu_name": "Card A"},
                "results": [{"op": "chunk_gla", "mode": "fwd", "B": 2, "median_ms": 0.25, "p20_ms": 0.2}],
            }
        ),
        ("chunk_gla", {"mode": "fwd", "B": "2"}, "time", 0.25, "ms"),
    ),
    "cutlass": (
        cutlass(("sgemm", "passed", "success", 0.25)),
        ("sgemm", {"Provider": "CUTLASS", "m": "512"}, "time", 0.25, "ms"),
    ),
    "ncu": (
        ncu(
            ("add(float *, int)", "Memory Throughput", "%", "71.5"),
            ("add(float *, int)", "Duration", "usecond", "1,250.5"),
        ),
        ("add(float *, int)", {"grid": "(8, 1, 1)", "block": "(256, 1, 1)"}, "time", 1250.5, "us"),
    ),
    "nccl-tests": (
        NCCL_HEADER + nccl_line(1024, 30.5) + "# Out of bounds values : 0 OK\n",
        (
            "all_reduce_perf",
            {"size": "1024", "type": "float", "redop": "sum", "placement": "out-of-place"},
            "time",
            30.5,
            "us",
        ),
    ),
    "llama-bench": (
        indented([LLAMA_BENCH]),
        ("pp512", {"model": "tiny Q4", "n_batch": "2048"}, "throughput", 8000.5, "tok/s"),
    ),
    "vllm": (
        json.dumps(VLLM_SERVE) + "\n",
        ("acme/small", {"num_prompts": "20", "request_rate": "inf"}, "throughput", 320.5, "tok/s"),
    ),
    "bencher": (
        indented({"ops::add": {"cycles": {"value": 900}, "latency": {"value": 250.5, "lower_value": 240}}}),
        ("ops::add", {}, "time", 250.5, "ns"),
    ),
    "pytorch-v3": (
        indented(
            [
                {
                    "benchmark": {"name": "ops", "dtype": "bf16"},
                    "model": {"name": "add"},
                    "metric": {"name": "latency (ms)", "benchmark_values": [1, 2, 6]},
                }
            ]
        ),
        ("add", {"dtype": "bf16"}, "latency (ms)", 2, "ms"),
    ),
    "cuda-resources": (ptxas(), ("_Z4gemmPf", {"arch": "sm_90"}, "registers", 40, "registers")),
    "triton": (
        "warming up\nscan:\n        N  Ours (ms)  Torch (ms)\n0   128.0   0.250000    0.500000\n1  1024.0   1.250000    2.500000\n",
        ("scan", {"N": "128", "line": "Ours"}, "time", 0.25, "ms"),
    ),
}

# What scripts print for people.
CONSOLES = {
    "flash-attention": """\
Benchmarking FA4 fwd, hdim=128, seqlen_q=8192, seqlen_kv=8192, causal=False, nheads=16, nheads_kv=16

==============================================
  FWD (ms / TFLOPS)
==============================================
     hdim causal batch seqlen              FA4
----------------------------------------------
      128  False     4   8192        1.50/1466
      128   True     4   8192        0.80/1374

==============================================
  BWD (ms / TFLOPS)
==============================================
     hdim causal batch seqlen              FA4
----------------------------------------------
      128  False     4   8192        4.50/1222
""",
    "flash-attention-2": """\
### causal=False, headdim=64, batch_size=32, seqlen=512 ###
Flash2 fwd: 290.50 TFLOPs/s, bwd: 210.25 TFLOPs/s, fwd + bwd: 230.75 TFLOPs/s
Pytorch fwd: 50.50 TFLOPs/s, bwd: 60.25 TFLOPs/s, fwd + bwd: 57.75 TFLOPs/s
### causal=True, headdim=64, batch_size=16, seqlen=1024 ###
Flash2 fwd: 250.50 TFLOPs/s, bwd: 200.25 TFLOPs/s, fwd + bwd: 215.75 TFLOPs/s
Pytorch fwd: 20.50 TFLOPs/s, bwd: 30.25 TFLOPs/s, fwd + bwd: 27.75 TFLOPs/s
""",
    "DeepGEMM": """\
Testing GEMM:
 > Perf (m=   128, n=  2112, k=  7168, 1D2D, layout=NT, BF16, acc=0):   12.5 us |  310 TFLOPS | 1300 GB/s | 1.20x cuBLAS
 > Perf (m=  4096, n=  2112, k=  7168, 1D2D, layout=NT, BF16, acc=0):   95.5 us | 1299 TFLOPS |  650 GB/s | 1.05x cuBLAS
Average speedup over cuBLASLt: 1.122x

Testing m-grouped masked GEMM:
 > Perf (num_groups= 4, expected_m_per_group= 256, n=4096, k=7168, psum=0):   70 us (max:  75 us) |  860 TFLOPS | 1900 GB/s
""",
    "FlashKDA": """\
shape=[8192,96,128] warmup=30 iters=200 repeats=5
  flash_kda (bf16 state) : mean=2.5000 ms, min=2.4000 ms, max=2.7000 ms
  chunk_kda : mean=4.5000 ms, min=4.4000 ms, max=4.9000 ms
varlen shape=[8192,96,128] seq_lens=[4096, 4096] warmup=30 iters=200 repeats=5
  flash_kda (bf16 state) : mean=2.2500 ms, min=2.2000 ms, max=2.3000 ms
  chunk_kda : mean=4.7500 ms, min=4.7000 ms, max=4.8000 ms
""",
    "go": """\
goos: linux
cpu: Some CPU @ 2.50GHz
BenchmarkSort/n=100-16         \t  481203\t      2450 ns/op\t     896 B/op\t       2 allocs/op
BenchmarkSum-16                \t98765432\t        12.50 ns/op\t       0 B/op\t       0 allocs/op
PASS
ok  \texample.invalid/sums\t2.514s
""",
    "markdown": """\
Results of today:

| kernel | n | time (ms) | GB/s |
|:-------|--:|----------:|-----:|
| scan | 512 | **1.25** | 800.5 |
| scan | 1024 | 2.75 ± 0.01 | 750.5 |

That is all.
""",
}
