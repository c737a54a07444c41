"""Reading text and TOML files as people save them."""

import io
import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO, Literal

from guinote.engine import limits
from guinote.engine.errors import InputError, error_at, located, quoted, shortened
from guinote.engine.inputs.spelling import folded, refuse_ambiguous_number, refuse_odd_characters
from guinote.engine.messages import Text, message, within

PathLike = str | os.PathLike[str]

_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_TYPED_JSON = 100_000  # characters; json5 is hundreds of times slower than json
# Closing quotes are optional, so that an unclosed string is scanned only once.
_STRING_OR_COMMENT = r"""(?s:"{3}(?:\\.|.)*?(?:"{3,5}|\Z)|'{3}.*?(?:'{3,5}|\Z))|"(?:\\.|[^"\n])*"?|'[^'\n]*'?|#.*"""
_FENCED = re.compile(r"(\s*+)```\w*+(.*)```", re.DOTALL)
_LOOSE_TOML = re.compile(
    _STRING_OR_COMMENT
    + r"|=[ \t]*+(?!(?:true|false)\b)(?P<value>[^\W\d][\w-]*+)(?=[ \t]*+(?:[#,}\n]|\Z))"
    + r"|=[ \t]*+(?P<numbers>[0-9]++(?:(?:[,/][0-9]++)++%?|%))(?=[ \t]*+(?:[#\n]|\Z))"
    + r"|(?P<word>[\w-]+)|(?P<space>[\xa0\u200b\ufeff])"
)
CUT_SHORT = message("this is not valid JSON: it is cut short. Close every bracket and quote.")

_read: ContextVar[set[str] | None] = ContextVar("read", default=None)
FileKind = Literal["policy", "rules", "position", "maxim", "record", "net", "python"]

# Telling keys only: these need not be all that a kind has.
_KEYS: dict[FileKind, str] = {
    "policy": "play extends without params let memory forget peek worlds rivals net sing swap name description",
    "rules": "preset players hand_size arrastre must_beat swap_seven tute veinte cuarenta ultimas card_points target",
    "position": "seat hand pinta tricks trick dealt drew cantes carried",
    "maxim": "claim origin baseline requires expect follow against",
    "record": "deals format winner",
}
_RECORDS = re.compile(r'[\s\[]*\{.{0,2000}?"deals"\s*:', re.DOTALL)
_PYTHON = re.compile(r"^(?:def \w+\(|import \w|from [\w.]+ import )", re.MULTILINE)

_KIND_NAMES = {
    "policy": message("a policy"),
    "rules": message("a rules file"),
    "position": message("a position"),
    "maxim": message("a maxim"),
    "record": message("a record of play"),
    "net": message("a net"),
    "python": message("a Python program"),
}
_USES = {
    "policy": message("A policy is named as a player, as in `guinote compare FILE expert`, or after --policy."),
    "rules": message("A rules file goes after --rules."),
    "position": message("A position is for `guinote advise`."),
    "maxim": message("A maxim is for `guinote report`."),
    "record": message("Records are for `guinote replay` and `guinote review`."),
    "net": message("A net is named as a player, as in `guinote compare FILE expert`, or after --policy."),
    "python": message(
        "To play it, end its name in .py and name it as a player, as in `guinote compare mine.py:choose expert`."
    ),
}


@contextmanager
def noting_reads() -> Iterator[None]:
    """Note the files that a command reads, so that no output replaces one. Inside another, it shares its list."""
    outer = _read.get()
    token = _read.set(set() if outer is None else outer)
    try:
        yield
    finally:
        _read.reset(token)


def note_read(path: PathLike) -> None:
    """Called by whatever reads a user's file."""
    if (read := _read.get()) is not None:
        with suppress(OSError, ValueError):
            read.add(os.path.realpath(os.path.expanduser(path)))


def files_read() -> frozenset[str]:
    """The real paths of the files that this command has read so far."""
    return frozenset(_read.get() or ())


def looks_like_file(name: str) -> bool:
    """Whether `name` was meant as a path, and not as a misspelled name of something bundled."""
    ends_a_sentence = re.fullmatch(r"\w+\.", name)
    return (any(mark in name for mark in "./\\") and not ends_a_sentence) or os.path.isfile(name)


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
        return decoded(data)


def read_bytes(path: PathLike, limit: int) -> bytes:
    """All of a file of at most `limit` bytes."""
    if len(data := _first_bytes(path, limit + 1)) > limit:
        raise error_at(path, _too_large(limit))
    return data


def _first_bytes(path: PathLike, count: int) -> bytes:
    with opened(path) as file:
        return file.read(count)


@contextmanager
def opened(path: PathLike) -> Iterator[BinaryIO]:
    """A user's file. Whatever goes wrong while it is open is an error that names it."""
    note_read(path)
    with located(path):
        try:
            with Path(path).expanduser().open("rb") as file:
                yield file
        except InputError:
            raise
        except FileNotFoundError:
            raise InputError(message("there is no such file. Check the name and the folder.")) from None
        except IsADirectoryError:
            raise InputError(message("this is a folder. Name a file in it.")) from None
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(message("cannot be read: {reason}.", reason=reason_of(error))) from None


def read_toml(path: PathLike, due: FileKind = "position") -> dict[str, Any]:
    """The table in a file of the kind that is `due`."""
    return parse_toml(text_of(read_document(path), path, due), str(path), due)


def read_document(path: PathLike) -> bytes:
    """A file whose kind is not yet known, read once, as it may be a pipe. Only a net may be long."""
    data = _first_bytes(path, limits.NET_BYTES + 1)
    if is_net(data) and len(data) > limits.NET_BYTES:
        raise error_at(path, _too_large(limits.NET_BYTES))
    return data


def text_of(data: bytes, path: PathLike, due: FileKind) -> str:
    """As `read_text`, for bytes already read. A net, or a long file of records, is named as such."""
    with located(path):
        refuse_other_kind("net" if is_net(data) else due, due)
        if len(data) > limits.FILE_BYTES:
            refuse_other_kind(kind_of_text(data[: limits.FILE_BYTES].decode(errors="replace"), due), due)
            raise _too_large(limits.FILE_BYTES)
        return decoded(data)


def parse_toml(text: str, where: Text, due: FileKind | None = None) -> dict[str, Any]:
    """The table in TOML text, or in a JSON object, unless it is plainly of another kind than is `due`.

    Beyond TOML, keys may have accents, and a value of one word needs no quotes, nor do `0,2`, `20%` and `11/10/4/3/2`.
    """
    if len(text) > limits.FILE_BYTES:
        too_long = message("the text is too long: the limit is {limit:_} characters.", limit=limits.FILE_BYTES)
        raise error_at(where, too_long)
    try:
        is_json = re.match(r"(?:\s|//.*)*+\{", unfenced(text))
        table = _json_table(unfenced(text), where) if is_json else _toml_table(text, where)
    except InputError:
        if due:
            with located(where):
                refuse_other_kind(kind_of_text(text, due), due)
        raise
    if due:
        with located(where):
            refuse_other_kind(kind_of_table(table, due), due)
    return table


def _json_table(text: str, where: Text) -> dict[str, Any]:
    with located(where):
        table, end = parse_json(text, parse_float=_float)
        if rest := re.sub(r"//.*", "", text[end:]).strip():
            raise InputError(message("there is more after the closing brace: `{text}`.", text=shortened(rest)))
    return dict(table)


def parse_json(text: str, line: int = 1, parse_float: Callable[[str], float] = float) -> tuple[Any, int]:
    """The value with which `text` begins, on that line of its file, and where it ends. It may be typed, as JSON5."""
    hooks: dict[str, Any] = {"object_pairs_hook": _without_repeats, "parse_float": parse_float}
    try:
        return json.JSONDecoder(**hooks).raw_decode(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        fault = error
    except RecursionError:
        raise InputError(message("brackets are nested too deeply.")) from None
    except InputError:
        raise
    except ValueError:
        raise InputError(message("a number has too many digits.")) from None
    if fault.pos >= len(text.rstrip()) or fault.msg.startswith("Unterminated"):
        raise InputError(CUT_SHORT)
    import json5

    end = fault.pos
    with suppress(RecursionError):
        value, problem, end = json5.parse(text[:_TYPED_JSON], consume_trailing=False, **hooks)
        if problem is None:
            return value, end
    end = max(end, fault.pos)  # json5 gives no place for a repeated key
    start = text.rfind("\n", 0, end) + 1
    refuse_odd_characters(text[start:].partition("\n")[0])
    if not (near := text[end:].partition("\n")[0][:30]).strip():
        raise InputError(CUT_SHORT)
    place = {"line": line + text.count("\n", 0, end), "column": end - start + 1}
    wrong = message("this is not valid JSON at `{near}` (line {line}, column {column}). Check its commas and quotes.")
    raise InputError(wrong(near=near, **place))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(message("the key {name} is given twice. Keep one.", name=quoted(key)))
        table[key] = value
    return table


def _toml_table(text: str, where: Text) -> dict[str, Any]:
    written, text = unfenced(text), standard_toml(text)
    keys = re.split("[=,\n]", re.sub(_STRING_OR_COMMENT, "", text))
    if any(key.count(".") >= limits.KEY_PARTS for key in keys):
        raise error_at(where, message("a key has too many dots: the limit is {limit} parts.", limit=limits.KEY_PARTS))
    try:
        with located(where):
            return tomllib.loads(text, parse_float=_float)
    except tomllib.TOMLDecodeError as error:
        raise _explained(error, written, where) from None
    except InputError:
        raise
    except RecursionError:
        raise error_at(where, message("brackets are nested too deeply.")) from None
    except ValueError:
        raise error_at(where, message("a number has too many digits.")) from None


def standard_toml(text: str) -> str:
    """Loosely written TOML with the quotes and spaces that the standard wants, and out of any Markdown fence."""
    return _LOOSE_TOML.sub(_strict, unfenced(text))


def unfenced(text: str) -> str:
    """The text inside a Markdown fence, if there is one round it, on the same lines."""
    return fenced[1] + fenced[2] if (fenced := _FENCED.fullmatch(text.rstrip())) else text


def _too_large(limit: int) -> InputError:
    return InputError(message("the file is too large: the limit is {limit:_} bytes.", limit=limit))


def reason_of(error: Exception) -> str:
    """Why the system refused, in its own words."""
    return str(getattr(error, "strerror", None) or error).rstrip(".")


def encoding_of(data: bytes) -> str:
    """That of a text file. What is good UTF-8 is not left to a guess, which can go wrong on a line or two."""
    if data.lstrip().startswith(b"{\\rtf"):
        raise InputError(message("this is a word processor's file (RTF). Save it as plain text."))
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return "utf_8_sig"
    from charset_normalizer import from_bytes

    found = from_bytes(data, cp_isolation=_WIDE_ENCODINGS if b"\0" in data else ["cp1252"], threshold=100).best()
    if found is None or "\0" in str(found):
        raise InputError(message("this is not a text file. Save it as plain text, in UTF-8."))
    return found.encoding


def decoded(data: bytes) -> str:
    """A text file's text, with one kind of line ending and of accent."""
    return unicodedata.normalize("NFC", io.TextIOWrapper(io.BytesIO(data), encoding_of(data)).read())


def _strict(token: re.Match[str]) -> str:
    """A token of loosely written TOML, as the standard wants it."""
    if value := token["value"] or token["numbers"]:
        return f'= "{value}"'
    if token["word"] and not token["word"].isascii():
        return f'"{token["word"]}"'
    return " " if token["space"] else token[0]


def _float(text: str) -> float:
    refuse_ambiguous_number(text)
    return float(text)


def _explained(error: tomllib.TOMLDecodeError, text: str, where: Text) -> InputError:
    """A TOML error, with the line that it is about and the likeliest cause."""
    reason, _, place = str(error).rpartition(" (at ")
    lines = text.rstrip().split("\n")
    number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", place)) else len(lines)
    line = lines[number - 1].strip()
    where = within(where, message("line {number}", number=number))
    with located(where):
        refuse_odd_characters(line.partition("#")[0])
    if "twice" in reason or "overwrite" in reason:
        remedy = message("Give each key once, and start each rule with [[play]], in double brackets.")
    elif "\\" in line:
        remedy = message("Write a path with / instead of \\.")
    else:
        remedy = message('Write each line as key = value, with text in "straight quotes" and a point for decimals.')
    return error_at(
        where,
        message(
            "`{text}` is not valid TOML ({reason}). {remedy}",
            text=shortened(line),
            reason=shortened(reason),
            remedy=remedy,
        ),
    )


def is_net(data: bytes) -> bool:
    """Whether these bytes are an archive that starts with an array."""
    return data.startswith(b"PK\3\4") and b".npy" in data[:100]


def kind_of_table(table: Mapping[Any, Any], due: FileKind) -> FileKind:
    """The kind that has most of these keys; in doubt, the one that is due."""
    keys = {folded(str(key)) for key in table}
    return max([due, *_KEYS], key=lambda kind: len(keys.intersection(_KEYS.get(kind, "").split())))


def kind_of_text(text: str, due: FileKind) -> FileKind:
    """Likewise, for text that is not TOML."""
    return "record" if _RECORDS.match(text) else "python" if _PYTHON.search(text) else due


def refuse_other_kind(found: FileKind, due: FileKind) -> None:
    """Say what the file is, and where such a file goes."""
    if found != due:
        kinds = {"found": _KIND_NAMES[found], "due": _KIND_NAMES[due]}
        raise InputError(message("this is {found}, where {due} is needed. {use}", **kinds, use=_USES[found]))
