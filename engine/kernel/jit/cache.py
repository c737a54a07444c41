"""The compile cache: each part of the kernel is compiled once for each version of its sources and each processor.

A file is named for all that its code depends on, written under a lock, and trusted only if it matches its checksum.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite
from llvmlite import binding
from platformdirs import user_cache_path

from guinote.engine.kernel.jit.linking import BASE, part_of
from guinote.engine.kernel.jit.simd import CPU, FEATURES
from guinote.engine.messages import say

_ENGINE = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from guinote\.engine\.([\w.]+) import ([\w, ]*)", re.MULTILINE)
_CHECKSUM = hashlib.sha256().digest_size
_UNUSED_FOR = 30 * 24 * 3600
_WORTH_KEEPING = 0.1  # seconds
# The collector finds nothing to free, and numba would import scipy for what the kernel does not use.
_COMPILE = """import gc, os, sys
gc.disable()
sys.modules["scipy"] = None
from guinote.engine.kernel.jit.compiler import machine_code
sys.stdout.buffer.write(machine_code(sys.argv[1:], sys.stdin.buffer.read()))
sys.stdout.flush()
os._exit(0)"""


class CompilationError(RuntimeError):
    """The compiler failed, which another folder would not mend."""


def machine_code(part: str, base: bytes = b"") -> bytes:
    """An object file with the entry points of a part of the kernel, which needs `base` unless it is that."""
    name, code = _name(part, base), None
    for root in roots():
        with suppress(OSError):
            if not (found := _read(root / name)):
                from filelock import FileLock

                root.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=root).close()
                _announce()
                with FileLock((root / name).with_suffix(".lock")):
                    if not (found := _read(root / name)):
                        found = code = code or _compiled(part, base)
                        _clear_unused(root)
                        (root / name).write_bytes(hashlib.sha256(found).digest() + found)
            return found
    print(say("No cache folder can be written, so each run compiles. Set NUMBA_CACHE_DIR to one."), file=sys.stderr)
    return code or _compiled(part, base)


def kept(key: bytes, make: Callable[[], bytes]) -> bytes:
    """What `make` works out with the kernel, which is kept beside it for as long as neither that nor `key` changes."""
    name = f"{_name(BASE, b'')}-{hashlib.sha256(key).hexdigest()[:16]}.table"
    if found := next(filter(None, (_read(root / name) for root in roots())), None):
        return found
    start, made = time.perf_counter(), make()
    for root in roots() if time.perf_counter() - start > _WORTH_KEEPING else ():
        with suppress(OSError):
            (root / name).write_bytes(hashlib.sha256(made).digest() + made)
            break
    return made


@cache
def _announce() -> None:
    """Once in a run, however many parts it compiles."""
    print(say("Compiling the engine for this machine: under a minute, and only once."), file=sys.stderr)


def roots() -> Iterator[Path]:
    """The folders that may hold the cache, best first."""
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


def entry_modules(part: str) -> dict[str, Path]:
    """The modules that hold a part's entry points, by name."""
    paths = sorted(path for path in (_ENGINE / "kernel").rglob("*.py") if b"\n@entry_point" in path.read_bytes())
    named = {".".join(["guinote.engine", *path.relative_to(_ENGINE).with_suffix("").parts]): path for path in paths}
    return {name: path for name, path in named.items() if part_of(name) == part}


def sources(part: str) -> list[Path]:
    """Those modules, the compiler, and all that they import."""
    waiting, found = [Path(__file__).with_name("compiler.py"), *entry_modules(part).values()], set()
    while waiting:
        if (path := waiting.pop()) in found or not path.is_file():
            continue
        found.add(path)
        for module, names in _IMPORT.findall(path.read_text("utf-8")):
            place = _ENGINE.joinpath(*module.split("."))
            waiting += [place.with_suffix(".py"), *(place / f"{name}.py" for name in names.replace(",", " ").split())]
    return sorted(found)


@cache
def _name(part: str, base: bytes) -> str:
    """Each release of numba has its own of llvmlite, which is far quicker to ask."""
    code = [path.read_bytes() for path in sources(part)]
    digest = hashlib.sha256(ascii((part, llvmlite.__version__, binding.get_process_triple(), CPU, FEATURES)).encode())
    digest.update(b"\0".join([*code, base]))
    return f"kernel-{digest.hexdigest()[:16]}.code"


def _read(path: Path) -> bytes | None:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    return data[_CHECKSUM:] if data[:_CHECKSUM] == hashlib.sha256(data[_CHECKSUM:]).digest() else None


def _clear_unused(root: Path) -> None:
    for old in root.glob("kernel-*"):
        with suppress(OSError):
            if time.time() - old.stat().st_mtime > _UNUSED_FOR:
                (shutil.rmtree if old.is_dir() else os.remove)(old)


def python_environment() -> dict[str, str]:
    """For a child process that is to import what this one does."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(place or os.curdir for place in sys.path)}


def _compiled(part: str, base: bytes) -> bytes:
    """Compiles in a process of its own, which Ctrl-C ends at once and which takes the compiler's memory with it."""
    from importlib.metadata import version

    command = [sys.executable, "-P", "-c", _COMPILE, *entry_modules(part)]
    try:
        done = subprocess.run(command, env=python_environment(), input=base, check=True, capture_output=True)
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()[-2000:] or error.returncode
        raise CompilationError(
            say(
                "The engine could not be compiled with numba {numba}. Check that there is free memory and disk, and "
                "install guinote again. The compiler said: {said}",
                numba=version("numba"),
                said=said,
            )
        ) from None
    return done.stdout
