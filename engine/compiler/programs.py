"""Whole programs for the kernel: one that seats strategies at a table, and probes that report values."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from guinote.engine.compiler.assembly import Assembler
from guinote.engine.compiler.graph import Value, add, column, select
from guinote.engine.compiler.lowering import Lowering
from guinote.engine.compiler.syntax import Strategy
from guinote.engine.compiler.words import Clock
from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS
from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout
from guinote.engine.kernel.layout import SINGING, SWAPPING
from guinote.engine.kernel.structs import Program

Seating = tuple[tuple[Strategy, ...], tuple[Strategy, ...]]  # for each side, one strategy or a mixed partnership


@lru_cache(maxsize=16)
def lowering_of(strategy: Strategy, rules: Rules) -> Lowering:
    """Kept, because the same rival sits at table after table."""
    return Lowering(strategy, rules)


def _clocks(rules: Rules) -> Iterator[Clock]:
    for vueltas in (False, True):
        for trick in range(settings_of(rules).tricks):
            yield Clock(trick, vueltas)


def table_program(rules: Rules, seating: Seating, remembering: bool = False) -> Program:
    """Every strategy runs on every lane, and each lane takes the decision of the one whose turn it is there."""
    sides = [[lowering_of(strategy, rules) for strategy in side] for side in seating]

    def seated(decision: Callable[[Lowering, Clock, int], Value], now: Clock, position: int) -> Value:
        second = add(column(layout.LEADER), column(layout.SEATING), position) & 2
        by_side = [
            select(second, decision(side[-1], now, position), decision(side[0], now, position)) for side in sides
        ]
        return select(column(layout.LEADER) & 1, by_side[1 - position % 2], by_side[position % 2])

    assembler = Assembler()
    partner = rules.players - 2  # with two players, the winner again
    for now in _clocks(rules):
        for position in range(rules.players):
            assembler.add(now.vueltas, now.trick, position, ((layout.CHOICE, seated(Lowering.choice, now, position)),))
        hand = column(layout.HAND)
        swaps = select(hand & SEVEN_OF_TRUMPS, seated(Lowering.swaps, now, 0), seated(Lowering.swaps, now, partner))
        assembler.add(now.vueltas, now.trick, SWAPPING, ((layout.WILL_SWAP, swaps),))
        winner, other = seated(Lowering.sings, now, 0), seated(Lowering.sings, now, partner)
        sings = winner if winner == other else winner & hand | other & ~hand
        assembler.add(now.vueltas, now.trick, SINGING, ((layout.WILL_SING, sings),))
    return assembler.program(remembering)


def probe_program(rules: Rules, values: Callable[[Clock, int], Sequence[Value]]) -> Program:
    """Leaves `values(clock, position)` in the columns from REGISTERS on, for the player about to play a card."""
    assembler = Assembler(outputs=len(values(Clock(0, False), 0)))
    for now in _clocks(rules):
        for position in range(rules.players):
            assembler.add(now.vueltas, now.trick, position, tuple(enumerate(values(now, position), layout.REGISTERS)))
    return assembler.program()
