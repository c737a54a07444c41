"""Determinisation: sample the hidden cards, given what one seat knows: uniformly, or by odds for each card and hand.

A `game` is one lane's columns, of which only the public ones are read. What the seat knows follows them, from
REGISTERS on, in the entries named below. A player who does not remember every card has more unseen than there are
places for: the surplus counts as played.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import ALL_CARDS, CardSet, count, index_of, lowest, points
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.rng import below, draw, top_bits
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.kernel.structs import Columns, Grid, Numbers, new_block

UNSEEN = at.REGISTERS
COUNTED = UNSEEN + 1  # cards whose play the viewer would have remembered: if unseen, they are still to come
HOLDS = COUNTED + 1  # four, by position
MAY_HOLD = HOLDS + 4  # likewise
HAND_SIZES = MAY_HOLD + 4  # likewise
STOCK_SIZE = HAND_SIZES + 4  # without the pinta
VIEWER = STOCK_SIZE + 1  # a position
REMEMBERS_ALL = VIEWER + 1
GUESS_UP_TO = REMEMBERS_ALL + 1  # if SCORE leaves out this deal's tricks, the most that a side can have; else 0
KNOWN_END = GUESS_UP_TO + 1

POOL_COLUMNS = at.PLAYED + 1 - at.PACK  # a pool keeps those in which worlds differ, from PACK on
POOL_HANDS = at.HAND - at.PACK


Weights: TypeAlias = Annotated[NDArray[np.float64], "float64", 1]
WeightGrid: TypeAlias = Annotated[NDArray[np.float64], "float64", 2]


class Sampler(NamedTuple):
    """Room for a block of worlds. A world is as likely as the product of the `odds` of its hidden cards."""

    worlds: Columns
    odds: WeightGrid  # [position, card]
    hidden: Numbers
    ways: Annotated[NDArray[np.float64], "float64", 4]  # see `_tabulate`
    tabulated: Numbers  # one truth: otherwise a plain shuffle does

    @classmethod
    def new(cls) -> "Sampler":
        table = np.empty(40, np.int64), np.empty((41, 11, 11, 11)), np.zeros(1, np.int64)
        return cls(new_block(at.STATE_END), np.ones((4, 40)), *table)


@inline
def _other(game: Numbers, which: int) -> int:
    """The three positions that are not the viewer's, and then the viewer's. With two players, two are empty."""
    return game[VIEWER] + 1 + which & 3


@inline
def gap(game: Numbers, position: int) -> int:
    """How many cards of a hand are unknown."""
    return game[HAND_SIZES + position] - count(game[HOLDS + position])


@inline
def _gaps(game: Numbers) -> tuple[int, int, int]:
    return gap(game, _other(game, 0)), gap(game, _other(game, 1)), gap(game, _other(game, 2))


@inline
def hidden_cards(game: Numbers) -> CardSet:
    return game[UNSEEN] & ~(game[HOLDS] | game[HOLDS + 1] | game[HOLDS + 2] | game[HOLDS + 3])


@inline
def _list(cards: CardSet, into: Numbers) -> int:
    how_many = count(cards)
    for index in range(how_many):
        into[index] = lowest(cards)
        cards ^= into[index]
    return how_many


@inline
def _take(cards: Numbers, taken: int, among: int, word: int) -> CardSet:
    """One of `cards[taken:among]` by chance, which moves to `cards[taken]`."""
    chosen = taken + below(word, among - taken)
    cards[taken], cards[chosen] = cards[chosen], cards[taken]
    return cards[taken]


@inline
def _odds(sampler: Sampler, game: Numbers, which: int, card: CardSet) -> float:
    position = _other(game, which)
    return sampler.odds[position, index_of(card)] if game[MAY_HOLD + position] & card else 0.0


@compiled
def _tabulate(sampler: Sampler, game: Numbers) -> float:
    """`ways[i, a, b, c]` becomes the weight of all ways to fill gaps of a, b and c from the i-th hidden card on.

    The cards left over are the stock, those forgotten, and any of the viewer's own that are left open.
    """
    ways, hidden = sampler.ways, _list(hidden_cards(game), sampler.hidden)
    gap_a, gap_b, gap_c = _gaps(game)
    spare = game[MAY_HOLD + game[VIEWER]] if gap(game, game[VIEWER]) else ~game[COUNTED]
    for i in range(hidden, -1, -1):
        card = sampler.hidden[i] if i < hidden else 0
        to_a, to_b, to_c = _odds(sampler, game, 0, card), _odds(sampler, game, 1, card), _odds(sampler, game, 2, card)
        left_over = card & spare != 0 or game[STOCK_SIZE] > 0
        for a in range(gap_a + 1):
            for b in range(gap_b + 1):
                for c in range(gap_c + 1):
                    total = (ways[i + 1, a, b, c] if left_over else 0.0) if card else 1.0 * (a + b + c == 0)
                    total += to_a * ways[i + 1, a - 1, b, c] if a and to_a else 0.0
                    total += to_b * ways[i + 1, a, b - 1, c] if b and to_b else 0.0
                    total += to_c * ways[i + 1, a, b, c - 1] if c and to_c else 0.0
                    ways[i, a, b, c] = total
    return ways[0, gap_a, gap_b, gap_c]


@entry_point
@compiled
def count_worlds(sampler: Sampler, game: Numbers) -> int:
    """Makes the sampler uniform. Returns how many worlds there are, up to 2**62, once the stock is gone; else 0."""
    sampler.odds[:], sampler.tabulated[0] = 1.0, game[STOCK_SIZE] == 0
    return int(min(_tabulate(sampler, game), 2.0**62)) if sampler.tabulated[0] else 0


@entry_point
@compiled
def tilt(sampler: Sampler, game: Numbers, odds: WeightGrid) -> None:
    """Makes the sampler follow these `odds` in the others' hands, for a viewer who has forgotten nothing."""
    for position in range(4):
        for card in range(40):
            sampler.odds[position, card] = 1.0 if position == game[VIEWER] else odds[position, card]
    sampler.tabulated[0] = 1
    _tabulate(sampler, game)


@inline
def _fill_by_table(sampler: Sampler, game: Numbers, lane: int, key: int, which: int) -> CardSet:
    """Fills the others' hands as in that one of the worlds counted or, if `which` is negative, by chance.

    Returns the cards left over.
    """
    ways, hands, left = sampler.ways, sampler.worlds[at.HAND :], hidden_cards(game)
    a, b, c = _gaps(game)
    i, number, waiting = 0, 1.0 * which, left
    while a + b + c:
        card, waiting = lowest(waiting), waiting & waiting - 1
        if which < 0:
            number = ways[i, a, b, c] * top_bits(draw(key, 80 + i), 32) * 2.0**-32
        i += 1
        to_a = _odds(sampler, game, 0, card) * ways[i, a - 1, b, c] if a else 0.0
        to_b = _odds(sampler, game, 1, card) * ways[i, a, b - 1, c] if b else 0.0
        to_c = _odds(sampler, game, 2, card) * ways[i, a, b, c - 1] if c else 0.0
        if number < to_a:
            hands[_other(game, 0), lane] |= card
            a, left = a - 1, left ^ card
        elif number < to_a + to_b:
            hands[_other(game, 1), lane] |= card
            b, left, number = b - 1, left ^ card, number - to_a
        elif number < to_a + to_b + to_c:
            hands[_other(game, 2), lane] |= card
            c, left, number = c - 1, left ^ card, number - to_a - to_b
        else:
            number -= to_a + to_b + to_c
    return left


@inline
def _fill_by_shuffle(sampler: Sampler, game: Numbers, lane: int, key: int, live: CardSet) -> None:
    """Deals these cards to the places still empty. While there is a stock, nobody has shown a lack."""
    worlds, cards, places = sampler.worlds, sampler.hidden, game[STOCK_SIZE]
    for position in range(4):
        places += game[HAND_SIZES + position] - count(worlds[at.HAND + position, lane])
    if not places:
        return
    doubtful = _list(live & ~game[COUNTED], cards)
    for surplus in range(count(live) - places):
        live ^= _take(cards, surplus, doubtful, draw(key, 40 + surplus))
    worlds[at.PLAYED, lane] &= ~live
    _list(live, cards)
    dealt = 0
    for which in range(4):
        position = _other(game, which)
        for _ in range(game[HAND_SIZES + position] - count(worlds[at.HAND + position, lane])):
            worlds[at.HAND + position, lane] |= _take(cards, dealt, places, draw(key, dealt))
            dealt += 1
    for place in range(39 - game[STOCK_SIZE], 39):
        card = index_of(_take(cards, dealt, places, draw(key, dealt)))
        worlds[at.PACK + (place >> 3), lane] |= card << pack_shift(place)
        dealt += 1


@inline
def _guess_score(worlds: Columns, rules: Settings, most: int) -> None:
    """For a viewer who does not count points, each card played has gone to either side by chance."""
    for lane in range(LANES):
        coins = draw(worlds[at.KEY, lane], 127)
        for side in range(2):
            taken = points(worlds[at.PLAYED, lane] & (coins ^ -side), rules.points_table)
            worlds[at.SCORE + side, lane] = min(worlds[at.SCORE + side, lane] + taken, most)


@compiled
def sample(sampler: Sampler, rules: Settings, game: Numbers, step: int, key: int, first: int, every: int) -> None:
    """Fills `sampler.worlds` with worlds `first` onwards, once `count_worlds` or `tilt` has made it ready.

    They are drawn by chance, unless `every` is their count: then a uniform sampler takes each in turn.
    """
    worlds = sampler.worlds
    in_view = game[at.PINTA] | (game[at.TABLE] if step % rules.players else 0)
    for s in strips(worlds):
        for column in range(at.STATE_END):
            s[column] = game[column]
        for word in range(5):
            s[at.PACK + word] = 0
        for position in range(4):
            s[at.HAND + position] = game[HOLDS + position]
            s[at.LACKS + position] = game[at.LACKS + position] & game[REMEMBERS_ALL]
            s[at.PLAYED_BY + position] = game[at.PLAYED_BY + position] & (game[COUNTED] | in_view)
        s[at.SHOWN], s[at.PLAYED] = game[at.SHOWN] & game[REMEMBERS_ALL], ALL_CARDS & ~in_view
    for lane in range(LANES):
        worlds[at.KEY, lane] = world_key = draw(key, first + lane)
        worlds[at.SEATING, lane] = 2 * (first + lane)
        left = hidden_cards(game)
        if sampler.tabulated[0]:
            left = _fill_by_table(sampler, game, lane, world_key, (first + lane) % every if every else -1)
        _fill_by_shuffle(sampler, game, lane, world_key, left)
    for s in strips(worlds):
        s[at.PLAYED] &= ~(s[at.HAND] | s[at.HAND + 1] | s[at.HAND + 2] | s[at.HAND + 3])
    if game[GUESS_UP_TO]:
        _guess_score(worlds, rules, game[GUESS_UP_TO])


@entry_point
@compiled
def fill_pool(sampler: Sampler, rules: Settings, game: Numbers, step: int, key: int, every: int, pool: Grid) -> None:
    """Likewise for a pool: [column, world]. With `every`, those after the last world are left as they were."""
    size = every or pool.shape[1]
    for start in range(0, size, LANES):
        sample(sampler, rules, game, step, key, start, every)
        for column in range(POOL_COLUMNS):
            for lane in range(min(LANES, size - start)):
                pool[column, start + lane] = sampler.worlds[at.PACK + column, lane]
