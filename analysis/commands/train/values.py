"""The critic's value of every taped decision. It skips the inputs and units that are 0, as most are."""

import numpy as np

from guinote.analysis.commands.train.features import FULL, Bytes, Encoding
from guinote.analysis.commands.train.quantising import Floats, Layer
from guinote.analysis.commands.train.self_play import Decisions
from guinote.engine.kernel.jit.compiler import njit
from guinote.engine.kernel.net.int8 import trailing_zeros
from guinote.engine.kernel.net.layout import TAPE_HANDS, TAPE_NUMBERS, TAPE_PLANES
from guinote.engine.kernel.structs import Grid, Numbers

_ROOM = 2048  # for the inputs of a layer


def values_of(decisions: Decisions, encoding: Encoding, layers: list[Layer]) -> Floats:
    """For each mover, as `ActorCritic` gives them."""
    (weights, biases), *later = layers
    of_planes, of_ramps = encoding.by_row(weights)
    _, firsts, which = np.unique(decisions.occasions, return_index=True, return_inverse=True)
    starts = decisions.shared[firsts] / np.float32(FULL) @ of_ramps + biases
    table = np.vstack([of_planes, encoding.ramps / np.float32(FULL) @ of_ramps])
    sizes = len(encoding.inputs.planes), len(encoding.inputs.numbers)
    rest = tuple((np.ascontiguousarray(each.weights.T), each.biases) for each in later)
    return _values(decisions.tape, decisions.company, sizes, starts, which, table, rest)


@njit(nogil=True, fastmath=True)
def _values(
    tape: Grid,
    company: Bytes,
    sizes: tuple[int, int],
    starts: Floats,
    which: Numbers,
    table: Floats,
    later: tuple[tuple[Floats, Floats], ...],
) -> Floats:
    values, rows, (planes, numbers) = np.empty(len(tape), np.float32), np.zeros(_ROOM, np.int64), sizes
    ones, scales, sums = np.ones(_ROOM, np.float32), np.ones(_ROOM, np.float32), np.zeros(_ROOM, np.float32)
    for at, row in enumerate(tape):
        listed = _list_cards(row[TAPE_PLANES : TAPE_PLANES + planes], 0, rows, ones, 0)
        for number in range(numbers):
            rows[listed + number] = 40 * planes + row[TAPE_NUMBERS + number]
        _sum_rows(sums, starts[which[at]], table, rows, ones, listed + numbers)
        width = table.shape[1]
        for depth, (weights, biases) in enumerate(later):
            listed = _list_above_zero(sums[:width], 0, rows, scales, 0)
            if not depth:
                listed = _list_cards(row[TAPE_HANDS : TAPE_HANDS + 3], width, rows, scales, listed)
                listed = _list_above_zero(company[at], width + 120, rows, scales, listed)
            _sum_rows(sums, biases, weights, rows, scales, listed)
            width = len(biases)
        values[at] = sums[0]
    return values


@njit(nogil=True)
def _list_cards(sets: Numbers, first: int, rows: Numbers, scales: Floats, listed: int) -> int:
    for number, cards in enumerate(sets):
        while cards:
            rows[listed], scales[listed] = first + 40 * number + trailing_zeros(cards), 1
            cards, listed = cards & cards - 1, listed + 1
    return listed


@njit(nogil=True)
def _list_above_zero(inputs: Floats | Bytes, first: int, rows: Numbers, scales: Floats, listed: int) -> int:
    for number in range(len(inputs)):
        rows[np.uint64(listed)], scales[np.uint64(listed)] = first + number, inputs[number]
        listed += inputs[number] > 0
    return listed


@njit(nogil=True, fastmath=True)
def _sum_rows(sums: Floats, start: Floats, table: Floats, rows: Numbers, scales: Floats, listed: int) -> None:
    """Four rows at a time, which spares three stores in four."""
    for column in range(len(start)):
        sums[column] = start[column]
    for at in range(0, listed - 3, 4):
        a, b, c, d = table[rows[at]], table[rows[at + 1]], table[rows[at + 2]], table[rows[at + 3]]
        p, q, r, s = scales[at], scales[at + 1], scales[at + 2], scales[at + 3]
        for column in range(len(start)):
            sums[column] += p * a[column] + q * b[column] + r * c[column] + s * d[column]
    for at in range(listed & ~3, listed):
        a, p = table[rows[at]], scales[at]
        for column in range(len(start)):
            sums[column] += p * a[column]
