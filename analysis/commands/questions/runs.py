"""Map and reduce for questions: how many games to play, and when to stop."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple, Protocol, Self, TypeVar

from guinote.analysis.experiments.stopping import checkpoints, parse_precision
from guinote.analysis.output.results import Interrupted, Result
from guinote.analysis.parallel.pools import stop_if_abandoned
from guinote.analysis.parallel.runner import Runner
from guinote.engine import limits
from guinote.engine.inputs.spelling import parse_games
from guinote.engine.messages import Text
from guinote.engine.table import Table


class _Sum(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


S = TypeVar("S", bound=_Sum)
R = TypeVar("R", bound=Result)
Task = Callable[[range], list[S]]

PILOT = 1_024  # games that show how common something is
_PATIENCE = 20  # times the usual games, beyond which nobody would wait for something rare


class RunLength(NamedTuple):
    """The `games` and the `precision` asked for, and the games that are `usual` at the table."""

    games: int | None
    precision: float | None
    usual: int

    @classmethod
    def of(cls, table: Table, games: int | str | None, precision: float | str | None) -> "RunLength":
        wanted = None if precision is None else parse_precision(precision)
        return cls(None if games is None else parse_games(games), wanted, table.usual_games)

    @property
    def most(self) -> int:
        return self.games or (limits.GAMES if self.precision else self.usual)

    def is_enough(self, games: int, half_width: float, is_rare: bool) -> bool:
        assert self.precision
        needed = games * (half_width / self.precision) ** 2
        return needed <= games or (is_rare and not self.games and games >= self.usual and needed > _PATIENCE * games)


def in_batches(task: Task[S], size: int) -> Task[S]:
    """The same task, in bounded memory."""
    return partial(_batched, task, size)


def total(task: Task[S], table: Table, games: int, runner: Runner, label: Text = "") -> list[S]:
    with closing(runner.map(task, games, [table], label)) as chunks:
        return reduce(_added, (sums for _, sums in chunks))


def answered(
    task: Task[S],
    table: Table,
    plan: RunLength,
    runner: Runner,
    result: Callable[[S], R],
    half_width: Callable[[S], float],
    is_rare: bool,
) -> R:
    """The result of a task with one sum, once the plan is met. Ctrl-C raises `Interrupted`."""
    stops, so_far = checkpoints(plan.most) if plan.precision else [], None
    try:
        with closing(_running(task, table, plan.most, runner, stops)) as run:
            for games, so_far in run:
                if games in stops and plan.is_enough(games, half_width(so_far), is_rare):
                    break
    except KeyboardInterrupt:
        if so_far is None:
            raise
        raise Interrupted(replace(result(so_far), partial=True)) from None
    assert so_far is not None
    return result(so_far)


def _running(
    task: Task[S], table: Table, games: int, runner: Runner, stops: Sequence[int]
) -> Generator[tuple[int, S], None, None]:
    so_far = None
    with closing(runner.map(task, games, [table], stops=stops)) as chunks:
        for played, (found,) in chunks:
            so_far = found if so_far is None else so_far + found
            yield played.stop, so_far


def _batched(task: Task[S], size: int, games: range) -> list[S]:
    def one(start: int) -> list[S]:
        stop_if_abandoned()
        return task(games[start : start + size])

    size = -(-len(games) // -(-len(games) // size))  # no small batch at the end, whose lanes would be half empty
    return reduce(_added, map(one, range(0, len(games), size)))


def _added(earlier: list[S], later: list[S]) -> list[S]:
    return [first + second for first, second in zip(earlier, later, strict=True)]
