"""Games between two sides: the engine's front door."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from guinote.engine.compiler.programs import table_program
from guinote.engine.errors import InputError
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY
from guinote.engine.kernel import batches
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.structs import Numbers
from guinote.engine.play.block import Block
from guinote.engine.play.driver import Dealer, Round, Summary
from guinote.engine.play.traces import Trace, read_logs
from guinote.engine.players.python_function import choose_in_python
from guinote.engine.players.search import search_seat
from guinote.engine.policy.naming import Side
from guinote.engine.policy.policy import Policy

# Writes its own CHOICE in the given lanes of a block, where it is the player to move.
Seat = Callable[[Block, Numbers], None]


@dataclass(frozen=True)
class Table:
    """The rules, and who plays. Side 0 has the even seats."""

    rules: Rules
    sides: tuple[Side, Side]

    def __post_init__(self) -> None:
        for side in self.sides:
            if len(side.policies) > 1 and self.rules.players == 2:
                raise InputError(f"{side.name} is a partnership, which needs four players. Name one policy a side.")

    @property
    def needs_python(self) -> bool:
        return any(policy._function for side in self.sides for policy in side.policies)

    @property
    def slow(self) -> bool:
        return self.needs_python or any(policy._strategy.worlds for side in self.sides for policy in side.policies)


def prepare() -> None:
    """Compiles the kernel, or loads it, so that workers need not."""
    entry(batches.play_deals)
    # Once it has freed one large block, glibc stops handing smaller ones back to the system. Chunks then reuse each
    # other's memory rather than fault it in afresh, which doubles the speed of traces.
    np.empty(31 << 20, np.uint8)


def play(table: Table, seed: int, games: range, mano: int = 0) -> Summary:
    """An array for each of `layout.SUMMARY`, with a value a game.

    Cards are dealt from `mano`, so 0 and 1 give the two games of a duplicate pair.
    """
    return dealer_of(table).play(seed, games, mano)


def trace(table: Table, seed: int, games: range, mano: int = 0) -> tuple[Summary, Trace]:
    """The same games as `play`, with all that happened in them."""
    rounds: list[Round] = []
    summary = dealer_of(table).play(seed, games, mano, rounds)
    return summary, read_logs(rounds, games.start, table.rules.players)


def lanes_of(block: Block, side: int, partner: int | None = None) -> Numbers:
    """The unfinished lanes in which a side, or one of the two in its partnership, is to move."""
    seats = block.seats
    theirs = (block.columns[at.WINNER] == NOBODY) & (seats % 2 == side)
    if partner is not None:
        theirs &= partner_at(seats, block.columns[at.SEATING]) == partner
    return np.flatnonzero(theirs)


def partner_at(seat: Numbers, seating: Numbers) -> Numbers:
    """Which of a mixed partnership, 0 or 1, has a seat. `seating` is twice the game's number, less its first mano."""
    return (seat + seating) // 2 % 2


_compiling = threading.Lock()


def dealer_of(table: Table) -> Dealer:
    with _compiling:  # a second thread would only repeat the work
        return _dealer_of(table)


@lru_cache(maxsize=2048)  # a tournament comes back to each of its tables for every chunk
def _dealer_of(table: Table) -> Dealer:
    first, second = (tuple(policy._strategy for policy in side.policies) for side in table.sides)
    program = table_program(table.rules, (first, second), remembering=table.slow)
    seats = [
        (number, partner if len(side.policies) > 1 else None, seat)
        for number, side in enumerate(table.sides)
        for partner, policy in enumerate(side.policies)
        if (seat := _seat(policy))
    ]
    return Dealer(table.rules, program, partial(_overrule, seats) if seats else None)


def _seat(policy: Policy) -> Seat | None:
    if policy._function:
        return partial(choose_in_python, policy)
    return partial(search_seat, policy._strategy) if policy._strategy.worlds else None


def _overrule(seats: list[tuple[int, int | None, Seat]], block: Block) -> None:
    for side, partner, seat in seats:
        if len(lanes := lanes_of(block, side, partner)):
            seat(block, lanes)
