"""Plays games under a probe, and gathers the turns that it marks."""

import threading
from itertools import count
from typing import NamedTuple

import numpy as np

from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Batch, Grid, Numbers, Program, Summaries, new_block
from guinote.engine.kernel.watch import structs as to
from guinote.engine.kernel.watch.deals import MOST_TURNS, resume, watch_deals
from guinote.engine.kernel.watch.structs import Watch
from guinote.engine.play.driver import Round
from guinote.engine.play.state import StateBatch, no_logs, state_columns, undecided
from guinote.engine.queries.probes import Probe
from guinote.engine.table import Table, dealer_of


class Watched(NamedTuple):
    """What a probe found, in no useful order. `fields` and `states` last until this thread next watches any games."""

    fields: Grid  # the rows of `Watch.turns`, with each GAME counted from the first of the range
    states: Grid
    columns: Numbers  # of a state
    summary: Summaries
    first_deals: Summaries  # the summary as it stood after them


class _Buffers(threading.local):
    """Each thread's arrays, kept because the system is slow to hand out fresh memory."""

    def __init__(self) -> None:
        self.turns = self.states = np.empty((0, 0), np.int64)

    def fit(self, fields: int, columns: int, filled: Numbers, spare: int) -> None:
        turns, states = filled.tolist()
        if len(self.turns) != fields or self.turns.shape[1] < turns + spare:
            # Rows a power of two apart would compete for the same lines of the processor's cache.
            old, self.turns = self.turns, np.empty((fields, 2 * (turns + spare) + 8), np.int64)
            if turns:
                self.turns[:, :turns] = old[:, :turns]
        if self.states.shape[1] != columns or len(self.states) < states + spare:
            old, self.states = self.states, np.empty((2 * (states + spare), columns), np.int64)
            if states:
                self.states[:states] = old[:states]


_buffers = _Buffers()


def watch(
    table: Table, probe: Probe, seed: int, games: range, rounds: list[Round] | None = None, *, whole: bool = True
) -> Watched:
    """The turns of these games, which seat 0 begins. Given a list of `rounds`, also logs every deal into it.

    Unless they must be `whole`, games may end once they have shown their turns, and how the deals of those kept end.
    """
    dealer = dealer_of(table)
    program, winners, columns = dealer.program, np.empty(0, np.int64), state_columns(dealer.program.reads)
    if rounds is not None or probe.replays or table.slow:
        rounds = [] if rounds is None else rounds
        winners = dealer.play(seed, games, 0, rounds)["winner"].astype(np.int64)
        program = undecided()
    program = program._replace(reads=dealer.program.reads | probe.program.reads)
    block, filled = new_block(max(program.height, probe.program.height)), np.zeros(2, np.int64)
    summary = np.zeros((at.SUMMARY_END, len(games)), np.int16)
    summary[at.WINNER] = NOBODY
    whole = whole or bool(rounds) or probe.tricks(vueltas=True) > 0
    tricks = -1 if whole else probe.tricks(vueltas=False)
    for deal in count() if whole else [0]:
        if not len(waiting := np.flatnonzero(summary[at.WINNER] == NOBODY)):
            break
        batch, logs = Batch(seed, games.start, 0, deal, summary), rounds[deal].logs if rounds else no_logs(len(waiting))
        while len(waiting):
            _buffers.fit(to.VALUES + probe.values, len(columns), filled, probe.questions * MOST_TURNS)
            room = _buffers.turns, _buffers.states, filled, np.empty(LANES, np.int64)
            asked = Watch(probe.program, probe.questions, probe.values, tricks, columns, winners, *room)
            played = entry(watch_deals)(block, program, settings_of(table.rules), asked, batch, waiting, logs)
            waiting, logs = waiting[played:], logs[played // LANES :]
        if not deal:
            first_deals = summary.copy()
    fields = _buffers.turns[:, : filled[0]]
    fields[to.GAME] -= games.start
    return Watched(fields, _buffers.states, columns, summary, first_deals)


def resumed(rules: Rules, program: Program, turns: Watched, time: int, rows: Numbers) -> StateBatch:
    """The games that were kept in these rows of `turns.states`, all at one TIME."""
    vueltas, time = divmod(time, to.DEAL_TIME)
    states = StateBatch(rules, program, len(rows), vueltas, *divmod(time, at.MOMENTS))
    entry(resume)(states.blocks, turns.states, rows, turns.columns)
    return states
