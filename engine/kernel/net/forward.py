"""The forward pass: a sparse first layer that sums the rows of the inputs that are set, then dense int8 layers."""

from guinote.engine.game.card_sets import count
from guinote.engine.kernel.jit.linking import inline
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.net import layout as net
from guinote.engine.kernel.net.int8 import (
    SCRATCH,
    TILE,
    activate,
    dense,
    first_layer,
    get,
    put,
    sum_rows,
    trailing_zeros,
)
from guinote.engine.kernel.net.layout import SURE, UNIT_BITS, WIDEST
from guinote.engine.kernel.structs import Columns, Numbers

# Places in the scratch memory.
_BASE = 0
_ACTIVATIONS = _BASE + 2 * WIDEST
_SUMS = _ACTIVATIONS + TILE * WIDEST
_PLANE_LIST = _SUMS + 4 * TILE * WIDEST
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
def _list_rows(room: int, first: int, width: int, cards: int, place: int, how_many: int) -> int:
    """Lists so many without looking at how many there are, which spares a branch that would often be missed."""
    for ahead in range(how_many):
        put(room + _PLANE_LIST, place + ahead, first + trailing_zeros(cards) * width)
        cards &= cards - 1
    return cards


@inline
def take_in(room: int, weights: int, seat: Numbers, block: Columns, bank: int, lane: int, slot: int) -> None:
    """Puts one lane through the first layer, into a slot of the tile."""
    width, listed, numbers = seat[net.WIDTHS], 0, seat[net.NUMBER_COUNT]
    for plane in range(seat[net.PLANE_COUNT]):
        cards = block[bank + net.PLANES + plane, lane]
        place, listed = listed, listed + count(cards)
        cards, place = _list_rows(room, 40 * plane * width, width, cards, place, 2), place + 2  # most have no more
        while cards:
            cards, place = _list_rows(room, 40 * plane * width, width, cards, place, 4), place + 4
    for number in range(numbers):
        put(room + _NUMBER_LIST, number, 2 * width * number_row(seat, number, block[bank + net.NUMBERS + number, lane]))
    out, planes, rows = (
        room + _ACTIVATIONS + slot * WIDEST,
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
            activation, place = get(room + _ACTIVATIONS + slot * WIDEST + source, 0) & 127, slot * WIDEST + target
            put(room + _SUMS, place, get(room + _SUMS, place) + activation * weight)


@inline
def think(room: int, weights: int, seat: Numbers, slots: int) -> None:
    """Puts so many slots of the tile through the dense layers."""
    for layer in range(seat[net.LAYER_COUNT]):
        width, outputs = seat[net.WIDTHS + layer], seat[net.WIDTHS + layer + 1]
        if layer:
            activate(room + _ACTIVATIONS, room + _SUMS, width)
        start = weights + seat[net.LAYERS + layer]
        dense(room + _SUMS, room + _ACTIVATIONS, start, width, outputs, slots)
        _add_outliers(room, start + (4 + width) * outputs, slots)


@inline
def best_option(room: int, block: Columns, bank: int, lane: int, slot: int, options: int) -> int:
    """The first of the outputs in a set with the highest logit. Keeps the logits for `weight_of`."""
    outputs, ranked = room + _SUMS + 4 * WIDEST * slot, -(1 << 62)
    while options:
        option = trailing_zeros(options)
        logit = get(outputs, option)
        for plane in range(net.FIRST_GATED, net.FIRST_GATED + net.GATES):
            logit += get(outputs, net.GATE + plane - net.FIRST_GATED) & -(
                block[bank + net.PLANES + plane, lane] >> option & 1
            )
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
