"""Atomic output: a file is checked before the work starts, and then written whole or not at all.

Enter `replacing` or `writing` after the command's inputs are read and before any game is played.
"""

import errno
import hashlib
import os
import platform
import re
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import BinaryIO

from guinote.engine.errors import InputError, InputWarning, warn
from guinote.engine.inputs.files import PathLike, files_read, reason_of
from guinote.engine.messages import Text, message

_MACHINE = hashlib.sha256(os.fsencode(platform.node())).hexdigest()[:6]
_TEMPORARY = re.compile(rf"\.guinote-(?:{_MACHINE}-(?P<process>\d{{1,9}})-[0-9a-f]{{8}}|[0-9a-f]{{12}})(?:\.[^.]*)?")
_claimed: ContextVar[tuple[Path, ...]] = ContextVar("claimed", default=())

_REASONS = {
    "EACCES": message("Permission denied"),
    "EBUSY": message("Device or resource busy"),
    "EDQUOT": message("Disk quota exceeded"),
    "EFBIG": message("File too large"),
    "ENAMETOOLONG": message("File name too long"),
    "ENOENT": message("No such file or directory"),
    "ENOSPC": message("No space left on device"),
    "ENOTDIR": message("Not a directory"),
    "EPERM": message("Operation not permitted"),
    "EROFS": message("Read-only file system"),
}
_ENDING = [signal.Signals[name] for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_COMPILER = "guinote.engine.kernel.jit.compiler"

unfinished: set[Path] = set()  # temporary files, of any thread


class KeptElsewhere(InputWarning):
    """A result could not go where it was asked for, and is beside that place under another name."""


@contextmanager
def replacing(
    path: PathLike, *, updates: Iterable[PathLike] = (), backup: bool = False, repeatable: bool = False
) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if all goes well. Makes missing folders.

    A file that the command has read is refused, unless it is among those that the command `updates` in place.
    With `backup`, other content that was there is kept as `NAME.bak`; but not if it was written as `repeatable`,
    which a seed gives again, and is unchanged since.
    """
    with tidy_on_signals():
        if not is_stream(path):
            with _staged(path, updates, backup, repeatable) as temporary:
                yield temporary
            return
        with tempfile.TemporaryDirectory() as folder, _appending(path) as stream:
            temporary = Path(folder, f"output{Path(path).suffix}")
            temporary.touch()
            yield temporary
            with temporary.open("rb") as file:
                shutil.copyfileobj(file, stream)


@contextmanager
def writing(path: PathLike, *, backup: bool = False, repeatable: bool = False) -> Iterator[BinaryIO]:
    """As `replacing`, but yield an open file. A stream gets what is written as it comes."""
    if is_stream(path):
        with _appending(path) as stream:
            yield stream
    else:
        with replacing(path, backup=backup, repeatable=repeatable) as temporary, temporary.open("wb") as file:
            yield file


def is_stream(path: PathLike) -> bool:
    """Whether this is a pipe, a device or a file that the shell has opened for us: added to, and never replaced."""
    place = os.path.expanduser(path)
    return _descriptor(path) is not None or (
        os.path.exists(place) and not os.path.isfile(place) and not os.path.isdir(place)
    )


def is_stdout(path: PathLike) -> bool:
    """Whether this is another name of the standard output, so that nothing else should be printed there."""
    return _descriptor(path) == 1


def check(path: PathLike, *, updates: Iterable[PathLike] = ()) -> Path:
    """The real path of a plain file that may be written now."""
    with _refusing(path):
        target = Path(path).expanduser().resolve()
        if target.is_dir():
            raise _unwritable(path, message("it is a folder"))
        if any(_same(target, other) for other in _claimed.get()):
            raise InputError(
                message("{path}: two outputs have this name, so one would be lost. Give each its own.", path=path)
            )
        if not target.exists():
            return target
        if any(_same(target, read) for read in files_read()) and not any(_same(target, own) for own in updates):
            raise InputError(
                message(
                    "{path}: this command reads that file, so writing there would lose it. Choose another name.",
                    path=path,
                )
            )
        if not os.access(target, os.W_OK):
            raise _unwritable(path, message("it is read-only"))
        try:
            target.open("ab").close()
        except PermissionError:  # how Windows says that a spreadsheet has it open
            raise InputError(
                message(
                    "{path}: cannot be written: another program seems to have it open. Close it there, or choose "
                    "another name.",
                    path=path,
                )
            ) from None
    return target


def spare_name(taken: Path) -> Path:
    """A path beside this one that nothing has."""
    names = (taken.with_name(f"{taken.stem} ({number}){taken.suffix}") for number in count(2))
    return next(name for name in names if not os.path.lexists(name))


def system_reason(error: Exception) -> Text:
    """Why the system refused: in the user's language if the reason is a common one."""
    code = errno.errorcode.get(getattr(error, "errno", 0))
    return _REASONS[code] if code in _REASONS else reason_of(error)


def warn_kept(path: PathLike, reason: Text, kept: Path) -> None:
    warn(
        message(
            "{path} could not be replaced ({reason}), so the result is in {kept}.",
            path=path,
            reason=reason,
            kept=kept,
        ),
        KeptElsewhere,
    )


@contextmanager
def _staged(path: PathLike, updates: Iterable[PathLike], backup: bool, repeatable: bool) -> Iterator[Path]:
    target = check(path, updates=updates)
    missing = [folder for folder in target.parents if not os.path.lexists(folder)]
    temporary = target.with_name(f".guinote-{_MACHINE}-{os.getpid()}-{os.urandom(4).hex()}{Path(path).suffix}")
    _claimed.set((*_claimed.get(), target))
    unfinished.add(temporary)
    try:
        with _refusing(path):
            if missing:
                target.parent.mkdir(parents=True, exist_ok=True)
            temporary.touch(exist_ok=False)
            _remove_leftovers(target.parent)
            if target.exists():
                shutil.copymode(target, temporary)
        yield temporary
        try:
            if backup:
                _back_up(target, temporary, repeatable)
            temporary.replace(target)
        except OSError as error:  # it has been opened elsewhere since the check
            warn_kept(path, system_reason(error), temporary.rename(spare_name(target)))
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            error.filename = str(path)
        raise
    finally:
        _claimed.set(tuple(other for other in _claimed.get() if other != target))
        with suppress(OSError):
            temporary.unlink()
        unfinished.discard(temporary)
        with suppress(OSError):  # a folder that holds the result stays
            for folder in missing:
                folder.rmdir()


def _back_up(target: Path, new: Path, repeatable: bool) -> None:
    """The cache folder has the checksum of what was last written to each repeatable file."""
    from platformdirs import user_cache_path

    receipt = user_cache_path("guinote") / "written" / hashlib.sha256(os.fsencode(target)).hexdigest()[:32]
    not_lost = {checksum := _checksum(new)}
    with suppress(OSError):
        not_lost.add(receipt.read_bytes())
    if target.exists() and target.stat().st_size and _checksum(target) not in not_lost:
        names = (target.with_name(f"{target.name}.bak{number if number > 1 else ''}") for number in count(1))
        kept = target.rename(next(name for name in names if not os.path.lexists(name)))
        warn(message("{name} is replaced. What it held is kept as {kept}.", name=target.name, kept=kept.name))
    with suppress(OSError):  # without a receipt, the next run keeps a copy
        receipt.unlink(missing_ok=True)
        if repeatable:
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.write_bytes(checksum)


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _remove_leftovers(folder: Path) -> None:
    """The temporary files of runs that were killed. Of another machine's runs, nothing is known."""
    from psutil import pid_exists

    for path in folder.glob(".guinote-*"):
        if (found := _TEMPORARY.fullmatch(path.name)) and not (found["process"] and pid_exists(int(found["process"]))):
            with suppress(OSError):
                path.unlink()


def _appending(path: PathLike) -> BinaryIO:
    """Through the shell's own descriptor where there is one: opening its name afresh would lose its position."""
    with _refusing(path):
        if (descriptor := _descriptor(path)) is None:
            return Path(path).expanduser().open("ab")
        for printed in filter(None, (sys.__stdout__, sys.__stderr__)):
            printed.flush()
        return os.fdopen(os.dup(descriptor), "wb")


def _descriptor(path: PathLike) -> int | None:
    place = os.path.expanduser(path)
    if found := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", place):
        return int(found[1])
    if place == "/dev/stderr":
        return 2
    for descriptor in (1, 2):
        with suppress(OSError, ValueError):
            status = os.stat(place)
            if status.st_ino and place != os.devnull and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def _same(target: Path, other: PathLike) -> bool:
    """By the file where there is one, since a disk may ignore the case of names."""
    try:
        return target.samefile(os.path.expanduser(other))
    except OSError:
        return target == other


@contextmanager
def _refusing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise _unwritable(path, system_reason(error)) from None


def _unwritable(path: PathLike, reason: Text) -> InputError:
    return InputError(message("{path}: cannot be written: {reason}. Choose another place.", path=path, reason=reason))


class _Terminated(BaseException):
    """Not a SystemExit, which is caught around a user's policy."""


@contextmanager
def tidy_on_signals() -> Iterator[None]:
    """Unwind to here, tidy up, and then die of the signal. One that is ignored or already handled is left so."""
    in_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in _ENDING if in_main and signal.getsignal(number) == signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # a closing terminal sends two, and the second must not cut the tidying short
            raise _Terminated

    for number in taken:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        if received:
            tidy()
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
            os._exit(128 + received[0])  # a container's first process does not die of a signal


def tidy() -> None:
    """Before the process ends without waiting for its other threads: remove their files, and end their compilers."""
    import psutil

    for path in list(unfinished):
        with suppress(OSError):
            path.unlink()
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if _COMPILER in " ".join(child.cmdline()):
                child.kill()
