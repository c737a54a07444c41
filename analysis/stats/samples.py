"""Integer sums over shuffles, and the statistics that follow from them.

The unit is the shuffle: all the games played on it, at any table and from either side, count as one observation.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.stats.estimates import Estimate, always_critical, critical, reach, tail

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Counts:
    """A measure that is only added up, such as a histogram. It has the same shape for any number of games."""

    cells: NDArray[np.integer[Any]]


Measures = Mapping[str, NDArray[Any] | Counts]


@dataclass(frozen=True, eq=False)
class Sample:
    """What is kept of any number of games. Samples add up exactly, so the way they were split leaves no mark."""

    names: tuple[str, ...]
    shuffles: int
    games: int
    sums: Integers
    products: Integers  # of the shuffles' totals, for each pair of measures; the upper triangle
    squares: Integers  # of single games
    counts: dict[str, Integers]

    @classmethod
    def of(cls, shuffles: int, sittings: Sequence[Measures]) -> Sample:
        """Reduce the measures of each sitting of the same shuffles: one, or two with the sides exchanged."""
        names = tuple(name for name, values in sittings[0].items() if not isinstance(values, Counts))
        rows = {name: row for row, name in enumerate(names)}
        totals, squares = np.zeros((len(names), shuffles), np.int64), np.zeros(len(names), np.int64)
        counts: dict[str, Integers] = {}
        for measures in sittings:
            for name, values in measures.items():
                if isinstance(values, Counts):
                    counts[name] = counts.get(name, 0) + values.cells.astype(np.int64, casting="same_kind")
                else:
                    wide = values.astype(np.int64, casting="same_kind")
                    totals[rows[name]] += wide
                    squares[rows[name]] += np.einsum("n,n", wide, wide)
        # Unlike a matrix product, einsum is exact on integers and starts no threads of its own.
        products = np.zeros((len(names), len(names)), np.int64)
        for row, values in enumerate(totals):
            products[row, row:] = np.einsum("mn,n->m", totals[row:], values)
        return cls(names, shuffles, shuffles * len(sittings), totals.sum(axis=1), products, squares, counts)

    def __add__(self, other: Sample) -> Sample:
        return Sample(
            self.names,
            self.shuffles + other.shuffles,
            self.games + other.games,
            self.sums + other.sums,
            self.products + other.products,
            self.squares + other.squares,
            {name: cells + other.counts[name] for name, cells in self.counts.items()},
        )

    def total(self, name: str) -> int:
        """The sum of a measure over all games."""
        return int(self.sums[self.names.index(name)])

    def cancels(self, name: str) -> bool:
        """Whether a measure adds up to zero in every shuffle."""
        row = self.names.index(name)
        return not self.products[row, row]

    def mean(self, name: str, given: str | None = None) -> Statistic:
        """The total of a measure for each game, or for each unit of the measure `given`."""
        count = self.games if given is None else self.total(given)
        units, count = min(self.shuffles, count), max(count, 1)
        value = self.total(name) / count
        slopes = np.zeros(len(self.names))
        slopes[self.names.index(name)] = 1 / count
        if given is not None:
            slopes[self.names.index(given)] -= value / count
        return Statistic(self, value, slopes, units)

    def rate(self, name: str, given: str | None = None) -> Statistic:
        """The share of games in which `name` holds, or of those in which `given` does. Each `name` is a `given` too."""
        return replace(self.mean(name, given), bounds=(0.0, 1.0))

    @cached_property
    def scatter(self) -> Floats:
        """The covariances of the measures' totals."""
        sums = self.sums.astype(float)
        products = self.products + np.triu(self.products, 1).T
        return (products - np.outer(sums, sums) / self.shuffles) * (self.shuffles / max(self.shuffles - 1, 1))

    @cached_property
    def steps(self) -> Floats:
        """How far one unusual game moves each measure's total: by its spread between games, and at least by one."""
        return np.sqrt(np.maximum(self.squares / self.games - (self.sums / self.games) ** 2, 1))


@dataclass(frozen=True, eq=False)
class Statistic:
    """A smooth function of one sample's totals, with its slopes there, from which its error follows (delta method).

    Statistics of one sample combine with + - * /, and the result accounts for the shuffles that they share.
    """

    sample: Sample = field(repr=False)
    value: float
    slopes: Floats = field(repr=False)
    units: int
    bounds: tuple[float, float] = (-math.inf, math.inf)

    def estimate(self, family: int = 1) -> Estimate:
        """The value with an interval that holds together with those of a `family` of so many claims."""
        return self._within(critical(self.units, family))

    def running_estimate(self) -> Estimate:
        """The value with an interval that holds wherever the run is stopped."""
        return self._within(always_critical(max(self.units, 1)))

    def p_value(self, null: float = 0) -> float:
        """The chance of a value as far from `null` as this one, were `null` the truth."""
        errors = critical(self.units)
        return tail(abs(self.value - null) * errors / self._reach(errors), self.units)

    def between(self, least: float, most: float) -> Statistic:
        """The same, knowing what is possible: with few games, an interval would reach far beyond that."""
        return replace(self, bounds=(min(float(least), self.value), max(float(most), self.value)))

    def _within(self, errors: float) -> Estimate:
        half = self._reach(errors)
        return Estimate(self.value, max(self.value - half, self.bounds[0]), min(self.value + half, self.bounds[1]))

    def _reach(self, errors: float) -> float:
        used = np.flatnonzero(self.slopes)
        variance = float(
            (np.outer(self.slopes[used], self.slopes[used]) * self.sample.scatter[np.ix_(used, used)]).sum()
        )
        step = float(np.max(np.abs(self.slopes) * self.sample.steps)) or 1 / self.sample.games
        return reach(max(variance, 0), step, errors)

    def _lift(self, other: Statistic | float) -> Statistic:
        if not isinstance(other, Statistic):
            return Statistic(self.sample, float(other), np.zeros_like(self.slopes), self.units, (other, other))
        if other.sample is not self.sample:
            raise ValueError("Only statistics of one sample can be combined: measure both in one experiment.")
        return other

    def __add__(self, other: Statistic | float) -> Statistic:
        other = self._lift(other)
        bounds = (self.bounds[0] + other.bounds[0], self.bounds[1] + other.bounds[1])
        units = min(self.units, other.units)
        return Statistic(self.sample, self.value + other.value, self.slopes + other.slopes, units, bounds)

    def __neg__(self) -> Statistic:
        return replace(self, value=-self.value, slopes=-self.slopes, bounds=(-self.bounds[1], -self.bounds[0]))

    def __sub__(self, other: Statistic | float) -> Statistic:
        return self + -other

    def __rsub__(self, other: float) -> Statistic:
        return -self + other

    def __mul__(self, other: Statistic | float) -> Statistic:
        other = self._lift(other)
        slopes = self.slopes * other.value + other.slopes * self.value
        return Statistic(self.sample, self.value * other.value, slopes, min(self.units, other.units))

    def __truediv__(self, other: Statistic | float) -> Statistic:
        other = self._lift(other)
        slopes = (self.slopes - other.slopes * self.value / other.value) / other.value
        return Statistic(self.sample, self.value / other.value, slopes, min(self.units, other.units))

    __radd__ = __add__
    __rmul__ = __mul__


def linearised(value: float, slopes: Sequence[float] | Floats, inputs: Sequence[Statistic]) -> Statistic:
    """A function of `inputs` that has this value and these slopes."""
    chained = sum((slope * each.slopes for slope, each in zip(slopes, inputs, strict=True)), np.zeros(1))
    return Statistic(inputs[0].sample, float(value), chained, min(each.units for each in inputs))


def smooth(function: Callable[[Floats], float], inputs: Sequence[Statistic]) -> Statistic:
    """Any smooth function of the values of `inputs`, its slopes found by nudging each."""
    nudge = 1e-6
    values = np.array([each.value for each in inputs])
    value = function(values)
    return linearised(
        value, [(function(values + step) - value) / nudge for step in nudge * np.eye(len(inputs))], inputs
    )
