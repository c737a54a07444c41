"""The folder that the book is written to, which may be missing or hold the user's own files."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from guinote.analysis.output.destinations import replacing
from guinote.engine.errors import InputError

SIGNATURE = "Written by guinote report"  # near the top of each page
_TOP = 1024


@dataclass(frozen=True)
class Folder:
    """Where the pages go."""

    path: Path

    def check(self, name: str) -> None:
        """Refuse a place that cannot be written to, or where this page would replace a file that is not ours."""
        nearest = next(place for place in (self.path, *self.path.absolute().parents) if os.path.lexists(place))
        if not nearest.is_dir():
            raise InputError(f"{nearest} is not a folder, so the reports cannot go in it. Choose another with --out.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"{nearest} cannot be written to. Choose another folder with --out.")
        for page in (self.path / f"{name}.{suffix}" for suffix in ("html", "md")):
            if page.exists() and not _is_ours(page):
                raise InputError(
                    f"{page} was not written by guinote, and would be lost. Move it, or choose another --out."
                )

    def holds(self, name: str) -> bool:
        """Whether an earlier run left this page here."""
        return all(_is_ours(self.path / f"{name}.{suffix}") for suffix in ("html", "md"))

    def write(self, files: Mapping[str, str]) -> None:
        """Write all the files, and only then let them replace the older ones."""
        with ExitStack() as stack:
            for name, text in files.items():
                temporary = stack.enter_context(replacing(self.path / name))
                temporary.write_text(text, encoding="utf-8", errors="replace", newline="\n")


def _is_ours(page: Path) -> bool:
    try:
        with page.open("rb") as file:
            return SIGNATURE.encode() in file.read(_TOP)
    except OSError:
        return False
