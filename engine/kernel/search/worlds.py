"""Determinisation: sample the hidden cards uniformly, given what one seat knows.

Of the real game only public columns are read. Hands and stock come from `known`, whose entries are named below. A
player who does not remember every card has more unseen than there are places for: the surplus counts as played.
"""

from guinote.engine.game.card_sets import ALL_CARDS, CardSet, count, index_of, lowest
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.rng import below, draw, top_bits
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.kernel.structs import Numbers, Search

UNSEEN = 0
COUNTED = 1  # cards whose play the viewer would have remembered: if unseen, they are still to come
HOLDS = 2  # four, by position
MAY_HOLD = 6  # likewise
VIEWER = 10  # a position
REMEMBERS_ALL = 11


@inline
def _other(known: Numbers, which: int) -> int:
    """The three positions that are not the viewer's. With two players, two of them are empty."""
    return known[VIEWER] + 1 + which & 3


@inline
def _gaps(known: Numbers, rules: Settings, step: int) -> tuple[int, int, int]:
    """How many cards are unknown in each of the other hands."""
    return _gap(known, rules, step, 0), _gap(known, rules, step, 1), _gap(known, rules, step, 2)


@inline
def _gap(known: Numbers, rules: Settings, step: int, which: int) -> int:
    trick, turn = divmod(step, rules.players)
    position = _other(known, which)
    held = min(rules.hand_size, rules.tricks - trick) - (position < turn)
    return held - count(known[HOLDS + position]) if position < rules.players else 0


@inline
def _hidden(known: Numbers) -> CardSet:
    return known[UNSEEN] & ~(known[HOLDS] | known[HOLDS + 1] | known[HOLDS + 2] | known[HOLDS + 3])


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
def _may_hold(known: Numbers, which: int, card: int) -> bool:
    return known[MAY_HOLD + _other(known, which)] & card != 0


@compiled
def count_worlds(search: Search, rules: Settings, known: Numbers, step: int) -> int:
    """How many worlds there are once the stock is gone; 0 before that.

    `ways[i, a, b, c]` becomes the number of ways to fill gaps of a, b and c from the hidden cards from the i-th on.
    """
    if step // rules.players < rules.draws:
        return 0
    ways, hidden = search.ways, _list(_hidden(known), search.hidden)
    gap_a, gap_b, gap_c = _gaps(known, rules, step)
    for i in range(hidden, -1, -1):
        card = search.hidden[i] if i < hidden else 0
        to_a, to_b, to_c = _may_hold(known, 0, card), _may_hold(known, 1, card), _may_hold(known, 2, card)
        spare = card & known[COUNTED] == 0
        for a in range(gap_a + 1):
            for b in range(gap_b + 1):
                for c in range(gap_c + 1):
                    total = (ways[i + 1, a, b, c] if spare else 0) if card else int(a + b + c == 0)
                    total += ways[i + 1, a - 1, b, c] if a and to_a else 0
                    total += ways[i + 1, a, b - 1, c] if b and to_b else 0
                    total += ways[i + 1, a, b, c - 1] if c and to_c else 0
                    ways[i, a, b, c] = total
    return ways[0, gap_a, gap_b, gap_c]


@inline
def _fill_by_number(search: Search, rules: Settings, known: Numbers, step: int, lane: int, number: int) -> None:
    """Makes the lane the world of that number, among those counted."""
    ways, hands = search.ways, search.worlds[at.HAND :]
    a, b, c = _gaps(known, rules, step)
    i = 0
    while a + b + c:
        card = search.hidden[i]
        i += 1
        to_a = ways[i, a - 1, b, c] if a and _may_hold(known, 0, card) else 0
        to_b = ways[i, a, b - 1, c] if b and _may_hold(known, 1, card) else 0
        to_c = ways[i, a, b, c - 1] if c and _may_hold(known, 2, card) else 0
        if number < to_a:
            hands[_other(known, 0), lane] |= card
            a -= 1
        elif number < to_a + to_b:
            hands[_other(known, 1), lane] |= card
            b, number = b - 1, number - to_a
        elif number < to_a + to_b + to_c:
            hands[_other(known, 2), lane] |= card
            c, number = c - 1, number - to_a - to_b
        else:
            number -= to_a + to_b + to_c


@inline
def _fill_by_shuffle(search: Search, rules: Settings, known: Numbers, step: int, lane: int, key: int) -> None:
    """While there is a stock nobody has shown a lack, so any hidden card may be anywhere."""
    worlds, cards = search.worlds, search.hidden
    gaps, stock = _gaps(known, rules, step), (rules.hand_size + step // rules.players) * rules.players
    live, places = _hidden(known), gaps[0] + gaps[1] + gaps[2] + 39 - stock
    doubtful = _list(live & ~known[COUNTED], cards)
    for surplus in range(count(live) - places):
        live ^= _take(cards, surplus, doubtful, draw(key, 40 + surplus))
    worlds[at.PLAYED, lane] &= ~live
    _list(live, cards)
    dealt = 0
    for which in range(3):
        for _ in range(gaps[which]):
            worlds[at.HAND + _other(known, which), lane] |= _take(cards, dealt, places, draw(key, dealt))
            dealt += 1
    for place in range(stock, 39):
        card = index_of(_take(cards, dealt, places, draw(key, dealt)))
        worlds[at.PACK + (place >> 3), lane] |= card << pack_shift(place)
        dealt += 1


@inline
def _any_below(key: int, limit: int) -> int:
    """Exactly uniform, for limits too large for `below`."""
    word = draw(key, 0)
    while top_bits(word, 62) >= (1 << 62) // limit * limit:
        word = draw(word, 0)
    return top_bits(word, 62) % limit


@compiled
def sample(
    search: Search, rules: Settings, game: Numbers, known: Numbers, step: int, key: int, first: int, ways: int
) -> None:
    """Fills `search.worlds` with worlds `first` onwards of a game's lane.

    `ways` is what `count_worlds` gave or, to take each world in turn instead of by chance, its negative.
    """
    worlds = search.worlds
    in_view = game[at.PINTA] | (game[at.TABLE] if step % rules.players else 0)
    for s in strips(worlds):
        for column in range(at.STATE_END):
            s[column] = game[column]
        for word in range(5):
            s[at.PACK + word] = 0
        for position in range(4):
            s[at.HAND + position] = known[HOLDS + position]
            s[at.LACKS + position] = game[at.LACKS + position] & known[REMEMBERS_ALL]
            s[at.PLAYED_BY + position] = game[at.PLAYED_BY + position] & (known[COUNTED] | in_view)
        s[at.SHOWN], s[at.PLAYED] = game[at.SHOWN] & known[REMEMBERS_ALL], ALL_CARDS & ~in_view
    for lane in range(at.LANES):
        worlds[at.KEY, lane] = world_key = draw(key, first + lane)
        worlds[at.SEATING, lane] = 2 * (first + lane)
        if ways:
            number = (first + lane) % -ways if ways < 0 else _any_below(world_key, ways)
            _fill_by_number(search, rules, known, step, lane, number)
        else:
            _fill_by_shuffle(search, rules, known, step, lane, world_key)
    for s in strips(worlds):
        s[at.PLAYED] &= ~(s[at.HAND] | s[at.HAND + 1] | s[at.HAND + 2] | s[at.HAND + 3])
