"""A net's weights as one run of bytes for the kernel, with a row that says where each part is."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.engine.kernel.net import layout
from guinote.engine.kernel.net.dense import DOT
from guinote.engine.kernel.structs import Numbers
from guinote.engine.nets.file import Net

_CACHE_LINE = 64
_PLACES = [layout.PLANE_ROWS, layout.NUMBER_ROWS, layout.GAIN, *range(layout.LAYERS, layout.RANGES)]


def packed(net: Net) -> tuple[NDArray[np.int8], Numbers]:
    """The bytes, a whole number of cache lines, and the net's row of `Nets.seats`. They are for this processor."""
    inputs, layers, planes = net.header.inputs, net.layers, net.arrays["planes"]
    parts: list[NDArray[Any]] = [
        _paired(_sliced(planes)),
        _sliced(net.arrays["numbers"]),
        np.resize(net.arrays["gain"], _CACHE_LINE // 4),
    ]
    layers = [(_padded(weights), _padded(biases)) for weights, biases in layers]
    for weights, biases in layers[:-1]:
        grouped = weights.reshape(-1, DOT.panel, weights.shape[1] // DOT.group, DOT.group).swapaxes(1, 2)
        largest = np.abs(weights).view(np.uint8).max(axis=0)  # that of -128 is right when read as unsigned
        parts.append(np.concatenate([each.ravel().view(np.int8) for each in (_halved(biases), grouped, largest)]))
    parts.append(np.concatenate([each[: layout.OUTPUTS].ravel().view(np.int8) for each in layers[-1][::-1]]))
    seat = np.zeros(layout.SEAT_SIZE, np.int64)
    seat[_PLACES[: len(parts)]] = np.cumsum([0, *(part.nbytes for part in parts[:-1])])
    seat[layout.PLANE_COUNT : layout.LAYER_COUNT + 1] = (
        len(inputs.planes),
        len(inputs.numbers),
        inputs.rows,
        len(layers),
    )
    seat[layout.WIDTHS :][: len(layers) + 1] = [*(weights.shape[1] for weights, _ in layers), layout.OUTPUTS]
    for number, (_, low, high) in enumerate(inputs.numbers):
        seat[layout.RANGES + 3 * number :][:3] = low, high, inputs.first_rows[number]
    seat[layout.WEIGHTED :][: len(inputs.planes)] = planes.any(axis=1).reshape(-1, 40) @ (1 << np.arange(40))
    return np.concatenate([part.ravel().view(np.int8) for part in parts]), seat


def _padded(array: NDArray[Any]) -> NDArray[Any]:
    """With units of zero weight, up to whole panels."""
    return np.pad(array, [(0, -size % DOT.panel) for size in array.shape])


def _halved(biases: NDArray[np.int32]) -> NDArray[Any]:
    """As the processor's dense layers take them: whole, or in two 16-bit parts."""
    if not DOT.is_sparse:
        return biases
    panels = biases.reshape(-1, DOT.panel)
    return np.hstack([panels & 255, (panels >> layout.LATER_SHIFT).clip(-(1 << 15), (1 << 15) - 1)]).astype(np.int16)


def _sliced(rows: NDArray[Any]) -> NDArray[Any]:
    """[slice, row, unit]: a slice's rows lie together, so that they stay in the cache from game to game."""
    return rows.reshape(len(rows), -1, layout.FIRST_STEP).swapaxes(0, 1)


def _paired(slices: NDArray[np.int8]) -> NDArray[np.int8]:
    """The two halves of each row interleaved, and the first made unsigned, as the first layer sums them."""
    first, second = np.split(slices, 2, axis=-1)
    return np.stack([first ^ np.int8(-128), second], axis=-1)


def seated(nets: Sequence[Net]) -> tuple[NDArray[np.int8], NDArray[np.int64]]:
    """The `weights` and `seats` of a table. Seats with the same net share its bytes, and so the processor's cache."""
    distinct = tuple(dict.fromkeys(nets))
    weights, seats = _joined(distinct)
    return weights, np.array([seats[distinct.index(net)] for net in nets])


@lru_cache(maxsize=16)
def _joined(nets: tuple[Net, ...]) -> tuple[NDArray[np.int8], list[Numbers]]:
    blobs, seats = zip(*map(packed, nets), strict=True)
    size = 0
    for blob, seat in zip(blobs, seats, strict=True):
        seat[_PLACES] += size
        size += len(blob)
    room = np.empty(size + _CACHE_LINE, np.int8)
    return np.concatenate(blobs, out=room[-room.ctypes.data % _CACHE_LINE :][:size]), list(seats)
