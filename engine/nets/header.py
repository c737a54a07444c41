"""What a net file says of itself: its format, its inputs, and what it has learnt."""

from typing import Annotated, Any

from pydantic import Field

from guinote.engine import limits
from guinote.engine.game.rules import Rules
from guinote.engine.inputs.options import written
from guinote.engine.inputs.schema import Schema
from guinote.engine.kernel.net import layout

FORMAT = 2  # the one that is written, and the latest that is read
ENOUGH_GAMES = 50_000  # to have learnt a rule; or half of all its games, for a net that has had few
_WIDEST_GAP = 30

Bound = Annotated[int, Field(ge=-limits.NUMBER, le=limits.NUMBER)]
Ranged = tuple[str, Bound, Bound]  # an expression, and the lowest and highest value that has a row


class Inputs(Schema):
    """Expressions of the policy language, in the order of their rows in the first layer.

    `planes` are sets. `numbers` differ from game to game, and `settings` only with the rules and the clock. A flag,
    such as `tute=true` or `memory=none`, has one row. The last three rows are for a card, a swap and a cante.
    """

    planes: Annotated[list[str], Field(min_length=layout.FIRST_GATED + layout.GATES, max_length=layout.MOST_PLANES)]
    numbers: Annotated[list[Ranged], Field(max_length=layout.MOST_NUMBERS)]
    settings: Annotated[list[Ranged], Field(max_length=layout.MOST_SETTINGS // 3)]
    flags: Annotated[list[str], Field(max_length=layout.MOST_SETTINGS // 2)]

    @property
    def first_rows(self) -> list[int]:
        """The first row of each number, then of each setting, and last that of the flags."""
        rows = [0]
        for _, low, high in (*self.numbers, *self.settings):
            rows.append(rows[-1] + high - low + 1)
        return rows

    @property
    def rows(self) -> int:
        return self.first_rows[-1] + len(self.flags) + 3


class Header(Schema):
    """`rules` lists each option's values that were met in training, and `memories` the ways of remembering.

    `practice` has the games played with each, under keys such as `target=51` and `memory=none`. Format 1 lacks it.
    """

    format: int
    inputs: Inputs
    rules: dict[str, Annotated[list[Any], Field(min_length=1)]]
    memories: Annotated[list[str], Field(min_length=1)]
    games: int
    seed: int
    commands: list[str] = Field(default_factory=list)  # that made it, in order
    practice: dict[str, int] | None = None

    def has_learnt(self, name: str, value: Any) -> bool:
        """Whether it has had enough games with this value of an option or of `memory`, or with two close around it."""
        met = self.memories if name == "memory" else self.rules.get(name)
        if met is None:
            return True
        enough = min(ENOUGH_GAMES, self.games / 2)
        learnt = [each for each in met if self.practice is None or self.practice.get(fact(name, each), 0) >= enough]
        if type(value) is not int or name == "players":
            return fact(name, value) in (fact(name, each) for each in learnt)
        numbers = [each for each in learnt if type(each) is int]
        return any(low <= value <= high <= low + _WIDEST_GAP for low in numbers for high in numbers)

    def unlearnt(self, rules: Rules) -> dict[str, int]:
        """Those of these rules that it has not learnt, such as `target=51`, with how far each is from any it met."""
        return {
            fact(name, value): _distance(value, self.rules[name])
            for name, value in rules.to_dict().items()
            if not self.has_learnt(name, value)
        }


def _distance(value: Any, met: list[Any]) -> int:
    return 1 + min((abs(value - each) for each in met if type(value) is type(each) is int), default=0)


def fact(name: str, value: Any) -> str:
    if (name, value) == ("next_dealer", "vueltas"):  # within a game, the two are one rule
        value = "last_trick"
    return f"{name}={written(tuple(value) if isinstance(value, list) else value)}"
