"""Finding the records in a file: one a line, one alone, or an array of them, indented or not."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from guinote.engine import limits
from guinote.engine.errors import InputError, quoted, shortened
from guinote.engine.inputs.files import PathLike, read_text, read_toml
from guinote.engine.inputs.spelling import refuse_curly_quotes

T = TypeVar("T")
Source = PathLike | Mapping[str, Any] | Iterable[Mapping[str, Any]]

_SPACE = re.compile(r"[\s\ufeff]*")  # files that were joined may each have had a byte-order mark
_SEPARATOR = re.compile(r"[\s\ufeff,]*")
_NEXT_RECORD = re.compile(r'\n(?=[^\s\]}]|[ \t]+\{\s*"(?:format|rules|deals)")')


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"the key {quoted(key)} is given twice. Keep one.")
        table[key] = value
    return table


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def outcomes(source: Source, answer: Callable[[object, str], T]) -> Iterator[tuple[str, T | InputError]]:
    """Where each record is, and `answer(record, where)` or its refusal. One bad record does not stop the others."""
    refused = 0
    for where, value in _values(source):
        try:
            if isinstance(value, InputError):
                raise InputError(f"{where}: {value}")
            yield where, answer(value, where)
        except InputError as error:
            yield where, error
            refused += 1
            if refused == limits.REFUSED_RECORDS:
                raise InputError(f"{where}: {refused:_} records were refused, so the rest are not read.") from None


def answers(source: Source, answer: Callable[[object, str], T]) -> T | list[T]:
    """The answer for a dict or a TOML file, which is one record, or else a list of them. A refusal is raised."""
    results = []
    for _, outcome in outcomes(source, answer):
        if isinstance(outcome, InputError):
            raise outcome
        results.append(outcome)
    return results[0] if isinstance(source, Mapping) or _is_toml(source) else results


def _is_toml(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith((".toml", ".toml.txt"))


def _values(source: Source) -> Iterable[tuple[str, object]]:
    if isinstance(source, str | os.PathLike):
        return [(str(source), read_toml(source))] if _is_toml(source) else _json_values(source)
    if isinstance(source, Mapping):
        return [("record", source)]
    if isinstance(source, Iterable):
        return ((f"record {number}", value) for number, value in enumerate(source, 1))
    raise InputError(f"{quoted(source)} is not a file, a record or a list of records.")


def _json_values(path: PathLike) -> Iterator[tuple[str, object]]:
    """Where each value is, and the value, or an `InputError` if it cannot be read."""
    text = read_text(path, limits.RECORDS_BYTES).rstrip()
    start, end = _skip(_SPACE, text, 0), len(text)
    is_array = text.startswith("[", start) and text.endswith("]")
    if is_array:
        start, end = start + 1, end - 1
    line, counted, number = 1, 0, 0
    while (start := _skip(_SEPARATOR, text, start)) < end:
        line, counted, number = line + text.count("\n", counted, start), start, number + 1
        where = f"{path}, line {line}" + (f", record {number}" if is_array else "")
        value: object
        try:
            value, length = _decode(text[start : min(start + limits.FILE_BYTES, end)], line)
            start += length
        except InputError as error:
            value, following = error, _NEXT_RECORD.search(text, start)
            start = following.start() if following else end
        yield where, value
    if not number:
        raise InputError(f"{path}: there is no record in this file. Write one JSON object a line.")


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    return match.end() if (match := pattern.match(text, start)) else start


def _decode(text: str, line: int) -> tuple[object, int]:
    """The value with which `text` begins, on that line of its file, and its length."""
    try:
        return _DECODER.raw_decode(text)
    except json.JSONDecodeError as error:
        following = _NEXT_RECORD.search(text)
        own = text[: following.start()] if following else text
        if len(own) == limits.FILE_BYTES:
            raise InputError(f"the record is too long: the limit is {limits.FILE_BYTES:_} characters.") from None
        refuse_curly_quotes(own)
        if error.pos >= len(own) or error.msg.startswith("Unterminated"):
            raise InputError("this is not valid JSON: it is cut short. Close every bracket and quote.") from None
        near = shortened(own[error.pos :].partition("\n")[0][:30])
        raise InputError(
            f"this is not valid JSON: {error.msg.removesuffix(' at').lower()} at `{near}` "
            f"(line {line + error.lineno - 1}, column {error.colno})."
        ) from None
    except RecursionError:
        raise InputError("brackets are nested too deeply.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number has too many digits.") from None
