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
_MOST_IN_A_WORD = np.iinfo(np.int16).max // 127
_PLACES = [layout.PLANE_ROWS, layout.NUMBER_ROWS, layout.GAIN, *range(layout.LAYERS, layout.RANGES)]


def packed(net: Net) -> tuple[NDArray[np.int8], Numbers]:
    """The bytes, a whole number of cache lines, and the net's row of `Nets.seats`."""
    inputs, layers = net.header.inputs, net.layers
    parts: list[NDArray[Any]] = [
        _paired(net.arrays["planes"]),
        net.arrays["numbers"],
        np.resize(net.arrays["gain"], _CACHE_LINE // 4),
    ]
    for weights, biases in layers[:-1]:
        small, outliers = _split(weights)
        by_fours = small.reshape(-1, layout.LATER_STEP, small.shape[1] // 4, 4).swapaxes(1, 2)
        parts.append(np.concatenate([biases.view(np.int8), by_fours.ravel(), outliers.view(np.int8)]))
    parts.append(np.concatenate([layers[-1][1].view(np.int8), layers[-1][0].ravel()]))
    seat = np.zeros(layout.SEAT_SIZE, np.int64)
    seat[_PLACES[: len(parts)]] = np.cumsum([0, *(part.nbytes for part in parts[:-1])])
    seat[layout.PLANE_COUNT : layout.LAYER_COUNT + 1] = len(inputs.planes), len(inputs.numbers), len(layers)
    seat[layout.WIDTHS :][: len(layers) + 1] = [*(weights.shape[1] for weights, _ in layers), layout.OUTPUTS]
    for number, (_, low, high) in enumerate(inputs.numbers):
        seat[layout.RANGES + 3 * number :][:3] = low, high, inputs.first_rows[number]
    return np.concatenate([part.ravel().view(np.int8) for part in parts]), seat


def _split(weights: NDArray[np.int8]) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """The weights that are safe to sum in 16 bits, and a list of the others: the outliers.

    A word sums a pair from each four of a run, and its largest weights go until no inputs can overflow it. The list has
    room for every weight, so that nets of one shape pack alike.
    """
    shape = len(weights), -1, layout.RUN, 2, 2
    words = weights.reshape(shape).swapaxes(2, 3).reshape(-1, 2 * layout.RUN).astype(np.int32)
    order = np.argsort(np.abs(words), axis=1, kind="stable")
    rising, large = np.take_along_axis(words, order, axis=1), np.empty(words.shape, bool)
    reached = np.where(rising > 0, rising.clip(min=0).cumsum(axis=1), -rising.clip(max=0).cumsum(axis=1))
    np.put_along_axis(large, order, reached > _MOST_IN_A_WORD, axis=1)
    outlying = large.reshape(len(weights), -1, 2, layout.RUN, 2).swapaxes(2, 3).reshape(weights.shape)
    targets, sources = np.nonzero(outlying)
    outliers = np.zeros(weights.size, np.int32)
    outliers[0] = len(targets)
    values = weights[outlying].astype(np.int32)
    outliers[1:][: len(targets)] = (values << layout.UNIT_BITS | targets) << layout.UNIT_BITS | sources
    return weights * ~outlying, outliers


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
