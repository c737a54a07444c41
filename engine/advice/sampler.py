"""Constrained dealing: exactly uniform over all that fits, by counting with dynamic programming, never by retrying."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import CardSet, count
from guinote.engine.game.cards import cards_in
from guinote.engine.kernel.structs import Grid, Numbers


class Place(NamedTuple):
    """Room for exactly `size` cards, all from `allowed`."""

    size: int
    allowed: CardSet


class Quotas(NamedTuple):
    """Each row of `counts` is a choice of how many cards of each of the disjoint `groups` are left over."""

    groups: Sequence[CardSet]
    counts: Grid


NO_QUOTAS = Quotas((), np.empty((1, 0), np.int64))


class Dealt(NamedTuple):
    places: list[Grid]  # [deal, card] for each place, and last for the cards left over, in random order
    quota: Numbers  # which row of the quotas each deal meets


class Sampler:
    """Deals `cards` to `places`. Those that are left over must be `spare`, and meet one of the `quotas`."""

    def __init__(self, cards: CardSet, places: Sequence[Place], spare: CardSet = 0, quotas: Quotas = NO_QUOTAS) -> None:
        self._places, self._spare = [Place(size, allowed & cards) for size, allowed in places], spare
        # Places that allow the same cards are filled as one pool, which keeps the table small.
        self._pools = list(dict.fromkeys(allowed for size, allowed in self._places if size))
        self._sizes = [sum(size for size, allowed in self._places if allowed == pool) for pool in self._pools]
        self._cards = [card for group in (*quotas.groups, ~sum(quotas.groups)) for card in cards_in(cards & group)]
        self._ways = self._counted(cards, quotas)
        self._starts = self._ways[0][:, -1].astype(np.float64)

    @property
    def deals(self) -> float:
        """How many there are, whatever the order within a place."""
        orders = math.prod(math.factorial(size) for size, _ in self._places)
        return float(self._starts.sum()) * math.prod(map(math.factorial, self._sizes)) / orders

    def _counted(self, cards: CardSet, quotas: Quotas) -> list[NDArray[np.float32]]:
        """For each card, `[quota, gaps]`: in how many ways it and those after it can fill those gaps in the pools."""
        shape = [size + 1 for size in self._sizes]
        gaps = np.indices(shape).sum(axis=0)
        left_over = quotas.counts.cumsum(axis=1).reshape(*quotas.counts.shape, *[1] * len(shape))
        ends = list(accumulate(count(cards & group) for group in quotas.groups))
        ways, tables = (gaps == 0).astype(np.float32)[None], []
        for index in range(len(self._cards), -1, -1):
            if index < len(self._cards):
                card, after = self._cards[index], ways
                ways = after * np.float32(self._spare >> card & 1)
                for axis, pool in enumerate(self._pools, 1):
                    if pool >> card & 1:
                        ways.swapaxes(0, axis)[1:] += after.swapaxes(0, axis)[:-1]
            for group in (group for group, end in enumerate(ends) if end == index):
                ways = ways * (gaps == sum(self._sizes) - index + left_over[:, group])
            tables.append(np.broadcast_to(ways.reshape(len(ways), gaps.size), (len(quotas.counts), gaps.size)))
        return tables[::-1]

    def draw(self, rng: np.random.Generator, deals: int) -> Dealt:
        quota = rng.choice(len(self._starts), deals, p=self._starts / self._starts.sum())
        shape = [size + 1 for size in self._sizes]
        strides = np.array([*(math.prod(shape[axis + 1 :]) for axis in range(len(shape))), 0])
        gaps, owners = np.full(deals, math.prod(shape) - 1), np.empty((deals, len(self._cards)))
        for index, card in enumerate(self._cards):
            after, weights = self._ways[index + 1], np.zeros((len(strides), deals))
            for axis, pool in enumerate(self._pools):
                if pool >> card & 1:
                    weights[axis] = after[quota, gaps - strides[axis]] * (gaps // strides[axis] % shape[axis] > 0)
            weights[-1] = after[quota, gaps] * (self._spare >> card & 1)
            owners[:, index] = owner = chosen_by(weights, rng)
            gaps -= strides[owner]
        shuffled = np.array(self._cards, np.int64)[np.argsort(owners + rng.random(owners.shape) / 2, axis=1)]
        taken, places = dict(zip(self._pools, accumulate([0, *self._sizes]), strict=False)), []
        for size, allowed in self._places:
            first = taken.get(allowed, 0)
            places.append(shuffled[:, first : first + size])
            taken[allowed] = first + size
        return Dealt([*places, shuffled[:, sum(self._sizes) :]], quota)


def chosen_by(weights: NDArray[np.float64], rng: np.random.Generator) -> Numbers:
    """For each column, a row by chance, in proportion to its weight."""
    totals = weights.cumsum(axis=0)
    return np.asarray((totals[:-1] <= totals[-1] * rng.random(weights.shape[1])).sum(axis=0))


def as_sets(cards: Grid) -> Numbers:
    """The set of the cards along the last axis."""
    return np.asarray((1 << cards).sum(axis=-1))
