"""A streaming reader for the records in a file: one a line, one alone, or an array of them; or one table of TOML."""

import codecs
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, Protocol, TypeVar, runtime_checkable

from guinote.engine import limits
from guinote.engine.errors import (
    InputError,
    collected_warnings,
    error_at,
    located,
    quoted,
    warnings_so_far,
    with_warnings,
)
from guinote.engine.inputs.files import (
    CUT_SHORT,
    PathLike,
    decoded,
    encoding_of,
    opened,
    parse_json,
    parse_toml,
    unfenced,
)
from guinote.engine.messages import Text, message, within


@runtime_checkable
class Recorded(Protocol):
    """A game that can write its own record, as those of `show` and `replay` can."""

    def to_record(self) -> dict[str, Any]: ...


T = TypeVar("T")
Source = PathLike | Mapping[str, Any] | Recorded | Iterable[Mapping[str, Any] | Recorded]

_SPACE = re.compile(r"[\s\ufeff]*")  # files that were joined may each have had a byte-order mark
_SEPARATOR = re.compile(r"(?:[\s\ufeff,]++|//.*+)*+")
_NOT_ASCII = bytes(range(128, 256))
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
    with located(name):
        return _values_in(iter([decoded(text.encode(errors="replace"))]), name)


def _values(source: Source) -> Iterable[tuple[Text, object]]:
    if isinstance(source, str | os.PathLike):
        return _values_in(_pieces(source), str(source))
    if isinstance(source, Mapping | Recorded):
        return [(message("record"), source)]
    if isinstance(source, Iterable):
        return ((message("record {number}", number=number), value) for number, value in enumerate(source, 1))
    raise InputError(message("{given} is not a file, a record or a list of records.", given=quoted(source)))


def _pieces(path: PathLike) -> Iterator[str]:
    """The text of a file or a pipe, in pieces of the longest record's length. The first gives the encoding."""
    with opened(path) as file:
        first = file.read(limits.FILE_BYTES)
        if len(first) < limits.FILE_BYTES:
            yield decoded(first)
            return
        whole = first if b"\0" in first else first.rstrip(_NOT_ASCII)  # with no half of a letter at its end
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding_of(whole))("replace"), True)
        yield from map(decoder.decode, chain([first], iter(lambda: file.read(limits.FILE_BYTES), b"")))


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
                value, length = _record(text, line)
                self._move(self._start + length)
            except InputError as error:
                value = error
                self._find_next_record()
            yield line, value
        if is_array and not self._text.rstrip().endswith("]"):
            yield self._line, InputError(CUT_SHORT)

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


def _record(text: str, line: int) -> tuple[object, int]:
    """The value with which `text` begins, and its length. One that is cut short is not taken to run into the next."""
    try:
        return parse_json(text, line)
    except InputError:
        following = _NEXT_RECORD.search(text)
        if following:
            return parse_json(text[: following.start()], line)
        if len(text) < limits.FILE_BYTES:
            raise
    raise InputError(message("the record is too long: the limit is {most:_} characters.", most=limits.FILE_BYTES))
