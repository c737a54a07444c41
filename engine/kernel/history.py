"""A deal written down: its history, for programs that read it, and its log, which has no rows unless wanted."""

from guinote.engine.game.card_sets import FIRST_SUIT, TRUMPS, index_of, select
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.opcodes import card_of, index_chosen, rule_of
from guinote.engine.kernel.shuffle import card_at, pack_shift
from guinote.engine.kernel.steps import rotate, seat_at
from guinote.engine.kernel.structs import Columns, Log

SEAT_SHIFT = 6  # in a byte of ORDER or DECLARED
SWAP_BYTE = 4  # of DECLARED


@compiled
def clear_history(block: Columns) -> None:
    for s in strips(block):
        for column in range(at.PLAYED_BY, at.TABLE):
            s[column] = 0


@compiled
def note_card(block: Columns, rules: Settings, trick: int, position: int) -> None:
    """Notes the card about to be played."""
    step = trick * rules.players + position
    for s in strips(block):
        card = card_of(s[at.CHOICE])
        s[at.PLAYED_BY + position] |= card
        s[at.ORDER + (step >> 3)] |= (index_of(card) | seat_at(s, position, rules) << SEAT_SHIFT) << pack_shift(step)
        if position:
            s[at.THREW + position] = select(card & (s[at.LED] | TRUMPS), s[at.THREW + position], card)


@compiled
def note_trick(block: Columns, rules: Settings) -> None:
    """Notes a full trick, as its winner becomes the leader."""
    for s in strips(block):
        s[at.LAST_TRICK] = s[at.TABLE]
        side = seat_at(s, s[at.HOLDER], rules) & 1
        s[at.TAKEN] += select(side, 0, s[at.TABLE_POINTS])
        s[at.TAKEN + 1] += select(side, s[at.TABLE_POINTS], 0)
        rotate(s, at.PLAYED_BY, s[at.HOLDER], rules)
        rotate(s, at.THREW, s[at.HOLDER], rules)


@compiled
def note_swap(block: Columns, trick: int) -> None:
    for s in strips(block):
        s[at.DECLARED] |= select(s[at.SWAPPER] < 0, 0, trick + 1 | s[at.SWAPPER] << SEAT_SHIFT) << 8 * SWAP_BYTE


@compiled
def note_cantes(block: Columns, rules: Settings, trick: int) -> None:
    for s in strips(block):
        for singer in range(rules.singers):
            byte = trick + 1 | seat_at(s, 2 * singer, rules) << SEAT_SHIFT
            for suit in range(4):
                s[at.DECLARED] |= select(s[at.SANG + singer] & FIRST_SUIT << suit, byte, 0) << 8 * suit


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
        line[row + 6], line[row + 7] = s[at.SCORE], s[at.SCORE + 1]
