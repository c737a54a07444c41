"""Quantisation: from the floats that are trained to the integers that play."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.commands.train.features import FULL, Encoding
from guinote.engine.kernel.net.layout import FIRST_SHIFT, LATER_SHIFT

Floats = NDArray[np.float32]
_HALVINGS = 256 * 65536 / np.log(2)  # a net's `gain` turns its logits into 256ths of a halving, shifted by 16


class Layer(NamedTuple):
    weights: Floats  # [out, in]
    biases: Floats


def quantised(encoding: Encoding, layers: list[Layer], peaks: list[Floats]) -> dict[str, NDArray[Any]]:
    """The arrays of a net. ReLU lets each unit have its own scale: the largest that its weights and its peak allow."""
    (weights, biases), *later = layers
    planes, ramps = encoding.by_row(weights)
    scale = _scale(planes.T, peaks[0], FIRST_SHIFT)
    rows = np.rint(planes * scale).astype(np.int8)
    numbers = (encoding.ramps / np.float32(FULL)) @ ramps * scale
    numbers[-3:] += biases * scale + (1 << FIRST_SHIFT - 1)
    arrays: dict[str, NDArray[Any]] = {"planes": rows, "numbers": np.rint(numbers).astype(np.int16)}
    unit = scale / (1 << FIRST_SHIFT)
    for number, (weights, biases) in enumerate(later):
        weights, is_last = np.asarray(weights / unit), number == len(later) - 1
        scale = (
            np.full_like(biases, 127 / np.abs(weights).max())
            if is_last
            else _scale(weights, peaks[number + 1], LATER_SHIFT)
        )
        arrays[f"weights_{number}"] = np.rint(weights * scale[:, None]).astype(np.int8)
        arrays[f"biases_{number}"] = np.rint(biases * scale + (0 if is_last else 1 << LATER_SHIFT - 1)).astype(np.int32)
        unit = scale / (1 << LATER_SHIFT)
    return arrays | {"gain": np.array([min(_HALVINGS / scale[0], (1 << 28) - 1)], np.int32)}


def _scale(weights: Floats, peaks: Floats, shift: int) -> Floats:
    return np.asarray(
        np.minimum(127 / np.maximum(np.abs(weights).max(axis=1), 1e-4), (127 << shift) / np.maximum(peaks, 0.25))
    )
