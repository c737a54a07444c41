"""The one error that bad input raises, and the pieces that its messages are made of."""

import reprlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from typing import Any, TypeVar

from guinote._old_pickles import error_state
from guinote.engine.messages import LANGUAGES, Message, Text, message, say, speaking

T = TypeVar("T")

_LONGEST_QUOTE = 120
_LOCATED = message("{where}: {problem}")
_VERBATIM = Message("{text}")
_collectors: ContextVar[tuple[tuple[list[Message], ...], bool]] = ContextVar("collectors", default=((), False))


class _Worded(Exception):
    """Carries a message as data, and words it when it is shown."""

    def __init__(self, text: Text = "", *more: object) -> None:
        self._message = text if isinstance(text, Message) else _VERBATIM(text=text)
        super().__init__(str(self._message), *more)

    def __str__(self) -> str:
        return str(self._message)

    def __setstate__(self, state: dict[str, Any] | None) -> None:
        vars(self).update(error_state(state or {}))


class InputError(_Worded, ValueError):
    """Something that the user gave cannot be used. The message says where, what, and how to mend it.

    If it is about one argument or rule option, `field` is its name and `value` is what was given for it.
    """

    field: str | None = None
    value: object = None


class InputWarning(_Worded, UserWarning):
    """Something that the user gave can be used, but is probably not what they meant."""


def warn(doubt: Message, kind: type[InputWarning] = InputWarning) -> None:
    """Raise a warning, laid at the first line of the caller that is not guinote's, and keep it for the result."""
    collectors, silent = _collectors.get()
    for collector in collectors:
        collector.append(doubt)
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("guinote", "contextlib"):
        frame, level = frame.f_back, level + 1
    if not silent:
        warnings.warn(kind(doubt), stacklevel=level)


@contextmanager
def collected_warnings(*, silent: bool = False) -> Iterator[list[Message]]:
    """Yield a list that gains each warning of this thread. If `silent`, nobody else hears of them."""
    own: list[Message] = []
    outer, was_silent = _collectors.get()
    token = _collectors.set(((own,), True) if silent else ((*outer, own), was_silent))
    try:
        yield own
    finally:
        _collectors.reset(token)


def warnings_so_far() -> list[Message]:
    """Those of the command that is running."""
    return list(next(iter(_collectors.get()[0]), ()))


def in_english(doubts: Iterable[Text]) -> list[str]:
    """Each once, as JSON has them."""
    with speaking(LANGUAGES[0]):
        return list(dict.fromkeys(map(str, doubts)))


def with_warnings(result: T, doubts: Iterable[Message] | None = None) -> T:
    """A result, with these among its `warnings` if it has such a list: by default, all so far."""
    if isinstance(known := getattr(result, "warnings", None), tuple):
        vars(result)["warnings"] = tuple(in_english([*known, *(warnings_so_far() if doubts is None else doubts)]))
    return result


def about(error: InputError, field: str, value: object) -> InputError:
    """The error, marked as one about this field and value."""
    error.field, error.value = field, value
    return error


def relabelled(error: InputError, label: Text) -> InputError:
    """The error as a reader knows its field: `--set target` in a terminal, or a form's label."""
    places, _ = dissected(error)
    if error.field is None or places[:1] != [error.field]:
        return error
    return about(error_at(label, error._message.values["problem"]), error.field, error.value)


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
