"""The decorators `batched` and `declares`, which say how a Python policy is to be called."""

import inspect
from collections.abc import Callable
from functools import partial, update_wrapper
from types import FunctionType
from typing import Any, TypeVar, cast

from guinote.engine.errors import InputError, quoted
from guinote.engine.messages import message

_Function = TypeVar("_Function", bound=Callable[..., Any])
_PREFIX = "_guinote_"


def batched(function: _Function) -> _Function:
    """Make a policy of a function that is given many turns at once, as numpy arrays, and returns a column for each.

    `views.cards` names the 40 columns. Each set of the policy language is a bool array (n, 40), and each number or
    truth an array (n,).
    """
    return _marked(function, "batched", {"batched": True})


def declares(
    *, swap: Callable[[Any], Any] | None = None, sing: Callable[[Any], Any] | None = None
) -> Callable[[_Function], _Function]:
    """Let a Python policy decide its own swaps and cantes: `@guinote.declares(sing=lambda view: view.trick > 3)`.

    Each is given a view whenever that declaration is open, and returns a truth; `view.cante` is the pair in question.
    Those of a batched policy are batched too.
    """
    deciders = {name: decider for name, decider in (("swap", swap), ("sing", sing)) if decider is not None}
    for name, decider in deciders.items():
        try:
            inspect.signature(decider).bind(None)
        except (TypeError, ValueError):
            raise InputError(message("python.not_a_decider", name=name, given=quoted(decider))) from None
    return lambda function: _marked(function, "declares", deciders)


def mark_of(function: Any, name: str) -> Any:
    """What a decorator noted as "batched", "swap" or "sing", be it on a function, a method or what a partial calls."""
    for holder in (function, type(function).__call__):
        if (mark := getattr(holder, "__dict__", {}).get(_PREFIX + name)) is not None:
            return mark
    return mark_of(function.func, name) if isinstance(function, partial) else None


def _marked(function: _Function, decorator: str, marks: dict[str, object]) -> _Function:
    """A copy, so that one function can be decorated in two ways and compared with itself. A wrapper would add a frame
    to tracebacks, and hide the user's line."""
    if not callable(function) or isinstance(function, type):
        raise InputError(message("python.not_a_function", decorator=decorator, given=quoted(function)))
    copy: Any
    if inspect.isfunction(function):
        copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
        copy.__kwdefaults__ = function.__kwdefaults__
        del update_wrapper(copy, function).__wrapped__
    else:
        copy = partial(function)
    vars(copy).update({_PREFIX + name: mark for name, mark in marks.items()})
    return cast(_Function, copy)
