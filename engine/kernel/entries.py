"""Entry points: the kernel's functions that Python calls, marked `@entry_point`.

They are loaded from the compile cache as machine code, and called through ctypes, so playing does not import numba.
"""

import ctypes
import struct
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np
from llvmlite import binding

from guinote.engine.game.settings import Settings
from guinote.engine.kernel.jit.cache import machine_code
from guinote.engine.kernel.jit.linking import BASE, part_of, symbol
from guinote.engine.kernel.structs import Program

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Flatten = Callable[[Any, list[int]], None]

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_lock = threading.Lock()
_loaded: dict[Callable[..., Any], Any] = {}


def entry(function: _Function) -> _Function:
    """The compiled form of an entry point, which releases the GIL."""
    if function not in _loaded:
        with _lock:
            engine, _ = _engine(part_of(function.__module__))
            _loaded[function] = _caller(function, engine.get_function_address(symbol(function)))
    return cast(_Function, _loaded[function])


@cache
def _engine(part: str) -> tuple[Any, bytes]:
    """The one engine, with this part loaded into it, and the part's code."""
    if part == BASE:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(jit=True)
        engine, base = binding.create_mcjit_compiler(binding.parse_assembly(""), machine), b""
    else:
        engine, base = _engine(BASE)
    engine.add_object_file(binding.ObjectFileRef.from_data(code := machine_code(part, base)))
    engine.finalize_object()
    return engine, code


def _caller(function: Callable[..., Any], address: int) -> Callable[..., int]:
    flatten, native = _fields(function), _SIGNATURE(address)

    def call(*args: Any) -> int:
        words: list[int] = []
        flatten(args, words)
        memory = (ctypes.c_int64 * len(words)).from_buffer_copy(struct.pack(f"{len(words)}q", *words))
        if native(memory):
            raise RuntimeError(f"{function.__name__} failed in the kernel")
        return int(memory[0])

    return call


def _fields(annotated: Any) -> _Flatten:
    """Flattens arguments, or a struct's fields: a word for a number, and an address and a shape for an array."""
    hints = [hint for name, hint in get_type_hints(annotated, include_extras=True).items() if name != "return"]
    parts = [None if hint is int else _fields(hint) if hasattr(hint, "_fields") else _array(hint) for hint in hints]

    def flatten(values: Any, words: list[int]) -> None:
        for part, value in zip(parts, values, strict=True):
            if part:
                part(value, words)
            else:
                words.append(value)

    return _remembering(flatten) if annotated in (Program, Settings) else flatten


def _remembering(flatten: _Flatten) -> _Flatten:
    """For a struct that is passed at every step of a game, and would take longer to flatten than the step."""
    last: tuple[Any, list[int]] = None, []

    def remembered(values: Any, words: list[int]) -> None:
        nonlocal last
        if (known := last)[0] is not values:
            known = values, []
            flatten(*known)
            last = known
        words += known[1]

    return remembered


def _array(hint: Any) -> _Flatten:
    element, dimensions = np.dtype(hint.__metadata__[0]), hint.__metadata__[1]

    def flatten(array: Any, words: list[int]) -> None:
        if array.dtype != element or array.ndim != dimensions or not array.flags.c_contiguous:
            raise TypeError(f"the kernel takes a C-ordered array of {element} with {dimensions} dimensions here")
        words += array.ctypes.data, *array.shape

    return flatten
