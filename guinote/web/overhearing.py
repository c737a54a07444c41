"""Collecting the `InputWarning`s of a piece of work, to be shown on the page."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from guinote.engine.errors import InputWarning

_LOCK = threading.Lock()  # the warning filters belong to the whole process


@contextmanager
def overheard() -> Iterator[list[InputWarning]]:
    """Yield a list that gains each `InputWarning` of this thread. Other warnings are shown as ever."""
    heard: list[InputWarning] = []
    listener = threading.current_thread()
    with _LOCK, warnings.catch_warnings():
        usual = warnings.showwarning

        def show(warning: Warning | str, *details: Any) -> None:
            if isinstance(warning, InputWarning) and threading.current_thread() is listener:
                heard.append(warning)
            else:
                usual(warning, *details)

        warnings.showwarning = show  # type: ignore[assignment]
        warnings.simplefilter("always", InputWarning)
        yield heard


def worded(heard: list[InputWarning]) -> list[str]:
    """Each once, in the language in force."""
    return list(dict.fromkeys(map(str, heard)))
