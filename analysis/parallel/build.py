"""What a worker must share with us to run our functions: the sources, and Python's minor version."""

import hashlib
import sys
from importlib.util import find_spec
from pathlib import Path

import guinote


def digest(folders: list[Path]) -> str:
    """Of the modules in these folders, whatever their line endings."""
    modules = [
        (path.relative_to(folder).as_posix(), path.read_bytes().replace(b"\r\n", b"\n"))
        for folder in folders
        for path in folder.rglob("*.py")
    ]
    return hashlib.sha256(ascii(sorted(modules)).encode()).hexdigest()[:8]


_PACKAGES = (find_spec(f"guinote.{layer}") for layer in ("engine", "analysis", "reports"))
_FOLDERS = [Path(package.origin).parent for package in _PACKAGES if package and package.origin]

BUILD = f"guinote {guinote.__version__} ({digest(_FOLDERS)}), Python {sys.version_info.major}.{sys.version_info.minor}"
