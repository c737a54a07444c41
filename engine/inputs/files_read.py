"""Which files a command has read, so that none of its outputs replaces one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_read: ContextVar[set[str] | None] = ContextVar("read", default=None)


@contextmanager
def noting_reads() -> Iterator[None]:
    """The span of one command, also as a decorator. Inside another, it shares that one's list."""
    outer = _read.get()
    token = _read.set(set() if outer is None else outer)
    try:
        yield
    finally:
        _read.reset(token)


def note_read(path: str | os.PathLike[str]) -> None:
    """Called by whatever reads a user's file."""
    if (read := _read.get()) is not None:
        with suppress(OSError, ValueError):
            read.add(os.path.realpath(os.path.expanduser(path)))


def files_read() -> frozenset[str]:
    """The real paths of the files that this command has read so far."""
    return frozenset(_read.get() or ())
