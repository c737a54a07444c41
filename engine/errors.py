"""The one error that bad input raises, and the pieces that its messages are made of."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_LONGEST_QUOTE = 120


class InputError(ValueError):
    """Something that the user gave cannot be used. The message says where, what, and how to mend it."""


class InputWarning(UserWarning):
    """Something that the user gave can be used, but is probably not what they meant."""


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put `where` in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def suggestion(given: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    if near := get_close_matches(shortened(given).lower(), names, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."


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
        return "a huge number"
