"""The player whose decisions a Python function makes, for a batch of turns at a time."""

from collections.abc import Callable, Set
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guinote.engine.errors import InputError, error_at, quoted
from guinote.engine.game import card_arrays
from guinote.engine.game.card_sets import SOTAS, with_reyes
from guinote.engine.game.cards import DECK, card_name, cards_in, parse_card
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import TUTES
from guinote.engine.kernel.opcodes import BY_PYTHON
from guinote.engine.kernel.structs import Numbers
from guinote.engine.messages import Message, in_context, message, within
from guinote.engine.play.state import StateBatch
from guinote.engine.players.interface import Player
from guinote.engine.players.net import NetPlayer
from guinote.engine.players.views import Turns, View, Views, views_of
from guinote.engine.policy.policy import Policy, expression_form
from guinote.engine.policy.python import Choose, failure, mark_of, recipe_under, return_line

_LEFT = -1  # in place of a column: the policy that is extended decides

_NOT_COLUMNS = message(
    "returned {given}. Return {rows} whole numbers, a column of `views.cards` for each row, as "
    "`views.legal.argmax(axis=1)` does."
)
_NOT_ONE_CARD = message(
    "returned a set of {cards} cards. Return one card in each row, as `views.lowest(views.legal)` does."
)
_NOT_TRUTHS = message("returned {given}. Return a bool array of shape ({rows},), a truth for each row.")
_BAD_COLUMN = message("returned {problem}. Return a column that is true in that row of `views.legal`: {legal}.")
_BAD_CARD = message("returned {problem}. Return one of `view.legal`: {legal}.")


class PythonPlayer(Player):
    steps_in = holds_gil = True
    follows_rules = takes_rules = False

    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return policy._function is not None

    @property
    def usual_games(self) -> int:
        return 100_000 if self._batched else super().usual_games

    @property
    def smallest_chunk(self) -> int:
        """A batched function pays for each call, so its small chunks would never look quick enough to grow."""
        return 8192 if self._batched else super().smallest_chunk

    @property
    def reasons(self) -> dict[int, str]:
        return self._base.reasons | {BY_PYTHON: in_context("rule", "(Python function)").text}

    def blind_to(self, word: str) -> bool:
        return False

    def check(self, rules: Rules) -> None:
        self._base.check(rules)

    def choose(self, states: StateBatch, rows: Numbers) -> None:
        choose, turns = self._function, Turns(states, rows, self.strategy)
        extends = mark_of(choose, "extends") is not None
        columns = self._ask(choose, turns, lambda answer: _columns(answer, turns, extends), _column)
        chosen = columns != _LEFT
        cards = card_arrays.kernel_cards(states.rules.figures)[turns.trumps[chosen], columns[chosen]]
        states.choose(rows[chosen], 1 << cards, BY_PYTHON)

    def declare(self, states: StateBatch, rows: Numbers, position: int) -> None:
        kind, recipes = "swap" if states.swapping else "sing", (self.policy._recipe, recipe_under(self._function))
        own, inherited = (expression_form(getattr(recipe, kind)) for recipe in recipes)
        if (decide := mark_of(self._function, kind)) is None or own != inherited:
            return  # an override has the last word
        offered = states.legal_actions(position)[rows] & ~TUTES
        wanted = np.zeros_like(offered)
        for card in cards_in(int(np.bitwise_or.reduce(offered))):
            asked = np.flatnonzero(offered >> card & 1)
            turns = Turns(states, rows[asked], self.strategy, position, with_reyes(1 << card & SOTAS))
            wanted[asked[self._ask(decide, turns, partial(_truths, len(asked)), _truth)]] |= 1 << card
        states.declare(rows, position, wanted)

    @property
    def _function(self) -> Choose:
        assert self.policy._function
        return self.policy._function.function

    @property
    def _batched(self) -> bool:
        return bool(mark_of(self._function, "batched"))

    @property
    def _base(self) -> Player:
        """The player that the kernel runs beneath it."""
        return (NetPlayer if NetPlayer.plays(self.policy) else Player)(self.policy)

    def _ask(
        self, decide: Choose, turns: Turns, read_batch: Callable[[NDArray[Any]], Any], read_row: Callable[..., int]
    ) -> NDArray[Any]:
        """The checked answer for each turn. A function that takes one turn is called for each row."""
        if not self._batched:
            views = enumerate(views_of(turns))
            return np.array([self._call(decide, view, partial(read_row, view), turns, row) for row, view in views])
        batch = Views(turns)
        try:
            return np.asarray(self._call(decide, batch, read_batch, turns))
        finally:
            batch._close()

    def _call(
        self, decide: Choose, view: View | Views, read: Callable[[Any], Any], turns: Turns, row: int | None = None
    ) -> Any:
        def place() -> Message:
            return within(self.policy.name, turns.when() if row is None else turns.place(row))

        try:
            answer = decide(view) if isinstance(view, View) else np.asarray(decide(view))
        except (Exception, SystemExit) as error:
            raise error_at(place(), failure(error)) from error
        try:
            return read(answer)
        except _BadAnswerError as bad:
            line = return_line(decide, replace(view) if isinstance(view, View) else Views(turns))
            in_row = bad.row is not None and within(
                self.policy.name, message("row {row}", row=bad.row), turns.place(bad.row)
            )
            raise error_at(in_row or place(), error_at(line, bad.problem)) from None


class _BadAnswerError(Exception):
    """What is wrong with an answer, and in which `row` of a batch."""

    def __init__(self, problem: Message, row: int | None = None) -> None:
        self.problem, self.row = problem, row


def _columns(answer: NDArray[Any], turns: Turns, extends: bool) -> NDArray[Any]:
    """A legal column for each row, or _LEFT, from columns or from sets of one card."""
    rows = len(turns.rows)
    if answer.dtype == np.bool_ and answer.shape == (rows, len(DECK)):
        sets = card_arrays.packed(answer)
        sizes = np.bitwise_count(sets)
        for row in np.flatnonzero(sizes > 1 if extends else sizes != 1)[:1].tolist():
            raise _BadAnswerError(_NOT_ONE_CARD(cards=int(sizes[row])), row)
        answer = np.where(sizes, np.bitwise_count(sets - 1).astype(np.int8), _LEFT)
    elif answer.dtype.kind not in "iu" or answer.shape != (rows,):
        raise _BadAnswerError(_NOT_COLUMNS(given=_described(answer), rows=rows))
    known = (answer >= 0) & (answer < len(DECK))
    cards = card_arrays.kernel_cards(turns.states.rules.figures)[turns.trumps, np.where(known, answer, 0)]
    allowed = known & (turns.states.legal_actions()[turns.rows] >> cards & 1 != 0) | (answer == _LEFT) & extends
    for row in np.flatnonzero(~allowed)[:1].tolist():
        if known[row]:
            card = message("column {column} ({card})", column=int(answer[row]), card=card_name(int(answer[row])))
            problem = _illegal(card, card_name(int(answer[row])) in turns.cards("hand", row).split())
        else:
            problem = message("{column}, which is not a column from 0 to 39", column=int(answer[row]))
        raise _BadAnswerError(_BAD_COLUMN(problem=problem, legal=turns.cards("legal", row)), row)
    return answer


def _column(view: View, answer: object) -> int:
    """That of a legal card, given by its name or, as by a picker, in a set of one."""
    if isinstance(answer, Set) and len(answer) == 1:
        [answer] = answer
    try:
        card = parse_card(answer)
    except InputError:
        problem = message("{given}, which is not a card", given=quoted(answer))
    else:
        if (name := card_name(card)) in view.legal:
            return card
        problem = _illegal(name, name in view.hand)
    raise _BadAnswerError(_BAD_CARD(problem=problem, legal=" ".join(view.legal)))


def _illegal(card: Message | str, held: bool) -> Message:
    if held:
        return message("{card}, which is not legal here", card=card)
    return message("{card}, which is not in the hand", card=card)


def _truths(rows: int, answer: NDArray[Any]) -> NDArray[np.bool_]:
    """As in the policy language, a set is true unless it is empty."""
    if answer.dtype != np.bool_ or answer.shape not in ((), (rows,), (rows, len(DECK))):
        raise _BadAnswerError(_NOT_TRUTHS(given=_described(answer), rows=rows))
    return np.broadcast_to(answer.any(axis=1) if answer.ndim == 2 else answer, rows)


def _truth(_: View, answer: object) -> bool:
    if not isinstance(answer, bool | np.bool_ | Set):
        raise _BadAnswerError(
            message("returned {given}, which is not a truth. Return True or False.", given=quoted(answer))
        )
    return bool(answer)


def _described(answer: NDArray[Any]) -> Message | str:
    if answer.ndim:
        return message("an array of {type} of shape {shape}", type=answer.dtype, shape=answer.shape)
    return quoted(answer.item())
