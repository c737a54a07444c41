"""Search's choice of card: successive elimination, with the card that its rules name as the default."""

from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS, CardSet, count, distinct, highest, lower_in_suit, lowest, nth
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import card_of
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.search.rollouts import play_out, solvable, solve_world, worlds_key
from guinote.engine.kernel.search.worlds import HOLDS, UNSEEN, VIEWER, count_worlds, sample
from guinote.engine.kernel.structs import Grid, Numbers, Search

# Tuned rules allow for much that uniform worlds do not, such as that rivals hoard trumps. So another card must beat
# theirs by this much and a standard error: measured to be worth up to four points of win rate.
_TRUST = CERTAIN // 160
_DROPPED_AT = 2  # standard errors behind the best card


@inline
def candidates(game: Numbers, known: Numbers, rules: Settings, legal: CardSet) -> CardSet:
    live = known[UNSEEN] | known[HOLDS + known[VIEWER]] | game[at.PINTA] | (game[at.TABLE] if known[VIEWER] else 0)
    seven = SEVEN_OF_TRUMPS if game[at.PINTA] & rules.swappable else 0
    return distinct(legal, live, rules.alike & ~(seven | seven << 4))


@inline
def never_worse(
    search: Search, rules: Settings, vueltas: int, step: int, cards: CardSet, ways: int, sign: int
) -> CardSet:
    """`cards`, less each that another equals in every world with best play, and beats in some."""
    values = search.values
    for world in range(ways):
        solve_world(search, rules, vueltas, step, cards, world)
        for row in range(count(cards)):
            values[row, world] = sign * search.solved[row]
    kept = cards
    for row in range(count(cards)):
        for other in range(count(cards)):
            better = worse = False
            for world in range(ways):
                better |= values[row, world] > values[other, world]
                worse |= values[row, world] < values[other, world]
            if worse and not better:
                kept &= ~nth(cards, row)
    return kept


@inline
def _gain(values: Grid, rows: CardSet, card: CardSet, over: CardSet, n: int, sign: int) -> tuple[float, float]:
    """The mean by which one card beats another in `n` worlds, and its standard error. Each of `rows` has a row."""
    ours, theirs = values[count(rows & card - 1)], values[count(rows & over - 1)]
    total = squares = 0
    for world in range(n):
        difference = ours[world] - theirs[world]
        total += difference
        squares += difference * difference
    mean = total / n
    return sign * mean, (max(squares / n - mean * mean, 0.0) / n) ** 0.5


@inline
def _leader(values: Grid, rows: CardSet, cards: CardSet, habit: CardSet, n: int, sign: int, sampled: bool) -> CardSet:
    best = rival = habit if habit & cards else lowest(cards)
    lead = 0.0
    for index in range(count(cards)):
        card = nth(cards, index)
        gain, error = _gain(values, rows, card, rival, n, sign)
        if rival == habit:
            gain -= _TRUST + error * sampled
        if gain > lead:
            best, lead = card, gain
    return best


@inline
def _contenders(
    values: Grid, rows: CardSet, cards: CardSet, best: CardSet, habit: CardSet, n: int, sign: int
) -> CardSet:
    kept = best
    for index in range(count(cards)):
        card = nth(cards, index)
        gain, error = _gain(values, rows, card, best, n, sign)
        if gain + _TRUST * (int(card == habit) - int(best == habit)) > -_DROPPED_AT * error:
            kept |= card
    return kept


@entry_point
@compiled
def best_card(search: Search, rules: Settings, game: Numbers, vueltas: int, step: int, legal: CardSet) -> CardSet:
    """The card for the player to move. Candidates that fall clearly behind are dropped each time the worlds double."""
    known = game[at.REGISTERS :]
    cards = rows = candidates(game, known, rules, legal)
    if count(cards) == 1:
        return cards
    habit = card_of(game[at.CHOICE])
    best = habit = highest(cards & (habit | lower_in_suit(habit)))  # or the candidate that does the same
    sign = 1 - 2 * (game[at.LEADER] + known[VIEWER] & 1)

    ways, budget = count_worlds(search, rules, known, step), search.values.shape[1]
    sampled = not 0 < ways <= budget
    n, done = budget if sampled else ways, 0
    while done < n and count(cards) > 1:
        sample(search, rules, game, known, step, worlds_key(game, step), done, ways if sampled else -ways)
        # Solving assumes that rivals see everything and never err. So it only rules out cards, and among those that
        # are left the rollouts find the one that gives the rivals most room to go wrong.
        if not sampled and ways <= LANES and solvable(rules, step, ways):
            cards = never_worse(search, rules, vueltas, step, cards, ways, sign)
        start, done = done, min(done + LANES, n)
        for index in range(count(cards)):
            card = nth(cards, index)
            play_out(search, rules, vueltas, step, card, search.values[count(rows & card - 1), start:done])
        if done == n or (sampled and done & done - 1 == 0):
            best = _leader(search.values, rows, cards, habit, done, sign, sampled)
            cards = _contenders(search.values, rows, cards, best, habit, done, sign)
    return best
