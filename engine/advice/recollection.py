"""A position from memory: the past is sampled too, in the ways that agree with the score and the cantes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.advice.knowledge import Knowledge, keys
from guinote.engine.game.card_sets import ACES, BLANKS, SOTAS, CardSet, count, points, with_reyes
from guinote.engine.game.cards import DECK, cards_in
from guinote.engine.game.scoring import cante_points
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.play.state import Layouts
from guinote.engine.records.positions import carried_totals

_RANKS = [ACES >> 4 * place for place in range(5)]  # in the order of `card_points`
_TRIES = 20_000  # draws in which the pairs that were sung must once be found together


class _Place(NamedTuple):
    """Room for exactly `size` cards, all from `allowed`."""

    size: int
    allowed: CardSet


class _Quotas(NamedTuple):
    """Each row of `counts` is a choice of how many cards of each of the disjoint `groups` are left over."""

    groups: Sequence[CardSet]
    counts: Grid


_NO_QUOTAS = _Quotas((), np.empty((1, 0), np.int64))


class _Dealt(NamedTuple):
    places: list[Grid]  # [deal, card] for each place, and last for the cards left over, in random order
    quota: Numbers  # which row of the quotas each deal meets


class _QuotaSampler:
    """Deals `cards` to `places`. Those that are left over meet one of the `quotas`.

    It is exactly uniform over all that fits, by counting with dynamic programming.
    """

    def __init__(self, cards: CardSet, places: Sequence[_Place], quotas: _Quotas) -> None:
        self._places = [_Place(size, allowed & cards) for size, allowed in places]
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

    def _counted(self, cards: CardSet, quotas: _Quotas) -> list[NDArray[np.float32]]:
        """For each card, `[quota, gaps]`: in how many ways it and those after it can fill those gaps in the pools."""
        shape = [size + 1 for size in self._sizes]
        gaps = np.indices(shape).sum(axis=0)
        left_over = quotas.counts.cumsum(axis=1).reshape(*quotas.counts.shape, *[1] * len(shape))
        ends = list(accumulate(count(cards & group) for group in quotas.groups))
        ways, tables = (gaps == 0).astype(np.float32)[None], []
        for index in range(len(self._cards), -1, -1):
            if index < len(self._cards):
                card, after = self._cards[index], ways
                ways = after.copy()
                for axis, pool in enumerate(self._pools, 1):
                    if pool >> card & 1:
                        ways.swapaxes(0, axis)[1:] += after.swapaxes(0, axis)[:-1]
            for group in (group for group, end in enumerate(ends) if end == index):
                ways = ways * (gaps == sum(self._sizes) - index + left_over[:, group])
            tables.append(np.broadcast_to(ways.reshape(len(ways), gaps.size), (len(quotas.counts), gaps.size)))
        return tables[::-1]

    def draw(self, rng: np.random.Generator, deals: int) -> _Dealt:
        quota = rng.choice(len(self._starts), deals, p=self._starts / self._starts.sum())
        shape = [size + 1 for size in self._sizes]
        strides = np.array([*(math.prod(shape[axis + 1 :]) for axis in range(len(shape))), 0])
        gaps, owners = np.full(deals, math.prod(shape) - 1), np.empty((deals, len(self._cards)))
        for index, card in enumerate(self._cards):
            after, weights = self._ways[index + 1], np.zeros((len(strides), deals))
            for axis, pool in enumerate(self._pools):
                if pool >> card & 1:
                    weights[axis] = after[quota, gaps - strides[axis]] * (gaps // strides[axis] % shape[axis] > 0)
            weights[-1] = after[quota, gaps]
            owners[:, index] = owner = _chosen_by(weights, rng)
            gaps -= strides[owner]
        shuffled = np.array(self._cards, np.int64)[np.argsort(owners + rng.random(owners.shape) / 2, axis=1)]
        taken, places = dict(zip(self._pools, accumulate([0, *self._sizes]), strict=False)), []
        for size, allowed in self._places:
            first = taken.get(allowed, 0)
            places.append(shuffled[:, first : first + size])
            taken[allowed] = first + size
        return _Dealt([*places, shuffled[:, sum(self._sizes) :]], quota)


def _chosen_by(weights: NDArray[np.float64], rng: np.random.Generator) -> Numbers:
    """For each column, a row by chance, in proportion to its weight."""
    totals = weights.cumsum(axis=0)
    return np.asarray((totals[:-1] <= totals[-1] * rng.random(weights.shape[1])).sum(axis=0))


def _as_sets(cards: Grid) -> Numbers:
    """The set of the cards along the last axis."""
    return np.asarray((1 << cards).sum(axis=-1))


def _bits_between(least: int, most: int) -> int:
    return (2 << most) - (1 << least) if least <= most else 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Recollection(Knowledge):
    score: tuple[int, int] | None  # by side
    mano: int | None
    shown: CardSet  # known to all to be in a hand

    @property
    def tricks(self) -> int:
        """How many have been taken."""
        return self.start.cards_played // self.rules.players

    @cached_property
    def most_layouts(self) -> float:
        return np.inf if self.score is None else self._sampler.deals * math.factorial(self.stock_size)

    @cached_property
    def possible(self) -> bool:
        sized = min(place.size for place in self._places()) >= 0 and count(self.gone) <= self.start.cards_played
        if not sized or any(held & lacks for held, lacks in zip(self.holds, self.lacks, strict=True)):
            return False
        if not self._sampler.deals:
            return False
        rng = np.random.default_rng(0)
        return any(len(self._some_layouts(rng, size).keys) for size in (64, _TRIES))

    @cached_property
    def _pairs(self) -> list[CardSet]:
        return [with_reyes(1 << sota) for sota in cards_in(self.row.sung & SOTAS)]

    @cached_property
    def _singers(self) -> Grid:
        """[way, pair]: each way in which the two sides could have sung the pairs."""
        return np.array(list(product((0, 1), repeat=len(self._pairs))), np.int64)

    @cached_property
    def _cante_points(self) -> Grid:
        """[way, side]."""
        worth = np.array([cante_points(pair & SOTAS, self.start.settings) for pair in self._pairs], np.int64)
        return np.stack([(1 - self._singers) @ worth, self._singers @ worth], axis=1)

    def _tricks_of_side_0(self, way: int) -> range:
        """Whoever leads now, or has sung, has taken a trick."""
        sides = {*self._singers[way].tolist(), *([self.row.leader % 2] if self.tricks else [])}
        return range(0 in sides, self.tricks + (1 not in sides))

    @cached_property
    def _quotas(self) -> tuple[_Quotas, NDArray[np.bool_]]:
        """How many of each scoring rank may be gone besides those named; and for each, the `_singers` that fit."""
        ways = range(len(self._singers))
        if self.score is None:
            return _NO_QUOTAS, np.array([[bool(self._tricks_of_side_0(way)) for way in ways]])
        counts = np.array(list(product(*(range(count(self.unseen & rank) + 1) for rank in _RANKS))))
        gone = counts + np.array([count(self.gone & rank) for rank in _RANKS])
        blanks = self.start.cards_played - gone.sum(axis=1)
        carried = sum(self.score) - self._cante_points[0].sum() - gone @ self.rules.card_points
        adds_up = np.isin(carried, carried_totals(self.rules) if self.start.vueltas else [0])
        adds_up &= (count(self.gone & BLANKS) <= blanks) & (blanks <= count((self.gone | self.unseen) & BLANKS))
        fits = np.array([list(self._divides(each)) for each in gone[adds_up].tolist()], bool).reshape(-1, len(ways))
        counts, fits = counts[adds_up][fits.any(axis=1)], fits[fits.any(axis=1)]
        all_named = count(self.gone) == self.start.cards_played and len(fits) == 1
        return _NO_QUOTAS if all_named and not counts.any() else _Quotas(_RANKS, counts), fits

    def _divides(self, gone: list[int]) -> Iterator[bool]:
        """For each of `_singers`: whether so many of each rank, with blanks, make whole tricks that give the score."""
        assert self.score
        worths = [worth for worth, many in zip(self.rules.card_points, gone, strict=True) for _ in range(many)]
        sums = [1] + [0] * self.start.cards_played  # for so many cards, a bit for each total that they can have
        for worth in worths + [0] * (self.start.cards_played - len(worths)):
            sums = [1, *(same | fewer << worth for fewer, same in pairwise(sums))]
        for way, (sung_0, sung_1) in enumerate(self._cante_points.tolist()):
            least, most = max(sum(worths) - self.score[1] + sung_1, 0), self.score[0] - sung_0
            score_mask = _bits_between(least, most)
            yield any(sums[tricks * self.rules.players] & score_mask for tricks in self._tricks_of_side_0(way))

    @property
    def _round(self) -> list[int]:
        """The seats from this one on. Hands are dealt in this order, so that how seats are numbered changes nothing."""
        return [(self.seat + offset) % self.rules.players for offset in range(self.rules.players)]

    def _places(self) -> list[_Place]:
        """A card that was sung is not in the stock, nor in another hand than its mate."""
        hands = [_Place(self.hand_size - count(self.holds[seat]), ~self.lacks[seat]) for seat in self._round]
        for pair in self._pairs:
            if holders := {seat for seat, held in enumerate(self.holds) if held & pair}:
                hands = [
                    _Place(size, cards if {seat} == holders else cards & ~pair)
                    for seat, (size, cards) in zip(self._round, hands, strict=True)
                ]
        return [*hands, _Place(self.stock_size, ~self.row.sung)]

    @cached_property
    def _sampler(self) -> _QuotaSampler:
        return _QuotaSampler(self.unseen, self._places(), self._quotas[0])

    def layouts(self, rng: np.random.Generator, how_many: int) -> Layouts:
        parts = [self._some_layouts(rng, how_many)]
        while sum(len(part.keys) for part in parts) < how_many:
            parts.append(self._some_layouts(rng, max(how_many, 4096)))
        return Layouts.joined(parts).rows(slice(how_many))

    def _some_layouts(self, rng: np.random.Generator, tries: int) -> Layouts:
        """Those of so many draws in which each pair that was sung could have been one player's."""
        (*unseen, stock, others), quota = self._sampler.draw(rng, tries)
        chance = keys(rng, tries)
        hands = np.roll(np.stack([_as_sets(cards) for cards in unseen], axis=1), self.seat, axis=1) | self.holds
        fits, together = self._quotas[1][quota].T, np.ones(tries, bool)
        for sides, pair in zip(self._singers.T, self._pairs, strict=True):
            holders = hands & pair != 0
            together &= holders.sum(axis=1) < 2
            fits = fits & ~np.stack([holders[:, 1::2].any(axis=1), holders[:, ::2].any(axis=1)])[sides]
        way = _chosen_by(fits.astype(np.float64), rng)
        named = np.broadcast_to(np.array(cards_in(self.gone), np.int64), (tries, count(self.gone)))
        players = self.rules.players
        tricks = rng.permuted(np.hstack([named, others]), axis=1).reshape(tries, self.tricks, players)
        return Layouts(
            hands,
            stock,
            chance,
            played=_as_sets(tricks.swapaxes(1, 2)),
            last_trick=_as_sets(tricks[:, -1:].reshape(tries, -1)),
            shown=np.full(tries, self.shown | self.row.sung),
            score=self._any_score(rng, tricks, way) if self.score is None else np.tile(self.score, (tries, 1)),
            cante_points=self._cante_points[way],
            mano=rng.integers(players, size=tries) if self.mano is None else np.full(tries, self.mano),
        ).rows(np.flatnonzero(together & fits.any(axis=0)))

    def _any_score(self, rng: np.random.Generator, tricks: Grid, way: Numbers) -> Grid:
        """Each trick goes to either side, but for the last, and for one that a side needed to sing."""
        ours = self.row.leader % 2
        sides = rng.integers(2, size=tricks.shape[:2])
        sides[(self._singers[way] != ours).any(axis=1), :1] = 1 - ours
        sides[:, -1:] = ours
        worth = np.array([points(1 << card, self.start.settings.points_table) for card in DECK])[tricks].sum(axis=2)
        taken = np.stack([(worth * (1 - sides)).sum(axis=1), (worth * sides).sum(axis=1)], axis=1)
        return np.asarray(taken + self._cante_points[way])
