"""Self-play: the engine plays a net's games, and tapes each of its decisions with the inputs that it was shown."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.commands.train.curriculum import STRANGERS, Lesson
from guinote.analysis.commands.train.features import Bytes, Encoding
from guinote.engine.compiler.programs import net_seats
from guinote.engine.compiler.recipe import MEMORIES, Recipe
from guinote.engine.compiler.syntax import Mind
from guinote.engine.kernel.net import layout
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.nets.file import Net
from guinote.engine.nets.packing import packed
from guinote.engine.play.driver import Dealer
from guinote.engine.policy.naming import Side, side
from guinote.engine.policy.policy import Policy
from guinote.engine.table import Table, new_dealer

COMPANY = 24  # inputs that tell the critic who else is at the table
_TAPE = 1 << 14  # rows, to begin with


class Decisions(NamedTuple):
    """Taped decisions, game by game and in order. Rewards are side 0's, from each decision up to the next."""

    tape: Grid
    shared: Bytes
    occasions: Numbers  # equal where the table, seat and situation are, and so `shared` is
    company: Bytes
    won: NDArray[Any]  # 1 or -1 at a game's last decision
    gained: NDArray[Any]  # points of margin
    ends: NDArray[np.bool_]

    def part(self, rows: slice | Numbers) -> "Decisions":
        return Decisions._make(each[rows] for each in self)


class _Seated(NamedTuple):
    dealer: Dealer
    pupils: list[int]  # their rows in `Nets.seats`
    company: Bytes


class School:
    """Plays lessons with a net whose weights keep changing. A table is compiled once, and has them written into it."""

    def __init__(self, first: Net, encoding: Encoding, rival: Side | None, teacher: Policy | None = None) -> None:
        """The net is taped as it explores or, with a `teacher`, as it watches that policy's rules play."""
        # A net of its own, and unchecked, since its bytes at each table are overwritten.
        self._net = Net(
            first.name, first.header.model_copy(update={"rules": {}, "memories": [*MEMORIES, "forgets"]}), first.arrays
        )
        self._encoding, self._rival, self._teacher = encoding, rival, teacher
        self._pupils: dict[Mind, Policy] = {}
        self._tables: dict[Lesson, _Seated] = {}
        self._tape = np.zeros((_TAPE, layout.TAPE_SIZE), np.int64)

    def play(self, net: Net, lessons: list[Lesson], seed: int, games: range) -> Decisions:
        """An equal share of the games at each lesson, mixed together."""
        weights, each = packed(net)[0], -(-len(games) // len(lessons))
        parts = [
            self._taped(self._seated(lesson), weights, seed, some, mano=number % 2)
            for number, lesson in enumerate(lessons)
            if (some := games[number * each : (number + 1) * each])
        ]
        tape, shared, company, winners, margins = map(np.concatenate, zip(*parts, strict=True))
        numbers = tape[:, layout.TAPE_GAME] - games.start
        order = np.argsort(numbers % each * len(lessons) + numbers // each, kind="stable")
        tape, numbers = tape[order], numbers[order]
        ends = np.diff(numbers, append=-1) != 0
        margin = tape[:, layout.TAPE_SCORES] - tape[:, layout.TAPE_SCORES + 1]
        gained = np.where(ends, margins[numbers], np.roll(margin, -1)) - margin
        occasions = numbers // each << 32 | tape[:, layout.TAPE_SEAT] << 16 | tape[:, layout.TAPE_SITUATION]
        won = ends * (1 - 2 * winners[numbers])
        return Decisions(tape, shared[order], occasions, company[order], won, gained, ends)

    def _taped(self, table: _Seated, weights: NDArray[np.int8], seed: int, games: range, mano: int) -> tuple[Any, ...]:
        nets = table.dealer.program.nets
        nets.weights[nets.seats[table.pupils[0], layout.PLANE_ROWS] :][: len(weights)] = weights
        while True:
            self._tape[0, 0] = 0
            program = table.dealer.program._replace(nets=nets._replace(tape=self._tape))
            summary = table.dealer._replace(program=program).play(seed, games, mano)
            if (rows := self._tape[0, 0] + 1) <= len(self._tape):
                break
            self._tape = np.zeros((2 * rows, layout.TAPE_SIZE), np.int64)
        tape = self._tape[1:rows].copy()
        shared = self._encoding.shared(nets.settings, tape[:, layout.TAPE_SEAT], tape[:, layout.TAPE_SITUATION])
        company = table.company[tape[:, layout.TAPE_SIDE]]
        return tape, shared, company, summary["winner"], summary["score_0"] - summary["score_1"]

    def _pupil(self, mind: Mind) -> Policy:
        if mind not in self._pupils:
            recipe = self._teacher._recipe if self._teacher else Recipe()
            self._pupils[mind] = Policy(self._net.name, "", replace(recipe, mind=mind, nets=(self._net,)))
        return self._pupils[mind]

    def _seated(self, lesson: Lesson) -> _Seated:
        if lesson not in self._tables:
            ours, theirs = map(self._pupil, lesson.minds)
            partner = _stranger(lesson.partner).policies if lesson.partner else ()
            rivals = self._rival or (_stranger(lesson.rival) if lesson.rival else Side((theirs,)))
            dealer = new_dealer(Table(lesson.rules, (Side((ours, *partner)), rivals)))
            strategies = net_seats(((ours._strategy,), tuple(each._strategy for each in rivals.policies)))
            pupils = [seat for seat, each in enumerate(strategies) if each.nets[0].net is self._net]
            dealer.program.nets.seats[pupils, layout.MODE] = layout.WATCHING if self._teacher else layout.EXPLORING
            self._tables[lesson] = _Seated(dealer, pupils, _company(lesson))
        return self._tables[lesson]


_stranger = cache(side)


def _company(lesson: Lesson) -> Bytes:
    """[side, input]: the other side's memory, and any stranger beside or against the mover."""
    company = np.zeros((2, COMPANY), np.uint8)
    for viewer in (0, 1):
        company[viewer, MEMORIES.index(lesson.minds[1 - viewer].memory)] = not lesson.rival
        if lesson.partner:
            company[viewer, 5 + 5 * viewer + STRANGERS.index(lesson.partner)] = 1
    if lesson.rival:
        company[0, 15 + STRANGERS.index(lesson.rival)] = 1
    return company
