"""A net's weights as one run of bytes for the kernel, with a row that says where each part is."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.engine.kernel.net import layout
from guinote.engine.kernel.structs import Numbers
from guinote.engine.nets.file import Net

_CACHE_LINE = 64
_PLACES = [layout.PLANE_ROWS, layout.NUMBER_ROWS, layout.GAIN, *range(layout.LAYERS, layout.RANGES)]


def packed(net: Net) -> tuple[NDArray[np.int8], Numbers]:
    """The bytes, a whole number of cache lines, and the net's row of `Nets.seats`."""
    inputs, layers = net.header.inputs, net.layers
    parts: list[NDArray[Any]] = [
        _paired(net.arrays["planes"]),
        net.arrays["numbers"],
        np.resize(net.arrays["gain"], _CACHE_LINE // 4),
    ]
    for weights, biases in layers:
        by_fours = weights.reshape(len(weights), -1, 4).transpose(1, 0, 2)
        parts.append(np.concatenate([biases.view(np.int8), by_fours.ravel()]))
    seat = np.zeros(layout.SEAT_SIZE, np.int64)
    seat[_PLACES[: len(parts)]] = np.cumsum([0, *(part.nbytes for part in parts[:-1])])
    seat[layout.PLANE_COUNT : layout.LAYER_COUNT + 1] = len(inputs.planes), len(inputs.numbers), len(layers)
    seat[layout.WIDTHS :][: len(layers) + 1] = [*(weights.shape[1] for weights, _ in layers), layout.OUTPUTS]
    for number, (_, low, high) in enumerate(inputs.numbers):
        seat[layout.RANGES + 3 * number :][:3] = low, high, inputs.first_rows[number]
    return np.concatenate([part.ravel().view(np.int8) for part in parts]), seat


def _paired(rows: NDArray[np.int8]) -> NDArray[np.int8]:
    """The two halves of each step interleaved, and the first made unsigned, as the first layer sums them."""
    halves = rows.reshape(len(rows), -1, 2, layout.FIRST_STEP // 2)
    return np.stack([halves[:, :, 0] ^ np.int8(-128), halves[:, :, 1]], axis=-1)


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
