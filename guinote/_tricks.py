"""The engine's rules of a trick, asked with the names of real cards."""

from collections.abc import Iterable

from guinote.engine.errors import InputError, located
from guinote.engine.game import tricks
from guinote.engine.game.card_sets import suit_of
from guinote.engine.game.cards import card_name, parse_cards, parse_suit, to_kernel
from guinote.engine.game.rules import RulesLike, as_rules


def legal_cards(
    hand: str | Iterable[str], trick: str | Iterable[str], trump: str, rules: RulesLike = None
) -> list[str]:
    """The cards of `hand`, in its order, that may be played in the arrastre after the cards of `trick`."""
    table = as_rules(rules)
    suit = parse_suit(trump)
    held, played = _read(hand, "hand", suit), _read(trick, "trick", suit)
    if len(played) >= table.players:
        raise InputError(f"trick: it is complete, with {table.players} players. Give only the cards before this one.")
    if both := [name for name in held if name in played]:
        raise InputError(f"{both[0]} is both in the hand and in the trick. Keep one.")
    if not played or not table.arrastre:
        return list(held)
    cards = list(played.values())
    best = _winner(cards)
    partner_winning = best == len(cards) - 2
    beating = tricks.beaters(cards[best])
    legal = tricks.legal_cards(sum(held.values()), suit_of(cards[0]), beating, partner_winning, table)
    return [name for name, card in held.items() if card & legal]


def trick_winner(cards: str | Iterable[str], trump: str) -> int:
    """The position, from 0, of the card that holds a trick, whole or in progress."""
    played = _read(cards, "trick", parse_suit(trump))
    if not 1 <= len(played) <= 4:
        raise InputError(f"trick: it has {len(played)} cards. Give from one to four, in order of play.")
    return _winner(list(played.values()))


def _read(cards: str | Iterable[str], what: str, trump: int) -> dict[str, int]:
    """Each card's name, and the kernel's set of it alone."""
    with located(what):
        return {card_name(card): 1 << to_kernel(card, trump) for card in parse_cards(cards)}


def _winner(cards: list[int]) -> int:
    best = 0
    for position, card in enumerate(cards):
        if card & tricks.beaters(cards[best]):
            best = position
    return best
