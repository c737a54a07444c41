"""Plays one deal of many games, a few blocks at a time."""

from guinote.engine.game.settings import Settings
from guinote.engine.kernel.batches import seat_unshuffled, store_games, store_run
from guinote.engine.kernel.deal_loop import carry_out, choose, deal_out
from guinote.engine.kernel.fast.lanes import WORTH_SORTING, drop_finished, sort_by_leader
from guinote.engine.kernel.interpreter import UNSORTED, Split
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import WIDE
from guinote.engine.kernel.layout import ENDED, LANES, SWAPPING
from guinote.engine.kernel.shuffle import shuffle, shuffle_once
from guinote.engine.kernel.structs import Batch, Columns, Log, Logs, Numbers, Program, Room

# Blocks that are sorted together. Most then have one leader throughout, but more would not stay in the cache.
_SORTED_TOGETHER = 3


@compiled
def _play_trick(
    block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, split: Split, log: Log
) -> bool:
    """True once the deal has ended in every lane."""
    moment = 0
    while True:
        choose(block, program, rules, vueltas, trick, moment, log, split if moment < SWAPPING else UNSORTED)
        moment = carry_out(block, program, rules, vueltas, trick, moment, log, len(log) > 0)
        if moment <= 0:
            return moment == ENDED


@inline
def _play(room: Room, program: Program, rules: Settings, vueltas: int, games: int, log: Log) -> None:
    """Plays out the deal of the first so many games in the room's blocks, a trick at a time."""
    for trick in range(rules.tricks):
        if vueltas and trick and not len(log):  # most end within three tricks, but the last of a block takes eight
            games = drop_finished(room, program, rules, trick, games)
        in_order = trick == 0 and (not vueltas or rules.dealer_rotates)  # one side leads them all
        sorting = (in_order or program.one_sided >= WORTH_SORTING) and trick < rules.tricks - 1 and not len(log)
        line = sort_by_leader(room, program, rules, vueltas, trick, games) if sorting else 0
        ended = True
        for start in range(0, games, LANES):
            own = min(max(line - start, 0), LANES)
            split = (own + WIDE - 1 & -WIDE, own & -WIDE) if sorting else UNSORTED
            ended &= _play_trick(room.blocks[start // LANES], program, rules, vueltas, trick, split, log)
        if ended:
            return


@entry_point
@compiled
def play_deals(room: Room, program: Program, rules: Settings, batch: Batch, games: Numbers, logs: Logs) -> None:
    """`logs` has a log for each block of `games`, which for a first deal are in order."""
    vueltas, together = min(batch.deal, 1), LANES
    if not logs.shape[1]:
        sorted_together = min(_SORTED_TOGETHER, len(room.blocks)) if program.one_sided >= WORTH_SORTING else 1
        together *= len(room.blocks) if vueltas else sorted_together
    for first in range(0, len(games), together):
        some, log = games[first : first + together], logs[first // LANES]
        for start in range(0, len(some), LANES):
            block, number = room.blocks[start // LANES], (first + start) // LANES
            seat_unshuffled(block, batch, some[start : start + LANES])
            if vueltas or number >= len(room.shuffles):
                shuffle(block)
            else:
                shuffle_once(block, room.shuffles[number])
            deal_out(block, program, rules, log)
        _play(room, program, rules, vueltas, len(some), log)
        if not vueltas and some[-1] - some[0] == len(some) - 1:
            store_run(room, batch, some[0], len(some))
            continue
        for start in range(0, len(some), LANES):
            store_games(room.blocks[start // LANES], batch, min(LANES, len(some) - start))
