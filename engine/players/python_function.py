"""The player whose cards a Python function chooses, between the kernel's steps."""

from collections.abc import Set
from dataclasses import replace

from guinote.engine.errors import InputError, quoted
from guinote.engine.game.cards import card_name, parse_card, to_kernel
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.opcodes import BY_PYTHON
from guinote.engine.kernel.structs import Numbers
from guinote.engine.play.block import Block
from guinote.engine.players.interface import Player
from guinote.engine.players.view import View
from guinote.engine.policy.policy import Policy
from guinote.engine.policy.user_code import Choose, failure, return_line


class PythonPlayer(Player):
    steps_in = holds_gil = True
    follows_rules = takes_rules = False

    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return policy._function is not None

    @property
    def reasons(self) -> dict[int, str]:
        return super().reasons | {BY_PYTHON: "(Python function)"}

    def blind_to(self, word: str) -> bool:
        return False

    def cards_weighed(self, rules: Rules) -> None:
        return None

    def choose(self, block: Block, lanes: Numbers) -> None:
        _choose_in_python(self.policy, block, lanes)


def _choose_in_python(policy: Policy, block: Block, lanes: Numbers) -> None:
    """Ask the policy's function for the card of each of these lanes."""
    assert policy._function
    choose = policy._function.function
    words = block.words(policy._strategy)
    rows = zip(*(values[lanes].tolist() for values in words.values()), strict=True)
    for lane, row in zip(lanes.tolist(), rows, strict=True):
        trump, key = block.trumps[lane], block.keys[lane]
        view = View(block.rules, int(trump), dict(zip(words, row, strict=True)), f"{key} {block.step}")
        try:
            card = _legal_choice(choose, view)
        except InputError as error:
            raise InputError(f"{policy.name}, {_position(block, lane, view)}: {error}") from error.__cause__
        block.choose(lane, 1 << card, BY_PYTHON)


def _legal_choice(choose: Choose, view: View) -> int:
    """The kernel card that `choose` returns, by its name or, as a picker does, in a set of one."""
    try:
        answer: object = choose(view)
    except (Exception, SystemExit) as error:
        raise InputError(failure(error)) from error
    if isinstance(answer, Set) and len(answer) == 1:
        [answer] = answer
    try:
        card = parse_card(answer)
    except InputError:
        problem = f"{quoted(answer)}, which is not a card"
    else:
        if view._values["legal"] >> (chosen := to_kernel(card, view._trump)) & 1:
            return chosen
        reason = "is not legal here" if card_name(card) in view.hand else "is not in the hand"
        problem = f"{card_name(card)}, which {reason}"
    line = return_line(choose, replace(view))
    raise InputError(f"{line}: returned {problem}. Return one of `view.legal`: {' '.join(view.legal)}.")


def _position(block: Block, lane: int, view: View) -> str:
    return (
        f"game {block.games[lane]}, deal {block.deal + 1}, trick {view.trick}, seat {block.seats[lane]} "
        f"(trumps {view.trump}; hand {' '.join(view.hand)}; table {' '.join(view.table) or 'empty'})"
    )
