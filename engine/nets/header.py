"""What a net file says of itself: its format, its inputs, and how it was trained."""

from typing import Annotated, Any

from pydantic import Field

from guinote.engine import limits
from guinote.engine.inputs.schema import Schema
from guinote.engine.kernel.net import layout

FORMAT = 1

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
    """`rules` lists, for each option, the values met in training. For a number, all between them count as met."""

    format: int
    inputs: Inputs
    rules: dict[str, Annotated[list[Any], Field(min_length=1)]]
    memories: Annotated[list[str], Field(min_length=1)]
    games: int
    seed: int
    commands: list[str] = Field(default_factory=list)  # that made it, in order
