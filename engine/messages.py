"""The message catalogue (i18n): a message is a key and values, worded in a language only when it is shown.

The key `area.name` is the entry `name` of `texts/LANGUAGE/area.toml`. An entry is a format string, or a table of `one`
and `other` that the value `count` chooses between. Besides Python's formats, whose numbers take the language's marks,
`{names:and}`, `{names:or}` and `{names:list}` join a list. A value may be a message in turn.
"""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from numbers import Number
from pathlib import Path
from string import Formatter
from typing import Any

TEXTS = Path(__file__).parent / "texts"
LANGUAGES = ("en", "es")

_chosen: ContextVar[str | None] = ContextVar("language", default=None)


@dataclass(frozen=True)
class Message:
    """Something to tell the user. `str` words it in the language in force."""

    key: str
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        entry = lookup(self.key)
        if isinstance(entry, dict):
            entry = entry["one" if self.values["count"] == 1 else "other"]
        return _WORDER.vformat(entry, (), self.values)


Text = Message | str  # a str is the user's own, or a name: it is the same in every language


def message(key: str, /, **values: object) -> Message:
    """A message to word later."""
    return Message(key, values)


def say(key: str, /, **values: object) -> str:
    """A message, worded now."""
    return str(Message(key, values))


def within(outer: object, *inner: object) -> Message:
    """A place inside a place, such as `mine.toml, rule 3`."""
    return message("common.within", places=[outer, *inner])


def language() -> str:
    """The language in force: the one chosen by `speaking`, else GUINOTE_LANG's, else English."""
    wanted = _chosen.get() or os.environ.get("GUINOTE_LANG", "").strip().lower()[:2]
    return wanted if wanted in LANGUAGES else LANGUAGES[0]


@contextmanager
def speaking(chosen: str | None) -> Iterator[None]:
    """Word messages in one of LANGUAGES, in this thread or task. None leaves the language as it is."""
    token = _chosen.set(chosen or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def lookup(key: str) -> Any:
    """What the catalogue of the language in force holds under a dotted key."""
    area, *steps = key.split(".")
    entry = _area(language(), area)
    for step in steps:
        entry = entry[step]
    return entry


def with_marks(number: str) -> str:
    """A number that Python has formatted, with the language's marks for decimals and thousands."""
    marks = lookup("common.marks")
    return number.translate({ord(","): marks["thousands"], ord("."): marks["decimal"]})


@cache
def _area(language: str, area: str) -> Any:
    return tomllib.loads((TEXTS / language / f"{area}.toml").read_text("utf-8"))


class _Worder(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in ("and", "or", "list"):
            names = [str(each) for each in value]
            if format_spec == "list" or len(names) < 2:
                return ", ".join(names)
            return say(f"common.{format_spec}", several=", ".join(names[:-1]), last=names[-1])
        if isinstance(value, Number) and format_spec:
            return with_marks(format(value, format_spec))
        return format(str(value), format_spec)


_WORDER = _Worder()
