"""The rules of a trick: what takes it, what may be played to it, and what a card played gives away."""

from typing import Protocol

from guinote.engine.game.card_sets import (
    ALL_CARDS,
    FIRST_SUIT,
    TRUMPS,
    CardSet,
    first_of,
    index_of,
    mask,
    select,
    unless,
)


class Duties(Protocol):
    """The rule options that bind a player in the arrastre."""

    @property
    def must_beat(self) -> int: ...
    @property
    def partner_exempt(self) -> int: ...
    @property
    def undertrump(self) -> int: ...


def beaters_at(index: int) -> CardSet:
    """The cards that would take a trick now held by the card of that number."""
    return FIRST_SUIT << 4 << index & ALL_CARDS | unless(1 << index & TRUMPS, TRUMPS)


def beaters(best: CardSet) -> CardSet:
    return beaters_at(index_of(best))


def legal_cards(hand: CardSet, led: CardSet, beating: CardSet, partner_winning: int, rules: Duties) -> CardSet:
    """What may follow in the arrastre, given the ten cards of the suit `led` and those `beating` the trick so far."""
    exempt = mask(partner_winning) & mask(rules.partner_exempt)
    trumps = hand & TRUMPS & ~exempt
    due = first_of(hand & led, select(trumps & (beating | mask(rules.undertrump)), trumps, hand))
    return first_of(due & beating & ~exempt & mask(rules.must_beat), due)


def ruled_out(card: CardSet, led: CardSet, beating: CardSet, partner_winning: int, rules: Duties) -> CardSet:
    """The cards that whoever follows with `card` in the arrastre cannot hold: any of them would have forbidden it."""
    exempt = mask(partner_winning) & mask(rules.partner_exempt)
    to_beat = unless(card & beating, beating & ~exempt & mask(rules.must_beat))
    to_trump = unless(card & TRUMPS, TRUMPS & ~exempt & (beating | mask(rules.undertrump)))
    return select(card & led, to_beat & led, led | to_beat | to_trump)
