"""The player whose decisions a Python function makes, a turn at a time, between the kernel's steps."""

from collections.abc import Callable, Set
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.engine.errors import InputError, error_at, quoted
from guinote.engine.game.card_sets import SOTAS, with_reyes
from guinote.engine.game.cards import card_name, cards_in, parse_card
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import TUTES
from guinote.engine.kernel.layout import SWAPPING
from guinote.engine.kernel.opcodes import BY_PYTHON
from guinote.engine.kernel.structs import Numbers
from guinote.engine.messages import Message, in_context, message, within
from guinote.engine.play.state import StateBatch
from guinote.engine.players.interface import Player
from guinote.engine.players.turns import Turns
from guinote.engine.players.view import View, views_of
from guinote.engine.policy.policy import Policy, expression_form
from guinote.engine.policy.python import failure, mark_of, recipe_under, return_line

Decide = Callable[[Any], Any]


class PythonPlayer(Player):
    steps_in = holds_gil = True
    follows_rules = takes_rules = False

    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return policy._function is not None

    @property
    def reasons(self) -> dict[int, str]:
        return super().reasons | {BY_PYTHON: in_context("rule", "(Python function)").text}

    def blind_to(self, word: str) -> bool:
        return False

    def cards_weighed(self, rules: Rules) -> None:
        return None

    def choose(self, block: StateBatch, lanes: Numbers) -> None:
        cards = self._ask_each(self._function, Turns(block, lanes, self.strategy), _legal_card)
        block.choose(lanes, 1 << np.array(cards, np.int64), BY_PYTHON)

    def declare(self, block: StateBatch, lanes: Numbers, position: int) -> None:
        kind = "swap" if block.moment == SWAPPING else "sing"
        decide = mark_of(self._function, kind)
        own, under = (
            expression_form(getattr(each, kind)) for each in (self.policy._recipe, recipe_under(self._function))
        )
        if decide is None or own != under:
            return  # an override has the last word
        offered = block.legal_actions(position)[lanes] & ~TUTES
        wanted = np.zeros_like(offered)
        for card in cards_in(int(np.bitwise_or.reduce(offered))):
            rows = np.flatnonzero(offered >> card & 1)
            turns = Turns(block, lanes[rows], self.strategy, position, with_reyes(1 << card & SOTAS))
            wanted[rows[self._truths(decide, turns)]] |= 1 << card
        block.declare(lanes, position, wanted)

    @property
    def _function(self) -> Decide:
        assert self.policy._function
        return self.policy._function.function

    def _truths(self, decide: Decide, turns: Turns) -> NDArray[np.bool_]:
        return np.array(self._ask_each(decide, turns, _truth), np.bool_)

    def _ask_each(self, decide: Decide, turns: Turns, read: Callable[[object, View], int | Message]) -> list[int]:
        answers = []
        for row, view in enumerate(views_of(turns)):
            try:
                answer = decide(view)
            except (Exception, SystemExit) as error:
                raise error_at(within(self.policy.name, turns.place(row)), failure(error)) from error
            if isinstance(understood := read(answer, view), Message):
                problem = error_at(return_line(decide, replace(view)), understood)
                raise error_at(within(self.policy.name, turns.place(row)), problem)
            answers.append(understood)
        return answers


def _legal_card(answer: object, view: View) -> int | Message:
    """The kernel card given by its name or, as by a picker, in a set of one; or else what is wrong with it."""
    if isinstance(answer, Set) and len(answer) == 1:
        [answer] = answer
    try:
        card = parse_card(answer)
    except InputError:
        problem = message("{given}, which is not a card", given=quoted(answer))
    else:
        if (name := card_name(card)) in view.legal:
            return view._cards.kernel[card]
        problem = (
            message("{card}, which is not legal here", card=name)
            if name in view.hand
            else message("{card}, which is not in the hand", card=name)
        )
    return message(
        "returned {problem}. Return one of `view.legal`: {legal}.", problem=problem, legal=" ".join(view.legal)
    )


def _truth(answer: object, _: View) -> int | Message:
    """As in the policy language, a set is true unless it is empty."""
    if isinstance(answer, bool | np.bool_ | Set):
        return bool(answer)
    return message("returned {given}, which is not a truth. Return True or False.", given=quoted(answer))
