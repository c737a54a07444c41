"""Batching: moves games from their summary into lanes and back."""

from guinote.engine.game.scoring import NOBODY
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, entry_point
from guinote.engine.kernel.jit.simd import strips, unsigned
from guinote.engine.kernel.rng import deal_key
from guinote.engine.kernel.shuffle import shuffle
from guinote.engine.kernel.structs import Batch, Columns, Numbers


@entry_point
@compiled
def seat_games(block: Columns, batch: Batch, games: Numbers) -> None:
    """Puts a game in each lane, shuffled and ready to deal. Spare lanes get a game that is already over."""
    seat_unshuffled(block, batch, games)
    shuffle(block)


@compiled
def seat_unshuffled(block: Columns, batch: Batch, games: Numbers) -> None:
    for lane in range(len(games)):
        block[at.GAME, lane] = batch.first + games[lane]
    for s in strips(block):
        for column in range(at.CARRIED_END):
            s[column] = 0
        s[at.WINNER], s[at.DEALS], s[at.NEXT_MANO] = NOBODY, batch.deal, batch.mano
        s[at.KEY] = deal_key(batch.seed, s[at.GAME], batch.deal)
        s[at.SEATING] = 2 * s[at.GAME] - batch.mano
    for column in range(at.SCORE, at.CARRIED_END if batch.deal else 0):
        source, target = batch.summary[column], block[column]
        for lane in range(len(games)):
            target[lane] = source[unsigned(games[lane])]
    block[at.WINNER, len(games) :] = 0


@entry_point
@compiled
def store_games(block: Columns, batch: Batch, games: int) -> None:
    """Writes the first so many lanes to the summary."""
    numbers, places, first, last = block[at.GAME], block[at.MARK], block[at.GAME, 0], 0
    for lane in range(games):
        first, last = min(first, numbers[lane]), max(last, numbers[lane])
    in_a_row = last - first == games - 1  # then they are written in their order, which is quicker
    for lane in range(games):
        if in_a_row:
            places[unsigned(numbers[lane] - first)] = lane
        else:
            places[lane] = numbers[lane] - first
    for column in range(at.CARRIED_END if batch.deal else at.SUMMARY_END):
        source, target = block[column], batch.summary[column, first - batch.first :]
        if in_a_row:
            for game in range(games):
                target[game] = source[unsigned(places[game])]
        else:
            for lane in range(games):
                target[unsigned(places[lane])] = source[lane]
