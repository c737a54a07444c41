"""A table: the rules and who sits where. The engine's front door, which plays and traces its games."""

import threading
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from guinote.engine.compiler.programs import table_program
from guinote.engine.errors import InputError
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import TUTES
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.fast.deals import play_deals
from guinote.engine.messages import message
from guinote.engine.play.driver import Dealer, Round, Summary
from guinote.engine.play.state import StateBatch
from guinote.engine.play.traces import Trace, read_logs
from guinote.engine.players.interface import Player
from guinote.engine.players.kinds import player_of
from guinote.engine.players.repeatability import probe
from guinote.engine.policy.naming import Side, bundled_side
from guinote.engine.policy.policy import Policy


@dataclass(frozen=True)
class Table:
    """The rules, and who plays. Side 0 has the even seats."""

    rules: Rules
    sides: tuple[Side, Side]

    def __post_init__(self) -> None:
        for side in self.sides:
            if len(side.policies) > 1 and self.rules.players == 2:
                raise InputError(
                    message(
                        "{name} is a partnership, which needs four players. Name one policy a side.", name=side.name
                    )
                )
        for player in self.players:
            player.check(self.rules)
            probe(player.policy, partial(_fingerprints, self.rules))

    @property
    def players(self) -> list[Player]:
        return [player_of(policy) for side in self.sides for policy in side.policies]

    @property
    def needs_python(self) -> bool:
        return any(player.holds_gil for player in self.players)

    @property
    def slow(self) -> bool:
        """Whether it is played from Python a decision at a time."""
        return any(player.steps_in for player in self.players)

    @property
    def usual_games(self) -> int:
        return min(player.usual_games for player in self.players)


def prepare() -> None:
    """Compiles the kernel, or loads it, so that workers need not."""
    entry(play_deals)
    # Once it has freed one large block, glibc stops handing smaller ones back to the system. Chunks then reuse each
    # other's memory rather than fault it in afresh, which doubles the speed of traces.
    np.empty(31 << 20, np.uint8)


def play(table: Table, seed: int, games: range, mano: int = 0) -> Summary:
    """An array for each of `layout.SUMMARY`, with a value a game.

    Cards are dealt from `mano`, so 0 and 1 give the two games of a duplicate pair.
    """
    return dealer_of(table).play(seed, games, mano)


def _fingerprints(rules: Rules, policy: Policy, games: range) -> list[int]:
    """Not from the dealers that are shared, since this may be a copy of the policy."""
    dealer = new_dealer(Table(rules, (Side((policy,)), bundled_side("random"))))
    return list(dealer.play(0, games, 0)["fingerprint"].tolist())


def trace(table: Table, seed: int, games: range, mano: int = 0) -> tuple[Summary, Trace]:
    """The same games as `play`, with all that happened in them."""
    rounds: list[Round] = []
    summary = dealer_of(table).play(seed, games, mano, rounds)
    return summary, read_logs(rounds, games.start, table.rules.players)


_compiling = threading.Lock()


def dealer_of(table: Table) -> Dealer:
    with _compiling:  # a second thread would only repeat the work
        return _dealer_of(table)


def new_dealer(table: Table, keep: bool = False) -> Dealer:
    """Compiles the table's program, for a caller that will change it. Others share one through `dealer_of`."""
    sides = [[player_of(policy) for policy in side.policies] for side in table.sides]
    first, second = (tuple(player.strategy for player in side) for side in sides)
    program = table_program(table.rules, (first, second), remembering=table.slow, keep=keep)
    seats = [
        (number, partner if len(side) > 1 else None, player)
        for number, side in enumerate(sides)
        for partner, player in enumerate(side)
        if player.steps_in
    ]
    return Dealer(table.rules, program, partial(_overrule, seats) if seats else None)


_dealer_of = lru_cache(maxsize=64)(partial(new_dealer, keep=True))


def _overrule(seats: list[tuple[int, int | None, Player]], states: StateBatch) -> None:
    if not states.declaring:
        for side, partner, player in seats:
            if len(rows := states.unslipped(states.rows_of(side, partner))):
                player.choose(states, rows)
        return
    for position in range(0, states.rules.players, 2):
        offered = states.legal_actions(position) & ~TUTES
        for side, partner, player in seats if offered.any() else ():
            rows = states.rows_of(side, partner, position)
            if len(rows := rows[offered[rows] != 0]):
                player.declare(states, rows, position)
