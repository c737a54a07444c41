"""The forward pass: a sparse first layer that sums the rows of the inputs that are set, then dense int8 layers."""

import numpy as np

from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import unsigned
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.net import layout as net
from guinote.engine.kernel.net.dense import APART, RUNS_ROOM, best_output, dense, output
from guinote.engine.kernel.net.layout import FIRST_STEP, SURE, WIDEST
from guinote.engine.kernel.net.memory import SCRATCH, clear, get, put, put_word
from guinote.engine.kernel.net.rows import first_layer, list_bits, sum_rows
from guinote.engine.kernel.structs import Columns, Numbers

LastLayer = tuple[int, int, int]  # the addresses of its inputs and of its weights, and how many inputs it has

TILE = 32  # games that go through each part of the weights together, while it is in the processor's nearest cache

# Places in the scratch memory. A slot's lists are how many rows its planes have, its numbers' rows, and its planes'.
_BASE = 0
ACTIVATIONS = _BASE + 2 * WIDEST  # a tile of the first layer's, and another: each layer reads one and writes the other
_LISTS, _LISTS_APART = ACTIVATIONS + 2 * TILE * APART, 2048 + 64
_NUMBER_LIST, _PLANE_LIST = 4, 4 + 4 * net.MOST_NUMBERS
_PLANE_BITS = _LISTS + TILE * _LISTS_APART
_RUNS = _LISTS  # which are done with by then
_LOGITS = _PLANE_BITS + TILE * 128
_SETTING_LIST = _LOGITS + 4 * (net.OUTPUTS + 2 * net.GATES)
LANE_LIST = _SETTING_LIST + 4 * net.MOST_SETTINGS
assert _PLANE_LIST + 2 * (40 * net.MOST_PLANES + 8) <= _LISTS_APART and _RUNS + RUNS_ROOM <= _PLANE_BITS
assert LANE_LIST + 4 * LANES <= SCRATCH


@inline
def sum_settings(room: int, weights: int, seat: Numbers, rows: Numbers) -> None:
    """Sums the rows that all lanes share. `rows` begins with how many there are."""
    for index in range(rows[0]):
        put(room + _SETTING_LIST, index, 2 * FIRST_STEP * rows[1 + index])
    for unit in range(0, seat[net.WIDTHS], FIRST_STEP):
        sum_rows(room + _BASE + 2 * unit, _number_rows(weights, seat, unit), room + _SETTING_LIST, rows[0])


@inline
def _number_rows(weights: int, seat: Numbers, unit: int) -> int:
    return weights + seat[net.NUMBER_ROWS] + 2 * unit * seat[net.ROW_COUNT]


@inline
def number_limits(seat: Numbers, number: int) -> tuple[int, int, int]:
    return seat[net.RANGES + 3 * number], seat[net.RANGES + 3 * number + 1], seat[net.RANGES + 3 * number + 2]


@inline
def number_row(limits: tuple[int, int, int], value: int) -> int:
    low, high, first = limits
    value -= low
    value = (value & ~(value >> 63)) + low - high  # with `min` and `max`, LLVM would branch
    return first + (value & value >> 63) + high - low


@compiled
def _list_inputs(room: int, seat: Numbers, block: Columns, bank: int, lanes: int, slots: int) -> None:
    planes = seat[net.PLANE_COUNT]
    for slot in range(slots):
        clear(room + _PLANE_BITS + 128 * slot)
    for plane in range(planes):
        column, weighted = block[bank + net.PLANES + plane], seat[net.WEIGHTED + plane]
        for slot in range(slots):
            put_word(room + _PLANE_BITS + 128 * slot + 5 * plane, column[unsigned(get(lanes, slot))] & weighted)
    for number in range(seat[net.NUMBER_COUNT]):
        column, limits = block[bank + net.NUMBERS + number], number_limits(seat, number)
        for slot in range(slots):
            row = number_row(limits, column[unsigned(get(lanes, slot))])
            put(room + _LISTS + slot * _LISTS_APART + _NUMBER_LIST, number, 2 * FIRST_STEP * row)
    for slot in range(slots):
        lists = room + _LISTS + slot * _LISTS_APART
        put(lists, 0, list_bits(lists + _PLANE_LIST, room + _PLANE_BITS + 128 * slot))


@compiled
def take_in(room: int, weights: int, seat: Numbers, block: Columns, bank: int, lanes: int, slots: int) -> None:
    """Puts so many lanes from a list through the first layer, each into a slot of the tile."""
    _list_inputs(room, seat, block, bank, lanes, slots)
    numbers = seat[net.NUMBER_COUNT]
    for unit in range(0, seat[net.WIDTHS], FIRST_STEP):
        planes = weights + seat[net.PLANE_ROWS] + unit * 40 * seat[net.PLANE_COUNT]
        rows, base = _number_rows(weights, seat, unit), room + _BASE + 2 * unit
        for slot in range(slots):
            out, lists = room + ACTIVATIONS + slot * APART + unit, room + _LISTS + slot * _LISTS_APART
            listed = get(lists, 0)
            first_layer(out, base, planes, lists + _PLANE_LIST, listed, rows, lists + _NUMBER_LIST, numbers)


@inline
def _activations(room: int, layer: int) -> int:
    return room + ACTIVATIONS + (layer & 1) * TILE * APART


@compiled
def think(room: int, weights: int, seat: Numbers, slots: int) -> None:
    """Puts so many slots of the tile through the dense layers but the last, of which few outputs are ever wanted."""
    for layer in range(seat[net.LAYER_COUNT] - 1):
        out, inputs, start = _activations(room, layer + 1), _activations(room, layer), seat[net.LAYERS + layer]
        dense(out, inputs, weights + start, seat[net.WIDTHS + layer], seat[net.WIDTHS + layer + 1], slots, room + _RUNS)


@inline
def last_layer(room: int, weights: int, seat: Numbers) -> LastLayer:
    last = seat[net.LAYER_COUNT] - 1
    return _activations(room, last), weights + seat[net.LAYERS + last], seat[net.WIDTHS + last]


@inline
def first_output(last: LastLayer, slot: int) -> int:
    """Of a slot that has been through `think`."""
    return output(last[0] + slot * APART, last[1], last[2], 0)


@inline
def best_option(room: int, last: LastLayer, block: Columns, bank: int, lane: int, slot: int, options: int) -> int:
    """The first of the outputs in a set with the highest logit. Keeps the logits for `weight_of`."""
    gated = np.int64(block.ctypes.data) + 8 * ((bank + net.PLANES + net.FIRST_GATED) * LANES + lane)
    return best_output(room + _LOGITS, last[0] + slot * APART, last[1], last[2], gated, options)


@inline
def weight_of(room: int, gain: int, option: int, best: int) -> int:
    """An option's weight in the softmax, the best having SURE. The power of two is a parabola, to stay in integers."""
    halvings = min((get(room + _LOGITS, best) - get(room + _LOGITS, option)) * gain >> 16, 20 << 8)
    fraction = halvings & 255
    return SURE - (fraction * (44032 - 44 * fraction) >> 8) >> (halvings >> 8)
