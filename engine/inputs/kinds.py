"""Content sniffing: what kind of file this is, whatever its name, so that one given in another's place is named."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from guinote.engine.errors import InputError
from guinote.engine.inputs.spelling import folded
from guinote.engine.messages import message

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
