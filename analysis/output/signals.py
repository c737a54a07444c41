"""Graceful shutdown: SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so that nothing is left behind."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_ENDING = [signal.Signals[name] for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_COMPILER = "guinote.engine.kernel.entries"

unfinished: set[Path] = set()  # temporary files, of any thread


class _Terminated(BaseException):
    """Not a SystemExit, which is caught around a user's policy."""


@contextmanager
def tidy_on_signals() -> Iterator[None]:
    """Unwind to here, tidy up, and then die of the signal. One that is ignored or already handled is left so."""
    in_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in _ENDING if in_main and signal.getsignal(number) == signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # a closing terminal sends two, and the second must not cut the tidying short
            raise _Terminated

    for number in taken:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        if received:
            tidy()
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
            os._exit(128 + received[0])  # a container's first process does not die of a signal


def tidy() -> None:
    """Before the process ends without waiting for its other threads: remove their files, and end their compilers."""
    import psutil

    for path in list(unfinished):
        with suppress(OSError):
            path.unlink()
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if _COMPILER in child.cmdline():
                child.kill()
