"""A player's information set: what one seat can see and remember at one moment, in terms of the kernel's columns.

Only this file reads other players' hands, so only here could a policy learn what it should not.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

from guinote.engine.compiler.graph import (
    EMPTY,
    FALSE,
    SIDE_1_LEADS,
    Value,
    add,
    apply,
    column,
    constant,
    placeholder,
    select,
    subtract,
)
from guinote.engine.compiler.syntax import Mind
from guinote.engine.game import card_sets
from guinote.engine.game.card_sets import ALL_CARDS, BRESCAS, TRUMPS
from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import Settings, settings_of
from guinote.engine.kernel import layout, opcodes as op

_REMEMBERED = {"none": 0, "trumps": TRUMPS, "brescas": TRUMPS | BRESCAS, "cards": ALL_CARDS, "full": ALL_CARDS}
ME, NEXT, PARTNER, PREVIOUS = range(4)
# Options that are swept over hundreds of values. They are bound late, so that one compilation serves for all.
LATE_OPTIONS = ("veinte", "cuarenta", "ultimas", "target", "minimum")


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """The player at `position`, from 0, in a trick; or, unless `playing`, once that trick has been won."""

    rules: Rules
    mind: Mind
    sings: bool
    position: int
    arrastre: bool
    playing: bool = True
    cante: int = 0  # the pair about which `sing` is asked
    late: bool = False  # `LATE_OPTIONS` are placeholders

    def option(self, name: str) -> Value:
        """A rule option that is a number."""
        return (
            placeholder(LATE_OPTIONS.index(name))
            if self.late and name in LATE_OPTIONS
            else constant(getattr(self.rules, name))
        )

    @cached_property
    def settings(self) -> Settings:
        return settings_of(self.rules)

    @cached_property
    def seat(self) -> Value:
        """Not yet wrapped round the table."""
        return add(column(layout.LEADER), constant(self.position))

    @property
    def hand(self) -> Value:
        return column(layout.HAND + self.position)

    @property
    def following(self) -> bool:
        return self.playing and self.position > 0

    def in_trick(self, number: int) -> Value:
        """A column that describes the trick so far."""
        return column(number) if self.following else EMPTY

    def by_side(self, first: int, ours: bool) -> Value:
        """Of the two columns from `first`, that of this player's side or of the other."""
        flipped = (self.position + (not ours)) % 2
        return select(SIDE_1_LEADS, column(first + 1 - flipped), column(first + flipped))

    def score(self, ours: bool) -> Value:
        """A side's score. One who does not count knows only what was carried into the deal, and the cantes."""
        score = self.by_side(layout.SCORE, ours)
        return score if self.mind.score else subtract(score, self.by_side(layout.TAKEN, ours))

    @property
    def table(self) -> Value:
        return self.in_trick(layout.TABLE)

    @property
    def best(self) -> Value:
        if not self.playing or self.position <= 1:
            return self.table
        suit = select(self.table & TRUMPS, constant(TRUMPS), self.in_trick(layout.LED))
        return apply(op.HIGHEST, self.table & suit)

    @property
    def partner_winning(self) -> Value:
        return column(layout.PARTNER_WINNING) if self.playing and self.position >= 2 else FALSE

    @property
    def legal(self) -> Value:
        return column(layout.LEGAL) if self.following and self.arrastre and self.rules.arrastre else self.hand

    @property
    def winners(self) -> Value:
        return self.legal & column(layout.BEATING) if self.following else self.legal

    @property
    def pinta(self) -> Value:
        return EMPTY if self.arrastre else column(layout.PINTA)

    @cached_property
    def _remembered(self) -> Value:
        """Of the cards of earlier tricks."""
        remembered = column(layout.PLAYED)
        if _REMEMBERED[self.mind.memory] != ALL_CARDS:
            remembered &= _REMEMBERED[self.mind.memory]
        if self.mind.forget:
            from_mano = subtract(self.seat, column(layout.MANO)) & self.rules.players - 1
            remembered &= ~apply(op.FORGOTTEN, from_mano, tag=round(self.mind.forget * (1 << 16)))
        return remembered

    @cached_property
    def outstanding(self) -> Value:
        """The cards that are unseen, on the table or the pinta."""
        return ~self.hand & ~self._remembered & ALL_CARDS

    @cached_property
    def unseen(self) -> Value:
        return self.outstanding & ~self.pinta & ~self.table

    def played(self, who: int) -> Value:
        """The cards of ME or another that are on the table or remembered."""
        cards = self.of(who, layout.PLAYED_BY)
        return cards if self.counted == ALL_CARDS else cards & (self._remembered | self.table)

    @property
    def counted(self) -> int:
        """The cards that this player is sure to remember as played."""
        return 0 if self.mind.forget else _REMEMBERED[self.mind.memory]

    def position_of(self, other: int) -> int | None:
        """Where ME, NEXT, PARTNER or PREVIOUS is; with two players there is no partner."""
        return None if other == PARTNER and self.rules.players == 2 else (self.position + other) % self.rules.players

    def of(self, who: int, first: int) -> Value:
        """Of the players' columns from `first`, that of ME or another."""
        position = self.position_of(who)
        return EMPTY if position is None else column(first + position)

    def _peeks_at(self, other: int) -> bool:
        return self.mind.peek == "all" or (self.mind.peek == "partner" and other == PARTNER)

    def holds(self, other: int) -> Value:
        if (position := self.position_of(other)) is None:
            return EMPTY
        hand = column(layout.HAND + position)
        if self._peeks_at(other):
            return hand
        return hand & column(layout.SHOWN) if self.mind.memory == "full" else EMPTY

    def may_hold(self, other: int) -> Value:
        if (position := self.position_of(other)) is None or self._peeks_at(other):
            return self.holds(other)
        cards = self.unseen
        thirds = [third for third in (NEXT, PARTNER, PREVIOUS) if self.position_of(third) not in (position, None)]
        if thirds and self.mind == Mind(score=self.mind.score, slip=self.mind.slip):  # the same in fewer steps
            cards &= ~(column(layout.SHOWN) & ~column(layout.HAND + position))
        else:
            cards = reduce(Value.__and__, (~self.holds(third) for third in thirds), cards)
        if self.mind.memory == "full" and self.arrastre:
            cards &= ~column(layout.LACKS + position)
        return cards

    @cached_property
    def threats(self) -> Value:
        cards = EMPTY
        for rival in (NEXT, PREVIOUS):
            if self.position + rival < self.rules.players:
                cards |= self.may_hold(rival)
        return cards

    def points(self, cards: Value) -> Value:
        if cards.known is not None:
            return constant(card_sets.points(cards.known, self.settings.points_table))
        if cards == self.table:
            return column(layout.TABLE_POINTS)
        return apply(op.POINTS, cards)
