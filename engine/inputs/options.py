"""What a rule option is, the kinds of values that one can take, and ranges of values such as `0..30:5`."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeVar

from guinote.engine.errors import InputError, about, error_at, quoted
from guinote.engine.inputs.spelling import folded, is_plain, parse_name, parse_truth, parse_whole, refuse_odd_characters
from guinote.engine.messages import Message, message, say

Value = bool | int | str | tuple[int, ...]

_SCORING_CARDS = (
    ("1", "as", "ace"),
    ("3", "tres", "three"),
    ("12", "rey", "king"),
    ("10", "sota", "jack"),
    ("11", "caballo", "knight"),
)
_BLANKS = ("2", "4", "5", "6", "7")
T = TypeVar("T")

_NUMBER = r"[+-]?[0-9]{1,18}(?:\.[0-9]{1,9})?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*\.\.\s*({_NUMBER})\s*(?::\s*({_NUMBER})\s*)?")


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
        return say("{low} to {high}", low=self.low, high=self.high)


class OneOf:
    """One of a few names or numbers."""

    def __init__(self, *choices: int | str) -> None:
        self.choices = choices

    def parse(self, value: object) -> int | str:
        spelling = folded(value) if isinstance(value, str) else value
        for choice in self.choices:
            if is_plain(spelling) and spelling in (choice, str(choice)):
                return choice
        refuse_odd_characters(quoted(value))
        raise InputError(
            message("{given} is not allowed: it must be one of {choices}.", given=quoted(value), choices=self)
        )

    def __str__(self) -> str:
        return ", ".join(map(str, self.choices))


class CardPoints:
    """The points of the As, Tres, Rey, Sota and Caballo. Their least sum ensures that a game ends."""

    high = 50

    def parse(self, value: object) -> tuple[int, ...]:
        if isinstance(value, Set):
            raise InputError(
                message(
                    "{given} is a set, which has no order. Give a list for the As, Tres, Rey, Sota and Caballo, such "
                    "as [11, 10, 4, 3, 2].",
                    given=quoted(value),
                )
            )
        if isinstance(value, Mapping):
            value = _points_by_card(value)
        parts = re.split(r"[\s/,]+", value.strip("[]() ")) if isinstance(value, str) else value
        points = (
            tuple(parse_whole(part, 0, self.high) for part in parts)
            if isinstance(parts, Iterable) and not is_plain(parts)
            else ()
        )
        if len(points) != 5 or sum(points) < 5:
            raise InputError(
                message(
                    "{given} is not allowed: it must be {allowed}, such as 11/10/4/3/2.",
                    given=quoted(value),
                    allowed=self,
                )
            )
        return points

    def __str__(self) -> str:
        return say("five numbers of 0 to {high} that add up to 5 or more", high=self.high)


def _points_by_card(table: Mapping[object, object]) -> list[object]:
    """The values of a table whose keys are the cards' numbers or names. Blanks may be listed, with no points."""
    scoring = [(folded(str(key)), points) for key, points in table.items() if not (str(key) in _BLANKS and points == 0)]
    names = {spelling: spellings[0] for spellings in _SCORING_CARDS for spelling in spellings}
    found = {names[parse_name(key, names, "card")]: points for key, points in scoring}
    if not len(scoring) == len(found) == len(_SCORING_CARDS):
        raise InputError(message("a table must give the points of each of 1, 3, 12, 10 and 11 once, as in 1 = 11."))
    return [found[name] for name, *_ in _SCORING_CARDS]


Values = Truth | Between | OneOf | CardPoints


@dataclass(frozen=True)
class Option:
    """One detail on which tables disagree."""

    name: str
    values: Values
    meaning: Message
    presets: Mapping[str, Value]  # where a preset differs from the default

    def parse(self, value: object) -> Value:
        """The value meant, if it is one that this option allows."""
        try:
            return self.values.parse(value)
        except InputError as error:
            raise about(error_at(self.name, error), self.name, value) from None


def option(default: Value, values: Values, meaning: Message, **presets: Value) -> Any:
    """Declare a field of `Rules`."""
    return field(default=default, metadata={"values": values, "meaning": meaning, "presets": presets})


def written(value: Value) -> str:
    """A value as it is typed on the command line."""
    return "/".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()


def swept(text: str, limit: int) -> list[str]:
    """The values in a range `FIRST..LAST` or `FIRST..LAST:STEP`. Any other text is one value."""
    if ".." not in text:
        return [text]
    if not (found := _RANGE.fullmatch(text)):
        raise InputError(
            message("{given} is not a range. Write it as 1..6, or with a step, as 0..30:5.", given=quoted(text))
        )
    first, last, step = (Decimal(number) for number in found.groups("1"))
    if step <= 0 or last < first:
        raise InputError(
            message("the range {given} must go upwards, by a step above 0, such as 0..30:5.", given=quoted(text))
        )
    count = int((last - first) // step) + 1
    if count > limit:
        raise InputError(
            message(
                "the range {given} has {values:_} values: the limit is {limit}. Take a larger step.",
                given=quoted(text),
                values=count,
                limit=limit,
            )
        )
    return [f"{(first + number * step).normalize():f}" for number in range(count)]


def grid(axes: Sequence[Sequence[T]], limit: int) -> list[tuple[T, ...]]:
    """Every way to take one value from each axis."""
    if (size := math.prod(map(len, axes))) > limit:
        raise InputError(
            message("these values make a grid of {size:_}: the limit is {limit}. Give fewer.", size=size, limit=limit)
        )
    return list(itertools.product(*axes))
