"""How much memory this process may use."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_CONTAINERS_LIMIT = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


@cache
def memory_limit() -> int:
    """In bytes: the machine's, or less in a container or under `ulimit -v`."""
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINERS_LIMIT:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_bytes()))
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return int(min(limit for limit in limits if limit > 0))


def gigabytes(size: int) -> str:
    return f"{size / 1e9:,.2f} GB"
