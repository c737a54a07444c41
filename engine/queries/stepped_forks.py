"""Forks played from Python a decision at a time, for players that step in. The kernel's `playing_on` is its twin."""

from collections.abc import Iterator

import numpy as np

from guinote.engine.kernel import layout as at
from guinote.engine.kernel.forks.structs import DEAL_TIME, Paused, Summaries
from guinote.engine.kernel.layout import CANDIDATES, LANES
from guinote.engine.kernel.structs import Grid, Numbers, Program
from guinote.engine.play.block import Block
from guinote.engine.play.driver import Dealer


class _Fork(Block):
    """While it is `narrowed`, a player who steps in finds only the CANDIDATES legal."""

    narrowed = False

    @property
    def legal(self) -> Numbers:
        return np.asarray(self.columns[CANDIDATES]) if self.narrowed else super().legal


def choose_within(dealer: Dealer, narrowing: Program, paused: Paused, cards: Grid) -> None:
    assert dealer.overrule
    for block, games in _resumed(dealer, paused):
        block.narrowed, lanes = True, slice(len(games))
        for sets in cards:
            block.columns[CANDIDATES, lanes] = sets[games]
            block.probe(narrowing)
            block.columns[at.WINNER, lanes] = np.where(
                np.bitwise_count(sets[games]) > 1, -1, 0
            )  # one card is no choice
            dealer.overrule(block)
            block.columns[at.WINNER, lanes] = -1
            sets[games] = [1 << block.chosen(lane) for lane in range(len(games))]


def play_on(dealer: Dealer, paused: Paused, decisions: Numbers, ends: Summaries) -> None:
    assert dealer.overrule
    for block, games in _resumed(dealer, paused):
        decided = {at.SWAPPING: at.WILL_SWAP, at.SINGING: at.WILL_SING}.get(block.moment, at.CHOICE)
        block.columns[decided, : len(games)] = decisions[games]
        block.proceed()
        while not block.ended:
            dealer.overrule(block)
            block.proceed()
        ends[:, games] = block.columns[: at.CARRIED_END, : len(games)]


def _resumed(dealer: Dealer, paused: Paused) -> Iterator[tuple[_Fork, Numbers]]:
    """Blocks of the games that paused at one time, and their places. Spare lanes get a finished copy of one."""
    for time in np.unique(paused.times).tolist():
        waiting = np.flatnonzero(paused.times == time)
        for games in np.split(waiting, range(LANES, len(waiting), LANES)):
            block = _Fork(dealer.rules, dealer.program)
            block.columns[paused.columns] = paused.states[paused.rows[np.resize(games, LANES)]].T
            block.columns[at.WINNER, len(games) :] = 0
            block.deal, (trick, block.moment) = time // DEAL_TIME, divmod(time % DEAL_TIME, at.MOMENTS)
            block.step = trick * dealer.rules.players + min(block.moment, dealer.rules.players)
            yield block, games
