"""The order of the steps in a deal.

A *step* is one card: step `trick * players + position`. Between calls a block rests with the program's CHOICE made
but not yet played, so that search or Python can put another in its place.
"""

from guinote.engine.game.scoring import may_sing
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel import steps
from guinote.engine.kernel.interpreter import decide
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.layout import LANES, SINGING, SWAPPING
from guinote.engine.kernel.structs import Columns, Log, Program
from guinote.engine.kernel.trace_log import log_card, log_pack, log_trick


@compiled
def open_deal(block: Columns, program: Program, rules: Settings, vueltas: int, log: Log) -> None:
    steps.deal(block, rules)
    if program.reads_lacks or program.reads_leads:
        steps.clear_memory(block)
    if len(log):
        log_pack(block, log)
    decide(block, program, rules, vueltas, 0, 0)


@inline
def _close_trick(block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, log: Log) -> None:
    steps.take_trick(block, program, rules, vueltas, trick)
    swapping = trick < rules.draws and rules.swappable != 0
    singing = may_sing(trick, rules)
    if trick < rules.draws - 1:
        steps.draw_cards(block, rules, trick)
    if swapping:
        decide(block, program, rules, vueltas, trick, SWAPPING)
        steps.swap_seven(block, rules)
    if trick == rules.draws - 1:  # this draw takes the pinta, so the swap comes first
        steps.draw_cards(block, rules, trick)
    if singing:
        if rules.tute:
            steps.declare_tute(block, rules)
        decide(block, program, rules, vueltas, trick, SINGING)
        steps.sing(block, rules, vueltas)
    if len(log):
        log_trick(block, log, trick, swapping, singing)


@inline
def _all_over(block: Columns) -> bool:
    lane = 0
    while lane < LANES and block[at.WINNER, lane] >= 0:
        lane += 1
    return lane == LANES


@compiled
def advance(block: Columns, program: Program, rules: Settings, vueltas: int, step: int, stop: int, log: Log) -> bool:
    """Plays from `step` up to `stop`. True once the deal has ended in every lane, and been counted."""
    trick, position = divmod(step, rules.players)
    for played in range(step, stop):
        if len(log):
            log_card(block, log, played)
        if position == 0:
            steps.lead(block, rules, trick)
        else:
            if program.reads_lacks and trick >= rules.duties_from:
                steps.note_lacks(block, rules, position)
            steps.follow(block, rules, trick, position)
        position += 1
        if position == rules.players:
            _close_trick(block, program, rules, vueltas, trick, log)
            trick, position = trick + 1, 0
            if trick == rules.tricks or _all_over(block):
                if not vueltas:
                    steps.count_first_deal(block, rules)
                return True
        decide(block, program, rules, vueltas, trick, position)
    return False
