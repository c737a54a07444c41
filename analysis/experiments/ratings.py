"""Bradley-Terry ratings from a round robin played on the same shuffles."""

import math
from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.estimates import holm
from guinote.analysis.stats.samples import Measures, Sample, Statistic, linearised
from guinote.engine.game.rules import Rules
from guinote.engine.policy.naming import Side
from guinote.engine.table import Table

ELO = 400 / math.log(10)  # points for each unit of log odds


def round_robin(rules: Rules, sides: Sequence[Side]) -> Experiment:
    """Every pair of sides, in duplicate."""
    return Experiment(tuple(Table(rules, pair) for pair in combinations(sides, 2)), _winners)


def cross_table(sample: Sample, entrants: int) -> dict[tuple[int, int], Statistic]:
    """The rate at which each entrant beats each other one."""
    rates = dict(zip(combinations(range(entrants), 2), map(sample.rate, sample.names), strict=True))
    return {(a, b): rates[a, b] if a < b else 1 - rates[b, a] for a, b in permutations(range(entrants), 2)}


def ratings(sample: Sample, entrants: int) -> list[Statistic]:
    """Each entrant's rating on the Elo scale. Their mean is 0."""
    rates = [sample.rate(name) for name in sample.names]
    # One drawn game added to each pairing keeps the ratings finite after a clean sweep.
    weight = sample.games / (sample.games + 1)
    scores = np.array([0.5 + (rate.value - 0.5) * weight for rate in rates])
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
    return [linearised(ELO * value, ELO * weight * row, rates) for value, row in zip(strengths, slopes, strict=True)]


def cycles(sample: Sample, entrants: int) -> list[tuple[int, int, int]]:
    """The triples in which each entrant surely beats the next, and the last beats the first."""
    rates, pairs = cross_table(sample, entrants), list(combinations(range(entrants), 2))
    stands = holm([rates[pair].p_value(0.5) for pair in pairs])
    beats = {pair if rates[pair].value > 0.5 else pair[::-1] for pair, sure in zip(pairs, stands, strict=True) if sure}
    triples = permutations(range(entrants), 3)
    return [(a, b, c) for a, b, c in triples if a < min(b, c) and {(a, b), (b, c), (c, a)} <= beats]


def _winners(*tables: Games) -> Measures:
    return {str(number): games["winner"] == 0 for number, games in enumerate(tables)}
