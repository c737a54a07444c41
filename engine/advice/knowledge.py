"""An information set: all that one seat knows of a deal, and the layouts of the hidden cards that agree with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from guinote.engine.advice.sampler import Place, Sampler, as_sets
from guinote.engine.game.card_sets import ALL_CARDS, CardSet, count, with_reyes
from guinote.engine.game.cards import CardMap, card_set
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import swap_precedes_draw
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.play.state import Layouts, StateBatch
from guinote.engine.records.state import GameState


@dataclass(frozen=True, eq=False, kw_only=True)
class Knowledge:
    """It holds no card that `seat` cannot see, so nothing worked out from it can depend on one."""

    seat: int
    cards: CardMap
    start: StateBatch  # with no hands, resting before this trick's first card, or at a declaration before that
    table: tuple[int, ...] = ()  # the cards played since
    singing: CardSet = 0  # the Sotas of cantes that have been made at `start`, and not yet scored
    holds: tuple[CardSet, ...]  # by seat, at `start`
    lacks: tuple[CardSet, ...]  # likewise
    gone: CardSet  # known to have been played in earlier tricks

    @property
    def rules(self) -> Rules:
        return self.start.rules

    @property
    def named(self) -> CardSet:
        """The seat's own cards, as far as it knows them."""
        return self.holds[self.seat] & ~card_set(self.table)

    @property
    def moves(self) -> bool:
        """Whether the next card is the seat's."""
        return self.start.row().position_of(self.seat) == len(self.table) and not self.before_draw

    @property
    def before_draw(self) -> bool:
        """The last draw takes the pinta, so it waits for the swap."""
        return self.start.swapping and swap_precedes_draw(self.start.trick, self.start.settings)

    @property
    def hand_size(self) -> int:
        """At `start`."""
        left = self.start.settings.tricks - self.start.cards_played // self.rules.players
        return min(self.rules.hand_size, left) - self.before_draw

    @property
    def partial(self) -> bool:
        """Whether some of the seat's own cards are left open."""
        return count(self.holds[self.seat]) < self.hand_size

    @property
    def unseen(self) -> CardSet:
        return ALL_CARDS & ~(sum(self.holds) | self.gone | self.start.row().pinta)

    @property
    def stock_size(self) -> int:
        """Without the pinta."""
        return max(39 - self.start.cards_played - self.hand_size * self.rules.players, 0)

    @property
    def most_layouts(self) -> float:
        """There are no more than so many."""
        return self._sampler.deals * math.factorial(self.stock_size)

    def without(self, cards: CardSet) -> "Knowledge":
        """What the seat knew before it looked at these cards of its own."""
        return replace(self, holds=tuple(held & ~cards for held in self.holds))

    @property
    def _round(self) -> list[int]:
        """The seats from this one on. Hands are dealt in this order, so that how seats are numbered changes nothing."""
        return [(self.seat + offset) % self.rules.players for offset in range(self.rules.players)]

    def _places(self) -> list[Place]:
        hands = ((self.holds[seat], self.lacks[seat]) for seat in self._round)
        return [*(Place(self.hand_size - count(held), ~lacks) for held, lacks in hands), Place(self.stock_size, -1)]

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.unseen, self._places())

    def layouts(self, rng: np.random.Generator, how_many: int) -> Layouts:
        """Each as likely as any other."""
        *hands, stock, _ = self._sampler.draw(rng, how_many).places
        return Layouts(self._hands(hands), stock, keys(rng, how_many))

    def _hands(self, unseen: Sequence[Grid]) -> Grid:
        hands = [as_sets(cards) | self.holds[seat] for seat, cards in zip(self._round, unseen, strict=True)]
        return np.roll(np.stack(hands, axis=1), self.seat, axis=1)


def keys(rng: np.random.Generator, how_many: int) -> Numbers:
    return rng.integers(2**63, size=how_many)


def knowledge_of(state: GameState, seat: int, named: CardSet = ALL_CARDS) -> Knowledge:
    """What a seat knows where a game rests. Of its hand it knows the cards in `named`."""
    block, tricks, kernel = state.batch, state.deals[-1].tricks, state.cards.kernel
    gone = card_set(kernel[card] for trick in tricks if trick.winner is not None for card in trick.recorded.cards)
    known = between_tricks(block, state.cards, seat, gone, named)
    holds = list(known.holds)
    if block.position:
        table = tuple(kernel[card] for card in tricks[-1].recorded.cards)
        for player, card in zip(tricks[-1].seats, table, strict=True):
            holds[player] |= 1 << card
        start = state.rewound(len(state.moves) - len(table)).batch.public()
        return replace(known, start=start, table=table, holds=tuple(holds))
    cantes = tricks[-1].recorded.cantes if block.declaring else []
    for cante in cantes:
        holds[cante.seat] |= with_reyes(state.sota(cante.suit))
    return replace(known, holds=tuple(holds), singing=sum(state.sota(cante.suit) for cante in cantes))


def between_tricks(
    block: StateBatch, cards: CardMap, seat: int, gone: CardSet, named: CardSet = ALL_CARDS
) -> Knowledge:
    """What a seat knows of a block, once the cards `gone` have been played."""
    row = block.row()
    return Knowledge(
        seat=seat,
        cards=cards,
        start=block.public(),
        holds=tuple(hand & (row.shown | (named if each == seat else 0)) for each, hand in enumerate(row.hands)),
        lacks=row.lacks,
        gone=gone,
    )
