"""Plays games under a probe, and gathers the turns that it marks."""

import threading
from functools import lru_cache
from itertools import count, product
from typing import NamedTuple

import numpy as np

from guinote.engine.compiler.assembly import Assembler
from guinote.engine.compiler.graph import column
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.forks import structs as to
from guinote.engine.kernel.forks.structs import Summaries, Watch
from guinote.engine.kernel.forks.watching import MOST_TURNS, watch_deals
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Batch, Grid, Logs, Numbers, Program, new_block
from guinote.engine.play.driver import Round
from guinote.engine.queries.probes import Probe
from guinote.engine.table import Table, dealer_of


class Turns(NamedTuple):
    """What a probe found, in no useful order. `fields` and `states` last until this thread next watches any games."""

    fields: Grid  # the rows of `Watch.turns`, with each GAME counted from the first of the range
    states: Grid
    columns: Numbers  # of a state
    summary: Summaries


class _Room(threading.local):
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


_room = _Room()


def watch(table: Table, probe: Probe, seed: int, games: range, rounds: list[Round] | None = None) -> Turns:
    """The turns of these games, which seat 0 begins. Given a list of `rounds`, also logs every deal into it."""
    dealer = dealer_of(table)
    program, winners, columns = unlogged_program(table), np.empty(0, np.int64), _state_columns(dealer.program)
    if rounds is not None or probe.replays or table.slow:
        rounds = [] if rounds is None else rounds
        winners = dealer.play(seed, games, 0, rounds)["winner"].astype(np.int64)
        program = _remembering(probe.program._replace(entries=np.zeros_like(probe.program.entries)), program)
    program = _remembering(program, probe.program)
    block, filled = new_block(max(program.height, probe.program.height)), np.zeros(2, np.int64)
    summary = np.zeros((at.SUMMARY_END, len(games)), np.int16)
    summary[at.WINNER] = NOBODY
    for deal in count():
        if not len(waiting := np.flatnonzero(summary[at.WINNER] == NOBODY)):
            break
        batch, logs = Batch(seed, games.start, 0, deal, summary), rounds[deal].logs if rounds else no_logs(waiting)
        while len(waiting):
            _room.fit(to.VALUES + probe.values, len(columns), filled, probe.questions * MOST_TURNS)
            room = _room.turns, _room.states, filled, np.empty(LANES, np.int64)
            asked = Watch(probe.program, probe.questions, probe.values, columns, winners, *room)
            played = entry(watch_deals)(block, program, settings_of(table.rules), asked, batch, waiting, logs)
            waiting, logs = waiting[played:], logs[played // LANES :]
    fields = _room.turns[:, : filled[0]]
    fields[to.GAME] -= games.start
    return Turns(fields, _room.states, columns, summary)


@lru_cache(maxsize=64)
def unlogged_program(table: Table) -> Program:
    """The table's program, but that it gives no thought to the last card. Only a log asks which rule named it."""
    program, last, assembler = dealer_of(table).program, settings_of(table.rules).tricks - 1, Assembler()
    for vueltas, position in product((False, True), range(table.rules.players)):
        assembler.add(vueltas, last, position, ((at.CHOICE, column(at.HAND + position)),))
    forced, entries = assembler.program(), program.entries.copy()
    entries[:, last, : at.SWAPPING] = forced.entries[:, last, : at.SWAPPING] + len(program.code)
    return program._replace(code=np.vstack([program.code, forced.code]), entries=entries)


def no_logs(games: Numbers) -> Logs:
    return np.empty((-(-len(games) // LANES), 0, LANES), np.int16)


def _remembering(program: Program, other: Program) -> Program:
    """`program`, with the kernel keeping what `other` reads as well."""
    return program._replace(reads=program.reads | other.reads)


def _state_columns(program: Program) -> Numbers:
    """The columns that a program needs, to go on from the middle of a deal."""
    needed = np.ones(at.REGISTERS, np.bool_)
    needed[at.POINTS : at.CANTE_POINTS] = needed[at.CUARENTA : at.GAME] = needed[at.SWAPPER :] = False
    needed[at.LACKS : at.TABLE] = program.reads >> np.arange(at.LACKS, at.TABLE) & 1
    return np.flatnonzero(needed)
