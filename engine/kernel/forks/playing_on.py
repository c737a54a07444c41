"""Rollouts from saved states: games that paused at the same moment share a block, and go on with a new decision."""

from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.deal_loop import WHOLE_DEAL, proceed
from guinote.engine.kernel.forks.structs import DEAL_TIME, Paused, Summaries
from guinote.engine.kernel.interpreter import decide
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.layout import LANES, MOMENTS, SINGING, SWAPPING
from guinote.engine.kernel.opcodes import card_of
from guinote.engine.kernel.structs import Columns, Grid, Log, Numbers, Program


@compiled
def _resume(block: Columns, paused: Paused, start: int) -> int:
    """Fills the lanes with the games from `start` that have its time. Returns how many there are."""
    lanes, most = 0, min(LANES, len(paused.rows) - start)
    while lanes < most and paused.times[start + lanes] == paused.times[start]:
        state = paused.states[paused.rows[start + lanes]]
        for place in range(len(paused.columns)):
            block[paused.columns[place] & 0xFFFF, lanes] = state[place]
        lanes += 1
    block[at.WINNER, lanes:] = 0
    return lanes


@inline
def _clock(time: int) -> tuple[int, int, int]:
    return time // DEAL_TIME, time % DEAL_TIME // MOMENTS, time % MOMENTS


@entry_point
@compiled
def choose_within(block: Columns, program: Program, rules: Settings, paused: Paused, cards: Grid) -> None:
    """Replaces each set of `cards[choice, game]` with the card that a program which reads CANDIDATES picks from it."""
    start = 0
    while start < len(paused.rows):
        lanes = _resume(block, paused, start)
        vueltas, trick, moment = _clock(paused.times[start])
        for choice in range(len(cards)):
            for lane in range(lanes):
                block[at.CANDIDATES, lane] = cards[choice, start + lane]
            decide(block, program, rules, vueltas, trick, moment)
            for lane in range(lanes):
                cards[choice, start + lane] = card_of(block[at.CHOICE, lane])
        start += lanes


@entry_point
@compiled
def play_on(
    block: Columns, program: Program, rules: Settings, paused: Paused, decisions: Numbers, ends: Summaries, no_log: Log
) -> None:
    """Carries out each game's decision, plays its deal to the end, and leaves what is carried over in `ends`."""
    start = 0
    while start < len(paused.rows):
        lanes = _resume(block, paused, start)
        vueltas, trick, moment = _clock(paused.times[start])
        decided = at.WILL_SWAP if moment == SWAPPING else at.WILL_SING if moment == SINGING else at.CHOICE
        for lane in range(lanes):
            block[decided, lane] = decisions[start + lane]
        proceed(block, program, rules, vueltas, trick, moment, WHOLE_DEAL, 40, no_log)
        for column in range(at.CARRIED_END):
            for lane in range(lanes):
                ends[column, start + lane] = block[column, lane]
        start += lanes
