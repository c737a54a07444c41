"""A job queue on worker processes, so that no question holds the GIL while a card waits, and any can be stopped."""

import json
import os
import secrets
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import psutil

from guinote.engine import limits
from guinote.engine.messages import Message, language, message
from guinote.web.refusals import RefusedError

# Each lane runs one job at a time, so that a hint never waits for a review, nor a review for a question.
Lane = Literal["advice", "review", "question"]

_KEPT = 64  # jobs that have ended, for a page that is reloaded


class _Worker:
    """A process that runs `guinote.web.work.worker`, and is spoken to in lines of JSON."""

    def __init__(self) -> None:
        # -P keeps modules in the working folder from shadowing ours; its own session keeps Ctrl-C for the server.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "guinote.web.work.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=os.name == "posix",
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def replies(self, order: str) -> Iterator[dict[str, Any]]:
        """What it says after an order. They run out only if it dies."""
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError):
            self._process.stdin.write(order.encode() + b"\n")
            self._process.stdin.flush()
            for line in self._process.stdout:
                yield json.loads(line)

    def kill(self) -> None:
        """Stop it, and any compiler that it has started."""
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True) if self.alive else ():
                child.kill()
        self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:
            pass


@dataclass
class Job:
    """One piece of work. Its `outcome` holds a result or an error for each language."""

    order: str
    lane: Lane
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["waiting", "running", "done", "failed", "cancelled"] = "waiting"
    progress: float | None = None
    outcome: Mapping[str, Mapping[str, Any]] | None = None
    failure: Message | None = None
    worker: _Worker | None = None

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    def status(self) -> dict[str, Any]:
        """What the page may know of it. The order stays here: that of a hint holds every hidden card."""
        status = {"id": self.id, "state": self.state, "progress": self.progress}
        if self.failure:
            return status | {"error": str(self.failure)}
        return status | dict(self.outcome[language()] if self.outcome else {})


class Jobs:
    """The jobs of one server. `cores` is how many each may use."""

    def __init__(self, cores: int | None) -> None:
        self._cores = cores
        self._lock = threading.Lock()
        self._jobs: dict[str, Job] = {}
        self._lanes: dict[Lane, ThreadPoolExecutor] = {}
        self._idle: list[_Worker] = []
        self._closed = False

    def submit(self, lane: Lane, task: str, arguments: Mapping[str, Any], *, again: bool = False) -> Job:
        """Queue one of the worker's tasks. Asked twice, it is the same job, unless it is done and wanted `again`."""
        order = json.dumps({"task": task, "arguments": arguments, "cores": self._cores})
        with self._lock:
            for job in self._jobs.values():
                if job.order == order and (job.active or (job.state == "done" and not again)):
                    return job
            if sum(job.active and job.lane == lane for job in self._jobs.values()) >= limits.WAITING_JOBS:
                raise RefusedError(
                    429,
                    message(
                        "There are {limit} of these in hand already, which is the limit. Wait for one, or cancel it.",
                        limit=limits.WAITING_JOBS,
                    ),
                )
            for old in [job for job in self._jobs.values() if not job.active][:-_KEPT]:
                del self._jobs[old.id]
            if self._closed:
                return Job(order, lane, state="cancelled")
            job = Job(order, lane)
            self._jobs[job.id] = job
            self._lanes.setdefault(lane, ThreadPoolExecutor(1, f"guinote-{lane}")).submit(self._run, job)
            return job

    def find(self, name: str) -> Job:
        if job := self._jobs.get(name):
            return job
        raise RefusedError(
            404, message("The server no longer has that question: it may have been restarted. Ask again.")
        )

    def stop(self, job: Job, failure: Message | None = None) -> None:
        """Cancel a job, or with a `failure` give it up."""
        with self._lock:
            if job.active:
                job.failure, job.state = failure, "failed" if failure else "cancelled"
                if job.worker:
                    job.worker.kill()

    def close(self) -> None:
        """Stop every job and every worker."""
        with self._lock:
            self._closed = True
        for job in self._jobs.values():
            self.stop(job)
        for lane in self._lanes.values():
            lane.shutdown()
        while self._idle:
            self._idle.pop().close()

    def _run(self, job: Job) -> None:
        try:
            with self._lock:
                if not job.active:
                    return None
                worker = job.worker = self._free_worker()
                job.state = "running"
        except OSError:
            return self.stop(
                job,
                message(
                    "The work stopped short; the server's terminal may say why. Try again, with fewer games if memory "
                    "is scarce."
                ),
            )
        alarm = threading.Timer(
            limits.JOB_SECONDS,
            self.stop,
            [
                job,
                message(
                    "It was stopped after {limit} seconds, which is the limit here. Ask for fewer games, or run the "
                    "command in a terminal.",
                    limit=limits.JOB_SECONDS,
                ),
            ],
        )
        alarm.daemon = True
        alarm.start()
        try:
            for reply in worker.replies(job.order):
                job.progress = reply.get("progress", job.progress)
                with self._lock:
                    if "outcome" in reply and job.active:
                        job.outcome, job.state, job.worker = reply["outcome"], reply["state"], None
                        return self._idle.append(worker)
            self.stop(
                job,
                message(
                    "The work stopped short; the server's terminal may say why. Try again, with fewer games if memory "
                    "is scarce."
                ),
            )
            return worker.close()
        finally:
            alarm.cancel()

    def _free_worker(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).alive:
                return worker
            worker.close()
        return _Worker()
