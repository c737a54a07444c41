"""Self-play: the engine plays a net's games, and tapes each of its decisions with the inputs that it was shown."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.commands.train.features import INPUTS, Bytes, Floats
from guinote.analysis.commands.train.model import ENCODING, HALVINGS, SEATING, SET, WIDTH, Weights, quantised
from guinote.analysis.commands.train.tables import RULE_LISTS, TrainingTable
from guinote.engine.compiler.programs import net_seats
from guinote.engine.compiler.recipe import MEMORIES, Recipe
from guinote.engine.compiler.syntax import Mind
from guinote.engine.kernel.jit.compiler import njit
from guinote.engine.kernel.net import forward, layout
from guinote.engine.kernel.net.dense import APART
from guinote.engine.kernel.net.forward import TILE
from guinote.engine.kernel.net.memory import put, scratch
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.nets.file import Arrays, Net
from guinote.engine.nets.header import FORMAT, Header
from guinote.engine.nets.packing import packed
from guinote.engine.play.driver import Dealer
from guinote.engine.policy.naming import Side, side
from guinote.engine.policy.policy import Policy
from guinote.engine.table import Table, new_dealer

# The critics' inputs on who is at the table: the other side's memory, the rule lists, and each side's failings.
_PARTNER, _THEIR_PARTNER, _RIVAL, _SLIPS, _THEY_SLIP, UNCOUNTED = 5, 10, 15, 20, 21, 22
_ROWS_A_GAME = 64  # on a tape, to begin with
_ANY_TABLE = Header(
    format=FORMAT, inputs=INPUTS, rules={}, memories=[*MEMORIES, "forgets", "uncounted"], games=0, seed=0
)


def net_in_training(name: str, arrays: Arrays) -> Net:
    """It warns of no table, since it is there to learn."""
    return Net(name, _ANY_TABLE, arrays)


class Decisions(NamedTuple):
    """Taped decisions, game by game and in order. Rewards are side 0's, from each decision up to the next."""

    tape: Grid
    shared: Bytes  # see `Encoding.shared`
    seating: Bytes
    values: Floats  # the critic's, for the mover
    needs: Grid  # [decision, side]: the points that are left to the target
    won: NDArray[Any]  # 1 or -1 at a game's last decision
    gained: NDArray[Any]  # points of margin
    ends: NDArray[np.bool_]


class CompiledTable(NamedTuple):
    """A table that is compiled once, and has each new set of weights written into it."""

    dealer: Dealer
    weights: NDArray[np.int8]  # the net's part of the program's
    seating: Bytes  # [side, input]


class SelfPlay:
    def __init__(self, weights: Weights, rival: Side | None, teacher: Policy | None = None) -> None:
        """The net is taped as it explores or, with a `teacher`, as it watches that policy's rules play."""
        self._net, self._rival, self._teacher = net_in_training("net", quantised(weights)[0]), rival, teacher
        self._player, self.seated = cache(self._new_player), cache(self._seat)

    def _new_player(self, mind: Mind) -> Policy:
        recipe = self._teacher._recipe if self._teacher else Recipe()
        return Policy(self._net.name, "", replace(recipe, mind=mind, nets=(self._net,)))

    def _seat(self, table: TrainingTable) -> CompiledTable:
        ours, theirs = map(self._player, table.minds)
        partner = _rule_list(table.partner).policies if table.partner else ()
        rivals = self._rival or (_rule_list(table.rival) if table.rival else Side((theirs,)))
        dealer = new_dealer(Table(table.rules, (Side((ours, *partner)), rivals)), keep=True)
        strategies = net_seats(((ours._strategy,), tuple(each._strategy for each in rivals.policies)))
        nets, seats = dealer.program.nets, [at for at, each in enumerate(strategies) if each.nets[0].net is self._net]
        nets.seats[seats, layout.MODE] = layout.WATCHING if self._teacher else layout.EXPLORING
        return CompiledTable(dealer, nets.weights[nets.seats[0, layout.PLANE_ROWS] :], _seating(table))


_rule_list = cache(side)


def _seating(table: TrainingTable) -> Bytes:
    inputs = np.zeros((2, SEATING), np.uint8)
    for row, (ours, theirs) in zip(inputs, (table.minds, table.minds[::-1]), strict=True):
        row[_SLIPS], row[UNCOUNTED] = ours.slip > 0, not ours.score
        if not table.rival:
            row[MEMORIES.index(theirs.memory)], row[_THEY_SLIP] = 1, theirs.slip > 0
            row[UNCOUNTED] |= not theirs.score
    if table.partner:
        inputs[[0, 1], np.add([_PARTNER, _THEIR_PARTNER], RULE_LISTS.index(table.partner))] = 1
    if table.rival:
        inputs[0, _RIVAL + RULE_LISTS.index(table.rival)] = 1
    return inputs


def play(
    weights: Weights, tables: list[tuple[CompiledTable, range]], seed: int, mapped: Callable[..., Iterable[Any]] = map
) -> Decisions:
    """The decisions of those games at each table, by a `map` that may use several threads."""
    actor, critic = (net_in_training("net", arrays) for arrays in quantised(weights))
    playing = packed(actor)[0]
    for table, _ in tables:
        table.weights[: len(playing)] = playing
    manos = (number % 2 for number in range(len(tables)))
    parts = mapped(partial(_decisions, _Critic(critic), seed), *zip(*tables, strict=True), manos)
    return Decisions._make(map(np.concatenate, zip(*parts, strict=True)))


class _Critic:
    """The critic in integers, which the kernel's own layers work out five times as fast as floats."""

    def __init__(self, net: Net) -> None:
        self._weights, self._later = packed(net)
        self._unit, self._first = np.float32(net.arrays["gain"][0] / HALVINGS), self._later.copy()
        self._first[layout.WIDTHS] = WIDTH
        self._first[layout.RANGES : layout.WEIGHTED] = (
            0,
            INPUTS.rows,
            0,
        ) * layout.MOST_NUMBERS  # a tape has each number's row

    def values(self, tape: Grid, settings: NDArray[np.int64], seating: Bytes) -> Floats:
        values, seen = np.empty(len(tape), np.float32), (seating * np.uint8(SET)).view(np.int32)
        _evaluate(tape.T, settings, seen, self._weights.ctypes.data, self._first, self._later, values)
        return values * self._unit


@njit(nogil=True)
def _evaluate(
    tape: Grid, settings: Grid, seating: Grid, weights: int, first: Numbers, later: Numbers, values: Floats
) -> None:
    room, start = scratch(), 0
    while start < len(values):
        seat, situation, slots = tape[layout.TAPE_SEAT, start], tape[layout.TAPE_SITUATION, start], 0
        for at in range(start, min(start + TILE, len(values))):
            if tape[layout.TAPE_SEAT, at] != seat or tape[layout.TAPE_SITUATION, at] != situation:
                break
            put(room + forward.LANE_LIST, slots, at)
            slots += 1
        forward.sum_settings(room, weights, first, settings[seat, situation])
        forward.take_in(room, weights, first, tape, layout.TAPE_PLANES - layout.PLANES, room + forward.LANE_LIST, slots)
        for slot in range(slots):
            at, hidden = start + slot, room + forward.ACTIVATIONS + slot * APART + WIDTH
            for other in range(3):
                for rank in range(10):  # the product spreads four bits over four bytes
                    four = tape[layout.TAPE_HANDS + other, at] >> 4 * rank & 15
                    put(hidden, 10 * other + rank, (four * 0x204081 & 0x1010101) * SET)
            for word in range(SEATING // 4):
                put(hidden, 30 + word, seating[tape[layout.TAPE_SIDE, at], word])
        forward.think(room, weights, later, slots)
        for slot in range(slots):
            values[start + slot] = forward.first_output(forward.last_layer(room, weights, later), slot)
        start += slots


def _decisions(critic: _Critic, seed: int, table: CompiledTable, games: range, mano: int) -> Decisions:
    dealer, nets, rows = table.dealer, table.dealer.program.nets, _ROWS_A_GAME * len(games)
    while True:
        tape = np.zeros((rows * max(dealer.rules.target, 101) // 101, layout.TAPE_SIZE), np.int64)
        program = dealer.program._replace(nets=nets._replace(tape=tape))
        summary = dealer._replace(program=program).play(seed, games, mano)
        if (rows := tape[0, 0] + 1) <= len(tape):
            break
    tape = tape[1:rows]
    order = np.argsort((tape[:, layout.TAPE_GAME] - games.start).astype(np.int16), kind="stable")
    shared, values = ENCODING.shared(nets.settings, tape), critic.values(tape, nets.settings, table.seating)
    tape = tape.take(order, axis=0)
    numbers, scores = tape[:, layout.TAPE_GAME] - games.start, tape[:, layout.TAPE_SCORES :][:, :2]
    ends, margin = np.diff(numbers, append=-1) != 0, scores[:, 0] - scores[:, 1]
    return Decisions(
        tape=tape,
        shared=shared.take(order, axis=0),
        seating=table.seating.take(tape[:, layout.TAPE_SIDE], axis=0),
        values=values[order],
        needs=dealer.rules.target - scores,
        won=ends * (1 - 2 * summary["winner"][numbers]),
        gained=np.where(ends, (summary["score_0"] - summary["score_1"])[numbers], np.roll(margin, -1)) - margin,
        ends=ends,
    )
