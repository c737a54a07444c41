"""Plays one deal of many games, a block after another."""

from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.batches import seat_unshuffled, store_games
from guinote.engine.kernel.deal_loop import carry_out, deal_out
from guinote.engine.kernel.fast.lanes import WORTH_SORTING, alike, compact, lasting, sort_by_leader
from guinote.engine.kernel.interpreter import UNSORTED, decide_sorted
from guinote.engine.kernel.jit.linking import compiled, entry_point
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.layout import ENDED, LANES, SWAPPING
from guinote.engine.kernel.shuffle import shuffle, shuffle_once
from guinote.engine.kernel.structs import Batch, Columns, Log, Logs, Numbers, Program, Room

# Most vueltas end within three tricks, but the last of a block takes eight. So after every so many cards the games
# that go on are packed into fewer blocks.
_STAGE = 8


@compiled
def _play(
    block: Columns,
    program: Program,
    rules: Settings,
    vueltas: int,
    steps: tuple[int, int],
    games: int,
    lanes: Numbers,
    log: Log,
) -> bool:
    """Plays the tricks between two steps. True once the deal has ended in every lane."""
    for trick in range(steps[0] // rules.players, steps[1] // rules.players):
        split, moment = UNSORTED, 0
        forced = trick == rules.tricks - 1 and not len(log)  # a log says which rule named even the last card
        in_order = trick == 0 and (not vueltas or rules.dealer_rotates)  # one side leads them all
        if (in_order or program.one_sided >= WORTH_SORTING) and games == LANES and not forced and not len(log):
            columns = lasting(program, rules, vueltas, trick) & ~alike(rules, vueltas, trick)
            split = sort_by_leader(block, columns, lanes)
        while True:
            if forced and moment < SWAPPING:
                for s in strips(block):
                    s[at.CHOICE] = s[at.HAND + moment]
            else:
                decide_sorted(block, program, rules, vueltas, trick, moment, split if moment < SWAPPING else UNSORTED)
            moment = carry_out(block, program, rules, vueltas, trick, moment, log)
            if moment == ENDED:
                return True
            if moment == 0:
                break
    return False


@entry_point
@compiled
def play_deals(room: Room, program: Program, rules: Settings, batch: Batch, games: Numbers, logs: Logs) -> None:
    """`logs` has a log for each block of `games`."""
    block, waiting, lanes, vueltas = room.blocks[0], room.blocks[1:], room.lanes, min(batch.deal, 1)
    stage = _STAGE if vueltas and not logs.shape[1] else 40
    places = 0
    for start in range(0, len(games), LANES):
        seated, log = games[start : start + LANES], logs[start // LANES]
        seat_unshuffled(block, batch, seated)
        if vueltas or start >= len(room.shuffles) * LANES:
            shuffle(block)
        else:
            shuffle_once(block, room.shuffles[start // LANES])
        deal_out(block, program, rules, log)
        ended = _play(block, program, rules, vueltas, (0, stage), len(seated), lanes, log)
        store_games(block, batch, len(seated))
        if not ended:
            columns = lasting(program, rules, vueltas, stage // rules.players)
            places = compact(block, columns, len(seated), waiting, places, lanes)
        if places <= (len(waiting) - 1) * LANES and start + LANES < len(games):
            continue
        for step in range(stage, 40, stage):
            to_play, places = places, 0
            columns = lasting(program, rules, vueltas, (step + stage) // rules.players)
            for first in range(0, to_play, LANES):
                packed, filled = waiting[first // LANES], min(LANES, to_play - first)
                packed[at.WINNER, filled:] = 0
                if step <= rules.duties_from * rules.players:
                    packed[at.LACKS : at.LAST_LED] = 0
                ended = _play(packed, program, rules, vueltas, (step, step + stage), filled, lanes, log)
                store_games(packed, batch, filled)
                if not ended:
                    places = compact(packed, columns, filled, waiting, places, lanes)
