"""The policies that enter a tournament: names, files, folders and sweeps."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from guinote.engine import limits
from guinote.engine.errors import InputError, error_at, located, shortened
from guinote.engine.inputs.spelling import folded
from guinote.engine.inputs.sweeps import grid, swept
from guinote.engine.messages import message
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.policy.sources import BUNDLED

_RANGE = re.compile(r"(?<==)([^=,+/\\]*\.\.[^=,+/\\]*)(?=[,+]|$)")


def parse_entrants(given: Iterable[SideLike | Iterable[SideLike]]) -> list[Side]:
    """A folder stands for its TOML files, and `mine.toml:late=1..6` for a policy with each value."""
    specs = list(islice(_expanded(given), limits.ENTRANTS + 1))
    if len(specs) > limits.ENTRANTS:
        raise InputError(message("too many policies: the limit for a tournament is {limit}.", limit=limits.ENTRANTS))
    sides = [side(spec) for spec in specs]
    if len(sides) < 2:
        raise InputError(
            message("a tournament needs at least two policies. Name them, a folder, or a sweep like p.toml:n=1..6.")
        )
    return sides


def _expanded(given: Iterable[SideLike | Iterable[SideLike]]) -> Iterator[SideLike]:
    for entry in given:
        if isinstance(entry, str | os.PathLike) and _is_folder(entry):
            yield from _policies_in(Path(entry).expanduser())
        elif isinstance(entry, str):
            pieces = _RANGE.split(entry)
            with located(shortened(entry)):
                axes = [swept(piece, limits.ENTRANTS) if at % 2 else [piece] for at, piece in enumerate(pieces)]
                yield from map("".join, grid(axes, limits.ENTRANTS))
        elif isinstance(entry, Iterable):
            yield from _expanded(entry)
        else:
            yield entry


def _is_folder(entry: str | os.PathLike[str]) -> bool:
    return os.path.isdir(os.path.expanduser(entry)) and not (isinstance(entry, str) and folded(entry) in BUNDLED)


def _policies_in(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ".toml")
    if not files:
        raise error_at(folder, message("this folder holds no .toml policy."))
    return files
