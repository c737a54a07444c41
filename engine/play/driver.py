"""The driver: plays a range of games to their ends, a deal at a time, in full blocks."""

import threading
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.fast.deals import play_deals
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Batch, Logs, Numbers, Program, Room, new_block
from guinote.engine.play.state import StateBatch

Summary = dict[str, NDArray[np.int16]]


class Round(NamedTuple):
    """The same deal of all games that needed it: their places in the range, summaries before and after, and logs."""

    games: Numbers
    before: NDArray[np.int16]
    after: NDArray[np.int16]
    logs: Logs


class _ThreadBlocks(threading.local):
    """Each thread's blocks, kept because fresh memory would cost as much as a thousand games."""

    def __init__(self) -> None:
        self._places = np.empty(_BLOCKS * LANES, np.int64)
        self._shuffles = new_block(_SHUFFLES * at.SHUFFLE_SIZE).reshape(_SHUFFLES, -1, LANES)
        self._columns = new_block(0)

    def of(self, height: int) -> Room:
        if len(self._columns) < _BLOCKS * height:
            self._columns = new_block(_BLOCKS * height)
        blocks = self._columns[: _BLOCKS * height].reshape(_BLOCKS, height, LANES)
        blocks[:, at.ZERO] = 0
        return Room(blocks, self._places, self._shuffles)


_BLOCKS, _SHUFFLES = 12, 512
WIDTH = 64 * LANES  # games stepped from Python at a time: more is no faster
_room = _ThreadBlocks()


class Dealer(NamedTuple):
    """A program and its rules. `overrule`, if any, may change the decision at each moment."""

    rules: Rules
    program: Program
    overrule: Callable[[StateBatch], None] | None = None

    def play(
        self, seed: int, games: range, mano: int, rounds: list[Round] | None = None, deals: int | None = None
    ) -> Summary:
        """The summary of each game, or of its first `deals`. Given a list of `rounds`, also logs every deal into it."""
        summary = np.zeros((at.SUMMARY_END, len(games)), np.int16)
        summary[at.WINNER], summary[at.NEXT_MANO] = NOBODY, mano
        log_rows = 0 if rounds is None else at.LOG_TRICK + at.LOG_TRICK_ROWS * settings_of(self.rules).tricks
        for deal, unfinished in enumerate(islice(_unfinished(summary), deals)):
            logs = np.empty((-(-len(unfinished) // LANES), log_rows, LANES), np.int16)
            before = None if rounds is None else summary[:, unfinished]
            self.deal(Batch(seed, games.start, mano, deal, summary), unfinished, logs)
            if rounds is not None and before is not None:
                rounds.append(Round(unfinished, before, summary[:, unfinished], logs))
        return dict(zip(at.SUMMARY, summary, strict=True))

    def deal(self, batch: Batch, games: Numbers, logs: Logs) -> None:
        """Plays the batch's deal of these games into its summary. `logs` has one for each block of them."""
        if self.overrule is None:
            entry(play_deals)(_room.of(self.program.height), self.program, settings_of(self.rules), batch, games, logs)
            return
        for start in range(0, len(games), WIDTH):
            some, their_logs = games[start : start + WIDTH], logs[start // LANES : (start + WIDTH) // LANES]
            states = StateBatch.seeded(self.rules, self.program, batch, some, their_logs)
            self.play_on(states)
            states.store(batch)

    def play_on(self, states: StateBatch, tricks: int = 40) -> None:
        """Steps some games until their deal ends, or has had so many tricks."""
        while not states.ended and states.trick < tricks:
            if self.overrule:
                self.overrule(states)
            states.step()


def _unfinished(summary: NDArray[np.int16]) -> Iterator[Numbers]:
    """The games still without a winner, for as long as there are any; at first, all of them."""
    yield np.arange(summary.shape[1])
    while len(games := np.flatnonzero(summary[at.WINNER] == NOBODY)):
        yield games
