"""The saved games: a JSON file each in the user's state folder, changed by compare-and-swap on its version."""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from filelock import FileLock
from platformdirs import user_state_path

from guinote.engine import limits
from guinote.engine.errors import warn
from guinote.engine.inputs.files import reason_of
from guinote.engine.messages import message
from guinote.web.play.games import SavedGame
from guinote.web.refusals import RefusedError

_ID = re.compile("[0-9a-f]{16}")


def new_id() -> str:
    return secrets.token_hex(8)


@contextmanager
def usual_folder() -> Iterator[Path]:
    """Where games are kept: the user's state folder, or if that cannot be written, a temporary one."""
    folder = user_state_path("guinote", appauthor=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        warn(
            message(
                "games cannot be saved in {folder} ({reason}), so they will last only until the server stops.",
                folder=folder,
                reason=reason_of(error),
            )
        )
    else:
        yield folder
        return
    with TemporaryDirectory(prefix="guinote-") as temporary:
        yield Path(temporary)


class Store:
    """The games in a folder, which several servers may share."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = FileLock(folder / "lock")

    def load(self, id: str) -> SavedGame:
        """Only a name of our own making ever becomes a path."""
        if _ID.fullmatch(id) and (saved := _read(self._folder / f"{id}.json")):
            return saved
        raise RefusedError(404, message("There is no such game on this computer. Start a new one."))

    def add(self, saved: SavedGame) -> None:
        """Keep a new game, and drop the oldest if there are too many."""
        with self._writing():
            self._write(saved)
            for _, path in self._newest_first()[limits.SAVED_GAMES :]:
                path.unlink()

    def change(self, saved: SavedGame) -> SavedGame:
        """Put a game in place of the version that it came from, unless another has already."""
        with self._writing():
            check_version(self.load(saved.id), saved.version)
            self._write(saved := replace(saved, version=saved.version + 1))
        return saved

    def latest(self, count: int) -> list[tuple[SavedGame, float]]:
        """The games last changed, and when."""
        return [(saved, time) for time, path in self._newest_first()[:count] if (saved := _read(path))]

    def _newest_first(self) -> list[tuple[float, Path]]:
        found = []
        for path in self._folder.glob("*.json"):
            with suppress(OSError):
                found.append((path.stat().st_mtime, path))
        return sorted(found, reverse=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._lock:
                yield
        except OSError as error:
            raise RefusedError(
                507,
                message(
                    "The game could not be saved ({reason}), so nothing has changed. Free some space, and try again.",
                    reason=reason_of(error),
                ),
            ) from None

    def _write(self, saved: SavedGame) -> None:
        draft = self._folder / "draft"
        draft.write_text(json.dumps(asdict(saved)), "ascii")
        draft.replace(self._folder / f"{saved.id}.json")


def check_version(saved: SavedGame, version: int) -> None:
    """Refuse what was asked on a table that has changed since: a second tap, or a stale tab."""
    if saved.version != version:
        raise RefusedError(
            409, message("The game had moved on, in another tab or with an earlier tap. This is how it stands now.")
        )


def _read(path: Path) -> SavedGame | None:
    try:
        return SavedGame(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
