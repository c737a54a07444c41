"""The base of the pydantic models for files that users write, with errors in our own words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from guinote.engine.errors import InputError, error_at, quoted, shortened
from guinote.engine.inputs.spelling import parse_keys
from guinote.engine.messages import Text, lookup, message, within

_EXPECTED = {
    "string": "text",
    "list": "list",
    "tuple": "list",
    "dict": "table",
    "model": "table",
    "int": "whole",
    "float": "number",
    "bool": "truth",
}
_BOUNDS = {"ge": "at_least", "min_length": "too_few", "le": "at_most", "max_length": "too_many"}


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
        problem = message("values.missing", key=last)
    else:
        problem = message("values.missing_item", given=quoted(fault["input"]))
    raise error_at(within(where, *_places(steps)) if steps else where, problem)


def _problem(fault: str, value: object, context: Mapping[str, Any]) -> Text | InputError:
    given, (kind, _, detail) = quoted(value), fault.partition("_")
    if fault == "value_error":
        return error if isinstance(error := context["error"], InputError) else str(error)
    if bound := next((bound for bound in _BOUNDS if bound in context), None):
        return message(f"values.bounds.{_BOUNDS[bound]}", given=given, limit=context[bound])
    if kind in _EXPECTED and detail in ("type", "parsing", "from_float"):
        return message("values.not_a", given=given, expected=message(f"values.expected.{_EXPECTED[kind]}"))
    if fault == "literal_error":
        return message("values.not_one_of", given=given, choices=context["expected"].replace(" or ", ", "))
    return message("values.not_allowed", given=given)


def _places(steps: Sequence[int | str]) -> Iterator[Text]:
    """`deals, 0, hands, 2` as "deal 1, hand of seat 2"."""
    items = lookup("values.items")
    for before, step, after in zip([None, *steps], steps, [*steps[1:], None], strict=False):
        if isinstance(step, str):
            if not (isinstance(after, int) and step in items):
                yield shortened(step)
        elif before in items:
            yield message(f"values.items.{before}", number=step if before == "hands" else step + 1)
        else:
            yield message("values.item", number=step + 1)
