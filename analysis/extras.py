"""Optional dependencies, and how to install one that is missing."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from guinote.analysis.request import shell_line
from guinote.engine.errors import InputError
from guinote.engine.messages import message

REQUIREMENTS = {"cluster": "distributed>=2024.8", "rl": "pettingzoo>=1.25", "train": "torch>=2.9"}  # of each extra

_NEEDS = {
    "cluster": message("A cluster needs dask, from the extra 'cluster'."),
    "rl": message("The environment needs PettingZoo, from the extra 'rl'."),
    "train": message("Training needs PyTorch, from the extra 'train'."),
}


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the imports of an extra's libraries: if one fails, say how to install them."""
    try:
        yield
    except ImportError as error:
        purpose = _NEEDS[extra]
        raise InputError(
            message("{needs} Install it with `{command}`.", needs=purpose, command=_install(REQUIREMENTS[extra]))
        ) from error


def _install(requirement: str) -> str:
    """It names the library, as guinote itself is on no index, and this Python, as `pip` may be another's or absent."""
    python = sys.executable
    if find_spec("pip"):
        return shell_line([python, "-m", "pip", "install", requirement])
    if shutil.which("uv"):
        return shell_line(["uv", "pip", "install", "--python", python, requirement])
    return f"{shell_line([python, '-m', 'ensurepip'])} && {shell_line([python, '-m', 'pip', 'install', requirement])}"
