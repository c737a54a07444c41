"""The chance of a coto or a match, from single games.

Games are independent given who is mano, so a coto is a Markov chain over the score and the side that leads next.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from guinote.analysis.experiments.experiment import Games, wins
from guinote.analysis.experiments.units import Races, Unit, most_games, races_of
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Floats, Integers, Sample, Statistic, linearised, smooth
from guinote.engine.game.rules import Rules

BY_MANO = [f"{outcome}_as_{side}" for outcome in ("won", "won_and_leads", "lost_and_leads") for side in (0, 1)]

_DOUBT = 1e-9  # a long match rounds any edge to certainty, which no sample can give


def outcomes(games: Games) -> Games:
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
    """Side 0's chance of winning a game, coto or match, whose first mano is drawn by lot."""
    races = races_of(rules, unit)
    rate = equivalent_rate(sample, races)
    return chance_between(rate.running_estimate() if running else rate.estimate(), races)


def equivalent_rate(sample: Sample, races: Races, prefix: str = "") -> Statistic:
    """The rate of independent games that wins the races as often as side 0 does, from `outcomes` with this `prefix`.

    It is almost the plain win rate, and so has a symmetric interval, where a match's chance is too curved for one.
    """
    plain = sample.rate(f"{prefix}won")
    if not races or not 0 < plain.value < 1:  # after a clean sweep the chain is flat, and says nothing more
        return plain
    rate = smooth(partial(_solve, races), [2 * sample.rate(prefix + name) for name in BY_MANO])
    return rate if 0 < rate.value < 1 and np.isfinite(rate.slopes).all() else plain


def shifted_rate(plain: Statistic, by_mano: Integers, races: Races) -> Statistic:
    """As `equivalent_rate`, from the mere counts of `BY_MANO`: it keeps the error of the `plain` rate."""
    rate = _solve(races, 2 * by_mano / plain.sample.games) if races else plain.value
    return replace(plain, value=rate) if 0 < plain.value < 1 and 0 < rate < 1 else plain


def chance_between(rate: Estimate, races: Races) -> Estimate:
    """The chance of winning the races at an equivalent `rate`, with that rate's interval carried over."""
    if not races:
        return rate
    value, low, high = (_chance(min(max(end, 0), 1), races) for end in (rate.value, rate.low, rate.high))
    return Estimate(value, min(low, 1 - _DOUBT), max(high, _DOUBT))


def chance(rate: Statistic, races: Races) -> Statistic:
    """The same chance, to combine with others. Its slope is a chord's, since the tangent is flat near certainty."""
    if not races:
        return rate
    found = rate.estimate()
    slope = max(chance_between(found, races).half_width, _DOUBT) / found.half_width
    return linearised(_chance(rate.value, races), [slope], [rate]).between(0, 1)


def length_between_equals(sample: Sample, races: Races, prefix: str = "") -> Statistic:
    """The games that the races last, from the `outcomes` of a side against itself in which side 0 is always mano."""

    def games(as_mano: Floats) -> float:
        won, won_and_leads, lost_and_leads = as_mano
        as_dealer = [1 - won, 1 - won - lost_and_leads, won - won_and_leads]
        return float(_chain(races, np.column_stack([as_mano, as_dealer]))[1].mean())

    length = smooth(games, [sample.rate(prefix + name) for name in BY_MANO[::2]])
    return length.between(math.prod(races), most_games(races))


def _chance(rate: float, races: Races) -> float:
    """The chance of winning races within races, if every game is won at the same `rate`."""
    from scipy.special import betainc

    for length in races:
        rate = float(betainc(length, length, rate))
    return rate


def _solve(races: Races, rates: Floats) -> float:
    from scipy.special import betaincinv

    chances = _chain(races, rates)[0].sum(axis=(1, 2)) / 2
    rate = chances.min()  # the smaller chance is the one that floating point holds precisely
    for length in reversed(races):
        rate = betaincinv(length, length, rate)
    return float(rate if chances[0] <= chances[1] else 1 - rate)


def _chain(races: Races, rates: Floats) -> tuple[Floats, Floats]:
    """From the rates of `BY_MANO`, the chances of the races by [winner, mano, next mano], and their games by mano."""
    won, won_and_leads, lost_and_leads = rates.reshape(3, 2)
    ends = np.array([[won_and_leads, won - won_and_leads], [lost_and_leads, 1 - won - lost_and_leads]]).swapaxes(1, 2)
    games = np.ones(2)
    for length in races:
        at = np.zeros((length + 1, length + 1, 2, 2))
        at[0, 0] = np.eye(2)
        for ours, theirs in np.ndindex(length, length):
            at[ours + 1, theirs] += at[ours, theirs] @ ends[0]
            at[ours, theirs + 1] += at[ours, theirs] @ ends[1]
        games = at[:length, :length].sum(axis=(0, 1)) @ games
        ends = np.array([at[length].sum(axis=0), at[:, length].sum(axis=0)])
    return ends, games
