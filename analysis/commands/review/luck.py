"""Luck: how far the chance of winning moves when cards are dealt or drawn. On average it is zero.

The draw is blind to the play, so these layouts are uniform.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from guinote.engine.advice.knowledge import Knowledge, between_tricks
from guinote.engine.advice.trial import CHANCE, play_out
from guinote.engine.game.card_sets import ALL_CARDS, SEVEN_OF_TRUMPS, TRUMPS, CardSet
from guinote.engine.game.cards import DECK, card_set, cards_in
from guinote.engine.game.scoring import swap_precedes_draw
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.layout import LANES
from guinote.engine.play.state import StateBatch
from guinote.engine.records.history import PlayedTrick
from guinote.engine.records.state import GameState
from guinote.engine.rollout import RolloutPolicy


class Luck(NamedTuple):
    """Side 0's chance of winning before some cards were picked up, and after."""

    before: float
    after: float


class Draw(NamedTuple):
    """What the reviewed seats know between them, around a deal or a draw. Each of `before` is as likely as another."""

    before: list[Knowledge]
    known: Knowledge
    deal: int

    def luck(self, policy: RolloutPolicy, size: int, rng: np.random.Generator) -> Luck:
        before = [_chance(known, policy, -(-size // len(self.before)), rng) for known in self.before]
        return Luck(float(np.mean(before)), _chance(self.known, policy, size, rng))


def _chance(known: Knowledge, policy: RolloutPolicy, size: int, rng: np.random.Generator) -> float:
    layouts = known.layouts(rng, size if known.most_layouts > 1 else min(size, LANES))
    chance = float(play_out(known, policy, layouts, [], [None], solved=False)[0, CHANCE].mean())
    return 1 - chance if known.seat % 2 else chance


def _pooled(state: GameState, batch: StateBatch, seats: Sequence[int], gone: CardSet) -> Knowledge:
    known = between_tricks(batch, state.cards, seats[0], gone)
    return replace(
        known, holds=tuple(batch.row().hands[s] if s in seats else held for s, held in enumerate(known.holds))
    )


def dealt(state: GameState, seats: Sequence[int]) -> Draw:
    """The hands and the pinta of a deal that has just begun."""
    batch, before = state.batch, []
    for pinta in cards_in(TRUMPS):
        pack = [*(card for card in DECK if card != pinta), pinta]
        undealt = StateBatch.dealt(state.rules, [pack], state.row.leader, state.score, batch.deal)
        undealt[at.TRUMP] = state.cards.trump
        before.append(between_tricks(undealt, state.cards, seats[0], gone=0, named=0))
    return Draw(before, _pooled(state, batch, seats, gone=0), len(state.deals))


def drawn(
    state: GameState, tricks: Sequence[PlayedTrick], seats: Sequence[int], named: CardSet = ALL_CARDS
) -> Draw | None:
    """The draw after the last of `tricks`, whose last card `state` has yet to play. None without a `named` card."""
    after, kernel = state.batch.copy(), state.cards.kernel
    after.step(1 << kernel[tricks[-1].recorded.cards[-1]])
    if after.swapping and swap_precedes_draw(after.trick, after.settings):
        after.step(SEVEN_OF_TRUMPS * (tricks[-1].recorded.swap is not None))
    cards = sum(after.row().hands[seat] & ~state.row.hands[seat] for seat in seats) & ~after.row().shown
    if not after.playing[0] or not cards & named:
        return None
    known = _pooled(state, after, seats, card_set(kernel[card] for trick in tricks for card in trick.recorded.cards))
    return Draw([known.without(cards)], known, len(state.deals))
