"""The trace log: what happens in a deal, written as it does. A log has no rows when none is wanted."""

from guinote.engine.game.card_sets import FIRST_SUIT, select
from guinote.engine.game.scoring import NOBODY
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.opcodes import index_chosen, rule_of
from guinote.engine.kernel.shuffle import card_at
from guinote.engine.kernel.structs import Columns, Log


@compiled
def log_pack(block: Columns, log: Log) -> None:
    for s, line in zip(strips(block), strips(log)):  # noqa: B905 (numba has no `strict`)
        line[at.LOG_TRUMP] = s[at.TRUMP]
        for place in range(40):
            line[at.LOG_PACK + place] = card_at(s, place)


@compiled
def log_card(block: Columns, log: Log, step: int) -> None:
    for s, line in zip(strips(block), strips(log)):  # noqa: B905
        line[at.LOG_CARD + step] = index_chosen(s[at.CHOICE])
        line[at.LOG_RULE + step] = rule_of(s[at.CHOICE])


@compiled
def log_trick(block: Columns, log: Log, trick: int, swapping: bool, singing: bool) -> None:
    row = at.LOG_TRICK + at.LOG_TRICK_ROWS * trick
    for s, line in zip(strips(block), strips(log)):  # noqa: B905
        line[row] = s[at.LEADER]
        line[row + 1] = select(swapping, s[at.SWAPPER], NOBODY)
        line[at.LOG_TUTE] = s[at.TUTE]
        for suit in range(4):
            cards = select(singing, FIRST_SUIT << suit, 0)
            by_partner = select(s[at.SANG + 1] & cards, s[at.LEADER] ^ 2, NOBODY)
            line[row + 2 + suit] = select(s[at.SANG] & cards, s[at.LEADER], by_partner)
