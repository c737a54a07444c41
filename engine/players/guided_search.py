"""The player that searches on a net, which gives the prior, weighs the worlds and plays them out."""

import numpy as np

from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.guided.belief import WORLD_COLUMNS, Belief
from guinote.engine.kernel.guided.choosing import guided_card
from guinote.engine.kernel.guided.evidence import SILENCES
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import BY_SEARCH
from guinote.engine.kernel.structs import Numbers, Program
from guinote.engine.play.state import StateBatch
from guinote.engine.players.likelihood import odds_of, weighing
from guinote.engine.players.net import NetPlayer
from guinote.engine.players.search import Searcher, known_states, prepared
from guinote.engine.policy.policy import Policy

_MOST_REPLAYS = 256
_POOL = 8  # worlds weighed, for each that may be played out


class GuidedSearcher(NetPlayer, Searcher):
    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return NetPlayer.plays(policy) and Searcher.plays(policy)

    @property
    def usual_games(self) -> int:
        return 200

    def choose(self, block: StateBatch, lanes: Numbers) -> None:
        legal = block.legal_actions().copy()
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
        belief, standings, choose = _belief(weighing(search.program), worlds), np.empty((2, 40)), entry(guided_card)
        now = block.vueltas, block.cards_played
        for lane, game in zip(lanes, known_states(self.strategy, block, lanes), strict=True):
            if card := choose(search, belief, priors[lane], standings, block.settings, game, *now, legal[lane]):
                block.choose(lane, card, BY_SEARCH)


def _belief(asking: Program, worlds: int) -> Belief:
    replays, pool = min(worlds, _MOST_REPLAYS), _POOL * worlds
    slots = 4, 4 * replays
    return Belief(
        asking=asking,
        hands=np.empty((4, replays), np.int64),
        chances=np.empty((SILENCES + 4, replays)),
        odds=np.empty((4, 41)),
        slots=np.empty(slots, np.int64),
        likelihoods=np.empty(slots),
        replays=np.empty(slots, np.int64),
        tallies=np.empty((2, 40)),
        pool=np.empty((WORLD_COLUMNS, pool), np.int64),
        weights=np.empty(pool),
    )
