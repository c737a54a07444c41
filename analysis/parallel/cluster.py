"""Chunks of games played on a dask.distributed cluster."""

import asyncio
import hashlib
import logging
import pkgutil
import sys
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

import guinote
from guinote.analysis.extras import needing
from guinote.analysis.parallel.pools import Task, Timed, WorkersLostError, pack, play_packed
from guinote.engine.errors import InputError, quoted, warn
from guinote.engine.messages import message

CONNECT_SECONDS = 6
WORKERLESS_SECONDS = 30
LONGEST_CHUNK_SECONDS = 5
_NO_WORKERS = message("The scheduler at {address} has no workers. Start some with `dask worker {address}`.")


def digest(folders: list[Path]) -> str:
    """Of the modules in these folders, whatever their line endings."""
    modules = [
        (path.relative_to(folder).as_posix(), path.read_bytes().replace(b"\r\n", b"\n"))
        for folder in folders
        for path in folder.rglob("*.py")
    ]
    return hashlib.sha256(ascii(sorted(modules)).encode()).hexdigest()[:8]


_PACKAGES = (find_spec(f"guinote.{layer}") for layer in ("engine", "analysis", "reports"))
_FOLDERS = [Path(package.origin).parent for package in _PACKAGES if package and package.origin]

# What a worker must share with us to run our functions: the sources, and Python's minor version.
BUILD = f"guinote {guinote.__version__} ({digest(_FOLDERS)}), Python {sys.version_info.major}.{sys.version_info.minor}"


class Cluster:
    """The workers of a scheduler, given by its address or by a dask Client. dask replays the chunks of a lost one."""

    def __init__(self, cluster: Any) -> None:
        self._owned = isinstance(cluster, str)
        self._client = _connect(cluster) if self._owned else cluster
        if not hasattr(self._client, "nthreads"):
            raise InputError(
                message("cluster must be a scheduler's address or a dask Client, not {given}.", given=quoted(cluster))
            )
        self._counted_at = 0.0
        self._threads = 0
        self._had_workers = self._count_threads() > 0
        self._empty_since: float | None = None

    @property
    def size(self) -> int:
        return max(self._count_threads(), 1)

    @property
    def chunk_seconds(self) -> float:
        """Longer on a larger cluster, to spare the scheduler. Ctrl-C does not wait for a chunk that plays elsewhere."""
        return min(max(0.5, self.size / 40), LONGEST_CHUNK_SECONDS)

    def begin(self, task: Task) -> None:
        # Asked through the standard library, since the worker may have no guinote at all.
        for worker, found in self._client.run(pkgutil.resolve_name, f"{__name__}:BUILD", on_error="return").items():
            if not isinstance(found, OSError):
                _check_build(worker, found, BUILD)
        self._task = pack(task)

    def submit(self, games: range) -> Any:
        key = f"guinote-{uuid4().hex}"
        return self._client.submit(_play, BUILD, self._task, games.start, games.stop, key=key)

    def collect(self, future: Any) -> Timed:
        """An adaptive cluster starts its workers only once it has chunks. With a Client, they may wait in a queue."""
        from distributed import KilledWorker

        while True:
            try:
                played: Timed = future.result(timeout=1)
            except TimeoutError:
                self._check_workers()
            except KilledWorker:
                raise WorkersLostError(message("Several of the cluster's workers died on the same games")) from None
            except CancelledError:
                raise WorkersLostError(message("The scheduler was lost or restarted")) from None
            else:
                return played

    def abandon(self, futures: list[Any]) -> None:
        for future in futures:
            future.release()

    def close(self) -> None:
        if self._owned:
            self._client.close(timeout=1)

    def _count_threads(self) -> int:
        """Workers come and go, but asking the scheduler for every chunk would slow it."""
        if not self._threads or time.monotonic() > self._counted_at + 1:
            try:
                self._threads = sum(self._client.nthreads(callback_timeout=CONNECT_SECONDS).values())
            except (OSError, RuntimeError, AttributeError):
                raise WorkersLostError(message("The scheduler no longer answers")) from None
            self._counted_at = time.monotonic()
        return self._threads

    def _check_workers(self) -> None:
        now = time.monotonic()
        if self._count_threads():
            self._had_workers, self._empty_since = True, None
        elif self._empty_since is None:
            self._empty_since = now
            if not self._had_workers and not self._owned:
                warn(message("The cluster has no workers yet, so this waits for some."))
        elif now > self._empty_since + WORKERLESS_SECONDS:
            if self._had_workers:
                raise WorkersLostError(message("The cluster has lost all its workers"))
            if self._owned:
                raise InputError(_NO_WORKERS(address=self._client.scheduler.address))


def _connect(address: str) -> Any:
    with needing("cluster"):
        from distributed import Client

    for logger in ("distributed", "distributed.client"):  # they log a traceback for each error that they raise
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    remedy = message("Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786.")
    if not address.strip():
        raise InputError(message("The cluster's address is empty. {remedy}", remedy=remedy))
    try:
        apart = ThreadPoolExecutor(1)  # from the event loop that a notebook runs
        apart.submit(asyncio.run, _greet(address)).result()
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        problem = message(
            "No scheduler answered at {address} in {seconds} seconds. {remedy}",
            address=address,
            seconds=CONNECT_SECONDS,
            remedy=remedy,
        )
    except Exception as error:  # a malformed address, or something there that is no scheduler
        problem = message(
            "Cannot use the cluster at {address}: {reason}. {remedy}",
            address=quoted(address),
            reason=error,
            remedy=remedy,
        )
    raise InputError(problem)


async def _greet(address: str) -> None:
    """A Client waits for ever on a port that accepts and says nothing, and is slow to let go after a failure."""
    from distributed import Security, rpc

    async with asyncio.timeout(CONNECT_SECONDS):
        async with rpc(address, connection_args=Security().get_connection_args("client")) as scheduler:
            if (await scheduler.identity())["type"] != "Scheduler":
                raise ValueError(message("what answers there is not a scheduler"))


def _check_build(worker: str, found: object, wanted: str) -> None:
    if found != wanted:
        has = found if isinstance(found, str) else message("no guinote, or an older one")
        raise InputError(
            message(
                "The worker {worker} has {found}. Install {wanted} there, from the same sources as here, or stop it.",
                worker=worker,
                found=has,
                wanted=wanted,
            )
        )


def _play(wanted: str, task: bytes, start: int, stop: int) -> Timed:
    """A worker may have joined since the run began, so each chunk checks again before it unpacks any code."""
    from distributed import get_worker

    _check_build(get_worker().address, BUILD, wanted)
    return play_packed(task, range(start, stop))
