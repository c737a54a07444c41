"""The rollout: from any moment, an action and then the rest of the deal as a program plays it."""

from typing import NamedTuple

from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.deal_loop import WHOLE_DEAL, proceed
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import unsigned
from guinote.engine.kernel.layout import ENDED, LANES
from guinote.engine.kernel.structs import Blocks, Columns, Log, Numbers, Program, Summaries

# The rows of an ending, after the columns that are carried from deal to deal: who won the trick in play, and the last.
TRICK_WINNER, LAST_WINNER, ENDING_SIZE = range(at.CARRIED_END, at.CARRIED_END + 3)


class Rows(NamedTuple):
    """Some games of some blocks, numbered from lane 0 of the first, and the columns that make their state."""

    blocks: Blocks
    rows: Numbers
    columns: Numbers


@compiled
def _load(block: Columns, source: Rows, start: int) -> int:
    """Fills a block with the rows from `start`, and says how many there were. Spare lanes get a finished game."""
    rows = source.rows[start : start + LANES]
    for place in range(len(source.columns)):
        column = unsigned(source.columns[place])
        target = block[column]
        for lane in range(len(rows)):
            row = unsigned(rows[lane])
            target[lane] = source.blocks[row // LANES, column, row % LANES]
    block[at.WINNER, len(rows) :] = 0
    return len(rows)


@entry_point
@compiled
def gather(blocks: Blocks, source: Rows) -> None:
    for number in range(len(blocks)):
        _load(blocks[number], source, number * LANES)


@inline
def play_out(
    block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, moment: int, no_log: Log
) -> None:
    """Carries out CHOICE, and plays the deal to its end."""
    proceed(block, program, rules, vueltas, trick, moment, WHOLE_DEAL, 40, no_log)


@entry_point
@compiled
def roll_out(
    source: Rows,
    actions: Numbers,
    endings: Summaries,
    block: Columns,
    program: Program,
    rules: Settings,
    vueltas: int,
    trick: int,
    moment: int,
    no_log: Log,
) -> None:
    """Plays each row out from its action, in `block`, into its column of `endings`."""
    for start in range(0, len(actions), LANES):
        lanes = _load(block, source, start)
        for lane in range(lanes):
            block[at.CHOICE, lane] = actions[start + lane]
        reached = proceed(
            block, program, rules, vueltas, trick, moment, WHOLE_DEAL, (trick + 1) * rules.players, no_log
        )
        _store(block[at.LEADER], endings, TRICK_WINNER, start, lanes)
        if reached != ENDED:
            play_out(block, program, rules, vueltas, trick + 1, 0, no_log)
        _store(block[at.LEADER], endings, LAST_WINNER, start, lanes)
        for column in range(at.CARRIED_END):
            _store(block[column], endings, column, start, lanes)


@inline
def _store(values: Numbers, endings: Summaries, row: int, start: int, lanes: int) -> None:
    target = endings[row, start:]
    for lane in range(lanes):
        target[lane] = values[lane]
