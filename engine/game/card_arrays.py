"""Bitboards in bulk: kernel sets to real ones and back, and sets as rows of forty truths, in numpy."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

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


def real_sets(sets: Sets, trumps: Sets, figures: str) -> Sets:
    """Sets of kernel cards, each under its own trumps, as sets of real cards."""
    return _mapped(sets, trumps, _byte_tables(figures, to_real=True))


def kernel_sets(sets: Sets, trumps: Sets, figures: str) -> Sets:
    """The reverse of `real_sets`."""
    return _mapped(sets, trumps, _byte_tables(figures, to_real=False))


def unpacked(sets: Sets) -> Flags:
    """[set, card]: whether the card is in the set."""
    packed = np.ndarray(len(sets), f"V{_BYTES}", np.ascontiguousarray(sets, "<i8"), strides=8).copy()
    return np.unpackbits(packed.view(np.uint8), bitorder="little").view(np.bool_).reshape(len(sets), len(DECK))


def packed(flags: Flags) -> Sets:
    """The reverse of `unpacked`."""
    sets = np.zeros((len(flags), 8), np.uint8)
    sets[:, :_BYTES] = np.packbits(flags, bitorder="little").reshape(len(flags), _BYTES)
    return sets.view("<i8")[:, 0]


@cache
def _byte_tables(figures: str, to_real: bool) -> Sets:
    """[byte of a set, 256 * trump + its value]: what its cards become."""
    images = 1 << (real_cards if to_real else kernel_cards)(figures).reshape(len(SUITS), _BYTES, 8)
    bits = np.arange(256) >> np.arange(8)[:, None] & 1
    return np.asarray((images @ bits).swapaxes(0, 1).reshape(_BYTES, -1))


def _mapped(sets: Sets, trumps: Sets, tables: Sets) -> Sets:
    parts = np.ascontiguousarray(sets, "<i8").view(np.uint8)
    first = trumps.astype(np.int64) << 8
    mapped = np.zeros(len(sets), np.int64)
    for byte, table in enumerate(tables):
        mapped |= table.take(first + parts[byte::8])
    return mapped
