"""The player that searches: determinised Monte Carlo rollouts, with exact endings."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from guinote.engine.compiler.graph import EMPTY, Value, constant, truth
from guinote.engine.compiler.programs import lowering_of, probe_program, table_program
from guinote.engine.compiler.syntax import Expr, Kind, Mind, Strategy
from guinote.engine.compiler.words import Clock
from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.opcodes import BY_SEARCH
from guinote.engine.kernel.search import choosing, solver
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.structs import Goal, Grid, Numbers, Program, Search, Solver, new_block
from guinote.engine.messages import in_context
from guinote.engine.play.driver import Dealer
from guinote.engine.play.state import NO_LOG, StateBatch
from guinote.engine.play.vueltas_odds import vueltas_chances
from guinote.engine.players.interface import Player
from guinote.engine.policy.naming import side
from guinote.engine.policy.policy import Policy

_ALWAYS = Expr("constant", Kind.TRUTH, value=1)
_PER_POINT = CERTAIN // 2048  # a little for the margin, to choose between cards when the game is as good as decided


class _Imagined(NamedTuple):
    """How a searcher expects the game to go on. In each world, all remember everything that was played in it."""

    own: Strategy
    equal: Strategy  # a rival with the same rules, who always sings and swaps
    chances: Grid


@dataclass(frozen=True)
class _Play:
    """A way of playing, known by its code: searchers that differ only in memory or budget share their odds."""

    rules: Rules
    code: bytes
    program: Program = field(compare=False)


@lru_cache(maxsize=32)
def _odds(play: _Play) -> Grid:
    return vueltas_chances(Dealer(play.rules, play.program))[0]


@lru_cache(maxsize=32)
def _imagined(strategy: Strategy, rules: Rules) -> _Imagined:
    own = replace(strategy, mind=Mind())
    equal = replace(own, sing=_ALWAYS, swap=_ALWAYS, net_declares=())
    program = table_program(rules, ((equal,), (equal,)))
    code = program.code.tobytes() + program.entries.tobytes() + b"".join(each.net.digest.encode() for each in own.nets)
    return _Imagined(own, equal, _odds(_Play(rules, code, program)))


@lru_cache(maxsize=64)
def _rollouts(strategy: Strategy, rules: Rules, searcher: int) -> Program:
    """The program that plays worlds out, for a searcher of that side.

    A player does not know its rivals, and does much better against most by expecting half of them to play as its
    `rivals` setting says: by default, at a kitchen table.
    """
    imagined = _imagined(strategy, rules)
    ours = (imagined.own,)
    rivals: tuple[Strategy, ...] = (imagined.equal,)
    if strategy.rivals != "same":
        rivals += (side(strategy.rivals).policies[0]._strategy,)
    return table_program(rules, (rivals, ours) if searcher else (ours, rivals))


@lru_cache(maxsize=32)
def _knowledge(strategy: Strategy, rules: Rules) -> Program:
    """Probes what `worlds.sample` may know, for the player to move."""

    def known(now: Clock, viewer: int) -> list[Value]:
        me = lowering_of(strategy, rules).at(now, viewer).me
        holds, may_hold = [EMPTY] * 4, [EMPTY] * 4
        holds[viewer] = me.hand
        for other in range(1, rules.players):
            there = (viewer + other) % rules.players
            holds[there], may_hold[there] = me.holds(other), me.may_hold(other)
        return [me.unseen, constant(me.counted), *holds, *may_hold, constant(viewer), truth(me.mind.memory == "full")]

    return probe_program(rules, known)


def _search(program: Program, goal: Goal, worlds: int) -> Search:
    return Search(
        program=program,
        goal=goal,
        solver=Solver(
            np.zeros((42, solver.FRAME_SIZE), np.int64),
            np.zeros((1 << 12, solver.ROW_SIZE), np.int64),
            np.zeros(1, np.int64),
        ),
        worlds=new_block(at.STATE_END),
        trial=new_block(program.height),
        hidden=np.empty(40, np.int64),
        ways=np.empty((41, 11, 11, 11), np.int64),
        values=np.empty((10, worlds), np.int64),
        solved=np.empty(10, np.int64),
        no_log=NO_LOG,
    )


class Searcher(Player):
    steps_in, follows_rules = True, False

    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return policy._strategy.worlds > 0

    @property
    def reasons(self) -> dict[int, str]:
        return super().reasons | {BY_SEARCH: in_context("rule", "(search)").text}

    def blind_to(self, word: str) -> bool:
        return False

    def cards_weighed(self, rules: Rules) -> float:
        """It plays each card in its hand out to the deal's end, in every world."""
        left = range(1, settings_of(rules).tricks + 1)
        imagined = sum(min(tricks, rules.hand_size) * tricks * rules.players for tricks in left[1:])
        return (len(left) + self.strategy.worlds * imagined) * rules.players / 2

    def choose(self, block: StateBatch, lanes: Numbers) -> None:
        search_seat(self.strategy, block, lanes)


def prepared(strategy: Strategy, block: StateBatch, side: int, worlds: int) -> Search:
    """A search for a side that is to move, with what it knows probed into the block."""
    goal = Goal(_imagined(strategy, block.rules).chances, _PER_POINT, 0 if strategy.sings else 0b0101 << side)
    block.run(_knowledge(strategy, block.rules))
    return _search(_rollouts(strategy, block.rules, side), goal, worlds)


def known_states(strategy: Strategy, block: StateBatch, lanes: Numbers) -> Grid:
    """The games in these lanes, with no more of the score than the searcher has counted."""
    games = block.states(lanes)
    if not strategy.mind.score:
        games[:, at.SCORE : at.SCORE + 2] -= games[:, at.TAKEN : at.TAKEN + 2]
    return games


def search_seat(strategy: Strategy, block: StateBatch, lanes: Numbers) -> None:
    """Chooses by search in those lanes, which are all one side's. A forced card keeps the rule that names it."""
    legal = block.legal_actions()
    lanes = lanes[np.bitwise_count(legal[lanes]) > 1]
    if not len(lanes):
        return
    search = prepared(strategy, block, int(block.seats[lanes[0]]) % 2, strategy.worlds)
    best_card = entry(choosing.best_card)
    for lane, game, cards in zip(lanes, known_states(strategy, block, lanes), legal[lanes].tolist(), strict=True):
        card = best_card(search, block.settings, game, block.vueltas, block.cards_played, cards)
        block.choose(lane, card, BY_SEARCH)
