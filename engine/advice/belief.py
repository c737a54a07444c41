"""What one seat believes of the hidden cards, given the play so far: the kernel's belief, and its own error."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from guinote.engine.advice.knowledge import Knowledge, keys
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.search import belief, worlds
from guinote.engine.kernel.search.belief import Evidence, HandOdds
from guinote.engine.kernel.search.worlds import Sampler, WeightGrid, Weights
from guinote.engine.kernel.structs import Grid, Program
from guinote.engine.play.state import Layouts
from guinote.engine.players.search import bundled_program

GROUPS = 8  # of replays: the jackknife leaves out each in turn
_FIRST_REPLAYS, _MOST_REPLAYS = 256, 32_768
_POOL, _AT_ONCE = 4, 8192  # layouts weighed for each that is kept, and how many are kept from one pool
_UNIFORM = np.ones((4, 40))


class Belief:
    """Formed from about so many `replays` of the deal. `good` is the model of a good player."""

    def __init__(self, known: Knowledge, good: Program, rng: np.random.Generator, replays: int) -> None:
        self._known, self._models = known, (good, bundled_program("casual", known.rules))
        self._now = known.start.settings, known.game
        self._sampler, self._n_worlds = known.sampler()
        rough = self._fitted(self._replayed(rng, _FIRST_REPLAYS))
        # The first replays only say where to spend the others, and are trusted only half-way.
        entry(worlds.tilt)(self._sampler, known.game, np.sqrt(rough.odds))
        self._evidence = self._replayed(rng, min(max(replays // LANES * LANES, _FIRST_REPLAYS), _MOST_REPLAYS))
        self._odds = self._fitted(self._evidence)

    def layouts(self, rng: np.random.Generator, how_many: int) -> Layouts:
        """Each as often as it is likely, by resampling a larger pool of them."""
        known, sampler, kept = self._known, self._known.sampler()[0], []
        size = _POOL * min(max(how_many, LANES), _AT_ONCE)
        every = 0 < self._n_worlds <= size
        if not every:
            entry(worlds.tilt)(sampler, known.game, self._odds.odds)
        for start in range(0, how_many, _AT_ONCE):
            pool = known.pool(sampler, rng, self._n_worlds if every else size, every)
            weights = self._weights(self._odds, pool[worlds.POOL_HANDS :], sampler)
            kept.append(pool[:, resampled(weights, min(_AT_ONCE, how_many - start), rng)])
        return known.laid_out(np.hstack(kept), rng)

    def weights(self, layouts: Layouts) -> Weights:
        """Up to a common factor."""
        return self._weights(self._odds, self._by_position(layouts))

    def jackknife(self, layouts: Layouts) -> WeightGrid:
        """[group, layout]: by what factor each layout's weight would change without that group of the replays."""
        hands = self._by_position(layouts)
        return np.stack([self._weights(odds, hands) for odds in self._lacking]) / self._weights(self._odds, hands)

    @cached_property
    def _lacking(self) -> list[HandOdds]:
        whole, size = self._evidence, self._evidence.hands.shape[1] // GROUPS
        return [
            self._fitted(whole._replace(hands=np.delete(whole.hands, out, 1), chances=np.delete(whole.chances, out, 1)))
            for out in (slice(group * size, (group + 1) * size) for group in range(GROUPS))
        ]

    def _replayed(self, rng: np.random.Generator, size: int) -> Evidence:
        known = self._known
        evidence, until = Evidence.new(*self._models, known.cards_played, size), at.SWAPPING * known.start.swapping
        moment = known.start.vueltas, known.cards_played, until
        entry(belief.replay)(evidence, self._sampler, *self._now, *moment, int(keys(rng, 1)[0]), 0, size)
        return evidence

    def _fitted(self, evidence: Evidence) -> HandOdds:
        odds = HandOdds.new(size := evidence.hands.shape[1])
        entry(belief.fit)(odds, evidence, self._sampler, *self._now, self._known.cards_played, size)
        return odds

    def _by_position(self, layouts: Layouts) -> Grid:
        return np.ascontiguousarray(np.roll(layouts.hands, -self._known.row.leader, axis=1).T)

    def _weights(self, odds: HandOdds, hands: Grid, drawn_by: Sampler | None = None) -> Weights:
        weights = np.empty(hands.shape[1])
        entry(belief.weigh)(odds, drawn_by.odds if drawn_by else _UNIFORM, *self._now, hands, weights)
        return weights


def resampled(weights: Weights, how_many: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Systematic resampling: indices in proportion to their weights, in a random order."""
    totals = weights.cumsum()
    picks = np.searchsorted(totals[:-1], (np.arange(how_many) + rng.random()) * totals[-1] / how_many, side="right")
    return rng.permutation(picks)
