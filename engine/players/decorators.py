"""The decorators `batched` and `declares`, which say how a Python policy is to be called."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial, update_wrapper
from types import FunctionType
from typing import Any, TypeVar, cast, overload

from guinote.engine.errors import InputError, located, quoted
from guinote.engine.messages import message
from guinote.engine.policy.naming import SideLike, side
from guinote.engine.policy.policy import Policy
from guinote.engine.policy.python import MARK

_Function = TypeVar("_Function", bound=Callable[..., Any])


@overload
def batched(function: _Function, /, *, extends: SideLike | None = None) -> _Function: ...
@overload
def batched(*, extends: SideLike | None = None) -> Callable[[_Function], _Function]: ...
def batched(function: Any = None, /, *, extends: SideLike | None = None) -> Any:
    """Make a policy of a function that is given many turns at once, as numpy arrays, and returns a column for each.

    `views.cards` names the 40 columns. Each set of the policy language is a bool array (n, 40), and each number or
    truth an array (n,). Under `@batched(extends="master")`, -1 or an empty set leaves that turn to `master`, whose
    memory, swaps and cantes it also has.
    """
    marks = {"batched": True} if extends is None else {"batched": True, "extends": _base(extends)}
    return (
        partial(_marked, decorator="batched", marks=marks) if function is None else _marked(function, "batched", marks)
    )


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
            raise InputError(
                message(
                    "`{name}` must be a function of one view, and {given} is not. Write it as `{name}=lambda view: "
                    "view.trick > 3`.",
                    name=name,
                    given=quoted(decider),
                )
            ) from None
    return lambda function: _marked(function, "declares", deciders)


def _base(spec: SideLike) -> Policy:
    from guinote.engine.players.kinds import player_of  # here, so that a plain `batched` does not load the compiler

    with located("extends"):
        base = side(spec)
        if len(base.policies) > 1 or player_of(base.policies[0]).steps_in:
            raise InputError(
                message(
                    "{name} cannot be extended. Name one policy that is a list of rules or a net, without `worlds`.",
                    name=base.name,
                )
            )
    return base.policies[0]


def _marked(function: _Function, decorator: str, marks: Mapping[str, object]) -> _Function:
    """A copy, so that one function can be decorated in two ways and compared with itself. A wrapper would add a frame
    to tracebacks, and hide the user's line."""
    if not callable(function) or isinstance(function, type):
        raise InputError(
            message(
                "`guinote.{decorator}` goes on a function, and {given} is not one. For a class, put it on `__call__`.",
                decorator=decorator,
                given=quoted(function),
            )
        )
    copy: Any
    if inspect.isfunction(function):
        copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__, function.__closure__)
        copy.__kwdefaults__ = function.__kwdefaults__
        del update_wrapper(copy, function).__wrapped__
    else:
        copy = partial(function)
    vars(copy).update({MARK + name: mark for name, mark in marks.items()})
    return cast(_Function, copy)
