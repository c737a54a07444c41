"""The actor and the critics: their float weights, the forward pass in PyTorch, and the integers that play.

The critic shares the actor's first layer, and also sees every hand. A second, small one says what the vueltas are worth
before they are dealt. Both are used only in training.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag, linear

from guinote.analysis.commands.train.features import FULL, INPUTS, SEEN, Bits, Encoding, Floats
from guinote.engine.errors import InputError
from guinote.engine.kernel.jit.compiler import njit
from guinote.engine.kernel.net import layout
from guinote.engine.kernel.structs import Numbers
from guinote.engine.messages import message
from guinote.engine.nets.file import Arrays, Net

Weights = dict[
    str, Floats
]  # such as `actor.0.weight`, [out, in]; and `peaks.N`, the highest that a unit has lately been

FLOATS = "floats/"  # the arrays of a net file under this name are its `Weights`
WIDTH = 256  # of the first layer
SEATING = 24  # inputs that tell the critics who else is at the table
HIDDEN = 120 + SEATING  # what only the critic sees: three hands, and those
SET = 64  # one of them that is set, among the critic's integer activations
HALVINGS = 256 * 65536 / np.log(2)  # a net's `gain` turns its logits into 256ths of a halving, shifted by 16
ENCODING = Encoding(INPUTS)

_SIZES = {
    "actor": (len(ENCODING.columns), WIDTH, 128, layout.OUTPUTS),
    "critic": (WIDTH + HIDDEN, 128, 64, 1),
    "vueltas": (2 + ENCODING.ramps.shape[1] + SEATING, 32, 1),
}
_UNCLIPPED = 0.999  # of the last layer's weights: they share a scale, and a few huge ones would coarsen the rest
_CARDS = len(ENCODING.plane_rows)


def new_weights(seed: int) -> Weights:
    dice, weights = np.random.default_rng(seed), {"vueltas.fitted": np.zeros(1)}
    for part, sizes in _SIZES.items():
        for number, (inputs, outputs) in enumerate(pairwise(sizes)):
            weights[f"{part}.{number}.weight"] = dice.uniform(-1, 1, (outputs, inputs)) / inputs**0.5
            weights[f"{part}.{number}.bias"] = dice.uniform(-1, 1, outputs) / inputs**0.5
    for number, width in enumerate((*_SIZES["actor"][1:-1], *_SIZES["critic"][1:-1])):
        weights[f"peaks.{number}"] = np.full(width, 2.0)
    weights["actor.2.weight"] *= 0.05
    weights["actor.2.bias"] = -3.0 * (np.arange(layout.OUTPUTS) == layout.DECLINE)
    return {name: each.astype(np.float32) for name, each in weights.items()}


def under(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {name.removeprefix(prefix): each for name, each in arrays.items() if name.startswith(prefix)}


def as_floats(weights: Weights) -> Arrays:
    """As a finished net keeps them."""
    return {FLOATS + name: each.astype(np.float16) for name, each in weights.items()}


def weights_of(net: Net, prefix: str = FLOATS) -> Weights:
    """The weights that a net was trained to. An input that it lacked starts at zero, and so changes nothing."""
    stored, weights = under(prefix, net.arrays), new_weights(0)
    columns, first = Encoding(net.header.inputs).columns, stored.pop("actor.0.weight", np.empty((0, 0)))
    if first.ndim == 2 and first.shape[1] >= len(columns) and set(columns) <= set(ENCODING.columns):
        stored["actor.0.weight"] = np.zeros((len(first), len(ENCODING.columns)), first.dtype)
        stored["actor.0.weight"][:, list(map(ENCODING.columns.index, columns))] = first[:, : len(columns)]
    for name, new in weights.items():
        # Format 1 kept nothing of the vueltas' critic, nor the critic's peaks.
        found = stored.get(name, np.empty(0) if name.startswith(("actor", "critic")) else new)
        if found.shape != new.shape or found.dtype.kind != "f" or not np.isfinite(found).all():
            raise InputError(
                message(
                    "{name} holds only the weights that play, not those that were trained, so training cannot go on "
                    "from it.",
                    name=net.name,
                )
            )
        weights[name] = found.astype(np.float32)
    return weights


class Observations(NamedTuple):
    """Some decisions, as the model takes them."""

    cards: Bits
    transposed: Bits  # see `transposed`
    levels: Floats
    hidden: Floats
    options: NDArray[np.int64]  # [row, option]: an output, or -1
    gated: Floats  # [row, option, gate]: whether it is open


def laid_out(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights as `acted` and `valued` take them, with each first layer split by the kind of its inputs."""
    parts = {name: each for name, each in weights.items() if name.startswith(("actor", "critic"))}
    of_cards, of_ramps = parts.pop("actor.0.weight").tensor_split([_CARDS], 1)
    parts["critic.0.weight"], parts["hidden"] = parts["critic.0.weight"].tensor_split([WIDTH], 1)
    return parts | {"cards": of_cards.T.contiguous(), "actor.0.weight": of_ramps / FULL}


def _layer(parts: dict[str, Tensor], name: str, inputs: Tensor) -> Tensor:
    return linear(inputs, parts[f"{name}.weight"], parts[f"{name}.bias"])


def acted(parts: dict[str, Tensor], seen: Observations) -> tuple[Tensor, list[Tensor]]:
    """The logits of the options, and the activations of the actor's layers."""
    levels, options, gated = (
        torch.from_numpy(each).to(parts["cards"].device) for each in (seen.levels, seen.options, seen.gated)
    )
    first = _layer(parts, "actor.0", levels).add_(sparse_product(parts["cards"], seen.cards, seen.transposed)).relu_()
    second = _layer(parts, "actor.1", first).relu_()
    outputs = _layer(parts, "actor.2", second).float()
    gates = outputs[:, None, layout.GATE : layout.GATE + layout.GATES]
    logits = outputs.gather(1, options.clamp(min=0)) + (gates * gated).sum(2)
    return logits.masked_fill(options < 0, -1e4), [first, second]


def valued(parts: dict[str, Tensor], seen: Observations, first: Tensor) -> tuple[Tensor, list[Tensor]]:
    """The critic's values and activations, from the actor's `first`."""
    hidden = linear(torch.from_numpy(seen.hidden).to(first.device), parts["hidden"])
    third = _layer(parts, "critic.0", first).add_(hidden).relu_()
    fourth = _layer(parts, "critic.1", third).relu_()
    return _layer(parts, "critic.2", fourth).float()[:, 0], [third, fourth]


def vueltas_worth(weights: dict[str, Tensor], inputs: Tensor) -> Tensor:
    for number in range(2):
        inputs = _layer(weights, f"vueltas.{number}", inputs).tanh()
    return inputs[:, 0]


class _SparseProduct(torch.autograd.Function):
    """A layer whose inputs are bits, few of them set. Both ways it sums rows, rather than multiply by zeros."""

    @staticmethod
    def forward(context: Any, rows: Tensor, bits: Bits, transposed: Bits) -> Tensor:
        context.transposed = transposed
        return _sums(rows, bits)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:  # type: ignore[override]
        return _sums(gradient.float(), context.transposed), None, None


sparse_product = _SparseProduct.apply


def _sums(table: Tensor, bits: Bits) -> Tensor:
    listed, offsets = (torch.from_numpy(each).to(table.device) for each in bits)
    return embedding_bag(listed, table.detach().contiguous(), offsets, mode="sum", include_last_offset=True)


def transposed(bits: Bits, width: int = _CARDS) -> Bits:
    """For each column, the rows in which it is set."""
    rows, places = np.empty_like(bits.columns), np.zeros(width + 2, np.int64)
    _counting_sort(*bits, rows, places)
    return Bits(rows, places[:-1])


@njit(nogil=True)
def _counting_sort(columns: Numbers, starts: Numbers, rows: Numbers, places: Numbers) -> None:
    for column in columns:
        places[column + 2] += 1
    for bag in range(1, len(places)):
        places[bag] += places[bag - 1]
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            rows[places[columns[at] + 1]] = row
            places[columns[at] + 1] += 1


def quantised(weights: Weights) -> tuple[Arrays, Arrays]:
    """The arrays of a net for the actor, and for the critic, whose value is its first output.

    ReLU lets each unit have its own scale: the largest that its weights and its peak allow.
    """
    planes = np.zeros((40 * len(INPUTS.planes), WIDTH), np.float32)
    planes[ENCODING.plane_rows], of_ramps = np.split(weights["actor.0.weight"].T, [_CARDS])
    # The same sum in fewer rows: count every card as unseen, and take that back from each one that is seen.
    by_plane = dict(zip(INPUTS.planes, planes.reshape(-1, 40, WIDTH), strict=True))
    bias = weights["actor.0.bias"] + by_plane["unseen"].sum(0)
    for plane in (*SEEN, "unseen"):
        by_plane[plane] -= by_plane["unseen"]
    for plane in ("winners", "hand - winners"):  # likewise, a card in hand needs one row and not two
        by_plane[plane] += by_plane["hand"]
    by_plane["hand"][:] = 0
    scale = _scale(planes.T, weights["peaks.0"], layout.FIRST_SHIFT)
    numbers = product(ENCODING.ramps.astype(np.float32), of_ramps * (scale / np.float32(FULL)))
    numbers[-3:] += bias * scale + (1 << layout.FIRST_SHIFT - 1)
    first = {"planes": np.rint(planes * scale).astype(np.int8), "numbers": np.rint(numbers).astype(np.int16)}
    unit = scale / np.float32(1 << layout.FIRST_SHIFT)
    actor = _dense(weights, unit, ["actor.1", "actor.2"], ["peaks.1"])
    unit = np.pad(unit, (0, HIDDEN), constant_values=SET)
    critic = _dense(weights, unit, ["critic.0", "critic.1", "critic.2"], ["peaks.2", "peaks.3"])
    return first | dict(actor), first | dict(critic)


def paired(weights: Weights, seen: Observations) -> Weights:
    """The same model, with the first layer's units beside those that are active at the same decisions.

    It plays faster for it, since the next layer skips each pair of units that are both at zero.
    """
    tensors = laid_out({name: torch.from_numpy(each) for name, each in weights.items()})
    on = acted(tensors, seen)[1][0].sign().numpy()
    apart = product(on.T, 1 - on)
    order: dict[int, None] = {}
    for place in np.argsort(apart + apart.T, axis=None, kind="stable").tolist():
        first, second = divmod(place, WIDTH)
        if first != second and first not in order and second not in order:
            order |= {first: None, second: None}
    return reordered(weights, [*order])


def reordered(weights: Weights, units: list[int]) -> Weights:
    moved = {name: weights[name][units] for name in ("actor.0.weight", "actor.0.bias", "peaks.0")}
    for name in ("actor.1.weight", "critic.0.weight"):
        moved[name] = weights[name][:, [*units, *range(WIDTH, weights[name].shape[1])]]
    return weights | moved


def product(a: Floats, b: Floats) -> Floats:
    """By PyTorch, which keeps to the cores that it is given, where numpy would take them all."""
    return (torch.from_numpy(a) @ torch.from_numpy(b)).numpy()


def _dense(weights: Weights, unit: Floats, layers: list[str], peaks: list[str]) -> Iterator[tuple[str, NDArray[Any]]]:
    """`unit` is the integer that stands for 1 in each input of the first of these layers."""
    for number, name in enumerate(layers):
        matrix, biases = weights[f"{name}.weight"] / unit, weights[f"{name}.bias"]
        if number < len(peaks):
            scale = _scale(matrix, weights[peaks[number]], layout.LATER_SHIFT)
            biases = biases * scale + (1 << layout.LATER_SHIFT - 1)
        else:
            scale = np.full(layout.OUTPUTS, 127 / np.quantile(np.abs(matrix), _UNCLIPPED), np.float32)
            matrix, biases = np.pad(matrix, ((0, len(scale) - len(matrix)), (0, 0))), biases * scale
        yield f"weights_{number}", np.rint(matrix * scale[:, None]).clip(-127, 127).astype(np.int8)
        yield f"biases_{number}", np.rint(biases).astype(np.int32)
        unit = scale / np.float32(1 << layout.LATER_SHIFT)
    yield "gain", np.array([min(HALVINGS / scale[0], (1 << 28) - 1)], np.int32)


def _scale(weights: Floats, peaks: Floats, shift: int) -> Floats:
    return np.asarray(
        np.minimum(127 / np.maximum(np.abs(weights).max(axis=1), 1e-4), (127 << shift) / np.maximum(peaks, 0.25))
    )
