"""Sufficient statistics of turns, clustered by game and split by group. They add up exactly, in any order."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.stats.samples import Integers, Sample, Statistic
from guinote.engine import limits
from guinote.engine.errors import InputError
from guinote.engine.messages import message

Weights = tuple[Integers | None, NDArray[Any]]  # which turns have a value, if not all of them; and their values
Histogram = tuple[Integers, NDArray[Any], int]  # some turns, their classes [row, turn], and how many classes there are
Group = int | tuple[int, ...] | None  # a value of `by`, or one of each of several; None is all

_TOO_MANY_GROUPS = message("by: it takes more than {most} values. Make it coarser, as in `our_points >= 50`.")


@dataclass(frozen=True)
class Tally:
    """For each group: the products of each two of the games' totals, as Python's integers, and any histogram.

    The first two totals are `seen`, 1 in each game that has a turn, and `turns`.
    """

    names: tuple[str, ...]
    games: int
    products: Mapping[Group, NDArray[np.object_]]
    counts: Mapping[Group, Integers]

    @classmethod
    def of(
        cls,
        games: int,
        game: Integers,
        by: Integers | None,
        measures: Mapping[str, Weights],
        histogram: Histogram | None = None,
    ) -> Tally:
        """From the game, the values [expression, turn] to split by, and the measures of each turn."""
        groups, group = ([], np.zeros_like(game)) if by is None else _grouped(np.atleast_2d(by))
        cells, cell = _ranked(group * games + game)
        totals = [np.bincount(cell, minlength=len(cells))]
        totals += [np.bincount(cell if at is None else cell[at], each, len(cells)) for at, each in measures.values()]
        by_cell, bounds = np.array(totals, np.float64), np.searchsorted(cells, games * np.arange(len(groups) + 1))
        products = {each: _products(by_cell[:, a:b]) for each, (a, b) in zip(groups, pairwise(bounds), strict=True)}
        if len(groups) > 1:
            _, cell = _ranked(cells - games * (cells // games))  # several times as fast as %
            by_cell = np.array([np.bincount(cell, row) for row in by_cell], np.float64)
        counts: dict[Group, Integers] = {}
        if histogram:
            (turns, classes, size), width = histogram, max(len(groups), 1)
            rows = [np.bincount(group[turns] * size + row, minlength=width * size) for row in classes]
            by_group = np.array(rows).reshape(len(rows), width, size).swapaxes(0, 1)
            counts = dict(zip(groups, by_group, strict=False)) | {None: by_group.sum(axis=0)}
        return cls(("seen", "turns", *measures), games, products | {None: _products(by_cell)}, counts)

    def __add__(self, other: Tally) -> Tally:
        products, counts = _added(self.products, other.products), _added(self.counts, other.counts)
        _check_groups(len(products) - 1)
        return Tally(self.names, self.games + other.games, products, counts)

    @property
    def groups(self) -> list[Any]:
        return sorted(group for group in self.products if group is not None)  # type: ignore[type-var]

    def sample(self, group: Group = None) -> Sample:
        """A group that has no turns has a sample too."""
        products: Any = self.products.get(group, 0 * self.products[None]).astype(float)
        return Sample(self.names, self.games, self.games, products[0], products, products.diagonal(), {})


def per_turn(sample: Sample, name: str, given: str = "turns", bounds: tuple[float, float] = (0, 1)) -> Statistic:
    """The mean of a measure, which rests on only as many observations as there are games with a turn."""
    mean = sample.mean(name, given).between(*bounds)
    return replace(mean, units=min(mean.units, sample.total("seen")))


def per_game(sample: Sample) -> Statistic:
    """How many turns a game has."""
    return sample.mean("turns").between(0, np.inf)


def _added(one: Mapping[Group, Any], other: Mapping[Group, Any]) -> dict[Group, Any]:
    return {group: one.get(group, 0) + other.get(group, 0) for group in one.keys() | other.keys()}


def _check_groups(groups: int) -> None:
    if groups > limits.GROUPS:
        raise InputError(_TOO_MANY_GROUPS(most=limits.GROUPS))


def _grouped(by: Integers) -> tuple[list[Group], Integers]:
    """The groups in order, and each turn's place among them."""
    keys, group = _ranked(by[0])
    groups = keys[:, None]
    for values, place in map(_ranked, by[1:]):
        pairs, group = _ranked(group * len(values) + place)
        groups = np.column_stack([groups[pairs // max(len(values), 1)], values[pairs % max(len(values), 1)]])
    _check_groups(len(groups))
    return (keys.tolist() if len(by) == 1 else list(map(tuple, groups.tolist()))), group


def _ranked(keys: Integers) -> tuple[Integers, Integers]:
    """The different keys in order, and each key's place among them. Counting beats sorting unless they are sparse."""
    if not len(keys) or (span := int(keys.max()) - (least := int(keys.min()))) > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    offsets = keys - least
    seen = np.zeros(span + 1, np.bool_)
    seen[offsets] = True
    present = np.flatnonzero(seen)
    places = np.empty(present[-1] + 1, np.int64)
    places[present] = np.arange(len(present))
    return present + least, places[offsets]


def _products(totals: NDArray[np.float64]) -> NDArray[np.object_]:
    """The upper triangle. The totals are whole numbers, which floats multiply fastest, and exactly up to 2**53."""
    rows: NDArray[Any] = np.vstack([np.ones_like(totals[0]), totals])
    most = int(max(rows.max(initial=0), -rows.min(initial=0))) ** 2 * rows.shape[1]
    if most >= 2**53:
        rows = rows.astype(np.int64) if most < 2**63 else rows.astype(np.int64).astype(object)
    products = np.zeros((len(rows), len(rows)), object)
    for place, row in enumerate(rows):
        products[place, place:] = [int(each) for each in np.einsum("mn,n->m", rows[place:], row)]
    return products
