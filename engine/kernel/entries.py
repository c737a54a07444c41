"""Entry points: the kernel's functions that Python calls, marked `@entry_point`.

Each package of the kernel is compiled apart, when one of its entry points is first needed. Run as a program, this
compiles one package into a cache folder.
"""

import pkgutil
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast, get_type_hints

import numba
from numba import types
from numba.core import caching

from guinote.engine.kernel.jit.cache import filled_folder
from guinote.engine.kernel.jit.linking import ENTRY_POINTS
from guinote.engine.messages import say

_Function = TypeVar("_Function", bound=Callable[..., Any])
_lock = threading.RLock()
_loaded: dict[Callable[..., Any], Any] = {}


def entry(function: _Function) -> _Function:
    """The compiled form of an entry point, which releases the GIL."""
    if function not in _loaded:
        with _lock:
            if function not in _loaded:
                _loaded[function] = _compiled(function, _folder(_part(function)))
    return cast(_Function, _loaded[function])


def _part(function: Callable[..., Any]) -> str:
    return function.__module__.rpartition(".")[0]


@cache
def _folder(part: str) -> Path | None:
    folder = filled_folder(part)
    if folder is None:
        print(say("No cache folder can be written, so each run compiles. Set NUMBA_CACHE_DIR to one."), file=sys.stderr)
    return folder


def _numba_type(hint: Any) -> Any:
    if hint is int:
        return types.int64
    if hasattr(hint, "_fields"):
        return types.BaseTuple.from_types(_field_types(hint), hint)
    element, dimensions = hint.__metadata__
    return types.Array(getattr(types, element), dimensions, "C")


def _field_types(annotated: Any) -> list[Any]:
    hints = get_type_hints(annotated, include_extras=True)
    return [_numba_type(hint) for name, hint in hints.items() if name != "return"]


def _compiled(function: Callable[..., Any], folder: Path | None) -> Any:
    """Compiled for its annotations and nothing else, so that no later call can set the compiler going."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", _nrt=False)(function)
    if folder is not None:
        dispatcher._cache = _cache_in(folder, function)
    dispatcher.compile(tuple(_field_types(function)))
    dispatcher.disable_compile()
    return dispatcher


def _cache_in(folder: Path, function: Callable[..., Any]) -> Any:
    """numba would file code by the path and time of its source, but the folder's name already says all that matters."""
    place = SimpleNamespace(
        get_cache_path=lambda: str(folder), ensure_cache_path=str, get_source_stamp=str, get_disambiguator=str
    )
    locator = SimpleNamespace(from_function=lambda *_: place)
    filing = type("Filing", (caching.CompileResultCacheImpl,), {"_locator_classes": [locator]})
    return type("Cache", (caching.FunctionCache,), {"_impl_class": filing})(function)


def _compile_part(part: str, folder: Path) -> None:
    for module in pkgutil.iter_modules(import_module(part).__path__):
        import_module(f"{part}.{module.name}")
    for function in ENTRY_POINTS:
        if _part(function) == part:
            _compiled(function, folder)


if __name__ == "__main__":
    _compile_part(sys.argv[1], Path(sys.argv[2]))
