"""Likelihoods: how probable the other players' cards and silences would have been in each sampled world.

A world says what each player holds now. It is given a past, by choosing at random when each card was drawn, and the
deal is replayed in it, asking the net how likely each card was.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import (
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
    points_of,
)
from guinote.engine.game.scoring import NOBODY, cante_points
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at, steps
from guinote.engine.kernel.deal_loop import carry_out
from guinote.engine.kernel.history import SEAT_SHIFT, SWAP_BYTE
from guinote.engine.kernel.interpreter import decide
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.layout import LANES, SWAPPING
from guinote.engine.kernel.net.layout import SURE
from guinote.engine.kernel.opcodes import card_of
from guinote.engine.kernel.rng import below, draw
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.kernel.structs import Columns, Numbers, Program, Search

Weights: TypeAlias = Annotated[NDArray[np.float64], "float64", 1]
Chances: TypeAlias = Annotated[NDArray[np.float64], "float64", 2]

SILENCES = 40  # the rows of `chances` are the steps, and then for each seat all that it did not declare
_STRAYING = (0.03, 0.12)  # added to the chance of any card of the partner's, and of a rival's, who may be anyone
_SILENCE = 0.03  # the chance of passing over a swap or a cante


@inline
def played(game: Numbers, step: int) -> tuple[CardSet, int]:
    """A card of the deal so far, and its seat."""
    byte = game[at.ORDER + (step >> 3)] >> pack_shift(step) & 255
    return 1 << (byte & 63), byte >> SEAT_SHIFT


@inline
def _declared(game: Numbers, which: int) -> tuple[int, int]:
    """The trick, or -1, and the seat of a suit's cante or of the swap."""
    byte = game[at.DECLARED] >> 8 * which & 255
    return (byte & 63) - 1, byte >> SEAT_SHIFT


@inline
def _winner(game: Numbers, rules: Settings, step: int, trick: int) -> int:
    return game[at.LEADER] if trick + 1 == step // rules.players else played(game, (trick + 1) * rules.players)[1]


@inline
def _sung(game: Numbers, first: int, stop: int) -> CardSet:
    """The Reyes and Sotas sung after the tricks from `first` up to `stop`."""
    cards = 0
    for suit in range(4):
        cards |= (REYES | SOTAS) & FIRST_SUIT << suit if first <= _declared(game, suit)[0] < stop else 0
    return cards


@inline
def _carried(game: Numbers, rules: Settings, step: int, side: int) -> int:
    """A side's score when the deal began."""
    score = game[at.SCORE + side]
    for trick in range(step // rules.players):
        if _winner(game, rules, step, trick) & 1 == side:
            score -= cante_points(_sung(game, trick, trick + 1) & SOTAS, rules)
            for position in range(rules.players):
                score -= points_of(played(game, trick * rules.players + position)[0], rules.points_table)
    return score


@inline
def _put(past: Columns, lane: int, place: int, card: CardSet) -> None:
    past[at.PACK + (place >> 3), lane] |= index_of(card) << pack_shift(place)


@inline
def _by_seat(game: Numbers, rules: Settings, step: int, first: int, seat: int) -> CardSet:
    """The cards that a seat has played from step `first` up to `step`."""
    cards = 0
    for earlier in range(first, step):
        card, by = played(game, earlier)
        cards |= card if by == seat else 0
    return cards


@compiled
def _deal_a_past(past: Columns, worlds: Columns, rules: Settings, game: Numbers, step: int, seat: int) -> None:
    """Puts in the PACK of `past` a seat's cards: going back, each draw is any card not known to be there before."""
    players, drawn = rules.players, min(step // rules.players, rules.draws)
    pinta, (swapped, swapper) = 1 << (game[at.PACK + 4] & 63), _declared(game, SWAP_BYTE)
    exchange = pinta | SEVEN_OF_TRUMPS if swapper == seat else 0
    hands = past[at.HAND]
    for lane in range(LANES):
        hands[lane] = worlds[at.HAND + (seat - game[at.LEADER] & players - 1), lane]
    _toggle(hands, _by_seat(game, rules, step, drawn * players, seat))
    for trick in range(drawn - 1, -1, -1):
        place = (rules.hand_size + trick) * players + (seat - _winner(game, rules, step, trick) & players - 1)
        last = trick == rules.draws - 1  # that draw comes after the swap, and the others before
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
        _toggle(hands, _by_seat(game, rules, (trick + 1) * players, trick * players, seat))
    for lane in range(LANES):
        hand, place = hands[lane] & ~pinta, (seat - game[at.MANO] & players - 1) * rules.hand_size
        while hand:
            _put(past, lane, place, lowest(hand))
            hand, place = hand & hand - 1, place + 1


@inline
def _toggle(hands: Numbers, cards: CardSet) -> None:
    for lane in range(LANES):
        hands[lane] ^= cards


@inline
def _weigh_silence(past: Columns, rules: Settings, moment: int, chances: Chances, start: int) -> None:
    for position in range(0, rules.players if moment == SWAPPING else 2 * rules.singers, 2):
        weights = chances[SILENCES + (past[at.LEADER, 0] + position) % rules.players, start:]
        for lane in range(LANES):
            hand = past[at.HAND + position, lane]
            if moment == SWAPPING:
                passed = (
                    hand & SEVEN_OF_TRUMPS & ~past[at.CHOICE, lane] if past[at.PINTA, lane] & rules.swappable else 0
                )
            else:
                sings = paired_sotas(hand) & past[at.CHOICE, lane]
                passed = 0 if sings and rules.one_cante else paired_sotas(hand) & ~past[at.SUNG, lane] & ~sings
            weights[lane] *= _SILENCE if passed else 1.0


@compiled
def replay(
    search: Search,
    asking: Program,
    rules: Settings,
    game: Numbers,
    vueltas: int,
    step: int,
    chances: Chances,
    start: int,
) -> None:
    """Fills the others' `chances`, from column `start`, for `search.worlds`. The nets of `asking` are `weighing`."""
    past, viewer = search.trial, (game[at.LEADER] + step) % rules.players
    past[: at.STATE_END], chances[SILENCES:, start : start + LANES] = 0, 1.0
    past[at.PACK + 4], past[at.NEXT_MANO], past[at.WINNER] = game[at.PACK + 4] & 63, game[at.MANO], NOBODY
    past[at.SCORE], past[at.SCORE + 1] = _carried(game, rules, step, 0), _carried(game, rules, step, 1)
    for seat in range(rules.players):
        _deal_a_past(past, search.worlds, rules, game, step, seat)
    steps.deal(past, rules)
    trick = moment = done = 0
    while done < step or moment >= SWAPPING:
        if moment >= SWAPPING:
            swaps = SEVEN_OF_TRUMPS if _declared(game, SWAP_BYTE)[0] == trick else 0
            past[at.CHOICE] = swaps | _sung(game, trick, trick + 1)
            _weigh_silence(past, rules, moment, chances, start)
        else:
            card, seat = played(game, done)
            if seat != viewer:
                past[at.OBSERVED], past[at.ODDS] = card, -1
                decide(past, asking, rules, vueltas, trick, moment)
                for lane in range(LANES):
                    by_rule = SURE if card_of(past[at.CHOICE, lane]) == card else 0
                    odds = by_rule if past[at.ODDS, lane] < 0 else past[at.ODDS, lane]
                    chances[done, start + lane] = _STRAYING[(seat ^ viewer) & 1] + odds / SURE
            past[at.CHOICE], done = card, done + 1
        moment = carry_out(past, asking, rules, vueltas, trick, moment, search.no_log)
        trick += moment == 0
