"""The base of the pydantic models for files that users write, with errors in our own words."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from guinote.engine.errors import InputError, error_at, quoted, shortened
from guinote.engine.inputs.spelling import parse_keys
from guinote.engine.messages import Text, message, within

_EXPECTED = {  # by the start of pydantic's name for the fault
    "string": message('text in "quotes"'),
    **dict.fromkeys(("list", "tuple"), message("a list in [brackets]")),
    **dict.fromkeys(("dict", "model"), message("a table of key = value")),
    "int": message("a whole number"),
    "float": message("a number"),
    "bool": message("true or false"),
}
_BOUNDS = {
    "ge": message("{given} is not allowed: it must be at least {limit}."),
    "le": message("{given} is not allowed: it must be at most {limit}."),
    "min_length": message("{given} is too short: its length must be at least {limit}."),
    "max_length": message("{given} is too long: its length must be at most {limit}."),
}
_ITEMS = {
    "deals": message("deal {number}"),
    "tricks": message("trick {number}"),
    "cantes": message("cante {number}"),
    "hands": message("hand of seat {number}"),
    "play": message("rule {number}"),
}


class Schema(BaseModel):
    """A table whose keys may be spelled loosely, but must be known."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, table: Any) -> Any:
        return parse_keys(table, cls.model_fields) if isinstance(table, Mapping) else table


S = TypeVar("S", bound=Schema)


def validated(schema: type[S], table: object, where: object) -> S:
    """`table` as a `schema`, or an `InputError` about its first fault."""
    try:
        return schema.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
    # Pydantic's own steps, for a dict's key or one side of a union, are none of the user's.
    steps = [step for step in fault["loc"] if isinstance(step, int) or "[" not in step]
    if fault["type"] != "missing":
        problem = _problem(fault["type"], fault["input"], fault.get("ctx", {}))
    elif isinstance(last := steps.pop(), str):
        problem = message("`{key}` is missing. Add it.", key=last)
    else:
        problem = message("{given} has too few values. Add those that are missing.", given=quoted(fault["input"]))
    raise error_at(within(where, *_places(steps)) if steps else where, problem)


def of_type(kind: Any, value: object) -> object:
    """An argument that fits its annotation. A text may spell a number, and an iterator be a list."""
    try:
        fitted = _adapter(kind).validate_python(value)
    except ValidationError as error:
        fault = error.errors()[0]
        problem = _problem(fault["type"], fault["input"], fault.get("ctx", {}))
        raise problem if isinstance(problem, InputError) else InputError(problem) from None
    return fitted if isinstance(value, str | bytes | Iterator) and not isinstance(fitted, Iterator) else value


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(arbitrary_types_allowed=True))


def _problem(fault: str, value: object, context: Mapping[str, Any]) -> Text | InputError:
    given, (kind, _, detail) = quoted(value), fault.partition("_")
    if fault == "value_error":
        return error if isinstance(error := context["error"], InputError) else str(error)
    if bound := next((bound for bound in _BOUNDS if bound in context), None):
        return _BOUNDS[bound](given=given, limit=context[bound])
    if kind in _EXPECTED and detail in ("type", "parsing", "from_float"):
        return message("{given} is not allowed: it must be {expected}.", given=given, expected=_EXPECTED[kind])
    if fault == "literal_error":
        choices = context["expected"].replace(" or ", ", ")
        return message("{given} is not allowed: it must be one of {choices}.", given=given, choices=choices)
    return message("{given} is not allowed here.", given=given)


def _places(steps: Sequence[int | str]) -> Iterator[Text]:
    """`deals, 0, hands, 2` as "deal 1, hand of seat 2"."""
    for before, step, after in zip([None, *steps], steps, [*steps[1:], None], strict=False):
        if isinstance(step, str):
            if not (isinstance(after, int) and step in _ITEMS):
                yield shortened(step)
        elif before in _ITEMS:
            yield _ITEMS[before](number=step if before == "hands" else step + 1)
        else:
            yield message("item {number}", number=step + 1)
