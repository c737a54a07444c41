"""The engine's rules of a trick, asked with the names of real cards."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from guinote.engine.errors import InputError, located
from guinote.engine.game.cards import card_map, card_name, card_set, parse_cards, parse_suit
from guinote.engine.game.rules import Rules, RulesLike, as_rules
from guinote.engine.messages import message

if TYPE_CHECKING:
    from guinote.engine.play.state import StateBatch


def legal_cards(
    hand: str | Iterable[str], trick: str | Iterable[str], trump: str, rules: RulesLike = None
) -> list[str]:
    """The cards of `hand`, in its order, that may be played in the arrastre after the cards of `trick`."""
    table = as_rules(rules)
    suit = parse_suit(trump)
    held, played = _read(hand, "hand", suit, table), _read(trick, "trick", suit, table)
    if len(played) >= table.players:
        raise InputError(
            message(
                "trick: it is complete, with {players} players. Give only the cards before this one.",
                players=table.players,
            )
        )
    if both := [name for name in held if name in played]:
        raise InputError(message("{card} is both in the hand and in the trick. Keep one.", card=both[0]))
    legal = int(_last_trick(table, list(played.values()), held.values()).legal_actions()[0])
    return [name for name, card in held.items() if legal >> card & 1]


def trick_winner(cards: str | Iterable[str], trump: str, rules: RulesLike = None) -> int:
    """The position, from 0, of the card that holds a trick, whole or in progress. Of the `rules`, `figures` counts."""
    table = as_rules(rules).replace(players=4)
    played = _read(cards, "trick", parse_suit(trump), table)
    if not 1 <= len(played) <= table.players:
        raise InputError(
            message("trick: it has {cards} cards. Give from one to four, in order of play.", cards=len(played))
        )
    return _last_trick(table, list(played.values())).row().holder


def _read(cards: str | Iterable[str], what: str, trump: int, rules: Rules) -> dict[str, int]:
    """Each card's name, and the kernel's card."""
    with located(what):
        return {card_name(card): card_map(trump, rules.figures).kernel[card] for card in parse_cards(cards)}


def _last_trick(rules: Rules, played: list[int], next_hand: Iterable[int] = ()) -> StateBatch:
    from guinote.engine.play.state import StateBatch  # a mistake in the cards need not wait for the kernel

    deal = StateBatch.midway(rules, 40 // rules.players - 1)
    deal.hold(len(played), card_set(next_hand))
    for card in played:
        deal.step(1 << card)
    return deal
