"""Jobs on worker processes, so that no question holds the GIL while a card waits, and any can be stopped."""

import json
import os
import secrets
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Literal

import psutil
from joblib.externals.loky.backend.context import LokyContext
from joblib.externals.loky.backend.process import LokyProcess
from pebble import ProcessPool

from guinote.analysis.parallel.processes import children_deaf_to_ctrl_c, end_with
from guinote.analysis.parallel.progress import watched
from guinote.engine import limits
from guinote.engine.errors import InputError, collected_warnings
from guinote.engine.messages import Message, language, message
from guinote.web.wording import RefusedError, in_each_language, plainly

# Each lane runs one job at a time, so that a hint never waits for a review, nor a review for a question.
Lane = Literal["advice", "review", "question"]
Outcome = Mapping[str, Mapping[str, Any]]  # by language: a "result" and its "warnings", or an "error"

_KEPT = 64  # jobs that have ended, for a page that is reloaded
_STOPPED_SHORT = message("The work stopped short. Try again, with fewer games if memory is scarce.")
_TOO_LONG = message("It was stopped after {limit} seconds. Ask for fewer games.")

_reports: Connection  # in a worker, where it tells its progress


class _Context(LokyContext):
    """Unlike `spawn`, loky does not run the user's script again. Nor may a module in their folder shadow ours."""

    Process = partial(LokyProcess, env={"PYTHONSAFEPATH": "1"})


@dataclass
class Job:
    """One piece of work. Its `order` stays on the server: that of a hint holds every hidden card."""

    order: str
    lane: Lane
    label: Message
    task: Callable[[], Outcome]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    outcome: Outcome = field(default_factory=dict)
    progress: float | None = None
    future: Future[Outcome] | None = None
    worker: int | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    def wait(self) -> Outcome:
        self.ended.wait()
        return self.outcome


class Jobs:
    """The jobs of one server. `cores` is how many each may use."""

    def __init__(self, cores: int | None) -> None:
        self._cores = cores
        self._lock = threading.RLock()
        self._jobs: dict[str, Job] = {}
        self._pools: dict[Lane, ProcessPool] = {}
        self._retired: list[ProcessPool] = []  # only joining a pool ends its worker, which its own threads cannot do
        self.closed = False
        reader, self._reports = _Context().Pipe(duplex=False)
        threading.Thread(target=self._note_progress, args=[reader], daemon=True).start()

    def submit(
        self, lane: Lane, label: Message, task: Callable[..., Outcome], *arguments: Any, again: bool = False
    ) -> Job:
        """Queue `task(*arguments, jobs=cores)`. Asked twice it is one job, unless that is over and wanted `again`."""
        order = json.dumps([task.__name__, *arguments], default=repr)
        with self._lock:
            for job in self._jobs.values():
                if job.order == order and (not job.ended.is_set() or (job.state == "done" and not again)):
                    return job
            if len(self._in_hand(lane)) >= limits.WAITING_JOBS:
                busy = message("There are {limit} of these in hand already, which is the limit. Wait for one to end.")
                raise RefusedError(429, busy(limit=limits.WAITING_JOBS))
            for old in [job for job in self._jobs.values() if job.ended.is_set()][:-_KEPT]:
                del self._jobs[old.id]
            job = Job(order, lane, label, partial(task, *arguments, jobs=self._cores))
            self._jobs[job.id] = job
            if self.closed:
                self.cancel(job)
            self._start_next(lane)
            return job

    def find(self, id: str) -> Job:
        if job := self._jobs.get(id):
            return job
        raise RefusedError(404, message("The server no longer has that question: it may have been restarted."))

    def status(self, job: Job) -> dict[str, Any]:
        """What the page may know of a job, and of the one that it waits `behind`."""
        with self._lock:
            status = {"id": job.id, "state": job.state, "progress": job.progress, **job.outcome.get(language(), {})}
            if job.state == "waiting":
                first = self._in_hand(job.lane)[0]
                status["behind"] = {"id": first.id, "label": str(first.label)}
            return status

    def cancel(self, job: Job) -> None:
        """The pool ends the worker, but knows nothing of a compiler that it has started."""
        with self._lock:
            if job.ended.is_set():
                return
            job.state = "cancelled"
            job.ended.set()
            with suppress(psutil.Error):
                for child in psutil.Process(job.worker).children(recursive=True) if job.worker else ():
                    child.kill()
            if job.future:
                job.future.cancel()
            self._start_next(job.lane)

    def close(self) -> None:
        """Stop every job and every worker."""
        with self._lock:
            self.closed = True
            for job in self._jobs.values():
                self.cancel(job)
        for pool in self._pools.values():
            pool.stop()
        for pool in (*self._pools.values(), *self._retired):
            pool.join()
        self._reports.close()

    def _in_hand(self, lane: Lane) -> list[Job]:
        return [job for job in self._jobs.values() if job.lane == lane and not job.ended.is_set()]

    def _start_next(self, lane: Lane) -> None:
        """One at a time, since a pool can cancel what it has been handed only by killing its worker."""
        for job in self._in_hand(lane)[:1]:
            if job.state == "waiting" and not self.closed:
                with children_deaf_to_ctrl_c():
                    job.future = self._pool(lane).schedule(_carry_out, [job.id, job.task], timeout=limits.JOB_SECONDS)
                job.state = "running"
                job.future.add_done_callback(partial(self._end, job))

    def _end(self, job: Job, future: Future[Outcome]) -> None:
        with self._lock:
            if job.ended.is_set():
                return
            if (error := future.exception()) is None:
                job.outcome = future.result()
            else:
                why = _TOO_LONG(limit=limits.JOB_SECONDS) if isinstance(error, TimeoutError) else _STOPPED_SHORT
                job.outcome = in_each_language(lambda: {"error": str(why)})
            job.state = "failed" if "error" in job.outcome[language()] else "done"
            job.ended.set()
            self._start_next(job.lane)

    def _pool(self, lane: Lane) -> ProcessPool:
        """A pool gives up if its worker is killed while idle."""
        if lane not in self._pools or not self._pools[lane].active:
            if lane in self._pools:
                self._pools[lane].stop()
                self._retired.append(self._pools[lane])
            start = (os.getpid(), self._reports, lane)
            self._pools[lane] = ProcessPool(1, initializer=_start_worker, initargs=start, context=_Context())
        return self._pools[lane]

    def _note_progress(self, reader: Connection) -> None:
        with reader, suppress(EOFError, OSError):
            while True:
                id, worker, progress = reader.recv()
                if job := self._jobs.get(id):
                    job.worker, job.progress = worker, progress


def _start_worker(server: int, reports: Connection, lane: Lane) -> None:
    """Reviews run unasked, so they give way to whatever is waited for."""
    global _reports
    _reports = reports
    end_with(server)
    if lane == "review":
        with suppress(psutil.AccessDenied):  # it is lower already
            psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))


def _carry_out(id: str, task: Callable[[], Outcome]) -> Outcome:
    def report(_: object, done: int, total: int | None) -> None:
        _reports.send((id, os.getpid(), done / total if total else None))

    report(None, 0, None)
    try:
        with watched(report), collected_warnings(silent=True):
            return task()
    except InputError as error:
        refused = error
        return in_each_language(lambda: {"error": plainly(refused)})
    except Exception:
        traceback.print_exc()
        raise
