"""The player that searches: determinised Monte Carlo rollouts, with exact endings.

If its policy has a net, that also gives a prior over the cards, and weighs the worlds by the play so far.
"""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from guinote.engine import limits
from guinote.engine.compiler.graph import EMPTY, Value, constant, truth
from guinote.engine.compiler.programs import lowering_of, probe_program, table_program
from guinote.engine.compiler.syntax import Expr, Kind, Mind, Strategy
from guinote.engine.compiler.words import Clock
from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.opcodes import BY_SEARCH
from guinote.engine.kernel.search import solver
from guinote.engine.kernel.search.belief import Evidence, HandOdds, weighing
from guinote.engine.kernel.search.choosing import Race, Search, choose_cards
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.search.worlds import POOL_COLUMNS, Sampler
from guinote.engine.kernel.structs import Goal, Grid, Numbers, Program, Solver, new_block
from guinote.engine.messages import in_context
from guinote.engine.play.driver import Dealer
from guinote.engine.play.state import StateBatch
from guinote.engine.play.vueltas_odds import vueltas_chances
from guinote.engine.players.interface import Player
from guinote.engine.players.net import NetPlayer
from guinote.engine.policy.naming import side
from guinote.engine.policy.policy import Policy

_ALWAYS = Expr("constant", Kind.TRUTH, value=1)
_PER_POINT = CERTAIN // 2048  # a little for the margin, to choose between cards when the game is as good as decided
_WORLDS_A_CALL = 8192  # compiled code is deaf to Ctrl-C
_MOST_REPLAYS = 256
_POOL = 3  # worlds weighed, for each that may be played out

# Tuned rules allow for much that uniform worlds do not, such as that rivals hoard trumps, so their card is trusted.
_ON_RULES = Race(horizon=40, most_tried=10, lap=LANES, price=CERTAIN // 3, spread=10, spread_a_card=0, flat_prior=1024)
# Early in a deal, a net's rollouts cost much and seldom improve on it.
_ON_NET = Race(horizon=28, most_tried=4, lap=64, price=CERTAIN * 3 // 5, spread=0, spread_a_card=1, flat_prior=0)


class Searcher(Player):
    steps_in, follows_rules = True, False

    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return policy._strategy.worlds > 0

    @property
    def _base(self) -> Player:
        """The player whose card it starts from."""
        return NetPlayer(self.policy) if self.strategy.nets else Player(self.policy)

    @property
    def usual_games(self) -> int:
        return 200 if self.strategy.nets else super().usual_games

    @property
    def reasons(self) -> dict[int, str]:
        return self._base.reasons | {BY_SEARCH: in_context("rule", "(search)").text}

    def blind_to(self, word: str) -> bool:
        return False

    def check(self, rules: Rules) -> None:
        self._base.check(rules)

    def choose(self, states: StateBatch, rows: Numbers) -> None:
        """The rows are all one side's. A forced card keeps the rule that names it."""
        legal = states.legal_actions()
        if not len(rows := rows[np.bitwise_count(legal[rows]) > 1]):
            return
        search, cards = _search(self.strategy, states, int(states.seats[rows[0]]) % 2), legal[rows]
        games, now = known_games(self.strategy, states, rows), (states.vueltas, states.cards_played)
        at_once = max(_WORLDS_A_CALL // self.strategy.worlds, 1)
        for some in (slice(first, first + at_once) for first in range(0, len(rows), at_once)):
            entry(choose_cards)(search, states.settings, games[some], *now, cards[some])
        states.choose(rows[cards != 0], cards[cards != 0], BY_SEARCH)


def known_games(strategy: Strategy, states: StateBatch, rows: Numbers) -> Grid:
    """These games as the kernel's search takes them, with no more of the score than the searcher has counted."""
    states.run(_knowledge_program(strategy, states.rules))
    games = states.states(rows)
    if not strategy.mind.score:
        games[:, at.SCORE : at.SCORE + 2] -= games[:, at.TAKEN : at.TAKEN + 2]
        games[:, at.TAKEN : at.TAKEN + 2] = 0
    return games


def _search(strategy: Strategy, states: StateBatch, side: int) -> Search:
    rules, has_net = states.rules, bool(strategy.nets)
    worlds = -(-strategy.worlds // LANES) * LANES if has_net else strategy.worlds
    replays, pool = min(worlds, _MOST_REPLAYS) * has_net, _POOL * worlds * has_net
    program = _rollout_program(strategy, rules, side)
    frames, table = np.zeros((42, solver.FRAME_SIZE), np.int64), np.zeros((1 << 12, solver.ROW_SIZE), np.int64)
    good = _self_play(_imagined(strategy), rules) if has_net else program
    return Search(
        program=program,
        asking=weighing(states.program),
        goal=Goal(vueltas_table(strategy, rules), _PER_POINT, 0 if strategy.sings else 0b0101 << side),
        race=_ON_NET if has_net else _ON_RULES,
        solver=Solver(frames, table, np.zeros(1, np.int64)),
        sampler=Sampler.new(),
        evidence=Evidence.new(
            good, bundled_program("casual", rules) if has_net else program, states.cards_played, replays
        ),
        belief=HandOdds.new(replays),
        pool=np.empty((POOL_COLUMNS, pool), np.int64),
        weights=np.empty(max(pool, worlds)),
        trial=new_block(max(program.height, states.program.height)),
        values=np.empty((10, worlds), np.int64),
        solved=np.empty(10, np.int64),
        priors=np.empty(40, np.int64),
        standings=np.empty((2, 40)),
    )


@lru_cache(maxsize=32)
def _imagined(strategy: Strategy) -> Strategy:
    """How a searcher expects its side to play on. In each world, all remember everything that was played in it."""
    return replace(strategy, mind=Mind())


def _as_rival(strategy: Strategy) -> Strategy:
    """One with the same rules, who always sings and swaps."""
    return replace(_imagined(strategy), sing=_ALWAYS, swap=_ALWAYS, net_declares=())


@lru_cache(maxsize=32)
def _self_play(strategy: Strategy, rules: Rules) -> Program:
    return table_program(rules, ((strategy,), (strategy,)))


@lru_cache(maxsize=32)
def bundled_program(name: str, rules: Rules) -> Program:
    """A bundled player in all seats."""
    return _self_play(side(name).policies[0]._strategy, rules)


@lru_cache(maxsize=64)
def _rollout_program(strategy: Strategy, rules: Rules, searcher: int) -> Program:
    """The program that plays worlds out, for a searcher of that side.

    A player does not know its rivals, and does much better against most by expecting half of them to play as its
    `rivals` setting says: by default, at a kitchen table.
    """
    ours = (_imagined(strategy),)
    rivals: tuple[Strategy, ...] = (_as_rival(strategy),)
    if strategy.rivals != "same":
        rivals += (side(strategy.rivals).policies[0]._strategy,)
    return table_program(rules, (rivals, ours) if searcher else (ours, rivals))


@dataclass(frozen=True)
class _ByCode:
    """A way of playing, known by its code: searchers that differ only in memory or budget share their odds."""

    rules: Rules
    code: bytes
    program: Program = field(compare=False)


@lru_cache(maxsize=32)
def vueltas_table(strategy: Strategy, rules: Rules) -> Grid:
    program = _self_play(_as_rival(strategy), rules)
    nets = b"".join(each.net.digest.encode() for each in strategy.nets)
    return _measured(_ByCode(rules, program.code.tobytes() + program.entries.tobytes() + nets, program))


@lru_cache(maxsize=32)
def _measured(play: _ByCode) -> Grid:
    return vueltas_chances(Dealer(play.rules, play.program))[0]


@lru_cache(maxsize=32)
def _knowledge_program(strategy: Strategy, rules: Rules) -> Program:
    """Probes what the player to move knows, in the order of the entries in `worlds`."""
    tricks = settings_of(rules).tricks

    def known(now: Clock, viewer: int) -> list[Value]:
        me = lowering_of(strategy, rules).at(now, viewer).me
        holds, may_hold = [EMPTY] * 4, [EMPTY] * 4
        holds[viewer] = me.hand
        for other in range(1, rules.players):
            there = (viewer + other) % rules.players
            holds[there], may_hold[there] = me.holds(other), me.may_hold(other)
        held = min(rules.hand_size, tricks - now.trick)
        sizes = [constant((held - (position < viewer)) * (position < rules.players)) for position in range(4)]
        stock = constant(max(39 - (rules.hand_size + now.trick) * rules.players, 0))
        guess_up_to = 0 if me.mind.score else rules.target - 1 if now.vueltas else limits.NUMBER
        who = [constant(viewer), truth(me.mind.memory == "full")]
        return [me.unseen, constant(me.counted), *holds, *may_hold, *sizes, stock, *who, constant(guess_up_to)]

    return probe_program(rules, known)
