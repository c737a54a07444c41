"""Tries every set of cards, with every action, at every place in a list, and sums what each would gain.

A set here has a bit for each legal card of one turn, from the lowest. Few sets differ on so few cards, so the gains of
each distinct one are worked out once a turn, as a row: a lane for each action at each place.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import first_of, index_of, lowest, select
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import unsigned
from guinote.engine.kernel.structs import Grid, Numbers

LOWEST, HIGHEST, CHEAPEST, AVOID, ACTIONS = range(5)
LEGAL, PLAIN = range(2)  # the first of a turn's words

Sets: TypeAlias = Annotated[NDArray[np.int16], "int16", 2]
Prices: TypeAlias = Annotated[NDArray[np.int8], "int8", 2]
Sums: TypeAlias = Annotated[NDArray[np.int32], "int32", 2]


class Insertions(NamedTuple):
    """Some turns, the list that plays them, and what to try in it."""

    words: Sets  # [turn, word]
    prices: Prices  # [turn, card]
    facts: Numbers  # a bit for each that holds at a turn; quickest if equal ones are together
    named: Sets  # [rule, turn]: its cards, where it applies
    actions: Numbers  # of each rule
    places: Numbers  # in order: the rules before which to try one more
    tried: Grid  # [set]: the two words of which it is the intersection


class Scratch(NamedTuple):
    running: Sums  # [set, lane]
    flat: Sums  # the same memory, as one row
    rows: Sums  # [any set of a turn's cards, lane]
    turns: Numbers  # for which each row was worked out; -1 at first
    candidates: Numbers  # [rule]
    waiting: Grid  # [set]: its number and its cards


@inline
def _picked(cards: int, action: int, plain: int) -> int:
    cards = first_of(cards & select(action == CHEAPEST, plain, -1), cards)
    return unsigned(index_of(select(action == HIGHEST, cards, lowest(cards))))


@inline
def _played(trial: Insertions, turn: int, first: int, candidates: int) -> int:
    """The card that the rules from `first` on pick."""
    for rule in range(first, len(trial.actions)):
        cards = trial.named[unsigned(rule), turn] & candidates
        if cards and trial.actions[unsigned(rule)] != AVOID:
            return _picked(cards, trial.actions[unsigned(rule)], trial.words[turn, PLAIN])
        candidates = first_of(candidates & ~cards, candidates)
    return _picked(candidates, LOWEST, 0)


@inline
def _deciding_rule(trial: Insertions, turn: int, reached: Numbers) -> int:
    """Also leaves in `reached` the candidates that come to each rule up to that one."""
    reached[0] = trial.words[turn, LEGAL]
    for rule in range(len(trial.actions)):
        cards = trial.named[rule, turn] & reached[rule]
        if cards and trial.actions[rule] != AVOID:
            return rule
        reached[rule + 1] = first_of(reached[rule] & ~cards, reached[rule])
    return len(trial.actions)


@inline
def _fill_row(trial: Insertions, scratch: Scratch, turn: int, cards: int, deciding: int, price: int) -> None:
    for lane in range(scratch.rows.shape[1]):
        scratch.rows[cards, lane] = 0
    for number in range(len(trial.places)):
        place = unsigned(trial.places[number])
        if place > deciding or not cards & scratch.candidates[place]:
            return
        candidates = scratch.candidates[place]
        for action in range(AVOID):
            picked = _picked(cards & candidates, action, trial.words[turn, PLAIN])
            scratch.rows[cards, ACTIONS * number + action] = trial.prices[turn, picked] - price
        if candidates & ~cards:
            picked = _played(trial, turn, place, candidates & ~cards)
            scratch.rows[cards, ACTIONS * number + AVOID] = trial.prices[turn, picked] - price


@inline
def _add_turn(trial: Insertions, scratch: Scratch, turn: int) -> None:
    deciding, found = _deciding_rule(trial, turn, scratch.candidates), 0
    price = trial.prices[turn, _played(trial, turn, deciding, scratch.candidates[deciding])]
    for tried in range(len(trial.tried)):
        cards = trial.words[turn, unsigned(trial.tried[tried, 0])] & trial.words[turn, unsigned(trial.tried[tried, 1])]
        scratch.waiting[unsigned(found), 0], scratch.waiting[unsigned(found), 1] = tried, cards
        found += cards != 0
    for number in range(found):
        tried, cards = unsigned(scratch.waiting[number, 0]), unsigned(scratch.waiting[number, 1])
        if scratch.turns[cards] != turn:
            scratch.turns[cards] = turn
            _fill_row(trial, scratch, turn, cards, deciding, price)
        _add_row(scratch.running, tried, scratch.rows, cards)


@inline
def _add_row(sums: Sums, target: int, rows: Sums, row: int) -> None:
    for lane in range(sums.shape[1]):
        sums[target, lane] += rows[row, lane]


@compiled
def _mark(sums: Sums, running: Sums, before: int, now: int) -> None:
    """Ends the stretches of the facts that no longer hold, and begins those of the facts that now do."""
    for fact in range(len(sums) if now != before else 0):
        sign = (before >> fact & 1) - (now >> fact & 1)
        for place in range(running.shape[1] if sign else 0):
            sums[fact, place] += sign * running[0, place]


@entry_point
@compiled
def sum_gains(trial: Insertions, scratch: Scratch, sums: Sums) -> None:
    """Adds to `sums[fact, set and lane]` the gains at the turns where that fact holds.

    Each stretch of such turns is the difference of one running sum, so a fact costs nothing while it stays the same.
    """
    before = 0
    for turn in range(len(trial.facts)):
        _mark(sums, scratch.flat, before, trial.facts[turn])
        _add_turn(trial, scratch, turn)
        before = trial.facts[turn]
    _mark(sums, scratch.flat, before, 0)
