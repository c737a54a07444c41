"""What the server keeps in the user's state folder: a JSON file a game, their reviews, and the page's settings."""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any, NamedTuple

from filelock import FileLock
from platformdirs import user_state_path

from guinote.engine import limits
from guinote.engine.errors import InputError, warn
from guinote.engine.inputs.files import reason_of
from guinote.engine.messages import message
from guinote.engine.records.saved import GAME_ID, SavedGame
from guinote.web.wording import DAMAGED, RefusedError


def new_id() -> str:
    return secrets.token_hex(8)


@contextmanager
def usual_folder() -> Iterator[Path]:
    """The user's state folder, or if that cannot be written, a temporary one."""
    folder = user_state_path("guinote", appauthor=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        doubt = message("games cannot be saved in {folder} ({reason}), so they will last only until the server stops.")
        warn(doubt(folder=folder, reason=reason_of(error)))
    else:
        yield folder
        return
    with TemporaryDirectory(prefix="guinote-") as temporary:
        yield Path(temporary)


class Listed(NamedTuple):
    """A game without its cards, or None if its file is damaged."""

    id: str
    time: float
    game: SavedGame | None


class Store:
    """One folder, which several servers and their workers may share. Each file is replaced whole, under a lock."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._games = folder, folder / "games"
        self._lock = FileLock(self._games / "lock")
        self._listed: dict[tuple[str, int, int], Listed] = {}  # by each file's name, time and size

    def has(self, id: str) -> bool:
        """Only a name of our own making ever becomes a path."""
        return bool(re.fullmatch(GAME_ID, id)) and self._path(id).is_file()

    def load(self, id: str) -> SavedGame:
        if not self.has(id):
            raise RefusedError(404, message("There is no such game on this computer. Start a new one."))
        try:
            path = self._path(id)
            saved = SavedGame.read(path.read_bytes(), id)
            return saved.changed(id=id, time=path.stat().st_mtime if saved.time is None else saved.time)
        except (OSError, InputError):
            raise InputError(DAMAGED) from None

    def add(self, saved: SavedGame) -> None:
        """Keep a new game. One that is there already stays as it is."""
        with self._writing():
            if not self.has(saved.id):
                self._check_room(1)
                self._save(saved)

    def update(self, id: str, change: Callable[[SavedGame], SavedGame]) -> SavedGame:
        """Nothing else changes the game between its reading and its writing."""
        with self._writing():
            self._save(saved := change(self.load(id)))
        return saved

    def delete(self, id: str) -> None:
        with self._writing():
            for path in (*self.folder.glob(f"reviews/{id}-*.json"), self._path(id)) if self.has(id) else ():
                path.unlink()

    def restore(self, games: list[SavedGame]) -> int:
        """Take in games from a copy, losing no move of either. How many were new, or further on."""
        with self._writing():
            self._check_room(sum(not self.has(each.id) for each in games))
            return sum(map(self._restore, games))

    def listing(self) -> list[Listed]:
        """Every game, the last played first. A file is read again only once it has changed."""
        found = {}
        with suppress(FileNotFoundError), os.scandir(self._games) as files:
            for file in files:
                with suppress(FileNotFoundError):
                    if re.fullmatch(rf"{GAME_ID}\.json", file.name):
                        key = (file.name, file.stat().st_mtime_ns, file.stat().st_size)
                        found[key] = self._listed.get(key) or self._listed_game(file)
        self._listed = found
        return sorted(found.values(), key=lambda each: -each.time)

    def review(self, id: str, seat: int, digest: str) -> Any:
        """The review kept for a seat, if it is of the game as it stands."""
        return _json_table(self.folder / "reviews" / f"{id}-{seat}.json").get(digest)

    def keep_review(self, id: str, seat: int, digest: str, review: Any) -> None:
        with self._writing():
            if self.has(id):
                self._write(self.folder / "reviews" / f"{id}-{seat}.json", json.dumps({digest: review}))

    def settings(self) -> dict[str, Any]:
        """The page's house rules, choices and drafts. Safari would forget them after a week without a visit."""
        return _json_table(self.folder / "settings.json")

    def keep_setting(self, key: str, value: object) -> None:
        with self._writing():
            if len(text := json.dumps(self.settings() | {key: value})) > limits.REQUEST_BYTES:
                raise RefusedError(413, message("That is too long to keep as a draft. Shorten it."))
            self._write(self.folder / "settings.json", text)

    def _path(self, id: str) -> Path:
        return self._games / f"{id}.json"

    def _listed_game(self, file: os.DirEntry[str]) -> Listed:
        id, time = file.name.removesuffix(".json"), file.stat().st_mtime
        try:
            with open(file, "rb") as opened:
                saved = SavedGame.read(opened.read(), id)
        except (OSError, InputError):
            return Listed(id, time, None)
        bare = saved.changed(id=id, moves=[], record=saved.record and {}, taps=saved.taps and [])
        return Listed(id, time if saved.time is None else saved.time, bare)

    def _restore(self, copy: SavedGame) -> bool:
        try:
            own = self.load(copy.id)
        except InputError:
            self._save(copy)
            return True
        ours, theirs = own.taps or own.moves, copy.taps or copy.moves
        same_deal = (own.seed, own.rules) == (copy.seed, copy.rules)
        if not same_deal or any(a != b for a, b in zip(ours, theirs, strict=False)):
            parted = hashlib.sha256(json.dumps([copy.id, copy.seed, theirs]).encode()).hexdigest()[:16]
            return self._restore(copy.changed(id=parted))
        if (len(theirs), _last_drilled(copy)) <= (len(ours), _last_drilled(own)):
            return False
        self._save(copy.changed(version=max(own.version + 1, copy.version), helped=own.helped or copy.helped))
        return True

    def _check_room(self, more: int) -> None:
        if more and len(os.listdir(self._games)) + more > limits.SAVED_GAMES + 1:  # the lock is there too
            full = message("There is room for {limit:,} games here, and no more. Download a copy, and delete some.")
            raise RefusedError(507, full(limit=limits.SAVED_GAMES))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self._games.mkdir(parents=True, exist_ok=True)
            with self._lock:
                yield
        except OSError:
            failure = message("That could not be saved, so nothing has changed. Free some disk space, and try again.")
            raise RefusedError(507, failure) from None

    def _save(self, saved: SavedGame) -> None:
        self._write(self._path(saved.id), saved.to_json())

    def _write(self, path: Path, text: str) -> None:
        path.parent.mkdir(exist_ok=True)
        draft = self.folder / "draft"
        draft.write_text(text, "ascii")
        draft.replace(path)


def _last_drilled(saved: SavedGame) -> str:
    drills = saved.judgement.drills if saved.judgement else []
    return max((str(each.schedule.get("last_review")) for each in drills if each.schedule), default="")


def _json_table(path: Path) -> dict[str, Any]:
    """Reviews and settings can be made again, so a file that is missing or damaged is an empty one."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
