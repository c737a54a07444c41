"""One deal on the kernel's steps, whose pack and decisions are given: what a game in progress stands on."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from guinote.engine.compiler.assembly import Assembler
from guinote.engine.game.card_sets import CardSet
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY, holds_tute, may_sing
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.kernel.structs import Batch, Program
from guinote.engine.play.block import NO_LOG, Block


@cache
def _undecided() -> Program:
    """A program that decides nothing, and so leaves alone the decisions supplied from outside."""
    return Assembler().program(remembering=True)


class Shuffle(NamedTuple):
    """`pack` is each hand from mano on, then the stock in order, and last of all the pinta."""

    pack: Sequence[int]
    trump: int = 0  # the real suit
    key: int = 0  # what the players' chance is drawn from


def shuffled(rules: Rules, seed: int, game: int, deal: int) -> Shuffle:
    """The shuffle that every table has for that deal of that game of a seed."""
    block = Block(rules, _undecided())
    block.seat(Batch(seed, game, 0, deal, np.zeros((at.SUMMARY_END, 1), np.int16)), np.zeros(1, np.int64))
    pack = [int(block.columns[at.PACK + place // 8, 0]) >> pack_shift(place) & 63 for place in range(40)]
    return Shuffle(pack, int(block.trumps[0]), int(block.keys[0]))


class GivenDeal(Block):
    """One deal, the same in every lane, whose pack and decisions are all given. Cards are the kernel's."""

    def __init__(
        self, rules: Rules, shuffle: Shuffle, mano: int, carried: Sequence[int] = (0, 0), deal: int = 0
    ) -> None:
        super().__init__(rules, _undecided())
        for place, card in enumerate(shuffle.pack):
            self.columns[at.PACK + place // 8] |= card << pack_shift(place)
        self.columns[at.TRUMP], self.columns[at.KEY] = shuffle.trump, shuffle.key
        self.columns[at.SCORE], self.columns[at.SCORE + 1] = carried
        self.columns[at.WINNER], self.columns[at.NEXT_MANO] = NOBODY, mano
        self._open(deal, NO_LOG)

    @classmethod
    def midway(
        cls,
        rules: Rules,
        tricks: int,
        leader: int = 0,
        *,
        trump: int = 0,
        pinta: CardSet = 0,
        sung: CardSet = 0,
        vueltas: bool = False,
        declaring: bool = False,
    ) -> Self:
        """A deal after so many `tricks` and their draws, whose hands are not known. It follows any cards played.

        If `declaring`, it rests at the first declaration that could still follow the last trick.
        """
        deal = cls(rules, Shuffle(range(40), trump), leader, deal=int(vueltas))
        deal.step = tricks * rules.players
        deal.columns[at.PINTA], deal.columns[at.SUNG], deal.columns[at.SHOWN] = pinta, sung, 0
        if declaring and tricks and may_sing(tricks - 1, deal.settings):
            deal.moment = at.SWAPPING if pinta & deal.settings.swappable else at.SINGING
        return deal

    def number(self, game: int, first_mano: int) -> None:
        """Says which game of a run this is, which seats a mixed partnership."""
        self.columns[at.GAME], self.columns[at.SEATING] = game, 2 * game - first_mano

    def _read(self, column: int) -> int:
        return int(self.columns[column, 0])

    @property
    def winner(self) -> int | None:
        return None if self._read(at.WINNER) == NOBODY else self._read(at.WINNER)

    @property
    def score(self) -> tuple[int, int]:
        return self._read(at.SCORE), self._read(at.SCORE + 1)

    @property
    def leader(self) -> int:
        """The seat that leads this trick, having won the last."""
        return self._read(at.LEADER)

    @property
    def mover(self) -> int:
        """The seat that plays the next card."""
        return (self.leader + self.position) % self.rules.players

    @property
    def next_mano(self) -> int:
        return self._read(at.NEXT_MANO)

    @property
    def pinta(self) -> CardSet:
        return self._read(at.PINTA)

    @property
    def sung(self) -> CardSet:
        return self._read(at.SUNG)

    @property
    def shown(self) -> CardSet:
        """The cards that all have seen go into a hand."""
        return self._read(at.SHOWN)

    @property
    def table(self) -> CardSet:
        """The cards of this trick or, between tricks, of the last."""
        return self._read(at.TABLE)

    @property
    def led(self) -> CardSet:
        return self._read(at.LED)

    def position_of(self, seat: int) -> int:
        return (seat - self.leader) % self.rules.players

    def hand(self, seat: int) -> CardSet:
        return self._read(at.HAND + self.position_of(seat))

    def lacks(self, seat: int) -> CardSet:
        """The cards that a seat's play in the arrastre has shown it not to hold."""
        return self._read(at.LACKS + self.position_of(seat))

    @property
    def holder(self) -> int:
        """The position of the card that holds this trick or, between tricks, held the last."""
        return self._read(at.HOLDER)

    def open_tute(self, position: int) -> bool:
        """Whether the trick's winner (0) or their partner (2) could declare a tute."""
        may = self.moment == at.SINGING and self.rules.tute and position < 2 * self.settings.singers
        return bool(may and self.winner is None and holds_tute(self._read(at.HAND + position)))

    def hold(self, seat: int, cards: CardSet, lacks: CardSet = 0) -> None:
        """Gives a seat this hand, and lets all know what it `lacks`."""
        self.columns[at.HAND + self.position_of(seat)], self.columns[at.LACKS + self.position_of(seat)] = cards, lacks

    def blindfolded(self) -> Self:
        """A copy without hands, stock or key: only what all at the table know."""
        other = self.copy()
        other.columns[at.PACK : at.HAND + 4] = other.columns[[at.LEGAL, at.KEY, at.GAME, at.SEATING]] = 0
        return other
