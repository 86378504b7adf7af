"""Builds small profiler traces. Times are in microseconds."""

import itertools
import json

correlations = itertools.count(1)


def event(category, name, start, duration, thread=1, **args):
    place = (
        {"pid": 0, "tid": 7}
        if category in ("kernel", "gpu_memcpy", "gpu_memset")
        else {"pid": 9, "tid": thread}
    )
    return {"ph": "X", "cat": category, "name": name, "ts": start, "dur": duration, "args": args} | place


def kernel(name, start, duration, **args):
    return event("kernel", name, start, duration, **args)


def launched(at, name, start, duration, thread=1, call="cudaLaunchKernel"):
    correlation = next(correlations)
    return [
        event("cuda_runtime", call, at, 1, thread, correlation=correlation),
        kernel(name, start, duration, correlation=correlation),
    ]


def operator(name, start, duration=10, dims=None, thread=1, **args):
    return event("cpu_op", name, start, duration, thread, **args | ({"Input Dims": dims} if dims else {}))


def mm(at, duration, m=8, name="gemm"):
    """An m x 4 x 2 matmul, whose kernel starts 10 after its operator."""
    return [operator("aten::mm", at, dims=[[m, 2], [2, 4]]), *launched(at + 2, name, at + 10, duration)]


def calls(*durations, start=0, **more):
    return [item for i, duration in enumerate(durations) for item in mm(start + 1000 * i, duration, **more)]


def trace(events, rank=None, world_size=None):
    ranks = {} if rank is None else {"distributedInfo": {"rank": rank, "world_size": world_size}}
    return json.dumps({"traceEvents": events} | ranks)
