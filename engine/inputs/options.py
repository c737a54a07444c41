"""What a rule option is, and the kinds of values that one can take."""

import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from guinote.engine.errors import InputError, located, quoted
from guinote.engine.inputs.spelling import folded, parse_truth, parse_whole, refuse_curly_quotes

Value = bool | int | str | tuple[int, ...]


class Truth:
    """True or false."""

    choices = (False, True)

    def parse(self, value: object) -> bool:
        return parse_truth(value)

    def __str__(self) -> str:
        return "true, false"


@dataclass(frozen=True)
class Between:
    """A whole number in a range."""

    low: int
    high: int

    def parse(self, value: object) -> int:
        return parse_whole(value, self.low, self.high)

    def __str__(self) -> str:
        return f"{self.low} to {self.high}"


class OneOf:
    """One of a few names or numbers."""

    def __init__(self, *choices: int | str) -> None:
        self.choices = choices

    def parse(self, value: object) -> int | str:
        spelling = folded(value) if isinstance(value, str) else value
        for choice in self.choices:
            if isinstance(spelling, Hashable) and spelling in (choice, str(choice)):
                return choice
        refuse_curly_quotes(quoted(value))
        raise InputError(f"{quoted(value)} is not allowed: it must be one of {self}.")

    def __str__(self) -> str:
        return ", ".join(map(str, self.choices))


class CardPoints:
    """The points of the As, Tres, Rey, Sota and Caballo. Their least sum ensures that a game ends."""

    def parse(self, value: object) -> tuple[int, ...]:
        parts = re.split(r"[\s/,]+", value.strip("[]() ")) if isinstance(value, str) else value
        points = tuple(parse_whole(part, 0, 50) for part in parts) if isinstance(parts, Iterable) else ()
        if len(points) != 5 or sum(points) < 5:
            raise InputError(f"{quoted(value)} is not allowed: it must be {self}, such as 11/10/4/3/2.")
        return points

    def __str__(self) -> str:
        return "five numbers of 0 to 50 that add up to 5 or more"


Values = Truth | Between | OneOf | CardPoints


@dataclass(frozen=True)
class Option:
    """One detail on which tables disagree."""

    name: str
    values: Values
    meaning: str
    presets: Mapping[str, Value]  # where a preset differs from the default

    def parse(self, value: object) -> Value:
        """The value meant, if it is one that this option allows."""
        with located(self.name):
            return self.values.parse(value)


def option(default: Value, values: Values, meaning: str, **presets: Value) -> Any:
    """Declare a field of `Rules`."""
    return field(default=default, metadata={"values": values, "meaning": meaning, "presets": presets})


def written(value: Value) -> str:
    """A value as it is typed on the command line."""
    return "/".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()
