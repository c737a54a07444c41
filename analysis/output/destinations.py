"""Output files, written whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from guinote.engine.errors import InputError
from guinote.engine.inputs.files import PathLike, reason_of


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, and move it to `path` if all goes well. Makes missing folders."""
    try:
        target = Path(path).expanduser()
        is_stream = target.exists() and not target.is_file() and not target.is_dir()
        if not is_stream:
            target = target.resolve()
            temporary = _stand_in(target, Path(path).suffix)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be written: {reason_of(error)}. Choose another place.") from None
    if is_stream:  # a pipe or a device is written to, never replaced
        yield target
        return
    try:
        yield temporary
        temporary.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def _stand_in(target: Path, suffix: str) -> Path:
    """A new empty file beside `target`, with its permissions."""
    if target.is_dir():
        raise OSError("it is a folder")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError("it is read-only")
    if not target.parent.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".guinote-{os.urandom(6).hex()}{suffix}")
    temporary.touch(exist_ok=False)
    if target.exists():
        shutil.copymode(target, temporary)
    return temporary
