"""Worker processes, from joblib: a Python policy holds the GIL, so each worker needs an interpreter of its own."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from functools import cache
from threading import Thread
from typing import Any

from guinote.analysis.parallel.pools import Task, Timed, awaited, pack, play_packed
from guinote.engine.table import prepare


class Processes:
    """When one worker dies, all are started again."""

    chunk_seconds = 0.2

    def __init__(self, size: int) -> None:
        self.size = size
        self._executor: Any = None
        self._last: Future[Timed] = Future()

    def begin(self, task: Task) -> None:
        prepare()
        self._task = pack(task)

    def submit(self, games: range) -> Future[Timed]:
        from joblib.externals.loky import ProcessPoolExecutor

        with children_deaf_to_ctrl_c():
            self._executor = self._executor or ProcessPoolExecutor(
                self.size, initializer=_follow, initargs=(os.getpid(), sys.stdout is sys.stderr)
            )
            try:
                self._last = self._executor.submit(play_packed, self._task, games)
            except BrokenExecutor as error:
                self._last = Future()
                self._last.set_exception(error)
        return self._last

    collect = staticmethod(awaited)

    def abandon(self, futures: list[Future[Timed]]) -> None:
        if futures:
            self.close()

    def close(self) -> None:
        executor, self._executor = self._executor, None
        if executor is None:
            return
        # loky trips over a chunk that it has not yet taken in when it kills its workers.
        deadline = time.monotonic() + 0.5
        while not (self._last.running() or self._last.done()) and time.monotonic() < deadline:
            time.sleep(0.001)
        executor.shutdown(kill_workers=True)


def _follow(parent: int, prints_aside: bool) -> None:
    """Print where the parent prints, and end when it ends, even if it was killed and could not say so."""
    if prints_aside:
        with suppress(OSError):
            os.dup2(2, 1)
        sys.stdout = sys.stderr
    end_with(parent)


def end_with(parent: int) -> None:
    """Have this process and those that it started end when `parent` does, even if that is killed."""
    import psutil

    def watch() -> None:
        with suppress(psutil.Error):
            watched = psutil.Process(parent)
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        os._exit(1)

    Thread(target=watch, daemon=True).start()


@contextmanager
def children_deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal interrupts every process of the command. Only the parent should act: it ends the workers itself."""
    if os.name != "posix":
        yield
        return
    _start_trackers()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@cache
def _start_trackers() -> None:
    """Start the processes that tidy up after a pool: early, since that unblocks Ctrl-C, and with no warnings."""
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    before = os.environ.get("PYTHONWARNINGS")
    os.environ["PYTHONWARNINGS"] = "ignore"
    try:
        resource_tracker.ensure_running()
        loky_tracker.ensure_running()
    finally:
        del os.environ["PYTHONWARNINGS"]
        if before is not None:
            os.environ["PYTHONWARNINGS"] = before
