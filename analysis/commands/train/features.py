"""Feature design: the inputs of a new net, and how a tape's rows become the matrices that training needs.

At play a number picks one row of weights. In training that row is a sum of ramps (a smooth thermometer code), so that
what is learnt at one score carries over to those near it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import ALL_CARDS, FIRST_SUIT, REYES, SOTAS, TRUMPS
from guinote.engine.game.cards import cards_in
from guinote.engine.kernel.jit.compiler import njit
from guinote.engine.kernel.net.layout import TAPE_HANDS, TAPE_NUMBERS, TAPE_PLANES, TAPE_SEAT, TAPE_SITUATION
from guinote.engine.kernel.net.memory import trailing_zeros
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.nets.header import Inputs

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]

FULL = 16  # an input that is wholly set, as a byte

_FIGURES, _LED = REYES | SOTAS, FIRST_SUIT | TRUMPS  # a plain suit that is led is sorted first
_PLAYED = "next_played", "partner_played", "previous_played - next_played"  # with two players, the last is empty
_REST = "(trumps | plain) - unseen - hand - pinta - next_played - partner_played - previous_played"
SEEN = ("hand", "pinta", *_PLAYED, _REST)  # each card is in just one of these planes, or else in `unseen`
# Each plane, with the cards that have weights. The kernel sorts the suits by the first three, and gates the next eight.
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
    **dict.fromkeys(_PLAYED, ALL_CARDS),
    _REST: 0,  # these two only spare the kernel rows: see `model.quantised`
    "hand - winners": 0,
}
# Each number, with the values at which its ramps begin and end.
_NEED = (*range(-4, 102, 7), 126, 151, 176, 201)
_NUMBERS: dict[str, Sequence[int]] = {
    "target - our_points": _NEED,
    "target - their_points": _NEED,
    "target - our_points - points(table)": range(-1, 24, 2),
    "target - their_points - points(table)": range(-1, 24, 2),
    "points(table)": range(0, 25, 3),
    "points(hand)": range(0, 49, 12),
    "count(unseen & trumps)": range(10),
    "count(hand & trumps)": range(6),
    "partner_winning": range(2),
    "can_swap": range(2),
    "our_points - their_points": (-60, -30, -10, 0, 10, 30, 60),
}
_SETTINGS: dict[str, Sequence[int]] = {
    "tricks_left": range(1, 21),
    "draws_left": range(5),
    "position": range(1, 5),
    "last": range(2),
    "vueltas": range(2),
    "hand_size": (6, 10),
    "veinte": (0, 20, 40),
    "cuarenta": (0, 40, 80),
    "ultimas": (0, 10, 20, 30),
    "target": (51, 61, 71, 81, 101, 126, 151, 201),
}
_FLAGS = [
    *("players=2", "arrastre=false", "must_beat=false", "partner_exempt=false", "undertrump=true", "tute=true"),
    *("swap_seven=never", "swap_seven=any", "partner_sings=false", "cantes_per_trick=one", "sing_in_arrastre=false"),
    *("both_reach=higher", "next_dealer=rotates", "forgets=true"),
    *("memory=none", "memory=trumps", "memory=brescas", "memory=cards", "score=false"),
]
INPUTS = Inputs(
    planes=list(_PLANES),
    numbers=[(text, knots[0], knots[-1]) for text, knots in _NUMBERS.items()],
    settings=[(text, knots[0], knots[-1]) for text, knots in _SETTINGS.items()],
    flags=_FLAGS,
)


class Bits(NamedTuple):
    """A sparse matrix: the columns that are set, row by row, and where each row starts among them and the last ends."""

    columns: Numbers
    starts: Numbers


class Encoding:
    """The columns of the training matrix for a net's inputs: first the cards that a plane can hold, then the ramps.

    Each has a name in `columns`, by which a net's weights carry over to more inputs.
    """

    def __init__(self, inputs: Inputs) -> None:
        from scipy.linalg import block_diag

        self.inputs = inputs
        cards = [(text, card) for text in inputs.planes for card in cards_in(_PLANES.get(text, ALL_CARDS))]
        self.plane_rows = np.array([40 * inputs.planes.index(text) + card for text, card in cards])
        self.columns: list[object] = [*cards]
        blocks = []
        for text, low, high in (*inputs.numbers, *inputs.settings):
            knots = [knot for knot in (_NUMBERS | _SETTINGS).get(text, ()) if low < knot < high]
            starts, ends = np.array([low, *knots]), np.array([*knots, high])
            blocks.append(np.clip((np.arange(low, high + 1)[:, None] - starts) / np.maximum(ends - starts, 1), 0, 1))
            self.columns += [(text, int(start)) for start in starts]
        self.columns += [*inputs.flags, "card", "swap", "cante"]
        # [row of a net's `numbers`, ramp]: how far up each ramp the row is, of FULL.
        self.ramps = np.rint(FULL * block_diag(*blocks, np.eye(len(inputs.flags) + 3))).astype(np.uint8)

    def shared(self, settings: NDArray[np.int64], tape: Grid) -> Bytes:
        """[decision, ramp]: what the rows that all lanes share come to, from `Nets.settings`."""
        return _shared(settings, self.ramps, tape)

    def matrices(self, tape: Grid, shared: Bytes) -> tuple[Bits, Bytes, Bytes]:
        """The cards and the ramps that the net saw at each row of a tape, and the three hidden hands."""
        levels, hands = shared.copy(), np.zeros((len(tape), 120), np.uint8)
        columns = np.full(40 * len(self.inputs.planes), -1)
        columns[self.plane_rows] = range(len(self.plane_rows))
        most = np.bitwise_count(tape[:, TAPE_PLANES:][:, : len(self.inputs.planes)]).sum()
        cards = Bits(np.empty(most, np.int64), np.zeros(len(tape) + 1, np.int64))
        _expand(tape, columns, self.ramps, len(self.inputs.numbers), cards, levels, hands)
        return cards._replace(columns=cards.columns[: cards.starts[-1]]), levels, hands


@njit(nogil=True)
def _shared(settings: NDArray[np.int64], ramps: Bytes, tape: Grid) -> Bytes:
    levels, level = np.empty((len(tape), ramps.shape[1]), np.uint8), np.zeros(ramps.shape[1], np.uint8)
    for at in range(len(tape)):
        seat, situation = tape[at, TAPE_SEAT], tape[at, TAPE_SITUATION]
        if not at or seat != tape[at - 1, TAPE_SEAT] or situation != tape[at - 1, TAPE_SITUATION]:
            for ramp in range(len(level)):
                level[ramp] = 0
            for index in range(settings[seat, situation, 0]):
                _raise(level, ramps[settings[seat, situation, 1 + index]])
        for ramp in range(len(level)):
            levels[at, ramp] = level[ramp]
    return levels


@njit(nogil=True)
def _raise(levels: Bytes, row: Bytes) -> None:
    for ramp in range(len(row)):
        levels[ramp] |= row[ramp]


@njit(nogil=True)
def _expand(tape: Grid, columns: Numbers, ramps: Bytes, numbers: int, seen: Bits, levels: Bytes, hands: Bytes) -> None:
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
                hands[at, 40 * other + trailing_zeros(cards)] = 1
                cards &= cards - 1
        for number in range(numbers):
            _raise(levels[at], ramps[tape[at, TAPE_NUMBERS + number]])
