"""What a callable holds that `repr` does not show, so that two which play differently do not share a hash."""

import hashlib
import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from functools import partial
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any

_MOST_VALUES = 100_000  # an object may lead to all of a program's memory


def code_of(function: FunctionType) -> list[object]:
    """Its source, and the values bound to it."""
    constants = [constant for constant in function.__code__.co_consts if not inspect.iscode(constant)]
    parts: list[object] = [constants, function.__code__.co_names, function.__defaults__, *_closure(function)]
    with suppress(OSError):
        parts.append(inspect.getsource(function))
    return parts + ([function.__kwdefaults__] if function.__kwdefaults__ else [])


def hidden_in(held: Any, shown: object) -> Iterator[object]:
    """The functions, arrays and objects' attributes at any depth in what is `held`, but for the function `shown`."""
    seen, waiting = {id(held): held}, [held]
    while waiting:
        value = waiting.pop()
        if isinstance(value, type | ModuleType) or type(value).__module__.startswith("guinote."):
            continue
        if hasattr(type(value), "__array__"):
            with suppress(Exception):
                array = value.__array__()
                data = repr(array.tolist()).encode() if array.dtype.hasobject else array.tobytes()
                yield hashlib.sha256(data).hexdigest()
                continue
        if inspect.isfunction(value) and value is not shown:
            yield code_of(value)
        if value is not held and not is_dataclass(value) and (attributes := _attributes(value)):
            yield attributes
        for inner in islice(_contents(value), _MOST_VALUES - len(seen)):
            if id(inner) not in seen:
                seen[id(inner)] = inner
                waiting.append(inner)


def _closure(function: FunctionType) -> list[object]:
    with suppress(ValueError):
        return [cell.cell_contents for cell in function.__closure__ or ()]
    return []


def _attributes(value: object) -> dict[str, object]:
    slots = [slot for kind in type(value).__mro__ for slot in vars(kind).get("__slots__", ()) if slot[:2] != "__"]
    found = {slot: getattr(value, slot) for slot in slots if hasattr(value, slot)}
    with suppress(TypeError):
        found |= vars(value)
    return found


def _contents(value: Any) -> Iterable[object]:
    yield from _attributes(value).values()
    if inspect.isfunction(value):
        yield from (value.__defaults__, value.__kwdefaults__, *_closure(value))
    elif inspect.ismethod(value):
        yield from (value.__self__, value.__func__)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, Mapping):
        yield from value.values()
    elif isinstance(value, list | tuple):
        yield from value
    elif callable(value) and inspect.isfunction(call := type(value).__call__):
        yield call
