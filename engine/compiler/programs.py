"""Whole programs for the kernel: one that seats strategies at a table, and probes that report values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from guinote.engine.compiler.assembly import Assembler, Outputs, filled
from guinote.engine.compiler.graph import EMPTY, SIDE_1_LEADS, TRUE, Value, add, column, either, select
from guinote.engine.compiler.lowering import Evaluator, Lowering
from guinote.engine.compiler.syntax import CheckedNet, Expr, Kind, Strategy
from guinote.engine.compiler.viewpoint import LATE_OPTIONS
from guinote.engine.compiler.words import Clock
from guinote.engine.errors import InputError, shortened
from guinote.engine.game.card_sets import ALL_CARDS, SEVEN_OF_TRUMPS
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import TUTES
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.options import written
from guinote.engine.kernel import layout
from guinote.engine.kernel.layout import SINGING, SWAPPING
from guinote.engine.kernel.net import layout as net
from guinote.engine.kernel.structs import NO_NETS, Grid, Nets, Program
from guinote.engine.nets.file import BAD_INPUT, Net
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


@lru_cache(maxsize=256)  # a strategy is known by its identity
def _with_only(strategy: Strategy, checked: CheckedNet | None) -> Strategy:
    return replace(strategy, nets=(checked,)) if checked and len(strategy.nets) > 1 else strategy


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
    first, second = (tuple(_with_only(each, each.net_for(rules)) for each in side) for side in seating)
    seating = first, second
    usual = rules.replace(**{name: getattr(Rules, name) for name in LATE_OPTIONS})
    code = (_kept_code if keep else _code)(usual, seating, remembering, within)
    return filled(code, [getattr(rules, name) for name in LATE_OPTIONS])._replace(nets=_packed_nets(rules, seating))


def _code(rules: Rules, seating: Seating, remembering: bool, within: Within | None) -> Program:
    table = _Seats(rules, seating)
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


class _Seats:
    """The strategies at a table, and which of them a lane listens to."""

    def __init__(self, rules: Rules, seating: Seating) -> None:
        self._players = rules.players
        self._sides = [[lowering_of(strategy, rules, late=True) for strategy in side] for side in seating]
        self.nets = {strategy: NetInputs(lowering_of(strategy, rules, late=True)) for strategy in net_seats(seating)}
        self._banks: dict[object, list[tuple[int, Value]]] = {}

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
            for seat, (strategy, inputs) in enumerate(self.nets.items(), 1):
                shown[strategy][net.ASKED] = inputs.question(now, moment, position) | seat << net.SEAT_SHIFT
            key = position, *(value for columns in shown.values() for value in columns.values())
            if key not in self._banks:  # few inputs change from trick to trick
                # A lane without a net takes any net's inputs, which saves choosing.
                anyones = {place: value for columns in shown.values() for place, value in columns.items()}
                self._banks[key] = [
                    (place, self.seated(partial(_shown, shown, place, otherwise), now, position))
                    for place, otherwise in (anyones | {net.ASKED: EMPTY}).items()
                ]
            outputs += ((net.FIRST_BANK + number * net.BANK + place, value) for place, value in self._banks[key])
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
    inputs = NetInputs(Lowering(strategy, rules))
    return inputs.net, inputs.shared_rows()


def _shown(
    shown: dict[Strategy, dict[int, Value]], place: int, otherwise: Value, lowering: Lowering, *_: object
) -> Value:
    return shown.get(lowering.strategy, {}).get(place, otherwise)


class NetInputs:
    """What a strategy's one net is asked and shown. Inputs are words, so it sees only what its player's mind holds."""

    def __init__(self, lowering: Lowering) -> None:
        [checked] = lowering.strategy.nets
        self._lowering, self._checked, self.net = lowering, checked, checked.net
        self._settings = settings_of(lowering.rules)

    def _evaluator(self, now: Clock, moment: int, position: int) -> Evaluator:
        return self._lowering.at(now, position, playing=moment < SWAPPING)

    def question(self, now: Clock, moment: int, position: int) -> Value:
        """The legal cards, or the cards that stand for the declarations that are open and left to the net."""
        me, left = self._evaluator(now, moment, position).me, self._lowering.strategy.net_declares
        if moment < SWAPPING:
            return me.legal
        return column(layout.OPEN) & me.hand if ("swap" if moment == SWAPPING else "sing") in left else EMPTY

    def columns(self, now: Clock, moment: int, position: int) -> dict[int, Value]:
        """The planes and numbers, by their places in a bank."""
        evaluator = self._evaluator(now, moment, position)
        planes = (evaluator.value(expr, now) & ALL_CARDS for expr in self._checked.planes)
        numbers = (_number(evaluator, expr, now) for expr in self._checked.numbers)
        return dict([*enumerate(planes, net.PLANES), *enumerate(numbers, net.NUMBERS)])

    def shared_rows(self) -> Grid:
        """For each situation, how many rows all lanes share, and which."""
        inputs, players = self.net.header.inputs, self._settings.players
        *firsts, first_flag = inputs.first_rows[len(inputs.numbers) :]
        facts = self._facts()
        flags = [row for row, flag in enumerate(inputs.flags, first_flag) if flag in facts]
        situations = [(moment, moment, moment) for moment in range(players)]
        situations += [(moment + at, moment, at) for moment in (SWAPPING, SINGING) for at in range(0, players, 2)]
        shared = np.zeros((2, 20, net.SITUATIONS, 1 + net.MOST_SETTINGS), np.int64)
        for vueltas, trick in np.ndindex(2, self._settings.tricks):
            now = Clock(trick, bool(vueltas))
            for situation, moment, position in situations:
                rows = [*flags, inputs.rows - 3 + max(moment - SWAPPING + 1, 0)]
                for expr, (text, low, high), first in zip(self._checked.settings, inputs.settings, firsts, strict=True):
                    if (value := _number(self._evaluator(now, moment, position), expr, now).known) is None:
                        raise InputError(BAD_INPUT(name=self.net.name, text=shortened(text)))
                    rows.append(first + min(max(value, low), high) - low)
                shared[vueltas, trick, situation, : 1 + len(rows)] = len(rows), *rows
        return shared.reshape(-1, shared.shape[-1])

    def _facts(self) -> set[str]:
        mind = self._lowering.strategy.mind
        facts: dict[str, Any] = {"memory": mind.memory, "forgets": mind.forget > 0, "score": mind.score}
        facts |= asdict(self._lowering.rules)
        return {f"{name}={written(value)}" for name, value in facts.items()}


def _number(evaluator: Evaluator, expr: Expr, now: Clock) -> Value:
    value = evaluator.value(expr, now)
    return value & 1 if expr.kind is Kind.TRUTH else value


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
