"""Exact values with open hands: minimax over the last draw, and the kernel's alpha-beta solver after it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.card_sets import count
from guinote.engine.game.cards import cards_in
from guinote.engine.game.scoring import SWAP, TUTES
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.search import solver
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.structs import Goal, Grid, Numbers, Solver
from guinote.engine.play.state import StateBatch
from guinote.engine.rollout import Endings

Chances = NDArray[np.float64]


def _room(block: StateBatch) -> Solver:
    rows = 1 << min(2 * (block.settings.tricks - block.trick) + 1, 21)
    frames, table = np.zeros((42, solver.FRAME_SIZE), np.int64), np.zeros((rows, solver.ROW_SIZE), np.int64)
    return Solver(frames, table, np.zeros(1, np.int64))


def _solved(room: Solver, goal: Goal, block: StateBatch, lane: int, cards: int) -> Numbers:
    values = np.empty(count(cards), np.int64)
    game = block.blocks[lane // LANES], lane % LANES, block.vueltas, block.cards_played
    entry(solver.solve)(room, goal, block.settings, *game, cards, values)
    return values


def margins(block: StateBatch, lane: int = 0) -> dict[int, int]:
    """For each legal card in the arrastre of a first deal, the mover's final margin with open hands and best play."""
    cards, sign = int(block.legal_actions()[lane]), -1 if block.seats[lane] % 2 else 1
    values = _solved(_room(block), Goal(np.empty((0, 0), np.int64), 1), block, lane, cards)
    return dict(zip(cards_in(cards), (sign * values).tolist(), strict=True))


class Minimax(NamedTuple):
    """Side 0's chance of the game in each lane, if all see every card and play their best."""

    goal: Goal
    room: Solver

    @classmethod
    def of(cls, block: StateBatch, vueltas_odds: Grid, silent: int) -> "Minimax":
        """`silent` has a bit for each seat that never sings."""
        return cls(Goal(vueltas_odds, 0, silent), _room(block))

    def after(self, block: StateBatch, cards: Numbers, lanes: NDArray[np.bool_]) -> Chances:
        """In these `lanes`, once each has played its card, a set of one."""
        if block.trick < block.settings.draws:
            block = block.copy()
            block.step(cards)
            return self.now(block, lanes)
        return self._in_arrastre(block, cards, lanes)

    def now(self, block: StateBatch, lanes: NDArray[np.bool_]) -> Chances:
        if block.ended or not (lanes & block.playing).any():
            return Endings.of(block).chances(self.goal.chances)
        if not block.declaring and block.trick >= block.settings.draws:
            return self._in_arrastre(block, block.legal_actions(), lanes)
        sides = block.seats % 2
        best, lanes = sides.astype(np.float64), lanes.copy()
        for values in self._declarations(block, lanes) if block.declaring else self._cards(block, lanes):
            best = np.where(lanes, np.where(sides, np.minimum(best, values), np.maximum(best, values)), best)
            lanes &= best != 1 - sides  # a side that has found a sure win looks no further
        return best

    def _in_arrastre(self, block: StateBatch, cards: Numbers, lanes: NDArray[np.bool_]) -> Chances:
        values, sides = Endings.of(block).chances(self.goal.chances), block.seats % 2
        for lane in np.flatnonzero(lanes & block.playing).tolist():
            each = _solved(self.room, self.goal, block, lane, int(cards[lane]))
            values[lane] = (each.min() if sides[lane] else each.max()) / CERTAIN
        return values

    def _cards(self, block: StateBatch, lanes: NDArray[np.bool_]) -> Iterator[Chances]:
        """Before the last draw, all lanes have the same number of legal cards."""
        left = block.legal_actions()
        while (left & -lanes.astype(np.int64)).any():
            yield self.after(block, left & -left, lanes)
            left &= left - 1

    def _declarations(self, block: StateBatch, lanes: NDArray[np.bool_]) -> Iterator[Chances]:
        """A cante can do no harm with open hands. But a swap can, and so can singing the wrong one of two."""
        offered = block.legal_actions(0) * lanes & ~TUTES
        choices: list[int | Numbers]
        if block.swapping:
            choices = [SWAP, 0] if offered.any() else [0]
        else:
            offered *= 1 - (self.goal.silent >> block.leaders & 1)
            choices = [offered]
            if (offered & offered - 1 & ~block.legal_actions(0, made=offered & -offered)).any():
                choices = [offered & 1 << card for card in cards_in(int(np.bitwise_or.reduce(offered)))]
        for wanted in choices:
            answered = block.copy()
            answered.step(wanted | TUTES)
            yield self.now(answered, lanes)
