"""Looks inside search, for its benchmark and its tests: the worlds that it samples, and each card's value in them."""

import numpy as np
from numpy.typing import NDArray

from guinote.engine.compiler.syntax import Strategy
from guinote.engine.game.cards import cards_in
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.search import rollouts
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.structs import Search
from guinote.engine.play.state import StateBatch
from guinote.engine.players.search import prepared


def appraised(block: StateBatch, strategy: Strategy, worlds: range, lane: int = 0) -> Search:
    """A search whose `values` are side 0's chances as the mover sees a lane, and whose `worlds` were sampled last."""
    search = prepared(strategy, block, int(block.seats[lane]) % 2, len(worlds))
    search = search._replace(goal=search.goal._replace(per_point=0))
    game, cards = block.states(np.array([lane]))[0], int(block.legal_actions()[lane])
    entry(rollouts.appraise)(
        search, block.settings, game, block.vueltas, block.cards_played, cards, worlds.start, len(worlds)
    )
    return search


def chances(block: StateBatch, strategy: Strategy, worlds: range, lane: int = 0) -> dict[int, NDArray[np.float64]]:
    """The mover's chance of winning the game in each world, with each legal card."""
    cards = cards_in(int(block.legal_actions()[lane]))
    values = appraised(block, strategy, worlds, lane).values[: len(cards)] / CERTAIN
    return dict(zip(cards, 1 - values if block.seats[lane] % 2 else values, strict=True))
