"""A filter over games in play: writes down the turns that a probe marks, as a program plays them or a log tells."""

from guinote.engine.game.card_sets import FIRST_SUIT, select
from guinote.engine.game.scoring import TUTES
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.batches import seat_games, store_games
from guinote.engine.kernel.deal_loop import deal_out, step
from guinote.engine.kernel.interpreter import decide
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import lanes_where, strips
from guinote.engine.kernel.layout import ENDED, LANES, MOMENTS, SINGING, SWAPPING
from guinote.engine.kernel.rollout import play_until
from guinote.engine.kernel.steps import settle_cantes
from guinote.engine.kernel.structs import Batch, Blocks, Columns, Grid, Log, Logs, Numbers, Program
from guinote.engine.kernel.watch import structs as to
from guinote.engine.kernel.watch.structs import Watch

MOST_TURNS = 40 * LANES  # that one question can mark in one block


@entry_point
@compiled
def watch_deals(
    block: Columns, program: Program, rules: Settings, watch: Watch, batch: Batch, games: Numbers, logs: Logs
) -> int:
    """Plays a deal of each game for as long as there is room. Returns how many it played.

    `logs` has a log for each block. If they have rows, they make the decisions, and `program` must make none.
    """
    vueltas = min(batch.deal, 1)
    for start in range(0, len(games), LANES):
        room = min(watch.turns.shape[1] - watch.filled[0], len(watch.states) - watch.filled[1])
        if room < watch.questions * MOST_TURNS:
            return start
        seated, log = games[start : start + LANES], logs[start // LANES]
        no_log = log[:0]
        seat_games(block, batch, seated)
        deal_out(block, program, rules, no_log)
        decide(block, program, rules, vueltas, 0, 0)
        if len(log):
            for lane in range(len(seated)):
                block[to.GAME_WINNER, lane] = watch.winners[seated[lane]]
        trick = moment = 0
        first_turn = watch.filled[0]
        while moment != ENDED:
            if trick == watch.tricks:
                _drop_unkept(block, watch, first_turn, batch.first + seated[0])
                play_until(block, program, rules, (vueltas, trick, moment), rules.tricks, 1, no_log)
                break
            if len(log):
                _recall(block, log, rules, trick, moment)
            if watch.probe.entries[vueltas, trick, moment, 1]:
                if moment == SINGING:
                    for s in lanes_where(block, at.OPEN):
                        settle_cantes(s, rules)
                decide(block, watch.probe, rules, vueltas, trick, moment)
                _write_down(block, watch, batch.deal, vueltas * to.DEAL_TIME + trick * MOMENTS + moment)
            moment = step(block, program, rules, vueltas, trick, moment, no_log)
            trick += moment == 0
        store_games(block, batch, len(seated))
    return len(games)


@inline
def _drop_unkept(block: Columns, watch: Watch, first_turn: int, first_game: int) -> None:
    """Ends the games of a first deal in which no state was kept, since nobody will ask how they went on."""
    block[at.MARK] = 0
    for turn in range(first_turn, watch.filled[0]):
        if watch.turns[to.STATE, turn] >= 0:
            block[at.MARK, watch.turns[to.GAME, turn] - first_game] = 1
    for s in strips(block):
        s[at.WINNER] = select(s[at.MARK], s[at.WINNER], 0)


@compiled
def _recall(block: Columns, log: Log, rules: Settings, trick: int, moment: int) -> None:
    """Takes from the log this moment's action, and who wins the trick."""
    row = at.LOG_TRICK + at.LOG_TRICK_ROWS * trick
    for s, line in zip(strips(block), strips(log)):  # noqa: B905 (numba has no `strict`)
        s[to.TRICK_WINNER] = line[row]
        if moment < SWAPPING:
            s[at.CHOICE] = 1 << line[at.LOG_CARD + trick * rules.players + moment]
        elif moment == SWAPPING:
            s[at.CHOICE] = line[row + 1] >= 0
        else:
            s[at.CHOICE] = TUTES
            for suit in range(4):
                s[at.CHOICE] |= select(line[row + 2 + suit] >= 0, FIRST_SUIT << suit, 0)


@compiled
def _write_down(block: Columns, watch: Watch, deal: int, time: int) -> None:
    turns = watch.turns
    for question in range(watch.questions):
        mark = to.ANSWERS + question * (1 + watch.values)
        lanes, first = watch.lanes[: _list_marked(block[mark], watch.lanes)], watch.filled[0]
        for place in range(len(lanes)):
            lane, turn = lanes[place], first + place
            turns[to.QUESTION, turn], turns[to.DEAL, turn], turns[to.TIME, turn] = question, deal, time
            turns[to.GAME, turn], turns[to.TRICKS, turn] = block[at.GAME, lane], block[at.TRICKS, lane]
            for value in range(watch.values):
                turns[to.VALUES + value, turn] = block[mark + 1 + value, lane]
            turns[to.STATE, turn] = _keep(block, lane, watch) if block[mark, lane] & to.KEPT else -1
        watch.filled[0] += len(lanes)


@inline
def _list_marked(marks: Numbers, lanes: Numbers) -> int:
    found = 0
    for lane in range(LANES):
        lanes[found] = lane
        found += marks[lane] & to.NOTED
    return found


@inline
def _keep(block: Columns, lane: int, watch: Watch) -> int:
    row = watch.filled[1]
    state = watch.states[row]
    for place in range(len(watch.columns)):
        state[place] = block[watch.columns[place] & 0xFFFF, lane]  # the mask spares a test for negative indices
    watch.filled[1] += 1
    return row


@entry_point
@compiled
def resume(blocks: Blocks, states: Grid, rows: Numbers, columns: Numbers) -> None:
    """Puts these rows of `Watch.states` in the lanes, from the first."""
    for game in range(len(rows)):
        block, state = blocks[game // LANES], states[rows[game]]
        for place in range(len(columns)):
            block[columns[place] & 0xFFFF, game % LANES] = state[place]
