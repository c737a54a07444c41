"""From a typed position or a record to what one seat knows at the turn asked about."""

from typing import NamedTuple

from guinote.engine.advice.knowledge import Knowledge, knowledge_of
from guinote.engine.advice.memory import recollection_of
from guinote.engine.errors import error_at, located
from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS, paired_sotas
from guinote.engine.game.scoring import holds_tute, swap_precedes_draw
from guinote.engine.messages import message
from guinote.engine.records.format import Record
from guinote.engine.records.history import SWAP
from guinote.engine.records.positions import Remembered, Typed
from guinote.engine.records.referee import decline_all, refereed
from guinote.engine.records.state import GameState
from guinote.engine.records.witness import not_your_turn, witness

ONLY_ITS_SEAT = message("a typed position shows only the cards of its own `seat`. Ask without --seat.")


class AskedTurn(NamedTuple):
    """A position from memory has no `state`. If it `draws_on`, the state knows the draw that follows the swap."""

    known: Knowledge
    state: GameState | None = None
    draws_on: bool = False


def asked(question: Typed | Record, where: object, seat: int | None) -> AskedTurn:
    """`seat` is for a record, and by default the one that plays the next card."""
    if isinstance(question, Record):
        state = refereed(question, where, open_ended=True)
        mover = next_player(state, where)
        seat = mover if seat is None else checked_seat(seat, state, where)
        _pass_swap(state, keep=state.is_open(seat, SWAP))
        return AskedTurn(knowledge_of(state, seat), state, draws_on=True)
    if seat not in (None, question.seat):
        raise error_at(where, ONLY_ITS_SEAT)
    if isinstance(question, Remembered):
        with located(where):
            return AskedTurn(recollection_of(question))
    state, named, before_draw = witness(question, where, at_own_turn=True)
    mover, seat = next_player(state, where), question.seat
    drawn = swap_precedes_draw(state.batch.trick, state.batch.settings) and not before_draw
    _pass_swap(state, keep=state.is_open(seat, SWAP) and bool(named & SEVEN_OF_TRUMPS) and not drawn)
    known = knowledge_of(state, seat, named)
    may_declare = state.batch.swapping or paired_sotas(known.named) & ~state.row.sung or holds_tute(known.named)
    if state.batch.cards_played and seat != mover and not (state.batch.declaring and may_declare):
        raise error_at(where, not_your_turn(question, mover))
    return AskedTurn(known, state)


def _pass_swap(state: GameState, keep: bool) -> None:
    if SWAP in state.declarations and not keep:
        state.declare(SWAP, made=False)


def next_player(state: GameState, where: object) -> int:
    """Who plays the next card, if nothing more is declared."""
    closed = state.copy()
    decline_all(closed)
    if closed.to_play is None:
        won = message("side {side} has won the game", side=closed.winner)
        problem = message("there is no card to choose: {why}. Stop at the turn that you are asking about.")
        raise error_at(where, problem(why=message("no deal is in play") if closed.winner is None else won))
    return closed.to_play


def checked_seat(seat: int, state: GameState, where: object) -> int:
    if seat >= state.rules.players:
        raise error_at(
            where,
            message("there is no seat {seat}: the seats are 0 to {last}.", seat=seat, last=state.rules.players - 1),
        )
    return seat
