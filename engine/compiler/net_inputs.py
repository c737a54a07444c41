"""Lowers a net's inputs. They are words of the language, so a net is shown only what its player's memory holds."""

from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from guinote.engine.compiler.graph import EMPTY, Value, column
from guinote.engine.compiler.lowering import Evaluator, Lowering
from guinote.engine.compiler.syntax import CheckedNet, Expr, Kind
from guinote.engine.compiler.words import Clock
from guinote.engine.errors import InputError, shortened
from guinote.engine.game.card_sets import ALL_CARDS
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.options import written
from guinote.engine.kernel import layout
from guinote.engine.kernel.layout import SINGING, SWAPPING
from guinote.engine.kernel.net import layout as net
from guinote.engine.kernel.structs import Grid
from guinote.engine.messages import message


class NetInputs:
    """What one strategy's net is asked and shown under one set of rules."""

    def __init__(self, lowering: Lowering, checked: CheckedNet) -> None:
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

    @cached_property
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
                        raise InputError(
                            message(
                                "{name}: the net is damaged: its input `{text}` cannot be worked out. Copy it again, "
                                "or make one with `guinote train`.",
                                name=self.net.name,
                                text=shortened(text),
                            )
                        )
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
