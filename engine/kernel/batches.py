"""Batching: moves games from their summary into lanes and back, and compacts them to keep the lanes full."""

from guinote.engine.game.card_sets import ALL
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.deal_loop import advance, open_deal
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.rng import deal_key
from guinote.engine.kernel.shuffle import shuffle
from guinote.engine.kernel.structs import Batch, Blocks, Columns, Logs, Numbers, Program

# Most vueltas end within three tricks, but the last of a block takes eight. So after every so many cards the games
# that go on are packed into fewer blocks.
_STAGE = 8


@entry_point
@compiled
def seat_games(block: Columns, batch: Batch, games: Numbers) -> None:
    """Puts a game in each lane, shuffled and ready to deal. Spare lanes get a game that is already over."""
    for lane in range(len(games)):
        block[at.GAME, lane] = batch.first + games[lane]
    for s in strips(block):
        for column in range(at.CARRIED_END):
            s[column] = 0
        s[at.WINNER], s[at.DEALS], s[at.NEXT_MANO], s[at.WILL_TUTE] = NOBODY, batch.deal, batch.mano, ALL
        s[at.KEY] = deal_key(batch.seed, s[at.GAME], batch.deal)
        s[at.SEATING] = 2 * s[at.GAME] - batch.mano
    if batch.deal:
        for lane in range(len(games)):
            for column in range(at.SCORE, at.CARRIED_END):
                block[column, lane] = batch.summary[column, games[lane]]
    block[at.WINNER, len(games) :] = 0
    shuffle(block)


@entry_point
@compiled
def store_games(block: Columns, batch: Batch, games: int) -> None:
    """Writes the first so many lanes to the summary."""
    if batch.deal:
        for lane in range(games):
            game = block[at.GAME, lane] - batch.first
            for column in range(at.CARRIED_END):
                batch.summary[column, game] = block[column, lane]
        return
    for column in range(at.SUMMARY_END):  # every game has a first deal, so these are in a row
        row = batch.summary[column, block[at.GAME, 0] - batch.first :]
        for lane in range(games):
            row[lane] = block[column, lane]


@inline
def _lasts(column: int, program: Program) -> bool:
    """Whether a column matters from one trick of the vueltas to the next."""
    if at.PLAYED_BY <= column < at.TABLE:
        return bool(program.reads_history)
    if at.LACKS <= column < at.PLAYED_BY:
        return bool(program.reads_lacks if column < at.LAST_LED else program.reads_leads)
    return not (at.CARRIED_END <= column <= at.ZERO or at.TABLE <= column < at.STATE_END)


@inline
def _pack(block: Columns, program: Program, games: int, waiting: Blocks, places: int, lanes: Numbers) -> int:
    """Moves the unfinished of the first `games` lanes in behind the `places` taken in `waiting`. Returns the total."""
    going_on = 0
    for lane in range(games):
        lanes[going_on] = lane
        going_on += block[at.WINNER, lane] == NOBODY
    moved = 0
    while moved < going_on:
        number, first = divmod(places + moved, LANES)
        some = lanes[moved : min(going_on, moved + LANES - first)]
        for column in range(at.CHOICE + 1):
            if not _lasts(column, program):
                continue
            source, target = block[column], waiting[number, column, first:]
            for place in range(len(some)):
                target[place] = source[some[place] & LANES - 1]
        moved += len(some)
    return places + going_on


@entry_point
@compiled
def play_deals(
    blocks: Blocks, lanes: Numbers, program: Program, rules: Settings, batch: Batch, games: Numbers, logs: Logs
) -> None:
    """The fast path. `logs` has a log for each block of `games`. All `blocks` but the first are for waiting games."""
    block, waiting, vueltas = blocks[0], blocks[1:], min(batch.deal, 1)
    stage = _STAGE if vueltas and not logs.shape[1] else 40
    places = 0
    for start in range(0, len(games), LANES):
        seated, log = games[start : start + LANES], logs[start // LANES]
        seat_games(block, batch, seated)
        open_deal(block, program, rules, vueltas, log)
        ended = advance(block, program, rules, vueltas, 0, stage, log)
        store_games(block, batch, len(seated))
        if not ended:
            places = _pack(block, program, len(seated), waiting, places, lanes)
        if places <= (len(waiting) - 1) * LANES and start + LANES < len(games):
            continue
        for step in range(stage, 40, stage):
            to_play, places = places, 0
            for first in range(0, to_play, LANES):
                packed, filled = waiting[first // LANES], min(LANES, to_play - first)
                packed[at.WINNER, filled:], packed[at.WILL_TUTE] = 0, ALL
                ended = advance(packed, program, rules, vueltas, step, step + stage, log)
                store_games(packed, batch, filled)
                if not ended:
                    places = _pack(packed, program, filled, waiting, places, lanes)
