"""The words that only questions have: hindsight, which no policy may use."""

from dataclasses import replace

from guinote.engine.compiler.graph import Value, add, apply, column, select
from guinote.engine.compiler.syntax import Mind
from guinote.engine.compiler.viewpoint import NEXT, PARTNER, PREVIOUS, Viewpoint
from guinote.engine.compiler.words import SET, TRUTH, WORDS, Word
from guinote.engine.game.card_sets import ALL_CARDS
from guinote.engine.kernel import layout, opcodes as op
from guinote.engine.kernel.watch.structs import GAME_WINNER, TRICK_WINNER


def card_chosen(choice: Value) -> Value:
    """The card that a tagged choice stands for."""
    return select(choice & op.PLAY_HIGHEST, apply(op.HIGHEST, choice & ALL_CARDS), apply(op.LOWEST, choice & ALL_CARDS))


def _hand(who: str, other: int) -> Word:
    return Word(SET, f"the cards that {who} really holds", lambda me: replace(me, mind=Mind(peek="all")).holds(other))


def _ours(me: Viewpoint, seat_or_side: int) -> Value:
    return ~apply(op.ANY, add(me.seat, column(seat_or_side)) & 1)


HIDDEN_HANDS = {
    "next_hand": _hand("the next player", NEXT),
    "partner_hand": _hand("my partner", PARTNER),
    "previous_hand": _hand("the previous player", PREVIOUS),
}
OUTCOMES = {
    "takes_trick": Word(TRUTH, "my side goes on to take this trick", lambda me: _ours(me, TRICK_WINNER)),
    "wins_game": Word(TRUTH, "my side goes on to win the game", lambda me: _ours(me, GAME_WINNER)),
}
AFTER_CHOOSING = {
    "card": Word(SET, "the card about to be played", lambda _: card_chosen(column(layout.CHOICE))),
    **OUTCOMES,
}
QUERY_WORDS = WORDS | HIDDEN_HANDS | AFTER_CHOOSING
