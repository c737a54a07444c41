"""Suit symmetry: a net sees the three plain suits in a canonical order, so that it learns each situation once."""

from guinote.engine.game.card_sets import FIRST_SUIT, TRUMPS, CardSet, count, select
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import Strip, strips
from guinote.engine.kernel.net.layout import PLANES, SUIT_ORDER
from guinote.engine.kernel.structs import Columns


@inline
def _rank(s: Strip, planes: int, suit: int) -> int:
    """Being in plane 1 counts most, then length and cards in plane 0, then length in plane 2."""
    hand, led, unseen = s[planes] >> suit & FIRST_SUIT, s[planes + 1] >> suit & FIRST_SUIT, s[planes + 2] >> suit
    return select(led, 1 << 50, 0) | count(hand) << 46 | hand << 6 | count(unseen & FIRST_SUIT) << 2 | 3 - suit


@inline
def _ordered(a: int, b: int) -> tuple[int, int]:
    return select(a > b, a, b), select(a > b, b, a)


@inline
def sorted_cards(cards: CardSet, order: int) -> CardSet:
    first, second, third = cards >> (order & 3), cards >> (order >> 2 & 3), cards >> (order >> 4 & 3)
    return first & FIRST_SUIT | (second & FIRST_SUIT) << 1 | (third & FIRST_SUIT) << 2 | cards & TRUMPS


@inline
def unsorted_card(index: int, order: int) -> CardSet:
    return 1 << (index & 60 | order >> 2 * (index & 3) & 3)


@compiled
def sort_suits(block: Columns, bank: int, planes: int) -> None:
    """Sorts so many planes of a bank in place, and leaves in SUIT_ORDER two bits for the suit at each place."""
    for s in strips(block):
        a, b = _ordered(_rank(s, bank + PLANES, 0), _rank(s, bank + PLANES, 1))
        b, c = _ordered(b, _rank(s, bank + PLANES, 2))
        a, b = _ordered(a, b)
        s[bank + SUIT_ORDER] = order = ~a & 3 | (~b & 3) << 2 | (~c & 3) << 4 | 3 << 6
        for column in range(bank + PLANES, bank + PLANES + planes):
            s[column] = sorted_cards(s[column], order)
