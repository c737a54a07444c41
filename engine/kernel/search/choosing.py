"""Search's choice of card: a Bayesian race, in which each is played out in more worlds while that is worth the time.

The *favourite* is the card that the searcher's rules or net would play, and a card's *gain* is over that. What is
expected of it beforehand, and how far that may be out, are in units of its *stake*: how much the gain differs from
one world to another. A net adds a prior over the cards, and a belief that weighs the worlds.
"""

import math
from typing import NamedTuple

from guinote.engine.game.card_sets import (
    SEVEN_OF_TRUMPS,
    CardSet,
    count,
    distinct,
    highest,
    index_of,
    lower_in_suit,
    lowest,
    nth,
)
from guinote.engine.game.scoring import open_swap
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.interpreter import decide
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import card_of
from guinote.engine.kernel.rng import FOR_SEARCH, draw, top_bits
from guinote.engine.kernel.rollout import play_out
from guinote.engine.kernel.search.belief import Evidence, HandOdds, fit, odds_observed, replay, weigh
from guinote.engine.kernel.search.deal_value import CERTAIN, worth
from guinote.engine.kernel.search.solver import solve
from guinote.engine.kernel.search.worlds import (
    HOLDS,
    POOL_COLUMNS,
    POOL_HANDS,
    REMEMBERS_ALL,
    UNSEEN,
    VIEWER,
    Sampler,
    WeightGrid,
    Weights,
    count_worlds,
    fill_pool,
    sample,
    tilt,
)
from guinote.engine.kernel.structs import Columns, Goal, Grid, Numbers, Program, Solver

_GAIN, _DOUBT = range(2)  # the rows of `standings`, which has a column for each card
_LONG_SHOT = 2048  # a card whose prior is this many times less than the favourite's is not tried
_PER_HALVING = 0.015  # what a card is expected to lose for each halving of its prior
_UNKNOWABLE = 0.04  # the error that no number of worlds removes, since the others do not play as imagined
_LEAST_STAKE = 0.03 * CERTAIN  # for what a few worlds may not have shown
_HEAD_START = 8  # the vueltas end sooner, so they count as this many cards further on
_FEW = 32  # worlds, for which one block of replays is enough


class Race(NamedTuple):
    """How far a searcher trusts its favourite, and how it spends its worlds."""

    horizon: int  # cards left in a first deal, before which it plays its favourite
    most_tried: int
    lap: int  # worlds between two looks at the race
    price: int  # what another lap must be worth, of CERTAIN, times the budget of worlds
    spread: int  # how far what is expected of a card may be out, in hundredths of its stake
    spread_a_card: int  # and how much further with each card played
    flat_prior: int  # without a net: how many times likelier the favourite is than any other card


class Search(NamedTuple):
    """A search's settings, and its room."""

    program: Program  # plays the worlds out
    asking: Program  # the real table's, with its nets `weighing`
    goal: Goal
    race: Race
    solver: Solver
    sampler: Sampler
    evidence: Evidence
    belief: HandOdds
    pool: Grid  # worlds to weigh; none without a net
    weights: Weights  # for those, or for those played out
    trial: Columns
    values: Grid  # [candidate, world], for the mover's side
    solved: Numbers  # a value a card
    priors: Numbers  # likewise
    standings: WeightGrid


@inline
def _candidates(game: Numbers, rules: Settings, legal: CardSet) -> CardSet:
    live = game[UNSEEN] | game[HOLDS + game[VIEWER]] | game[at.PINTA] | (game[at.TABLE] if game[VIEWER] else 0)
    seven = open_swap(SEVEN_OF_TRUMPS, game[at.PINTA], rules)
    return distinct(legal, live, rules.alike & ~(seven | seven << 4))


@inline
def _stand_in(cards: CardSet, card: CardSet) -> CardSet:
    """The candidate that does just what a legal card does."""
    return highest(cards & (card | lower_in_suit(card)))


@inline
def _ask_net(search: Search, rules: Settings, game: Numbers, vueltas: int, step: int, legal: CardSet) -> None:
    """Leaves in each of the trial's first lanes the odds of one legal card."""
    trial = search.trial
    for s in strips(trial):
        for column in range(at.STATE_END):
            s[column] = game[column]
    trial[at.WINNER, count(legal) :], trial[at.ODDS] = 0, -1
    for lane in range(count(legal)):
        trial[at.OBSERVED, lane] = nth(legal, lane)
    decide(trial, search.asking, rules, vueltas, step // rules.players, step % rules.players)


@inline
def _likely(priors: Numbers, cards: CardSet, favourite: CardSet, most: int) -> CardSet:
    kept = favourite
    while count(kept) < most and cards & ~kept:
        best = lowest(cards & ~kept)
        for index in range(count(cards & ~kept)):
            card = nth(cards & ~kept, index)
            best = card if priors[index_of(card)] > priors[index_of(best)] else best
        if (priors[index_of(best)] + 1) * _LONG_SHOT < priors[index_of(favourite)]:
            break
        kept |= best
    return kept


@inline
def _solvable(rules: Settings, step: int, n_worlds: int) -> bool:
    """Whether an ending is small enough to solve in each of its worlds in about the time of playing them out."""
    bound = rules.duties_from < rules.tricks
    if n_worlds == 1:
        return 40 - step <= (6 * rules.players if bound else 12)
    return 40 - step <= (12 if bound else 8)


@inline
def _sign(worlds: Columns, step: int) -> int:
    """Turns a value for side 0 into one for the mover's side."""
    return 1 - 2 * (worlds[at.LEADER, 0] + step & 1)


@inline
def _never_worse(search: Search, rules: Settings, vueltas: int, step: int, cards: CardSet, n_worlds: int) -> CardSet:
    """`cards`, less each that another equals in every world with best play, and beats in some."""
    values, worlds, goal = search.values, search.sampler.worlds, Goal(search.goal.chances, 0, search.goal.silent)
    for world in range(n_worlds):
        solve(search.solver, goal, rules, worlds, world, vueltas, step, cards, search.solved)
        for row in range(count(cards)):
            values[row, world] = _sign(worlds, step) * search.solved[row]
    kept = cards
    for row in range(count(cards)):
        for other in range(count(cards)):
            if _as_good(values[other], values[row], n_worlds) and not _as_good(values[row], values[other], n_worlds):
                kept &= ~nth(cards, row)
    return kept


@inline
def _as_good(ours: Numbers, theirs: Numbers, n_worlds: int) -> bool:
    world = 0
    while world < n_worlds and ours[world] >= theirs[world]:
        world += 1
    return world == n_worlds


@inline
def _never_beaten(values: Grid, cards: CardSet, favourite: CardSet, n_worlds: int) -> CardSet:
    """A card that is as good as any in every world, if there is one: the favourite, if it is such."""
    kept = cards
    for row in range(count(cards)):
        for other in range(count(cards)):
            kept &= cards if _as_good(values[row], values[other], n_worlds) else ~nth(cards, row)
    return kept & favourite or lowest(kept)


@compiled
def _try_card(search: Search, rules: Settings, vueltas: int, step: int, card: CardSet, values: Numbers) -> None:
    """Plays a card, and then the rest of the deal, in as many of the sampler's worlds as there are `values`."""
    trial, worlds = search.trial, search.sampler.worlds
    for s, world in zip(strips(trial), strips(worlds)):  # noqa: B905 (numba has no `strict`)
        for column in range(at.STATE_END):
            s[column] = world[column]
        s[at.CHOICE] = card
    trial[at.WINNER, len(values) :] = 0  # so that nets skip the spare lanes
    play_out(trial, search.program, rules, vueltas, step // rules.players, step % rules.players, search.evidence.no_log)
    for lane in range(len(values)):
        score_0, score_1 = trial[at.SCORE, lane], trial[at.SCORE + 1, lane]
        value = worth(search.goal, rules, trial[at.WINNER, lane], score_0, score_1, trial[at.NEXT_MANO, lane])
        values[lane] = _sign(worlds, step) * value


@compiled
def _weigh_pool(
    search: Search, rules: Settings, game: Numbers, vueltas: int, step: int, key: int, n_worlds: int
) -> int:
    """Weighs every world if the pool has room, or else fills it with some drawn by the odds. Returns how many."""
    n = LANES if 0 < n_worlds <= _FEW else search.evidence.hands.shape[1]
    every = n_worlds if n_worlds <= n else 0
    sampler, belief = search.sampler, search.belief
    replay(search.evidence, sampler, rules, game, vueltas, step, 0, draw(key, -1), every, n)
    fit(belief, search.evidence, sampler, rules, game, step, n)
    every = n_worlds if n_worlds <= search.pool.shape[1] else 0
    if not every:
        tilt(sampler, game, belief.odds)
    fill_pool(sampler, rules, game, step, key, every, search.pool)
    size = every or search.pool.shape[1]
    weigh(belief, sampler.odds, rules, game, search.pool[POOL_HANDS:], search.weights[:size])
    return size


@inline
def _resample(pool: Grid, weights: Weights, picks: int, key: int) -> int:
    """Systematic resampling. The worlds picked move to the front, in a random order, with their counts as weights."""
    stride, kept = weights.sum() / picks, 0
    reached = stride / 2
    for world in range(len(weights)):
        reached += weights[world]
        times = int(reached / stride)
        if times:
            reached -= times * stride
            place = top_bits(draw(key, -2 - world), 32) * (kept + 1) >> 32
            weights[kept], weights[place] = weights[place], times
            for column in pool:
                column[kept], column[place] = column[place], column[world]
            kept += 1
    return kept


@inline
def _halvings(prior: int) -> float:
    """The logarithm, by straight lines between the powers of two."""
    return index_of(highest(prior + 1)) + (prior + 1) / highest(prior + 1)


@inline
def _gain(ours: Numbers, theirs: Numbers, weights: Weights) -> tuple[float, float]:
    """The weighted mean by which one card beats another, and its standard deviation."""
    total = mean = squares = 0.0
    for world in range(len(weights)):
        difference = ours[world] - theirs[world]
        total += weights[world]
        mean += weights[world] * difference
        squares += weights[world] * difference * difference
    mean /= total
    return mean, math.sqrt(max(squares / total - mean * mean, 0.0))


@compiled
def _leader(
    search: Search, n: int, rows: CardSet, cards: CardSet, favourite: CardSet, lateness: int, exhaustive: bool
) -> CardSet:
    """Fills the `standings` of `cards` after `n` worlds, and returns the best. Each of `rows` has a row of `values`."""
    weights, values, priors, standings = search.weights[:n], search.values, search.priors, search.standings
    squares = 0.0
    for weight in weights:
        squares += weight * weight
    noise = 0.0 if exhaustive else squares / (weights.sum() * weights.sum())
    spread = (search.race.spread + search.race.spread_a_card * lateness) / 100
    trust = spread * spread / (spread * spread + noise + _UNKNOWABLE * _UNKNOWABLE)
    best, standings[:] = favourite, 0.0
    for index in range(count(cards & ~favourite)):
        card = nth(cards & ~favourite, index)
        gain, stake = _gain(values[count(rows & card - 1)], values[count(rows & favourite - 1)], weights)
        stake += _LEAST_STAKE
        halvings = max(_halvings(priors[index_of(favourite)]) - _halvings(priors[index_of(card)]), 0)
        standings[_GAIN, index_of(card)] = trust * gain - (1 - trust) * _PER_HALVING * stake * halvings
        standings[_DOUBT, index_of(card)] = stake * math.sqrt(trust * noise)
        best = card if standings[_GAIN, index_of(card)] > standings[_GAIN, index_of(best)] else best
    return best


@inline
def _challengers(standings: WeightGrid, cards: CardSet, best: CardSet, price: float) -> CardSet:
    """The cards whose true gain is worth more than `price` to know. A cubic stands in for the normal loss function."""
    kept = 0
    for index in range(count(cards & ~best)):
        card = nth(cards & ~best, index)
        doubt = max(standings[_DOUBT, index_of(card)], standings[_DOUBT, index_of(best)], 1e-9)
        near = 1 - (standings[_GAIN, index_of(best)] - standings[_GAIN, index_of(card)]) / (2.5 * doubt)
        kept |= card if 0.4 * doubt * near * near * near > price else 0
    return kept


@compiled
def _best_card(search: Search, rules: Settings, game: Numbers, vueltas: int, step: int, legal: CardSet) -> CardSet:
    race, sampler, values, priors = search.race, search.sampler, search.values, search.priors
    if 40 - step > race.horizon and not vueltas:
        return 0
    cards = _candidates(game, rules, legal)
    if count(cards) == 1:
        return cards
    favourite, priors[:] = _stand_in(cards, card_of(game[at.CHOICE])), 0
    if race.flat_prior:
        priors[index_of(favourite)] = race.flat_prior - 1
    else:
        _ask_net(search, rules, game, vueltas, step, legal)
        for lane in range(count(legal)):
            priors[index_of(_stand_in(cards, nth(legal, lane)))] += odds_observed(search.trial, lane)

    key, lateness = draw(game[at.KEY], FOR_SEARCH + step), step + _HEAD_START * vueltas
    n_worlds, budget = count_worlds(sampler, game), values.shape[1]
    few = 0 < n_worlds <= min(budget, LANES)
    if few:
        sample(sampler, rules, game, step, key, 0, n_worlds)
    if few and _solvable(rules, step, n_worlds):
        # Solving assumes that rivals see everything and never err. So it only rules out cards, and among those that
        # are left the rollouts find the one that gives the rivals most room to go wrong.
        cards = _never_worse(search, rules, vueltas, step, cards, n_worlds)
        favourite = favourite if favourite & cards else lowest(cards)
    else:
        cards = _likely(priors, cards, favourite, race.most_tried)
    if count(cards) == 1:
        return cards
    if few:  # all are played out, and often it does not matter which are likely
        for row in range(count(cards)):
            _try_card(search, rules, vueltas, step, nth(cards, row), values[row, :n_worlds])
        card = _never_beaten(values, cards, favourite, n_worlds)
        if card:
            return card

    weighed = search.pool.shape[1] > 0 and game[REMEMBERS_ALL] != 0 and step > 0
    exhaustive = 0 < n_worlds <= (search.pool.shape[1] if weighed else budget)
    if weighed:
        n = _weigh_pool(search, rules, game, vueltas, step, key, n_worlds)
    else:
        n, search.weights[:] = n_worlds if exhaustive else budget, 1.0
    if few:
        return _leader(search, n, cards, cards, favourite, lateness, True)
    if weighed:
        n = _resample(search.pool, search.weights[:n], budget, key)

    rows, best = cards, favourite
    for start in range(0, n, race.lap):
        stop = min(start + race.lap, n)
        if weighed:
            for column in range(POOL_COLUMNS):
                for lane in range(stop - start):
                    sampler.worlds[at.PACK + column, lane] = search.pool[column, start + lane]
        else:
            sample(sampler, rules, game, step, key, start, n_worlds * exhaustive)
        for index in range(count(cards)):
            card = nth(cards, index)
            _try_card(search, rules, vueltas, step, card, values[count(rows & card - 1), start:stop])
        if exhaustive and not weighed and stop < n:  # the first of all the worlds, in their order, are no fair sample
            continue
        best = _leader(search, stop, rows, cards, favourite, lateness, exhaustive and stop == n)
        cards = _challengers(search.standings, cards, best, race.price / budget)
        if not cards:
            break
        cards |= best | favourite
    return best


@entry_point
@compiled
def choose_cards(search: Search, rules: Settings, games: Grid, vueltas: int, step: int, cards: Numbers) -> None:
    """Puts in place of each game's legal `cards` the one to play, or none to leave the favourite as it is."""
    for row in range(len(games)):
        cards[row] = _best_card(search, rules, games[row], vueltas, step, cards[row])
