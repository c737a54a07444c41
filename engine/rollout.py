"""Rollouts: each of some actions is taken in the same states, and the deal is played to its end."""

import threading
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.kernel import layout as at, rollout as kernel
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.search.deal_value import CERTAIN
from guinote.engine.kernel.structs import Grid, Numbers, Program, Summaries, new_block
from guinote.engine.play.driver import Dealer
from guinote.engine.play.state import NO_LOG, StateBatch
from guinote.engine.play.vueltas_odds import vueltas_chances
from guinote.engine.players.net import default_policy
from guinote.engine.policy.naming import Side, side
from guinote.engine.table import Table, dealer_of

SKIP = -1  # in place of an action
_NET_DEALS = 12_288  # for the table of the vueltas, which is waited for and which a net is slow to fill

Small = NDArray[np.int16]


class Endings(NamedTuple):
    """How some deals ended. `columns` has a row for each column of `layout` that is carried from deal to deal."""

    columns: Small

    @classmethod
    def of(cls, states: StateBatch, trick_winners: Numbers | None = None) -> "Endings":
        seats = states.leaders if trick_winners is None else trick_winners, states.leaders
        return cls(np.array([*(states[column] for column in range(at.CARRIED_END)), *seats], np.int16))

    @property
    def winners(self) -> Small:
        """The side that has won the game, or NOBODY."""
        return np.asarray(self.columns[at.WINNER])

    @property
    def scores(self) -> Small:
        """By side first."""
        return self.columns[at.SCORE : at.SCORE + 2]

    @property
    def tricks(self) -> Small:
        """Those of the whole game."""
        return np.asarray(self.columns[at.TRICKS])

    @property
    def trick_winners(self) -> Small:
        """The seat that took the trick in which the action was taken."""
        return np.asarray(self.columns[kernel.TRICK_WINNER])

    @property
    def last_winners(self) -> Small:
        """The seat that took the last trick, where the deal went so far."""
        return np.asarray(self.columns[kernel.LAST_WINNER])

    def chances(self, vueltas: Grid) -> NDArray[np.float64]:
        """Side 0's chance of the game, given a table of `vueltas_chances`."""
        needs, mano = np.maximum(len(vueltas) - 2 - self.scores, 0), self.columns[at.NEXT_MANO] % 2
        of_mano = vueltas[np.where(mano, needs[1], needs[0]), np.where(mano, needs[0], needs[1])] / CERTAIN
        return np.where(self.winners == NOBODY, np.where(mano, 1 - of_mano, of_mano), self.winners == 0)


def rollout(states: StateBatch, actions: Grid, policy: Dealer, *, winners_only: bool = False) -> Endings:
    """What follows `actions[choice, row]`, in arrays of that shape. An action repeated in a row is played once.

    With `winners_only`, a game may end as soon as its winner is certain, with the score as it stands.
    """
    new = actions != SKIP
    twins = [(one, later, actions[one] == actions[later]) for later in range(len(new)) for one in range(later)]
    for _, later, same in twins:
        new[later] &= ~same
    places = np.flatnonzero(new)
    play = _stepped if policy.overrule or states.ended else partial(_compiled, conceding=winners_only)
    columns = np.zeros((kernel.ENDING_SIZE, *actions.shape), np.int16)
    if len(places):
        columns.reshape(len(columns), -1)[:, places] = play(states, places % len(states), actions.take(places), policy)
    for one, later, same in twins:
        np.copyto(columns[:, later], columns[:, one], where=same)
    return Endings(columns)


def _compiled(states: StateBatch, rows: Numbers, actions: Numbers, policy: Dealer, conceding: bool) -> Summaries:
    endings, now = np.empty((kernel.ENDING_SIZE, len(rows)), np.int16), (states.vueltas, states.trick, states.moment)
    block, program = new_block(policy.program.height), policy.program
    entry(kernel.roll_out)(
        states.source(rows), actions, endings, block, program, states.settings, *now, conceding, NO_LOG
    )
    return endings


def _stepped(states: StateBatch, rows: Numbers, actions: Numbers, policy: Dealer) -> Summaries:
    forks = states.take(rows).under(policy.program)
    if not forks.ended:
        forks.step(actions)
    policy.play_on(forks, states.trick + 1)
    trick_winners = forks.leaders
    policy.play_on(forks)
    return Endings.of(forks, trick_winners).columns


@cache
def _bundled(name: str) -> Side:
    """Always the same object, so that the engine keeps what it has compiled and measured for it."""
    return side(name)


@dataclass(frozen=True)
class RolloutPolicy:
    """Plays all seats in the rollouts of advice. A searcher does so by its rules or its net."""

    rules: Rules
    side: Side

    @classmethod
    def of(cls, rules: Rules, chosen: Side | None = None, quiet: bool = False) -> "RolloutPolicy":
        """Where none is chosen, the default for these rules."""
        return cls(rules, chosen or _bundled(default_policy(rules, quiet=quiet)))

    @property
    def table(self) -> Table:
        return _table(self)

    @property
    def compiled(self) -> bool:
        """Whether the kernel's program plays its cards. Otherwise it is asked for each, which is slow."""
        return all(player.takes_rules for player in self.table.players)

    @property
    def dealer(self) -> Dealer:
        dealer = dealer_of(self.table)
        return dealer._replace(overrule=None) if self.compiled else dealer

    @property
    def model(self) -> Program:
        """A fast program that stands for it, where millions of cards are needed."""
        return (self if self.compiled else RolloutPolicy.of(self.rules, quiet=True)).dealer.program

    @property
    def odds(self) -> tuple[Grid, int]:
        """See `vueltas_chances`."""
        with _measuring:
            return _odds(self if self.compiled else RolloutPolicy.of(self.rules, quiet=True))

    @property
    def silent(self) -> int:
        return 0 if any(player.strategy.sings for player in self.table.players) else 0b1111


_measuring = threading.Lock()


@lru_cache(maxsize=32)
def _table(policy: RolloutPolicy) -> Table:
    return Table(policy.rules, (policy.side, policy.side))


@lru_cache(maxsize=32)
def _odds(policy: RolloutPolicy) -> tuple[Grid, int]:
    if any(player.strategy.nets for player in policy.table.players):
        return vueltas_chances(policy.dealer, _NET_DEALS)
    return vueltas_chances(policy.dealer)
