"""A streaming reader for the records in a file: one a line, one alone, or an array of them; or one table of TOML."""

import codecs
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, Protocol, TypeVar, runtime_checkable

from guinote.engine import limits
from guinote.engine.errors import (
    InputError,
    collected_warnings,
    error_at,
    quoted,
    shortened,
    warnings_so_far,
    with_warnings,
)
from guinote.engine.inputs.files import PathLike, parse_toml, read_text, reason_of, unfenced
from guinote.engine.inputs.spelling import refuse_curly_quotes
from guinote.engine.messages import Text, message, within


@runtime_checkable
class Recorded(Protocol):
    """A game that can write its own record, as those of `show` and `replay` can."""

    def to_record(self) -> dict[str, Any]: ...


T = TypeVar("T")
Source = PathLike | Mapping[str, Any] | Recorded | Iterable[Mapping[str, Any] | Recorded]

_SPACE = re.compile(r"[\s\ufeff]*")  # files that were joined may each have had a byte-order mark
_SEPARATOR = re.compile(r"(?:[\s\ufeff,]++|//.*+)*+")
_STRING_OR_LAST_COMMA = re.compile(r'"(?:\\.|[^"\\])*+"?|(,)(?=\s*+[\]}])')
_NEXT_RECORD = re.compile(r'\n(?=[^\s\]}]|[ \t]+\{\s*"(?:format|rules|deals)")')
_LIKE_JSON = re.compile(r"[\s\ufeff]*+(?:\[\s*+)?\{")
_LIKE_TOML = re.compile(r"""(?:[\s\ufeff]|#.*)*+(?:[\w."' \t\xa0-]++=|\[\[?+[ \t]*+(?!null|true|false)[^\W\d])""")


def outcomes(source: Source, answer: Callable[[object, Text], T]) -> Iterator[tuple[Text, T | InputError]]:
    """Where each record is, and `answer(record, where)` or its refusal. One bad record does not stop the others.

    In a TOML file, which is one record, `where` is just the file's name.
    """
    refused, shared = 0, warnings_so_far()
    for where, value in _values(source):
        try:
            if isinstance(value, InputError):
                raise error_at(where, value)
            with collected_warnings() as own:
                found = answer(value.to_record() if isinstance(value, Recorded) else value, where)
            yield where, with_warnings(found, [*shared, *own])
        except InputError as error:
            yield where, error
            refused += 1
            if refused == limits.REFUSED_RECORDS:
                raise error_at(
                    where, message("{refused} records were refused, so the rest are not read.", refused=f"{refused:_}")
                ) from None


def answers(source: Source, answer: Callable[[object, Text], T]) -> T | list[T]:
    """The answer for a dict, a game or a TOML file, which is one record; else a list of them. A refusal is raised."""
    results = []
    for where, outcome in outcomes(source, answer):
        if isinstance(outcome, InputError):
            raise outcome
        if isinstance(where, str) or isinstance(source, Mapping | Recorded):
            return outcome
        results.append(outcome)
    return results


def values_in(text: str, name: str) -> Iterator[tuple[Text, object]]:
    """Where each value is in the text of a file, and the value, or an `InputError` if it cannot be read."""
    return _values_in(iter([text]), name)


def _values(source: Source) -> Iterable[tuple[Text, object]]:
    if isinstance(source, str | os.PathLike):
        return _values_in(_pieces(source), str(source))
    if isinstance(source, Mapping | Recorded):
        return [(message("record"), source)]
    if isinstance(source, Iterable):
        return ((message("record {number}", number=number), value) for number, value in enumerate(source, 1))
    raise InputError(message("{given} is not a file, a record or a list of records.", given=quoted(source)))


def _pieces(path: PathLike) -> Iterator[str]:
    """The text of a small file whole; that of a large one or of a pipe in pieces of the longest record's length."""
    real = os.path.expanduser(path)
    if not os.path.exists(real) or os.path.isdir(real) or 0 < os.path.getsize(real) <= limits.FILE_BYTES:
        yield read_text(path)
        return
    try:
        with Path(real).open("rb") as file:
            wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", errors="replace")
            while piece := text.read(limits.FILE_BYTES):
                if "\0" in piece:
                    raise error_at(path, message("this is not a text file. Save it as plain text, in UTF-8."))
                yield piece
    except OSError as error:
        raise error_at(path, message("cannot be read: {reason}.", reason=reason_of(error))) from None


def _values_in(pieces: Iterator[str], name: str) -> Iterator[tuple[Text, object]]:
    """A file's kind is told by how it begins, and by its name only if that leaves a doubt."""
    first, second = next(pieces, ""), next(pieces, "")
    first = first if second else unfenced(first)
    if not second and _SPACE.fullmatch(first):
        raise error_at(
            name,
            message(
                "the file is empty: it has no record and no position. Write at least `seat`, `hand` and `pinta`, or "
                "one JSON record a line."
            ),
        )
    named_toml = name.lower().endswith((".toml", ".toml.txt"))
    if _LIKE_TOML.match(first) or (named_toml and not _LIKE_JSON.match(first)):
        if second:
            raise error_at(
                name, message("the file is too large: the limit is {most} bytes.", most=f"{limits.FILE_BYTES:_}")
            )
        yield name, parse_toml(first.lstrip("\ufeff"), name)
        return
    is_array = first[_skip(_SPACE, first) :].startswith("[") and bool(second or first.rstrip().endswith("]"))
    values = _Window(chain([first, second], pieces)).values(is_array)
    number = 0
    for number, (line, value) in enumerate(values, 1):
        place = [message("line {number}", number=line), *[message("record {number}", number=number)] * is_array]
        yield within(name, *place), value
    if not number:
        raise error_at(name, message("there is no record in this file. Write one JSON object a line."))


class _Window:
    """The text from the next record on: enough for the longest record, and never much more."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._text, self._start, self._line, self._more = pieces, "", 0, 1, True

    def values(self, is_array: bool) -> Iterator[tuple[int, object]]:
        """The line on which each value begins, and the value or an `InputError`."""
        if self._pass(_SPACE) and is_array:
            self._move(self._start + 1)
        while self._pass(_SEPARATOR):
            text, line = self._text[self._start : self._start + limits.FILE_BYTES], self._line
            if is_array and text[0] == "]" and text.rstrip() == "]":
                return
            try:
                value, length = _decode(text, line)
                self._move(self._start + length)
            except InputError as error:
                value = error
                self._find_next_record()
            yield line, value
        if is_array and not self._text.rstrip().endswith("]"):
            yield (
                self._line,
                InputError(message("this is not valid JSON: it is cut short. Close every bracket and quote.")),
            )

    def _move(self, start: int) -> None:
        self._line, self._start = self._line + self._text.count("\n", self._start, start), start
        while self._more and len(self._text) - self._start <= limits.FILE_BYTES:
            piece = next(self._pieces, None)
            self._text, self._start, self._more = self._text[self._start :] + (piece or ""), 0, piece is not None

    def _pass(self, pattern: re.Pattern[str]) -> bool:
        """Whether there is anything after what matches."""
        self._move(self._start)
        while (start := _skip(pattern, self._text, self._start)) > self._start:
            self._move(start)
        return self._start < len(self._text)

    def _find_next_record(self) -> None:
        while not (following := _NEXT_RECORD.search(self._text, self._start)) and self._more:
            self._move(len(self._text) - 100)  # a record may begin in the last few characters
        self._move(following.start() if following else len(self._text))


def _skip(pattern: re.Pattern[str], text: str, start: int = 0) -> int:
    return match.end() if (match := pattern.match(text, start)) else start


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(message("the key {name} is given twice. Keep one.", name=quoted(key)))
        table[key] = value
    return table


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _decode(text: str, line: int) -> tuple[object, int]:
    """The value with which `text` begins, on that line of its file, and its length."""
    try:
        return _DECODER.raw_decode(text)
    except json.JSONDecodeError as error:
        following = _NEXT_RECORD.search(text)
        own = text[: following.start()] if following else text
        if len(own) == limits.FILE_BYTES:
            raise InputError(
                message("the record is too long: the limit is {most} characters.", most=f"{limits.FILE_BYTES:_}")
            ) from None
        refuse_curly_quotes(own)
        if (mended := _STRING_OR_LAST_COMMA.sub(lambda found: " " if found[1] else found[0], own)) != own:
            with suppress(ValueError, RecursionError):
                return _DECODER.raw_decode(mended)
        if error.pos >= len(own.rstrip()) or error.msg.startswith("Unterminated"):
            raise InputError(
                message("this is not valid JSON: it is cut short. Close every bracket and quote.")
            ) from None
        near, fault = shortened(own[error.pos :].partition("\n")[0][:30]), error.msg.removesuffix(" at").lower()
        place = {"line": line + error.lineno - 1, "column": error.colno}
        raise InputError(
            message(
                "this is not valid JSON: {fault} at `{near}` (line {line}, column {column}).",
                fault=fault,
                near=near,
                **place,
            )
        ) from None
    except RecursionError:
        raise InputError(message("brackets are nested too deeply.")) from None
    except InputError:
        raise
    except ValueError:
        raise InputError(message("a number has too many digits.")) from None
