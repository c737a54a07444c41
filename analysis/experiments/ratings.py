"""Bradley-Terry ratings from a round robin played on the same shuffles."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, permutations
from statistics import NormalDist

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.experiments.match_odds import BY_MANO, chance, outcomes, shifted_rate
from guinote.analysis.experiments.units import Races, most_games
from guinote.analysis.stats.estimates import ALPHA, holm
from guinote.analysis.stats.samples import Counts, Measures, Sample, Statistic, linearised
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table

ELO = 400 / math.log(10)  # points for each unit of log odds
_SUREST = 1e-12  # a long match can round a chance to certainty
_NORMAL = NormalDist().inv_cdf(1 - ALPHA / 2)


def round_robin(rules: Rules, sides: Sequence[Side], races: Races = ()) -> Experiment:
    """Every pair of sides, in duplicate."""
    tables = tuple(Table(rules, pair) for pair in combinations(sides, 2))
    return Experiment(tables, _winners_by_mano if races else _winners)


def cross_table(sample: Sample, entrants: int, races: Races = ()) -> dict[tuple[int, int], Statistic]:
    """The rate at which each entrant beats each other one. For races, it is the equivalent rate of games."""
    rates = dict(zip(combinations(range(entrants), 2), _rates(sample, races), strict=True))
    return {(a, b): rates[a, b] if a < b else 1 - rates[b, a] for a, b in permutations(range(entrants), 2)}


def ratings(sample: Sample, entrants: int, races: Races = (), anchor: int | None = None) -> list[Statistic]:
    """Each entrant's rating on the Elo scale, by its chances in the races. The `anchor` is at 0, or else their mean."""
    # One drawn game added to each pairing keeps the ratings finite after a clean sweep.
    weight = sample.games / (sample.games + 1)
    rates = [chance((rate - 0.5) * weight + 0.5, races) for rate in _rates(sample, races)]
    scores = np.clip([rate.value for rate in rates], _SUREST, 1 - _SUREST)
    pairings = np.array([a - b for a, b in combinations(np.eye(entrants), 2)])
    strengths = np.zeros(entrants)
    for _ in range(100):  # Newton's method, whose last slopes are also those of the ratings against the rates
        expected = (1 + np.tanh(pairings @ strengths / 2)) / 2
        curvature = pairings.T * (expected * (1 - expected)) @ pairings
        slopes = np.linalg.solve(curvature + 1 / entrants, pairings.T)  # the constant holds the mean at 0
        step = slopes @ (scores - expected)
        strengths += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-12:
            break
    if anchor is not None:
        strengths, slopes = strengths - strengths[anchor], slopes - slopes[anchor]
    # Student's t and the floor for rare events are meant for rates, which stop at 0 and 1; on the scale of odds, a few
    # games would reach thousands of points. No rate varies more than a coin, nor can the rates do worse than agree.
    widest = ELO * _NORMAL * np.abs(slopes) @ np.sqrt(most_games(races) * scores * (1 - scores) / sample.shuffles)
    return [
        linearised(value, ELO * row, rates).between(value - reach, value + reach)
        for value, row, reach in zip(ELO * strengths, slopes, widest, strict=True)
    ]


def cycles(rates: Mapping[tuple[int, int], Statistic]) -> list[tuple[int, int, int]]:
    """The triples of a cross table in which each entrant surely beats the next, and the last beats the first."""
    pairs = [(a, b) for a, b in rates if a < b]
    stands = holm([rates[pair].p_value(0.5) for pair in pairs])
    beats = {pair if rates[pair].value > 0.5 else pair[::-1] for pair, sure in zip(pairs, stands, strict=True) if sure}
    triples = permutations(sorted({a for a, _ in rates}), 3)
    return [(a, b, c) for a, b, c in triples if a < min(b, c) and {(a, b), (b, c), (c, a)} <= beats]


def _rates(sample: Sample, races: Races) -> list[Statistic]:
    rates = [sample.rate(name) for name in sample.names]
    if not races:
        return rates
    return [shifted_rate(rate, counts, races) for rate, counts in zip(rates, sample.counts["by_mano"], strict=True)]


def _winners(*tables: Games) -> Measures:
    return {str(number): games["winner"] == 0 for number, games in enumerate(tables)}


def _winners_by_mano(*tables: Games) -> Measures:
    """Only counted: as measures, the covariances of so many would not fit in memory."""
    counts = [[np.count_nonzero(measures[name]) for name in BY_MANO] for measures in map(outcomes, tables)]
    return {**_winners(*tables), "by_mano": Counts(np.array(counts))}
