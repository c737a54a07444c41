"""The player interface: all that the rest of the program may ask of a policy at a table."""

from dataclasses import dataclass
from typing import ClassVar

from guinote.engine.compiler.syntax import Strategy
from guinote.engine.errors import warn
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.opcodes import BY_DEFAULT, BY_SLIP
from guinote.engine.kernel.structs import Numbers
from guinote.engine.messages import in_context
from guinote.engine.play.state import StateBatch
from guinote.engine.policy.doubts import idle_under
from guinote.engine.policy.policy import Policy, words_read


@dataclass(frozen=True)
class Player:
    """The plain kind, a list of rules that the kernel runs. Another kind overrides what it does otherwise."""

    policy: Policy

    steps_in: ClassVar[bool] = False  # the kernel pauses at each decision, for `choose` and `declare`
    holds_gil: ClassVar[bool] = False  # so its games need processes, not threads
    follows_rules: ClassVar[bool] = True  # a [[play]] rule that applies decides its card
    takes_rules: ClassVar[bool] = True  # it may have [[play]] rules and params at all

    @classmethod
    def plays(cls, policy: Policy) -> bool:
        """Whether a policy is of this kind."""
        return True

    @property
    def strategy(self) -> Strategy:
        """What the kernel runs for it."""
        return self.policy._strategy

    @property
    def usual_games(self) -> int:
        """How many games it plays in a few seconds."""
        return 2_000 if self.steps_in else 1_000_000

    @property
    def smallest_chunk(self) -> int:
        """The fewest games that are worth handing to a worker."""
        return 16 if self.steps_in else 1024

    @property
    def reasons(self) -> dict[int, str]:
        """The name of each reason that a trace can give for its cards: a rule's index, or a BY_ code."""
        named = {BY_DEFAULT: in_context("rule", "(lowest card)").text}
        if self.strategy.mind.slip:
            named[BY_SLIP] = in_context("rule", "(slip)").text
        return named | {rule: play.name for rule, play in enumerate(self.strategy.plays)}

    def blind_to(self, word: str) -> bool:
        """Whether it is known to play on as before when that word or rule option changes."""
        return word not in words_read(self.policy)

    def check(self, rules: Rules) -> None:
        """Warns if it is out of its depth under these rules, or has a setting that they leave no room for."""
        for doubt in idle_under(self.policy._recipe, rules):
            warn(doubt)

    def choose(self, states: StateBatch, rows: Numbers) -> None:
        """If it `steps_in`: puts its own card in these rows, where it is to move, with `states.choose`."""

    def declare(self, states: StateBatch, rows: Numbers, position: int) -> None:
        """Likewise for a swap or cantes that are open to it at `position`, with `states.declare`."""
