"""Vectorised analysis of traces: who held, played and scored what, as numpy arrays with a row a deal."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import SOTAS, paired_sotas, points_of
from guinote.engine.game.cards import DECK, cards_in
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import SWAP, TUTES, cante_points
from guinote.engine.game.settings import settings_of
from guinote.engine.play.state import StateBatch

if TYPE_CHECKING:
    from guinote.engine.play.traces import Trace

Array = NDArray[Any]
_REPLAYED = 4096  # deals at a time, which stay in the processor's cache


def as_sets(cards: Array) -> Array:
    """Each card as a set of one, and -1 as the empty set."""
    return (cards >= 0).astype(np.int64) << np.maximum(cards, 0)


class Deals:
    """The deals of a trace. Shapes are in deals n, tricks T and players P; cards are kernel cards; -1 is nobody."""

    def __init__(self, trace: Trace, rules: Rules) -> None:
        self.trace, self.rules = trace, rules
        self._settings = settings_of(rules)
        self.draws = self._settings.draws
        self._seats = np.arange(rules.players, dtype=np.int8)

    @cached_property
    def played(self) -> Array:
        """[n, T]: whether the trick was played."""
        return np.asarray(self.trace.winner >= 0)

    @cached_property
    def leader(self) -> Array:
        """[n, T]: the seat that led the trick."""
        return np.where(self.played, np.column_stack([self.trace.mano, self.trace.winner[:, :-1]]), -1)

    @cached_property
    def seat(self) -> Array:
        """[n, T, P]: the seat that played each of `trace.card`."""
        return np.where(self.played[..., None], (self.leader[..., None] + self._seats) % self.rules.players, -1)

    @cached_property
    def trick_points(self) -> Array:
        """[n, T]: the card points in the trick."""
        of_cards = [points_of(1 << card, self._settings.points_table) for card in DECK]
        worth = np.array([*of_cards, 0], np.int16)  # the last entry serves -1
        return np.asarray(worth[self.trace.card].sum(axis=2, dtype=np.int32))

    @cached_property
    def cante_worth(self) -> Array:
        """[4]: the points for each suit's cante."""
        return np.array([cante_points(1 << sota, self._settings) for sota in cards_in(SOTAS)], np.int32)

    @cached_property
    def cante_points(self) -> Array:
        """[n, T]: the points sung after the trick."""
        return np.asarray((self.trace.cantes >= 0) @ self.cante_worth)

    @cached_property
    def singer(self) -> Array:
        """[n, 4]: the seat that sang the suit."""
        return np.asarray(self.trace.cantes.max(axis=1))

    @cached_property
    def score(self) -> Array:
        """[n, T, 2]: the game's score after the trick and its cantes."""
        return np.where(self.played[..., None], self.trace.scores, self.trace.score[:, None]).astype(np.int32)

    @cached_property
    def dealt(self) -> Array:
        """[n, P]: the set of cards dealt to each seat."""
        players, size = self.rules.players, self.rules.hand_size
        from_mano = as_sets(self.trace.deck[:, : players * size]).reshape(-1, players, size).sum(axis=2)
        return self._by_seat(from_mano, self.trace.mano)

    @cached_property
    def hands(self) -> Array:
        """[n, T + 1, P]: each seat's hand before each trick, then as the deal ended, and from there on empty."""
        hands = np.zeros((len(self.played), self._settings.tricks + 1, self.rules.players), np.int64)
        for vueltas in (0, 1):
            rows = np.flatnonzero(np.minimum(self.trace.deal, 1) == vueltas)
            for start in range(0, len(rows), _REPLAYED):
                hands[rows[start : start + _REPLAYED]] = self._replayed(rows[start : start + _REPLAYED], vueltas)
        hands[:, 1:][~self.played] = 0
        return hands

    @cached_property
    def at_arrastre(self) -> Array:
        """[n, P]: the hands that the arrastre was played with; empty if the game ended sooner."""
        return np.asarray(self.hands[:, self.draws] * self.played[:, self.draws, None])

    @cached_property
    def pairs_held(self) -> Array:
        """[n, P, 4]: whether the seat ever held that suit's Rey and Sota together."""
        sotas = np.bitwise_or.reduce(paired_sotas(self.hands), axis=1)  # type: ignore[arg-type]
        return np.asarray(sotas[..., None] >> np.array(cards_in(SOTAS)) & 1 == 1)

    def _replayed(self, rows: Array, vueltas: int) -> Array:
        trace, players = self.trace, self.rules.players
        states = StateBatch.dealt(self.rules, trace.deck[rows], trace.mano[rows], trace.carried[rows], vueltas)
        states.program = states.program._replace(reads=0)  # no player is there to remember the deal
        cards, singers = as_sets(trace.card.transpose(1, 2, 0).take(rows, axis=2)), trace.cantes.T.take(rows, axis=2)
        declared = SWAP * (trace.swap.T.take(rows, axis=1) >= 0) | TUTES
        for singer, sota in zip(singers, cards_in(SOTAS), strict=True):
            declared |= (singer >= 0) * (1 << sota)
        hands = np.zeros((self._settings.tricks + 1, players, len(rows)), np.int64)
        hands[0] = states.hands()
        while not states.ended:
            trick = states.trick
            for card in cards[trick]:
                states.step(card)
            draws = states.playing  # nobody does once a trick has won the game
            while states.declaring:
                states.step(declared[trick])
            hands[trick + 1] = np.where(draws, states.hands(), hands[trick] & ~cards[trick].sum(axis=0))
        return hands.transpose(2, 0, 1)

    def _by_seat(self, values: Array, first: Array) -> Array:
        """`values`, whose last axis goes round the table from the seat `first`, in the order of the seats."""
        return np.take_along_axis(values, (self._seats - first[..., None]) % self.rules.players, axis=-1)
