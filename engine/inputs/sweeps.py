"""Ranges of values, such as `0..30:5`, and the grids that several of them make."""

import itertools
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TypeVar

from guinote.engine.errors import InputError, quoted
from guinote.engine.messages import message

T = TypeVar("T")

_NUMBER = r"[+-]?[0-9]{1,18}(?:\.[0-9]{1,9})?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*\.\.\s*({_NUMBER})\s*(?::\s*({_NUMBER})\s*)?")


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
