"""Where compiled code is kept, so that it is compiled once for each version of the kernel and each processor.

numba's own cache misses edits in other files, trusts damaged ones, and can crash when two processes fill it. So a
folder is named for all that the code depends on, filled under a lock, and trusted only if it matches its checksum.
"""

import hashlib
import os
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
from numba.core.codegen import get_host_cpu_features
from platformdirs import user_cache_path

_ENGINE = Path(__file__).parents[2]
_SOURCES = sorted([*_ENGINE.glob("game/*.py"), *_ENGINE.glob("kernel/**/*.py")])
_CHECKSUM = "checksum"
_UNUSED_FOR = 30 * 24 * 3600


def filled_folder() -> Path | None:
    """A folder that holds the whole compiled kernel, or None if none can be written."""
    name, announced = _name(), False
    for root in _roots():
        folder = root / name
        with suppress(OSError, subprocess.CalledProcessError):
            root.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=root).close()  # numba reads no cache that it could not write
            if _intact(folder):
                folder.touch()
                return folder
            if not announced:
                announced = True
                print("Compiling the engine for this machine: under a minute, and only once.", file=sys.stderr)
            with FileLock(folder.with_suffix(".lock")):
                if not _intact(folder):
                    _fill(folder)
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


def _name() -> str:
    processor = [get_host_cpu_features(), *(os.environ.get(f"NUMBA_{key}") for key in ("CPU_NAME", "CPU_FEATURES"))]
    # numba itself files code by the path and time of its source.
    sources = [(path, path.stat().st_mtime_ns, path.read_bytes()) for path in _SOURCES]
    digest = hashlib.sha256(ascii((sys.version, numba.__version__, processor, sources)).encode())
    return f"kernel-{digest.hexdigest()[:16]}"


def _digest(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.nb?")))).digest()


def _intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _digest(folder)
    except OSError:
        return False


def _fill(folder: Path) -> None:
    """Compiles in a process of its own, which Ctrl-C ends at once and which takes the compiler's memory with it."""
    for old in folder.parent.glob("kernel-*"):
        if old == folder or time.time() - old.stat().st_mtime > _UNUSED_FOR:
            shutil.rmtree(old, ignore_errors=True)
    folder.mkdir()
    command = [sys.executable, "-P", "-m", "guinote.engine.kernel.entries", str(folder)]
    search_path = os.pathsep.join(place for place in sys.path[1:] if place)
    subprocess.run(command, env=os.environ | {"PYTHONPATH": search_path}, check=True, capture_output=True)
    (folder / _CHECKSUM).write_bytes(_digest(folder))
