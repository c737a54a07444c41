"""The rollout: from any moment, an action and then the rest of the deal as a program plays it."""

from typing import NamedTuple

from guinote.engine.game.card_sets import distinct, mask, paired_sotas, points, select
from guinote.engine.game.scoring import cante_points, holds_tute, most_bonus
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.deal_loop import carry_out, choose
from guinote.engine.kernel.interpreter import UNSORTED
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import strips, unsigned
from guinote.engine.kernel.layout import ENDED, LANES, SWAPPING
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


@compiled
def _concede(block: Columns, rules: Settings) -> None:
    """Between tricks of a first deal's arrastre, ends the games in which only one side can still reach the target."""
    partner, bonus = rules.players - 2, most_bonus(rules)
    for s in strips(block):
        ours, theirs = s[at.HAND] | s[at.HAND + partner], s[at.HAND + 1] | s[at.HAND + partner + 1]
        leaders_ahead = mask(select(s[at.LEADER] & 1, s[at.SCORE + 1], s[at.SCORE]) >= rules.target)
        ahead, trailing = (s[at.LEADER] ^ ~leaders_ahead) & 1, select(leaders_ahead, theirs, ours)
        most = select(ahead, s[at.SCORE], s[at.SCORE + 1]) + points(ours | theirs, rules.points_table) + bonus
        most += cante_points(paired_sotas(trailing) & ~s[at.SUNG], rules)
        safe = mask(select(ahead, s[at.SCORE + 1], s[at.SCORE]) >= rules.target) & mask(most < rules.target)
        safe &= ~(holds_tute(trailing) & mask(rules.tute)) & mask(s[at.WINNER] < 0)
        s[at.WINNER] = select(safe, ahead, s[at.WINNER])


@compiled
def _hide_interchangeable(block: Columns, rules: Settings, trick: int, position: int) -> None:
    """Passes off as finished the games whose legal cards would all do the same. MARK keeps the truth."""
    legal = at.LEGAL if position > 0 and trick >= rules.duties_from else at.HAND + position
    for s in strips(block):
        live = s[at.TABLE] & mask(position)
        for other in range(1, rules.players):
            live |= s[at.HAND + ((position + other) & (rules.players - 1))]
        different = distinct(s[legal], live, rules.alike)
        s[at.MARK], s[at.WINNER] = s[at.WINNER], select(different & (different - 1), s[at.WINNER], 0)


@compiled
def play_until(
    block: Columns, program: Program, rules: Settings, now: tuple[int, int, int], stop: int, conceding: int, no_log: Log
) -> bool:
    """Plays up to the lead of trick `stop`, asking a net only what can matter. True once the deal has ended."""
    vueltas, trick, moment = now
    while trick < stop:
        moment = carry_out(block, program, rules, vueltas, trick, moment, no_log, True)
        if moment == ENDED:
            return True
        trick += moment == 0
        sparing = len(program.nets.seats) > 0 and moment < SWAPPING and rules.draws <= trick < rules.tricks - 1
        if sparing and conceding and moment == 0 and not vueltas:
            _concede(block, rules)
        if sparing:
            _hide_interchangeable(block, rules, trick, moment)
        choose(block, program, rules, vueltas, trick, moment, no_log, UNSORTED)
        if sparing:
            for s in strips(block):
                s[at.WINNER] = s[at.MARK]
    return False


@inline
def play_out(
    block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, moment: int, no_log: Log
) -> None:
    """Carries out CHOICE, and plays the deal to its end."""
    play_until(block, program, rules, (vueltas, trick, moment), rules.tricks, 0, no_log)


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
    conceding: int,
    no_log: Log,
) -> None:
    """Plays each row out from its action, in `block`, into its column of `endings`."""
    for start in range(0, len(actions), LANES):
        lanes = _load(block, source, start)
        for lane in range(lanes):
            block[at.CHOICE, lane] = actions[start + lane]
        ended = play_until(block, program, rules, (vueltas, trick, moment), trick + 1, conceding, no_log)
        _store(block[at.LEADER], endings, TRICK_WINNER, start, lanes)
        if not ended:
            play_until(block, program, rules, (vueltas, trick + 1, 0), rules.tricks, conceding, no_log)
        _store(block[at.LEADER], endings, LAST_WINNER, start, lanes)
        for column in range(at.CARRIED_END):
            _store(block[column], endings, column, start, lanes)


@inline
def _store(values: Numbers, endings: Summaries, row: int, start: int, lanes: int) -> None:
    target = endings[row, start:]
    for lane in range(lanes):
        target[lane] = values[lane]
