"""Many blocks stepped in lockstep as one wide block, so that each numpy call serves thousands of games."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import batches, deal_loop, interpreter, layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Batch, Blocks, Grid, Logs, Numbers, Program, new_block
from guinote.engine.play.block import Block

_WIDTH = 64 * LANES  # more is no faster
GIVEN = at.HAND  # the column in which `applied` puts its sets


class _Across:
    """The columns of all the blocks, end to end. Reading gives a copy; write with `[column, lanes]`."""

    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return self[index[0]][index[1]]
        rows = self.blocks[:, index]
        return rows.flatten() if rows.ndim == 2 else rows.swapaxes(0, 1).reshape(-1, len(rows) * LANES)

    def __setitem__(self, index: tuple[int, Numbers], values: Numbers | int) -> None:
        column, lanes = index
        self.blocks[lanes // LANES, column, lanes % LANES] = values


class Stack(Block):
    """A `Block` of any number of lanes, for players that never hand its columns to the kernel."""

    def __init__(self, rules: Rules, program: Program, batch: Batch, games: Numbers, logs: Logs) -> None:
        """Shuffles and deals for these games of the batch. `logs` has a log for each block of them."""
        super().__init__(rules, program)
        self._batch, self._logs, self.deal = batch, list(logs), batch.deal
        self._games = np.split(games, range(LANES, len(games), LANES))
        self._going_on = list(range(len(self._games)))
        self._use(_new_blocks(len(self._games), program.height))
        for block, seated, log in zip(self._blocks, self._games, self._logs, strict=True):
            entry(batches.seat_games)(block, batch, seated)
            entry(deal_loop.open_deal)(block, program, self.settings, self.vueltas, log)

    def store(self) -> None:
        """Writes its games to the batch's summary."""
        for block, seated in zip(self._blocks, self._games, strict=True):
            entry(batches.store_games)(block, self._batch, len(seated))

    def probe(self, program: Program) -> Grid:
        if program.height > len(self._blocks[0]):
            taller = _new_blocks(len(self._blocks), program.height)
            taller[:, : len(self._blocks[0])] = self._across.blocks
            self._use(taller)
        decide, state = _unchecked(interpreter.decide), (program, self.settings, self.vueltas, self.trick, self.moment)
        for number in self._going_on:
            decide(self._blocks[number], *state)
        return self._across[at.REGISTERS : program.height]

    def _use(self, blocks: Blocks) -> None:
        self._blocks, self._across = list(blocks), _Across(blocks)
        self.columns = self._across  # type: ignore[assignment]

    def _go(self, moments: int, stop: int) -> None:
        proceed = _unchecked(deal_loop.proceed)
        state = self.program, self.settings, self.vueltas, self.trick, self.moment, moments, stop
        reached = {number: proceed(self._blocks[number], *state, self._logs[number]) for number in self._going_on}
        self._going_on = [number for number, moment in reached.items() if moment != at.ENDED]
        self.moment, self.step = max(reached.values()), stop


def play_stacked(
    rules: Rules, program: Program, overrule: Callable[[Block], None], batch: Batch, games: Numbers, logs: Logs
) -> None:
    """Plays one deal of these games, with `overrule` called at each moment of each stack."""
    for start in range(0, len(games), _WIDTH):
        stop = start + _WIDTH
        stack = Stack(rules, program, batch, games[start:stop], logs[start // LANES : stop // LANES])
        while not stack.ended:
            overrule(stack)
            stack.proceed()
        stack.store()


def applied(program: Program, rules: Rules, sets: Numbers) -> Numbers:
    """What a probe that reads only the column GIVEN makes of each of these sets."""
    blocks = np.empty((-(-len(sets) // LANES), program.height, LANES), np.int64)
    blocks[:, at.ZERO], blocks[:, GIVEN] = 0, np.resize(sets, (len(blocks), LANES))
    decide, settings = _unchecked(interpreter.decide), settings_of(rules)
    for block in blocks:
        decide(block, program, settings, 0, 0, 0)
    return blocks[:, at.REGISTERS].flatten()[: len(sets)]


def _new_blocks(count: int, height: int) -> Blocks:
    return new_block(count * height).reshape(count, height, LANES)


@cache
def _unchecked(function: Callable[..., Any]) -> Callable[..., Any]:
    """An entry point without numba's check of its arguments' types, which takes several times as long as a step."""
    compiled: Any = entry(function)
    return compiled.get_overload(compiled.signatures[0])
