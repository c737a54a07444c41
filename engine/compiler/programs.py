"""Whole programs for the kernel: one that seats strategies at a table, and probes that report values."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from guinote.engine.compiler.assembly import Assembler, Outputs, filled
from guinote.engine.compiler.graph import EMPTY, SIDE_1_LEADS, TRUE, Value, add, column, either, select
from guinote.engine.compiler.lowering import Lowering
from guinote.engine.compiler.net_inputs import NetInputs
from guinote.engine.compiler.syntax import Strategy
from guinote.engine.compiler.viewpoint import LATE_OPTIONS
from guinote.engine.compiler.words import Clock
from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import TUTES
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout
from guinote.engine.kernel.layout import SINGING, SWAPPING
from guinote.engine.kernel.net import layout as net
from guinote.engine.kernel.structs import NO_NETS, Grid, Nets, Program
from guinote.engine.nets.file import Net
from guinote.engine.nets.packing import seated

Seating = tuple[tuple[Strategy, ...], tuple[Strategy, ...]]  # for each side, one strategy or a mixed partnership
Within = Callable[[Lowering, Clock, int], Value]


@lru_cache(maxsize=16)
def lowering_of(strategy: Strategy, rules: Rules, late: bool = False) -> Lowering:
    """Kept, because the same rival sits at table after table."""
    return Lowering(strategy, rules, late)


def _clocks(rules: Rules) -> Iterator[Clock]:
    for vueltas in (False, True):
        for trick in range(settings_of(rules).tricks):
            yield Clock(trick, vueltas)


def _net_inputs(lowering: Lowering) -> NetInputs:
    checked = lowering.strategy.net_for(lowering.rules)
    assert checked
    return NetInputs(lowering, checked)


def net_seats(seating: Seating) -> list[Strategy]:
    """The strategies that have nets, in the order of `Nets.seats`."""
    return list(dict.fromkeys(strategy for side in seating for strategy in side if strategy.nets))


def table_program(
    rules: Rules,
    seating: Seating,
    remembering: bool = False,
    within: Within | None = None,
    keep: bool = False,
) -> Program:
    """Every strategy runs on every lane, and each lane takes the decision of the one whose turn it is there.

    `within(lowering, clock, position)` narrows the mover's candidates, wherever that leaves any. With `keep`, the code
    is kept for this seating's next table.
    """
    usual = rules.replace(**{name: getattr(Rules, name) for name in LATE_OPTIONS})
    code = (_kept_code if keep else _code)(usual, seating, remembering, within)
    return filled(code, [getattr(rules, name) for name in LATE_OPTIONS])._replace(nets=_packed_nets(rules, seating))


def _code(rules: Rules, seating: Seating, remembering: bool, within: Within | None) -> Program:
    table = _Table(rules, seating)
    assembler = Assembler(outputs=2 * net.BANK if table.nets else 0)
    partner = rules.players - 2  # with two players, the winner again

    def choice(lowering: Lowering, now: Clock, position: int) -> Value:
        return lowering.choice(now, position, within=within(lowering, now, position) if within else TRUE)

    for now in _clocks(rules):
        decisions = {at: table.seated(choice, now, at) for at in range(rules.players)}
        hand = column(layout.HAND)
        swaps = (table.seated(Lowering.swaps, now, position) for position in (0, partner))
        decisions[SWAPPING] = select(hand & SEVEN_OF_TRUMPS, *swaps)
        winner, other = (table.seated(Lowering.sings, now, position) for position in (0, partner))
        sings = winner if winner == other else winner & hand | other & ~hand
        decisions[SINGING] = sings | TUTES if rules.tute else sings
        for moment, decision in decisions.items():
            assembler.add(now.vueltas, now.trick, moment, ((layout.CHOICE, decision),), table.questions(now, moment))
    return assembler.program(remembering, bool(table.nets))


_kept_code = lru_cache(maxsize=1024)(_code)  # a tournament comes back to each of its tables for every chunk


class _Table:
    """The strategies at a table, and which of them a lane listens to."""

    def __init__(self, rules: Rules, seating: Seating) -> None:
        self._players = rules.players
        self._sides = [[lowering_of(strategy, rules, late=True) for strategy in side] for side in seating]
        self.nets = {strategy: _net_inputs(lowering_of(strategy, rules, late=True)) for strategy in net_seats(seating)}

    def seated(self, decision: Callable[[Lowering, Clock, int], Value], now: Clock, position: int) -> Value:
        second = add(column(layout.LEADER), column(layout.SEATING), position) & 2
        by_side = [
            select(second, decision(side[-1], now, position), decision(side[0], now, position)) for side in self._sides
        ]
        return either(SIDE_1_LEADS, by_side[1 - position % 2], by_side[position % 2])

    def questions(self, now: Clock, moment: int) -> Outputs:
        """The banks' columns, for whichever net sits at the position asked in each lane."""
        if not self.nets:
            return ()
        outputs: list[tuple[int, Value]] = []
        for number, position in enumerate([moment] if moment < SWAPPING else range(0, self._players, 2)):
            shown = {strategy: inputs.columns(now, moment, position) for strategy, inputs in self.nets.items()}
            anyones = {place: value for columns in shown.values() for place, value in columns.items()}
            for seat, (strategy, inputs) in enumerate(self.nets.items(), 1):
                shown[strategy][net.ASKED] = inputs.question(now, moment, position) | seat << net.SEAT_SHIFT
            # A lane without a net takes any net's inputs, which saves choosing.
            for place, otherwise in (anyones | {net.ASKED: EMPTY}).items():
                value = self.seated(partial(_shown, shown, place, otherwise), now, position)
                outputs.append((net.FIRST_BANK + number * net.BANK + place, value))
        return tuple(outputs)


def _packed_nets(rules: Rules, seating: Seating) -> Nets:
    if not (strategies := net_seats(seating)):
        return NO_NETS
    nets, shared = zip(*(_shared_rows(strategy, rules) for strategy in strategies), strict=True)
    weights, seats = seated(nets)
    planes = int(seats[:, net.PLANE_COUNT].max())
    return NO_NETS._replace(weights=weights, seats=seats, settings=np.array(shared), planes=planes)


@lru_cache(maxsize=48)  # all the entrants of a tournament
def _shared_rows(strategy: Strategy, rules: Rules) -> tuple[Net, Grid]:
    inputs = _net_inputs(Lowering(strategy, rules))
    return inputs.net, inputs.shared_rows


def _shown(
    shown: dict[Strategy, dict[int, Value]], place: int, otherwise: Value, lowering: Lowering, *_: object
) -> Value:
    return shown.get(lowering.strategy, {}).get(place, otherwise)


def probe_program(
    rules: Rules, values: Callable[[Clock, int], Sequence[Value]], declarer: int | None = None
) -> Program:
    """Leaves `values(clock, position)` in the columns from REGISTERS on, for the player about to play a card.

    With a `declarer`, it does so for that position at SWAPPING and SINGING instead.
    """
    moments = {at: at for at in range(rules.players)} if declarer is None else {SWAPPING: declarer, SINGING: declarer}
    assembler = Assembler(outputs=len(values(Clock(0, False), declarer or 0)))
    for now in _clocks(rules):
        for moment, position in moments.items():
            assembler.add(now.vueltas, now.trick, moment, tuple(enumerate(values(now, position), layout.REGISTERS)))
    return assembler.program()
