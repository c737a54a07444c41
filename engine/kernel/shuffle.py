"""A SIMD shuffle of the deck, and the packed form that it leaves: a byte a card."""

from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import Strip, raise_bytes, strips
from guinote.engine.kernel.layout import DICE, KEY, PACK, TRUMP
from guinote.engine.kernel.rng import FOR_SHUFFLE, draw
from guinote.engine.kernel.structs import Columns

_FRACTION_BITS = 57
_ROLLS_A_DRAW = 5  # five rolls use 27 bits of the fraction, which leaves any bias below 2**-30


@compiled
def shuffle(block: Columns) -> None:
    """Fills PACK and TRUMP from KEY.

    Each card in turn takes a random place in the order of those so far, and those from there up move up by one. That
    is uniform, and needs no lane to touch memory of its own. The last card is the pinta, so its place is a trump's.
    """
    for place in range(40):
        word = PACK + place // 8
        if place % _ROLLS_A_DRAW == 0:
            for s in strips(block):
                s[DICE] = draw(s[KEY], FOR_SHUFFLE + place)
        for s in strips(block):
            card = _roll(s, place + 1) if place < 39 else 4 * _roll(s, 10) + 3
            s[word] = raise_bytes(s[word], card) << 8 | card
            for earlier in range(PACK, word):
                s[earlier] = raise_bytes(s[earlier], card)
    for s in strips(block):
        s[TRUMP] = _roll(s, 4)


@inline
def _roll(s: Strip, sides: int) -> int:
    s[DICE] = dice = (s[DICE] & (1 << _FRACTION_BITS) - 1) * (sides & 63)
    return dice >> _FRACTION_BITS


@inline
def pack_shift(place: int) -> int:
    return 56 - 8 * (place & 7)


@inline
def card_at(s: Strip, place: int) -> int:
    return s[PACK + (place >> 3)] >> pack_shift(place) & 63
