"""Sets up the host's allocator, and recognizes running out of memory."""

import ctypes
import re
import resource
from contextlib import suppress
from pathlib import Path

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
# The allocators of PyTorch, and those of the vendors' libraries, have no exception in common.
EXHAUSTED = re.compile(r"out of memory|can't allocate memory|not enough memory|ALLOC_?FAILED|bad_alloc", re.I)


def keep_freed_blocks() -> None:
    """Otherwise glibc maps every large tensor afresh, and a step's time is mostly page faults."""
    with suppress(AttributeError):  # another libc
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_MAX, 0)
        mallopt(M_TRIM_THRESHOLD, -1)


def read_bytes(path: str, field: str) -> int:
    return int(Path(path).read_text().partition(f"\n{field}:")[2].split()[0]) * 1024


def limit_to_available() -> None:
    """Makes an allocation fail where Linux would grant it, and later kill this process or another."""
    with suppress(OSError, IndexError):  # without /proc there is nothing to go by
        available = read_bytes("/proc/meminfo", "MemAvailable")
        for path in CONTAINER_LIMITS:
            with suppress(OSError, ValueError):  # absent, or "max"
                available = min(available, int(Path(path).read_text()))
        limit = read_bytes("/proc/self/status", "VmData") + available
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or limit < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))


def is_exhausted(error: Exception) -> bool:
    return isinstance(error, MemoryError) or bool(EXHAUSTED.search(str(error)))
