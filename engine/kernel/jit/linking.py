"""The marks that make a function part of the kernel. They only note it: `compiler` alone imports numba."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])
Mark = Literal["inline", "compiled", "intrinsic"]

BASE = "fast"
ENTRY_POINTS: list[Callable[..., Any]] = []
MARKED: list[tuple[Mark, Callable[..., Any]]] = []
on_mark: Callable[[tuple[Mark, Callable[..., Any]]], None] = MARKED.append  # `compiler` takes over once it is imported


def inline(function: _Function) -> _Function:
    """Compiles a function into its callers, for whatever mix of numbers and vectors they give it."""
    on_mark(("inline", function))
    return function


def compiled(function: _Function) -> _Function:
    """Compiles a function that does much work in a call, for other compiled functions to call."""
    on_mark(("compiled", function))
    return function


def intrinsic(emit: Callable[..., Any]) -> Callable[..., int]:
    """A function of whole numbers for compiled code, which `emit(builder, *arguments)` writes out as LLVM code."""
    on_mark(("intrinsic", emit))
    return emit


def entry_point(function: _Function) -> _Function:
    """Marks a function for Python to call, through `entries.entry`. It is compiled for its annotations."""
    ENTRY_POINTS.append(function)
    return function


def part_of(module: str) -> str:
    """The part with which a module's entry points are compiled, when first needed. Each calls what BASE has."""
    package = module.split(".")[3]
    return package if package in (BASE, "search", "insertion") else "steps"


def symbol(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}".replace(".", "_")
