"""What the decorators of a Python policy have noted on it."""

from functools import partial
from typing import Any

from guinote.engine.compiler.recipe import Recipe

PREFIX = "_guinote_"


def mark_of(function: Any, name: str) -> Any:
    """Its "batched", "extends", "swap" or "sing", be that on a function, a method or what a partial calls; or None."""
    for holder in (function, type(function).__call__):
        if (mark := getattr(holder, "__dict__", {}).get(PREFIX + name)) is not None:
            return mark
    return mark_of(function.func, name) if isinstance(function, partial) else None


def recipe_under(function: Any) -> Recipe:
    """What the kernel plays wherever the function does not decide: the policy that it extends, if any."""
    base = mark_of(function, "extends")
    return Recipe() if base is None else base._recipe
