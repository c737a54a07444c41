"""Messages: English at the place of use, worded in the reader's language (gettext) only when shown.

A text is a format string. Besides Python's formats, whose numbers take the language's marks, `{names:and}`,
`{names:or}` and `{names:list}` join a list. A value may be a message in turn. Each other language is a file,
`guinote/locale/LANGUAGE.po`, which `tools/catalogue.py` keeps in step with the literals given to these functions.
"""

import gettext
import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from numbers import Number
from pathlib import Path
from string import Formatter
from typing import Any

LOCALE = Path(str(files("guinote"))) / "locale"
LANGUAGES = ("en", *sorted(path.stem for path in LOCALE.glob("*.po")))

_chosen: ContextVar[str | None] = ContextVar("language", default=None)


@dataclass(frozen=True)
class Message:
    """Something to tell the user. `str` words it in the language in force."""

    text: str
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)
    plural: str | None = None
    context: str | None = None

    def __call__(self, /, **values: object) -> "Message":
        """The same message, with more values."""
        return replace(self, values={**self.values, **values})

    def __str__(self) -> str:
        if self.plural is None:
            text = translated(self.text, self.context)
        else:
            text = translations(language()).ngettext(self.text, self.plural, self.values["count"])
        return _FORMATTER.vformat(text, (), self.values)


Text = Message | str  # a str is the user's own, or a name: it is the same in every language


def message(text: str, /, **values: object) -> Message:
    """A message to word later."""
    return Message(text, values)


def say(text: str, /, **values: object) -> str:
    """A message, worded now."""
    return str(Message(text, values))


def plural(one: str, other: str, /, **values: object) -> Message:
    """A message whose form the value `count` chooses."""
    return Message(one, values, plural=other)


def in_context(context: str, text: str, /, **values: object) -> Message:
    """A message whose English is also used in another sense."""
    return Message(text, values, context=context)


def within(outer: object, *inner: object) -> Message:
    """A place inside a place, such as `mine.toml, rule 3`."""
    return Message("{places:list}", {"places": [outer, *inner]})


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


def translated(text: str, context: str | None = None) -> str:
    """A text in the language in force, with nothing filled in; or itself, if the catalogue lacks it."""
    found = translations(language())
    return text and (found.gettext(text) if context is None else found.pgettext(context, text))


@cache
def translations(language: str) -> gettext.NullTranslations:
    """A language's catalogue. It is compiled here, so that a `.po` file needs no build step."""
    if language == LANGUAGES[0]:
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    catalogue, compiled = pofile.read_po(io.BytesIO((LOCALE / f"{language}.po").read_bytes())), io.BytesIO()
    for entry in [each for each in catalogue if each.pluralizable and not all(each.string or ())]:
        catalogue.delete(entry.id)  # or its English forms would be chosen by this language's rule
    mofile.write_mo(compiled, catalogue)
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


def with_marks(number: str) -> str:
    """A number that Python has formatted, with the language's marks for decimals and thousands."""
    return number.translate(_marks(language()))


@cache
def _marks(language: str) -> dict[int, str]:
    if language == LANGUAGES[0]:
        return {}
    from babel.numbers import get_decimal_symbol, get_group_symbol

    return {ord(","): get_group_symbol(language), ord("."): get_decimal_symbol(language)}


class _Formatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "list":
            return ", ".join(map(str, value))
        if format_spec in ("and", "or"):
            from babel.lists import format_list

            locale = "en_GB" if language() == LANGUAGES[0] else language()
            return format_list([*map(str, value)], "or" if format_spec == "or" else "standard", locale)
        if isinstance(value, Number) and format_spec:
            return with_marks(format(value, format_spec))
        return format(str(value), format_spec)


_FORMATTER = _Formatter()
