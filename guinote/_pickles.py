"""The pickle format of results, policies and rules: a public class's name, a version, and plain data.

Such a pickle names nothing but `restore`, so every module and private class is free to move. A result's data is its
fields, rebuilt by their type annotations: a field that has gone is dropped, and a new one needs a default.
"""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pkgutil import resolve_name
from types import NoneType, UnionType
from typing import Any, Self, Union, get_args, get_origin, get_type_hints

import guinote
from guinote.engine.messages import Message, message

FORMAT = 1
Form = dict[str, Any]


class Pickled:
    """A public class that pickles as its `_form`."""

    def _form(self) -> Form:
        return _plain_fields(self)

    @classmethod
    def _from_form(cls, form: Form) -> Self:
        return _built_fields(cls, form)

    def __reduce__(self) -> tuple[Any, ...]:
        kind = type(self)
        exported = kind.__module__.startswith("guinote.") and kind.__name__ in guinote.__all__
        return restore, (FORMAT, f"{'guinote' if exported else kind.__module__}:{kind.__qualname__}", self._form())

    def __setstate__(self, state: Form) -> None:
        """Only a pickle of 0.1 or 0.2 sets a state."""
        from guinote._old_pickles import form_of

        vars(self).update(vars(self._from_form(form_of(type(self).__name__, state))))


def restore(version: int, kind: str, form: Form) -> Any:
    """The object that was pickled. Stored data names this function, so it can never move."""
    if version > FORMAT:
        raise guinote.InputError(message("This pickle was written by a later version of guinote. Upgrade to load it."))
    return resolve_name(kind)._from_form(form)


def plain(value: Any) -> Any:
    """The same data with no private class in it."""
    if isinstance(value, Pickled):
        return value
    if isinstance(value, Message):
        values = {name: str(each) if _is_private(each) else plain(each) for name, each in value.values.items()}
        return {"is": "message", "fields": vars(value) | {"values": values}}
    if isinstance(value, guinote.InputError):
        return {"is": "error", "fields": {"text": str(value)}}
    if is_dataclass(value):
        is_chart = hasattr(value, "points") and hasattr(value, "axis")
        return chart_form(type(value).__name__, vars(value)) if is_chart else _plain_fields(value)
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    return type(value)(map(plain, value)) if type(value) in (list, tuple) else value


def built(hint: Any, value: Any) -> Any:
    """What `plain` was given, as a value of this type is built today."""
    if value is None or isinstance(value, Pickled):
        return value
    if isinstance(value, dict) and value.keys() == {"is", "fields"}:
        return _TAGGED[value["is"]](**built(Any, value["fields"]))
    if get_origin(hint) in (Union, UnionType):
        options = [option for option in get_args(hint) if option is not NoneType]
        hint = next(filter(_has_fields, options), options[0])
    inner = get_args(hint) or (Any,)
    if _has_fields(hint) and isinstance(value, dict):
        return _built_fields(hint, value)
    if isinstance(value, dict):
        return {key: built(inner[-1], each) for key, each in value.items()}
    if type(value) in (list, tuple):
        each_its_own = len(inner) == len(value) and ... not in inner
        return type(value)(map(built, inner if each_its_own else [inner[0]] * len(value), value))
    return value


def _is_private(value: Any) -> bool:
    return type(value).__module__.startswith("guinote.") and not isinstance(value, Pickled | Message)


def _has_fields(hint: Any) -> bool:
    return is_dataclass(hint) or hasattr(hint, "_fields")


def _plain_fields(thing: Any) -> Form:
    return {field.name: plain(getattr(thing, field.name)) for field in fields(thing) if field.init}


def _built_fields(kind: Any, form: Form) -> Any:
    return kind(**{name: built(hint, form[name]) for name, hint in _hints(kind).items() if name in form})


@cache
def _hints(kind: Any) -> dict[str, Any]:
    imports: dict[str, Any] = {}
    while True:
        try:
            hints = get_type_hints(kind, localns=imports)
            break
        except NameError as error:
            imports[str(error.name)] = _imported(kind, str(error.name))
    names = [field.name for field in fields(kind) if field.init] if is_dataclass(kind) else kind._fields
    return {name: hints[name] for name in names}


def _imported(kind: type, name: str) -> Any:
    """A name that the module of a class, or of one of its bases, imports only for type checkers."""
    modules = [sys.modules[base.__module__] for base in kind.__mro__ if base.__module__.startswith("guinote.")]
    for node in (node for module in modules for node in ast.walk(ast.parse(inspect.getsource(module)))):
        if isinstance(node, ast.ImportFrom) and any(alias.name == name for alias in node.names):
            return resolve_name(f"{node.module}:{name}")
    raise NameError(name)


def chart_form(kind: str, state: Form) -> Form:
    """A chart's functions that write numbers are kept as the way in which they write 1, such as `+100.0%`."""
    samples = {name: each(1.0) for name, each in state.items() if callable(each)}
    data = {name: plain(each) for name, each in state.items() if name not in samples}
    return {"is": "chart", "fields": {"kind": kind, "data": data, "samples": samples}}


def _chart(kind: str, data: Form, samples: dict[str, str]) -> Any:
    writers = {name: _writer(sample) for name, sample in samples.items()}
    return _built_fields(resolve_name(f"guinote.analysis.output.charts:{kind}"), data | writers)


def _writer(sample: str) -> Callable[[float], str]:
    if not (parts := re.fullmatch(r"(\+?)(1|100)(?:([.,])(0+))?(\D*)", sample)):
        return "{:g}".format
    sign, scale, mark, decimals, unit = parts.groups("")
    style = f"{sign}z.{len(decimals)}f" if decimals else f"{sign}zg"
    return lambda number: format(round(number * int(scale), 2), style).replace(".", mark or ".") + unit


_TAGGED: dict[str, Callable[..., Any]] = {
    "message": Message,
    "error": lambda text: guinote.InputError(text),
    "chart": _chart,
}
