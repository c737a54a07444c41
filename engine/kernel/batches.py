"""Batching: moves games from their summary into lanes and back."""

from guinote.engine.game.scoring import NOBODY
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, entry_point
from guinote.engine.kernel.jit.simd import strips, unsigned
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.rng import deal_key
from guinote.engine.kernel.shuffle import shuffle
from guinote.engine.kernel.structs import Batch, Columns, Numbers, Room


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
    for s in strips(block, 0, LANES):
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
    numbers = block[at.GAME]
    for column in range(at.CARRIED_END if batch.deal else at.SUMMARY_END):
        source, target = block[column], batch.summary[column]
        for lane in range(games):
            target[unsigned(numbers[lane] - batch.first)] = source[lane]


@compiled
def store_run(room: Room, batch: Batch, first: int, games: int) -> None:
    """The same for the first deals of so many games in a row, in any lanes. Writing them in their order is quicker."""
    blocks, places = room.blocks, room.places
    for start in range(0, games, LANES):
        numbers = blocks[start // LANES, at.GAME]
        for lane in range(min(LANES, games - start)):
            places[unsigned(numbers[lane] - batch.first - first)] = start * blocks.shape[1] + lane
    for column in range(at.SUMMARY_END):
        source, target = blocks[0, column], batch.summary[column, first:]  # the later blocks lie beyond its end
        for game in range(games):
            target[game] = source[unsigned(places[game])]
