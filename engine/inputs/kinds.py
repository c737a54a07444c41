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
        kinds = {"found": message(f"files.kinds.{found}"), "due": message(f"files.kinds.{due}")}
        raise InputError(message("files.other_kind", **kinds, use=message(f"files.uses.{found}")))
