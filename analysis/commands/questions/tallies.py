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


@dataclass(frozen=True)
class Tally:
    """For each group, and under None for all: the products of each two of the games' totals, as Python's integers.

    The first two totals are `seen`, 1 in each game that has a turn, and `turns`.
    """

    names: tuple[str, ...]
    games: int
    products: Mapping[int | None, NDArray[np.object_]]

    @classmethod
    def of(cls, games: int, game: Integers, by: Integers | None, measures: Mapping[str, Weights]) -> Tally:
        """From the game, the group and the measures of each turn."""
        groups, group = (np.zeros(1, np.int64), 0) if by is None else _ranked(by)
        cells, cell = _ranked(group * games + game)
        totals = [np.bincount(cell, minlength=len(cells))]
        totals += [np.bincount(cell if at is None else cell[at], each, len(cells)) for at, each in measures.values()]
        by_cell, products = np.array(totals, np.float64), {}
        if by is not None:
            bounds = np.searchsorted(cells, games * np.arange(len(groups) + 1))
            for number, (start, stop) in zip(groups.tolist(), pairwise(bounds), strict=True):
                products[number] = _products(by_cell[:, start:stop])
            _, cell = _ranked(cells - games * (cells // games))  # several times as fast as %
            by_cell = np.array([np.bincount(cell, row) for row in by_cell], np.float64)
        return cls(("seen", "turns", *measures), games, products | {None: _products(by_cell)})

    def __post_init__(self) -> None:
        if len(self.products) - 1 > limits.GROUPS:
            raise InputError(
                message(
                    "by: it takes more than {most} values. Make it coarser, as in `our_points >= 50`.",
                    most=limits.GROUPS,
                )
            )

    def __add__(self, other: Tally) -> Tally:
        groups = self.products.keys() | other.products.keys()
        products = {group: self.products.get(group, 0) + other.products.get(group, 0) for group in groups}
        return Tally(self.names, self.games + other.games, products)  # type: ignore[arg-type]

    @property
    def groups(self) -> list[int]:
        return sorted(group for group in self.products if group is not None)

    def sample(self, group: int | None = None) -> Sample:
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
