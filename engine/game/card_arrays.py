"""Bitboards in bulk: kernel sets to real ones and back, and sets as rows of forty truths, in numpy."""

from functools import cache, reduce
from operator import ior
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import ALL_CARDS
from guinote.engine.game.cards import DECK, SUITS, card_map, card_name

Sets = NDArray[np.int64]
Flags = NDArray[np.bool_]

CARDS = tuple(map(card_name, DECK))  # of the columns of Flags, whatever the rules and the trumps
_BYTES = len(DECK) // 8


@cache
def real_cards(figures: str) -> NDArray[np.int64]:
    """[trump, kernel card]: the real card."""
    return np.array([card_map(trump, figures).real for trump in range(len(SUITS))], np.int64)


@cache
def kernel_cards(figures: str) -> NDArray[np.int64]:
    """[trump, real card]: the kernel card."""
    return np.array([card_map(trump, figures).kernel for trump in range(len(SUITS))], np.int64)


class CardMaps:
    """Turns sets of kernel cards into sets of real ones and back, each row under its own trumps."""

    def __init__(self, trumps: NDArray[np.integer[Any]], figures: str) -> None:
        self._moves = [(distance, cards.take(trumps)) for distance, cards in _moves(figures).items()]

    def real(self, sets: Sets) -> Sets:
        return reduce(ior, (_shifted(sets & cards, distance) for distance, cards in self._moves))

    def kernel(self, sets: Sets) -> Sets:
        return reduce(ior, (_shifted(sets, -distance) & cards for distance, cards in self._moves))


def unpacked(sets: Sets) -> Flags:
    """[set, card]: whether the card is in the set."""
    packed = np.ndarray(len(sets), f"V{_BYTES}", np.ascontiguousarray(sets, "<i8"), strides=8).copy()
    return np.unpackbits(packed.view(np.uint8), bitorder="little").view(np.bool_).reshape(len(sets), len(DECK))


def packed(flags: Flags) -> Sets:
    """The reverse of `unpacked`."""
    spare = np.zeros(8, np.uint8)  # each set is read with the three bytes that follow it
    sets = np.ndarray(len(flags), "<i8", np.concatenate([np.packbits(flags, bitorder="little"), spare]), strides=_BYTES)
    return sets & ALL_CARDS


@cache
def _moves(figures: str) -> dict[int, Sets]:
    """For each distance from a kernel card's bit to its real one, the set of cards that move so far, by trump."""
    distances = real_cards(figures) - DECK
    return {distance: (distances == distance) @ (1 << np.array(DECK)) for distance in np.unique(distances).tolist()}


def _shifted(sets: Sets, distance: int) -> Sets:
    return sets if distance == 0 else sets << distance if distance > 0 else sets >> -distance
