"""A Bayesian race between the candidate cards: each is played out in more worlds while that is worth the time.

A card's *gain* is over the net's own. What is expected of it beforehand, and how far that may be out, are in units of
its *stake*: how much the gain differs from one world to another.
"""

import math

from guinote.engine.game.card_sets import CardSet, count, highest, index_of, nth
from guinote.engine.kernel.guided.evidence import Chances, Weights
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.structs import Grid, Numbers

GAIN, DOUBT = range(2)  # the rows of `standings`, which has a column for each card
_PER_HALVING = 0.015  # what a card is expected to lose for each halving of its prior
_PER_STEP = 0.01  # the net's errors are a larger part of the stakes with each card played
_UNKNOWABLE = 0.04  # the error that no number of worlds removes, since the others do not play as imagined
_LEAST_STAKE = 0.03 * CERTAIN  # for what a few worlds may not have shown


@inline
def _halvings(prior: int) -> float:
    """The logarithm, by straight lines between the powers of two."""
    return index_of(highest(prior + 1)) + (prior + 1) / highest(prior + 1)


@inline
def _gain(ours: Numbers, theirs: Numbers, weights: Weights) -> tuple[float, float]:
    """The weighted mean by which one card beats another, and its standard deviation."""
    total, mean, squares = weights.sum(), 0.0, 0.0
    for world in range(len(weights)):
        difference = ours[world] - theirs[world]
        mean += weights[world] * difference / total
        squares += weights[world] * difference * difference / total
    return mean, math.sqrt(max(squares - mean * mean, 0.0))


@compiled
def leader(
    standings: Chances,
    values: Grid,
    weights: Weights,
    priors: Numbers,
    rows: CardSet,
    cards: CardSet,
    habit: CardSet,
    lateness: int,
    sampled: bool,
) -> CardSet:
    """Fills the `standings` of `cards`, and returns the best. Each of `rows` has a row of the mover's `values`."""
    squares = 0.0
    for weight in weights:
        squares += weight * weight
    noise, spread = sampled * squares / (weights.sum() * weights.sum()), _PER_STEP * lateness
    trust = spread * spread / (spread * spread + noise + _UNKNOWABLE * _UNKNOWABLE)
    best, standings[:] = habit, 0.0
    for index in range(count(cards & ~habit)):
        card = nth(cards & ~habit, index)
        gain, stake = _gain(values[count(rows & card - 1)], values[count(rows & habit - 1)], weights)
        stake += _LEAST_STAKE
        expected = (
            -_PER_HALVING * stake * max(_halvings(priors[index_of(habit)]) - _halvings(priors[index_of(card)]), 0)
        )
        standings[GAIN, index_of(card)] = trust * gain + (1 - trust) * expected
        standings[DOUBT, index_of(card)] = stake * math.sqrt(trust * noise)
        best = card if standings[GAIN, index_of(card)] > standings[GAIN, index_of(best)] else best
    return best


@inline
def challengers(standings: Chances, cards: CardSet, best: CardSet, price: float) -> CardSet:
    """The cards whose true gain is worth more than `price` to know. A cubic stands in for the normal loss function."""
    kept = 0
    for index in range(count(cards & ~best)):
        card = nth(cards & ~best, index)
        doubt = max(standings[DOUBT, index_of(card)], standings[DOUBT, index_of(best)], 1e-9)
        near = 1 - (standings[GAIN, index_of(best)] - standings[GAIN, index_of(card)]) / (2.5 * doubt)
        kept |= card if 0.4 * doubt * near * near * near > price else 0
    return kept
