"""The compile cache: each part of the kernel is compiled once for each version of its sources and each processor.

numba's own cache misses edits in other files, trusts damaged ones, and can crash when two processes fill it. So a
folder is named for all that the code depends on, filled under a lock, and trusted only if it matches its checksum.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numba
from filelock import FileLock
from llvmlite import binding
from numba.core.codegen import get_host_cpu_features
from platformdirs import user_cache_path

from guinote.engine.messages import say

_ENGINE = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from guinote\.engine\.((?:kernel|game)[\w.]*) import ([\w, ]*)", re.MULTILINE)
_CHECKSUM = "checksum"
_UNUSED_FOR = 30 * 24 * 3600


class CompilationError(RuntimeError):
    """The compiler failed, which another folder would not mend."""


def filled_folder(part: str) -> Path | None:
    """A folder that holds the compiled entry points of a package of the kernel, or None if none can be written."""
    name, announced = _name(part), False
    for root in _roots():
        folder = root / name
        with suppress(OSError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()  # numba reads no cache that it could not write
            if _intact(folder):
                folder.touch()
                return folder
            if not announced:
                announced = True
                print(say("Compiling the engine for this machine: under a minute, and only once."), file=sys.stderr)
            with FileLock(folder.with_suffix(".lock")):
                if not _intact(folder):
                    _fill(folder, part)
            return folder
    return None


def _roots() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen, "guinote")
    yield user_cache_path("guinote")
    if hasattr(os, "getuid"):
        # Cached code is run, so in a shared place it must be in a folder that nobody else can write.
        with suppress(OSError):
            spare = Path(tempfile.gettempdir(), f"guinote-{os.getuid()}")
            spare.mkdir(mode=0o700, exist_ok=True)
            status = spare.lstat()
            if status.st_uid == os.getuid() and not status.st_mode & 0o022:
                yield spare


def sources(part: str) -> list[Path]:
    """The modules of a package, and all that they import from the engine's rules and kernel."""
    waiting, found = list(_ENGINE.joinpath(*part.split(".")[2:]).glob("*.py")), set()
    while waiting:
        if (path := waiting.pop()) in found or not path.is_file():
            continue
        found.add(path)
        for module, names in _IMPORT.findall(path.read_text("utf-8")):
            place = _ENGINE.joinpath(*module.split("."))
            waiting += [place.with_suffix(".py"), *(place / f"{name}.py" for name in names.replace(",", " ").split())]
    return sorted(found)


def _name(part: str) -> str:
    host = binding.get_process_triple(), binding.get_host_cpu_name(), get_host_cpu_features()
    chosen = [os.environ.get(f"NUMBA_{key}") for key in ("CPU_NAME", "CPU_FEATURES")]
    code = [path.read_bytes() for path in sources(part)]
    digest = hashlib.sha256(ascii((part, sys.version, numba.__version__, host, chosen, code)).encode())
    return f"kernel-{digest.hexdigest()[:16]}"


def _digest(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.nb?")))).digest()


def _intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _digest(folder)
    except OSError:
        return False


def python_environment() -> dict[str, str]:
    """For a child process that is to import what this one does."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(place or os.curdir for place in sys.path)}


def _fill(folder: Path, part: str) -> None:
    """Compiles in a process of its own, which Ctrl-C ends at once and which takes the compiler's memory with it."""
    for old in folder.parent.glob("kernel-*"):
        if old == folder or time.time() - old.stat().st_mtime > _UNUSED_FOR:
            shutil.rmtree(old, ignore_errors=True)
    folder.mkdir()
    command = [sys.executable, "-P", "-m", "guinote.engine.kernel.entries", part, str(folder)]
    try:
        subprocess.run(command, env=python_environment(), stdin=subprocess.DEVNULL, check=True, capture_output=True)
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()[-2000:] or error.returncode
        raise CompilationError(
            say(
                "The engine could not be compiled with numba {numba}. Check that there is free memory and disk, and "
                "install guinote again. The compiler said: {said}",
                numba=numba.__version__,
                said=said,
            )
        ) from None
    (folder / _CHECKSUM).write_bytes(_digest(folder))
