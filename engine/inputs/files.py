"""Reading text and TOML files as people save them."""

import codecs
import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from guinote.engine import limits
from guinote.engine.errors import InputError, located, shortened
from guinote.engine.inputs.files_read import note_read
from guinote.engine.inputs.spelling import refuse_ambiguous_number, refuse_curly_quotes

PathLike = str | os.PathLike[str]

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Closing quotes are optional, so that an unclosed string is scanned only once.
_STRING_OR_COMMENT = r"""(?s:"{3}(?:\\.|.)*?(?:"{3,5}|\Z)|'{3}.*?(?:'{3,5}|\Z))|"(?:\\.|[^"\n])*"?|'[^'\n]*'?|#.*"""
_LOOSE_TOML = re.compile(
    _STRING_OR_COMMENT
    + r"|=[ \t]*+(?!(?:true|false)\b)(?P<value>[^\W\d][\w-]*+)(?=[ \t]*+(?:[#,}\n]|\Z))"
    + r"|(?P<word>[\w-]+)|(?P<space>[\xa0\u200b\ufeff])"
)


def looks_like_file(name: str) -> bool:
    """Whether `name` was meant as a path, and not as a misspelled name of something bundled."""
    return any(mark in name for mark in "./\\") or os.path.isfile(name)


def path_from(folder: Path, name: str) -> Path:
    """The path that `name` means in `folder`. If the locale cannot spell it, it is looked for in UTF-8."""
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        name = os.fsdecode(name.encode(errors="replace"))
    return folder / os.path.expanduser(name)


def read_text(path: PathLike, limit: int = limits.FILE_BYTES) -> str:
    """The text of a file of at most `limit` bytes in UTF-8, UTF-16 or Windows-1252, with any line endings."""
    data = read_bytes(path, limit)
    with located(path):
        return _decoded(data)


def read_bytes(path: PathLike, limit: int) -> bytes:
    """All of a file of at most `limit` bytes."""
    note_read(path)
    with located(path):
        try:
            with Path(path).expanduser().open("rb") as file:
                data = file.read(limit + 1)
        except FileNotFoundError:
            raise InputError("there is no such file. Check the name and the folder.") from None
        except IsADirectoryError:
            raise InputError("this is a folder. Name a file in it.") from None
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"cannot be read: {reason_of(error)}.") from None
        if len(data) > limit:
            raise InputError(f"the file is too large: the limit is {limit:_} bytes.")
        return data


def read_toml(path: PathLike) -> dict[str, Any]:
    """The table in a TOML file."""
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, where: str) -> dict[str, Any]:
    """The table in TOML text. Beyond TOML, keys may have accents, and a value of one word needs no quotes."""
    if len(text) > limits.FILE_BYTES:
        raise InputError(f"{where}: the text is too long: the limit is {limits.FILE_BYTES:_} characters.")
    text = standard_toml(text)
    keys = re.split("[=,\n]", re.sub(_STRING_OR_COMMENT, "", text))
    if any(key.count(".") >= limits.KEY_PARTS for key in keys):
        raise InputError(f"{where}: a key has too many dots: the limit is {limits.KEY_PARTS} parts.")
    try:
        with located(where):
            return tomllib.loads(text, parse_float=_float)
    except tomllib.TOMLDecodeError as error:
        raise _explained(error, text, where) from None
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{where}: brackets are nested too deeply.") from None
    except ValueError:
        raise InputError(f"{where}: a number has too many digits.") from None


def standard_toml(text: str) -> str:
    """Loosely written TOML with the quotes and spaces that the standard wants."""
    return _LOOSE_TOML.sub(_strict, text)


def reason_of(error: Exception) -> str:
    """Why the system refused, in its own words."""
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def _decoded(data: bytes) -> str:
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    raise InputError("this is not a text file. Save it as plain text, in UTF-8.")


def _likely_encodings(data: bytes) -> list[str]:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return [encoding]
    if b"\0" in data[:2]:
        return ["utf-16-be" if data[0] == 0 else "utf-16-le"]
    return ["utf-8", "cp1252"]


def _strict(token: re.Match[str]) -> str:
    """A token of loosely written TOML, as the standard wants it."""
    if token["value"]:
        return f'= "{token["value"]}"'
    if token["word"] and not token["word"].isascii():
        return f'"{token["word"]}"'
    return " " if token["space"] else token[0]


def _float(text: str) -> float:
    refuse_ambiguous_number(text)
    return float(text)


def _explained(error: tomllib.TOMLDecodeError, text: str, where: str) -> InputError:
    """A TOML error, with the line that it is about and the likeliest cause."""
    reason, _, place = str(error).rpartition(" (at ")
    lines = text.rstrip().split("\n")
    number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", place)) else len(lines)
    line = lines[number - 1].strip()
    with located(f"{where}, line {number}"):
        refuse_curly_quotes(line.partition("#")[0])
    if "twice" in reason or "overwrite" in reason:
        remedy = "Give each key once, and start each rule with [[play]], in double brackets."
    elif "\\" in line:
        remedy = "Write a path with / instead of \\."
    else:
        remedy = 'Write each line as key = value, with text in "straight quotes" and a point for decimals.'
    return InputError(f"{where}, line {number}: `{shortened(line)}` is not valid TOML ({shortened(reason)}). {remedy}")
