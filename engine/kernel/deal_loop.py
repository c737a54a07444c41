"""The game loop: the order of the steps in a deal.

A *moment* is a point at which someone decides: a position in the trick, or SWAPPING or SINGING after it. Between calls
a block pauses at a moment with the program's action in CHOICE, so that search, Python or a person can replace it.
"""

from guinote.engine.game.scoring import may_sing, may_swap, swap_precedes_draw
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import history, layout as at, steps
from guinote.engine.kernel.interpreter import UNSORTED, Split, decide, decide_sorted
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.layout import ENDED, LANES, SINGING, SWAPPING
from guinote.engine.kernel.structs import Blocks, Columns, Log, Logs, Numbers, Program


@inline
def deal_out(block: Columns, program: Program, rules: Settings, log: Log) -> None:
    steps.deal(block, rules)
    if program.reads & (at.LACKS_BITS | at.LEADS_BITS):
        steps.clear_memory(block)
    if program.reads & at.HISTORY_BITS:
        history.clear_history(block)
    if len(log):
        history.log_pack(block, log)


@inline
def _all_over(block: Columns) -> bool:
    lane = 0
    while lane < LANES and block[at.WINNER, lane] >= 0:
        lane += 1
    return lane == LANES


@inline
def _play_card(
    block: Columns, program: Program, rules: Settings, trick: int, position: int, log: Log, watched: bool
) -> None:
    if len(log):
        history.log_card(block, log, trick * rules.players + position)
    if program.reads & at.HISTORY_BITS:
        history.note_card(block, rules, trick, position)
    duties = trick >= rules.duties_from and (watched or trick < rules.tricks - 1)
    if position == 0:
        steps.lead(block, rules, duties)
        return
    steps.follow(block, rules, duties, position, duties and program.reads & at.LACKS_BITS != 0)


@inline
def carry_out(
    block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, moment: int, log: Log, watched: bool
) -> int:
    """Carries out the decision of a moment, and all that follows. Returns the next moment: 0 is the next trick's.

    Nobody has a choice in the last trick, so its duties are worked out only if the game is `watched`.
    """
    swapping, singing = may_swap(trick, rules), may_sing(trick, rules)
    if moment < SWAPPING:
        _play_card(block, program, rules, trick, moment, log, watched)
        if moment + 1 < rules.players:
            return moment + 1
        if program.reads & at.HISTORY_BITS:
            history.note_trick(block, rules)
        steps.take_trick(block, program, rules, vueltas, trick)
        if trick < rules.draws and not swap_precedes_draw(trick, rules):
            steps.draw_cards(block, rules, trick)
        if swapping:
            steps.offer(block, rules, SWAPPING)
            return SWAPPING
    if moment == SWAPPING:
        steps.swap_seven(block, rules)
        if program.reads & at.HISTORY_BITS:
            history.note_swap(block, trick)
    if moment < SINGING:
        if swap_precedes_draw(trick, rules):
            steps.draw_cards(block, rules, trick)
        if singing:
            steps.offer(block, rules, SINGING)
            return SINGING
    else:
        steps.sing(block, rules, vueltas)
        if program.reads & at.HISTORY_BITS:
            history.note_cantes(block, rules, trick)
    if len(log):
        history.log_trick(block, log, trick, swapping, singing)
    if trick + 1 < rules.tricks and not _all_over(block):
        return 0
    if not vueltas:
        steps.count_first_deal(block, rules)
    if not rules.dealer_rotates:
        steps.pass_deal_for_vueltas(block, rules)
    return ENDED


@inline
def choose(
    block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, moment: int, log: Log, split: Split
) -> None:
    """The program's action. A hand's last card needs none, unless a log is to say which rule named it."""
    if trick == rules.tricks - 1 and moment < SWAPPING and not len(log):
        for s in strips(block):
            s[at.CHOICE] = s[at.HAND + moment]
    else:
        decide_sorted(block, program, rules, vueltas, trick, moment, split)


@compiled
def step(block: Columns, program: Program, rules: Settings, vueltas: int, trick: int, moment: int, log: Log) -> int:
    """Carries out CHOICE, and pauses at the next moment. Returns that moment, or ENDED."""
    moment = carry_out(block, program, rules, vueltas, trick, moment, log, True)
    if moment != ENDED:
        choose(block, program, rules, vueltas, trick + (moment == 0), moment, log, UNSORTED)
    return moment


@entry_point
@compiled
def deal_blocks(blocks: Blocks, program: Program, rules: Settings, logs: Logs) -> None:
    for number in range(len(blocks)):
        deal_out(blocks[number], program, rules, logs[number])


@entry_point
@compiled
def decide_blocks(
    blocks: Blocks, ended: Numbers, program: Program, rules: Settings, vueltas: int, trick: int, moment: int
) -> None:
    """Runs a program in each block that has not `ended`. The hands may have been changed since it paused."""
    for number in range(len(blocks)):
        if not ended[number]:
            if moment >= SWAPPING:
                steps.offer(blocks[number], rules, moment)
            decide(blocks[number], program, rules, vueltas, trick, moment)


@entry_point
@compiled
def step_blocks(
    blocks: Blocks, ended: Numbers, program: Program, rules: Settings, vueltas: int, trick: int, moment: int, logs: Logs
) -> int:
    """Takes each block that has not `ended` to the next moment, and returns that."""
    reached = ENDED
    for number in range(len(blocks)):
        if not ended[number]:
            own = step(blocks[number], program, rules, vueltas, trick, moment, logs[number])
            ended[number], reached = own == ENDED, max(reached, own)
    return reached
