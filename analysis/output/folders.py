"""A folder of outputs, whose names the user did not choose: a manifest of checksums tells our files from theirs."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from guinote.analysis.output.destinations import check, replacing, spare_name, warn_kept
from guinote.engine.errors import InputError
from guinote.engine.messages import message

MANIFEST = ".guinote.sha256"  # as `sha256sum` writes it
_TOP = 1024  # bytes of a page in which its signature stands
_LINK = re.compile(rb"""[("]([^\s/()"]+\.(?:csv|svg))[)"]""")


class OutputFolder:
    """A file is ours if it is as the manifest has it, or is a page with `signature` near its top.

    A signed page that the manifest does not have was written without one, and vouches for the files that it links to.
    """

    def __init__(self, path: Path, signature: str) -> None:
        self.path, self._signature = path, signature.encode()

    def check(self, names: Iterable[str] = (), patterns: Iterable[str] = ()) -> None:
        """Before playing. Refuse a place that cannot be written, any of `names` that is the user's, and a locked file.

        `patterns` are globs for the files whose names are not yet known. The user's files among those are let be.
        """
        nearest = next(place for place in (self.path, *self.path.absolute().parents) if os.path.lexists(place))
        if not nearest.is_dir():
            raise InputError(
                message(
                    "{path} is not a folder, so the reports cannot go in it. Choose another with --out.", path=nearest
                )
            )
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(message("{path} cannot be written to. Choose another folder with --out.", path=nearest))
        for name in names:
            if not self.is_free(name):
                raise InputError(
                    message(
                        "{path} was not written by guinote, and would be lost. Move it, or choose another --out.",
                        path=self.path / name,
                    )
                )
            check(self.path / name)
        for pattern in patterns:
            for path in self.path.glob(pattern):
                if self.holds(path.name):
                    check(path)

    def holds(self, name: str) -> bool:
        """Whether an earlier run left this file here."""
        path, listed = self.path / name, self._listed()
        if not path.is_file():
            return False
        return self._is_signed(path) or listed.get(name) == _digest(_bytes(path)) or name.encode() in self._vouched

    def is_free(self, name: str) -> bool:
        """Whether writing this file would lose nothing of the user's."""
        return not os.path.lexists(self.path / name) or self.holds(name)

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Write all the files, and only then let them replace the older ones. If a name is taken, go beside it."""
        listed = {name: digest for name, digest in self._listed().items() if (self.path / name).exists()}
        places = {name: self._place(name) for name in files}
        with ExitStack() as stack:
            manifest = stack.enter_context(replacing(self.path / MANIFEST))
            for name, content in files.items():
                data = content if isinstance(content, bytes) else content.encode(errors="replace")
                stack.enter_context(replacing(places[name])).write_bytes(data)
                listed[places[name].name] = _digest(data)
            manifest.write_bytes("".join(f"{listed[name]}  {name}\n" for name in sorted(listed)).encode())

    def _place(self, name: str) -> Path:
        path, reason = self.path / name, message("guinote did not write it")
        if self.is_free(name):
            with suppress(InputError):
                check(path)
                return path
            reason = message("it is in use or read-only")
        warn_kept(path, reason, spare := spare_name(path))
        return spare

    @cached_property
    def _vouched(self) -> set[bytes]:
        pages = (page for suffix in ("html", "md") for page in self.path.glob(f"*.{suffix}") if self._is_signed(page))
        listed, texts = self._listed(), ((page.name, _bytes(page)) for page in pages)
        return {name for page, text in texts if listed.get(page) != _digest(text) for name in _LINK.findall(text)}

    def _listed(self) -> dict[str, str]:
        lines = _bytes(self.path / MANIFEST).decode(errors="replace").splitlines()
        return {name: digest for digest, _, name in (line.partition("  ") for line in lines) if name}

    def _is_signed(self, page: Path) -> bool:
        return self._signature in _bytes(page, _TOP)


def _bytes(path: Path, most: int = -1) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(most)
    return b""


def _digest(data: bytes) -> str:
    """Whatever the line endings, which git changes on Windows."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
