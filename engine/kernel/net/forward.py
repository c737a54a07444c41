"""The forward pass: a sparse first layer that sums the rows of the inputs that are set, then dense int8 layers."""

from guinote.engine.kernel.jit.linking import inline
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.net import layout as net
from guinote.engine.kernel.net.int8 import (
    SCRATCH,
    TILE,
    activate,
    add_to_cards,
    clear,
    dense,
    first_layer,
    get,
    list_bits,
    one_sum,
    put,
    put_word,
    sum_rows,
    trailing_zeros,
)
from guinote.engine.kernel.net.layout import SURE, UNIT_BITS, WIDEST
from guinote.engine.kernel.structs import Columns, Numbers

# Places in the scratch memory.
_BASE = 0
ACTIVATIONS = _BASE + 2 * WIDEST
_SUMS = ACTIVATIONS + TILE * WIDEST
_PLANE_BITS = _SUMS + 4 * TILE * WIDEST
_PLANE_LIST = _PLANE_BITS + 128
_NUMBER_LIST = _PLANE_LIST + 4 * 40 * (net.MOST_PLANES + 1)
_LOGITS = _NUMBER_LIST + 4 * net.OUTPUTS
LANE_LIST = _LOGITS + 4 * net.OUTPUTS
assert LANE_LIST + 4 * LANES <= SCRATCH


@inline
def sum_settings(room: int, weights: int, seat: Numbers, rows: Numbers) -> None:
    """Sums the rows that all lanes share. `rows` begins with how many there are."""
    for index in range(rows[0]):
        put(room + _NUMBER_LIST, index, 2 * seat[net.WIDTHS] * rows[1 + index])
    sum_rows(room + _BASE, seat[net.WIDTHS], weights + seat[net.NUMBER_ROWS], room + _NUMBER_LIST, rows[0])


@inline
def number_row(seat: Numbers, number: int, value: int) -> int:
    low, high = seat[net.RANGES + 3 * number], seat[net.RANGES + 3 * number + 1]
    return seat[net.RANGES + 3 * number + 2] + min(max(value, low), high) - low


@inline
def take_in(room: int, weights: int, seat: Numbers, block: Columns, bank: int, lane: int, slot: int) -> None:
    """Puts one lane through the first layer, into a slot of the tile."""
    width, numbers = seat[net.WIDTHS], seat[net.NUMBER_COUNT]
    clear(room + _PLANE_BITS)
    for plane in range(seat[net.PLANE_COUNT]):
        put_word(room + _PLANE_BITS + 5 * plane, block[bank + net.PLANES + plane, lane])
    for number in range(numbers):
        put(room + _NUMBER_LIST, number, 2 * width * number_row(seat, number, block[bank + net.NUMBERS + number, lane]))
    listed = list_bits(room + _PLANE_LIST, room + _PLANE_BITS, width)
    out, planes, rows = (
        room + ACTIVATIONS + slot * WIDEST,
        weights + seat[net.PLANE_ROWS],
        weights + seat[net.NUMBER_ROWS],
    )
    first_layer(out, width, room + _BASE, planes, room + _PLANE_LIST, listed, rows, room + _NUMBER_LIST, numbers)


@inline
def _add_outliers(room: int, outliers: int, slots: int) -> None:
    """The few weights that were too large for `dense`: how many, and a word for each."""
    for index in range(get(outliers, 0)):
        outlier = get(outliers, 1 + index)
        source, target, weight = outlier & WIDEST - 1, outlier >> UNIT_BITS & WIDEST - 1, outlier >> 2 * UNIT_BITS
        for slot in range(slots):
            activation, place = get(room + ACTIVATIONS + slot * WIDEST + source, 0) & 127, slot * WIDEST + target
            put(room + _SUMS, place, get(room + _SUMS, place) + activation * weight)


@inline
def think(room: int, weights: int, seat: Numbers, slots: int) -> None:
    """Puts so many slots of the tile through the dense layers but the last, of which few outputs are ever wanted."""
    for layer in range(seat[net.LAYER_COUNT] - 1):
        width, outputs, start = (
            seat[net.WIDTHS + layer],
            seat[net.WIDTHS + layer + 1],
            weights + seat[net.LAYERS + layer],
        )
        dense(room + _SUMS, room + ACTIVATIONS, start, width, outputs, slots)
        _add_outliers(room, start + (4 + width) * outputs, slots)
        activate(room + ACTIVATIONS, room + _SUMS, outputs, slots)


@inline
def last_layer(weights: int, seat: Numbers) -> tuple[int, int]:
    """Its address, and how many inputs it has."""
    return weights + seat[net.LAYERS + seat[net.LAYER_COUNT] - 1], seat[net.WIDTHS + seat[net.LAYER_COUNT] - 1]


@inline
def output(room: int, last: tuple[int, int], slot: int, number: int) -> int:
    """One output of the last layer, once a slot has been through `think`."""
    start, width = last
    return get(start, number) + one_sum(
        room + ACTIVATIONS + slot * WIDEST, start + 4 * net.OUTPUTS + number * width, width
    )


@inline
def best_option(room: int, last: tuple[int, int], block: Columns, bank: int, lane: int, slot: int, options: int) -> int:
    """The first of the outputs in a set with the highest logit. Keeps the logits for `weight_of`.

    A gate that would add to all of them alike is left out, since only their differences count.
    """
    gated, telling, ranked = bank + net.PLANES + net.FIRST_GATED, 0, -(1 << 62)
    clear(room + _LOGITS)
    clear(room + _LOGITS + 128)
    for gate in range(net.GATES):
        cards = block[gated + gate, lane] & options
        telling |= ((cards != 0) & (cards != options)) << gate
    while telling:
        gate = trailing_zeros(telling)
        add_to_cards(room + _LOGITS, block[gated + gate, lane], output(room, last, slot, net.GATE + gate))
        telling &= telling - 1
    while options:
        option = trailing_zeros(options)
        logit = get(room + _LOGITS, option) + output(room, last, slot, option)
        put(room + _LOGITS, option, logit)
        ranked = max(ranked, logit << 6 | 63 - option)
        options &= options - 1
    return 63 - (ranked & 63)


@inline
def weight_of(room: int, gain: int, option: int, best: int) -> int:
    """An option's weight in the softmax, the best having SURE. The power of two is a parabola, to stay in integers."""
    halvings = min((get(room + _LOGITS, best) - get(room + _LOGITS, option)) * gain >> 16, 20 << 8)
    fraction = halvings & 255
    return SURE - (fraction * (44032 - 44 * fraction) >> 8) >> (halvings >> 8)
