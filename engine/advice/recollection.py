"""A position from memory: the past is sampled too, in the ways that agree with the score and the cantes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from guinote.engine.advice.knowledge import Knowledge, keys
from guinote.engine.advice.sampler import NO_QUOTAS, Place, Quotas, Sampler, as_sets, chosen_by
from guinote.engine.game.card_sets import ACES, BLANKS, SOTAS, CardSet, count, points, with_reyes
from guinote.engine.game.cards import DECK, cards_in
from guinote.engine.game.scoring import cante_points
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.play.state import Layouts
from guinote.engine.records.positions import carried_totals

_RANKS = [ACES >> 4 * place for place in range(5)]  # in the order of `card_points`
_TRIES = 20_000  # draws in which the pairs that were sung must once be found together


@dataclass(frozen=True, eq=False, kw_only=True)
class Recollection(Knowledge):
    score: tuple[int, int] | None  # by side
    mano: int | None
    shown: CardSet  # known to all to be in a hand

    @property
    def tricks(self) -> int:
        """How many have been taken."""
        return self.start.cards_played // self.rules.players

    @property
    def most_layouts(self) -> float:
        return np.inf if self.score is None else super().most_layouts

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
        return [with_reyes(1 << sota) for sota in cards_in(self.start.row().sung & SOTAS)]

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
        sides = {*self._singers[way].tolist(), *([self.start.row().leader % 2] if self.tricks else [])}
        return range(0 in sides, self.tricks + (1 not in sides))

    @cached_property
    def _quotas(self) -> tuple[Quotas, NDArray[np.bool_]]:
        """How many of each scoring rank may be gone besides those named; and for each, the `_singers` that fit."""
        ways = range(len(self._singers))
        if self.score is None:
            return NO_QUOTAS, np.array([[bool(self._tricks_of_side_0(way)) for way in ways]])
        counts = np.array(list(product(*(range(count(self.unseen & rank) + 1) for rank in _RANKS))))
        gone = counts + np.array([count(self.gone & rank) for rank in _RANKS])
        blanks = self.start.cards_played - gone.sum(axis=1)
        carried = sum(self.score) - self._cante_points[0].sum() - gone @ self.rules.card_points
        adds_up = np.isin(carried, carried_totals(self.rules) if self.start.vueltas else [0])
        adds_up &= (count(self.gone & BLANKS) <= blanks) & (blanks <= count((self.gone | self.unseen) & BLANKS))
        fits = np.array([list(self._divides(each)) for each in gone[adds_up].tolist()], bool).reshape(-1, len(ways))
        counts, fits = counts[adds_up][fits.any(axis=1)], fits[fits.any(axis=1)]
        all_named = count(self.gone) == self.start.cards_played and len(fits) == 1
        return NO_QUOTAS if all_named and not counts.any() else Quotas(_RANKS, counts), fits

    def _divides(self, gone: list[int]) -> Iterator[bool]:
        """For each of `_singers`: whether so many of each rank, with blanks, make whole tricks that give the score."""
        assert self.score
        worths = [worth for worth, many in zip(self.rules.card_points, gone, strict=True) for _ in range(many)]
        sums = [1] + [0] * self.start.cards_played  # for so many cards, a bit for each total that they can have
        for worth in worths + [0] * (self.start.cards_played - len(worths)):
            sums = [1, *(same | fewer << worth for fewer, same in pairwise(sums))]
        for way, (sung_0, sung_1) in enumerate(self._cante_points.tolist()):
            least, most = max(sum(worths) - self.score[1] + sung_1, 0), self.score[0] - sung_0
            wanted = (2 << most) - (1 << least) if least <= most else 0
            yield any(sums[tricks * self.rules.players] & wanted for tricks in self._tricks_of_side_0(way))

    def _places(self) -> list[Place]:
        """A card that was sung is not in the stock, nor in another hand than its mate."""
        *hands, stock = super()._places()
        for pair in self._pairs:
            if holders := {seat for seat, held in enumerate(self.holds) if held & pair}:
                hands = [
                    Place(size, cards if {seat} == holders else cards & ~pair)
                    for seat, (size, cards) in zip(self._round, hands, strict=True)
                ]
        return [*hands, Place(stock.size, ~self.start.row().sung)]

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.unseen, self._places(), self.unseen, self._quotas[0])

    def layouts(self, rng: np.random.Generator, how_many: int) -> Layouts:
        parts = [self._some_layouts(rng, how_many)]
        while sum(len(part.keys) for part in parts) < how_many:
            parts.append(self._some_layouts(rng, max(how_many, 4096)))
        return Layouts.joined(parts).rows(slice(how_many))

    def _some_layouts(self, rng: np.random.Generator, tries: int) -> Layouts:
        """Those of so many draws in which each pair that was sung could have been one player's."""
        (*unseen, stock, others), quota = self._sampler.draw(rng, tries)
        chance = keys(rng, tries)
        hands, fits, together = self._hands(unseen), self._quotas[1][quota].T, np.ones(tries, bool)
        for sides, pair in zip(self._singers.T, self._pairs, strict=True):
            holders = hands & pair != 0
            together &= holders.sum(axis=1) < 2
            fits = fits & ~np.stack([holders[:, 1::2].any(axis=1), holders[:, ::2].any(axis=1)])[sides]
        way = chosen_by(fits.astype(np.float64), rng)
        named = np.broadcast_to(np.array(cards_in(self.gone), np.int64), (tries, count(self.gone)))
        players = self.rules.players
        tricks = rng.permuted(np.hstack([named, others]), axis=1).reshape(tries, self.tricks, players)
        return Layouts(
            hands,
            stock,
            chance,
            played=as_sets(tricks.swapaxes(1, 2)),
            last_trick=as_sets(tricks[:, -1:].reshape(tries, -1)),
            shown=np.full(tries, self.shown | self.start.row().sung),
            score=self._any_score(rng, tricks, way) if self.score is None else np.tile(self.score, (tries, 1)),
            cante_points=self._cante_points[way],
            mano=rng.integers(players, size=tries) if self.mano is None else np.full(tries, self.mano),
        ).rows(np.flatnonzero(together & fits.any(axis=0)))

    def _any_score(self, rng: np.random.Generator, tricks: Grid, way: Numbers) -> Grid:
        """Each trick goes to either side, but for the last, and for one that a side needed to sing."""
        ours = self.start.row().leader % 2
        sides = rng.integers(2, size=tricks.shape[:2])
        sides[(self._singers[way] != ours).any(axis=1), :1] = 1 - ours
        sides[:, -1:] = ours
        worth = np.array([points(1 << card, self.start.settings.points_table) for card in DECK])[tricks].sum(axis=2)
        taken = np.stack([(worth * (1 - sides)).sum(axis=1), (worth * sides).sum(axis=1)], axis=1)
        return np.asarray(taken + self._cante_points[way])
