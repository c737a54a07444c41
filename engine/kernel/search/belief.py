"""Bayesian inference of the hidden cards from the play so far, for advice and for search.

A world is given a past, by choosing at random when each card was drawn, and the deal is replayed in it, asking how
likely each card and each silence was. A seat is taken to have one of a few *styles* for the whole deal.

A world's own likelihood is too rough a weight: after twenty cards, one world in a thousand has nearly all of it. But
each player's cards depend on that player's hand alone. So a hand weighs the product of its features' odds, corrected by
its mean likelihood where it has been replayed itself, and a world weighs the product of its hands. The odds come from
each card played in turn (naive Bayes). Then, as far as there are replays enough, they are moved until each feature is
as frequent as the whole likelihood makes it.
"""

from typing import NamedTuple

import numpy as np

from guinote.engine.game.card_sets import (
    ALL_CARDS,
    FIRST_SUIT,
    REYES,
    SEVEN_OF_TRUMPS,
    SOTAS,
    CardSet,
    count,
    index_of,
    lowest,
    nth,
    paired_sotas,
    suits_of,
)
from guinote.engine.game.scoring import NOBODY, SWAP, TUTE, cante_points, place_drawn, still_open, swap_precedes_draw
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at, steps
from guinote.engine.kernel.deal_loop import carry_out
from guinote.engine.kernel.history import SEAT_SHIFT, SWAP_BYTE
from guinote.engine.kernel.interpreter import decide
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.layout import LANES, SWAPPING
from guinote.engine.kernel.net.layout import SURE
from guinote.engine.kernel.opcodes import card_of
from guinote.engine.kernel.rng import below, draw
from guinote.engine.kernel.search.worlds import Sampler, WeightGrid, Weights, gap, hidden_cards, sample
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.kernel.structs import Columns, Grid, Log, Numbers, Program, new_block

# For each style: its share of players, and how often it does as the good model, as the casual one, or anything legal.
# No style is ever sure of a card, so no one card can rule a hand out.
STYLES = np.array([(0.6, 0.84, 0.04, 0.12), (0.25, 0.08, 0.8, 0.12), (0.15, 0.15, 0.2, 0.65)])
_SHARE, _AS_GOOD, _AS_CASUAL, _AT_RANDOM = range(4)
_N_STYLES = len(STYLES)
_OVERSIGHT = 0.25  # how often play at random passes over a swap or a cante

_FIRST_CARD = 4  # of the rows of `chances`: before it, for each position, all that it did not declare

# A hand's *features* are its hidden cards and, above them, a bit for each pair among those and each suit they lack.
_PAIR_SHIFT, _VOID_SHIFT, _SCALE = 16, 44, 48
_PAIRS, _VOIDS = SOTAS << _PAIR_SHIFT, 15 << _VOID_SHIFT
_SWEEPS = 3
_ENOUGH = 50.0  # effective replays, at which the whole likelihood counts as much as naive Bayes


class Evidence(NamedTuple):
    """Room for replaying a deal, and what that found. A position is a seat's in the present trick."""

    good: Program  # its nets are `weighing`
    casual: Program
    styles: WeightGrid
    past: Columns
    no_log: Log
    shares: WeightGrid  # [position and style, lane]: how likely each style is, given the play so far
    hands: Grid  # [position, replay], as features
    chances: WeightGrid  # [silence or card, replay]

    @classmethod
    def new(cls, good: Program, casual: Program, step: int, size: int) -> "Evidence":
        """`size` is a multiple of LANES."""
        room = new_block(max(good.height, casual.height)), np.empty((0, LANES), np.int16)
        found = np.zeros((4, size), np.int64), np.ones((_FIRST_CARD + step, size))
        return cls(weighing(good), casual, STYLES, *room, np.empty((4 * _N_STYLES, LANES)), *found)


class HandOdds(NamedTuple):
    """What each hand weighs. A *slot* is a hand's place in a hash table."""

    odds: WeightGrid  # [position, feature], and after those a scale
    slots: Grid  # [position, slot]: the hand, or 0
    likelihoods: WeightGrid  # [position, slot]: their sum
    counts: Grid  # [position, slot]: their number
    guesses: Weights  # by position: how many replays of a hand the product of its odds counts for
    room: WeightGrid  # four rows with a number a replay
    sums: WeightGrid  # two, with a number a feature

    @classmethod
    def new(cls, replays: int) -> "HandOdds":
        shape = 4, 2 * replays
        table = np.empty(shape, np.int64), np.empty(shape), np.empty(shape, np.int64), np.empty(4)
        return cls(np.ones((4, _SCALE + 1)), *table, np.empty((4, replays)), np.empty((2, _SCALE + 1)))


def weighing(program: Program) -> Program:
    """The program, with its nets also saying how likely they are to play the card OBSERVED."""
    return program._replace(nets=program.nets._replace(weighing=1))


@inline
def odds_observed(block: Columns, lane: int) -> int:
    """The odds, of SURE, that a program which has just decided plays the card OBSERVED. ODDS was -1 before."""
    by_rule = SURE if card_of(block[at.CHOICE, lane]) == block[at.OBSERVED, lane] else 0
    return by_rule if block[at.ODDS, lane] < 0 else block[at.ODDS, lane]


@inline
def _played(game: Numbers, step: int) -> tuple[CardSet, int]:
    """A card of the deal so far, and its seat."""
    byte = game[at.ORDER + (step >> 3)] >> pack_shift(step) & 255
    return 1 << (byte & 63), byte >> SEAT_SHIFT


@inline
def _declared(game: Numbers, which: int) -> tuple[int, int]:
    """The trick, or -1, and the seat of a suit's cante or of the swap."""
    byte = game[at.DECLARED] >> 8 * which & 255
    return (byte & 63) - 1, byte >> SEAT_SHIFT


@inline
def _position(game: Numbers, rules: Settings, seat: int) -> int:
    return seat - game[at.LEADER] & rules.players - 1


@inline
def _winner(game: Numbers, rules: Settings, step: int, trick: int) -> int:
    return game[at.LEADER] if trick + 1 == step // rules.players else _played(game, (trick + 1) * rules.players)[1]


@inline
def _sung(game: Numbers, first: int, stop: int) -> CardSet:
    """The Reyes and Sotas sung after the tricks from `first` up to `stop`."""
    cards = 0
    for suit in range(4):
        cards |= (REYES | SOTAS) & FIRST_SUIT << suit if first <= _declared(game, suit)[0] < stop else 0
    return cards


@inline
def _carried(game: Numbers, rules: Settings, side: int) -> int:
    """A side's score when the deal began."""
    score = game[at.SCORE + side] - game[at.TAKEN + side]
    for suit in range(4):
        trick, seat = _declared(game, suit)
        score -= cante_points(SOTAS & FIRST_SUIT << suit, rules) if trick >= 0 and seat & 1 == side else 0
    return score


@inline
def _put(past: Columns, lane: int, place: int, card: CardSet) -> None:
    past[at.PACK + (place >> 3), lane] |= index_of(card) << pack_shift(place)


@inline
def _by_seat(game: Numbers, first: int, stop: int, seat: int) -> CardSet:
    """The cards that a seat played from step `first` up to `stop`."""
    cards = 0
    for step in range(first, stop):
        card, by = _played(game, step)
        cards |= card if by == seat else 0
    return cards


@inline
def _toggle(hands: Numbers, cards: CardSet) -> None:
    for lane in range(LANES):
        hands[lane] ^= cards


@compiled
def _deal_a_past(
    past: Columns, worlds: Columns, rules: Settings, game: Numbers, step: int, drawn: int, seat: int
) -> None:
    """Puts in the PACK of `past` a seat's cards: going back, each draw is any card not known to be there before."""
    players, pinta, (swapped, swapper) = rules.players, 1 << (game[at.PACK + 4] & 63), _declared(game, SWAP_BYTE)
    exchange = pinta | SEVEN_OF_TRUMPS if swapper == seat else 0
    hands = past[at.HAND]
    for lane in range(LANES):
        hands[lane] = worlds[at.HAND + _position(game, rules, seat), lane]
    _toggle(hands, _by_seat(game, drawn * players, step, seat))
    for trick in range(drawn - 1, -1, -1):
        place = place_drawn(trick, seat - _winner(game, rules, step, trick) & players - 1, rules)
        last = swap_precedes_draw(trick, rules)
        _toggle(hands, exchange if swapped == trick and not last else 0)
        if place == 39:
            _toggle(hands, SEVEN_OF_TRUMPS if swapped >= 0 else pinta)
        else:
            older = _sung(game, 0, trick) | pinta
            for lane in range(LANES):
                free = hands[lane] & ~older
                card = nth(free, below(draw(worlds[at.KEY, lane], 128 + place), count(free)))
                _put(past, lane, place, card)
                hands[lane] ^= card
        _toggle(hands, exchange if swapped == trick and last else 0)
        _toggle(hands, _by_seat(game, trick * players, (trick + 1) * players, seat))
    for lane in range(LANES):
        hand, place = hands[lane] & ~pinta, (seat - game[at.MANO] & players - 1) * rules.hand_size
        while hand:
            _put(past, lane, place, lowest(hand))
            hand, place = hand & hand - 1, place + 1


@inline
def _observe(evidence: Evidence, position: int, lane: int, good: float, casual: float, at_random: float) -> float:
    """The chance of what a seat did, from that under each model. It shifts the shares of the seat's styles."""
    shares, total = evidence.shares[position * _N_STYLES :], 0.0
    for style in range(_N_STYLES):
        mix = evidence.styles[style]
        shares[style, lane] *= mix[_AS_GOOD] * good + mix[_AS_CASUAL] * casual + mix[_AT_RANDOM] * at_random
        total += shares[style, lane]
    for style in range(_N_STYLES):
        shares[style, lane] /= total
    return total


@compiled
def _weigh_silence(
    evidence: Evidence, rules: Settings, game: Numbers, vueltas: int, trick: int, moment: int, made: CardSet, start: int
) -> None:
    """A casual player declares all that it can. The good one is asked, for it may have reasons to wait."""
    past, asked = evidence.past, False
    for position in range(0, rules.players, 2):
        now = _position(game, rules, past[at.LEADER, 0] + position)
        for lane in range(LANES if gap(game, now) else 0):
            offered = past[at.OPEN, lane] & (past[at.HAND + position, lane] | TUTE << position)
            passed = still_open(offered, made, rules)
            if passed:
                if not asked:
                    decide(past, evidence.good, rules, vueltas, trick, moment)
                    asked = True
                waits = past[at.CHOICE, lane] & passed == 0
                evidence.chances[now, start + lane] *= _observe(evidence, now, lane, 1.0 * waits, 0.0, _OVERSIGHT)


@compiled
def _weigh_card(
    evidence: Evidence, rules: Settings, vueltas: int, trick: int, position: int, now: int, card: CardSet, start: int
) -> None:
    past, chances = evidence.past, evidence.chances[_FIRST_CARD + trick * rules.players + position, start:]
    legal = past[at.LEGAL if position and trick >= rules.duties_from else at.HAND + position]
    past[at.OBSERVED] = card
    for model in (_AS_GOOD, _AS_CASUAL):
        past[at.ODDS] = -1
        decide(past, evidence.good if model == _AS_GOOD else evidence.casual, rules, vueltas, trick, position)
        for lane in range(LANES):
            chance = odds_observed(past, lane) / SURE
            if model == _AS_CASUAL:
                chance = _observe(evidence, now, lane, chances[lane], chance, 1 / count(legal[lane]))
            chances[lane] = chance


@compiled
def _replay_block(
    evidence: Evidence, worlds: Columns, rules: Settings, game: Numbers, vueltas: int, step: int, until: int, start: int
) -> None:
    past, tricks = evidence.past, step // rules.players
    past[: at.STATE_END], evidence.chances[:_FIRST_CARD, start : start + LANES] = 0, 1.0
    for row in range(len(evidence.shares)):
        evidence.shares[row] = evidence.styles[row % _N_STYLES, _SHARE]
    past[at.PACK + 4], past[at.NEXT_MANO], past[at.WINNER] = game[at.PACK + 4] & 63, game[at.MANO], NOBODY
    past[at.SCORE], past[at.SCORE + 1] = _carried(game, rules, 0), _carried(game, rules, 1)
    for lane in range(LANES):
        past[at.KEY, lane], past[at.SEATING, lane] = worlds[at.KEY, lane], worlds[at.SEATING, lane]
    drawn = min(tricks, rules.draws) - (until == SWAPPING and swap_precedes_draw(tricks - 1, rules))
    for seat in range(rules.players):
        _deal_a_past(past, worlds, rules, game, step, drawn, seat)
    steps.deal(past, rules)
    trick = moment = done = 0
    while done < step or (moment >= SWAPPING and moment != until):
        if moment >= SWAPPING:
            made = SWAP * (_declared(game, SWAP_BYTE)[0] == trick) | _sung(game, trick, trick + 1)
            _weigh_silence(evidence, rules, game, vueltas, trick, moment, made, start)
            past[at.CHOICE] = made
        else:
            card, seat = _played(game, done)
            now = _position(game, rules, seat)
            if gap(game, now):
                _weigh_card(evidence, rules, vueltas, trick, moment, now, card, start)
            past[at.CHOICE], done = card, done + 1
        moment = carry_out(past, evidence.good, rules, vueltas, trick, moment, evidence.no_log, True)
        trick += moment == 0


@inline
def _features(cards: CardSet) -> int:
    return cards | paired_sotas(cards) << _PAIR_SHIFT | (~suits_of(cards) & 15) << _VOID_SHIFT | 1 << _SCALE


@entry_point
@compiled
def replay(
    evidence: Evidence,
    sampler: Sampler,
    rules: Settings,
    game: Numbers,
    vueltas: int,
    step: int,
    until: int,
    key: int,
    every: int,
    n: int,
) -> None:
    """Fills the first `n` replays, in worlds that `sample` gives for `key` and `every`.

    Each ends as the next card is due, or before the swap that is due now if `until` is SWAPPING.
    """
    for start in range(0, n, LANES):
        sample(sampler, rules, game, step, key, start, every)
        for position in range(rules.players):
            for lane in range(LANES):
                hand = sampler.worlds[at.HAND + position, lane]
                evidence.hands[position, start + lane] = _features(hand & hidden_cards(game))
        _replay_block(evidence, sampler.worlds, rules, game, vueltas, step, until, start)


@inline
def _slot(slots: Numbers, hand: int) -> int:
    slot = (draw(hand, 0) & 0xFFFFFFFF) * len(slots) >> 32
    while slots[slot] and slots[slot] != hand:
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@inline
def _product(odds: Weights, features: int) -> float:
    product = 1.0
    while features:
        product *= odds[index_of(lowest(features))]
        features &= features - 1
    return product


@compiled
def _match(odds: Weights, sums: WeightGrid, hands: Numbers, wanted: Weights, present: Weights, features: int) -> None:
    """Moves the odds of these `features` so that weights like the `present` ones make each as frequent as `wanted`."""
    sums[:], n = 0.0, len(hands)
    for world in range(n):
        hand = hands[world] & (features | 1 << _SCALE)
        while hand:
            feature, hand = index_of(lowest(hand)), hand & hand - 1
            sums[0, feature] += wanted[world]
            sums[1, feature] += present[world]
    for feature in range(_SCALE):
        due, found = n * sums[0, feature] / sums[0, _SCALE], n * sums[1, feature] / sums[1, _SCALE]
        odds[feature] *= (due + 1) / (found + 1) * (n - found + 1) / (n - due + 1)


@compiled
def _modelled(into: Weights, odds: Weights, hands: Numbers, fair: Weights) -> Weights:
    """What the odds make of each replay's hand, times its weight in a fair sample."""
    for world in range(len(hands)):
        into[world] = _product(odds, hands[world]) * fair[world]
    return into


@compiled
def _weighted(into: Weights, chances: Weights, fair: Weights) -> Weights:
    for world in range(len(into)):
        into[world] = chances[world] * fair[world]
    return into


@entry_point
@compiled
def fit(
    belief: HandOdds, evidence: Evidence, sampler: Sampler, rules: Settings, game: Numbers, step: int, n: int
) -> None:
    """Works out what each hand weighs, from the first `n` replays, whose worlds the `sampler` drew."""
    belief.odds[:], belief.slots[:], belief.likelihoods[:], belief.counts[:] = 1.0, 0, 0.0, 0
    fair, whole, wanted, model = belief.room[0, :n], belief.room[1, :n], belief.room[2, :n], belief.room[3, :n]
    for now in range(rules.players):
        if not gap(game, now):
            continue
        odds, hands, sums, silence = belief.odds[now], evidence.hands[now, :n], belief.sums, evidence.chances[now]
        for world in range(n):
            fair[world], whole[world] = 1 / _product(sampler.odds[now], hands[world] & ALL_CARDS), silence[world]
        # A silence speaks against a pair, and says nothing of either of its cards alone.
        _match(odds, sums, hands, _weighted(wanted, silence, fair), fair, _PAIRS)
        _match(odds, sums, hands, wanted, _modelled(model, odds, hands, fair), ALL_CARDS)
        for earlier in range(step):
            if _position(game, rules, _played(game, earlier)[1]) == now:
                chances = evidence.chances[_FIRST_CARD + earlier]
                _match(odds, sums, hands, _weighted(wanted, chances, fair), fair, ALL_CARDS)
                _weighted(whole, whole, chances)
        total = squares = 0.0
        for world in range(n):
            slot = _slot(belief.slots[now], hands[world])
            belief.slots[now, slot] = hands[world]
            belief.likelihoods[now, slot] += whole[world]
            belief.counts[now, slot] += 1
            whole[world] *= fair[world]
            total, squares = total + whole[world], squares + whole[world] * whole[world]
        effective = total * total / squares
        belief.guesses[now], trust = max(n / effective / 4, 2.0), effective / (effective + _ENOUGH)
        scale = total / _modelled(model, odds, hands, fair).sum()
        for world in range(n):
            wanted[world] = trust * whole[world] + (1 - trust) * scale * model[world]
        for _ in range(_SWEEPS):
            for features in (_PAIRS | _VOIDS, ALL_CARDS):
                _match(odds, sums, hands, wanted, model, features)
                _modelled(model, odds, hands, fair)
        odds[_SCALE] = total / model.sum()


@entry_point
@compiled
def weigh(
    belief: HandOdds, drawn_by: WeightGrid, rules: Settings, game: Numbers, hands: Grid, weights: Weights
) -> None:
    """Fills the `weights` of worlds that a sampler has `drawn_by` those odds. `hands` is [position, world]."""
    weights[:], hidden = 1.0, hidden_cards(game)
    for now in range(rules.players):
        for world in range(len(weights) if gap(game, now) else 0):
            cards = hands[now, world] & hidden
            slot, guesses = _slot(belief.slots[now], _features(cards)), belief.guesses[now]
            guessed = guesses * _product(belief.odds[now], _features(cards))
            likelihood = (belief.likelihoods[now, slot] + guessed) / (belief.counts[now, slot] + guesses)
            weights[world] *= likelihood / _product(drawn_by[now], cards)
