"""Ranges of values, such as `0..30:5`, and the grids that several of them make."""

import itertools
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TypeVar

from guinote.engine.errors import InputError, quoted

T = TypeVar("T")

_NUMBER = r"[+-]?[0-9]{1,18}(?:\.[0-9]{1,9})?"
_RANGE = re.compile(rf"\s*({_NUMBER})\s*\.\.\s*({_NUMBER})\s*(?::\s*({_NUMBER})\s*)?")


def swept(text: str, limit: int) -> list[str]:
    """The values in a range `FIRST..LAST` or `FIRST..LAST:STEP`. Any other text is one value."""
    if ".." not in text:
        return [text]
    if not (found := _RANGE.fullmatch(text)):
        raise InputError(f"{quoted(text)} is not a range. Write it as 1..6, or with a step, as 0..30:5.")
    first, last, step = (Decimal(number) for number in found.groups("1"))
    if step <= 0 or last < first:
        raise InputError(f"the range {quoted(text)} must go upwards, by a step above 0, such as 0..30:5.")
    count = int((last - first) // step) + 1
    if count > limit:
        raise InputError(f"the range {quoted(text)} has {count:_} values: the limit is {limit}. Take a larger step.")
    return [f"{(first + number * step).normalize():f}" for number in range(count)]


def grid(axes: Sequence[Sequence[T]], limit: int) -> list[tuple[T, ...]]:
    """Every way to take one value from each axis."""
    if (size := math.prod(map(len, axes))) > limit:
        raise InputError(f"these values make a grid of {size:_}: the limit is {limit}. Give fewer.")
    return list(itertools.product(*axes))
