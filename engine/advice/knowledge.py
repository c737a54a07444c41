"""An information set: all that one seat knows of a deal, and the layouts of the hidden cards that agree with it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from guinote.engine.game.card_sets import (
    ALL_CARDS,
    SEVEN_OF_TRUMPS,
    TRUMPS,
    CardSet,
    count,
    distinct,
    highest,
    index_of,
    lower_in_suit,
    suit_at,
    with_reyes,
)
from guinote.engine.game.cards import CardMap, card_set, cards_in
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import open_swap, swap_precedes_draw
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.search import worlds
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.play.state import Layouts, Row, StateBatch
from guinote.engine.records.referee import decline_all
from guinote.engine.records.state import GameState


@dataclass(frozen=True, eq=False, kw_only=True)
class Knowledge:
    """It holds no card that `seat` cannot see, so nothing worked out from it can depend on one."""

    seat: int
    cards: CardMap
    start: StateBatch  # with no hands, paused before this trick's first card, or at a declaration before that
    table: tuple[int, ...] = ()  # the cards played since
    singing: CardSet = 0  # the Sotas of cantes that have been made at `start`, and not yet scored
    holds: tuple[CardSet, ...]  # by seat, at `start`
    lacks: tuple[CardSet, ...]  # likewise
    gone: CardSet  # known to have been played in earlier tricks
    history: Numbers | None = None  # if the tricks are known, the public columns of the deal as it is now

    @property
    def rules(self) -> Rules:
        return self.start.rules

    @cached_property
    def row(self) -> Row:
        """At `start`."""
        return self.start.row()

    @property
    def cards_played(self) -> int:
        return self.start.cards_played + len(self.table)

    @property
    def named(self) -> CardSet:
        """The seat's own cards, as far as it knows them."""
        return self.holds[self.seat] & ~card_set(self.table)

    @property
    def moves(self) -> bool:
        """Whether the next card is the seat's."""
        return self.row.position_of(self.seat) == len(self.table) and not self.before_draw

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
        return ALL_CARDS & ~(sum(self.holds) | self.gone | self.row.pinta)

    @property
    def stock_size(self) -> int:
        """Without the pinta."""
        return max(39 - self.start.cards_played - self.hand_size * self.rules.players, 0)

    @cached_property
    def most_layouts(self) -> float:
        """There are no more than so many."""
        if not self.stock_size:
            return self.sampler()[1]
        gaps = (self.hand_size - count(held) for held in self.holds)
        return math.factorial(count(self.unseen)) / math.prod(map(math.factorial, gaps))

    def without(self, cards: CardSet) -> "Knowledge":
        """What the seat knew before it looked at these cards of its own."""
        return replace(self, holds=tuple(held & ~cards for held in self.holds))

    def stand_ins(self, cards: CardSet) -> dict[int, int]:
        """For each of some cards of its own, the lowest of them that does just the same in every layout."""
        settings, table = self.start.settings, card_set(self.table)
        winning = highest(table & TRUMPS or table & suit_at(self.table[0])) if table else 0
        live = ALL_CARDS & ~(self.gone | table) | winning
        seven = open_swap(SEVEN_OF_TRUMPS, self.row.pinta, settings)
        kept = distinct(cards, live, settings.alike & ~(seven | seven << 4))
        return {card: index_of(highest(kept & (1 << card | lower_in_suit(1 << card)))) for card in cards_in(cards)}

    @cached_property
    def game(self) -> Numbers:
        """As the kernel's sampler and belief take it."""
        game, table = np.zeros(worlds.KNOWN_END, np.int64), card_set(self.table)
        if self.history is not None:
            game[: at.REGISTERS] = self.history
        game[worlds.UNSEEN], game[worlds.COUNTED] = self.unseen, ALL_CARDS
        game[worlds.STOCK_SIZE], game[worlds.VIEWER] = self.stock_size, self.row.position_of(self.seat)
        for seat, (held, lacks) in enumerate(zip(self.holds, self.lacks, strict=True)):
            position = self.row.position_of(seat)
            game[worlds.HOLDS + position], game[worlds.MAY_HOLD + position] = held & ~table, ~lacks
            game[worlds.HAND_SIZES + position] = self.hand_size - count(held & table)
        return game

    def sampler(self) -> tuple[worlds.Sampler, int]:
        """The kernel's, made uniform, and what `count_worlds` gives."""
        sampler = worlds.Sampler.new()
        return sampler, entry(worlds.count_worlds)(sampler, self.game)

    def pool(self, sampler: worlds.Sampler, rng: np.random.Generator, size: int, every: bool = False) -> Grid:
        """So many of a sampler's worlds. With `every`, they are all that there are."""
        pool, now = np.empty((worlds.POOL_COLUMNS, size), np.int64), (self.game, self.cards_played)
        entry(worlds.fill_pool)(sampler, self.start.settings, *now, int(keys(rng, 1)[0]), size * every, pool)
        return pool

    def laid_out(self, pool: Grid, rng: np.random.Generator) -> Layouts:
        """A pool's worlds, as they were at `start`."""
        hands = np.roll(pool[worlds.POOL_HANDS :][: self.rules.players].T, self.row.leader, axis=1) | self.holds
        stock = pool[:5].T.astype(">i8", order="C").view(np.uint8)[:, 39 - self.stock_size : 39]
        return Layouts(hands, stock.astype(np.int64), keys(rng, len(hands)))

    def layouts(self, rng: np.random.Generator, how_many: int) -> Layouts:
        """Each as likely as any other."""
        return self.laid_out(self.pool(self.sampler()[0], rng, how_many), rng)


def keys(rng: np.random.Generator, how_many: int) -> Numbers:
    return rng.integers(2**63, size=how_many)


def knowledge_of(state: GameState, seat: int, named: CardSet = ALL_CARDS) -> Knowledge:
    """What a seat knows where a game is paused. Of its hand it knows the cards in `named`."""
    batch, tricks, kernel = state.batch, state.deals[-1].tricks, state.cards.kernel
    gone = card_set(kernel[card] for trick in tricks if trick.winner is not None for card in trick.recorded.cards)
    known = replace(between_tricks(batch, state.cards, seat, gone, named), history=_history(state))
    holds = list(known.holds)
    if batch.position:
        table = tuple(kernel[card] for card in tricks[-1].recorded.cards)
        for player, card in zip(tricks[-1].seats, table, strict=True):
            holds[player] |= 1 << card
        start = state.rewound(len(state.moves) - len(table)).batch.public()
        return replace(known, start=start, table=table, holds=tuple(holds))
    cantes = tricks[-1].recorded.cantes if batch.declaring else []
    for cante in cantes:
        holds[cante.seat] |= with_reyes(state.sota(cante.suit))
    return replace(known, holds=tuple(holds), singing=sum(state.sota(cante.suit) for cante in cantes))


def _history(state: GameState) -> Numbers:
    """Whether a game pauses for the others' cantes depends on their cards, so those are taken as passed over."""
    closed = state.copy()
    if not state.batch.swapping:
        decline_all(closed)
    columns = closed.batch.public().blocks[0, : at.REGISTERS, 0].copy()
    columns[at.PACK + 4] = state.cards.kernel[state.deals[-1].recorded.pinta]
    return columns


def between_tricks(
    batch: StateBatch, cards: CardMap, seat: int, gone: CardSet, named: CardSet = ALL_CARDS
) -> Knowledge:
    """What a seat knows of a batch's one game, once the cards `gone` have been played."""
    row = batch.row()
    holds = tuple(hand & (row.shown | (named if each == seat else 0)) for each, hand in enumerate(row.hands))
    return Knowledge(seat=seat, cards=cards, start=batch.public(), holds=holds, lacks=row.lacks, gone=gone)
