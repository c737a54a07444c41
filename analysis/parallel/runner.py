"""Map a function over ranges of games, on threads, processes or a cluster."""

import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, Self, TypeVar

from guinote.analysis.parallel.pools import QUEUED_PER_WORKER, Pool, Task, Threads, WorkersLostError, pack
from guinote.analysis.parallel.processes import Processes
from guinote.analysis.parallel.progress import progress_bar
from guinote.engine import limits
from guinote.engine.errors import located
from guinote.engine.inputs.spelling import parse_games, parse_whole
from guinote.engine.messages import Text, message
from guinote.engine.table import Table

T = TypeVar("T")

_MAX_GROWTH = 8
_MAX_DEATHS = 3  # in a row; by then it is the chunk that kills the workers


def default_games(tables: Iterable[Table]) -> int:
    """How many games to play at each table when nobody says."""
    return min(table.usual_games for table in tables)


def games_to_play(games: int | str | None, tables: Iterable[Table]) -> int:
    """The number of games that the user asked for, or else the default."""
    return default_games(tables) if games is None else parse_games(games)


def usable_cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


class Runner:
    """The workers of one command. They start when first needed, and end with the `with` block."""

    def __init__(self, jobs: int | None = None, cluster: Any = None, *, progress: bool = True) -> None:
        with located("jobs"):
            self._jobs = None if jobs is None else parse_whole(jobs, 1, limits.JOBS)
        self._cluster, self._progress = cluster, progress
        self._pools: dict[Callable[[Any], Pool], Pool] = {}

    @property
    def jobs(self) -> int:
        """How many of this machine's cores may be used."""
        self._jobs = self._jobs or usable_cores()
        return self._jobs

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._pools:
            self._pools.popitem()[1].close()

    def map(
        self,
        task: Callable[[range], T],
        count: int,
        tables: Sequence[Table],
        label: Text = "",
        largest: int | None = None,
        stops: Sequence[int] = (),
    ) -> Generator[tuple[range, T], None, None]:
        """Yield `task(games)` for chunks that cover `range(count)`, in order, with only a few played ahead.

        `tables` are those that the task plays. A chunk ends at each of `stops`, where the caller may break off; its
        other bounds depend on the clock, so nothing else may depend on them.
        """
        smallest = min(map(_smallest_chunk, tables), default=1024)
        pool = self._pool(task, tables, one_chunk=count <= min(smallest, largest or count) and not stops)
        pool.begin(task)
        chunks = _Chunks(count, stops, smallest, largest or count)
        queue: deque[tuple[range, Any]] = deque()
        # The first chunk goes alone: it compiles the policies for all the threads, and gives the pace.
        ahead, deaths = 1, 0
        with progress_bar(label, None if stops else count, wanted=self._progress) as show:
            try:
                while True:
                    while len(queue) < ahead and (games := chunks.take(pool.size)):
                        queue.append((games, pool.submit(games)))
                    if not queue:
                        return
                    try:
                        result, seconds = pool.collect(queue[0][1])
                    except BrokenExecutor as error:
                        deaths += 1
                        if deaths == _MAX_DEATHS:
                            raise WorkersLostError(
                                message("Workers died {count} times on the same games", count=deaths)
                            ) from error
                        pool.abandon([future for _, future in queue])
                        queue = deque((games, pool.submit(games)) for games, _ in queue)
                        continue
                    games, _ = queue.popleft()
                    ahead, deaths = QUEUED_PER_WORKER * pool.size, 0
                    chunks.pace(len(games), seconds / pool.chunk_seconds)
                    show(games.stop)
                    yield games, result
            finally:
                pool.abandon([future for _, future in queue])

    def _pool(self, task: Task, tables: Sequence[Table], one_chunk: bool) -> Pool:
        kind: Callable[[Any], Pool]
        needs_python = any(table.needs_python for table in tables)
        if self._cluster is not None:
            from guinote.analysis.parallel.cluster import Cluster

            kind = Cluster
        elif one_chunk and not needs_python:  # counting the cores takes longer than playing it
            kind = _one_thread
        else:
            kind = Processes if self.jobs > 1 and needs_python and _travels(task) else Threads
        if kind not in self._pools:
            workers: Any = self._jobs if self._cluster is None else self._cluster
            self._pools[kind] = kind(workers)
        return self._pools[kind]


def _one_thread(_: object) -> Pool:
    return Threads(1)


def _travels(task: Task) -> bool:
    """A Python policy that holds a lock or an open file cannot go to another process, but it can still play here."""
    try:
        pack(task)
    except (pickle.PicklingError, TypeError):
        return False
    return True


def _smallest_chunk(table: Table) -> int:
    """That of its slowest player."""
    return min(player.smallest_chunk for player in table.players if player.steps_in == table.slow)


class _Chunks:
    """Cuts the games into chunks that each take about as long as the pool likes."""

    def __init__(self, count: int, stops: Sequence[int], smallest: int, largest: int) -> None:
        self._stops = deque(sorted({*(stop for stop in stops if stop < count), count}))
        self._start, self._count = 0, count
        self._size, self._smallest, self._largest = smallest, smallest, largest

    def take(self, workers: int) -> range:
        """The next chunk, empty at the end. The last ones shrink, so that all the workers finish together."""
        size = min(self._size, (self._count - self._start) // (2 * workers))
        size = min(max(size - size % self._smallest, self._smallest), self._largest)
        if self._start == self._stops[0] < self._count:
            self._stops.popleft()
        games = range(self._start, min(self._start + size, self._stops[0]))
        self._start = games.stop
        return games

    def pace(self, games: int, time_taken: float) -> None:
        """Learn from a chunk of so many games, whose time is given as a multiple of the time wanted."""
        self._size = int(min(games / max(time_taken, 1e-6), _MAX_GROWTH * self._size + self._smallest))
