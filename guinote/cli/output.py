"""What commands print, and the statuses with which they end."""

import codecs
import io
import json
import os
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, Protocol, TextIO

from guinote.analysis.output.escaping import for_terminal
from guinote.engine.messages import Text, say

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

_IN_ASCII = {"±": "+/-", "\u2212": "-", "\u2013": "-", "—": "-", "─": "-", "×": "x", "·": "-", "→": "->"}

_results: list[TextIO] = []  # the real standard output, while it is reserved


class Printable(Protocol):
    """A result, which `str` turns into text."""

    def to_dict(self) -> dict[str, Any]: ...


def stdout() -> TextIO:
    """Where results go."""
    return _results[-1] if _results else sys.stdout


@contextmanager
def stdout_reserved() -> Iterator[None]:
    """Only results reach the standard output: what a user's policy prints goes to the standard error."""
    _results.append(stdout())
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _results.pop()


def print_result(result: Printable, as_json: bool) -> None:
    """Print a result. If an interruption cut it short, end as interrupted."""
    if as_json:
        print_json(result.to_dict())
    else:
        print_text(str(result))
    if getattr(result, "partial", False):
        raise SystemExit(INTERRUPTED)


def print_json(value: object, *, one_line: bool = False) -> None:
    """Print JSON in ASCII, which any terminal and locale can carry."""
    print(json.dumps(value, indent=None if one_line else 2, allow_nan=False), file=stdout())


def print_text(text: Text) -> None:
    """Print text that may hold the user's own, with nothing in it that a terminal would obey."""
    print(for_terminal(str(text).rstrip("\n")), file=stdout())


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Print rows of text in aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print_text("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def print_error(text: Text) -> None:
    print_aside(say("Error: {text}", text=text))


def print_warning(text: Text) -> None:
    print_aside(say("Warning: {text}", text=text))


def prepare_streams() -> None:
    """Drop what is printed to a closed stream. Where the locale lacks a character, print the nearest that it has."""
    sys.stdout, sys.stderr = (stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr))  # noqa: SIM115
    codecs.register_error("guinote_nearest", _nearest_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="guinote_nearest")


def print_aside(text: Text) -> None:
    """Print to the standard error, where it does not mix with the result."""
    with suppress(OSError):
        print(for_terminal(str(text)), file=sys.stderr)


def _nearest_ascii(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    if "\udc80" <= character <= "\udcff":  # a byte of a path that the locale could not decode
        return character.encode(errors="surrogateescape"), error.start + 1
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return _IN_ASCII.get(character, bare or "?"), error.start + 1
