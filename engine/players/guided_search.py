"""The player that searches on a net, which gives the prior, weighs the worlds and plays them out."""

import numpy as np

from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.guided.choosing import WORLD_COLUMNS, Belief, guided_card
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import BY_SEARCH
from guinote.engine.kernel.structs import Numbers
from guinote.engine.play.block import Block
from guinote.engine.players.likelihood import odds_of, weighing
from guinote.engine.players.net import NetPlayer
from guinote.engine.players.search import Searcher, prepared
from guinote.engine.policy.policy import Policy


class GuidedSearcher(NetPlayer, Searcher):
    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return NetPlayer.plays(policy) and Searcher.plays(policy)

    @property
    def usual_games(self) -> int:
        return 200

    def choose(self, block: Block, lanes: Numbers) -> None:
        legal = block.legal.copy()
        if not len(lanes := lanes[np.bitwise_count(legal[lanes]) > 1]):
            return
        priors, left = np.zeros((len(legal), 40), np.int64), np.zeros_like(legal)
        left[lanes] = legal[lanes]
        while left.any():
            cards = left & -left
            asked = np.flatnonzero(cards)
            priors[asked, np.bitwise_count(cards[asked] - 1)] = odds_of(block, cards)[asked]
            left ^= cards
        worlds = -(-self.strategy.worlds // LANES) * LANES
        search = prepared(self.strategy, block, int(block.seats[lanes[0]]) % 2, worlds)
        pool, weights = np.empty((WORLD_COLUMNS, worlds), np.int64), np.empty(worlds)
        for lane, game in zip(lanes, block.states(lanes), strict=True):
            belief = Belief(weighing(search.program), pool, weights, priors[lane])
            if card := entry(guided_card)(search, belief, block.settings, game, block.vueltas, block.step, legal[lane]):
                block.choose(lane, card, BY_SEARCH)
