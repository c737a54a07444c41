"""Feature design: the inputs of a new net, and how a tape's rows become the matrices that training needs.

At play a number picks one row of weights. In training that row is a sum of ramps (a smooth thermometer code), so that
what is learnt at one score carries over to those near it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import ALL_CARDS, FIRST_SUIT, REYES, SOTAS, TRUMPS
from guinote.engine.game.cards import cards_in
from guinote.engine.kernel.jit.compiler import njit
from guinote.engine.kernel.net.int8 import trailing_zeros
from guinote.engine.kernel.net.layout import TAPE_HANDS, TAPE_NUMBERS, TAPE_PLANES
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.nets.header import Inputs

Bytes = NDArray[np.uint8]

FULL = 16  # an input that is wholly set, as a byte

_FIGURES, _LED = REYES | SOTAS, FIRST_SUIT | TRUMPS  # a plain suit that is led is sorted first
# Each plane, with the cards that it can hold. The kernel sorts the suits by the first three, and gates the next eight.
_PLANES = {
    "hand": ALL_CARDS,
    "table & led": _LED,
    "unseen": ALL_CARDS,
    "winners": ALL_CARDS,
    "masters": ALL_CARDS,
    "sure": ALL_CARDS,
    "pairs": _FIGURES,
    "halves": _FIGURES,
    "hand & ruffed": ALL_CARDS & ~TRUMPS,
    "best": _LED,
    "pinta": TRUMPS,
    "table - led": ALL_CARDS,
    "sung & sotas": SOTAS,
    "unseen & next_lacks": ALL_CARDS,
    "unseen & partner_lacks": ALL_CARDS,
    "unseen & previous_lacks": ALL_CARDS,
    "next_holds": _FIGURES | TRUMPS,
    "partner_holds": _FIGURES | TRUMPS,
    "previous_holds": _FIGURES | TRUMPS,
}
# Each number, with its lowest and highest value and the length of a ramp.
_NUMBERS = {
    "target - our_points": (-4, 101, 7),
    "target - their_points": (-4, 101, 7),
    "target - our_points - points(table)": (-1, 23, 2),
    "target - their_points - points(table)": (-1, 23, 2),
    "points(table)": (0, 24, 3),
    "points(hand)": (0, 48, 12),
    "count(unseen & trumps)": (0, 9, 1),
    "count(hand & trumps)": (0, 5, 1),
    "partner_winning": (0, 1, 1),
    "can_swap": (0, 1, 1),
}
_SETTINGS = {
    "tricks_left": (1, 20, 1),
    "draws_left": (0, 4, 1),
    "position": (1, 4, 1),
    "last": (0, 1, 1),
    "vueltas": (0, 1, 1),
    "hand_size": (6, 10, 4),
    "veinte": (0, 40, 20),
    "cuarenta": (0, 80, 40),
    "ultimas": (0, 20, 10),
}
_FLAGS = [
    *("players=2", "arrastre=false", "must_beat=false", "partner_exempt=false", "undertrump=true", "tute=true"),
    *("swap_seven=never", "swap_seven=any", "partner_sings=false", "cantes_per_trick=one", "sing_in_arrastre=false"),
    *("both_reach=higher", "next_dealer=rotates", "forgets=true"),
    *("memory=none", "memory=trumps", "memory=brescas", "memory=cards"),
]
INPUTS = Inputs(
    planes=list(_PLANES),
    numbers=[(text, low, high) for text, (low, high, _) in _NUMBERS.items()],
    settings=[(text, low, high) for text, (low, high, _) in _SETTINGS.items()],
    flags=_FLAGS,
)


class Bits(NamedTuple):
    """A sparse matrix: the columns that are set, row by row, and where each row starts among them and the last ends."""

    columns: Numbers
    starts: Numbers


class Encoding:
    """The columns of the training matrix for a net's inputs: first the cards that a plane can hold, then the ramps."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        held = (cards_in(_PLANES.get(text, ALL_CARDS)) for text in inputs.planes)
        self.plane_rows = np.array([40 * plane + card for plane, cards in enumerate(held) for card in cards])
        self.width = -(-(len(self.plane_rows) + self.ramps.shape[1]) // 32) * 32

    @cached_property
    def ramps(self) -> Bytes:
        """[row of `numbers`, column]: how far up each ramp the row is, of FULL."""
        from scipy.linalg import block_diag

        blocks = []
        for text, low, high in (*self.inputs.numbers, *self.inputs.settings):
            step = (_NUMBERS | _SETTINGS).get(text, (low, high, 1))[2]
            blocks.append(np.clip((np.arange(low, high + 1)[:, None] - np.arange(low, high, step)) / step, 0, 1))
        return np.asarray(np.rint(FULL * block_diag(*blocks, np.eye(len(self.inputs.flags) + 3))), np.uint8)

    def by_row(self, weights: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """A first layer's weights [unit, column], as a row for each card of each plane, and one for each ramp."""
        cards = np.zeros((40 * len(self.inputs.planes), len(weights)), np.float32)
        cards[self.plane_rows] = weights.T[: len(self.plane_rows)]
        return cards, weights.T[len(self.plane_rows) :][: self.ramps.shape[1]]

    def shared(self, settings: NDArray[np.int64], seats: Numbers, situations: Numbers) -> Bytes:
        """[decision, ramp]: what the rows that all lanes share come to, from `Nets.settings`."""
        return _shared(settings, self.ramps, seats, situations)

    def matrices(self, tape: Grid, shared: Bytes) -> tuple[Bits, Bytes, Bytes]:
        """The cards and the ramps that the net saw at each row of a tape, and the three hidden hands."""
        levels = np.zeros((len(tape), self.width - len(self.plane_rows)), np.uint8)
        levels[:, : shared.shape[1]] = shared
        columns, hidden = np.full(40 * len(self.inputs.planes), -1), np.zeros((len(tape), 120), np.uint8)
        columns[self.plane_rows] = range(len(self.plane_rows))
        most = np.bitwise_count(tape[:, TAPE_PLANES:][:, : len(self.inputs.planes)]).sum()
        cards = Bits(np.empty(most, np.int64), np.zeros(len(tape) + 1, np.int64))
        _expand(tape, columns, self.ramps, len(self.inputs.numbers), cards, levels, hidden)
        return cards._replace(columns=cards.columns[: cards.starts[-1]]), levels, hidden


@njit(nogil=True)
def _shared(settings: NDArray[np.int64], ramps: Bytes, seats: Numbers, situations: Numbers) -> Bytes:
    levels = np.zeros((len(seats), ramps.shape[1]), np.uint8)
    for at in range(len(seats)):
        if at and seats[at] == seats[at - 1] and situations[at] == situations[at - 1]:
            levels[at] = levels[at - 1]
            continue
        rows = settings[seats[at], situations[at]]
        for row in rows[1 : 1 + rows[0]]:
            levels[at] |= ramps[row]
    return levels


@njit(nogil=True)
def _expand(tape: Grid, columns: Numbers, ramps: Bytes, numbers: int, seen: Bits, levels: Bytes, hidden: Bytes) -> None:
    listed = 0
    for at in range(len(tape)):
        for plane in range(len(columns) // 40):
            cards = tape[at, TAPE_PLANES + plane]
            while cards:
                seen.columns[listed] = column = columns[40 * plane + trailing_zeros(cards)]
                listed += column >= 0
                cards &= cards - 1
        seen.starts[at + 1] = listed
        for other in range(3):
            cards = tape[at, TAPE_HANDS + other]
            while cards:
                hidden[at, 40 * other + trailing_zeros(cards)] = 1
                cards &= cards - 1
        reached = levels[at]
        for number in range(numbers):
            row = ramps[tape[at, TAPE_NUMBERS + number]]
            for ramp in range(len(row)):
                reached[ramp] |= row[ramp]
