"""Guided search's choice of card: rollouts in worlds resampled by their weight, regularised toward the net's prior."""

import math
from typing import NamedTuple

from guinote.engine.game.card_sets import CardSet, count, highest, index_of, lower_in_suit, lowest, nth
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.guided.evidence import Weights, weigh
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import card_of
from guinote.engine.kernel.search.choosing import candidates, never_worse
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.search.rollouts import play_out, solvable, worlds_key
from guinote.engine.kernel.search.worlds import REMEMBERS_ALL, VIEWER, count_worlds, sample
from guinote.engine.kernel.structs import Grid, Numbers, Program, Search

_HORIZON = 28  # cards left in a first deal. Before that, rollouts are too noisy to improve on the net
_LONG_SHOT = 256  # a card that the net likes this many times less than its favourite is not tried
_MOST_TRIED = 3
_PER_HALVING = CERTAIN / 800  # what a card must gain for each halving of its prior
_DOUBT = 0.75  # and in standard errors
WORLD_COLUMNS = at.PLAYED + 1 - at.PACK  # worlds differ in these, from PACK on


class Belief(NamedTuple):
    """Room for the sampled worlds, a whole number of blocks of them, and the program that weighs them."""

    asking: Program
    pool: Grid  # [column, world]
    weights: Weights
    priors: Numbers  # for each of the forty cards


@inline
def _likely(priors: Numbers, cards: CardSet, habit: CardSet) -> CardSet:
    kept = habit
    while count(kept) < _MOST_TRIED and cards & ~kept:
        best = lowest(cards & ~kept)
        for index in range(count(cards & ~kept)):
            card = nth(cards & ~kept, index)
            best = card if priors[index_of(card)] > priors[index_of(best)] else best
        if priors[index_of(best)] * _LONG_SHOT < priors[index_of(habit)]:
            break
        kept |= best
    return kept


@inline
def _resample(belief: Belief, picks: int) -> int:
    """Systematic resampling. Each world picked moves to the front once, with its count as its weight."""
    weights, kept = belief.weights, 0
    stride = weights.sum() / picks
    reached = stride / 2
    for world in range(len(weights)):
        reached += weights[world]
        times = int(reached / stride)
        if times:
            reached -= times * stride
            weights[kept] = times
            for column in range(len(belief.pool)):
                belief.pool[column, kept] = belief.pool[column, world]
            kept += 1
    return kept


@inline
def _halvings(prior: int) -> float:
    """The logarithm, by straight lines between the powers of two."""
    return index_of(highest(prior + 1)) + (prior + 1) / highest(prior + 1)


@inline
def _gain(ours: Numbers, theirs: Numbers, weights: Weights) -> tuple[float, float]:
    """The weighted mean by which one card beats another, and its standard error."""
    total, mean, scatter = weights.sum(), 0.0, 0.0
    for world in range(len(weights)):
        mean += weights[world] * (ours[world] - theirs[world]) / total
    for world in range(len(weights)):
        off = weights[world] * (ours[world] - theirs[world] - mean) / total
        scatter += off * off
    return mean, math.sqrt(scatter)


@entry_point
@compiled
def guided_card(
    search: Search, belief: Belief, rules: Settings, game: Numbers, vueltas: int, step: int, legal: CardSet
) -> CardSet:
    """The card for the player to move, or none to leave it to the net."""
    known, weights, priors = game[at.REGISTERS :], belief.weights, belief.priors
    if 40 - step > _HORIZON and not vueltas:
        return 0
    cards, habit = candidates(game, known, rules, legal), card_of(game[at.CHOICE])
    for index in range(count(legal & ~cards)):  # a card that does just what a lower one does lends it its prior
        card = nth(legal & ~cards, index)
        priors[index_of(highest(cards & lower_in_suit(card)))] += priors[index_of(card)]
    habit = highest(cards & (habit | lower_in_suit(habit)))
    sign, key = 1 - 2 * (game[at.LEADER] + known[VIEWER] & 1), worlds_key(game, step)
    ways = count_worlds(search, rules, known, step)
    sampled = not 0 < ways <= len(weights) // 2
    if not sampled and ways <= LANES and solvable(rules, step, ways):
        sample(search, rules, game, known, step, key, 0, -ways)
        cards = never_worse(search, rules, vueltas, step, cards, ways, sign)
        habit = habit if habit & cards else lowest(cards)
    else:
        cards = _likely(priors, cards, habit)
    if count(cards) == 1:
        return cards

    drawn = len(weights) if sampled else min(len(weights), -(-4 * ways // LANES) * LANES)
    for start in range(0, drawn, LANES):
        sample(search, rules, game, known, step, key, start, ways if sampled else -ways)
        weights[start : start + LANES] = 1.0
        if known[REMEMBERS_ALL] and ways != 1:
            weigh(search, belief.asking, rules, game, vueltas, step, weights[start : start + LANES])
        for column in range(len(belief.pool)):
            for lane in range(LANES):
                belief.pool[column, start + lane] = search.worlds[at.PACK + column, lane]
    n = _resample(belief, len(weights) // 2) if sampled else ways
    for world in range(0 if sampled else ways):  # each was weighed with several pasts
        weights[world] = weights[world:drawn:ways].mean()

    for start in range(0, n, LANES):
        stop = min(start + LANES, n)
        for column in range(len(belief.pool)):
            for lane in range(stop - start):
                search.worlds[at.PACK + column, lane] = belief.pool[column, start + lane]
        for row in range(count(cards)):
            play_out(search, rules, vueltas, step, nth(cards, row), search.values[row, start:stop])
    best, lead = habit, 0.0
    for row in range(count(cards)):
        card = nth(cards, row)
        gain, error = _gain(search.values[row], search.values[count(cards & habit - 1)], weights[:n])
        gain = sign * gain - _DOUBT * error * sampled
        gain -= _PER_HALVING * max(_halvings(priors[index_of(habit)]) - _halvings(priors[index_of(card)]), 0.0)
        if gain > lead:
            best, lead = card, gain
    return best
