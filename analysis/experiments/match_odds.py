"""The chance of a coto or a match, from single games.

Games are independent given who is mano, so a coto is a Markov chain over the score and the side that leads next.
"""

from functools import partial
from typing import Literal

import numpy as np

from guinote.analysis.experiments.experiment import Games, wins
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Floats, Measures, Sample, Statistic, smooth
from guinote.engine.game.rules import Rules

Unit = Literal["game", "coto", "match"]

_DOUBT = 1e-9  # a long match rounds any edge to certainty, which no sample can give


def outcomes(games: Games) -> Measures:
    """`wins`, and for each side as mano: whether side 0 won, and whether it leads the next game after each result."""
    measures = dict(wins(games))
    won, leads = games["winner"] == 0, games["next_mano"] & 1 == 0
    for side in (0, 1):
        mano = games["mano"] == side
        measures[f"won_as_{side}"] = mano & won
        measures[f"won_and_leads_as_{side}"] = mano & won & leads
        measures[f"lost_and_leads_as_{side}"] = mano & ~won & leads
    return measures


def win_rate(sample: Sample, rules: Rules, unit: Unit, *, running: bool = False) -> Estimate:
    """Side 0's chance of winning a game, coto or match, whose first mano is drawn by lot.

    A match's chance is too curved a function for a symmetric interval. So the interval is found for the rate of
    independent games that would give the same chance, which is almost the plain win rate, and is then carried over.
    """
    races = {"game": (), "coto": (rules.games_per_coto,), "match": (rules.games_per_coto, rules.cotos_to_win)}[unit]
    rate = _equivalent_rate(sample, races) if races else sample.rate("won")
    found = rate.running_estimate() if running else rate.estimate()
    if not races:
        return found
    value, low, high = (_chance(min(max(end, 0), 1), races) for end in (found.value, found.low, found.high))
    return Estimate(value, min(low, 1 - _DOUBT), max(high, _DOUBT))


def _chance(rate: float, races: tuple[int, ...]) -> float:
    """The chance of winning races within races, if every game is won at the same `rate`."""
    from scipy.special import betainc

    for length in races:
        rate = float(betainc(length, length, rate))
    return rate


def _equivalent_rate(sample: Sample, races: tuple[int, ...]) -> Statistic:
    names = [f"{outcome}_as_{side}" for outcome in ("won", "won_and_leads", "lost_and_leads") for side in (0, 1)]
    rate = smooth(partial(_solve, races), [2 * sample.rate(name) for name in names])
    # After a clean sweep the chain is flat, and says nothing that the games do not.
    plain = sample.rate("won")
    return rate if 0 < plain.value < 1 and 0 < rate.value < 1 and np.isfinite(rate.slopes).all() else plain


def _solve(races: tuple[int, ...], rates: Floats) -> float:
    from scipy.special import betaincinv

    won, won_and_leads, lost_and_leads = rates.reshape(3, 2)
    ends = np.array([[won_and_leads, won - won_and_leads], [lost_and_leads, 1 - won - lost_and_leads]]).swapaxes(1, 2)
    for length in races:
        ends = _race(ends, length)
    chances = ends.sum(axis=(1, 2)) / 2
    rate = chances.min()  # the smaller chance is the one that floating point holds precisely
    for length in reversed(races):
        rate = betaincinv(length, length, rate)
    return float(rate if chances[0] <= chances[1] else 1 - rate)


def _race(ends: Floats, length: int) -> Floats:
    """From the chances of one round, indexed [winner, mano, next mano], those of a race to `length` rounds."""
    at = np.zeros((length + 1, length + 1, 2, 2))
    at[0, 0] = np.eye(2)
    for ours, theirs in np.ndindex(length, length):
        at[ours + 1, theirs] += at[ours, theirs] @ ends[0]
        at[ours, theirs + 1] += at[ours, theirs] @ ends[1]
    return np.array([at[length].sum(axis=0), at[:, length].sum(axis=0)])
