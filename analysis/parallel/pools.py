"""What a pool of workers does, and the usual one: threads."""

import pickle
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from functools import lru_cache
from threading import Event
from typing import Any, Protocol

from guinote.analysis.parallel.memory import threads_that_fit
from guinote.engine.table import prepare

Task = Callable[[range], Any]
Timed = tuple[Any, float]  # what a task returned, and the seconds that it took

QUEUED_PER_WORKER = 2  # one chunk being played and one waiting, which is as many as loky takes in at once

_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


class WorkersLostError(OSError):
    """The workers keep dying or cannot be reached, so the run cannot go on."""


class Pool(Protocol):
    """Workers that play the chunks of one task at a time."""

    @property
    def chunk_seconds(self) -> float:
        """How long a chunk should take."""

    @property
    def size(self) -> int:
        """How many chunks can be played at once."""

    def begin(self, task: Task) -> None:
        """Take up a task."""

    def submit(self, games: range) -> Any:
        """Queue a chunk, and return its future."""

    def collect(self, future: Any) -> Timed:
        """Wait for a chunk. Raises `BrokenExecutor` if all the queued chunks have been lost."""

    def abandon(self, futures: list[Any]) -> None:
        """Give up these chunks without waiting for them."""

    def close(self) -> None:
        """Let the workers go."""


def stop_if_abandoned() -> None:
    """Called by a long task between its steps, so that a thread does not play on after Ctrl-C."""
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise CancelledError


def play_timed(task: Task, games: range) -> Timed:
    """Play a chunk on a worker."""
    prepare()
    start = time.perf_counter()
    return task(games), time.perf_counter() - start


def pack(task: Task) -> bytes:
    """A task as data, with the code of any function that a worker could not import."""
    import cloudpickle

    return bytes(cloudpickle.dumps(task))


def play_packed(task: bytes, games: range) -> Timed:
    """Play a chunk on a worker in another process."""
    return play_timed(_unpack(task), games)


_unpack = lru_cache(maxsize=4)(pickle.loads)


def awaited(future: Future[Timed]) -> Timed:
    """The result of a chunk played on this machine."""
    # A wait without a timeout is deaf to Ctrl-C on Windows, and wherever the signal lands on another thread.
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


class Threads:
    """The kernel releases the GIL, so threads use every core and spare each worker its imports."""

    chunk_seconds = 0.2

    def __init__(self, size: int) -> None:
        prepare()
        self.size = threads_that_fit(size)
        self._executor = ThreadPoolExecutor(self.size, "guinote")

    def begin(self, task: Task) -> None:
        self._task, self._abandoned = task, Event()

    def submit(self, games: range) -> Future[Timed]:
        return self._executor.submit(copy_context().run, self._play, self._task, games, self._abandoned)

    @staticmethod
    def _play(task: Task, games: range, abandoned: Event) -> Timed:
        _abandoned.set(abandoned)
        return play_timed(task, games)

    collect = staticmethod(awaited)

    def abandon(self, futures: list[Future[Timed]]) -> None:
        self._abandoned.set()
        for future in futures:
            future.cancel()

    def close(self) -> None:
        self._executor.shutdown(wait=False)
