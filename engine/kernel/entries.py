"""The kernel's functions that Python calls. Run as a program, this compiles them all into a cache folder."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numba
from numba import types

from guinote.engine.kernel import batches, deal_loop, interpreter
from guinote.engine.kernel.jit.cache import filled_folder
from guinote.engine.kernel.search import choosing, rollouts, solver

ENTRIES: tuple[Callable[..., Any], ...] = (
    batches.play_deals,
    batches.seat_games,
    deal_loop.open_deal,
    deal_loop.advance,
    batches.store_games,
    interpreter.decide,
    rollouts.appraise,
    choosing.best_card,
    solver.solve,
)

_Function = TypeVar("_Function", bound=Callable[..., Any])
_lock = threading.RLock()
_loaded: dict[Callable[..., Any], Any] = {}


def entry(function: _Function) -> _Function:
    """The compiled form of one of ENTRIES, which releases the GIL."""
    if function not in _loaded:
        with _lock:
            if function not in _loaded:
                _loaded[function] = _compiled(function, _folder())
    return cast(_Function, _loaded[function])


@cache
def _folder() -> Path | None:
    folder = filled_folder()
    if folder is None:
        print("No cache folder can be written, so each run compiles. Set NUMBA_CACHE_DIR to one.", file=sys.stderr)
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
    usual = getattr(numba.config, "CACHE_DIR")  # noqa: B009 (numba makes its settings at run time)
    vars(numba.config)["CACHE_DIR"] = str(folder)
    try:
        options = {"cache": folder is not None, "nogil": True, "error_model": "numpy", "_nrt": False}
        return numba.njit(tuple(_field_types(function)), **options)(function)
    finally:
        vars(numba.config)["CACHE_DIR"] = usual


if __name__ == "__main__":
    for each in ENTRIES:
        _compiled(each, Path(sys.argv[1]))
