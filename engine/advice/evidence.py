"""Inference: sample layouts in proportion to how likely the play so far would be in each (Metropolis-Hastings).

Who held which card *when* decides what they could have played, so a chain's state is a whole pack.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from guinote.engine.advice.knowledge import Knowledge, keys
from guinote.engine.advice.sampler import as_sets, chosen_by
from guinote.engine.game.card_sets import ALL_CARDS, REYES, SEVEN_OF_TRUMPS, SOTAS, CardSet, suit_of
from guinote.engine.game.cards import DECK, cards_in, parse_card, parse_suit
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Grid, Numbers, Program
from guinote.engine.play.state import Layouts, StateBatch
from guinote.engine.players.likelihood import chance_of
from guinote.engine.records.history import SWAP, Move, SeenDeal
from guinote.engine.records.state import GameState

PER_CHAIN = 8  # layouts taken from each chain. Chains are independent; the layouts of one are not
LAYOUTS = PER_CHAIN * LANES
_STARTS = 16  # packs, of which a chain starts from one by its likelihood
_SETTLING, _APART = 40, 5  # steps before the first layout, and between layouts
_SWAPS = 3  # tried in each step; most do not fit
_OVERSIGHT = 0.05  # how likely someone is to pass over a declaration that the policy would make


@dataclass(frozen=True, eq=False)
class Evidence:
    """What a seat knows, with the deal as all saw it."""

    known: Knowledge
    deal: SeenDeal
    carried: tuple[int, int]

    @classmethod
    def of(cls, known: Knowledge, state: GameState) -> "Evidence":
        carried = state.deals[-2].tricks[-1].score if len(state.deals) > 1 else state.carried or (0, 0)
        return cls(known, state.deals[-1].seen(), carried)

    def layouts(self, program: Program, rng: np.random.Generator) -> Layouts:
        """LAYOUTS of them, a chain after another."""
        lanes = np.arange(LANES)
        starts = np.stack([self._any_packs(rng) for _ in range(_STARTS)])
        scores = np.stack([self._log_likelihood(program, packs, rng) for packs in starts])
        first = chosen_by(np.exp(scores - scores.max(axis=0)), rng)
        packs, score, kept = starts[first, lanes], scores[first, lanes], []
        for step in range(1, _SETTLING + _APART * (PER_CHAIN - 1) + 1):
            tried = self._stirred(packs, rng)
            new_score = self._log_likelihood(program, tried, rng)
            accepted = rng.random(LANES) < np.exp(new_score - score)
            packs, score = np.where(accepted[:, None], tried, packs), np.where(accepted, new_score, score)
            if step >= _SETTLING and (step - _SETTLING) % _APART == 0:
                kept.append(packs)
        return self._as_layouts(np.stack(kept, axis=1).reshape(LAYOUTS, len(DECK)), rng)

    def _card(self, name: str) -> int:
        return self.known.cards.kernel[parse_card(name)]

    def _declared(self, move: Move) -> CardSet:
        """The cards that a declaration shows."""
        assert move.declaration
        if move.declaration == SWAP:
            return SEVEN_OF_TRUMPS
        return (REYES | SOTAS) & suit_of(1 << self.known.cards.kernel[parse_suit(move.declaration.suit)])

    @cached_property
    def _places(self) -> tuple[Numbers, Numbers]:
        """For each place of the pack but the pinta's: the seat that took it, or -1; and after how many tricks."""
        rules = self.known.rules
        takers = [(self.deal.dealer + 1 + each, 0) for each in range(rules.players) for _ in range(rules.hand_size)]
        for time, trick in enumerate(self.deal.tricks, 1):
            takers += [((trick.winner or 0) + each, time) for each in range(rules.players)]
        seats, times, taken = np.full(39, -1), np.zeros(39, np.int64), 39 - self.known.stock_size
        seats[:taken], times[:taken] = np.array(takers[:taken]).T
        return np.where(seats < 0, seats, seats % rules.players), times

    @cached_property
    def _needed(self) -> dict[int, tuple[int, int]]:
        """For each card whose first holder is known: that seat, and the time by which it had it. Earliest first."""
        needed: dict[int, tuple[int, int]] = {}
        for time, trick in enumerate(self.deal.tricks):
            for seat, name in zip(trick.seats, trick.cards, strict=True):
                needed.setdefault(self._card(name), (seat, time))
            for move in trick.declared:
                drawn = move.declaration != SWAP or time + 1 < self.known.start.settings.draws
                for card in cards_in(self._declared(move)):
                    needed.setdefault(card, (move.seat, time + drawn))
        for card in cards_in(self.known.named):
            needed.setdefault(card, (self.known.seat, len(self.deal.tricks)))
        needed.pop(self._card(self.deal.pinta), None)
        return needed

    @cached_property
    def _fits(self) -> NDArray[np.bool_]:
        """[card, place]."""
        (seats, times), lacks = self._places, np.array([*self.known.lacks, 0])
        fits = np.stack([lacks[seats] >> card & 1 == 0 for card in DECK])
        for card, (seat, time) in self._needed.items():
            fits[card] = (seats == seat) & (times <= time)
        return fits

    def _any_packs(self, rng: np.random.Generator) -> Grid:
        """Uniform over all that could have led to what was seen."""
        layouts, (seats, times), lanes = self.known.layouts(rng, LANES), self._places, np.arange(LANES)
        packs = np.full((LANES, len(DECK)), self._card(self.deal.pinta))
        packs[:, 39 - layouts.stock.shape[1] : 39] = layouts.stock
        for seat, hands in enumerate(layouts.hands.T):
            places = np.tile(np.flatnonzero(seats == seat), (LANES, 1))
            needed = [(card, time) for card, (holder, time) in self._needed.items() if holder == seat]
            for number, (card, time) in enumerate(needed):
                which = rng.integers(number, np.count_nonzero((seats == seat) & (times <= time)), LANES)
                places[:, number], places[lanes, which] = places[lanes, which], places[:, number].copy()
                packs[lanes, places[:, number]] = card
            unseen = np.nonzero((hands & self.known.unseen)[:, None] >> np.arange(40) & 1)[1].reshape(LANES, -1)
            packs[lanes[:, None], places[:, len(needed) :]] = rng.permuted(unseen, axis=1)
        return packs

    def _stirred(self, packs: Grid, rng: np.random.Generator) -> Grid:
        """A symmetric proposal: some cards change places, where both fit."""
        seats, lanes, packs = self._places[0], np.arange(LANES), packs.copy()
        movable = np.flatnonzero((seats != self.known.seat) | self.known.partial)
        for _ in range(_SWAPS):
            here, there = rng.choice(movable[seats[movable] >= 0], LANES), rng.choice(movable, LANES)
            one, other = packs[lanes, here], packs[lanes, there]
            fit = self._fits[one, there] & self._fits[other, here]
            packs[lanes, here], packs[lanes, there] = np.where(fit, other, one), np.where(fit, one, other)
        return packs

    @cached_property
    def _opening(self) -> StateBatch:
        start, mano = self.known.start, (self.deal.dealer + 1) % self.known.rules.players
        return StateBatch.dealt(
            start.rules, [[self._card(self.deal.pinta)] * len(DECK)], mano, self.carried, start.deal
        )

    def _log_likelihood(self, program: Program, packs: Grid, rng: np.random.Generator) -> NDArray[np.float64]:
        """The seat's own play says nothing of the others' cards."""
        known, players, size = self.known, self.known.rules.players, self.known.rules.hand_size
        hands = np.roll(as_sets(packs[:, : players * size].reshape(LANES, players, size)), self.deal.dealer + 1, axis=1)
        block = self._opening.under(program, Layouts(hands, packs[:, players * size : 39], keys(rng, LANES)))
        watched = [seat for seat in range(players) if seat != known.seat or known.partial]
        total = np.zeros(LANES)
        for trick, made in self._moves:
            for seat, card in trick:
                block.program = program
                if seat in watched:
                    total += np.log(chance_of(block, 1 << card))
                block.program = self._opening.program  # it decides nothing, and so costs nothing
                block.step(1 << card)
            while block.declaring and (block.trick, block.moment) != (known.start.trick, known.start.moment):
                for position in range(0, players, 2):
                    if (block.leaders[0] + position) % players in watched and block.legal_actions(position).any():
                        block.run(program)
                        missed = block.actions() & block.legal_actions(position, made) & ALL_CARDS != 0
                        total += np.log(_OVERSIGHT) * missed
                block.step(made)
        return total

    @cached_property
    def _moves(self) -> list[tuple[list[tuple[int, int]], CardSet]]:
        """For each trick: its seats and cards, and the cards that were declared after it."""
        return [
            (
                list(zip(trick.seats, map(self._card, trick.cards), strict=True)),
                sum(map(self._declared, trick.declared)),
            )
            for trick in self.deal.tricks
        ]

    def _as_layouts(self, packs: Grid, rng: np.random.Generator) -> Layouts:
        seats, known = self._places[0], self.known
        hands = [
            as_sets(packs[:, :39][:, seats == seat]) & known.unseen | held for seat, held in enumerate(known.holds)
        ]
        stock = rng.permuted(packs[:, 39 - known.stock_size : 39], axis=1)
        return Layouts(np.stack(hands, axis=1), stock, keys(rng, len(packs)))
