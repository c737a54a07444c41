"""A layer whose inputs are bits, few of them set. Both ways it sums rows, rather than multiply by zeros."""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from guinote.analysis.commands.train.features import Bits
from guinote.engine.kernel.structs import Numbers

_BAND = 256  # rows whose gradients fit the processor's cache together


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weights: Tensor, bits: Bits) -> Tensor:
        context.bits, context.inputs = bits, weights.shape[1]
        return _sums(weights.T, *bits)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        by_band = _sums(gradient.float(), *_transposed(*context.bits, context.inputs))
        return by_band.view(-1, context.inputs, gradient.shape[1]).sum(0).T, None


def product(bits: Bits, weights: Tensor) -> Tensor:
    """[row, output], from `weights` [output, input]."""
    return _Product.apply(weights, bits)  # type: ignore[no-any-return,no-untyped-call]


def _sums(table: Tensor, rows: Numbers, starts: Numbers) -> Tensor:
    listed, offsets = (torch.from_numpy(each).to(table.device) for each in (rows, starts))
    return embedding_bag(listed, table.detach().contiguous(), offsets, mode="sum", include_last_offset=True)


@numba.njit(nogil=True)
def _transposed(columns: Numbers, starts: Numbers, width: int) -> tuple[Numbers, Numbers]:
    """For each band and column, the rows in which it is set: a counting sort."""
    count = len(starts) - 1
    places = np.zeros(-(-count // _BAND) * width + 2, np.int64)
    for row in range(count):
        for column in columns[starts[row] : starts[row + 1]]:
            places[row // _BAND * width + column + 2] += 1
    places, rows = np.cumsum(places), np.empty_like(columns)
    for row in range(count):
        for column in columns[starts[row] : starts[row + 1]]:
            bag = row // _BAND * width + column + 1
            rows[places[bag]] = row
            places[bag] += 1
    return rows, places[:-1]
