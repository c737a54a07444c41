"""The one error that bad input raises, and the pieces that its messages are made of."""

import reprlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from guinote.engine.messages import Message, Text, message, say

_LONGEST_QUOTE = 120
_LOCATED = message("{where}: {problem}")
_VERBATIM = Message("{text}")


class _Worded(Exception):
    """Carries a message as data, and words it when it is shown."""

    def __init__(self, text: Text = "", *more: object) -> None:
        self._message = text if isinstance(text, Message) else _VERBATIM(text=text)
        super().__init__(str(self._message), *more)

    def __str__(self) -> str:
        return str(self._message)


class InputError(_Worded, ValueError):
    """Something that the user gave cannot be used. The message says where, what, and how to mend it."""


class InputWarning(_Worded, UserWarning):
    """Something that the user gave can be used, but is probably not what they meant."""


def warn(doubt: Message) -> None:
    """Raise an `InputWarning`, laid at the first line of the caller that is not guinote's."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("guinote", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(InputWarning(doubt), stacklevel=level)


def error_at(where: object, problem: Text | InputError) -> InputError:
    """An error about one place in the input."""
    inner = problem._message if isinstance(problem, InputError) else problem
    return InputError(_LOCATED(where=where, problem=inner))


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put `where` in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise error_at(where, error) from None


def dissected(error: InputError) -> tuple[list[object], Message]:
    """The places that an error names, outermost first, and what is wrong there."""
    places, problem = [], error._message
    while problem.text == _LOCATED.text:
        places.append(problem.values["where"])
        inner = problem.values["problem"]
        problem = inner if isinstance(inner, Message) else _VERBATIM(text=inner)
    return places, problem


def suggestion(given: str, known: Iterable[str]) -> Message:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    if near := get_close_matches(shortened(given).lower(), names, n=1):
        return message("Did you mean '{name}'?", name=near[0])
    return message("Choose from: {names:list}.", names=names) if names else message("There are none to choose from.")


def shortened(text: str) -> str:
    """As much of the user's text as a message has room for."""
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


def quoted(value: object) -> str:
    """Any value of the user's, however large, as a message shows it."""
    if isinstance(value, str):
        return f"'{shortened(value)}'"
    if isinstance(value, bool):
        return str(value).lower()
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to write out an integer of thousands of digits
        return say("a huge number")
