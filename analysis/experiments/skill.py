"""Ways to say how much of a result is skill, and how much the cards."""

import math
from collections.abc import Callable
from statistics import NormalDist

from guinote.analysis.experiments.ratings import ELO
from guinote.analysis.stats.estimates import ALPHA, Estimate, proportion
from guinote.analysis.stats.samples import Sample


def carried(estimate: Estimate, function: Callable[[float], float]) -> Estimate:
    """An estimate and its interval, through a function that only rises or only falls."""
    return Estimate(function(estimate.value), *sorted([function(estimate.low), function(estimate.high)]))


def same_cards_win(duel: Sample) -> Estimate:
    """The share of duplicate pairs that the sides split, so that the same cards won whoever held them."""
    won = duel.names.index("won")
    # A pair's wins t are 0, 1 or 2, and t * (2 - t) picks out the 1.
    return proportion(2 * duel.total("won") - duel.products[won, won], duel.shuffles)


def games_to_show(rate: Estimate) -> Estimate | None:
    """After how many unpaired games the better side leads 19 times in 20. None if neither is surely the better."""
    errors = NormalDist().inv_cdf(1 - ALPHA)
    return carried(rate, lambda p: max(errors**2 * p * (1 - p) / (p - 0.5) ** 2, 1)) if rate.excludes(0.5) else None


def rating_gap(duel: Sample) -> Estimate:
    """Side 0's lead on the Elo scale. As in a round robin, one drawn game is added to keep it finite."""
    games = duel.games
    return carried(duel.rate("won").estimate(), lambda p: ELO * math.log((p * games + 0.5) / ((1 - p) * games + 0.5)))
