"""Guided search's choice of card: the net's favourites are played out in worlds drawn from a belief."""

from guinote.engine.game.card_sets import CardSet, count, highest, index_of, lower_in_suit, lowest, nth
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.guided.belief import Belief, fill_pool, infer, resample
from guinote.engine.kernel.guided.evidence import Chances
from guinote.engine.kernel.guided.race import challengers, leader
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import card_of
from guinote.engine.kernel.search.choosing import candidates, never_worse
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.search.rollouts import play_out, solvable, worlds_key
from guinote.engine.kernel.search.worlds import VIEWER, count_worlds, sample
from guinote.engine.kernel.structs import Grid, Numbers, Search

_HORIZON = 28  # cards left in a first deal. Before that, rollouts cost much and seldom improve on the net
_LONG_SHOT = 2048  # a card that the net likes this many times less than its favourite is not tried
_MOST_TRIED = 4
_LAP = 64  # worlds between two looks at the race
_PRICE = 0.6 * CERTAIN  # over the budget of worlds: what another lap must be worth
_HEAD_START = 8  # the vueltas end sooner, so they count as this many cards further on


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


@compiled
def _play_out(search: Search, rules: Settings, vueltas: int, step: int, card: CardSet, values: Numbers) -> None:
    """With `values` for the mover's side."""
    play_out(search, rules, vueltas, step, card, values)
    sign = 1 - 2 * (search.worlds[at.LEADER, 0] + step & 1)
    for world in range(len(values)):
        values[world] *= sign


@inline
def _never_beaten(values: Grid, cards: CardSet, habit: CardSet, ways: int) -> CardSet:
    """A card that is as good as any in every world, if there is one: the net's, if it is such."""
    kept = cards
    for row in range(count(cards)):
        for other in range(count(cards)):
            for world in range(ways):
                kept &= ~nth(cards, row) if values[row, world] < values[other, world] else cards
    return kept & habit or lowest(kept)


@entry_point
@compiled
def guided_card(
    search: Search,
    belief: Belief,
    priors: Numbers,
    standings: Chances,
    rules: Settings,
    game: Numbers,
    vueltas: int,
    step: int,
    legal: CardSet,
) -> CardSet:
    """The card for the player to move, or none to leave it to the net."""
    if 40 - step > _HORIZON and not vueltas:
        return 0
    known, values, lateness = game[at.REGISTERS :], search.values, step + _HEAD_START * vueltas
    cards, habit = candidates(game, known, rules, legal), card_of(game[at.CHOICE])
    for index in range(count(legal & ~cards)):  # a card that does just what a lower one does lends it its prior
        card = nth(legal & ~cards, index)
        priors[index_of(highest(cards & lower_in_suit(card)))] += priors[index_of(card)]
    habit = highest(cards & (habit | lower_in_suit(habit)))
    ways = count_worlds(search, rules, known, step)
    few = 0 < ways <= LANES
    if few:
        sample(search, rules, game, known, step, worlds_key(game, step), 0, -ways)
    if few and solvable(rules, step, ways):
        cards = never_worse(search, rules, vueltas, step, cards, ways, 1 - 2 * (game[at.LEADER] + known[VIEWER] & 1))
        habit = habit if habit & cards else lowest(cards)
    else:
        cards = _likely(priors, cards, habit)
    if count(cards) == 1:
        return cards

    if few:  # all are played out, and often it does not matter which are likely
        for row in range(count(cards)):
            _play_out(search, rules, vueltas, step, nth(cards, row), values[row, :ways])
        card = _never_beaten(values, cards, habit, ways)
        if card:
            return card
    infer(search, belief, rules, game, vueltas, step, ways)
    n = fill_pool(search, belief, rules, game, step, ways)
    if few:
        return leader(standings, values, belief.weights[:n], priors, cards, cards, habit, lateness, False)

    n, rows, best = resample(belief, n, values.shape[1], worlds_key(game, step)), cards, habit
    for start in range(0, n, _LAP):
        stop = min(start + _LAP, n)
        for column in range(len(belief.pool)):
            for lane in range(stop - start):
                search.worlds[at.PACK + column, lane] = belief.pool[column, start + lane]
        for index in range(count(cards)):
            card = nth(cards, index)
            _play_out(search, rules, vueltas, step, card, values[count(rows & card - 1), start:stop])
        sampled = stop < n or not 0 < ways <= len(belief.weights)
        best = leader(standings, values, belief.weights[:stop], priors, rows, cards, habit, lateness, sampled)
        cards = challengers(standings, cards, best, _PRICE / values.shape[1])
        if not cards:
            break
        cards |= best | habit
    return best
