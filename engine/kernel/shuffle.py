"""A SIMD shuffle of the deck, and the packed form that it leaves: a byte a card."""

from guinote.engine.game.card_sets import index_of
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import Strip, raise_bytes, strips
from guinote.engine.kernel.layout import KEY, LANES, PACK, TRUMP
from guinote.engine.kernel.rng import FOR_SHUFFLE, draw
from guinote.engine.kernel.structs import Columns

_FRACTION_BITS, _DICE_BITS, _OUTCOME_BITS = 57, 32, 27
_DICE, _SPARE_BITS = (1 << _DICE_BITS) - 1, _FRACTION_BITS - _DICE_BITS

Words = tuple[int, int, int, int, int]


@compiled
def shuffle(block: Columns) -> None:
    """Fills PACK and TRUMP from KEY.

    Each card in turn takes a random place in the order of those so far, and those from there up move up by one. That
    is uniform, and needs no lane to touch memory of its own. The last card is the pinta, so its place is a trump's.
    There are no loops over the cards, so that every place is a constant and the pack stays in registers.
    """
    _cast_dice(block)
    for s in strips(block):
        none = s[KEY] & 0
        words = _add_ten(_add_ten((none, none, none, none, none), s[PACK], 0)[0], s[PACK + 1], 10)[0]
        words, dice = _add_ten(_add_ten(words, s[PACK + 2], 20)[0], s[PACK + 3], 30)
        s[PACK], s[PACK + 1], s[PACK + 2], s[PACK + 3], s[PACK + 4] = words
        s[TRUMP] = _roll(dice, _sides(40)) >> _DICE_BITS


@compiled
def shuffle_once(block: Columns, kept: Columns) -> None:
    """The same, from what is `kept` if that has the same keys: both games of a pair do, and all tables of a test."""
    others = 0
    for lane in range(LANES):
        others |= block[KEY, lane] ^ kept[0, lane]
    if others:
        shuffle(block)
        for s, old in zip(strips(block), strips(kept)):  # noqa: B905 (numba has no `strict`)
            old[0], old[1] = s[KEY], s[TRUMP]
            for word in range(5):
                old[2 + word] = s[PACK + word]
        return
    for s, old in zip(strips(block), strips(kept)):  # noqa: B905
        s[TRUMP] = old[1]
        for word in range(5):
            s[PACK + word] = old[2 + word]


@inline
def _cast_dice(block: Columns) -> None:
    """Leaves in each half of PACK's first four words the dice for five cards.

    Their rolls use at most _OUTCOME_BITS of a draw's fraction, which leaves any bias below 2**-30.
    """
    for place in range(0, 40, 5):
        outcomes = 1
        for roll in range(place, place + 5 if place < 35 else 41):
            outcomes *= _sides(roll)
        outcomes <<= _OUTCOME_BITS - 1 - index_of(outcomes)  # a finer division gives the same rolls
        for s in strips(block, 0, LANES):
            dice = short_fraction(draw(s[KEY], FOR_SHUFFLE + place), outcomes)
            s[PACK + place // 10] = s[PACK + place // 10] >> _DICE_BITS | dice << _DICE_BITS


@inline
def _add_ten(words: Words, dice: int, place: int) -> tuple[Words, int]:
    return _add_five(_add_five(words, dice, place)[0], dice >> _DICE_BITS, place + 5)


@inline
def _add_five(words: Words, dice: int, place: int) -> tuple[Words, int]:
    words, dice = _add_card(words, dice, place)
    words, dice = _add_card(words, dice, place + 1)
    words, dice = _add_card(words, dice, place + 2)
    words, dice = _add_card(words, dice, place + 3)
    return _add_card(words, dice, place + 4)


@inline
def _add_card(words: Words, dice: int, place: int) -> tuple[Words, int]:
    dice = _roll(dice, _sides(place))
    card = dice >> _DICE_BITS if place < 39 else 4 * (dice >> _DICE_BITS) + 3
    a, b, c, d, e = words
    a, b, c = _word_with(a, card, place), _word_with(b, card, place - 8), _word_with(c, card, place - 16)
    return (a, b, c, _word_with(d, card, place - 24), _word_with(e, card, place - 32)), dice


@inline
def _word_with(word: int, card: int, place: int) -> int:
    """One word of the pack once a card has been added, so many places from the word's first."""
    if place < 0:
        return word
    word = raise_bytes(word, card - 1)
    return word << 8 | card if place < 8 else word


@inline
def _sides(place: int) -> int:
    """Of the roll for a card, for the pinta, or after that for the real suit of trumps."""
    return place + 1 if place < 39 else 10 if place == 39 else 4


@inline
def short_fraction(word: int, outcomes: int) -> int:
    """A fraction that falls in the same of so many `outcomes` as the word's, and that one instruction can multiply.

    `outcomes` has _OUTCOME_BITS. The masks that change nothing tell LLVM how short each factor is.
    """
    outcomes &= _DICE
    outcome = (word >> _DICE_BITS & (1 << _SPARE_BITS) - 1) * outcomes + ((word & _DICE) * outcomes >> _DICE_BITS)
    return ((outcome >> _SPARE_BITS & _DICE) * ((1 << _FRACTION_BITS) // outcomes + 1 & _DICE) >> _SPARE_BITS) + 1


@inline
def _roll(dice: int, sides: int) -> int:
    """The roll, above what is left of the fraction."""
    return (dice & _DICE) * sides


@inline
def pack_shift(place: int) -> int:
    return 56 - 8 * (place & 7)


@inline
def card_at(s: Strip, place: int) -> int:
    return s[PACK + (place >> 3)] >> pack_shift(place) & 63
