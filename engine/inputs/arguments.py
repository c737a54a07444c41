"""Run-time type checking of the public functions' arguments, from their annotations.

Only the kind of each argument is checked here: its value, and what a list holds, are for the parser that reads it.
"""

import inspect
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, wraps
from numbers import Number
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from guinote.engine.errors import error_at, located, quoted
from guinote.engine.inputs.spelling import is_plain, parse_truth
from guinote.engine.messages import Message, in_context, message

_TYPE_NAMES = {
    "text": in_context("Python type", "text"),
    "truth": in_context("Python type", "a truth"),
    "number": in_context("Python type", "a number"),
    "path": in_context("Python type", "a path"),
    "dict": in_context("Python type", "a dict"),
    "list": in_context("Python type", "a list"),
    "function": in_context("Python type", "a function"),
    "name": in_context("Python type", "a name"),
}


def checked(member: Any, module: str) -> Any:
    """A function, as `module` exports it: an argument of the wrong type is an `InputError`. All else is let be."""
    if not inspect.isfunction(member):
        return member
    signature = inspect.signature(member)

    @cache
    def kinds(name: str) -> list[Any]:
        return list(_kinds(signature.parameters[name].annotation, inspect.unwrap(member).__globals__))

    @wraps(member)
    def call(*positional: Any, **named: Any) -> Any:
        try:
            bound = signature.bind(*positional, **named)
        except TypeError:  # not a wrong value but a wrong call, which Python words best
            return member(*positional, **named)
        for name, value in bound.arguments.items():
            match (parameter := signature.parameters[name]).kind:
                case parameter.VAR_POSITIONAL:
                    bound.arguments[name] = tuple(_fitted(name, each, kinds(name)) for each in value)
                case parameter.VAR_KEYWORD:
                    bound.arguments[name] = {key: _fitted(key, each, kinds(name)) for key, each in value.items()}
                case _ if value is not parameter.default:
                    bound.arguments[name] = _fitted(name, value, kinds(name))
        return member(*bound.args, **bound.kwargs)

    call.__module__ = module  # where pickle will look for it
    return call


def _kinds(annotation: Any, scope: dict[str, Any]) -> Iterator[Any]:
    """The classes that an annotation allows. One that names what is imported only for type checkers allows all."""
    origin = get_origin(annotation)
    if isinstance(annotation, str):
        resolved: object = object
        with suppress(NameError, TypeError):
            resolved = eval(annotation, scope)
        yield from _kinds(resolved, scope)
    elif origin in (Union, UnionType):
        for part in get_args(annotation):
            yield from _kinds(part, scope)
    elif origin is Annotated:
        yield from _kinds(get_args(annotation)[0], scope)
    elif origin is Literal:
        yield from map(type, get_args(annotation))
    else:
        kind = origin or annotation
        opaque = kind in (Any, inspect.Parameter.empty) or getattr(kind, "_is_protocol", False)
        yield kind if isinstance(kind, type) and (kind is os.PathLike or not opaque) else object


def _fitted(name: str, value: Any, kinds: list[Any]) -> Any:
    """The value, if it is of one of these kinds. A truth may be written as anywhere else, such as "no"."""
    if set(kinds) - {NoneType} == {bool} and value is not None:
        with located(name):
            as_in_python = _is_number(value) or isinstance(value, list | tuple | set | dict)
            return bool(value) if as_in_python or (is_plain(value) and not value) else parse_truth(value)
    if bool in kinds and value is None:
        return value if NoneType in kinds else False
    if any(_is_a(value, kind) for kind in kinds):
        return value
    raise error_at(
        name, message("{given} is not allowed: it must be {expected}.", given=quoted(value), expected=_either(kinds))
    )


def _is_a(value: object, kind: Any) -> bool:
    """Loosely, as the parsers are: `1e6` and "20" are whole numbers, and an array or a generator is a list."""
    if kind in (int, float):
        return is_plain(value)
    if kind.__module__ in ("builtins", "collections.abc") and issubclass(kind, Iterable) and kind is not str:
        if issubclass(kind, Mapping):
            return isinstance(value, Mapping)
        return isinstance(value, Iterable) and not (isinstance(value, bytes | bytearray) or _is_number(value))
    return isinstance(value, kind)


def _is_number(value: object) -> bool:
    return is_plain(value) and not isinstance(value, str)


def _either(kinds: list[Any]) -> Message:
    names = {str(name): name for kind in kinds if kind is not NoneType and (name := _named(kind))}
    return in_context("Python type", "{types:or}", types=list(names.values()))


def _named(kind: Any) -> Message | None:
    if kind.__module__.startswith(("guinote.", "pandas")):
        return None if kind.__name__ == "Side" else in_context("Python type", "a {name}", name=kind.__name__)
    known: dict[str, Any] = {
        "text": str,
        "truth": bool,
        "number": Number,
        "path": os.PathLike,
        "dict": Mapping,
        "list": Iterable,
        "function": Callable,
    }
    return _TYPE_NAMES[next((key for key, base in known.items() if issubclass(kind, base)), "name")]
