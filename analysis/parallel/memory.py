"""How much more memory this process may take, and how to live within a `ulimit -v`."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_WORKER_BYTES = 300 * 2**20  # of addresses: a thread's stack, its own heap and its chunks, and as much again to spare


def free_bytes() -> int:
    """The least that the machine, a `ulimit` and a container each leave."""
    import psutil

    free, used = [psutil.virtual_memory().available], psutil.Process().memory_info()
    if limit := _address_limit():
        free.append(limit - used.vms)
    free += [limit - used.rss for limit in cgroup_limits()]
    return max(int(min(free)), 0)


def cgroup_limits(root: Path = Path("/")) -> list[int]:
    """The memory limits of this process's control groups, v1 or v2, and of all the groups above them."""
    groups = ["0::/"]  # a container sees its own group as the root, whatever path it is told
    with suppress(OSError, ValueError):
        groups += (root / "proc/self/cgroup").read_text(encoding="utf-8").splitlines()
    found = []
    for _, controllers, group in (line.split(":", 2) for line in groups):
        if controllers and "memory" not in controllers.split(","):
            continue
        name, path = "memory.limit_in_bytes" if controllers else "memory.max", Path(group.lstrip("/"))
        for folder in (path, *path.parents):
            with suppress(OSError, ValueError):  # "max" is no limit
                found.append(int((root / "sys/fs/cgroup" / controllers / folder / name).read_text(encoding="ascii")))
    return found


def threads_that_fit(wanted: int) -> int:
    """No more threads than a `ulimit` has room for."""
    return min(wanted, max(free_bytes() // _WORKER_BYTES, 1)) if _address_limit() else wanted


def reserve_sparingly() -> None:
    """Even unused addresses count against a `ulimit`: Arrow reserves 1 GB of them, and OpenBLAS 40 MB a core."""
    if _address_limit():
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        if arrow := sys.modules.get("pyarrow"):  # it has read the environment already
            arrow.set_memory_pool(arrow.system_memory_pool())


def _address_limit() -> int | None:
    if sys.platform != "linux":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit
