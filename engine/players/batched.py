"""The player whose decisions a vectorised Python function makes, for thousands of turns in a call."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.engine.errors import InputError, error_at, quoted
from guinote.engine.game import card_arrays
from guinote.engine.game.cards import DECK
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.opcodes import BY_PYTHON
from guinote.engine.kernel.structs import Numbers
from guinote.engine.messages import Message, message, within
from guinote.engine.play.state import StateBatch
from guinote.engine.players.batched_view import Views
from guinote.engine.players.interface import Player
from guinote.engine.players.net import NetPlayer
from guinote.engine.players.python_function import Decide, PythonPlayer
from guinote.engine.players.turns import Turns
from guinote.engine.policy.policy import Policy
from guinote.engine.policy.python import failure, mark_of, return_line

_LEFT = -1  # in place of a column: the policy that is extended decides


class BatchedPlayer(PythonPlayer):
    takes_stacks = True

    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return policy._function is not None and bool(mark_of(policy._function.function, "batched"))

    @property
    def usual_games(self) -> int:
        return 100_000

    @property
    def reasons(self) -> dict[int, str]:
        return self._base.reasons | super().reasons

    def check(self, rules: Rules) -> None:
        self._base.check(rules)

    def choose(self, block: StateBatch, lanes: Numbers) -> None:
        choose, turns = self._function, Turns(block, lanes, self.strategy)
        extends = mark_of(choose, "extends") is not None
        columns = self._columns(choose, turns, extends)
        known = (columns >= 0) & (columns < len(DECK))
        cards = 1 << card_arrays.kernel_cards(block.rules.figures)[turns.trumps, np.where(known, columns, 0)]
        legal = known & (block.legal_actions()[lanes] & cards != 0)
        if not legal.all():
            if len(wrong := np.flatnonzero(~legal & (columns != _LEFT) if extends else ~legal)):
                row = int(wrong[0])
                raise self._refusal(choose, turns, _illegal(int(columns[row]), turns, row), row)
            lanes, cards = lanes[legal], cards[legal]
        block.choose(lanes, cards, BY_PYTHON)

    @property
    def _base(self) -> Player:
        """The player that the kernel runs beneath it."""
        return (NetPlayer if NetPlayer.plays(self.policy) else Player)(self.policy)

    def _columns(self, choose: Decide, turns: Turns, extends: bool) -> NDArray[Any]:
        """What it returns, as a whole number for each row."""
        answer, rows = self._ask(choose, turns), len(turns.lanes)
        if answer.dtype.kind in "iu" and answer.shape == (rows,):
            return answer
        if answer.dtype != np.bool_ or answer.shape != (rows, len(DECK)):
            raise self._refusal(
                choose,
                turns,
                message(
                    "returned {given}. Return {rows} whole numbers, a column of `views.cards` for each row, as "
                    "`views.legal.argmax(axis=1)` does.",
                    given=_described(answer),
                    rows=rows,
                ),
            )
        sets = card_arrays.packed(answer)
        sizes = np.bitwise_count(sets)
        if len(wrong := np.flatnonzero(sizes > 1 if extends else sizes != 1)):
            row = int(wrong[0])
            raise self._refusal(
                choose,
                turns,
                message(
                    "returned a set of {cards} cards. Return one card in each row, as `views.lowest(views.legal)` "
                    "does.",
                    cards=int(sizes[row]),
                ),
                row,
            )
        return np.where(sizes, np.bitwise_count(sets - 1).astype(np.int8), _LEFT)

    def _truths(self, decide: Decide, turns: Turns) -> NDArray[np.bool_]:
        answer, rows = self._ask(decide, turns), len(turns.lanes)
        if answer.dtype != np.bool_ or answer.shape not in ((), (rows,), (rows, len(DECK))):
            raise self._refusal(
                decide,
                turns,
                message(
                    "returned {given}. Return a bool array of shape ({rows},), a truth for each row.",
                    given=_described(answer),
                    rows=rows,
                ),
            )
        return np.broadcast_to(answer.any(axis=1) if answer.ndim == 2 else answer, rows)

    def _ask(self, decide: Decide, turns: Turns) -> NDArray[Any]:
        views = Views(turns)
        try:
            return np.asarray(decide(views))
        except (Exception, SystemExit) as error:
            raise error_at(within(self.policy.name, turns.when()), failure(error)) from error
        finally:
            views._close()

    def _refusal(self, decide: Decide, turns: Turns, problem: Message, row: int | None = None) -> InputError:
        places = [turns.when()] if row is None else [message("row {row}", row=row), turns.place(row)]
        return error_at(within(self.policy.name, *places), error_at(return_line(decide, Views(turns)), problem))


def _illegal(column: int, turns: Turns, row: int) -> Message:
    if column not in DECK:
        problem = message("{column}, which is not a column from 0 to 39", column=column)
    else:
        name = Views.cards[column]
        held, card = (
            name in turns.cards("hand", row).split(),
            message("column {column} ({card})", column=column, card=name),
        )
        problem = (
            message("{card}, which is not legal here", card=card)
            if held
            else message("{card}, which is not in the hand", card=card)
        )
    return message(
        "returned {problem}. Return a column that is true in that row of `views.legal`: {legal}.",
        problem=problem,
        legal=turns.cards("legal", row),
    )


def _described(answer: NDArray[Any]) -> Message | str:
    return (
        message("an array of {type} of shape {shape}", type=answer.dtype, shape=answer.shape)
        if answer.ndim
        else quoted(answer.item())
    )
