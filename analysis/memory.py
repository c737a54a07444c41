"""How much more memory this process may take."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil


def free_bytes() -> int:
    """The least that the machine, a `ulimit` and a container each leave."""
    free, used = [psutil.virtual_memory().available], psutil.Process().memory_info()
    if sys.platform == "linux":
        if (limit := psutil.Process().rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(limit - used.vms)
        with suppress(OSError, ValueError):
            free.append(int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="ascii")) - used.rss)
    return max(int(min(free)), 0)
