"""What a player believes of the hidden cards, and worlds drawn from that belief.

A world's own likelihood is too rough a weight: after twenty cards, one world in a hundred has nearly all of it. But
each player's cards depend on that player's hand alone. So a hand weighs the product of its cards' odds (naive Bayes),
corrected by its mean likelihood where it has been replayed itself, and a world weighs the product of its hands.
"""

from typing import NamedTuple

from guinote.engine.game.card_sets import CardSet, index_of, lowest
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.guided.evidence import SILENCES, Chances, Weights, played, replay
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.rng import draw, top_bits
from guinote.engine.kernel.search.rollouts import worlds_key
from guinote.engine.kernel.search.worlds import REMEMBERS_ALL, VIEWER, sample
from guinote.engine.kernel.structs import Grid, Numbers, Program, Search

WORLD_COLUMNS = at.PLAYED + 1 - at.PACK  # worlds differ in these, from PACK on
_GUESS = 2.0  # replays that the product of a hand's odds counts for
_FEW = 32  # worlds, for which one block of replays is enough


class Belief(NamedTuple):
    """Room for inference, made by `guided_search`. A *slot* is a hand's place in a hash table."""

    asking: Program  # its nets are `weighing`
    hands: Grid  # [seat, replay]
    chances: Chances  # [step or silence, replay]
    odds: Chances  # [seat, card]; after the cards, the factor that makes the mean product 1
    slots: Grid  # [seat, slot]: the hand, or 0
    likelihoods: Chances  # [seat, slot]: their sum
    replays: Grid  # [seat, slot]: their number
    tallies: Chances  # [2, card]
    pool: Grid  # [column, world]
    weights: Weights


@inline
def _slot(slots: Numbers, hand: CardSet) -> int:
    slot = top_bits(draw(hand, 0), 32) * len(slots) >> 32
    while slots[slot] and slots[slot] != hand:
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@inline
def _product(odds: Weights, hand: CardSet) -> float:
    product = odds[40]
    while hand:
        product *= odds[index_of(lowest(hand))]
        hand &= hand - 1
    return product


@compiled
def _note(belief: Belief, seat: int, chances: Weights) -> None:
    """Multiplies each card's odds by how much likelier something that the seat did was with it than without."""
    belief.tallies[:] = 0.0
    held, explained, n, mean = belief.tallies[0], belief.tallies[1], len(chances), chances.mean()
    for world in range(n):
        hand = belief.hands[seat, world]
        while hand:
            card, hand = index_of(lowest(hand)), hand & hand - 1
            held[card] += 1
            explained[card] += chances[world] / mean
    for card in range(40):
        belief.odds[seat, card] *= (
            (explained[card] + 1) / (held[card] + 1) * (n - held[card] + 1) / (n - explained[card] + 1)
        )


@compiled
def infer(search: Search, belief: Belief, rules: Settings, game: Numbers, vueltas: int, step: int, ways: int) -> None:
    """Replays the deal in some worlds, as the player to move may imagine them, and forms the belief."""
    known, key = game[at.REGISTERS :], draw(worlds_key(game, step), -1)
    belief.odds[:], belief.slots[:], belief.likelihoods[:], belief.replays[:] = 1.0, 0, 0.0, 0
    if not known[REMEMBERS_ALL] or ways == 1 or not step:
        return
    n = LANES if 0 < ways <= _FEW else belief.hands.shape[1]
    for start in range(0, n, LANES):
        sample(search, rules, game, known, step, key, start, -ways if ways <= n else ways)
        for position in range(rules.players):
            seat = (game[at.LEADER] + position) % rules.players
            for lane in range(LANES):
                belief.hands[seat, start + lane] = search.worlds[at.HAND + position, lane]
        replay(search, belief.asking, rules, game, vueltas, step, belief.chances, start)
    for other in range(1, rules.players):
        seat = (game[at.LEADER] + known[VIEWER] + other) % rules.players
        hands, whole = belief.hands[seat], belief.chances[SILENCES + seat, :n]
        _note(belief, seat, whole)
        for earlier in range(step):
            if played(game, earlier)[1] == seat:
                _note(belief, seat, belief.chances[earlier, :n])
                for world in range(n):
                    whole[world] *= belief.chances[earlier, world]
        mean, products = whole.mean(), 0.0
        for world in range(n):
            slot = _slot(belief.slots[seat], hands[world])
            belief.slots[seat, slot] = hands[world]
            belief.likelihoods[seat, slot] += whole[world] / mean
            belief.replays[seat, slot] += 1
            products += _product(belief.odds[seat], hands[world])
        belief.odds[seat, 40] = n / products


@inline
def _weight(belief: Belief, seat: int, hand: CardSet) -> float:
    slot, guess = _slot(belief.slots[seat], hand), _product(belief.odds[seat], hand)
    return float((belief.likelihoods[seat, slot] + _GUESS * guess) / (belief.replays[seat, slot] + _GUESS))


@compiled
def fill_pool(search: Search, belief: Belief, rules: Settings, game: Numbers, step: int, ways: int) -> int:
    """Weighs every world if there is room, or else as many as there is room for. Returns how many."""
    known, every = game[at.REGISTERS :], 0 < ways <= len(belief.weights)
    n = ways if every else len(belief.weights)
    for start in range(0, n, LANES):
        sample(search, rules, game, known, step, worlds_key(game, step), start, -ways if every else ways)
        for column in range(len(belief.pool)):
            for lane in range(LANES):
                belief.pool[column, start + lane] = search.worlds[at.PACK + column, lane]
        for lane in range(LANES):
            weight = 1.0
            for other in range(1, rules.players):
                position = (known[VIEWER] + other) % rules.players
                seat = (game[at.LEADER] + position) % rules.players
                weight *= _weight(belief, seat, search.worlds[at.HAND + position, lane])
            belief.weights[start + lane] = weight
    return n


@compiled
def resample(belief: Belief, among: int, picks: int, key: int) -> int:
    """Systematic resampling. The worlds picked move to the front, in a random order, with their counts as weights."""
    weights, kept = belief.weights, 0
    stride = weights[:among].sum() / picks
    reached = stride / 2
    for world in range(among):
        reached += weights[world]
        times = int(reached / stride)
        if times:
            reached -= times * stride
            place = top_bits(draw(key, -2 - world), 32) * (kept + 1) >> 32
            weights[kept], weights[place] = weights[place], times
            for column in belief.pool:
                column[kept], column[place] = column[place], column[world]
            kept += 1
    return kept
